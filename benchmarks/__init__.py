"""Measurements of recall and speed. Each module runs as `python -m benchmarks.NAME`."""

import os

# A scratch home must not write into the user's own database.
os.environ.pop("XINHU_DATABASE_URL", None)
