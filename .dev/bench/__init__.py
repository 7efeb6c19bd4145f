"""The benchmark. run.py starts it, and docs/benchmark.md describes its method."""
