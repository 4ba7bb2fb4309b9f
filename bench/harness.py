"""What every benchmark suite shares: cases, contenders and data files.

A suite is a file in `suites/` with a function `cases(data)`. It imports peers only inside the
functions that run them, because on Linux a child's peak memory is never below its parent's.
"""

import json
import math
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("LAKELET_PROGRAM", ROOT / "build/lakelet")).resolve()
LAKELET = "Lakelet"

Rows = Sequence[Sequence[Any]]
Value = TypeVar("Value")


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    answer: Rows


# Does the work once.
Contender = Callable[[], Measurement]


@dataclass(frozen=True)
class Case:
    name: str
    # Makes the data, and returns the contenders by name, `LAKELET` among them.
    prepare: Callable[[], Mapping[str, Contender]]
    # How many times faster than the fastest peer Lakelet should be.
    target: float | None = None
    # How far apart answers may be in a column, by its position, as when a tie is rounded.
    tolerances: Mapping[int, float] = field(default_factory=dict)
    # Whether it runs only when named.
    on_request: bool = False
    # The peer that the target is set against, if not the fastest.
    against: str | None = None
    # Contenders that are Lakelet too, through other interfaces. The target is then theirs.
    interfaces: Sequence[str] = ()


@dataclass
class Data:
    """The folder of data files, which are kept from one run to the next."""

    folder: Path
    scale: float = 1
    used: set[Path] = field(default_factory=set)

    def rows(self, full_size: int) -> int:
        return max(1, round(full_size * self.scale))

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder, in the page cache. `make` creates it, unless that has been done."""
        path = self.folder / name
        if not path.exists():
            print(f"Making {path}", file=sys.stderr)
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder) as unfinished:
                make(Path(unfinished) / name)
                (Path(unfinished) / name).rename(path)
            os.sync()  # or else the disk is busy during the first runs
        for file in filter(Path.is_file, [path, *path.rglob("*")]):
            with file.open("rb") as stream:
                while stream.read(1 << 20):
                    pass
        self.used.add(path)
        return path

    def scratch(self, name: str) -> Path:
        """A path for a contender to write to, with nothing at it."""
        path = self.folder / f"scratch-{name}"
        remove(path)
        self.folder.mkdir(parents=True, exist_ok=True)
        return path

    def clean(self, cached_too: bool) -> None:
        for path in [*self.folder.glob("scratch-*"), *(self.used if cached_too else [])]:
            remove(path)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def peak_bytes(usage: resource.struct_rusage) -> int:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def json_rows(output: Path) -> Rows:
    return [list(row.values()) for row in json.loads(output.read_text())]


def run_program(
    *arguments: str | Path, answer: Callable[[Path], Rows] = json_rows, output: Path | None = None
) -> Measurement:
    """Times Lakelet's whole process. Afterwards `answer` reads the file of its standard output."""
    return run_process([PROGRAM, *arguments], answer, output)


def run_process(
    command: Sequence[str | Path],
    answer: Callable[[Path], Rows],
    output: Path | None = None,
    variables: Mapping[str, str] | None = None,
) -> Measurement:
    """The same for any program, with more variables in its environment."""
    environment = {**os.environ, **(variables or {})}
    with tempfile.TemporaryDirectory() as folder:
        output = output or Path(folder) / "output"
        with output.open("wb") as stdout, tempfile.TemporaryFile("w+") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                stderr.seek(0)
                raise RuntimeError(f"{command[0]} ended with {process.returncode}: {stderr.read()}")
        return Measurement(seconds, peak_bytes(usage), answer(output))


@dataclass(frozen=True)
class Sql:
    """A contender that runs `lakelet sql`, and whose text another interface can be given."""

    text: str
    options: Sequence[str | Path]

    def __call__(self) -> Measurement:
        return run_program("sql", self.text, "--format", "json", *self.options)


def lakelet_sql(sql: str, *options: str | Path) -> Contender:
    return Sql(sql, options)


def in_new_process(function: Callable[..., Value], *arguments: object) -> Value:
    """Calls a function that is defined at the top level of its module."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _time_peer(set_up: Callable[..., Callable[[], Rows]], *arguments: object) -> Measurement:
    work = set_up(*arguments)
    start = time.perf_counter()
    answer = work()
    seconds = time.perf_counter() - start
    return Measurement(seconds, peak_bytes(resource.getrusage(resource.RUSAGE_SELF)), answer)


def peer(set_up: Callable[..., Callable[[], Rows]], *arguments: object) -> Contender:
    """In a new process `set_up` imports and connects, and only what it returns is timed."""
    return lambda: in_new_process(_time_peer, set_up, *arguments)


def difference(ours: Rows, theirs: Rows, tolerances: Mapping[int, float]) -> str | None:
    """Where two answers differ by more than the rounding of a floating-point sum."""

    def same(column: int, left: object, right: object) -> bool:
        if isinstance(left, float) and isinstance(right, int | float):
            return math.isclose(left, right, rel_tol=1e-9, abs_tol=tolerances.get(column, 0))
        return left == right

    if len(ours) != len(theirs):
        return f"{len(ours)} rows against {len(theirs)}"
    for left, right in zip(ours, theirs, strict=True):
        if len(left) != len(right) or not all(map(same, range(len(left)), left, right)):
            return f"{left} against {right}"
    return None
