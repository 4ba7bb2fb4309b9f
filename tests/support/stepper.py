"""Runs the program one storage step at a time, and models what a power loss would leave."""

import os
import shutil
import socket
import stat
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

Step = namedtuple("Step", "kind path")


def run_stepwise(lakelet, root, arguments, on_step, stdin=b""):
    """The program waits at each step under `root` while `on_step` runs, which may give an errno."""
    if sys.platform != "linux":
        pytest.skip("stepping preloads a library, which is written for Linux")
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    env = lakelet.env | {
        "LD_PRELOAD": str(lakelet.program.parent / "libstepper.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "STEPPER_ROOT": str(root),
        "STEPPER_SOCKET": str(theirs.fileno()),
    }
    with (
        ours,
        lakelet.start(*arguments, env=env, pass_fds=[theirs.fileno()]) as process,
        ThreadPoolExecutor(1) as pool,
    ):
        theirs.close()
        output = pool.submit(process.communicate, stdin)
        ours.settimeout(120)
        try:
            while question := ours.recv(1 << 16):
                kind, path = question.decode().split(" ", 1)
                ours.send(bytes([on_step(Step(kind, Path(path))) or 0]))
            stdout, stderr = (each.decode() for each in output.result(timeout=120))
        finally:
            process.kill()
    return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


class Disk:
    """Knows each inode under a folder as it is, and as it was when it was last synced.

    The state of a folder is its names, and that of a file is its bytes and its time. POSIX promises
    no more than that a sync makes that one inode durable.
    """

    def __init__(self, root):
        self.root = root
        self.current = {}
        self.handles = []  # so that no inode's number is used again
        self.top = self._read(root)
        self.synced = dict(self.current)

    def close(self):
        for handle in self.handles:
            os.close(handle)

    def look(self):
        self._read(self.root)

    def sync(self, path):
        inode = self._read(path)
        self.synced[inode] = self.current[inode]

    def image(self, survives=lambda inode, is_folder: True):
        """Every path and its contents, if unsynced changes last only where `survives` says so."""

        def walk(inode, path):
            is_folder = isinstance(self.current[inode], dict)
            state = self.current[inode]
            if not survives(inode, is_folder):
                state = self.synced.get(inode, {} if is_folder else (b"", state[1]))
            yield path, None if is_folder else state
            for name in sorted(state) if is_folder else []:
                yield from walk(state[name], path / name)

        return tuple(walk(self.top, self.root))

    def _read(self, path):
        status = path.stat()
        if status.st_ino not in self.current:
            self.handles.append(os.open(path, os.O_RDONLY))
        if stat.S_ISDIR(status.st_mode):
            self.current[status.st_ino] = {each.name: self._read(each) for each in path.iterdir()}
        else:
            self.current[status.st_ino] = (path.read_bytes(), status.st_mtime_ns)
        return status.st_ino


def restore(image):
    """Makes the folder that an image was taken of hold exactly that image."""
    shutil.rmtree(image[0][0])
    for path, state in image:
        if state is None:
            path.mkdir()
        else:
            path.write_bytes(state[0])
            os.utime(path, ns=(state[1], state[1]))
