"""One reader for each package format. `packages.read_problem` chooses among them."""
