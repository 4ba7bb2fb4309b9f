"""SQL by DB-API 2.0 (PEP 249)."""

from __future__ import annotations

import datetime
import os
import re
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from lakelet import _native
from lakelet._shared import ArrowSource, File, Frame, stream_of, tell
from lakelet.errors import (
    ArgumentError,
    ArgumentTypeError,
    Error,
    InterfaceError,
    ProgrammingError,
)

apilevel = "2.0"
threadsafety = 2  # threads may share a connection, and take turns on it
paramstyle = "qmark"

Parameters = Sequence[object] | Mapping[str, object]
Description = tuple[str, str, None, None, None, None, None]

Date = datetime.date
Time = datetime.time
Timestamp = datetime.datetime
Binary = bytes
DateFromTicks = Date.fromtimestamp
TimestampFromTicks = Timestamp.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:  # noqa: N802
    return Timestamp.fromtimestamp(ticks).time()


class _TypeGroup:
    """Equal to the `type_code`, which is a name in SQL, of each type in the group."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, str) and bool(re.fullmatch(self._pattern, other))
        )

    def __hash__(self) -> int:
        return hash(self._pattern)


STRING = _TypeGroup(r"VARCHAR|STRING|JSON|ENUM\(.*\)")
BINARY = _TypeGroup(r"BLOB|BINARY")
NUMBER = _TypeGroup(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)")
DATETIME = _TypeGroup(r"DATE|TIME[A-Z_ ]*")
ROWID = _TypeGroup(r"(?!)")


class Cursor(ArrowSource):
    """Runs statements, and hands out the rows of the last as they are made."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.arraysize = 1
        self.description: list[Description] | None = None
        self.rowcount = -1
        self._rows: _native.Rows | None = None
        self._ahead: list[tuple[Any, ...]] = []
        self._next = 0
        self._is_closed = False

    def execute(self, operation: str, parameters: Parameters | None = None) -> Cursor:
        """Runs SQL, with a sequence of values for `?` or `$1`, or a mapping for `$name`.

        Without parameters it may be several statements, and the result is that of the last.
        """
        engine = self._engine()
        if not isinstance(operation, str):
            raise ArgumentTypeError(f"execute(): SQL must be a str, not {type(operation).__name__}")
        self._forget()
        try:
            self._rows = rows = engine.execute(operation, parameters)
        finally:
            tell(engine.take_notices())
        self.description = [(*each, None, None, None, None, None) for each in rows.columns] or None
        self.rowcount = -1 if rows.changed_rows is None else rows.changed_rows
        return self

    def executemany(self, operation: str, seq_of_parameters: Iterable[Parameters]) -> Cursor:
        """Runs a statement for each set of values. On a Delta table each is a commit of its own."""
        counts = [self.execute(operation, each).rowcount for each in seq_of_parameters]
        self._forget()
        self.rowcount = -1 if -1 in counts else sum(counts)
        return self

    def fetchone(self) -> tuple[Any, ...] | None:
        rows = self.fetchmany(1)
        return rows[0] if rows else None

    def fetchmany(self, size: int | None = None) -> list[tuple[Any, ...]]:
        return self._fetch(self.arraysize if size is None else size)

    def fetchall(self) -> list[tuple[Any, ...]]:
        return self._fetch(2**63 - 1)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.fetchone, None)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Reads every row, once. No row may have been fetched."""
        rows = self._result()
        if self._ahead or self._next:
            raise ProgrammingError("Some rows have been fetched. Run the query again for Arrow")
        return rows.arrow()

    def close(self) -> None:
        self._forget()
        self._is_closed = True

    def setinputsizes(self, sizes: object) -> None:
        """Does nothing, as DB-API allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Does nothing, as DB-API allows."""

    def __enter__(self) -> Cursor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _fetch(self, size: int) -> list[tuple[Any, ...]]:
        result = self._result()
        rows: list[tuple[Any, ...]] = []
        while len(rows) < size:
            if self._next >= len(self._ahead):
                ahead = result.fetch()
                tell(self._engine().take_notices())
                if not ahead:
                    break
                self._ahead, self._next = ahead, 0
            end = min(self._next + size - len(rows), len(self._ahead))
            rows += self._ahead[self._next : end]
            self._next = end
        return rows

    def _forget(self) -> None:
        self._rows, self._ahead, self._next = None, [], 0
        self.description, self.rowcount = None, -1

    def _engine(self) -> _native.Connection:
        if self._is_closed:
            raise InterfaceError("The cursor is closed")
        return self.connection._engine()

    def _result(self) -> _native.Rows:
        self._engine()
        if self._rows is None or self.description is None:
            raise ProgrammingError("There are no rows to fetch: the last statement was no query")
        return self._rows


class Query(ArrowSource):
    """A query that runs each time that its rows are asked for as a frame."""

    def __init__(self, connection: Connection, sql: str, parameters: Parameters | None) -> None:
        self._connection, self._sql, self._parameters = connection, sql, parameters

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        engine = self._connection._engine()
        try:
            return engine.arrow(self._sql, self._parameters)
        finally:
            tell(engine.take_notices())


class Connection:
    """A session. Each statement commits by itself, unless it is between BEGIN and `commit`."""

    def __init__(self, engine: _native.Connection) -> None:
        self._native = engine
        self._closer = weakref.finalize(self, engine.close)

    def cursor(self) -> Cursor:
        self._engine()
        return Cursor(self)

    def execute(self, operation: str, parameters: Parameters | None = None) -> Cursor:
        """`execute` on a new cursor."""
        return self.cursor().execute(operation, parameters)

    def executemany(self, operation: str, seq_of_parameters: Iterable[Parameters]) -> Cursor:
        """`executemany` on a new cursor."""
        return self.cursor().executemany(operation, seq_of_parameters)

    def sql(self, query: str, parameters: Parameters | None = None) -> Query:
        """The quickest way to a frame, as in `connection.sql(query).to_polars()`."""
        return Query(self, query, parameters)

    def register(self, name: str, frame: Frame) -> None:
        """Lets SQL read a frame as the temporary view `name`, without copying it."""
        self._engine().register(name, stream_of(frame, "register"))

    def unregister(self, name: str) -> None:
        """Drops that view, and lets go of the frame."""
        self._engine().unregister(name)

    def commit(self) -> None:
        self._end_transaction("COMMIT")

    def rollback(self) -> None:
        self._end_transaction("ROLLBACK")

    def interrupt(self) -> None:
        """Stops the statement that another thread is running."""
        self._engine().interrupt()

    def close(self) -> None:
        self._closer()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _end_transaction(self, sql: str) -> None:
        try:
            self.execute(sql)
        except Error as error:
            if "no transaction is active" not in str(error):
                raise

    def _engine(self) -> _native.Connection:
        if not self._closer.alive:
            raise InterfaceError("The connection is closed")
        return self._native


def connect(
    home: File | None = None,
    *,
    dialect: Literal["duckdb", "databricks"] = "duckdb",
    threads: int | None = None,
    memory_limit: str | None = None,
    temp_dir: File | None = None,
) -> Connection:
    """Starts an engine. The options are those of the command line, with the same defaults."""
    if dialect not in ("duckdb", "databricks"):
        raise ArgumentError(f"connect(): dialect must be 'duckdb' or 'databricks', not {dialect!r}")
    if threads is not None and not 1 <= threads <= 4096:
        raise ArgumentError(f"connect(): threads must be from 1 to 4096, not {threads}")
    folders = os.fspath(home or ""), os.fspath(temp_dir or "")
    return Connection(
        _native.Connection(
            folders[0], threads or 0, memory_limit or "", folders[1], dialect == "databricks"
        )
    )
