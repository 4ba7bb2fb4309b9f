"""VACUUM and log cleanup: what they delete, and above all what they do not."""

import json
import shutil

import pytest
from delta_tables import (
    NO_CHECK,
    add_commit,
    added,
    age,
    age_removals,
    commit_path,
    commits,
    contents,
    data_files,
)

from terminal import Terminal

T = "delta.`t`"
EVERYTHING = ("--retain-hours", 0, "--force", "--yes")


@pytest.fixture
def table(lakelet):
    """Version n holds the one row n, in a file of its own."""
    overwrites = "".join(f"INSERT OVERWRITE {T} VALUES ({n}, 'a b:%');" for n in (1, 2, 3))
    create = f"CREATE TABLE {T} PARTITIONED BY (p) AS SELECT 0 AS n, 'a b:%' AS p;"
    lakelet.run("sql", create + overwrites)
    return lakelet.folder / "t"


def kept(table):
    return [version for version in range(4) if added(table, version)[0].exists()]


def plant(path, days=100):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("precious")
    age(path, days=days)
    return path


def test_tombstones_expire_by_when_they_were_removed(lakelet, table):
    age(*data_files(table), days=100)
    for version, days in [(1, 30), (2, 8), (3, 6)]:
        age_removals(table, version, days)
    lakelet.run("sql", f"VACUUM {T} RETAIN 1000 HOURS")
    assert kept(table) == [0, 1, 2, 3]
    lakelet.run("sql", f"VACUUM {T} FULL RETAIN 240.5 HOURS")
    assert kept(table) == [1, 2, 3]
    lakelet.run("sql", f"VACUUM {T} LITE")
    assert kept(table) == [2, 3]
    assert lakelet.rows(f"SELECT n FROM {T} VERSION AS OF 2") == [(2,)]


def test_tombstones_that_the_checkpoint_forgot_are_still_known(lakelet, table):
    age(*data_files(table), days=100)
    age_removals(table, 1, days=30)
    age_removals(table, 2, days=10)
    lakelet.run("sql", f"ALTER TABLE {T} SET TBLPROPERTIES (delta.checkpointInterval = 1)")
    lakelet.run("sql", f"VACUUM {T} LITE RETAIN 480 HOURS")
    assert kept(table) == [1, 2, 3]


def test_a_short_retention_is_refused_unless_this_session_allows_it(lakelet, table):
    before = contents(table)
    assert "TOO_SHORT" in lakelet.error(f"VACUUM {T} RETAIN 167 HOURS")
    reset = "RESET spark.databricks.delta.retentionDurationCheck.enabled;"
    assert "TOO_SHORT" in lakelet.error(f"{NO_CHECK}{reset} VACUUM {T} RETAIN 0 HOURS")
    assert "NEGATIVE" in lakelet.error(f"{NO_CHECK} VACUUM {T} RETAIN -1 HOURS")
    assert "--force" in lakelet.run("vacuum", "t", "--retain-hours", 0, "--yes", status=1).stderr
    assert "not supported" in lakelet.error(f"VACUUM {T} USING INVENTORY (SELECT 1)")
    assert contents(table) == before


def test_the_price_comes_first_and_nothing_goes_without_consent(lakelet, table):
    before = contents(table)
    size = sum(added(table, version)[0].stat().st_size for version in range(3))
    command = ("vacuum", "t", "--retain-hours", 0, "--force")
    unasked = lakelet.run(*command, stdin="y\n", status=1)
    assert "To delete: 3 files" in unasked.stdout
    assert "Versions 0 to 2 can then no longer be read" in unasked.stdout
    assert "--yes" in unasked.stderr
    assert sum(file["size"] for file in lakelet.json(*command, "--dry-run")) == size
    with Terminal(lakelet, *command) as terminal:
        terminal.read_until("[y/N]")
        terminal.type("\n")
        assert "Nothing was deleted" in terminal.read_to_end()
    assert contents(table) == before

    # While the question stands, one doomed file comes back and another is removed.
    with Terminal(lakelet, *command) as terminal:
        terminal.read_until("[y/N]")
        lakelet.run("sql", f"RESTORE {T} VERSION AS OF 1")
        terminal.type("y\n")
        assert "Deleted 2 files" in terminal.read_to_end()
    assert kept(table) == [1, 3]


def test_orphans_wait_out_the_retention_of_the_table(lakelet, table):
    young = plant(table / "p=new/part-young.parquet", days=6)
    old = [plant(table / "p=new/part-old.parquet", 8), plant(table / "deletion_vector_1.bin", 8)]
    checksum = plant(table / "p=new/.part-old.parquet.crc")
    lakelet.run("vacuum", "t", "--lite", *EVERYTHING)
    lakelet.run("vacuum", "t", "--retain-hours", 240, "--yes")
    assert all(path.exists() for path in old)
    assert lakelet.json("vacuum", "t", *EVERYTHING)[0]["deleted_files"] == 2
    assert young.exists()
    assert not any(path.exists() for path in [*old, checksum])


def test_only_idle_folders_are_removed(lakelet, table):
    for name in ("p=idle", "p=fresh", "mine"):
        (table / name).mkdir()
    age(table / "p=idle", table / "mine", days=8)
    lakelet.run("sql", f"VACUUM {T}")
    assert {path.name for path in table.iterdir()} >= {"p=fresh", "mine"}
    assert not (table / "p=idle").exists()


def test_it_keeps_what_is_not_its_own_whatever_the_log_says(lakelet, table):
    outside = lakelet.folder / "outside"
    lakelet.run("sql", "CREATE TABLE delta.`t/p=inner` AS SELECT 1")
    (inner,) = data_files(table / "p=inner")
    age(inner, days=100)
    precious = [
        *(plant(table / name) for name in ["notes.txt", "a.csv", "backup/part-1.parquet"]),
        *(plant(table / name) for name in ["_checkpoints/a.parquet", ".git/a.parquet"]),
        *(plant(outside / name) for name in ["a.parquet", "b.parquet", "c.parquet"]),
        inner,
        commit_path(table, 0),
    ]
    (table / "p=link").symlink_to(outside)
    (table / "link.parquet").symlink_to(outside / "c.parquet")
    named = ["../outside/a.parquet", f"file:{outside}/b.parquet", "p=link/a.parquet"]
    named += ["link.parquet", f"p=inner/{inner.name}", f"_delta_log/{0:020}.json", "backup"]
    add_commit(table, *({"remove": {"path": path, "deletionTimestamp": 1}} for path in named))
    assert lakelet.json("vacuum", "t", *EVERYTHING)[0]["deleted_files"] == 3
    assert all(path.exists() for path in [*precious, table / "link.parquet", table / "p=link"])


@pytest.mark.parametrize("spelling", ["./{}", "p=x/../{}", "alias/{}", "file:ROOT/{}", "ROOT//{}"])
def test_a_live_file_is_kept_however_the_log_spells_it(lakelet, table, spelling):
    (table / "p=x").mkdir()
    (table / "alias").symlink_to(".")
    shutil.copy(added(table, 0)[0], table / "extra.parquet")
    age(table / "extra.parquet", days=100)
    path = spelling.format("extra.parquet").replace("ROOT", str(table))
    add_commit(table, {"add": {"path": path, "partitionValues": {"p": "x"}, "size": 1}})
    lakelet.run("vacuum", "t", *EVERYTHING)
    assert lakelet.rows(f"SELECT n FROM {T} ORDER BY n") == [(0,), (3,)]


def test_deletion_vectors_and_change_files(lakelet):
    lakelet.run(
        "sql",
        f"""CREATE TABLE {T} TBLPROPERTIES (delta.enableDeletionVectors = true,
          delta.enableChangeDataFeed = true) AS FROM range(9) r(n);
        DELETE FROM {T} WHERE n = 1; UPDATE {T} SET n = 20 WHERE n = 2""",
    )
    table = lakelet.folder / "t"
    vectors = list(table.glob("*.bin"))
    age(*vectors, days=100)
    lakelet.run("sql", f"VACUUM {T}")
    assert lakelet.rows(f"SELECT sum(n) FROM {T} VERSION AS OF 1") == [(35,)]
    assert len(lakelet.rows("FROM table_changes_by_path('t', 1)")) == 3

    said = lakelet.run("vacuum", "t", *EVERYTHING).stdout
    assert "Version 1 can then no longer be read" in said
    assert "change feed" in said
    assert [len(vectors), len(list(table.glob("*.bin")))] == [2, 1]
    assert list(table.glob("_change_data/*")) == []
    assert lakelet.rows(f"SELECT sum(n) FROM {T}") == [(53,)]


def test_a_clone_in_the_catalog_keeps_its_files_even_when_dropped(lakelet, table):
    lakelet.run(
        "sql",
        f"""CREATE SCHEMA s; CREATE TABLE s.gone SHALLOW CLONE {T} VERSION AS OF 0;
        DROP TABLE s.gone;
        CREATE TABLE c SHALLOW CLONE {T} VERSION AS OF 1; INSERT OVERWRITE c VALUES (9, 'z')""",
    )
    said = lakelet.run("vacuum", "t", *EVERYTHING).stdout
    assert "that a shallow clone uses" in said
    assert kept(table) == [0, 1, 3]
    assert lakelet.rows("UNDROP TABLE s.gone; SELECT n FROM s.gone") == [(0,)]
    lakelet.run("vacuum", "c", *EVERYTHING)
    assert lakelet.rows("SELECT n FROM c VERSION AS OF 0") == [(1,)]

    (location,) = lakelet.rows("SELECT location FROM (DESCRIBE DETAIL c)")[0]
    commit_path(lakelet.folder / location, 0).write_text("{")
    assert "could be a clone" in lakelet.run("vacuum", "t", *EVERYTHING, status=1).stderr


def test_it_refuses_what_it_cannot_fully_read_or_write(lakelet, table):
    def refusal(name="t"):
        before = contents(lakelet.folder)
        message = lakelet.run("vacuum", f"./{name}", *EVERYTHING, status=1).stderr
        assert contents(lakelet.folder) == before
        return message

    plant(lakelet.folder / "photos/a.parquet")
    assert "not a Delta table" in refusal("photos")
    (live,) = added(table, 3)
    whole = live.read_bytes()
    live.write_bytes(whole[:-5])
    assert live.name in refusal()
    live.unlink()
    assert "is missing" in refusal()
    live.write_bytes(whole)
    commit_path(table, 2).rename(lakelet.folder / "aside")
    assert "NOT_CONTIGUOUS" in refusal()
    (lakelet.folder / "aside").rename(commit_path(table, 2))
    future = {"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": ["fromTheFuture"]}
    add_commit(table, {"protocol": future})
    assert "fromTheFuture" in refusal()


def appends(lakelet, count):
    lakelet.run("sql", f"INSERT INTO {T} VALUES (1, 'x');" * count)


def versions_in_log(table):
    return sorted({int(path.name[:20]) for path in table.glob("_delta_log/0*")})


def test_the_log_is_cleaned_only_below_an_expired_checkpoint(lakelet, table):
    appends(lakelet, 5)
    age(*commits(table), days=31)
    appends(lakelet, 17)  # writes the checkpoints 10 and 20, which the expired commits do not reach
    assert versions_in_log(table) == list(range(26))

    age(*commits(table)[:20], days=31)
    litter = [plant(table / "_delta_log" / name) for name in [".1.tmp", "_sidecars/1.parquet"]]
    keep = [plant(table / "_delta_log/notes"), plant(table / "_delta_log/_sidecars/2.parquet", 0)]
    appends(lakelet, 5)
    assert versions_in_log(table) == list(range(10, 31))
    assert [path.exists() for path in litter + keep] == [False, False, True, True]
    assert lakelet.rows(f"SELECT sum(n) FROM {T} VERSION AS OF 19") == [(19,)]
    assert "versions 10 to 30" in lakelet.error(f"FROM {T} VERSION AS OF 9")
    lakelet.run("vacuum", "t", *EVERYTHING)
    assert lakelet.rows(f"SELECT sum(n) FROM {T} VERSION AS OF 10") == [(10,)]


@pytest.mark.parametrize("obstacle", ["property", "damage"])
def test_the_log_stays_whole(lakelet, table, obstacle):
    cleans = json.dumps(obstacle != "property")
    lakelet.run(
        "sql", f"ALTER TABLE {T} SET TBLPROPERTIES (delta.enableExpiredLogCleanup = {cleans})"
    )
    appends(lakelet, 10)
    age(*commits(table), days=31)
    if obstacle == "damage":
        (table / f"_delta_log/{10:020}.checkpoint.parquet").write_text("damaged")
    appends(lakelet, 6)
    assert versions_in_log(table) == list(range(21))
