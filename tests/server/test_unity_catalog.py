"""Unity Catalog, which is the catalog that SQL has."""

import json
import subprocess

import deltalake
import pyarrow as pa
import pytest
from databricks.sdk.errors import BadRequest, NotFound
from databricks.sdk.service import catalog as uc
from running_server import PROGRAM

UC = "/api/2.1/unity-catalog"


def names(entries):
    return [entry.name for entry in entries]


def create_external(w, name, location, **fields):
    kind = (uc.TableType.EXTERNAL, uc.DataSourceFormat.DELTA)
    return w.tables.create(name, "main", "default", *kind, str(location), **fields)


def test_catalogs_and_schemas(server, w):
    made = w.catalogs.create("shop", comment="ours", properties={"team": "a"})
    assert w.catalogs.get("SHOP") == made
    w.schemas.create("sales", "shop")
    server.rows("CREATE SCHEMA shop.stock COMMENT 'by SQL'")
    assert names(w.schemas.list("shop")) == ["default", "sales", "stock"]
    assert w.schemas.get("shop.stock").comment == "by SQL"
    server.rows("CREATE TABLE shop.sales.t AS SELECT 1 AS a")

    changed = w.catalogs.update("shop", new_name="store", owner="ann")
    assert (changed.owner, changed.comment, changed.properties) == ("ann", "ours", {"team": "a"})
    w.schemas.update("store.sales", new_name="sold")
    assert server.rows("SELECT a FROM store.sold.t") == [["1"]]

    with pytest.raises(BadRequest, match=r"Schema 'store\.stock' already exists"):
        w.schemas.create("stock", "store")
    with pytest.raises(BadRequest, match="not empty"):
        w.catalogs.delete("store")
    with pytest.raises(BadRequest, match="cannot be a name"):
        w.catalogs.create("a/b")
    w.catalogs.delete("store", force=True)
    assert server.call("GET", f"{UC}/catalogs/store", status=404)["error_code"] == (
        "CATALOG_DOES_NOT_EXIST"
    )
    assert server.rows("SHOW CATALOGS") == [["main"]]


def test_paging_lets_a_client_delete_as_it_goes(server, w):
    for name in "dAcBe":
        w.schemas.create(name, "main")
    page = server.call("GET", f"{UC}/schemas?catalog_name=main&max_results=2")
    assert [schema["name"] for schema in page["schemas"]] == ["A", "B"]
    for schema in w.schemas.list("main", max_results=2):
        if schema.name != "default":
            w.schemas.delete(schema.full_name)
    assert names(w.schemas.list("main")) == ["default"]
    server.call("GET", f"{UC}/catalogs?page_token=abcd", status=400)


def test_a_table_made_in_sql(server, w):
    server.rows(
        "CREATE TABLE t (id BIGINT NOT NULL COMMENT 'key', price DECIMAL(10,2), "
        "tags MAP<STRING, ARRAY<INT>>, day DATE) PARTITIONED BY (day) COMMENT 'things' "
        "TBLPROPERTIES ('team' = 'a')"
    )
    table = server.call("GET", f"{UC}/tables/main.default.t")
    assert (table["table_type"], table["data_source_format"]) == ("MANAGED", "DELTA")
    assert (table["comment"], table["properties"]["team"]) == ("things", "a")
    assert [(c["type_name"], c["type_text"], c["nullable"]) for c in table["columns"]] == [
        ("LONG", "bigint", False),
        ("DECIMAL", "decimal(10,2)", True),
        ("MAP", "map<string,array<int>>", True),
        ("DATE", "date", True),
    ]
    assert json.loads(table["columns"][0]["type_json"]) == {
        "name": "id",
        "type": "long",
        "nullable": False,
        "metadata": {"comment": "key"},
    }
    assert table["columns"][3]["partition_index"] == 0

    server.call("PATCH", f"{UC}/tables/main.default.t", {"properties": {"it's": "b\\"}})
    assert ["it's", "b\\"] in server.rows("SHOW TBLPROPERTIES t")
    server.rows("CREATE VIEW v AS SELECT id AS n FROM t")
    view = w.tables.get("main.default.v")
    assert (view.table_type, names(view.columns)) == (uc.TableType.VIEW, ["n"])
    assert view.view_definition.startswith("SELECT")
    assert [t.columns for t in w.tables.list("main", "default", omit_columns=True)] == [[], []]
    summaries = w.tables.list_summaries("main", table_name_pattern="%V")
    assert [each.full_name for each in summaries] == ["main.default.v"]

    w.tables.delete("main.default.v")
    assert "NOT_FOUND" in server.error("SELECT * FROM v")
    server.rows("DROP TABLE t")
    assert not w.tables.exists("main.default.t").table_exists


def test_another_process_shares_the_catalog(server, w):
    command = [PROGRAM, "sql", "--home", server.home, "CREATE TABLE t AS SELECT 5 AS a"]
    subprocess.run(command, check=True)
    assert names(w.tables.list("main", "default")) == ["t"]


def test_an_external_table_before_its_log(server, w, tmp_path):
    made = create_external(w, "t", tmp_path / "t")
    assert (made.storage_location, made.columns) == (str(tmp_path / "t"), [])
    assert not (tmp_path / "t").exists()
    deltalake.write_deltalake(tmp_path / "t", pa.table({"a": [1, 2]}))
    assert names(w.tables.get("main.default.t").columns) == ["a"]
    assert server.rows("SELECT sum(a) FROM t") == [["3"]]
    w.tables.delete("main.default.t")
    assert list((tmp_path / "t").glob("*.parquet"))

    declared = [uc.ColumnInfo(name="a", type_text="LONG")]
    remote = create_external(w, "remote", "s3://bucket/t", columns=declared)
    assert remote.columns[0].type_name == uc.ColumnTypeName.LONG
    with pytest.raises(BadRequest, match="LOCATION_OVERLAP"):
        create_external(w, "inside", server.home / "tables/x")


def test_a_managed_table_by_rest_takes_only_types_as_types(server):
    def create(name, type_text, status):
        columns = [{"name": "a`b", "type_text": type_text}]
        body = {"name": name, "catalog_name": "main", "schema_name": "default", "columns": columns}
        return server.call("POST", f"{UC}/tables", body, status)

    table = create("t", "STRUCT<x: Integer, y ARRAY<DECIMAL(5, 1)>>", 200)
    assert table["columns"][0]["type_text"] == "struct<x:int,y:array<decimal(5,1)>>"
    assert server.rows("SELECT count(`a``b`) FROM t") == [["0"]]
    assert create("t", "INT", 400)["error_code"] == "TABLE_ALREADY_EXISTS"
    for wrong in ["INT, b INT", "ARRAY<" * 500, "DECIMAL(99)", "`"]:
        assert "not a column type" in create("u", wrong, 400)["message"]


def test_names_may_be_in_backticks(server, w):
    server.rows("CREATE CATALOG `my-shop`")
    server.rows("CREATE TABLE `my-shop`.default.`a``b` AS SELECT 7 AS n")
    assert w.tables.get("`my-shop`.default.`a``b`").name == "a`b"
    assert [table.name for table in w.tables.list("`my-shop`", "`default`")] == ["a`b"]
    assert server.rows("SELECT n FROM `a``b`", catalog="`my-shop`", schema="`default`") == [["7"]]


def test_delta_rs_opens_a_table_by_name(server):
    server.rows("CREATE TABLE t AS SELECT * FROM range(3) AS r(a)")
    options = {
        "databricks_workspace_url": server.url,
        "databricks_access_token": server.token,
        "unity_allow_http_url": "true",
    }
    table = deltalake.DeltaTable("uc://main.default.t", storage_options=options)
    assert [field.name for field in table.schema().fields] == ["a"]
    rows = deltalake.QueryBuilder().register("t", table).execute("SELECT sum(a) AS s FROM t")
    assert pa.table(rows.read_all()).to_pylist() == [{"s": 3}]


def test_volumes(server, w, tmp_path):
    made = w.volumes.create("main", "default", "a", uc.VolumeType.MANAGED, comment="raw")
    assert w.volumes.read("main.default.a") == made
    server.rows(f"CREATE EXTERNAL VOLUME b LOCATION '{tmp_path}'")
    assert w.volumes.update("main.default.b", new_name="c").storage_location == str(tmp_path)
    assert server.rows("SHOW VOLUMES") == [["default", "a"], ["default", "c"]]
    assert names(w.tables.list("main", "default")) == []
    credential = server.call("POST", f"{UC}/temporary-volume-credentials", made.as_dict())
    assert credential["url"] == f"file://{made.storage_location}"
    w.volumes.delete("main.default.a")
    with pytest.raises(NotFound):
        w.volumes.read("main.default.a")


def test_functions(server, w):
    info = {
        "name": "twice",
        "catalog_name": "main",
        "schema_name": "default",
        "input_params": {"parameters": [{"name": "n", "type_text": "int", "position": 0}]},
        "data_type": "INT",
        "full_data_type": "int",
        "routine_body": "SQL",
        "routine_definition": "n * 2",
    }
    server.call("POST", f"{UC}/functions", {"function_info": info})
    assert w.functions.update("main.default.twice", owner="ann").routine_definition == "n * 2"
    assert server.rows("SELECT twice(21)") == [["42"]]
    server.rows("CREATE FUNCTION half(n DOUBLE) RETURNS DOUBLE RETURN n / 2")
    half = w.functions.get("main.default.half")
    assert (half.data_type.value, names(half.input_params.parameters)) == ("DOUBLE", ["n"])
    w.functions.delete("main.default.twice")
    assert names(w.functions.list("main", "default")) == ["half"]


def test_grants_are_inherited_and_go_with_their_object(server, w):
    server.rows("CREATE TABLE t (a INT)")
    server.rows("GRANT USE CATALOG ON CATALOG main TO `ann`")
    change = uc.PermissionsChange(principal="ann", add=[uc.Privilege.SELECT, uc.Privilege.MODIFY])
    w.grants.update("table", "main.default.t", changes=[change])
    change = uc.PermissionsChange(principal="ann", remove=[uc.Privilege.MODIFY])
    (held,) = w.grants.update("TABLE", "main.default.t", changes=[change]).privilege_assignments
    assert held.privileges == [uc.Privilege.SELECT]
    (held,) = w.grants.get_effective("table", "main.default.t").privilege_assignments
    assert [(each.privilege.value, each.inherited_from_name) for each in held.privileges] == [
        ("SELECT", None),
        ("USE_CATALOG", "main"),
    ]
    server.rows("DROP TABLE t")
    with pytest.raises(NotFound):
        w.grants.get("table", "main.default.t")
    server.rows("CREATE TABLE t (a INT)")
    assert server.call("GET", f"{UC}/permissions/table/main.default.t") == {}


def test_the_metastore(w):
    assignment = w.metastores.current()
    assert assignment.default_catalog_name == "main"
    assert assignment.workspace_id == w.get_workspace_id()
    assert list(w.metastores.list()) == [w.metastores.get(assignment.metastore_id)]
    assert w.metastores.summary().metastore_id == w.catalogs.get("main").metastore_id
