"""A few requests to each service. A line is a method, a path under /api/2.0, and perhaps a body."""

import base64

SHORT_RUNS = 800
BUILD = "build"

IPYNB = b'{"cells":[{"cell_type":"code","source":["1"]}],"metadata":{"language_info":{"name":"r"}}}'
IN_MAIN = '"catalog_name":"main","schema_name":"default"'
WAREHOUSE = 'POST sql/warehouses {"name":"w"}'

# Blank lines part the inputs.
REQUESTS = f"""
{WAREHOUSE}
POST sql/statements {{"warehouse_id":"$ID","statement":"SELECT :a","wait_timeout":"5s",\
"parameters":[{{"name":"a","value":"1","type":"INT"}}],"row_limit":5,"query_tags":[{{"key":"k"}}]}}
GET sql/statements/$ID/result/chunks/0
DELETE sql/statements/$ID

{WAREHOUSE}
POST sql/statements {{"warehouse_id":"$ID","statement":"SELECT 1","format":"ARROW_STREAM",\
"disposition":"EXTERNAL_LINKS","result_compression":"LZ4_FRAME","byte_limit":9,"schema":"default"}}
POST sql/statements/$ID/cancel

{WAREHOUSE}
POST sql/sessions {{"warehouse_id":"$ID","session_confs":{{"timezone":"UTC",\
"statement_timeout":1}}}}
DELETE sql/sessions/$ID

GET sql/history/queries?max_results=2&include_metrics=true {{"filter_by":{{"statuses":["FAILED"],\
"user_ids":[1],"statement_ids":["a"],"query_start_time_range":{{"start_time_ms":1}}}}}}

POST unity-catalog/catalogs {{"name":"c","comment":"x","properties":{{"a":"b"}}}}
POST unity-catalog/schemas {{"name":"s","catalog_name":"c"}}
PATCH unity-catalog/schemas/c.`s` {{"new_name":"r","owner":"o"}}
GET unity-catalog/schemas?catalog_name=c&max_results=1&page_token=YWZ0ZXI6YQ==
DELETE unity-catalog/catalogs/c?force=true

POST unity-catalog/tables {{"name":"t",{IN_MAIN},"properties":{{"a":"b"}},"columns":[\
{{"name":"p","type_name":"INT","partition_index":0}},{{"name":"a",\
"type_text":"map<int,decimal(5,2)>"}}]}}
PATCH unity-catalog/tables/main.default.t {{"comment":"x"}}
DELETE unity-catalog/tables/main.default.t

POST unity-catalog/tables {{"name":"e",{IN_MAIN},"table_type":"EXTERNAL",\
"storage_location":"dbfs:/e",\
"columns":[{{"name":"a","type_text":"struct<a:array<interval day>,\
b:varchar(3)>","nullable":false}}]}}
GET unity-catalog/table-summaries?catalog_name=main&table_name_pattern=_%25
GET unity-catalog/tables/main.default.e?omit_columns=true
POST unity-catalog/temporary-table-credentials {{"table_id":"$ID"}}

POST unity-catalog/functions {{"function_info":{{"name":"f",{IN_MAIN},"data_type":"INT",\
"routine_definition":"RETURN a","input_params":{{"parameters":[{{"name":"a",\
"type_text":"int"}}]}}}}}}
DELETE unity-catalog/functions/main.default.f

PATCH unity-catalog/permissions/schema/main.default {{"changes":[{{"principal":"p",\
"add":["SELECT"],"remove":["MODIFY"]}}]}}
GET unity-catalog/effective-permissions/schema/main.default?principal=p

POST unity-catalog/volumes {{"name":"v",{IN_MAIN},"volume_type":"MANAGED"}}
PUT fs/files/Volumes/main/default/v/a%20b/c?overwrite=false bytes
GET fs/directories/Volumes/main/default/v/a%20b?page_size=1
DELETE fs/files/Volumes/main/default/v/a%20b/c

PUT fs/directories/d/e
HEAD fs/directories/d/../d
DELETE fs/directories/d/e

POST dbfs/create {{"path":"dbfs:/a/b","overwrite":true}}
POST dbfs/add-block {{"handle":$ID,"data":"YWJj"}}
POST dbfs/close {{"handle":$ID}}
GET dbfs/read?path=/a/b&offset=1&length=5

POST dbfs/put {{"path":"/m/n","contents":"YWJj"}}
POST dbfs/move {{"source_path":"/m","destination_path":"/o/p"}}
GET dbfs/list?path=/o
POST dbfs/delete {{"path":"/o","recursive":true}}

POST workspace/import {{"path":"/n.ipynb","format":"AUTO","overwrite":true,\
"content":"{base64.b64encode(IPYNB).decode()}"}}
GET workspace/export?path=/Workspace/n&format=SOURCE
GET workspace/list?path=/&notebooks_modified_after=1

POST workspace-files/import-file/j.ipynb?overwrite=true {IPYNB.decode()}
GET workspace/export?path=/j&direct_download=true
POST workspace/delete {{"path":"/j","recursive":false}}

POST secrets/scopes/create {{"scope":"s","initial_manage_principal":"users"}}
POST secrets/put {{"scope":"s","key":"k","string_value":"v"}}
POST secrets/acls/put {{"scope":"s","principal":"p","permission":"READ"}}
GET secrets/get?scope=s&key=k
POST secrets/scopes/delete {{"scope":"s"}}

POST token/create {{"lifetime_seconds":60,"scopes":["all-apis"]}}
GET token/list
POST token/delete {{"token_id":"$ID"}}

POST preview/scim/v2/Users {{"userName":"u","active":"true","emails":[{{"value":"a"}}],"groups":[]}}
PATCH preview/scim/v2/Users/$ID {{"Operations":[{{"op":"add","path":"emails[value eq a].type",\
"value":"w"}},{{"op":"replace","path":"name.given","value":"g"}},{{"op":"add",\
"value":{{"roles":[1]}}}}]}}
GET preview/scim/v2/Users?filter=userName+sw+"u"+or+id+pr&sortBy=id&\
startIndex=1&count=2&attributes=id
DELETE preview/scim/v2/Users/$ID

POST preview/scim/v2/Groups {{"displayName":"g","members":[{{"value":"100000000000001"}}]}}
GET preview/scim/v2/Me?excludedAttributes=emails
DELETE preview/scim/v2/Groups/$ID

POST clusters/create {{"spark_version":"1","node_type_id":"n"}}
POST clusters/update {{"cluster_id":"$ID","update_mask":"spark_conf.a,kind","cluster":{{"kind":1}}}}
POST clusters/events {{"cluster_id":"$ID","limit":1,"offset":1,"event_types":["RUNNING"]}}
GET clusters/list?filter_by.cluster_states=RUNNING&filter_by.is_pinned=false
POST clusters/permanent-delete {{"cluster_id":"$ID"}}

POST policies/clusters/create {{"name":"p","definition":"{{}}"}}
POST policies/clusters/delete {{"policy_id":"$ID"}}

POST instance-pools/create {{"instance_pool_name":"p","node_type_id":"n"}}
POST instance-pools/edit {{"instance_pool_id":"$ID","instance_pool_name":"q"}}

PUT permissions/jobs/1 {{"access_control_list":[{{"user_name":"u","permission_level":"CAN_VIEW"}}]}}
GET permissions/sql/queries/1/permissionLevels

POST sql/queries {{"query":{{"display_name":"q","parent_path":"/"}},\
"auto_resolve_display_name":true}}
PATCH sql/queries/$ID {{"update_mask":"*","query":{{"tags":["a"]}}}}
POST preview/sql/visualizations {{"query_id":"$ID"}}
GET preview/sql/queries?q=q&page=1&page_size=2

POST preview/sql/alerts {{"name":"a","query_id":"q","options":{{"op":">","column":"c","value":1}}}}
DELETE preview/sql/alerts/$ID
POST preview/sql/alerts/trash/$ID

POST ip-access-lists {{"label":"l","list_type":"ALLOW","ip_addresses":["a"]}}
POST global-init-scripts {{"name":"n","script":"YWJj"}}
POST notification-destinations {{"config":{{"email":{{}}}}}}

POST jobs/create {{"name":"j","max_concurrent_runs":2,"parameters":[{{"name":"p","default":"1"}}],\
"tasks":[{{"task_key":"a","notebook_task":{{"notebook_path":"/n"}},"max_retries":1}},\
{{"task_key":"b","depends_on":[{{"task_key":"a"}}],"run_if":"ALL_DONE",\
"condition_task":{{"op":"EQUAL_TO","left":"1","right":"2"}}}}]}}
POST jobs/update {{"job_id":$ID,"new_settings":{{"tags":{{}}}},"fields_to_remove":["tasks/b"]}}
GET jobs/list?expand_tasks=true&limit=1&offset=0&name=j
POST jobs/delete {{"job_id":$ID}}

POST jobs/create {{"name":"k"}}
POST jobs/reset {{"job_id":$ID,"new_settings":{{"timeout_seconds":5,"tasks":[{{"task_key":"e",\
"for_each_task":{{"inputs":"[1]","task":{{"task_key":"i","run_job_task":{{"job_id":1}}}}}}}}]}}}}
GET jobs/runs/list?job_id=$ID&active_only=true&start_time_from=1
POST jobs/delete {{"job_id":$ID}}

PATCH workspace-conf {{"a":"b"}}
GET workspace-conf?keys=a,b
PATCH settings/types/t/names/default {{"setting":{{"a":1e3}}}}
"""


def form(route, **fields):
    parts = "".join(
        f'--b\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        for name, value in fields.items()
    )
    kind = "Content-Type: multipart/form-data; boundary=b"
    return f"POST /api/2.0/{route}\r\n{kind}\r\n\r\n{parts}--b--\r\n"


RAW = [
    form("dbfs/put", contents="abc", path="/f", overwrite="true"),
    form(
        "workspace/import", content="x", path="/w", format="SOURCE", language="SQL", overwrite="1"
    ),
    "POST /api/2.0/workspace-files/import-file/s.py?overwrite=1\r\n\r\n"
    "# Databricks notebook source\n"
    "# COMMAND ----------\n# MAGIC %md a\fGET /api/2.0/workspace/export?path=/s&format=JUPYTER",
    "PUT /api/2.0/fs/files/f HTTP/1.1\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n"
    "3\r\nabc\r\n0\r\nA: b\r\n\r\n\fGET /api/2.0/fs/files/f\r\nRange: bytes=0-0,-1\r\n"
    "If-Unmodified-Since: Mon, 01 Jan 2035 00:00:00 GMT",
    "POST /api/2.1/token/create\r\nContent-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{}",
    "GET /api/2.0/token/list\r\nAuthorization: Basic dG9rZW46c2VjcmV0\r\nHost: [::1]:1\r\n"
    "Origin: http://[::1]:1\r\nSec-Fetch-Site: none",
    "GET /_lakelet/results?key=a HTTP/1.0\r\nAuthorization: Bearer dapi0\fOPTIONS /_lakelet/health",
]


def request(line):
    method, path, body = f"{line} ".split(" ", 2)
    return f"{method} /api/2.0/{path}\r\n\r\n{body.strip()}"


def seeds():
    groups = [group.splitlines() for group in REQUESTS.strip().split("\n\n")]
    return [text.encode() for text in ["\f".join(map(request, lines)) for lines in groups] + RAW]
