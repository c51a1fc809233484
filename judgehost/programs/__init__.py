"""From sources to something that a box can run."""
