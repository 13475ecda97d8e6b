"""Benchmarks against the fastest peers. Run them with `make bench`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "python"))  # the package of this checkout, not an installed one
