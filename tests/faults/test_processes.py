"""Real processes that are killed at random moments, and that race each other and other engines."""

import contextlib
import itertools
import json
import random
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import deltalake
import pyarrow
import requests
from delta_tables import NO_CHECK, commits
from job_runs import Jobs, result
from running_server import RunningServer, until

T = "delta.`t`"
UPKEEP = [f"OPTIMIZE {T}", f"OPTIMIZE {T} ZORDER BY (id)", f"VACUUM {T} RETAIN 0 HOURS"]
FILES = "/api/2.0/fs/files/Volumes/main/default/v"
ACCOUNTS = 8
BATCH = 10


def ids_in(lakelet):
    """As Lakelet and delta-rs both read them."""
    ours = Counter(n for (n,) in lakelet.rows(f"SELECT id FROM {T}"))
    reader = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(lakelet.folder / "t"))
    theirs = pyarrow.table(reader.execute("SELECT id FROM t").read_all())["id"].to_pylist()
    assert Counter(theirs) == ours
    return ours


def script(statements):
    """Prints a line that starts with `done` after each statement."""
    return NO_CHECK + "".join(f"{each}; SELECT 1 AS done;" for each in statements)


def test_killed_writers_lose_nothing_that_they_acknowledged(lakelet, stress):
    lakelet.run("sql", f"CREATE TABLE {T} (id BIGINT, p INT) PARTITIONED BY (p)")
    dice, numbers = random.Random(1), itertools.count()
    acknowledged, in_doubt = set(), set()
    for _ in range(1000 if stress else 20):
        ids = [next(numbers) for _ in range(6)]
        statements = [f"INSERT INTO {T} VALUES ({n}, 0), ({n}, 1)" for n in ids]
        statements.insert(place := dice.randrange(3), dice.choice(UPKEEP))
        ids.insert(place, None)
        with lakelet.start("sql", "SELECT 1;" + script(statements), "--format", "csv") as process:
            # Timed from a statement's end, so that kills land in the work however slow the start.
            output = b""
            wanted = dice.randrange(3)
            while (line := process.stdout.readline()) and (output := output + line).count(
                b"done"
            ) < wanted:
                pass
            time.sleep(dice.random() * 0.02)
            process.kill()
            output += process.stdout.read()
            assert process.stderr.read() == b""
        done = output.count(b"done")
        acknowledged.update(ids[:done])
        in_doubt.update(ids[done : done + 1])
    found = ids_in(lakelet)
    assert set(found.values()) == {2}
    assert acknowledged - {None} <= set(found) <= acknowledged | in_doubt
    assert in_doubt
    print(f"{len(acknowledged - {None})} writes acknowledged")
    lakelet.run("doctor", "t")


class Client:
    """Writes through each kind of store that the server has, until the server is gone."""

    def __init__(self):
        self.numbers = itertools.count()
        self.acknowledged, self.in_doubt = set(), set()

    def write(self, server, dice):
        with contextlib.suppress(
            requests.ConnectionError, requests.exceptions.ChunkedEncodingError
        ):
            while True:
                n = next(self.numbers)
                kind = dice.choice(["row", "row", "upkeep", "table", "file", "secret"])
                self.in_doubt.add((kind, n))
                if kind == "row":
                    server.rows(f"INSERT INTO {T} VALUES ({n}, 0), ({n}, 1)")
                elif kind == "upkeep":
                    server.rows(dice.choice([*UPKEEP[:2], f"VACUUM {T}"]))
                elif kind == "table":
                    server.rows(f"CREATE TABLE t{n} AS SELECT {n} AS n")
                elif kind == "file":
                    server.call("PUT", f"{FILES}/{n}", status=204, data=b"%08d" % n * 10_000)
                else:
                    secret = {"scope": "s", "key": str(n), "string_value": f"value {n}"}
                    server.call("POST", "/api/2.0/secrets/put", secret)
                self.acknowledged.add((kind, n))

    def check(self, kind, found):
        assert self.acknowledged & {(kind, n) for _, n in self.in_doubt} <= {
            (kind, n) for n in found
        }
        assert {(kind, n) for n in found} <= self.in_doubt


def test_a_killed_server_loses_nothing_that_it_acknowledged(lakelet, stress):
    dice, client = random.Random(1), Client()
    with RunningServer(lakelet.folder) as server:
        server.rows(f"CREATE TABLE {T} (id BIGINT, p INT) PARTITIONED BY (p)")
        server.rows("CREATE VOLUME v")
        server.call("POST", "/api/2.0/secrets/scopes/create", {"scope": "s"})
    for _ in range(100 if stress else 5):
        with RunningServer(lakelet.folder) as server, ThreadPoolExecutor(2) as pool:
            server.rows("SELECT 1")
            goal = len(client.acknowledged) + dice.randrange(1, 12)
            writers = [
                pool.submit(client.write, server, random.Random(dice.random())) for _ in "ab"
            ]
            try:
                until(lambda n=goal, w=writers: len(client.acknowledged) >= n or w[0].done())
                time.sleep(dice.random() * 0.02)
            finally:
                server.process.kill()
            for writer in writers:
                writer.result()

    rows = ids_in(lakelet)
    assert set(rows.values()) == {2}
    client.check("row", rows)
    with RunningServer(lakelet.folder) as server:
        server.rows("CREATE TABLE last AS SELECT 1")
        tables = [int(row[1][1:]) for row in server.rows("SHOW TABLES") if row[1] != "last"]
        client.check("table", tables)
        assert all(server.rows(f"SELECT n FROM t{n}") == [[str(n)]] for n in tables)
        assert len(list(server.home.glob("tables/*"))) == len(tables) + 1
        files = {int(each.name): each.read_bytes() for each in server.home.glob("volumes/*/*")}
        client.check("file", files)
        assert all(data == b"%08d" % n * 10_000 for n, data in files.items())
        secrets = server.call("GET", "/api/2.0/secrets/list?scope=s").get("secrets", [])
        client.check("secret", [int(each["key"]) for each in secrets])
    print(f"{len(client.acknowledged)} writes acknowledged")


# With no retention, a vacuum can delete a file that Spark is reading.
SPARK_WRITER = """
    import itertools, json, pathlib, random, re, sys

    table, stop, accounts = f"delta.`{sys.argv[1]}`", pathlib.Path(sys.argv[2]), int(sys.argv[3])
    dice, done = random.Random(9), {"appended": [], "moves": [], "losses": []}
    for n in itertools.count(10**9):
        spark.sql(f"INSERT INTO {table} VALUES ({n}, 0, 1)")
        done["appended"].append(n)
        if stop.exists():
            break
        a, b = dice.sample(range(accounts), 2)
        change = f"money = money + if(id = {a}, -1, 1)"
        try:
            spark.sql(f"UPDATE {table} SET {change} WHERE p = 0 AND id IN ({a}, {b})")
            done["moves"].append([a, b])
        except Exception as error:
            reason = re.search("DELTA_CONCURRENT_[A-Z_]+|FILE_NOT_EXIST", str(error))
            if not reason:
                raise
            done["losses"].append(reason[0])
    stop.write_text(json.dumps(done))
"""


class Race:
    """Each writer moves money between accounts, and appends rows that hold none."""

    def __init__(self, lakelet):
        self.lakelet = lakelet
        self.over = threading.Event()
        self.appended, self.balances, self.in_doubt = [], Counter(), set()
        self.lock = threading.Lock()

    def run(self, statements):
        """None may starve."""
        self.lakelet.run("sql", script(statements), timeout=1200)

    def write(self, writer, count):
        dice = random.Random(writer)
        moves = [dice.sample(range(ACCOUNTS), 2) if n % 3 == 0 else None for n in range(count)]
        ids = range((writer + 1) * 10**6, (writer + 1) * 10**6 + count)
        statements = [
            f"UPDATE {T} SET money = money + if(id = {move[0]}, -1, 1) "
            f"WHERE p = 0 AND id IN {tuple(move)}"
            if move
            else f"INSERT INTO {T} VALUES ({n}, 0, 1)"
            for n, move in zip(ids, moves, strict=True)
        ]
        size = max(BATCH, count // 20)
        for first in range(0, count, size):
            self.run(statements[first : first + size])
        with self.lock:
            self.appended += [n for n, move in zip(ids, moves, strict=True) if not move]
            self.balances.subtract(move[0] for move in moves if move)
            self.balances.update(move[1] for move in moves if move)

    def write_with_delta_rs(self, count):
        for n in range(-count, 0):
            rows = pyarrow.table({"id": [n], "money": [0], "p": [1]})
            try:
                deltalake.write_deltalake(self.lakelet.folder / "t", rows, mode="append")
            except deltalake.exceptions.CommitFailedError:
                continue
            except deltalake.exceptions.DeltaError as error:
                # Its listing of the log can miss a commit that is being added, and see the next.
                assert re.search("version|contiguous", str(error), re.IGNORECASE), error
                self.in_doubt.add(n)
                continue
            with self.lock:
                self.appended.append(n)

    @contextlib.contextmanager
    def beside_spark(self):
        """A job's Spark makes the same writes, from before the others begin until they end."""
        stop, table = self.lakelet.folder / "stop", self.lakelet.folder / "t"
        with RunningServer(self.lakelet.folder) as server:
            jobs = Jobs(server, patience=900)
            task = jobs.python("race", SPARK_WRITER, str(table), str(stop), str(ACCOUNTS))
            run_id = jobs.submit(task)
            while len(commits(table)) == 1 and not jobs.look(run_id)["end_time"]:
                time.sleep(0.5)
            try:
                yield
            finally:
                stop.touch()
            run = jobs.wait(run_id)
            logs = jobs.output(run)["logs"]
            assert result(run) == "SUCCESS", logs[-6000:]
        done = json.loads(stop.read_text())
        self.appended += done["appended"]
        self.balances.subtract(move[0] for move in done["moves"])
        self.balances.update(move[1] for move in done["moves"])
        assert len(done["appended"]) > 1
        print(f"Spark: {len(done['appended'])} appends, {len(done['moves'])} transfers")
        print(f"Spark's losses: {Counter(done['losses'])}")

    def keep_up(self):
        while not self.over.wait(0.2):
            self.run(UPKEEP)

    def read(self):
        totals = f"SELECT sum(money), count(id) - count(DISTINCT id) FROM {T};" * BATCH
        snapshots = 0
        while not self.over.wait(0.2):
            with self.lakelet.start("sql", totals, "--format", "csv") as process:
                stdout, stderr = (each.decode() for each in process.communicate(timeout=600))
            assert process.returncode == 0 or re.search("FILE_NOT_FOUND|No such file", stderr), (
                stderr
            )
            assert set(stdout.splitlines()[1::2]) <= {f"{100 * ACCOUNTS},0"}
            snapshots += len(stdout.splitlines()) // 2
        return snapshots


def test_eight_writers_with_upkeep_readers_and_other_engines(lakelet, stress):
    accounts = f"SELECT id, 100::BIGINT AS money, 0::BIGINT AS p FROM range({ACCOUNTS}) r(id)"
    lakelet.run("sql", f"CREATE TABLE {T} PARTITIONED BY (p) AS {accounts}")
    count = 1250 if stress else 15
    race = Race(lakelet)
    with (
        race.beside_spark() if stress else contextlib.nullcontext(),
        ThreadPoolExecutor(11) as pool,
    ):
        upkeep, reader = pool.submit(race.keep_up), pool.submit(race.read)
        writers = [pool.submit(race.write, writer, count) for writer in range(8)]
        writers.append(pool.submit(race.write_with_delta_rs, count // 5))
        try:
            for writer in writers:
                writer.result()
        finally:
            race.over.set()
        upkeep.result()
        print(f"{len(commits(lakelet.folder / 't'))} commits, {reader.result()} snapshots read")
    found = ids_in(lakelet)
    assert found == Counter([*range(ACCOUNTS), *race.appended, *(race.in_doubt & set(found))])
    balances = lakelet.rows(f"SELECT id, money FROM {T} WHERE p = 0 ORDER BY id")
    assert balances == [(n, 100 + race.balances[n]) for n in range(ACCOUNTS)]
    lakelet.run("doctor", "t")
