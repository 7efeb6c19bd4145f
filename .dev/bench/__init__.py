"""The benchmark. cli.py starts it, and docs/benchmark.md describes its method."""
