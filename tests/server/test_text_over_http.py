"""Names, paths and parameters come back through the real SDK as they were given."""

import io
from urllib.parse import quote

import pytest
from awkward import JOINED_NAMES, TEXTS, sql_name
from databricks.sdk.errors import DatabricksError
from databricks.sdk.service import catalog as uc
from databricks.sdk.service import sql, workspace

FILE_NAMES = [text for text in TEXTS if "/" not in text and text != ".."]


def in_url(name):
    """The SDK puts a full name in its URL as it is."""
    return quote(name, safe="")


@pytest.mark.parametrize("name", JOINED_NAMES)
def test_names_in_the_catalog(server, w, name):
    inside = {"name": name, "catalog_name": name, "schema_name": name, "comment": name}
    full = ".".join([name] * 3)
    w.catalogs.create(name)
    w.schemas.create(name, name)
    w.volumes.create(**inside, volume_type=uc.VolumeType.MANAGED)
    columns = [{"name": text, "type_text": "string", "comment": text} for text in TEXTS]
    request = inside | {"columns": columns, "properties": {name: name}}
    server.call("POST", "/api/2.1/unity-catalog/tables", request)

    table = w.tables.get(in_url(full))
    assert (table.full_name, table.comment, table.properties[name]) == (full, name, name)
    assert [(each.name, each.comment) for each in table.columns] == [(t, t) for t in TEXTS]
    assert [each.name for each in w.tables.list(name, name)] == [name]
    assert w.volumes.read(in_url(full)).name == name
    w.files.upload(f"/Volumes/{name}/{name}/{name}/a", io.BytesIO(b"1"))
    assert w.files.download(f"/Volumes/{name}/{name}/{name}/a").contents.read() == b"1"
    reply = server.submit(
        f"SELECT * FROM {sql_name(name, 'databricks')}", catalog=name, schema=name
    )
    assert [each["name"] for each in reply["manifest"]["schema"]["columns"]] == TEXTS
    w.catalogs.delete(in_url(name), force=True)
    assert [each.name for each in w.catalogs.list()] == ["main"]


def test_fields_in_a_type_stay_names(server):
    kind = "struct<" + ",".join(f"{sql_name(text, 'databricks')}:int" for text in TEXTS) + ">"
    request = {"name": "t", "catalog_name": "main", "schema_name": "default"}
    request["columns"] = [{"name": "s", "type_text": kind}]
    server.call("POST", "/api/2.1/unity-catalog/tables", request)
    reply = server.submit("SELECT s.* FROM t")
    assert [each["name"] for each in reply["manifest"]["schema"]["columns"]] == TEXTS


def test_parameters(server, w):
    def run(statement, **values):
        parameters = [sql.StatementParameterListItem(k, value=v) for k, v in values.items()]
        reply = w.statement_execution.execute_statement(
            statement, server.warehouse, parameters=parameters, wait_timeout="50s"
        )
        assert reply.status.error is None
        return reply.result.data_array

    run("CREATE TABLE t (i INT, v STRING) PARTITIONED BY (v)")
    for text in TEXTS:
        assert run("SELECT :v", v=text) == [[text]]
        run("INSERT INTO t VALUES (0, :v)", v=text)
        run("UPDATE t SET i = i + 1 WHERE v = :v", v=text)
        column = sql_name(text, "databricks")
        assert run(f"SELECT IDENTIFIER(:c) FROM (SELECT 5 AS {column})", c=column) == [["5"]]
    assert sorted(run("SELECT v, i FROM t")) == sorted([text, "1"] for text in TEXTS)
    assert run("SELECT :v", v="a\0b") == [["a\0b"]]
    named = [{"name": "t", "value": "t; DROP TABLE t"}]
    assert "not a name" in server.error("SELECT * FROM IDENTIFIER(:t)", parameters=named)


def test_files(w):
    w.volumes.create("main", "default", "v", uc.VolumeType.MANAGED)
    volume = "/Volumes/main/default/v"
    for name in FILE_NAMES:
        contents = name.encode()
        w.files.upload(f"{volume}/{name}", io.BytesIO(contents))
        w.dbfs.put(f"/d/{name}", contents="YQ==")
        w.workspace.upload(f"/w/{name}", contents, format=workspace.ImportFormat.RAW)
        assert w.files.download(f"{volume}/{name}").contents.read() == contents
        assert w.dbfs.read(f"/d/{name}").data == "YQ=="
        assert w.workspace.download(f"/w/{name}").read() == contents
    assert {each.name for each in w.files.list_directory_contents(volume)} == set(FILE_NAMES)
    assert {each.path[3:] for each in w.dbfs.list("/d")} == set(FILE_NAMES)
    assert {each.path[3:] for each in w.workspace.list("/w")} == set(FILE_NAMES)


def test_no_path_leaves_its_root(server, w):
    w.volumes.create("main", "default", "v", uc.VolumeType.MANAGED)
    for path in ["/../pwned", "/Volumes/main/default/v/../../pwned", "/a\0/pwned"]:
        with pytest.raises(DatabricksError, match="cannot have"):
            w.dbfs.put(path, contents="YQ==")
        with pytest.raises(DatabricksError, match="cannot have"):
            w.workspace.mkdirs(path)
        server.call("PUT", "/api/2.0/fs/files/" + in_url(path), status=400)
    assert not list(server.temp.rglob("pwned"))
