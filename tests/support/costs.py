"""What a run of the program costs, by measures that a busy machine does not change much."""

import ctypes
import subprocess
import sys
import time
from dataclasses import dataclass

GB = 2**30
# A busy machine can add to the CPU time of a run, but never takes from it. So work is only too slow
# if it is so this many times in a row.
TRIES = 3

# A child's peak memory starts from its parent's, so the parent has to be small.
LAUNCHER = """
import os, resource, sys
if cap := int(sys.argv[1]):
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[2]),) * 2)
_, status, used = os.wait4(os.posix_spawn(sys.argv[3], sys.argv[3:], os.environ), 0)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print("", os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, peak, file=sys.stderr)
"""


@dataclass
class Cost:
    status: int
    seconds: float  # of CPU, on all threads
    peak: int  # bytes
    stdout: bytes
    stderr: str


def cost(lakelet, *arguments, cap=0, most_seconds=120):
    """Runs the program on two threads, with at most `cap` bytes of address space."""
    command = [sys.executable, "-IS", "-c", LAUNCHER, cap, most_seconds, lakelet.program]
    done = subprocess.run(
        [*map(str, [*command, *arguments]), "--threads", "2"],
        cwd=lakelet.folder,
        env=lakelet.env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    stderr, status, seconds, peak = done.stderr.decode().rsplit(" ", 3)
    return Cost(int(status), float(seconds), int(peak), done.stdout, stderr)


def seconds_so_far(process):
    """Of CPU, on all threads. /proc would give them only in steps of 10 ms."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)
