"""The benchmark. run.py starts it, and docs/performance.md describes its method."""
