"""Follows the event log: standings in memory, pushes to browsers, long polls and timers."""
