"""Reads the public Delta tables, most written by Spark, and compares with their manifest."""

import csv
import io
import os
import re
import tarfile
from pathlib import Path

import pyarrow
import pytest
from delta_tables import NO_CHECK, contents

MANIFEST = Path(os.environ.get("LAKELET_CORPUS", "")) / "delta/manifest.tsv"
UNWRITABLE = {
    "collations-table",
    "table-with-icebegCompatV2Enabled",
    "table_with_liquid_clustering",
}


def manifest():
    if not MANIFEST.is_file():
        return [pytest.param({}, id="absent")]
    with MANIFEST.open() as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [pytest.param(row, id=row["table"]) for row in rows]


def unpack(corpus, name, folder):
    with pyarrow.input_stream(corpus / f"delta/{name}.tar.zst", "zstd") as stream:
        archive = io.BytesIO(stream.read())
    with tarfile.open(fileobj=archive) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            path = folder / member.name
            assert folder in path.resolve().parents
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(tar.extractfile(member).read())
    return folder / name


def check_rows(lakelet, table, expected, excluded=""):
    """Both ways, as multisets. A union with no rows gives the expected ones the table's types."""
    ours = f"SELECT * {excluded} FROM {table}"
    theirs = f"(({ours} LIMIT 0) UNION ALL BY NAME SELECT * {excluded} FROM '{expected}')"
    differences = f"({ours} EXCEPT ALL {theirs}) UNION ALL ({theirs} EXCEPT ALL {ours})"
    assert lakelet.rows(f"SET TimeZone = 'UTC'; {differences}") == []


def check_changes(lakelet, table, path):
    start, end = path.stem.split("_")[1:]
    bounds = start if end == "latest" else f"{start}, {end}"
    header, *expected = (tuple(line.split("\t")) for line in path.read_text().splitlines())
    columns = ", ".join(f"""coalesce("{name}"::VARCHAR, '')""" for name in header)
    changes = lakelet.rows(f"SELECT {columns} FROM table_changes('{table}', {bounds})")
    assert sorted(changes) == sorted(expected)


@pytest.mark.parametrize("case", manifest())
def test_table_is_as_its_manifest_says(lakelet, corpus, case):
    folder = unpack(corpus, case["table"], lakelet.folder)
    table = f"delta.`{folder}/delta`"
    if refusal := case["expected_refusal"]:
        named = re.search(r"DELTA_[A-Z_]+|geospatial", refusal)
        assert (named[0] if named else "not a Delta table") in lakelet.error(f"FROM {table}")
        return

    (detail,) = lakelet.json("sql", f"DESCRIBE DETAIL {table}")
    if case["protocol"]:
        assert f"{detail['minReaderVersion']},{detail['minWriterVersion']}" == case["protocol"]
    assert detail["numFiles"] == int(case["live_files"])
    latest = int(case["latest_version"])
    assert f"to {latest}" in lakelet.error(f"FROM {table} VERSION AS OF {latest + 1}")
    if "log only" in case["features"]:
        return

    # Hashing a row makes the scan read it, where a plain count would come from the log.
    counts = dict(each.split(":") for each in case["rows_at_earlier_versions"].split())
    counts |= {str(latest): case["rows"]} if case["rows"] else {}
    queries = [
        f"SELECT '{version}', {count} FROM {table} VERSION AS OF {version} t"
        for version in counts
        for count in ["count(*)", "count(md5(t::VARCHAR))"]
    ]
    if queries:
        found = set(lakelet.rows(" UNION ALL ".join(queries)))
        assert found == {(version, int(rows)) for version, rows in counts.items()}

    # That file has the column in the time zone of the machine that wrote it.
    excluded = "EXCLUDE (as_timestamp)" if case["table"] == "data-reader-partition-values" else ""
    if list(folder.glob("expected/*.parquet")):
        check_rows(lakelet, table, folder / "expected/*.parquet", excluded)
    elif (folder / "computed.parquet").exists():
        check_rows(lakelet, table, folder / "computed.parquet")
    for changes in folder.glob("changes_*.tsv"):
        check_changes(lakelet, table, changes)


def test_int96_is_an_instant_in_any_time_zone_and_any_year(lakelet, corpus):
    table = f"delta.`{unpack(corpus, 'table_with_edge_timestamps', lakelet.folder)}/delta`"
    query = f"SELECT epoch(BIG_DATE) FROM {table} WHERE BIG_DATE > '9999-01-01' ORDER BY 1"
    in_utc = lakelet.rows(f"SET TimeZone = 'UTC'; {query}")
    assert len(in_utc) == 2
    assert lakelet.rows(f"SET TimeZone = 'Asia/Tokyo'; {query}") == in_utc


def test_a_maximum_cut_to_milliseconds_skips_no_row(lakelet, corpus):
    table = f"delta.`{unpack(corpus, 'timestamp-truncation-stats', lakelet.folder)}/delta`"
    found = lakelet.rows(f"SELECT id FROM {table} WHERE ts_col >= '1970-01-01 00:00:04.0004+00'")
    assert (4,) in found


def test_an_unknown_writer_feature_blocks_only_writes(lakelet, corpus):
    table = f"delta.`{unpack(corpus, 'collations-table', lakelet.folder)}/delta`"
    assert lakelet.rows(f"FROM {table}") == []
    assert "collations" in lakelet.error(f"DELETE FROM {table}")


def test_missing_statistics_of_a_not_null_field_skip_nothing(lakelet, corpus):
    folder = unpack(corpus, "table_with_null_stats_in_notnull_struct", lakelet.folder)
    assert lakelet.rows(f"SELECT s.l FROM delta.`{folder}/delta` WHERE s.l > 10") == [(20,)]


@pytest.mark.parametrize("case", manifest())
def test_upkeep_keeps_the_rows(lakelet, corpus, case):
    path = unpack(corpus, case["table"], lakelet.folder) / "delta"
    rows = f"SELECT t::VARCHAR FROM delta.`{path}` t ORDER BY ALL"
    with lakelet.start("sql", rows, "--format", "csv") as process:
        before = process.communicate()[0].decode()
    files = contents(path)
    upkeep = f"OPTIMIZE '{path}'; REORG '{path}' APPLY (PURGE); VACUUM '{path}' RETAIN 0 HOURS"
    if process.returncode != 0 or case["table"] in UNWRITABLE:
        lakelet.error(f"{NO_CHECK} VACUUM '{path}' RETAIN 0 HOURS")
        assert contents(path) == files
        return
    lakelet.run("sql", NO_CHECK + upkeep)
    assert lakelet.run("sql", rows, "--format", "csv").stdout == before
    assert lakelet.json("doctor", path)[0]["deleted_rows"] == 0
