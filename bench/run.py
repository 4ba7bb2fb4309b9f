"""Times Lakelet beside its peers, on the same cores, and checks that their answers agree."""

import argparse
import importlib
import os
import platform
import re
import sys
from collections.abc import Mapping
from fnmatch import fnmatch
from pathlib import Path

from datasets import contest_stations
from harness import LAKELET, ROOT, Case, Contender, Data, Measurement, difference

# A contender that takes longer than this is timed once.
SLOW_SECONDS = 30


def describe_machine() -> str:
    info = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    model = re.search(r"model name\s*: (.*)", info)
    sets = {"avx512_vbmi2": "AVX-512 with VBMI2", "avx512bw": "AVX-512", "avx2": "AVX2"}
    best = next((name for flag, name in sets.items() if flag in info.split()), "no AVX2")
    if platform.machine() in ("arm64", "aarch64"):
        best = "NEON"
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return f"{model[1] if model else platform.machine()}, {cores} cores, {best}"


def all_cases(data: Data) -> dict[str, Case]:
    suites = sorted(path.stem for path in (ROOT / "bench/suites").glob("*.py"))
    return {
        f"{suite}:{case.name}": case
        for suite in suites
        for case in importlib.import_module(f"suites.{suite}").cases(data)
    }


def chosen(name: str, case: Case, patterns: list[str]) -> bool:
    if case.on_request:
        return name in patterns
    return any(fnmatch(name, each) or name.startswith(f"{each}:") for each in patterns)


def measure(
    case: Case, contenders: Mapping[str, Contender], runs: int
) -> dict[str, list[Measurement]]:
    """Lets the contenders take turns. A peer that fails, as by running out of memory, drops out."""
    results: dict[str, list[Measurement]] = {name: [] for name in contenders}
    for _ in range(runs):
        for name, earlier in list(results.items()):
            if earlier and earlier[0].seconds > SLOW_SECONDS:
                continue
            try:
                earlier.append(contenders[name]())
            except Exception as error:
                if name in (LAKELET, *case.interfaces):
                    raise
                print(f"  {name:<10} failed: {error!r}")
                del results[name]
    return results


def report(case: Case, results: Mapping[str, list[Measurement]]) -> bool:
    """Prints each contender's best time. Returns whether a peer ran, and all answers agree."""
    best = {name: min(each.seconds for each in runs) for name, runs in results.items()}
    peers = {name: best[name] for name in best if name not in (LAKELET, *case.interfaces)}
    agreed = bool(peers)
    for name, runs in results.items():
        peak = max(each.peak_bytes for each in runs) / 1e6
        ratio = "" if name == LAKELET else f"{best[name] / best[LAKELET]:9.1f} times Lakelet's time"
        print(f"  {name:<10}{best[name]:9.3f} s{peak:8.0f} MB{ratio}")
        ours = results[LAKELET][0].answer
        faults = (difference(ours, each.answer, case.tolerances) for each in runs)
        if fault := next(filter(None, faults), None):
            print(f"  THE ANSWERS DIFFER: {fault}")
            agreed = False
    if case.target and agreed:
        rival = case.against if case.against in peers else min(peers, key=peers.__getitem__)
        for name in case.interfaces or [LAKELET]:
            speedup = peers[rival] / best[name]
            verdict = "met" if speedup >= case.target else "MISSED"
            figure = f"{name}: {speedup:.1f}" if case.interfaces else f"{speedup:.1f}"
            print(f"  {figure} times the speed of {rival}; target {case.target:g}: {verdict}")
    return agreed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as csv or csv:1brc*")
    parser.add_argument("--list", action="store_true", help="name the cases, and run none")
    parser.add_argument("--runs", type=int, default=3, help="of each contender (default: 3)")
    parser.add_argument("--peers", help="only these, between commas")
    parser.add_argument("--scale", type=float, default=1, help="of the data, such as 0.01")
    parser.add_argument(
        "--data",
        type=Path,
        default=os.environ.get("LAKELET_BENCH_DATA", ROOT / "build/bench-data"),
        help="where data files are kept (default: LAKELET_BENCH_DATA or build/bench-data)",
    )
    parser.add_argument("--discard", action="store_true", help="delete each case's data after it")
    arguments = parser.parse_args()

    data = Data(arguments.data.resolve(), arguments.scale)
    cases = all_cases(data)
    if arguments.list:
        for name, case in cases.items():
            print(name, "(on request)" if case.on_request else "")
        return
    for pattern in arguments.patterns:
        if not any(chosen(name, case, [pattern]) for name, case in cases.items()):
            parser.error(f"no case matches {pattern}: see --list")

    print(describe_machine())
    print("The contest's stations" if contest_stations() else "Made-up stations: no LAKELET_CORPUS")
    wanted = f"{LAKELET},{arguments.peers}".lower().split(",") if arguments.peers else None
    failed = []
    for name, case in cases.items():
        if not chosen(name, case, arguments.patterns):
            continue
        print(f"\n{name}", flush=True)
        contenders = {
            who: run
            for who, run in case.prepare().items()
            if not wanted or who.lower() in wanted or who in case.interfaces
        }
        if not report(case, measure(case, contenders, arguments.runs)):
            failed.append(name)
        data.clean(cached_too=arguments.discard)
    if failed:
        sys.exit(f"\nNo agreed answer in: {', '.join(failed)}")


if __name__ == "__main__":
    main()
