"""The speed benchmark, which `python -m benchmarks` runs."""
