"""What is fetched once, and then shared by every home and server of this user."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Callable
from pathlib import Path

from lakelet_host import HostError

# Each is told what is being fetched, and then "" when that is done.
LISTENERS: list[Callable[[str], object]] = []


def root() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lakelet"
    return Path(os.environ.get("LAKELET_CACHE") or usual).absolute()


def digest(*inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]


def once(name: str, doing: str, make: Callable[[Path], None]) -> Path:
    """The folder `name`, which `make` fills unless it has before. Other processes wait for it."""
    folder = root() / name
    complete = folder / ".complete"
    if complete.exists():
        return folder
    print(f"{doing}, once, in {folder}", file=sys.stderr)
    for listener in LISTENERS:
        listener(doing)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with Path(f"{folder}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not complete.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                make(folder)
                complete.touch()
    except OSError as error:
        raise HostError(f"{doing} failed: {error}. LAKELET_CACHE chooses the folder") from None
    for listener in LISTENERS:
        listener("")
    return folder


def run(what: str, *command: str | Path, is_shown: Callable[[str], bool] = lambda _: False) -> str:
    """Returns what a program prints. The lines that `is_shown` picks are passed on as progress."""
    lines = []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    ) as process:
        for line in process.stdout or []:
            lines.append(line)
            if is_shown(line):
                print(" ", line.strip()[:100], file=sys.stderr)
    if process.returncode != 0:
        raise HostError(f"{what} failed:\n{''.join(lines[-25:]).strip()}")
    return "".join(lines)


def make_environment(folder: Path) -> None:
    try:
        venv.create(folder, with_pip=True, symlinks=True)
    except (subprocess.CalledProcessError, SystemExit):
        advice = "On Debian and Ubuntu, install python3-venv"
        raise HostError(f"{sys.executable} cannot make an environment with pip. {advice}") from None


def pip_install(python: Path, arguments: list[str]) -> None:
    steps = ("Collecting", "Downloading", "Building wheel for", "Installing collected")
    quiet = ["--disable-pip-version-check", "--no-input", "--progress-bar", "off"]
    command = [str(python), "-I", "-m", "pip", "install", *quiet, *arguments]
    run("pip", *command, is_shown=lambda line: line.strip().startswith(steps))


def packages(doing: str, arguments: list[str], *also_keyed_by: object) -> Path:
    """A folder for `sys.path`, with what `pip install` makes of `arguments`."""

    def make(folder: Path) -> None:
        tools = once(
            f"pip/{digest(sys.base_prefix, sys.version)}", "Readying pip", make_environment
        )
        pip_install(tools / "bin/python", ["--target", str(folder), *arguments])

    key = digest(sys.implementation.cache_tag, arguments, *also_keyed_by)
    return once(f"packages/{key}", doing, make)
