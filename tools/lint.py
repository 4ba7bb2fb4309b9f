"""Checks or formats the C++ code. `make lint` and `make format` run it."""

import argparse
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pins

ROOT = Path(__file__).resolve().parent.parent
CLANG = ROOT / ".deps/programs/lint/bin"
PASSED = ROOT / ".deps/tidy-passed"
INCLUDE = re.compile(r'^\s*#\s*include [<"](.+?)[>"]', re.MULTILINE)


def git(*arguments: str) -> list[str]:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).splitlines()


def cpp_files() -> list[Path]:
    names = git("ls-files", "--cached", "--others", "--exclude-standard", "*.cc", "*.h")
    return [Path(name) for name in names if Path(name).exists()]


def layer_faults(files: list[Path]) -> list[str]:
    """Finds includes against the order of the layers, and DuckDB outside the engine."""
    layers = re.findall(r"add_subdirectory\(src/(\w+)\)", Path("CMakeLists.txt").read_text())
    faults = []
    for file in files:
        if file.parts[0] != "src":
            continue
        layer = file.parts[1]
        # What other layers may include of the engine: the headers at its top.
        sees_duckdb = layer == "engine" and (len(file.parts) > 3 or file.suffix == ".cc")
        for name in INCLUDE.findall(file.read_text()):
            parts = Path(name).parts
            if parts[0] in layers[layers.index(layer) + 1 :]:
                faults.append(f"{file}: includes {name}, from a layer above {layer}")
            private = parts[0].startswith("duckdb") or (parts[0] == "engine" and len(parts) > 2)
            if private and not sees_duckdb:
                faults.append(f"{file}: includes {name}, which is private to the engine")
    return faults


def changed_first(files: list[Path]) -> list[Path]:
    """Sorts by last change, uncommitted files first. A header counts for the source beside it."""
    names = git("ls-files", "--modified", "--others", "--exclude-standard")
    names += git("log", "--format=", "--name-only")
    age: dict[Path, int] = {}
    for name in names:
        age.setdefault(Path(name.removesuffix(".h").removesuffix(".cc") + ".cc"), len(age))
    return sorted(files, key=lambda file: age.get(file, len(age)))


def write_commands_for_clang(build: Path, files: list[Path], folder: Path) -> None:
    """Copies the files' compile commands. Clang cannot read GCC's precompiled headers, so it makes
    its own of those that enough of the files share."""
    entries = json.loads((build / "compile_commands.json").read_text())
    # A fuzz target compiles some files again.
    entries = list({entry["file"]: entry for entry in reversed(entries)}.values())
    wanted = {str(ROOT / file) for file in files}
    sharing: dict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for entry in entries:
        words = [word for word in shlex.split(entry.pop("command")) if word != "-Werror"]
        entry["arguments"] = words
        if "-include" in words:
            at = words.index("-include")
            _, header = words.pop(at), words.pop(at)
            if entry["file"] in wanted:
                sharing[(header, *words[: words.index("-o")])].append(words)
    for number, ((header, compiler, *flags), commands) in enumerate(sharing.items()):
        if len(commands) < 4:
            continue
        output = str(folder / f"{number}.pch")
        flags += ["-ccc-install-dir", str(Path(compiler).parent), "-fpch-instantiate-templates"]
        clang = next(CLANG.glob("clang++*"))
        subprocess.run([clang, *flags, "-w", "-xc++-header", header, "-o", output], check=True)
        for words in commands:
            words += ["-include-pch", output]
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def fingerprint(source: Path) -> str:
    """A hash of what clang-tidy's verdict depends on: its rules, the source and our headers."""
    files = [source, Path(".clang-tidy")]
    for file in files:
        for name in INCLUDE.findall(file.read_text()):
            places = (folder / name for folder in (*file.parents, Path("src")))
            files += [place for place in places if place.is_file() and place not in files]
    digest = hashlib.sha256(repr(pins.PROGRAMS["lint"]).encode())
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()


def tidy(files: list[Path], build: Path, seconds: float) -> list[str]:
    """Runs clang-tidy on each file that has not yet passed, and starts none after `seconds`."""
    PASSED.mkdir(exist_ok=True)
    stamps = {file: PASSED / fingerprint(file) for file in files}
    due = [file for file in files if not stamps[file].exists()]
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        write_commands_for_clang(build, due, Path(folder))

        def check(file: Path) -> str | None:
            if time.monotonic() > deadline:
                return None
            command: list[str | Path] = [CLANG / "clang-tidy", "--quiet", "-p", folder, file]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                return done.stdout or done.stderr
            stamps[file].touch()
            return ""

        outcomes = [each for each in pool.map(check, due) if each is not None]
    print(f"clang-tidy checked {len(outcomes)} of the {len(due)} files that had not yet passed")
    return [outcome for outcome in outcomes if outcome]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders (default: all)")
    parser.add_argument("--fix-format", action="store_true", help="format, and check nothing")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument(
        "--tidy-seconds",
        type=float,
        default=float("inf"),
        help="a budget for clang-tidy, which takes the most recently changed files first",
    )
    arguments = parser.parse_args()
    os.chdir(ROOT)
    paths = arguments.paths or [Path()]
    files = [file for file in cpp_files() if any(map(file.is_relative_to, paths))]
    if not files:
        return

    mode = ["-i"] if arguments.fix_format else ["--dry-run", "--Werror"]
    formatted = subprocess.run([CLANG / "clang-format", *mode, *files], check=False).returncode == 0
    faults = [] if formatted else ["Some files are not formatted: run `make format`."]
    if not arguments.fix_format:
        sources = changed_first([file for file in files if file.suffix == ".cc"])
        faults += layer_faults(files) + tidy(sources, arguments.build, arguments.tidy_seconds)
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
