"""Starting, stopping, and who is let in."""

import http.client
import io
import json
import select
import stat

import pytest
import requests
from databricks.sdk import errors
from running_server import ENDLESS, STATEMENTS, until

ME = "/api/2.0/preview/scim/v2/Me"


def status(server, path=ME, method="GET", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return requests.request(method, server.url + path, headers=named, timeout=60).status_code


def test_a_token_is_made_kept_and_needed(start):
    server = start()
    assert server.url.startswith("http://127.0.0.1:")
    file = server.home / "server/token"
    assert file.read_text().strip() == server.token
    assert [stat.S_IMODE(each.stat().st_mode) for each in [file, file.parent]] == [0o600, 0o700]
    assert status(server, "/_lakelet/health") == status(server, "/_minilake/health") == 200
    assert status(server, "/api/2.0/unknown") == status(server, "/_lakelet/reset", "POST") == 401
    refusal = server.call("GET", ME, status=403, headers={"Authorization": "Bearer wrong"})
    assert refusal["error_code"] == 403
    assert "DATABRICKS_TOKEN" in refusal["message"]
    assert "--ephemeral" in server.call("POST", "/_lakelet/reset", status=404)["message"]
    server.kill()
    assert start().token == server.token


def test_a_given_token_is_not_printed(start):
    server = start("--token", "given-token")
    assert server.client().current_user.me().active
    assert "given-token" not in server.banner + server.log.read_text()


def test_tokens_from_the_api_work_until_revoked_or_expired(server, w):
    lasting, brief = w.tokens.create(comment="ci"), w.tokens.create(lifetime_seconds=1)
    client = server.client(lasting.token_value)
    until(lambda: status(server, Authorization=f"Bearer {brief.token_value}") == 403)
    assert list(client.tokens.list()) == [lasting.token_info]
    assert lasting.token_value[-32:] not in str(server.call("GET", "/api/2.0/token/list"))
    assert status(server, Authorization=f"Bearer {lasting.token_value[:-1]}z") == 403
    w.tokens.delete(lasting.token_info.token_id)
    with pytest.raises(errors.PermissionDenied):
        client.current_user.me()


def test_no_auth_still_keeps_web_pages_out(start):
    server = start("--no-auth", "--ephemeral", "--allow-host", "lake")
    assert status(server) == status(server, Authorization="Bearer anything") == 200
    assert status(server, Host="localhost:1") == status(server, Host="Lake:8000") == 200
    assert status(server, Origin=server.url) == 200
    for headers in [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
    ]:
        assert status(server, "/_minilake/reset", "POST", **headers) == 403
    assert status(server, "/_minilake/reset", "POST") == 200


def test_what_cannot_start_says_why(start, lakelet):
    def refusal(*arguments, status):
        return lakelet.run("serve", *arguments, status=status, timeout=30).stderr

    server = start()
    assert "--port" in refusal("--port", server.port, status=1)
    assert "Another server" in refusal("--port", 0, "--home", server.home, status=1)
    assert "loopback" in refusal("--no-auth", "--host", "0.0.0.0", status=2)
    assert "--home" in refusal("--ephemeral", "--home", server.home, status=2)


def test_anything_else_is_501_with_its_path(server, w):
    with pytest.raises(errors.NotImplemented, match=r"GET /api/2\.0/pipelines"):
        list(w.pipelines.list_pipelines())
    assert "use_sea" in server.call("POST", "/sql/1.0/warehouses/a", status=501)["message"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b'{"name": "secret-text', 400),
        (b"[]", 400),
        (b'{"name": {}}', 400),
        (b'{"name": "\xff"}', 400),
        (b'{"name": "w", "tags": ' + b"[" * 101 + b"]" * 101 + b"}", 400),
        (b'{"name": "w", "tags": [' + b"0," * 1_000_000 + b"0]}", 400),
        (b" " * (33 << 20), 413),
    ],
    ids=range(7),
)
def test_bad_bodies_are_refused(shared_server, body, expected):
    reply = shared_server.call("POST", "/api/2.0/sql/warehouses", status=expected, data=body)
    assert "secret-text" not in reply["message"]


def test_a_request_without_a_length_leaves_the_connection_usable(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    for _ in range(3):
        connection.putrequest("POST", f"/api/2.0/sql/warehouses/{server.warehouse}/stop")
        connection.putheader("Authorization", f"Bearer {server.token}")
        connection.endheaders()
        assert json.load(connection.getresponse()) == {}
    connection.close()


def test_a_body_that_is_not_needed_is_read_before_the_reply(server):
    """Or the request after it could be taken for the rest of it."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    headers = {"Authorization": f"Bearer {server.token}", "Content-Length": "2"}
    connection.request("DELETE", f"/api/2.0/sql/warehouses/{server.warehouse}", headers=headers)
    assert select.select([connection.sock], [], [], 0.2)[0] == []
    connection.send(b"{}")
    assert json.load(connection.getresponse()) == {}
    connection.close()


def test_reset_leaves_nothing(server, w):
    for statement in ["CREATE CATALOG c", "CREATE TABLE t AS SELECT 1 AS a", "CREATE VOLUME v"]:
        server.rows(statement)
    w.dbfs.mkdirs("/d")
    w.secrets.create_scope("s")
    slow = server.submit(ENDLESS, wait_timeout="0s")
    server.reset()
    server.call("GET", f"{STATEMENTS}/{slow['statement_id']}", status=404)
    assert [each.name for each in w.catalogs.list()] == ["main"]
    lists = [w.tables.list("main", "default"), w.dbfs.list("/"), w.secrets.list_scopes()]
    assert list(map(list, lists)) == [[], [], []]
    assert not list(server.home.rglob("*.parquet"))


def test_sigterm_cancels_work_and_leaves_no_files(start):
    server = start("--ephemeral")
    slow = server.submit(ENDLESS, wait_timeout="0s")
    until(lambda: server.state(slow) == "RUNNING")
    server.process.terminate()
    assert server.process.wait(60) == 0
    assert list(server.temp.iterdir()) == []


def test_what_was_acknowledged_survives_a_kill(start):
    server = start()
    w = server.client()
    server.rows("CREATE VOLUME v")
    server.rows("CREATE TABLE t AS SELECT 1 AS a")
    w.files.upload("/Volumes/main/default/v/a", io.BytesIO(b"bytes"))
    w.workspace.upload("/n.sql", b"SELECT 1")
    w.secrets.create_scope("s")
    w.secrets.put_secret("s", "k", string_value="hidden value")
    token = w.tokens.create().token_value
    done = server.submit("SELECT * FROM range(10000)")
    slow = server.submit(ENDLESS, wait_timeout="0s")
    server.kill()

    again = start()
    w = again.client(token)
    assert [each.id for each in w.warehouses.list()] == [server.warehouse]
    assert again.rows("SELECT a, 'hidden value' FROM t") == [["1", "hidden value"]]
    assert "hidden" not in w.query_history.list().res[0].query_text
    assert w.files.download("/Volumes/main/default/v/a").contents.read() == b"bytes"
    assert w.workspace.get_status("/n.sql").language.value == "SQL"
    assert w.dbutils.secrets.get("s", "k") == "hidden value"
    assert again.call("GET", f"{STATEMENTS}/{done['statement_id']}") == done
    assert again.state(slow) == "FAILED"
