"""Where the project and its built program are, for tools and tests."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("LAKELET_PROGRAM", ROOT / "build/lakelet")).resolve()
