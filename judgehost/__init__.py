"""The judging daemon and the offline tools."""
