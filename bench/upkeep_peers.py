"""The peers' side of the upkeep suite, and its data. Each peer's function is for `harness.peer`."""

import itertools
import subprocess
from collections.abc import Sequence
from pathlib import Path

from delta_peers import Work, delta_rs_appends
from harness import Rows

CATEGORIES = ["books", "clothes", "food", "garden", "music", "sports", "tools", "toys"]


def write_events(folder: Path, files: int, rows_each: int) -> None:
    """Parquet files of consecutive events, in which `customer` and `product` are independent."""
    import pyarrow
    import pyarrow.compute as compute
    import pyarrow.parquet

    seeds = itertools.count()

    def below(limit: int) -> pyarrow.Array:
        fractions = compute.random(rows_each, initializer=next(seeds))
        return compute.floor(compute.multiply(fractions, limit)).cast("int64")

    folder.mkdir()
    for n in range(files):
        columns = {
            "id": pyarrow.arange(n * rows_each, (n + 1) * rows_each),
            "customer": below(1_000_000),
            "product": below(10_000),
            "amount": compute.divide(below(100_000), 100.0),
            "category": pyarrow.array(CATEGORIES).take(below(len(CATEGORIES))),
        }
        pyarrow.parquet.write_table(pyarrow.table(columns), folder / f"part-{n:05}.parquet")


def skipped_shares(table: Path, columns: Sequence[str]) -> list[float]:
    """For each column, the share of files that a point query skips, over the values' range."""
    import deltalake
    import pyarrow

    files = pyarrow.table(deltalake.DeltaTable(table).get_add_actions(flatten=True))
    shares = []
    for column in columns:
        lows, highs = (files[f"{end}.{column}"].to_pylist() for end in ("min", "max"))
        covered = sum(high - low + 1 for low, high in zip(lows, highs, strict=True))
        shares.append(1 - covered / len(lows) / (max(highs) - min(lows) + 1))
    return shares


def delta_rs_cycle(table: Path) -> Work:
    import deltalake

    append = delta_rs_appends(table, 50)

    def work() -> Rows:
        append()
        theirs = deltalake.DeltaTable(table)
        theirs.optimize.compact()
        theirs.optimize.z_order(["id", "amount"], partition_filters=[("region", "=", "r1")])
        for dry_run in (True, False):
            theirs.vacuum(0, dry_run=dry_run, enforce_retention_duration=False)
        return []

    return work


def delta_rs_optimize(table: Path, columns: Sequence[str], target_bytes: int) -> Work:
    import deltalake

    def work() -> Rows:
        optimize = deltalake.DeltaTable(table).optimize
        if columns:
            optimize.z_order(columns, target_size=target_bytes)
        else:
            optimize.compact(target_size=target_bytes)
        return []

    return work


def delta_rs_vacuum(table: Path) -> Work:
    import deltalake

    def work() -> Rows:
        deltalake.DeltaTable(table).vacuum(0, dry_run=False, enforce_retention_duration=False)
        return []

    return work


def plain_rm(table: Path) -> Work:
    """Deletes the files that `write_events` made, and does nothing else."""
    names = [file.name for file in table.glob("part-?????.parquet")]

    def work() -> Rows:
        subprocess.run(["rm", *names], cwd=table, check=True)
        return []

    return work
