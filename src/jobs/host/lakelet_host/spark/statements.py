"""The statements of Databricks that Spark lacks. `spark.sql` sends them to Lakelet's engine."""

import re
from collections.abc import Callable
from typing import Any

from lakelet_host.server import Server

COMMENTS = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*", re.S)
NAME = r"(?:`[^`]*`|[\w.])+"
ONLY_OURS = re.compile(
    rf"""(?: (?:CREATE|DROP|DESCRIBE) \s+ (?:EXTERNAL\s+)? (?:CATALOG|VOLUME) \s+ [\w`]
       | (?:CREATE (?:\s+OR\s+REPLACE)? | DROP) \s+ VIEW \b
       | (?:CREATE (?:\s+OR\s+REPLACE)? | REPLACE) \s+ TABLE \s+ (?:IF\s+NOT\s+EXISTS\s+)?
         {NAME} \s+ (?:(?:DEEP|SHALLOW)\s+)? (?:CLONE|LIKE) \b
       | SHOW \s+ (?:CATALOGS|GRANTS|VIEWS|VOLUMES|TABLES\s+DROPPED) \b
       | (?:COPY\s+INTO|GRANT|REVOKE|UNDROP|LIST|FSCK) \b )""",
    re.I | re.X,
)


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def current_names(session: Any) -> list[str]:
    """The current catalog and schema."""
    manager = session._jsparkSession.sessionState().catalogManager()
    return [manager.currentCatalog().name(), *manager.currentNamespace()]


def run(server: Server, session: Any, sql: str, args: Any, in_spark: Callable[[str], Any]) -> Any:
    """Returns a DataFrame, as `in_spark` does."""
    comments = COMMENTS.match(sql)
    bare = sql[comments.end() if comments else 0 :]
    if catalog := re.match(r"USE\s+CATALOG\s+(.*)", bare, re.I | re.S):
        return in_spark(f"SET CATALOG {catalog[1]}")
    if not ONLY_OURS.match(bare):
        return in_spark(sql)
    view = re.fullmatch(r"DROP\s+VIEW\s+(?:IF\s+EXISTS\s+)?`?(\w+)`?[\s;]*", bare, re.I)
    if view and session._jsparkSession.sessionState().catalog().getRawTempView(view[1]).isDefined():
        return in_spark(sql)

    if not re.match(r"\w+\s+CATALOG", bare, re.I):
        server.tell("sql", statement="USE SCHEMA " + ".".join(map(quoted, current_names(session))))
    named = args if isinstance(args, dict) else {}
    values = {name: None if value is None else str(value) for name, value in named.items()}
    answer = server.tell("sql", statement=sql, parameters=values)
    if answer["truncated"]:
        raise ValueError(f"The result has over {len(answer['rows'])} rows. Use a SQL task for it")
    names = [quoted(column["name"]) for column in answer["columns"]]
    if not names:
        return session.range(0).select()
    texts = session.createDataFrame(answer["rows"], ", ".join(f"{name} STRING" for name in names))
    types = [column["type_text"] for column in answer["columns"]]
    return texts.selectExpr(
        *(f"CAST({n} AS {t}) AS {n}" for n, t in zip(names, types, strict=True))
    )
