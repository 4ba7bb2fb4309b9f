"""`lakelet serve` beside minilake. Each run has a new server, whose peak memory is what is shown.

Time runs until the last byte of a reply. Decoding it, which only checks the answer, comes after.
"""

import hashlib
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from datasets import sales
from harness import (
    LAKELET,
    PROGRAM,
    ROOT,
    Case,
    Contender,
    Data,
    Measurement,
    Rows,
    in_new_process,
    run_program,
)
from http_client import Connection, request, send_from_many
from peers import quoted

STATEMENTS = "/api/2.0/sql/statements"
CATALOG = "/api/2.1/unity-catalog"
PEER = "minilake"
TYPES = ["bigint", "string", "double", "date", "timestamp"]
TABLE: dict[str, object] = {
    "catalog_name": "shop",
    "schema_name": "default",
    "columns": [
        {"name": f"c{i}", "type_text": name, "position": i} for i, name in enumerate(TYPES)
    ],
}
WIDE = (
    "SELECT i AS id, i % 1000 AS shop, concat('customer ', i) AS name, "
    "CAST(i AS DOUBLE) / 4 AS amount FROM range({}) AS t(i)"
)


class Server:
    def __init__(self, who: str, folder: str) -> None:
        self.who = who
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        command: list[str | Path] = [PROGRAM, "serve", "--token", "bench", "--home", folder]
        environment = {"LAKELET_PYTHON": sys.executable, **os.environ}
        if who != LAKELET:
            command = [sys.executable, "-m", "minilake"]
            environment |= {
                "PYTHONPATH": str(ROOT / ".deps/minilake"),
                "MINILAKE_DATA_DIR": folder,
                # Or it would try to download an extension at its start.
                "MINILAKE_DUCKDB_EXTENSION_DIR": folder,
                "MINILAKE_NOTEBOOK": "0",
                "MINILAKE_JOB_EXECUTOR": "subprocess",
            }
        start = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port)],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while not self.connect():
            if self.process.poll() is not None:
                raise RuntimeError(f"{who} did not start")
            time.sleep(0.001)
        self.health = self.connection.call("GET", "/_minilake/health")["status"]
        self.start_seconds = time.perf_counter() - start
        self.warehouse = self.connection.call("POST", "/api/2.0/sql/warehouses", {"name": "w"})[
            "id"
        ]
        self.connection.send(self.statement("SELECT 0"))

    def connect(self) -> bool:
        try:
            self.connection = Connection(self.port)
        except ConnectionRefusedError:
            return False
        return True

    def statement(self, sql: str, **fields: str) -> bytes:
        body = {"warehouse_id": self.warehouse, "statement": sql, "wait_timeout": "50s"}
        return request("POST", STATEMENTS, body | fields)

    def peak_bytes(self) -> int:
        """Only Linux tells this of a process that is running."""
        status = Path(f"/proc/{self.process.pid}/status")
        return (
            int(status.read_text().split("VmHWM:")[1].split()[0]) * 1024 if status.exists() else 0
        )


# Gives the seconds that it took, and the answer.
Work = Callable[[Server], tuple[float, Rows]]


def digest(rows: Rows) -> Rows:
    """minilake's cells are numbers where the service's are text."""
    text = json.dumps([list(map(str, row)) for row in rows])
    return [[len(rows), hashlib.sha1(text.encode()).hexdigest()]]


def starting(server: Server) -> tuple[float, Rows]:
    return server.start_seconds, [[server.health]]


def small_statements(count: int, clients: int, server: Server) -> tuple[float, Rows]:
    messages = [server.statement(f"SELECT {n if clients > 1 else 1}") for n in range(count)]
    start = time.perf_counter()
    replies = send_from_many(server.port, clients, messages)
    seconds = time.perf_counter() - start
    return seconds, digest([json.loads(each)["result"]["data_array"][0] for each in replies])


def inline(rows: int, server: Server) -> tuple[float, Rows]:
    start = time.perf_counter()
    reply = server.connection.send(server.statement(WIDE.format(rows)))
    return time.perf_counter() - start, digest(json.loads(reply)["result"]["data_array"])


def arrow(rows: int, server: Server) -> tuple[float, Rows]:
    import pyarrow as pa

    message = server.statement(
        WIDE.format(rows), format="ARROW_STREAM", disposition="EXTERNAL_LINKS"
    )
    start = time.perf_counter()
    reply = json.loads(server.connection.send(message))
    path, result, chunks = f"{STATEMENTS}/{reply['statement_id']}", reply["result"], []
    while result:
        for link in result["external_links"]:
            url = urlsplit(link["external_link"])
            chunks.append(server.connection.send(request("GET", f"{url.path}?{url.query}")))
        following = link.get("next_chunk_index")
        result = following and server.connection.call("GET", f"{path}/result/chunks/{following}")
    seconds = time.perf_counter() - start
    table = pa.concat_tables(pa.ipc.open_stream(chunk).read_all() for chunk in chunks)
    return seconds, digest([list(row.values()) for row in table.to_pylist()])


def get_table(count: int, server: Server) -> tuple[float, Rows]:
    server.connection.call("POST", f"{CATALOG}/catalogs", {"name": "shop"})
    server.connection.call("POST", f"{CATALOG}/tables", TABLE | {"name": "t"})
    message = request("GET", f"{CATALOG}/tables/shop.default.t")
    start = time.perf_counter()
    replies = send_from_many(server.port, 1, [message] * count)
    seconds = time.perf_counter() - start
    return seconds, [[c["name"], c["type_name"]] for c in json.loads(replies[-1])["columns"]]


def many_tables(count: int, kind: str, timed: str, server: Server) -> tuple[float, Rows]:
    """Makes the tables, lists them, and gets 500 of them. `timed` is one of those three."""
    server.connection.call("POST", f"{CATALOG}/catalogs", {"name": "shop"})
    names = [f"table_{n}" for n in range(count)]
    with tempfile.TemporaryDirectory() as folder:
        tables = [
            TABLE
            | {"name": name, "table_type": kind, "data_source_format": "DELTA"}
            | ({"storage_location": f"{folder}/{name}"} if kind == "EXTERNAL" else {})
            for name in names
        ]
        steps = {
            "create": [request("POST", f"{CATALOG}/tables", table) for table in tables],
            "list": [request("GET", f"{CATALOG}/tables?catalog_name=shop&schema_name=default")],
            "get": [request("GET", f"{CATALOG}/tables/shop.default.{n}") for n in names[-500:]],
        }
        for step in dict.fromkeys(["create", timed]):
            start = time.perf_counter()
            replies = send_from_many(server.port, 1, steps[step])
            seconds = time.perf_counter() - start
    found = json.loads(replies[0])["tables"] if timed == "list" else map(json.loads, replies)
    shown = [[each["full_name"], *(c["type_name"] for c in each["columns"])] for each in found]
    return seconds, digest(sorted(shown))


def transfer(size: int, timed: str, server: Server) -> tuple[float, Rows]:
    """Uploads a file and downloads it again. `timed` is one of those two."""
    path = "/api/2.0/fs/files/bench/large.bin"
    piece = random.Random(1).randbytes(min(size, 1_000_003))
    content = bytearray(piece) * (size // len(piece))
    checksum = zlib.crc32(content)
    start = time.perf_counter()
    server.connection.upload(path, content)
    seconds = time.perf_counter() - start
    content.reverse()  # so that only the download can put it right
    start = time.perf_counter()
    server.connection.download(path, content)
    if timed == "download":
        seconds = time.perf_counter() - start
    if zlib.crc32(content) != checksum:
        raise RuntimeError("the file has changed")
    return seconds, [[len(content), checksum]]


def totals(sources: dict[str, str], server: Server) -> tuple[float, Rows]:
    sql = f"""SELECT region, product, count(*), sum(count_0), max(amount)
    FROM {sources[server.who]} WHERE count_1 < 9000 GROUP BY region, product ORDER BY 1, 2"""
    start = time.perf_counter()
    reply = server.connection.send(server.statement(sql))
    return time.perf_counter() - start, digest(json.loads(reply)["result"]["data_array"])


def over_csv(data: Data) -> dict[str, Contender]:
    source = f"read_csv({quoted(sales(data, 5_000_000, 'csv'))})"
    return contenders(partial(totals, {LAKELET: source, PEER: source}))


def over_delta(data: Data) -> dict[str, Contender]:
    """minilake would have to download its reader of Delta's log, so it is given the files."""
    source = quoted(sales(data, 5_000_000, "csv"))
    table = data.cached(
        f"sales-{data.rows(5_000_000)}-delta",
        lambda path: run_program(
            "sql", f"CREATE TABLE delta.`{path}` AS FROM {source}", answer=lambda _: []
        ),
    )
    files = f"read_parquet({quoted(table / '*.parquet')})"
    return contenders(partial(totals, {LAKELET: f"delta.`{table}`", PEER: files}))


def one_after_another(works: list[Work], server: Server) -> tuple[float, Rows]:
    done = [work(server) for work in works]
    return sum(seconds for seconds, _ in done), [row for _, rows in done for row in rows]


def measure(who: str, work: Work) -> Measurement:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(who, folder)
        try:
            seconds, answer = work(server)
            return Measurement(seconds, server.peak_bytes(), answer)
        finally:
            server.process.terminate()
            server.process.wait()


def contenders(work: Work) -> dict[str, Contender]:
    return {who: partial(in_new_process, measure, who, work) for who in [LAKELET, PEER]}


def cases(data: Data) -> Iterator[Case]:
    works: dict[str, tuple[Work, float]] = {
        "start": (starting, 7),
        "select-1-x1000": (partial(small_statements, data.rows(1000), 1), 2),
        "16-clients-x4000": (partial(small_statements, data.rows(4000), 16), 3),
        "rows-inline": (partial(inline, data.rows(100_000)), 10),
        "rows-arrow": (partial(arrow, data.rows(100_000)), 10),
        "get-table-x500": (partial(get_table, data.rows(500)), 10),
    }
    for name, (work, target) in works.items():
        yield Case(name, partial(contenders, work), target=target)
    for step in ("create", "list", "get"):
        # minilake looks through all its managed tables for each one, so it cannot take as many.
        for kind, count in (("external", 10_000), ("managed", 500)):
            work = partial(many_tables, data.rows(count), kind.upper(), step)
            yield Case(f"{step}-{count}-{kind}", partial(contenders, work), target=2)
    for step in ("upload", "download"):
        yield Case(f"{step}-1gb", partial(contenders, partial(transfer, data.rows(10**9), step)))
        yield Case(f"{step}-1kb", partial(contenders, partial(transfer, 1000, step)))
    yield Case("query-csv", partial(over_csv, data), target=2)
    yield Case("query-delta", partial(over_delta, data))
    everything = partial(one_after_another, [work for work, _ in works.values()])
    yield Case("all-in-one-server", partial(contenders, everything), on_request=True)
    many = partial(small_statements, data.rows(100_000), 16)
    yield Case("16-clients-x100000", partial(contenders, many), on_request=True)
