"""Cases that are written once and run through each language. `run_cases.mjs` is the other half."""

import contextlib
import datetime
import io
import math
import re
from dataclasses import dataclass, field
from decimal import Decimal

import lakelet


class Options(dict):
    """An options object in TypeScript, and keyword arguments in Python."""


class Table(str):
    """Stands for the table of this name."""


class Prints(str):
    """Any text that has this in it."""


@dataclass
class Fails:
    """An error: `type`, `value`, `name`, `missing`, `unsupported` or `data`, and its words."""

    kind: str
    words: str


@dataclass
class Case:
    """Steps on the table `t`, each a method and its arguments. `db.` starts one of the database.

    `expected` is what the last step gives or prints. For a table that is a dict of columns, in
    which `...` stands for all those of `t` as they were. With `t` empty the same steps must give
    `empty`, which for a table is by default the same columns with no rows. It may also be "same",
    None to leave that out, or ("just", value).
    """

    steps: list
    expected: object
    empty: object = ...
    data: str = "people"
    files: dict = field(default_factory=dict)


def snake_case(name):
    return "try_" if name == "try" else re.sub(r"(?<=[a-z])([A-Z])", r"_\1", name).lower()


def plain(value):
    """As JSON can carry it, the same as `plain` in JavaScript."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, datetime.date):
        text = value.isoformat().removesuffix("+00:00").removesuffix("T00:00:00")
        return {"date": text}
    if isinstance(value, int) and abs(value) >= 2**53:
        return {"integer": str(value)}
    if isinstance(value, float) and not math.isfinite(value):
        return {"number": {"nan": "NaN", "inf": "Infinity"}.get(str(value), "-Infinity")}
    if isinstance(value, datetime.time):
        return value.isoformat()
    return float(value) if isinstance(value, Decimal) else value


def for_javascript(argument):
    if isinstance(argument, Table):
        return {"table": str(argument)}
    if isinstance(argument, list | tuple):
        return [for_javascript(each) for each in argument]
    return plain(argument)


def kind_of(error):
    kinds = {
        NotImplementedError: "unsupported",
        FileNotFoundError: "missing",
        KeyError: "name",
        TypeError: "type",
    }
    if isinstance(error, lakelet.DataError):
        return "data"
    found = (kind for each, kind in kinds.items() if isinstance(error, each))
    return next(found, "value" if isinstance(error, ValueError) else "data")


def run_in_python(setup, steps):
    def resolve(argument):
        if isinstance(argument, list):
            return [resolve(each) for each in argument]
        return sdb.get_table(argument) if isinstance(argument, Table) else argument

    with lakelet.SimpleDB(home="home", threads=2) as sdb:
        sdb.custom_query(setup)
        table = sdb.get_table("t")
        try:
            for name, *arguments in steps:
                options = arguments.pop() if arguments and type(arguments[-1]) is Options else {}
                owner = sdb if name.startswith("db.") else table
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    answer = getattr(owner, snake_case(name.removeprefix("db.")))(
                        *map(resolve, arguments), **{snake_case(k): v for k, v in options.items()}
                    )
                if isinstance(answer, lakelet.SimpleTable):
                    table = answer
            if printed.getvalue():
                return {"value": printed.getvalue()}
            if isinstance(answer, lakelet.SimpleTable):
                return {"columns": answer.get_columns(), "rows": plain(answer.get_data())}
            return {"value": plain(answer)}
        except lakelet.Error as error:
            return {"error": kind_of(error), "message": str(error)}
