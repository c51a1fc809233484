"""Files in, plain records out, and back."""
