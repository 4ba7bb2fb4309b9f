"""The command `lakelet`. It is outside the package so as not to load the engine twice."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    # Tasks and JupyterLab then see the packages that were installed beside this one.
    os.environ.setdefault("LAKELET_PYTHON", sys.executable)
    program = Path(__file__).parent / "lakelet/bin/lakelet"
    os.execv(program, [str(program), *sys.argv[1:]])
