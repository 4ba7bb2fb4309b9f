"""Runs the fuzz targets. Each is a folder here, with `target.cc` and a `seeds.py` of inputs.

`make fuzz` is a short run that always does the same. `make fuzz FUZZ="--minutes 20"` explores,
and goes on from the inputs that earlier explorations kept.
"""

import argparse
import random
import resource
import runpy
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build-fuzz"
SHORT_RUNS = 30_000  # unless the `seeds.py` of a slow target has its own


def write_seeds(target: str, seeds: list[bytes]) -> Path:
    """A `finding` from an earlier run stays in the folder, and so is tried again."""
    folder = BUILD / "seeds" / target
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"{number:04}").write_bytes(seed)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="all, if none is named")
    parser.add_argument("--minutes", type=int, help="of CPU for each target, from a random seed")
    parser.add_argument("--seed", type=int)
    arguments = parser.parse_args()
    sys.path.append(str(HERE.parent / "support"))

    # The sanitizers make each frame several times larger.
    resource.setrlimit(
        resource.RLIMIT_STACK, (32 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1])
    )

    seed, seconds = 1, 600
    if arguments.minutes:
        seed, seconds = random.getrandbits(32), arguments.minutes * 60
    seed = arguments.seed or seed
    for target in arguments.targets or sorted(p.parent.name for p in HERE.glob("*/target.cc")):
        inputs = runpy.run_path(str(HERE / target / "seeds.py"))
        folder = write_seeds(target, inputs["seeds"]())
        runs = sys.maxsize if arguments.minutes else inputs.get("SHORT_RUNS", SHORT_RUNS)
        print(f"Fuzzing {target} with seed {seed}, from {folder}", flush=True)
        program = BUILD.parent / inputs.get("BUILD", BUILD.name) / f"{target}_fuzz"
        command = [program, str(seed), str(runs), str(seconds), folder]
        if arguments.minutes:
            command.append(BUILD / "kept" / target)
            command[-1].mkdir(parents=True, exist_ok=True)
        if subprocess.run(command, check=False).returncode != 0:
            sys.exit(1)


if __name__ == "__main__":
    main()
