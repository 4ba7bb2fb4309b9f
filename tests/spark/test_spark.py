"""Spark judges our tables, and we read its own, taking turns. delta-rs is a second reader."""

import os
from datetime import datetime, timedelta, timezone

import deltalake
import pyarrow
import pytest
from shared_table import Table

FEATURES = {
    "plain": [],
    "vectors": ["'delta.enableDeletionVectors' = true", "'delta.columnMapping.mode' = 'name'"],
    "tracked": [
        "'delta.enableRowTracking' = true",
        "'delta.enableInCommitTimestamps' = true",
        "'delta.checkpointPolicy' = 'v2'",
        "'delta.columnMapping.mode' = 'id'",
    ],
}

MERGE = """MERGE INTO {t} AS t
    USING (SELECT * FROM (VALUES (%d, 'a b', 0), (%d, 'é/%%', 0)) v(id, p, n)) s
    ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *
    WHEN NOT MATCHED BY SOURCE AND t.id = %d THEN DELETE"""


@pytest.mark.parametrize("features", FEATURES)
def test_taking_turns(table, features):
    properties = ["'delta.enableChangeDataFeed' = true", "'delta.checkpointInterval' = 4"]
    table.ours(f"""
        CREATE TABLE {{t}} (id INT, p STRING, n INT) USING DELTA PARTITIONED BY (p)
        TBLPROPERTIES ({", ".join(properties + FEATURES[features])});
        INSERT INTO {{t}} SELECT i, ['a b', 'é/%', NULL][i % 3 + 1], i FROM range(30) r(i);
        DELETE FROM {{t}} WHERE id < 3;
        UPDATE {{t}} SET n = -n WHERE id % 5 = 0;
        {MERGE % (6, 100, 7)}""")
    assert len(table.agree()) == 27
    table.theirs(MERGE % (9, 101, 10))
    table.ours("""
        DELETE FROM {t} WHERE id IN (12, 101);
        INSERT INTO {t} REPLACE WHERE p IS NULL VALUES (200, NULL, 1)""")
    changes = (
        f"SELECT id, p, n, _change_type, _commit_version FROM table_changes('{table.name}', 1)"
    )
    assert len(table.agree(changes)) > 50
    table.theirs("UPDATE {t} SET n = 77 WHERE id = 13")  # Spark writes this checkpoint
    table.forget_commits_before_the_checkpoint()
    table.ours("""
        DELETE FROM {t} WHERE id = 15; TRUNCATE {t}; RESTORE {t} VERSION AS OF 9;
        INSERT INTO {t} VALUES (300, 'z', 3)""")  # and we this one
    table.forget_commits_before_the_checkpoint()
    rows = table.agree()
    assert (13, "é/%", 77) in rows
    assert len(rows) == 17
    if features != "tracked":
        assert table.delta_rs("SELECT id, p, n FROM t") == rows


def test_types_partitions_and_statistics(table):
    values = {
        "b": ("BOOLEAN", "true"),
        "i": ("TINYINT", "-7"),
        "l": ("BIGINT", "9007199254740993"),
        "f": ("FLOAT", "0.1"),
        "x": ("DOUBLE", "1e-7"),
        "d": ("DECIMAL(30,4)", "-12345678901234567890.0100"),
        "s": ("STRING", "'" + "é" * 40 + "'"),
        "day": ("DATE", "'1969-12-31'"),
        "ts": ("TIMESTAMPTZ", "'2024-02-29 01:02:03.456789'"),
        "ntz": ("TIMESTAMP", "'2024-02-29 01:02:03.456789'"),
    }
    columns = [f"{p}{name} {kind}" for p in ("", "p_") for name, (kind, _) in values.items()]
    row = ", ".join(literal for _, literal in values.values())
    table.ours(f"""
        CREATE TABLE {{t}} ({", ".join(columns)},
          n STRUCT(a INT[], m MAP(STRING, INT), z INT), v VARIANT)
        PARTITIONED BY ({", ".join("p_" + name for name in values)});
        INSERT INTO {{t}} VALUES ({row}, {row},
          {{a: [1, NULL], m: MAP {{'k': 2}}, z: 3}}, {{k: 5}});
        INSERT INTO {{t}} DEFAULT VALUES""")
    # Spark skips files by our statistics and partition values, so a wrong one loses the row.
    in_spark = {"TIMESTAMPTZ": "TIMESTAMP", "TIMESTAMP": "TIMESTAMP_NTZ"}
    conditions = [
        f"{p}{name} = CAST({literal} AS {in_spark.get(kind, kind)})"
        for p in ("", "p_")
        for name, (kind, literal) in values.items()
    ]
    query = "SELECT n.a, n.m['k'], to_json(v) FROM {t} WHERE n.z = 3 AND n.a IS NOT NULL AND "
    assert table.theirs(query + " AND ".join(conditions)) == [([1, None], 2, '{"k":5}')]
    table.theirs("INSERT INTO {t} SELECT * FROM {t}")
    same = " AND ".join(f"{name} = p_{name}" for name in values)
    assert table.agree(f"SELECT count(*) FROM {{t}} WHERE {same}") == [(2,)]
    assert table.agree("SELECT count(*) FROM {t} WHERE n.z IS NULL AND p_ts IS NULL") == [(2,)]


def test_constraints_and_computed_columns(table):
    table.ours("""
        CREATE TABLE {t} (id BIGINT GENERATED ALWAYS AS IDENTITY, d DATE NOT NULL,
          y INT GENERATED ALWAYS AS (year("d")),
          note STRING DEFAULT 'it''s', qty INT CHECK (qty > 0));
        INSERT INTO {t} (d, qty) VALUES ('2020-01-01', 1)""")
    table.theirs("INSERT INTO {t} (d, qty) VALUES (DATE '2021-01-01', 2)")
    with pytest.raises(Exception, match="DELTA_VIOLATE_CONSTRAINT"):
        table.theirs("INSERT INTO {t} (d, qty) VALUES (DATE '2021-01-01', 0)")
    table.theirs('ALTER TABLE {t} ADD CONSTRAINT named CHECK (note != "bad")')
    bad = f"INSERT INTO {table.name} (d, qty, note) VALUES ('2022-01-01', 3, 'bad')"
    assert "named" in table.lakelet.error(bad)
    table.ours("INSERT INTO {t} (d, qty) VALUES ('2022-01-01', 3)")
    assert table.agree("SELECT y, note FROM {t}") == [(y, "it's") for y in (2020, 2021, 2022)]
    assert table.agree("SELECT count(DISTINCT id) FROM {t}") == [(3,)]


def test_changing_the_columns_of_a_table_of_sparks(table):
    table.theirs("""CREATE TABLE {t} USING DELTA AS
        SELECT CAST(id AS INT) AS id, 'x' AS gone,
          named_struct('at', TIMESTAMP '2020-01-01 00:00:00') AS s
        FROM range(3)""")
    in_tokyo = f"SET TimeZone = 'Asia/Tokyo'; SELECT DISTINCT epoch(s.at) FROM {table.name}"
    assert table.lakelet.rows(in_tokyo) == [(1577836800,)]
    table.ours("""
        ALTER TABLE {t} SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name',
          'delta.enableTypeWidening' = true, 'delta.enableRowTracking' = true,
          'delta.enableInCommitTimestamps' = true);
        ALTER TABLE {t} ALTER COLUMN id TYPE BIGINT;
        ALTER TABLE {t} RENAME COLUMN id TO "the id";
        ALTER TABLE {t} DROP COLUMN gone;
        ALTER TABLE {t} CLUSTER BY ("the id")""")
    before = table.theirs("SELECT _metadata.row_id, `the id` FROM {t}")
    table.ours("""
        MERGE WITH SCHEMA EVOLUTION INTO {t} t
        USING (VALUES (1, 'a'), (10000000000, 'b')) s("the id", gone)
        USING ("the id") WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")
    expected = [(0, None), (1, "a"), (10000000000, "b"), (2, None)]
    assert table.agree("SELECT `the id`, gone FROM {t}") == expected
    after = table.theirs("SELECT _metadata.row_id, `the id` FROM {t}")
    assert set(before) < set(after)
    assert len({row_id for row_id, _ in after}) == 4
    history = table.spark.sql(f"DESCRIBE HISTORY {table.name}").collect()
    assert history[0].operationMetrics["numTargetRowsInserted"] == "1"


def test_convert_clone_load_and_replace(table, lakelet, spark):
    spark.range(6).selectExpr("id", "id % 2 AS p").write.partitionBy("p").parquet(str(table.path))
    (lakelet.folder / "more.csv").write_text("id,p\n6,0\n")
    table.ours(f"""
        CONVERT TO DELTA parquet.`{table.path}` PARTITIONED BY (p BIGINT);
        ALTER TABLE {{t}}
          SET TBLPROPERTIES (delta.enableDeletionVectors = true, delta.checkpointInterval = 4);
        DELETE FROM {{t}} WHERE id = 4""")
    lakelet.run("load", "more.csv", "--into", table.path)
    clone = Table(lakelet, spark, "clone")
    clone.ours(f"CREATE TABLE {{t}} SHALLOW CLONE {table.name}; DELETE FROM {{t}} WHERE id = 0")
    assert clone.agree("SELECT id FROM {t}") == [(1,), (2,), (3,), (5,), (6,)]

    deep = Table(lakelet, spark, "deep")
    deep.ours(f"""CREATE TABLE {{t}} DEEP CLONE {clone.name};
        INSERT OVERWRITE {{t}} PARTITION (p = 1) VALUES (9)""")
    assert deep.agree() == [(2, 0), (6, 0), (9, 1)]

    table.theirs("DELETE FROM {t} WHERE id = 1")  # Spark's checkpoint keeps the record of the load
    table.forget_commits_before_the_checkpoint()
    assert lakelet.json("load", "more.csv", "--into", table.path)[0]["skipped_files"] == 1
    table.ours("CREATE OR REPLACE TABLE {t} AS SELECT sum(id)::INT AS total FROM {t}")
    assert table.agree() == [(16,)]
    now = datetime.now(timezone.utc)
    os.utime(table.path / f"_delta_log/{4:020}.json", (now.timestamp() - 7200,) * 2)
    past = f"TIMESTAMP AS OF '{now - timedelta(hours=1):%Y-%m-%d %H:%M:%S}'"
    assert len(table.agree("SELECT * FROM {t} " + past)) == 5


def test_taking_turns_with_delta_rs(table):
    deltalake.write_deltalake(
        table.path, pyarrow.table({"id": [1, 2], "p": ["a b", None]}), partition_by="p"
    )
    table.ours("INSERT INTO {t} VALUES (3, 'a b'); UPDATE {t} SET id = 10 WHERE id = 1")
    theirs = deltalake.DeltaTable(table.path)
    theirs.delete("id = 3")
    theirs.create_checkpoint()
    table.forget_commits_before_the_checkpoint()
    table.ours("DELETE FROM {t} WHERE p IS NULL")
    assert table.agree() == table.delta_rs("SELECT id, p FROM t") == [(10, "a b")]
