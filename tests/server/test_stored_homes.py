"""Every home that a release has made keeps opening whole, and a newer one is left alone."""

import contextlib
import shutil
import sqlite3

import pytest
from job_runs import Jobs, result, results
from running_server import ROOT

HOMES = sorted((ROOT / "tests/homes").glob("format-*"), key=lambda home: int(home.name[7:]))
ORDERS = "shop.`café`.orders"


def sqlite_file(path):
    return contextlib.closing(sqlite3.connect(path, isolation_level=None))


def layout(home):
    """The format and the tables of each SQLite file."""
    found = {}
    for path in home.rglob("*.sqlite"):
        with sqlite_file(path) as file:
            tables = sorted(map(str, file.execute("SELECT sql FROM sqlite_schema")))
            found[path.name] = (file.execute("PRAGMA user_version").fetchone()[0], tables)
    return found


@pytest.mark.parametrize("home", HOMES, ids=lambda home: home.name)
def test_a_stored_home_opens_whole(home, start, tmp_path):
    shutil.copytree(home, tmp_path / "home")
    server = start()
    w, jobs = server.client(), Jobs(server)

    rows = [["1", "east", "1.50"], ["3", "a b", None], ["4", "east", "4.00"]]
    assert server.rows(f"SELECT * FROM {ORDERS} ORDER BY id") == rows
    assert server.rows(f"SELECT sum(id) FROM {ORDERS} VERSION AS OF 1") == [["6"]]
    changes = f"SELECT id, _change_type FROM table_changes('{ORDERS}', 2) ORDER BY id"
    assert server.rows(changes) == [["2", "delete"], ["4", "insert"]]
    assert server.rows(f"SELECT size(damage) FROM delta_doctor('{ORDERS}')") == [["0"]]
    assert "CONSTRAINT" in server.error(f"INSERT INTO {ORDERS} VALUES (-1, '', 0)")
    server.rows(f"INSERT INTO {ORDERS} VALUES (5, 'west', 5)")

    described = [
        w.catalogs.get("shop"),
        w.schemas.get("shop.café"),
        w.tables.get("shop.café.orders"),
    ]
    assert [each.comment for each in described] == ["the shop", "a schema", "a table"]
    assert server.rows("SELECT twice(CAST(sum(id) AS INT)) FROM priced") == [["20"]]
    assert server.rows("SELECT n FROM '/Volumes/main/default/landing/seven.csv'") == [["7"]]
    assert server.rows(f"SHOW GRANTS ON TABLE {ORDERS}")[0][:2] == ["analysts", "SELECT"]
    assert w.dbfs.read("/note.txt").data == "aGk="
    assert w.dbutils.secrets.get("vault", "word") == "open sesame"
    assert w.workspace.get_status("/Shared/check").language.value == "SQL"
    assert len(list(w.warehouses.list())) == 2

    (job,) = w.jobs.list(name="nightly")
    run = jobs.look(jobs.start(job.job_id, idempotency_token="first"))
    assert results(run) == {"greet": "SUCCESS", "each": "FAILED"}
    output = jobs.output(run, "greet")
    assert (output["logs"], output["notebook_output"]["result"]) == ("hello\n", "bye")
    fix = {"rerun_all_failed_tasks": True, "job_parameters": {"bad": "1"}}
    jobs.post("runs/repair", run_id=run["run_id"], **fix)
    assert result(jobs.wait(run["run_id"])) == "SUCCESS"


def test_a_new_home_has_the_format_of_the_latest_stored_one(start, tmp_path):
    server = start()
    server.process.terminate()
    server.process.wait()
    stored = layout(shutil.copytree(HOMES[-1], tmp_path / "stored"))
    assert layout(server.home) == stored, "Raise kHomeFormat, migrate, and run make_home.py"
    assert [version for version, _ in stored.values()] == [len(HOMES)] * 4


@pytest.mark.parametrize(
    "command",
    [
        ["serve", "--port", "0"],
        ["sql", "CREATE TABLE t (a INT)"],
        ["sql", "SHOW TABLES"],
        ["sql", "COPY (SELECT 1) TO 'dbfs:/new.csv'"],
        ["vacuum", "shop.café.orders", "--yes"],
    ],
    ids=" ".join,
)
def test_a_newer_home_is_refused_untouched(lakelet, command):
    def contents():
        everything = lakelet.home.rglob("*")
        return {x: (x.stat().st_mode, x.is_file() and x.read_bytes()) for x in everything}

    shutil.copytree(HOMES[-1], lakelet.home)
    with sqlite_file(lakelet.home / "catalog.sqlite") as file:
        file.execute(f"PRAGMA user_version = {len(HOMES) + 1}")
    before = contents()
    assert "Use a newer Lakelet" in lakelet.run(*command, status=1).stderr
    assert contents() == before
