"""Keeps a process from outliving the program, or leaving others behind.

The program closes our standard input to stop us, and the system closes it if the program dies.
"""

import contextlib
import ctypes
import os
import select
import signal
import sys
import time
from pathlib import Path
from typing import NoReturn

PR_SET_CHILD_SUBREAPER = 36


def fork(seconds_to_stop: float) -> None:
    """Returns in a child. The parent stays to watch it, and exits as it does."""
    os.closerange(3, 1 << 16)
    if sys.platform == "linux":
        # Orphans become our children, even those that have left the process group.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if child := os.fork():
        watch(child, seconds_to_stop)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)


def watch(child: int, seconds_to_stop: float) -> NoReturn:
    signals, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)

    deadline = None
    while (status := reap().get(child)) is None:
        if deadline is None:
            ready = select.select([0, signals], [], [])[0]
            if 0 in ready or signal.SIGTERM in os.read(signals, 4096):
                os.kill(child, signal.SIGTERM)
                deadline = time.monotonic() + seconds_to_stop
        elif select.select([signals], [], [], max(0, deadline - time.monotonic()))[0]:
            os.read(signals, 4096)
        else:
            break
    kill_descendants()
    if status is None or deadline is not None:
        os.killpg(0, signal.SIGKILL)  # the program may no longer be there to do it
        os._exit(1)
    code = os.waitstatus_to_exitcode(status)
    os._exit(code if code >= 0 else 128 - code)


def reap() -> dict[int, int]:
    """The wait status of each child that has ended."""
    ended = {}
    with contextlib.suppress(ChildProcessError):
        while (waited := os.waitpid(-1, os.WNOHANG))[0] != 0:
            ended[waited[0]] = waited[1]
    return ended


def kill_descendants() -> None:
    """Each round hands us the children of those that it killed."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-1, os.WNOHANG)  # which throws once there are none
            killed = [child for child in children() if kill(child)]
            if not killed:
                return
            for child in killed:
                os.waitpid(child, 0)


def children() -> list[int]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(process.name))
    return found


def kill(child: int) -> bool:
    with contextlib.suppress(PermissionError):
        os.kill(child, signal.SIGKILL)
        return True
    return False
