"""The benchmarks of docs/figures.md. `python -m contrib.bench --help` lists them."""
