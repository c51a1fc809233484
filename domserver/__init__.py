"""The contest server: contests, the freeze and jury review."""
