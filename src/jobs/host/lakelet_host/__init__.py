"""Runs a job's Python task, JupyterLab or a setup for the program, on the standard library alone.

Every task pays for what is imported on the way to its code, so the rest is imported when needed.
"""

import os
from pathlib import Path

# The private folder of the files that the program carries: `host`, `spark` and `notebooks`.
CARRIED = Path(__file__).parents[2]


class HostError(Exception):
    """A failure that its message explains in full."""


def write_whole(path: Path, text: str) -> None:
    """No reader sees part of the file."""
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    temporary.write_text(text)
    temporary.replace(path)
