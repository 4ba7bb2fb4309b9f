"""Loads the compiled module."""

import os
import sys

# By default the loader would look up all of DuckDB's functions, which takes as long as the rest.
_flags = sys.getdlopenflags()
sys.setdlopenflags(_flags & ~os.RTLD_NOW | os.RTLD_LAZY)
try:
    from lakelet import _native as native
finally:
    sys.setdlopenflags(_flags)

__all__ = ["native"]
