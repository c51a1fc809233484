"""Output validators: the package format's default one, and a jury's own."""
