"""SQL by DB-API 2.0 (PEP 249)."""

from __future__ import annotations

import datetime
import os
import weakref
from itertools import islice

from lakelet._engine import native
from lakelet._shared import ArrowSource, stream_of, tell
from lakelet.errors import (
    ArgumentError,
    ArgumentTypeError,
    Error,
    InterfaceError,
    ProgrammingError,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any, Literal

    from lakelet._types import Description, File, Frame, Parameters

apilevel = "2.0"
threadsafety = 2  # threads may share a connection, and take turns on it
paramstyle = "qmark"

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
        import re  # here, so that a program starts sooner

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
        self._rows: native.Rows | None = None
        self._ahead: Iterator[tuple[Any, ...]] = iter(())
        self._has_fetched = False
        self._is_closed = False

    def execute(self, operation: str, parameters: Parameters | None = None) -> Cursor:
        """Runs SQL, with a sequence of values for `?` or `$1`, or a mapping for `$name`.

        Without parameters it may be several statements, and the result is that of the last.
        """
        engine = self._begin("execute", operation)
        try:
            self._rows = rows = engine.execute(operation, parameters)
        finally:
            tell(engine.take_notices())
        self.description = [(*each, None, None, None, None, None) for each in rows.columns] or None
        self.rowcount = -1 if rows.changed_rows is None else rows.changed_rows
        return self

    def executemany(self, operation: str, seq_of_parameters: Iterable[Parameters]) -> Cursor:
        """Runs a statement for each set of values.

        `INSERT INTO t VALUES (?, ?)` runs once for them all, and so is one commit, unless the
        dialect is `databricks` or the values of a parameter differ in type.
        """
        engine = self._begin("executemany", operation)
        try:
            count = engine.insert_many(operation, seq_of_parameters)
        finally:
            tell(engine.take_notices())
        if count is None:
            counts = [self.execute(operation, each).rowcount for each in seq_of_parameters]
            count = -1 if -1 in counts else sum(counts)
        self._forget()
        self.rowcount = count
        return self

    def fetchone(self) -> tuple[Any, ...] | None:
        if self.connection._is_closed:
            self._engine()
        return next(self._ahead, None) or (next(self._ahead) if self._fetch_ahead() else None)

    def fetchmany(self, size: int | None = None) -> list[tuple[Any, ...]]:
        self._result()
        size = max(0, self.arraysize if size is None else size)
        rows = list(islice(self._ahead, size))
        while len(rows) < size and self._fetch_ahead():
            rows += islice(self._ahead, size - len(rows))
        return rows

    def fetchall(self) -> list[tuple[Any, ...]]:
        rows = list(self._ahead)
        while self._fetch_ahead():
            rows += self._ahead
        return rows

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.fetchone, None)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Reads every row, once. No row may have been fetched."""
        rows = self._result()
        if self._has_fetched:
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

    def _begin(self, method: str, operation: object) -> native.Connection:
        engine = self._engine()
        if not isinstance(operation, str):
            raise ArgumentTypeError(
                f"{method}(): SQL must be a str, not {type(operation).__name__}"
            )
        self._forget()
        return engine

    def _fetch_ahead(self) -> bool:
        """Returns whether there were more rows."""
        rows = self._result().fetch()
        tell(self._engine().take_notices())
        self._ahead = iter(rows)
        self._has_fetched |= bool(rows)
        return bool(rows)

    def _forget(self) -> None:
        self._rows, self._ahead, self._has_fetched = None, iter(()), False
        self.description, self.rowcount = None, -1

    def _engine(self) -> native.Connection:
        if self._is_closed:
            raise InterfaceError("The cursor is closed")
        return self.connection._engine()

    def _result(self) -> native.Rows:
        self._engine()
        if self._rows is None or self.description is None:
            raise ProgrammingError("There are no rows to fetch: the last statement was no query")
        return self._rows


class Query(ArrowSource):
    """A query that runs each time that its rows are asked for."""

    def __init__(self, connection: Connection, sql: str, parameters: Parameters | None) -> None:
        self._connection, self._sql, self._parameters = connection, sql, parameters
        self._prefers_views = False

    def to_polars(self) -> Any:
        """The rows as a `polars.DataFrame`."""
        query = Query(self._connection, self._sql, self._parameters)
        query._prefers_views = True  # which is how Polars holds text
        return ArrowSource.to_polars(query)

    def fetchall(self) -> list[tuple[Any, ...]]:
        return self._connection.execute(self._sql, self._parameters).fetchall()

    def fetchone(self) -> tuple[Any, ...] | None:
        """The first row."""
        return self._connection.execute(self._sql, self._parameters).fetchone()

    def __repr__(self) -> str:
        return f"<Query {self._sql!r}: fetchall(), to_pandas() or to_polars() runs it>"

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        engine = self._connection._engine()
        try:
            return engine.arrow(self._sql, self._parameters, self._prefers_views)
        finally:
            tell(engine.take_notices())


class Connection:
    """A session. Each statement commits by itself, unless it is between BEGIN and `commit`."""

    def __init__(self, engine: native.Connection) -> None:
        self._native = engine
        self._is_closed = False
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
        self._is_closed = True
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

    def _engine(self) -> native.Connection:
        if self._is_closed:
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
    if not isinstance(memory_limit, str | None):
        raise ArgumentTypeError("connect(): memory_limit must be a size such as '4GB'")
    folders = os.fspath(home or ""), os.fspath(temp_dir or "")
    if not os.path.isdir(folders[0]) and (
        os.path.exists(folders[0]) or folders[0].endswith((".db", ".duckdb", ":memory:"))
    ):
        raise ArgumentError(
            f"connect(): home is a folder of Delta tables, which {folders[0]!r} is not. Leave it "
            "out: temporary tables are in memory, and ATTACH 'file.duckdb' opens a DuckDB file"
        )
    return Connection(
        native.Connection(
            folders[0], threads or 0, memory_limit or "", folders[1], dialect == "databricks"
        )
    )
