"""Pure: attempts in, standings out. Nothing here knows of the freeze."""
