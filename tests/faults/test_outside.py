"""Whatever a table's log says, nothing outside its folder is deleted, changed or made."""

import json
import shutil

import pytest
from delta_tables import (
    NO_CHECK,
    actions,
    add_commit,
    added,
    age,
    age_drops,
    commit_path,
    commits,
    contents,
)

UUID = "00000000-0000-0000-0000-000000000000"
VECTOR = f"deletion_vector_{UUID}.bin"
SPELLINGS = [
    "OUTSIDE/",
    "file:OUTSIDE/",
    "file://OUTSIDE/",
    "file://localhostOUTSIDE/",
    "UP/outside/",
    "p=0/../UP/outside/",
    "ENCODED/outside/",
    "ROOT/UP/outside/",
    "p=link/",
    "_change_data/",
    "_delta_log/_sidecars/",
]


class Scene:
    """A managed table with links to a folder of old files, each of which Delta could have made."""

    def __init__(self, lakelet):
        self.lakelet = lakelet
        lakelet.env["LAKELET_HOME"] = str(lakelet.folder / "home")
        lakelet.run(
            "sql",
            """CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = true,
              delta.checkpointInterval = 2) AS SELECT n, 0 AS p FROM range(4) r(n);
            DELETE FROM t WHERE n = 0""",
        )
        (self.table,) = lakelet.folder.glob("home/tables/*")
        self.outside = lakelet.folder / "outside"
        self.outside.mkdir()
        for name in ["live.parquet", "removed.parquet", "change.parquet", "unnamed.parquet"]:
            shutil.copy(added(self.table, 0)[0], self.outside / name)
        shutil.copy(next(self.table.glob("*.bin")), self.outside / VECTOR)
        (self.outside / ".removed.parquet.crc").write_text("precious")
        age(*self.outside.iterdir(), days=100)
        for name in ["p=link", "_change_data", "_delta_log/_sidecars"]:
            (self.table / name).symlink_to(self.outside)
        (self.table / "link.parquet").symlink_to(self.outside / "unnamed.parquet")
        self.before = contents(self.outside)

    def spell(self, spelling):
        for word, text in [
            ("OUTSIDE", self.outside),
            ("ROOT", self.table),
            ("UP", "../../.."),
            ("ENCODED", "%2E%2E%2F%2e%2e%2F.."),
        ]:
            spelling = spelling.replace(word, str(text))
        return spelling

    def check(self):
        assert contents(self.outside) == self.before
        assert {each.name for each in self.lakelet.folder.iterdir()} <= {"home", "outside", "deep"}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_paths_of_data_changes_vectors_and_sidecars(lakelet, spelling):
    scene = Scene(lakelet)
    folder = scene.spell(spelling)
    (live,) = actions(commit_path(scene.table, 1), "add")
    by_path = live["deletionVector"] | {"storageType": "p", "pathOrInlineDv": folder + VECTOR}
    by_prefix = live["deletionVector"] | {"pathOrInlineDv": "../../../outside" + "0" * 20}
    removed = {"path": folder + "removed.parquet", "deletionTimestamp": 1}
    add_commit(
        scene.table,
        {"add": live | {"path": folder + "live.parquet", "deletionVector": by_path}},
        {"remove": removed | {"deletionVector": by_prefix}},
        {"remove": {"path": "link.parquet", "deletionTimestamp": 1}},
        {"cdc": {"path": folder + "change.parquet", "partitionValues": {"p": "0"}, "size": 1}},
    )
    (scene.table / f"_delta_log/{0:020}.checkpoint.{UUID}.json").write_text(
        json.dumps({"sidecar": {"path": folder + "unnamed.parquet"}}) + "\n"
    )
    vacuum = f"{NO_CHECK} VACUUM t RETAIN 0 HOURS;"
    lakelet.run(
        "sql",
        f"""CREATE TABLE delta.`deep/a/b` DEEP CLONE t; OPTIMIZE t; RESTORE t VERSION AS OF 2;
        UPDATE t SET n = -n WHERE n = 1; REORG TABLE t APPLY (PURGE); {vacuum}
        FSCK REPAIR TABLE t; INSERT INTO t VALUES (9, 0); INSERT INTO t VALUES (9, 0)""",
    )
    assert lakelet.rows("SELECT count(*), sum(n) FROM t") == [(8, 26)]
    assert lakelet.rows("SELECT count(*), sum(n) FROM delta.`deep/a/b`") == [(6, 12)]
    clone = lakelet.folder / "deep/a/b"
    assert all(clone in each.parents for each in contents(lakelet.folder / "deep"))

    age(*commits(scene.table), days=31)
    lakelet.run("sql", f"TRUNCATE t; INSERT INTO t VALUES (9, 0); {vacuum} DROP TABLE t")
    assert not commit_path(scene.table, 0).exists()
    purge(lakelet, lakelet.folder / "home")
    assert not scene.table.exists()
    scene.check()


def purge(lakelet, home):
    age_drops(home)
    lakelet.run("sql", "CREATE VIEW v AS SELECT 1; DROP VIEW v")


@pytest.mark.parametrize("name", ["unnamed", "new"])
def test_a_property_does_not_steer_where_files_are_written(lakelet, name):
    scene = Scene(lakelet)
    (metadata,) = actions(commit_path(scene.table, 0), "metaData")
    metadata["configuration"]["delta.parquet.compression.codec"] = f"/../../../../../outside/{name}"
    add_commit(scene.table, {"metaData": metadata})
    lakelet.run("sql", "INSERT INTO t VALUES (9, 0)")
    scene.check()


@pytest.mark.parametrize("clone", ["c", "delta.`c`"])
def test_a_shallow_clone_keeps_the_files_of_its_source(lakelet, clone):
    lakelet.run(
        "sql",
        f"""CREATE TABLE t AS SELECT 1 AS n; CREATE TABLE {clone} SHALLOW CLONE t;
        INSERT OVERWRITE t VALUES (2); {NO_CHECK} VACUUM t RETAIN 0 HOURS""",
    )
    (source,) = lakelet.rows("SELECT location FROM (DESCRIBE DETAIL t)")[0]
    lakelet.run("sql", "DROP TABLE t")
    purge(lakelet, lakelet.home)
    assert lakelet.rows(f"FROM {clone}") == [(1,)]

    lakelet.run("sql", "DROP TABLE c") if clone == "c" else shutil.rmtree(lakelet.folder / "c")
    purge(lakelet, lakelet.home)
    assert not (lakelet.folder / source).exists()
