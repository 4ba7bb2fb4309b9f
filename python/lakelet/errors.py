"""The exceptions of DB-API 2.0. Where Python has a class for a fault, ours derives from it too."""

import builtins


class Warning(builtins.Warning):  # noqa: A001
    """Never raised: notices go to standard error."""


class Error(Exception):
    """The base of everything that Lakelet raises."""


class InterfaceError(Error):
    """A connection or a cursor was used after it was closed."""


class DatabaseError(Error):
    """The base of the errors that the engine reports."""


class DataError(DatabaseError, ValueError):
    """A value or a file that cannot be read or converted."""


class OperationalError(DatabaseError):
    """A limit, an interruption, or a refusal by the system."""


class IntegrityError(DatabaseError):
    """A row that breaks a constraint."""


class InternalError(DatabaseError):
    """A fault in the engine itself."""


class ProgrammingError(DatabaseError):
    """SQL or an argument that is wrong."""


class NotSupportedError(DatabaseError, NotImplementedError):
    """Something that Lakelet does not do."""


class ArgumentTypeError(ProgrammingError, TypeError):
    """An argument or a column of the wrong type."""


class ArgumentError(ProgrammingError, ValueError):
    """An argument with a wrong value."""


class UnknownNameError(ArgumentError, KeyError):
    """A column or a table that does not exist."""

    def __str__(self) -> str:
        return Exception.__str__(self)  # KeyError would put it in quotes


class StorageError(OperationalError, OSError):
    """A file that cannot be read or written."""


class NotFoundError(StorageError, ProgrammingError, FileNotFoundError):
    """A file, or a name in the catalog, that does not exist."""


_BY_CODE: dict[str, type[Error]] = {
    "type": ArgumentTypeError,
    "value": ArgumentError,
    "name": UnknownNameError,
    "not_found": NotFoundError,
    "invalid_data": DataError,
    "unsupported": NotSupportedError,
    "io": StorageError,
    "limit": OperationalError,
    "interrupted": OperationalError,
}

_ABOUT_PARAMETERS = r"following parameters|Parameter argument/count mismatch"

_BY_MESSAGE: dict[str, type[Error]] = {
    r"Constraint Error|DELTA_VIOLATE_CONSTRAINT|DELTA_NOT_NULL": IntegrityError,
    r"(Conversion|Out of Range|Invalid Input) Error|SQLSTATE: 22": DataError,
    r"INTERNAL Error": InternalError,
}


def error_for(code: str, message: str) -> Error:
    """The exception for an error of the engine."""
    import re  # here, so that a program starts sooner

    if code in ("query", "invalid_data") and not re.search(_ABOUT_PARAMETERS, message):
        for pattern, kind in _BY_MESSAGE.items():
            if re.search(pattern, message.partition("\n")[0]):
                return kind(message)
    return _BY_CODE.get(code, ProgrammingError)(message)
