"""The Statement Execution API."""

import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal

import lz4.frame
import pyarrow as pa
import pytest
import requests
from databricks import sql as connector
from databricks.sdk.errors import NotFound
from databricks.sdk.service import sql
from running_server import ENDLESS, STATEMENTS, until

MANY = "SELECT a, concat('row \"', a, '\",') AS b FROM range({}) AS t(a)"


def chunks(server, reply):
    """The bytes of each chunk, fetched as a client must: by its link, without the token."""
    result, offset = reply["result"], 0
    while result:
        (link,) = result["external_links"]
        assert link["row_offset"] == offset
        offset += link["row_count"]
        data = requests.get(link["external_link"], timeout=60).content
        assert len(data) == link["byte_count"]
        yield data
        following = link.get("next_chunk_internal_link")
        result = following and server.call("GET", following)
    assert offset == reply["manifest"]["total_row_count"]


def linked_rows(server, reply):
    parts = list(chunks(server, reply))
    if reply["manifest"].get("result_compression") == "LZ4_FRAME":
        parts = map(lz4.frame.decompress, parts)
    if reply["manifest"]["format"] == "JSON_ARRAY":
        return [row for part in parts for row in json.loads(part)]
    if reply["manifest"]["format"] == "CSV":
        return list(csv.reader(io.StringIO(b"".join(parts).decode())))[1:]
    table = pa.concat_tables(pa.ipc.open_stream(part).read_all() for part in parts)
    table.validate(full=True)
    columns = (column.cast(pa.string()).to_pylist() for column in table.columns)
    return list(map(list, zip(*columns, strict=True)))


def test_a_reply_has_the_services_shape(server):
    reply = server.submit("SELECT 1 AS one, 'a' AS letter")
    assert server.call("GET", f"{STATEMENTS}/{reply['statement_id']}") == reply
    assert server.call("GET", f"{STATEMENTS}/{reply['statement_id']}/result/chunks/0") == {
        "chunk_index": 0,
        "row_offset": 0,
        "row_count": 1,
        "data_array": [["1", "a"]],
    }
    assert reply["manifest"] == {
        "format": "JSON_ARRAY",
        "schema": {
            "column_count": 2,
            "columns": [
                {"name": "one", "position": 0, "type_name": "INT", "type_text": "INT"},
                {"name": "letter", "position": 1, "type_name": "STRING", "type_text": "STRING"},
            ],
        },
        "chunks": [{"chunk_index": 0, "row_offset": 0, "row_count": 1}],
        "total_chunk_count": 1,
        "total_row_count": 1,
        "truncated": False,
    }


def test_every_cell_is_a_string_and_every_column_has_a_type(server):
    cases = [
        ("CAST(1 AS TINYINT)", "BYTE", "1"),
        ("CAST(1 AS SMALLINT)", "SHORT", "1"),
        ("CAST(9007199254740993 AS BIGINT)", "LONG", "9007199254740993"),
        ("true", "BOOLEAN", "true"),
        ("CAST(1e10 AS DOUBLE)", "DOUBLE", "1.0E10"),
        ("CAST('NaN' AS FLOAT)", "FLOAT", "NaN"),
        ("CAST(1.5 AS DECIMAL(10,2))", "DECIMAL", "1.50"),
        ("DATE '2021-01-01'", "DATE", "2021-01-01"),
        ("TIMESTAMP '1969-06-15 12:34:56.789'", "TIMESTAMP", "1969-06-15T12:34:56.789Z"),
        ("TIMESTAMP_NTZ '2021-06-15 01:02:03'", "TIMESTAMP_NTZ", "2021-06-15T01:02:03.000"),
        ("X'00FF'", "BINARY", "AP8="),
        ("'é\\n\"\\\\'", "STRING", 'é\n"\\'),
        ("array(1e10, NULL)", "ARRAY", '["1.0E10",null]'),
        ("map('k', 1)", "MAP", '{"k":"1"}'),
        ("named_struct('on', DATE '2021-01-01')", "STRUCT", '{"on":"2021-01-01"}'),
        ("CAST(NULL AS ARRAY<INT>)", "ARRAY", None),
        ("NULL", "NULL", None),
    ]
    reply = server.submit("SELECT " + ", ".join(f"{c[0]} AS c{i}" for i, c in enumerate(cases)))
    columns = reply["manifest"]["schema"]["columns"]
    assert [column["type_name"] for column in columns] == [case[1] for case in cases]
    assert reply["result"]["data_array"] == [[case[2] for case in cases]]
    assert (columns[6]["type_precision"], columns[6]["type_scale"]) == (10, 2)


def test_doubles_are_written_as_a_cast_writes_them(server):
    numbers = "CAST(a AS DOUBLE) / 7 * power(10, a % 14 - 7), CAST(a AS DOUBLE) / 1000"
    source = f"SELECT explode(array({numbers})) AS x FROM range(-2000, 2000) AS t(a)"
    cells, casts = zip(*server.rows(f"SELECT x, CAST(x AS STRING) FROM ({source})"), strict=True)
    assert cells == casts


def test_statements_without_rows_and_those_that_change_rows(server):
    created = server.submit("CREATE TABLE t (a INT)")
    assert (created["manifest"]["schema"], created["result"]) == ({"column_count": 0}, {})
    empty = server.submit("SELECT * FROM t")
    assert (empty["manifest"]["total_chunk_count"], empty["result"]) == (0, {})
    assert "chunks" not in empty["manifest"]
    inserted = server.submit("/* two */ INSERT INTO t VALUES (1), (2)")
    names = [column["name"] for column in inserted["manifest"]["schema"]["columns"]]
    assert names == ["num_affected_rows", "num_inserted_rows"]
    assert inserted["result"]["data_array"] == [["2", "2"]]
    assert server.rows("DELETE FROM t WHERE a = 1") == [["1"]]


def test_a_failure_is_a_reply_like_any_other(server):
    reply = server.submit("SELECT * FROM nowhere")
    assert set(reply) == {"statement_id", "status"}
    assert reply["status"]["sql_state"] == "42P01"
    assert reply["status"]["error"]["error_code"] == "BAD_REQUEST"
    assert reply["status"]["error"]["message"].startswith("[TABLE_OR_VIEW_NOT_FOUND]")
    assert "[PARSE_SYNTAX_ERROR]" in server.error("SELEC 1")
    late = "SELECT 1 DIV (a - 900000) FROM range(1000000) AS t(a)"
    assert "[DIVIDE_BY_ZERO]" in server.error(late)
    links = {"format": "ARROW_STREAM", "disposition": "EXTERNAL_LINKS"}
    assert "[DIVIDE_BY_ZERO]" in server.error(late, **links)
    assert not list((server.home / "server/results").iterdir())


@pytest.mark.parametrize(
    "fields",
    [
        {"wait_timeout": "4s"},
        {"wait_timeout": "51s"},
        {"wait_timeout": "soon"},
        {"on_wait_timeout": "WAIT"},
        {"format": "ARROW_STREAM"},
        {"format": "XML"},
        {"row_limit": -1},
        {"parameters": "a"},
        {"statement": ""},
        {"statement": " " * (16 << 20) + "SELECT 1"},
    ],
    ids=lambda fields: str(fields)[:30],
)
def test_a_request_that_cannot_be_taken_is_refused(shared_server, fields):
    reply = shared_server.submit("SELECT 1", status=400, **fields)
    assert reply["error_code"] == "INVALID_PARAMETER_VALUE"


def test_unknown_ids(w):
    with pytest.raises(NotFound):
        w.statement_execution.execute_statement("SELECT 1", "nowhere")
    with pytest.raises(NotFound):
        w.statement_execution.get_statement("nothing")


def test_parameters_stay_values(server, w):
    text = "x'); DROP TABLE t; --"
    reply = w.statement_execution.execute_statement(
        "SELECT :text, :n + 1, date_add(:day, 1), :none",
        server.warehouse,
        parameters=[
            sql.StatementParameterListItem("text", value=text),
            sql.StatementParameterListItem("n", "INT", "41"),
            sql.StatementParameterListItem("day", "DATE", "2024-02-28"),
            sql.StatementParameterListItem("none"),
        ],
    )
    assert reply.result.data_array == [[text, "42", "2024-02-29", None]]
    by_ordinal = [{"ordinal": 2, "value": "b"}, {"ordinal": 1, "value": "a"}]
    assert server.rows("SELECT ?, ?", parameters=by_ordinal) == [["a", "b"]]
    assert "UNBOUND_SQL_PARAMETER" in server.error("SELECT :missing")


def test_statements_share_no_session_state(server):
    for statement in ["CREATE CATALOG c", "CREATE SCHEMA c.s", "USE c.s"]:
        server.rows(statement)
    server.rows("CREATE TEMPORARY VIEW v AS SELECT 1")
    where = "SELECT current_catalog(), current_schema()"
    assert server.rows(where, catalog="c", schema="s") == [["c", "s"]]
    assert server.rows(where, catalog="c") == [["c", "default"]]
    assert server.rows(where) == [["main", "default"]]
    assert "TABLE_OR_VIEW_NOT_FOUND" in server.error("SELECT * FROM v")
    assert "NOT_FOUND" in server.error("SELECT 1", catalog="no`pe")


def test_a_session_keeps_its_state_and_its_order(server):
    body = {"warehouse_id": server.warehouse, "session_confs": {"timezone": "Asia/Tokyo"}}
    session = server.call("POST", "/api/2.0/sql/sessions/", body)
    first = server.submit(ENDLESS, wait_timeout="0s", **session)
    second = server.submit("CREATE TEMPORARY VIEW v AS SELECT 7", wait_timeout="0s", **session)
    until(lambda: server.state(first) == "RUNNING")
    assert server.state(second) == "PENDING"
    server.call("POST", f"{STATEMENTS}/{first['statement_id']}/cancel")
    assert server.rows("SELECT *, TIMESTAMP '2024-01-01 09:00:00' FROM v", **session) == [
        ["7", "2024-01-01T00:00:00.000Z"]
    ]
    last = server.submit(ENDLESS, wait_timeout="0s", **session)
    assert server.call("DELETE", f"/api/2.0/sql/sessions/{session['session_id']}") == {}
    until(lambda: server.state(last) == "CANCELED")
    server.submit("SELECT 1", status=404, **session)


def test_a_sessions_timeout_ends_its_statement(server):
    body = {"warehouse_id": server.warehouse, "session_confs": {"STATEMENT_TIMEOUT": "1"}}
    session = server.call("POST", "/api/2.0/sql/sessions", body)
    assert "STATEMENT_TIMEOUT" in server.error(ENDLESS, **session)


def test_others_are_answered_while_one_runs_and_cancel_stops_it(server, w):
    server.rows("CREATE TABLE t (a BIGINT)")
    slow = [
        server.submit(each, wait_timeout="0s") for each in [ENDLESS, f"INSERT INTO t {ENDLESS}"]
    ]
    assert [each["status"] for each in slow] == [{"state": "PENDING"}] * 2
    until(lambda: {server.state(each) for each in slow} == {"RUNNING"})
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: server.rows(f"SELECT {n}"), range(40))
        assert list(answers) == [[[str(n)]] for n in range(40)]
    for each in slow:
        assert server.state(each) == "RUNNING"
        w.statement_execution.cancel_execution(each["statement_id"])
        until(lambda each=each: server.state(each) == "CANCELED")
    done = server.submit("SELECT count(*) FROM t")
    assert done["result"]["data_array"] == [["0"]]
    w.statement_execution.cancel_execution(done["statement_id"])
    assert server.state(done) == "SUCCEEDED"


def test_a_wait_that_runs_out_continues_or_cancels(server):
    assert server.warehouse
    with ThreadPoolExecutor() as pool:
        replies = pool.map(
            lambda then: server.submit(ENDLESS, wait_timeout="5s", on_wait_timeout=then),
            ["CONTINUE", "CANCEL"],
        )
        assert [reply["status"]["state"] for reply in replies] == ["RUNNING", "CANCELED"]
    server.reset()


def test_a_full_queue_is_refused(server):
    session = server.call("POST", "/api/2.0/sql/sessions", {"warehouse_id": server.warehouse})
    first = server.submit(ENDLESS, wait_timeout="0s", **session)
    until(lambda: server.state(first) == "RUNNING")
    for _ in range(1000):
        server.submit("SELECT 1", wait_timeout="0s", **session)
    assert server.submit("SELECT 1", status=429)["error_code"] == "RESOURCE_EXHAUSTED"
    server.reset()


@pytest.mark.parametrize("form", ["JSON_ARRAY", "CSV", "ARROW_STREAM"])
def test_links_chunks_and_limits(server, form):
    def fetch(count, **fields):
        reply = server.submit(
            MANY.format(count), format=form, disposition="EXTERNAL_LINKS", **fields
        )
        rows = linked_rows(server, reply)
        assert rows == [[str(n), f'row "{n}",'] for n in range(len(rows))]
        return len(rows), reply["manifest"]["truncated"], reply["manifest"]["total_chunk_count"] > 1

    assert fetch(250_000) == (250_000, False, True)
    assert fetch(3, result_compression="LZ4_FRAME") == (3, False, False)
    assert fetch(2048, row_limit=2048) == (2048, False, False)
    assert fetch(10**12, row_limit=10_001) == (10_001, True, False)
    count, truncated, _ = fetch(10**12, byte_limit=20_000)
    assert truncated
    assert 500 < count < 1500


def test_null_in_csv_and_types_in_arrow(server):
    query = "SELECT CAST(NULL AS INT) AS `a,b`, 'null' AS c, '' AS d, 1.5 AS e"
    reply = server.submit(query, format="CSV", disposition="EXTERNAL_LINKS")
    assert list(chunks(server, reply)) == [b'"a,b",c,d,e\nnull,"null","",1.5\n']
    reply = server.submit(query, format="ARROW_STREAM", disposition="EXTERNAL_LINKS")
    schema = pa.ipc.open_stream(next(chunks(server, reply))).schema
    assert schema.types == [pa.int32(), pa.string(), pa.string(), pa.decimal128(2, 1)]
    assert schema.field("e").metadata == {b"Spark:DataType:SqlName": b"DECIMAL(2,1)"}


def test_an_inline_result_is_whole_or_fails(server):
    assert server.rows(MANY.format(50_000))[-1] == ["49999", 'row "49999",']
    assert server.error(MANY.format(10**12)).startswith("Inline byte limit exceeded")


def test_closing_drops_the_result(server):
    reply = server.submit(MANY.format(5000), disposition="EXTERNAL_LINKS")
    path = f"{STATEMENTS}/{reply['statement_id']}"
    server.call("GET", f"{path}/result/chunks/1", status=400)
    assert server.call("DELETE", path) == {}
    assert server.state(reply) == "CLOSED"
    server.call("GET", f"{path}/result/chunks/0", status=404)
    assert not list((server.home / "server/results").iterdir())


def test_results_and_links_expire(start):
    server = start("--keep-results", "1")
    reply = server.submit(MANY.format(5000), disposition="EXTERNAL_LINKS")
    link = reply["result"]["external_links"][0]["external_link"]
    assert requests.get(link[:-4] + "zzzz", timeout=60).status_code == 403
    until(lambda: server.state(reply) == "CLOSED")
    assert requests.get(link, timeout=60).status_code == 403
    until(lambda: not list((server.home / "server/results").iterdir()))


def test_history(server, w):
    w.secrets.create_scope("s")
    w.secrets.put_secret("s", "k", string_value="hunter22")
    server.rows(f"SELECT 'hunter22', '{server.token}'")
    server.error("SELECT hunter22")
    slow = server.submit(ENDLESS, wait_timeout="0s")
    until(lambda: server.state(slow) == "RUNNING")

    first = w.query_history.list(max_results=2)
    rest = w.query_history.list(max_results=2, page_token=first.next_page_token)
    assert (first.has_next_page, rest.has_next_page) == (True, False)
    assert [(each.status.value, each.query_text) for each in first.res + rest.res] == [
        ("RUNNING", ENDLESS),
        ("FAILED", "SELECT [REDACTED]"),
        ("FINISHED", "SELECT '[REDACTED]', '[REDACTED]'"),
    ]
    assert "hunter22" not in first.res[1].error_message
    assert (rest.res[0].rows_produced, rest.res[0].statement_type.value) == (1, "SELECT")

    def count(**fields):
        return len(w.query_history.list(filter_by=sql.QueryFilter(**fields)).res or [])

    assert count(statuses=[sql.QueryStatus.FAILED, sql.QueryStatus.FINISHED]) == 2
    assert count(warehouse_ids=[server.warehouse], statement_ids=[slow["statement_id"]]) == 1
    assert count(warehouse_ids=["other"]) == count(user_ids=[1]) == 0
    assert count(query_start_time_range=sql.TimeRange(end_time_ms=1)) == 0
    server.reset()


def test_a_stopped_warehouse_starts_for_a_statement(server, w):
    assert w.warehouses.stop_and_wait(server.warehouse).state == sql.State.STOPPED
    server.rows("SELECT 1")
    edited = w.warehouses.edit_and_wait(server.warehouse, auto_stop_mins=5)
    assert (edited.name, edited.state, edited.auto_stop_mins) == ("w", sql.State.RUNNING, 5)
    assert [each.warehouse_id for each in w.data_sources.list()] == [server.warehouse]
    w.warehouses.delete(server.warehouse)
    assert server.call("GET", "/api/2.0/sql/warehouses") == {}


@pytest.mark.parametrize("cloud_fetch", [True, False])
def test_the_sql_connector(server, cloud_fetch):
    connection = connector.connect(
        server_hostname="http://127.0.0.1",
        port=server.port,
        http_path=f"/sql/1.0/warehouses/{server.warehouse}",
        access_token=server.token,
        use_sea=True,
        use_cloud_fetch=cloud_fetch,
        enable_telemetry=False,
        _retry_stop_after_attempts_count=1,
    )
    with connection, connection.cursor() as cursor:
        values = {"n": 7, "text": "it's", "day": date(2024, 2, 29), "price": Decimal("1.50")}
        cursor.execute("SELECT :n AS n, :text AS text, :day AS day, :price AS price", values)
        assert cursor.fetchone().asDict() == values
        cursor.execute("SELECT ? + ? AS total, ? AS nothing", [1, 2, None])
        assert tuple(cursor.fetchone()) == (3, None)
        with pytest.raises(connector.ServerOperationError, match="TABLE_OR_VIEW_NOT_FOUND"):
            cursor.execute("SELECT * FROM nowhere")
        if cloud_fetch:
            table = cursor.execute(MANY.format(1_000_000)).fetchall_arrow()
            assert table["a"].to_pylist() == list(range(1_000_000))
