"""Looks at Delta tables on disk, and makes them older, without Lakelet's help."""

import json
import os
import sqlite3
import time
from contextlib import closing
from urllib.parse import unquote

DAY = 86400
NO_CHECK = "SET spark.databricks.delta.retentionDurationCheck.enabled = false;"


def commit_path(table, version):
    return table / f"_delta_log/{version:020}.json"


def commits(table):
    return sorted(table.glob("_delta_log/" + "[0-9]" * 20 + ".json"))


def actions(commit, kind):
    return [line[kind] for line in map(json.loads, commit.read_text().splitlines()) if kind in line]


def added(table, version):
    return [table / unquote(add["path"]) for add in actions(commit_path(table, version), "add")]


def add_commit(table, *lines):
    version = int(commits(table)[-1].stem) + 1
    commit_path(table, version).write_text("".join(json.dumps(line) + "\n" for line in lines))


def data_files(table):
    return sorted(path for path in table.rglob("*.parquet") if "_delta_log" not in path.parts)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def age(*paths, days):
    for path in paths:
        os.utime(path, (time.time() - days * DAY,) * 2)


def age_removals(table, version, days):
    """As if the commit had removed its files so long ago."""
    path = commit_path(table, version)
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for line in lines:
        if "remove" in line:
            line["remove"]["deletionTimestamp"] = int((time.time() - days * DAY) * 1000)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def age_drops(home):
    """As if the week in which each dropped table can be brought back were over."""
    with closing(sqlite3.connect(home / "catalog.sqlite")) as catalog, catalog:
        catalog.execute("UPDATE entries SET dropped_ms = 1 WHERE dropped_ms > 0")


def cycle_appends(table):
    """Fifty commits of 200 rows over four regions, as SQL of either dialect."""
    rows = "SELECT id, 'r' || (id % 4) AS region, id * 7 % 997 AS customer FROM range({}, {}) r(id)"
    first = f"CREATE TABLE {table} USING DELTA PARTITIONED BY (region) AS {rows.format(0, 200)}"
    later = [f"INSERT INTO {table} {rows.format(200 * n, 200 * n + 200)}" for n in range(1, 50)]
    return ";".join([first, *later])
