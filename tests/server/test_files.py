"""The Files API, DBFS and the workspace."""

import base64
import io
import json
import os
import random
import socket
import tempfile
from pathlib import Path

import pytest
from databricks.sdk import errors
from databricks.sdk.service.workspace import ExportFormat, ImportFormat, Language, ObjectType
from running_server import until

VOLUME = "/Volumes/main/default/v"
NOTEBOOK = b"""# Databricks notebook source
# MAGIC %md
# MAGIC Hello

# COMMAND ----------

print(1)
"""


@pytest.fixture
def volume(server, tmp_path):
    """The folder of the volume."""
    server.rows(f"CREATE EXTERNAL VOLUME v LOCATION '{tmp_path}/v'")
    return tmp_path / "v"


def test_upload_load_and_query(server, w):
    server.rows("CREATE VOLUME v")
    server.rows("CREATE TABLE t (id INT, item STRING)")
    w.files.upload(f"{VOLUME}/in/a #1 é.csv", io.BytesIO(b"id,item\n1,tea\n2,jam\n"))
    assert [row[:3] for row in server.rows(f"LIST '{VOLUME}/in'")] == [
        [f"{VOLUME}/in/a #1 é.csv", "a #1 é.csv", "20"]
    ]
    load = f"COPY INTO t FROM '{VOLUME}/in' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')"
    assert server.rows(load)[0][0] == "2"
    assert server.rows("SELECT item FROM t ORDER BY id") == [["tea"], ["jam"]]
    w.dbfs.upload("/tmp/b.csv", io.BytesIO(b"n\n5\n"))
    assert server.rows("SELECT n FROM read_csv('dbfs:/tmp/b.csv')") == [["5"]]


def test_files_and_directories(server, w, volume):
    data = random.Random(1).randbytes(3_000_000)
    w.files.upload(f"{VOLUME}/d/big", io.BytesIO(data))
    w.files.upload(f"{VOLUME}/d/empty", io.BytesIO())
    w.files.create_directory(f"{VOLUME}/d/sub")
    assert (volume / "d/big").read_bytes() == data
    assert w.files.download(f"{VOLUME}/d/big").contents.read() == data
    assert w.files.download(f"{VOLUME}/d/empty").contents.read() == b""
    assert w.files.get_metadata(f"{VOLUME}/d/big").content_length == len(data)
    listed = w.files.list_directory_contents(f"{VOLUME}/d", page_size=2)
    assert [(each.name, each.file_size) for each in listed] == [
        ("big", len(data)),
        ("empty", 0),
        ("sub", None),
    ]

    url = f"{server.url}/api/2.0/fs/files{VOLUME}/d/big"
    part = server.http.get(url, headers={"Range": "bytes=1000000-1999999"})
    assert (part.status_code, part.content) == (206, data[1_000_000:2_000_000])
    stale = {"If-Unmodified-Since": "Mon, 01 Jan 2001 00:00:00 GMT"}
    assert server.http.get(url, headers=stale).status_code == 412

    with pytest.raises(errors.AlreadyExists):
        w.files.upload(f"{VOLUME}/d/big", io.BytesIO(data), overwrite=False)
    with pytest.raises(errors.BadRequest, match="not empty"):
        w.files.delete_directory(f"{VOLUME}/d")
    w.files.delete(f"{VOLUME}/d/big")
    for missing in [f"{VOLUME}/d/big", "/Volumes/main/default/other/a"]:
        with pytest.raises(errors.NotFound):
            w.files.download(missing)


def test_an_upload_that_is_cut_off_changes_nothing(server, w, volume):
    w.files.upload(f"{VOLUME}/a", io.BytesIO(b"old"))
    staging = server.home / "server/uploads"
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = f"PUT /api/2.0/fs/files{VOLUME}/a HTTP/1.1\r\nHost: localhost\r\n"
        head += f"Authorization: Bearer {server.token}\r\nContent-Length: 100\r\n\r\n"
        connection.sendall(head.encode() + b"new")
        until(lambda: list(staging.iterdir()))
    until(lambda: not list(staging.iterdir()))
    assert [(each.name, each.read_bytes()) for each in volume.iterdir()] == [("a", b"old")]


def test_no_path_leaves_its_root(server, w, volume, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "kept").write_text("private")
    for root in [volume, server.home / "dbfs", server.home / "workspace"]:
        (root / "holder").mkdir()
        (root / "holder/link").symlink_to(outside)

    for path, status in [
        ("/%2E%2E%2Foutside/kept", 400),
        ("/holder/link/kept", 403),
        ("/%00", 400),
    ]:
        for method in ["GET", "PUT", "DELETE"]:
            server.call(method, f"/api/2.0/fs/files{VOLUME}{path}", status=status)
        server.call("GET", f"/api/2.0/dbfs/read?path={path}", status=status)
        server.call("GET", f"/api/2.0/workspace/export?path={path}", status=status)
    assert list(w.dbfs.list("/holder")) == []
    w.dbfs.delete("/holder", recursive=True)
    server.call("POST", "/api/2.0/dbfs/delete", {"path": VOLUME, "recursive": True}, 400)
    assert (outside / "kept").read_text() == "private"


def test_dbfs(server, w):
    data = random.Random(2).randbytes(2_500_000)
    w.dbfs.upload("/a/big", io.BytesIO(data))
    assert w.dbfs.download("dbfs:/a/big").read() == data
    assert base64.b64decode(w.dbfs.read("/a/big", offset=5, length=3).data) == data[5:8]
    form = {"files": {"contents": b"form"}, "data": {"path": "/a/small"}}
    server.call("POST", "/api/2.0/dbfs/put", **form)
    w.dbfs.move("/a/small", "/b/moved")
    listed = [(each.path, each.file_size) for each in w.dbfs.list("/", recursive=True)]
    assert listed == [("/a/big", len(data)), ("/b/moved", 4)]

    def code(verb, status=400, **body):
        return server.call("POST", f"/api/2.0/dbfs/{verb}", body, status)["error_code"]

    block = base64.b64encode(data).decode()
    assert code("put", path="/c", contents=block) == "MAX_BLOCK_SIZE_EXCEEDED"
    assert code("put", path="/c", contents="*") == "INVALID_PARAMETER_VALUE"
    assert code("put", path="/a/big") == "RESOURCE_ALREADY_EXISTS"
    assert code("mkdirs", path="/a/big/d") == "RESOURCE_ALREADY_EXISTS"
    assert code("move", source_path="/b/moved", destination_path="/a/big") == (
        "RESOURCE_ALREADY_EXISTS"
    )
    assert code("delete", path="/a") == "IO_ERROR"
    assert code("close", 404, handle=1) == "RESOURCE_DOES_NOT_EXIST"
    w.dbfs.delete("/a", recursive=True)
    assert not w.dbfs.exists("/a")


def test_dbfs_moves_to_another_disk(server, w):
    disk = Path("/dev/shm")
    if not os.access(disk, os.W_OK) or disk.stat().st_dev == server.home.stat().st_dev:
        pytest.skip("/dev/shm is no second disk here")
    with tempfile.TemporaryDirectory(dir=disk) as other:
        server.rows(f"CREATE EXTERNAL VOLUME v LOCATION '{other}'")
        w.dbfs.upload("/from/deep/a.csv", io.BytesIO(b"n\n5\n"))
        w.dbfs.move("/from", f"{VOLUME}/to")
        assert [each.name for each in Path(other).iterdir()] == ["to"] and not w.dbfs.exists(
            "/from"
        )
        w.dbfs.move(f"{VOLUME}/to/deep/a.csv", "/back.csv")
        assert not any(Path(other, "to/deep").iterdir())
        assert w.dbfs.download("/back.csv").read() == b"n\n5\n"


def test_workspace_notebooks(w):
    content = base64.b64encode(NOTEBOOK).decode()
    source = {"content": content, "format": ImportFormat.SOURCE, "language": Language.PYTHON}
    w.workspace.import_("/Shared/new/x.py", **source)
    status = w.workspace.get_status("/Workspace/Shared/new/x.py")
    assert (status.object_type, status.language) == (ObjectType.NOTEBOOK, Language.PYTHON)
    assert list(w.workspace.list("/Shared/new")) == list(w.workspace.list(status.path)) == [status]
    assert w.workspace.export(status.path).content == content
    with pytest.raises(errors.ResourceAlreadyExists):
        w.workspace.import_(status.path, **source)

    ipynb = w.workspace.download(status.path, format=ExportFormat.JUPYTER).read()
    cells = [(cell["cell_type"], cell["source"]) for cell in json.loads(ipynb)["cells"]]
    assert cells == [("markdown", "Hello"), ("code", "print(1)")]
    w.workspace.upload("/Shared/again.ipynb", ipynb, format=ImportFormat.AUTO)
    assert w.workspace.download("/Shared/again").read() == NOTEBOOK
    with pytest.raises(errors.NotImplemented):
        w.workspace.export(status.path, format=ExportFormat.DBC)


def test_workspace_files(server, w):
    w.workspace.upload("/d/a.py", b"print(1)", format=ImportFormat.AUTO)
    w.workspace.upload("/d/b.py", NOTEBOOK, format=ImportFormat.AUTO)
    big = bytes(25 << 20)
    server.call("POST", "/api/2.0/workspace-files/import-file/d/c.bin", data=big)
    assert [(each.path, each.object_type.value) for each in w.workspace.list("/d")] == [
        ("/d/a.py", "FILE"),
        ("/d/b", "NOTEBOOK"),
        ("/d/c.bin", "FILE"),
    ]
    assert w.workspace.download("/d/c.bin").read() == big
    refusal = server.call("POST", "/api/2.0/workspace/delete", {"path": "/d"}, 400)
    assert refusal["error_code"] == "DIRECTORY_NOT_EMPTY"
    w.workspace.delete("/d", recursive=True)
    with pytest.raises(errors.ResourceDoesNotExist):
        w.workspace.get_status("/d/b")
