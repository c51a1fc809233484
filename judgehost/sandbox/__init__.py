"""Runs untrusted programs. `interface` says what a back end offers, and `choice` picks one."""
