"""Verifies a problem: its data, its validators and its jury solutions."""
