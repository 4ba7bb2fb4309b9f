"""The program on a pseudo-terminal, as a person would run it."""

import contextlib
import fcntl
import os
import pty
import select
import struct
import termios
import time
from pathlib import Path


class Terminal:
    def __init__(self, lakelet, *arguments, columns=100):
        self.keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
        self.process = lakelet.start(
            *arguments,
            **dict.fromkeys(["stdin", "stdout", "stderr"], screen),
            env=lakelet.env | {"TERM": "xterm", "XDG_STATE_HOME": str(lakelet.folder / "state")},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(screen)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.keyboard)

    def type(self, text):
        os.write(self.keyboard, text.encode())

    def read_until(self, text, timeout=60):
        """Waits for some text, and returns all that was shown up to its end."""
        deadline = time.monotonic() + timeout
        while text.encode() not in self.unread:
            assert self._read(deadline), f"{text!r} is not in {self.unread.decode()!r}"
        before, found, self.unread = self.unread.partition(text.encode())
        return (before + found).decode()

    def wait_for_editor(self, timeout=60):
        """An editor shows its prompt before it takes over the keyboard and waits for a key."""
        deadline = time.monotonic() + timeout
        while termios.tcgetattr(self.keyboard)[3] & termios.ICANON or self._is_busy():
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def read_to_end(self, timeout=60):
        deadline = time.monotonic() + timeout
        while self._read(deadline):
            pass
        self.process.wait(timeout)
        return self.unread.decode().replace("\r\n", "\n")

    def _is_busy(self):
        """Only Linux tells."""
        status = Path(f"/proc/{self.process.pid}/status")
        return status.exists() and "State:\tS" not in status.read_text()

    def _read(self, deadline):
        data = b""
        if select.select([self.keyboard], [], [], max(0, deadline - time.monotonic()))[0]:
            with contextlib.suppress(OSError):  # how Linux says that the other side has closed
                data = os.read(self.keyboard, 1 << 16)
        self.unread += data
        return data
