"""Measurements of recall and speed. Each module runs as `python -m benchmarks.NAME`."""
