"""Every read, for an audience. Results are plain records, with nothing hidden left in them."""
