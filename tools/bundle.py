"""Installs binaries with the fetched libraries that they need. `cmake/Bundle.cmake` runs it.

On Linux the libraries get names of their own, because a process loads only one library of a name,
and Python or Node may already have another SQLite or DuckDB.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from fetch_deps import DEPS, fetch, run

# Node exports its own builds of these, which the loader would prefer to ours.
SYMBOLS_IN_NODE = re.compile(r"simdutf|simdjson|^ZSTD_|^sqlite3")


def own_name(library: Path) -> str:
    if sys.platform == "darwin":
        return library.name
    return "liblakelet_" + library.name.removeprefix("lib")


def symbol_renames(libraries: list[Path]) -> str:
    listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", *libraries], text=True)
    names = sorted(set(filter(SYMBOLS_IN_NODE.search, listing.split())))
    return "".join(f"{name} lakelet_{name}\n" for name in names if not name.endswith(":"))


def place(source: Path, target: Path, folder: Path, libraries: list[Path], symbols: str) -> None:
    """Copies a binary, and makes it look for the libraries in `folder`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    way = os.path.relpath(folder, target.parent)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(shutil.copy(source, scratch))
        draft.chmod(0o755)
        if sys.platform == "darwin":
            if source not in libraries:
                run("install_name_tool", "-add_rpath", f"@loader_path/{way}", draft)
        else:
            # One kind of change at a time, since patchelf loses some when they are combined.
            patchelf = DEPS / "venv/bin/patchelf"
            if symbols:
                (Path(scratch) / "symbols").write_text(symbols)
                run(patchelf, "--rename-dynamic-symbols", Path(scratch) / "symbols", draft)
            renames = [w for it in libraries for w in ("--replace-needed", it.name, own_name(it))]
            if source in libraries:
                renames += ["--set-soname", target.name]
            run(patchelf, *renames, draft)
            run(patchelf, "--set-rpath", f"$ORIGIN/{way}", draft)
        draft.replace(target)


def copy_licences(libraries: list[Path], folder: Path) -> None:
    for library in libraries:
        prefix = library.parent.parent
        if prefix.name == "duckdb":
            (folder / "duckdb").mkdir(parents=True, exist_ok=True)
            shutil.copy(prefix / "source/LICENSE", folder / "duckdb")
        for record in prefix.glob("conda-meta/*.json"):
            package = json.loads(record.read_text())
            texts = Path(package["extracted_package_dir"]) / "info/licenses"
            if f"lib/{library.name}" in package["files"] and texts.is_dir():
                shutil.copytree(texts, folder / package["name"], dirs_exist_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the libraries")
    parser.add_argument("libraries", type=Path, nargs="+")
    parser.add_argument(
        "--place", type=Path, nargs=2, action="append", metavar=("BINARY", "FOLDER")
    )
    parser.add_argument("--rename-symbols", action="store_true", help="those that Node has too")
    arguments = parser.parse_args()
    fetch(["bundle"])

    folder: Path = arguments.folder
    found = (Path(os.path.normpath(each)) for each in arguments.libraries)
    libraries = [each for each in found if each.is_relative_to(DEPS)]
    others = [each for each in libraries if not each.name.startswith("libduckdb")]
    symbols = symbol_renames(others) if arguments.rename_symbols and sys.platform == "linux" else ""
    for library in libraries:
        target = folder / own_name(library)
        if not target.exists() or target.stat().st_mtime < library.stat().st_ctime:
            place(library, target, folder, libraries, symbols if library in others else "")
            copy_licences([library], folder / "licenses")
    for binary, place_in in arguments.place:
        place(binary, place_in / binary.name, folder, libraries, symbols)


if __name__ == "__main__":
    main()
