"""Lakelet: tables, SQL and checks over CSV, Parquet, JSON and Delta.

`SimpleDB` is the table API, `connect` is SQL by DB-API 2.0, and `inspect` and `check` judge files.
"""

from lakelet._database import SimpleDB
from lakelet._engine import native as _native
from lakelet._files import check, inspect
from lakelet._table import SimpleTable
from lakelet._table.printing import Svg
from lakelet.dbapi import (
    BINARY,
    DATETIME,
    NUMBER,
    ROWID,
    STRING,
    Binary,
    Connection,
    Cursor,
    Date,
    DateFromTicks,
    Time,
    TimeFromTicks,
    Timestamp,
    TimestampFromTicks,
    apilevel,
    connect,
    paramstyle,
    threadsafety,
)
from lakelet.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
    Warning,  # noqa: A004
)

__version__ = _native.VERSION

PROGRAM = __file__.removesuffix("__init__.py") + "bin/lakelet"
"""The path of the program behind the command `lakelet`."""

__all__ = [
    "BINARY", "DATETIME", "NUMBER", "PROGRAM", "ROWID", "STRING", "Binary", "Connection", "Cursor",
    "DataError", "DatabaseError", "Date", "DateFromTicks", "Error", "IntegrityError",
    "InterfaceError", "InternalError", "NotSupportedError", "OperationalError", "ProgrammingError",
    "SimpleDB", "SimpleTable", "Svg", "Time", "TimeFromTicks", "Timestamp", "TimestampFromTicks",
    "Warning", "apilevel", "check", "connect", "inspect", "paramstyle", "threadsafety",
]  # fmt: skip
