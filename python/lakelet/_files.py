"""Describing and checking files."""

from __future__ import annotations

from lakelet._engine import native
from lakelet._shared import tell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from lakelet._types import CsvOptions, File, Names, Row


def _reports(
    operation: Callable[[Mapping[str, object]], tuple[list[str], list[str]]], arguments: Row
) -> list[Row]:
    import json  # here, so that a program that only has tables starts sooner

    csv = [
        f"{name}={json.dumps(value) if isinstance(value, bool) else value}"
        for name, value in (arguments["csv"] or {}).items()
    ]
    lines, notices = operation(arguments | {"csv": csv})
    tell(notices)
    reports: list[Row] = json.loads(f"[{','.join(lines)}]")
    return reports


def inspect(
    files: File | Sequence[File],
    *,
    columns: bool = False,
    row_groups: bool = False,
    metadata: bool = False,
    csv: CsvOptions | None = None,
) -> list[Row]:
    """Describes each file, as `lakelet inspect --format json` does: Parquet from its footer alone.

    A file that cannot be read has only `path` and `error`.
    """
    return _reports(native.inspect, dict(locals()))


def check(
    files: File | Sequence[File],
    contract: File | None = None,
    *,
    like: File | None = None,
    table: str | None = None,
    min_rows: int | None = None,
    absent: Names | None = None,
    allow_extra: bool = False,
    allow_missing: bool = False,
    allow_unchecked: bool = False,
    footer_only: bool = False,
    all_rules: bool = False,
    csv: CsvOptions | None = None,
) -> list[Row]:
    """Judges each file by a contract, as `lakelet check --format json` does.

    A file that fails raises nothing: look at its `verdict`.
    """
    return _reports(native.check, dict(locals()))
