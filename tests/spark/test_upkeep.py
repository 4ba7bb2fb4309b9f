"""Spark and delta-rs read what upkeep leaves, and we maintain the tables that they wrote."""

import deltalake
import pyarrow
from delta_tables import NO_CHECK, age, commits, cycle_appends, data_files

VACUUM = NO_CHECK + "VACUUM {t} RETAIN 0 HOURS"


def test_both_read_after_each_step_of_the_cycle(table):
    totals = "SELECT count(*), sum(id), sum(customer) FROM {t} WHERE customer < 900"
    customers = {n: n * 7 % 997 for n in range(10_000) if n * 7 % 997 < 900}
    expected = [(len(customers), sum(customers), sum(customers.values()))]
    for step, on_disk in [
        (cycle_appends("{t}"), 200),
        ("OPTIMIZE {t}", 204),
        ("OPTIMIZE {t} WHERE region = 'r1' ZORDER BY (customer, id)", 205),
        (VACUUM + " DRY RUN", 205),
        (VACUUM, 4),
    ]:
        table.ours(step)
        assert len(data_files(table.path)) == on_disk
        assert table.agree(totals) == table.delta_rs(totals.format(t="t")) == expected
    history = table.spark.sql(f"DESCRIBE HISTORY {table.name} LIMIT 4").collect()
    assert [row.operation for row in history] == ["VACUUM END", "VACUUM START", *["OPTIMIZE"] * 2]
    assert history[3].operationMetrics["numRemovedFiles"] == "200"


def test_a_clustered_table_of_sparks_keeps_its_row_ids(table):
    rows = "SELECT id, id * 7 % 13 AS k, timestamp_seconds(id) AS ts FROM range({}, {})".format
    table.theirs(f"""CREATE TABLE {{t}} USING DELTA CLUSTER BY (k, id) TBLPROPERTIES (
        delta.enableDeletionVectors = true, delta.enableRowTracking = true,
        'delta.columnMapping.mode' = 'name', delta.checkpointPolicy = 'v2',
        delta.checkpointInterval = 1) AS {rows(0, 100)}""")
    table.theirs("DELETE FROM {t} WHERE id % 10 = 0")
    tracked = "SELECT _metadata.row_id, _metadata.row_commit_version, * FROM {t}"
    before = table.theirs(tracked)
    sidecars = list(table.path.glob("_delta_log/_sidecars/*.parquet"))

    (ours,) = table.lakelet.json("optimize", table.path)
    assert ours["metrics"]["deletionVectorStats"]["numDeletionVectorRowsRemoved"] == 10
    age(*commits(table.path), *sidecars, days=31)
    table.ours(VACUUM)
    assert (len(data_files(table.path)), list(table.path.rglob("*.bin*"))) == (1, [])
    assert commits(table.path)[0].stem == f"{2:020}"
    assert sidecars
    assert not any(file.exists() for file in sidecars)
    table.spark._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()
    assert table.theirs(tracked) == before

    # Spark takes our clustering for its own, and its result has the same shape as ours.
    theirs = table.spark.sql(f"OPTIMIZE {table.name}")
    assert theirs.collect()[0].metrics.numFilesRemoved == 0
    shape = theirs.schema["metrics"].dataType
    assert shape.names == list(ours["metrics"])
    for part in ("filesAdded", "clusteringStats", "deletionVectorStats"):
        assert shape[part].dataType.names == list(ours["metrics"][part])


def test_a_table_of_delta_rs(table):
    for n in range(6):
        rows = pyarrow.table({"id": [n, n + 10], "p": ["a b:%/é", None]})
        deltalake.write_deltalake(table.path, rows, mode="append", partition_by="p")
    deltalake.DeltaTable(table.path).delete("id = 3")
    deltalake.DeltaTable(table.path).create_checkpoint()
    before = table.delta_rs("SELECT id, p FROM t")
    table.ours("OPTIMIZE {t};" + VACUUM)
    assert len(data_files(table.path)) == 2
    assert table.delta_rs("SELECT id, p FROM t") == table.agree() == before
    assert table.lakelet.rows(f"SELECT list(id) FROM {table.name} WHERE p IS NULL") == [
        ([*range(10, 16)],)
    ]
