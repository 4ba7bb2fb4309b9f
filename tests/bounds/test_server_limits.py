"""The server's limits on a request, from both sides, while it has 1 GB."""

import base64
import gzip
import http.client
import resource
from pathlib import Path

import pytest
from costs import GB, seconds_so_far
from running_server import STATEMENTS, RunningServer

MB = 2**20
API = "/api/2.0"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with RunningServer(tmp_path_factory.mktemp("server"), "--ephemeral", "--threads", "2") as it:
        resource.prlimit(it.process.pid, resource.RLIMIT_DATA, (GB, GB))
        it.call("POST", f"{API}/secrets/scopes/create", {"scope": "s"})
        yield it


def padded(size):
    return {"data": b'{"path": "/d"}'.ljust(size)}


def extra(json):
    return {"data": f'{{"path": "/d", "x": {json}}}'}


def encoded(size):
    return base64.b64encode(b"x" * size).decode()


# A path, what makes the options of a request from a size, the limit, and the status past it.
LIMITS = {
    "body": ("dbfs/mkdirs", padded, 32 * MB, 413),
    "nesting": ("dbfs/mkdirs", lambda n: extra("[" * (n - 1) + "]" * (n - 1)), 100, 400),
    "values": ("dbfs/mkdirs", lambda n: extra(f"[{'0,' * (n - 3)}0]"), 10**6, 400),
    "number": ("dbfs/mkdirs", lambda n: extra(f"1e{n}"), 308, 400),
    "name": ("dbfs/mkdirs", lambda n: {"body": {"path": "/" + "x" * n}}, 255, 400),
    "path": ("dbfs/mkdirs", lambda n: {"body": {"path": ("/" + "x" * 127) * n}}, 16, 400),
    "address": ("dbfs/mkdirs", lambda n: padded(0) | {"params": {"x": "x" * 1000 * n}}, 8, 414),
    "header": ("dbfs/mkdirs", lambda n: padded(0) | {"headers": {"X": "x" * 1000 * n}}, 8, 400),
    "block": ("dbfs/put", lambda n: {"body": {"path": f"/{n}", "contents": encoded(n)}}, MB, 400),
    "record": ("sql/warehouses", lambda n: {"body": {"name": "x" * (n * MB - 999)}}, 4, 400),
    "secret": (
        "secrets/put",
        lambda n: {"body": {"scope": "s", "key": "k", "bytes_value": encoded(n)}},
        128 * 1024,
        400,
    ),
}


@pytest.mark.parametrize("name", LIMITS)
def test_both_sides_of(server, name):
    path, options, most, status = LIMITS[name]
    server.call("POST", f"{API}/{path}", **options(most))
    before = seconds_so_far(server.process)
    server.call("POST", f"{API}/{path}", status=status, **options(most + 1))
    assert seconds_so_far(server.process) - before < 1


def test_both_sides_of_a_statement(server):
    assert server.rows("SELECT 1".ljust(16 * MB)) == [["1"]]
    assert "at most" in server.submit("SELECT 1".ljust(16 * MB + 1), status=400)["message"]


@pytest.mark.parametrize("path", [f"{API}/fs/files/a", STATEMENTS])
def test_a_huge_body_is_refused_before_it_is_sent(server, path):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {"Authorization": f"Bearer {server.token}", "Content-Length": str(5 * GB + 1)}
    connection.request("PUT" if "files" in path else "POST", path, headers=headers)
    assert connection.getresponse().status == 413
    connection.close()


def test_a_form_of_an_unknown_type_is_refused(server):
    headers = {"Content-Type": "multipart/form-data-x"}
    server.call("POST", f"{API}/dbfs/put", status=400, data=b"--", headers=headers)


def test_a_compressed_body_is_never_unpacked(server):
    body = gzip.compress(b" " * 10 * MB) * 5
    headers = {"Content-Encoding": "gzip"}
    reply = server.http.put(f"{server.url}{API}/fs/files/b", body, headers=headers, timeout=60)
    assert reply.status_code in (400, 415)
    server.call("GET", f"{API}/fs/files/b", status=404)


def test_a_statement_is_refused_if_no_thread_can_run_it(tmp_path):
    # With stacks too large to be kept for reuse, a new thread needs more address space.
    stack = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (64 * MB, stack[1]))
    try:
        server = RunningServer(tmp_path, "--ephemeral")
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, stack)
    with server:
        assert server.warehouse
        pid = server.process.pid
        used = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
        before = resource.getrlimit(resource.RLIMIT_AS)
        resource.prlimit(pid, resource.RLIMIT_AS, (used + 4 * MB, before[1]))
        assert "no thread" in server.submit("SELECT 1", status=503)["message"]
        resource.prlimit(pid, resource.RLIMIT_AS, before)
        assert server.rows("SELECT 1") == [["1"]]
