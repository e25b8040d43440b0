"""Speed and quality, measured beside the peers. `python -m benchmarks.run` runs everything."""
