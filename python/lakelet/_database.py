"""The database of the table API."""

from __future__ import annotations

import os
import sys
import weakref

from lakelet._engine import native
from lakelet._shared import given, tell
from lakelet._table import SimpleTable
from lakelet._table.base import TableBase
from lakelet.errors import ArgumentTypeError, error_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal, overload

    from lakelet._types import File, Row

    Tables = SimpleTable | str | Sequence[SimpleTable | str]

_DOWNLOADER = __file__.removesuffix("_database.py") + "download/lakelet-download"
_TABLE_ARGUMENTS = ("table", "tables", "right_table")


def _terminal_width() -> int:
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns
    except (AttributeError, OSError, ValueError):
        return 0


class SimpleDB:
    """Tables in memory, or in the DuckDB file `file`, where `done` saves them."""

    def __init__(
        self,
        *,
        file: File | None = None,
        overwrite: bool = False,
        log_duration: bool = False,
        nb_rows_to_log: int = 10,
        nb_characters_to_log: int | None = None,
        types: bool = False,
        cache_verbose: bool = False,
        debug: bool = False,
        progress_bar: bool = False,
        duck_db_cache: bool = True,
        threads: int | None = None,
        memory_limit: str | None = None,
        temp_directory: File | None = None,
        home: File | None = None,
    ) -> None:
        self._workspace = native.Workspace(given(locals()), _DOWNLOADER)
        self._tables: weakref.WeakSet[SimpleTable] = weakref.WeakSet()
        weakref.finalize(self, self._workspace.abandon)

    def new_table(self, name: str | None = None) -> SimpleTable:
        """A table with no data yet, named `table1`, `table2` and so on unless `name` is given."""
        if not isinstance(name, str | None):
            raise ArgumentTypeError(f"new_table(): name must be text, not {type(name).__name__}")
        table = SimpleTable(self._workspace.declare(name or ""), self)
        self._tables.add(table)
        return table

    def get_table(self, name: str) -> SimpleTable:
        """The table of this name, which must have data."""
        return self._table(self._call("get_table", locals()).value)

    def get_tables(self) -> list[SimpleTable]:
        """The tables that have data, by name."""
        return [self._table(name) for name in self.get_table_names()]

    def get_table_names(self) -> list[str]:
        """The names of the tables that have data, sorted."""
        return list(self._call("get_table_names", {}).value)

    def log_table_names(self) -> None:
        """Prints those names."""
        self._call("log_table_names", {})

    def has_table(self, table: SimpleTable | str) -> bool:
        """Whether a table of this name has data."""
        return bool(self._call("has_table", locals()).value)

    def remove_tables(self, tables: Tables) -> None:
        """Removes these tables, or with "all" every one."""
        self._call("remove_tables", locals())

    def select_tables(self, tables: Tables) -> None:
        """Removes every other table."""
        self._call("select_tables", locals())

    if TYPE_CHECKING:

        @overload
        def custom_query(self, query: str, *, return_data_from: Literal["query"]) -> list[Row]: ...
        @overload
        def custom_query(self, query: str, *, return_data_from: Literal["none"] = ...) -> None: ...

    def custom_query(self, query: str, *, return_data_from: str = "none") -> list[Row] | None:
        """Runs SQL, which can read, change and create tables by their names."""
        reply = self._call("custom_query", locals())
        return reply.objects() if return_data_from == "query" else None

    def load_db(self, file: File, *, name: str | None = None, detach: bool = True) -> None:
        """Copies in the tables of a DuckDB file. Without `detach`, SQL sees the file as `name`."""
        self._call("load_db", locals())

    def write_db(self, file: File) -> None:
        """Writes every table to a new DuckDB (.db) or SQLite (.sqlite) file."""
        self._call("write_db", locals())

    def done(self) -> None:
        """Saves the tables if there is a file, and frees everything."""
        self._call("done", {})

    def __enter__(self) -> SimpleDB:
        return self

    def __exit__(self, *exception: object) -> None:
        self.done()

    def _table(self, name: str) -> SimpleTable:
        known = (table for table in self._tables if table.name == name)
        return next(known, None) or self.new_table(name)

    def _names_of(self, verb: str, tables: object) -> object:
        if isinstance(tables, list | tuple):
            return [self._names_of(verb, each) for each in tables]
        if isinstance(tables, TableBase) and tables.sdb is not self:
            raise error_for("value", f"{verb}(): the table {tables.name!r} is in another database")
        return tables.name if isinstance(tables, TableBase) else tables

    def _call(
        self, verb: str, variables: Mapping[str, Any], table: str = "", frame: object = None
    ) -> native.Reply:
        arguments = given(variables)
        for name in arguments.keys() & _TABLE_ARGUMENTS:
            arguments[name] = self._names_of(verb, arguments[name])
        reply = self._workspace.call(verb, table, arguments, _terminal_width(), frame)
        tell(reply.notices)
        print(reply.printed, end="")
        return reply
