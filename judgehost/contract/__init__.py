"""What the domserver and its judgehosts agree on."""
