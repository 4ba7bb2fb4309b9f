"""Data in and out, and whole tables."""

from __future__ import annotations

from types import CodeType

from lakelet._shared import given, stream_of
from lakelet._table.base import TableBase
from lakelet.errors import ArgumentTypeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, Literal

    from lakelet._table import SimpleTable
    from lakelet._types import File, Frame, Names, Row


def _fingerprint(code: object) -> str:
    """What a function does, without where it stands in its file."""
    if isinstance(code, CodeType):
        return repr(
            [code.co_code, code.co_names, code.co_freevars, *map(_fingerprint, code.co_consts)]
        )
    return repr(sorted(map(repr, code)) if isinstance(code, frozenset) else code)


class Loading(TableBase):
    def load_data(
        self,
        files: File | Sequence[File],
        *,
        file_type: Literal["csv", "dsv", "json", "parquet", "excel", "delta"] | None = None,
        columns: Names | None = None,
        limit: int | None = None,
        file_name: bool = False,
        unify_columns: bool | None = None,
        column_types: Mapping[str, str] | None = None,
        auto_detect: bool | None = None,
        header: bool = True,
        delim: str | None = None,
        skip: int | None = None,
        all_text: bool | None = None,
        null_padding: bool | None = None,
        ignore_errors: bool | None = None,
        strict: bool | None = None,
        encoding: str | None = None,
        compression: Literal["none", "gzip", "zstd"] | None = None,
        json_format: Literal["unstructured", "newline_delimited", "array"] | None = None,
        records: bool | None = None,
        sheet: str | None = None,
    ) -> SimpleTable:
        """Replaces the table's contents with files, globs, folders, HTTP URLs or a Delta table.

        The extension tells CSV, JSON, Parquet and Excel apart, unless `file_type` does.
        """
        return self._change("load_data", locals())

    def load_data_from_directory(self, directory: File, **options: Any) -> SimpleTable:
        """Loads the data files under a folder, with the options of `load_data`."""
        return self._change("load_data_from_directory", {"directory": directory, **options})

    def load_frame(self, frame: Frame) -> SimpleTable:
        """Replaces the table's contents with a copy of a pyarrow, pandas or Polars frame."""
        return self._change("load_frame", {}, stream_of(frame, "load_frame"))

    def clone_table(
        self,
        output_table: str | None = None,
        *,
        conditions: str | None = None,
        columns: Names | None = None,
        nb_rows: int | None = None,
        offset: int | None = None,
    ) -> SimpleTable:
        """A new table with the same rows, or some of them. Nothing is copied."""
        return self._change("clone_table", given(locals()) | {"output_table": output_table or True})

    def rename_table(self, name: str) -> SimpleTable:
        """Gives the table a name that no other has."""
        self.name = self._call("rename_table", locals()).value
        return self._itself()

    def get_table_name(self) -> str:
        """The table's name."""
        return self.name

    def update_with_python(
        self, change: Callable[[list[Row]], Sequence[Mapping[str, object]]]
    ) -> SimpleTable:
        """Replaces the rows with what a function makes of them."""
        if not callable(change):
            raise ArgumentTypeError("update_with_python(): change must be a function")
        return self._change(
            "update_with_python", {"rows": change(self._call("get_data", {}).objects())}
        )

    def cache(self, run: Callable[[], object], *, ttl: float | None = None) -> SimpleTable:
        """Calls `run`, which fills this table, and saves the result under `.sda-cache`.

        Later runs load that instead, until the function's code or a file or table that it read has
        changed, or `ttl` seconds have passed. Variables that it captures are not watched.
        """
        if not hasattr(run, "__code__"):
            raise ArgumentTypeError("cache(): run must be a function or a lambda")
        code = {"code": _fingerprint(run.__code__)}
        if not self._call("cache", code | {"ttl": ttl}).value:
            try:
                run()
            except BaseException:
                self._call("cache", code | {"stage": "abandon"})
                raise
            self._call("cache", code | {"stage": "save"})
        return self._itself()

    def load_array(self, rows: Sequence[Mapping[str, object]]) -> SimpleTable:
        """Replaces the table's contents with these rows. A key that a row lacks is NULL."""
        return self._change("load_array", locals())

    def load_delta(self, table: File, *, version: int | None = None) -> SimpleTable:
        """Loads a Delta table, by path or by name, as it is now or was at `version`."""
        return self._change("load_delta", locals())

    def set_types(self, types: Mapping[str, str]) -> SimpleTable:
        """Replaces the table with an empty one of these columns."""
        return self._change("set_types", locals())

    def insert_rows(self, rows: Sequence[Mapping[str, object]]) -> SimpleTable:
        """Adds rows at the end. A value that its column's type would change is an error."""
        return self._change("insert_rows", locals())

    def insert_tables(
        self,
        tables: SimpleTable | str | Sequence[SimpleTable | str],
        *,
        unify_columns: bool = False,
    ) -> SimpleTable:
        """Adds the rows of other tables, matching columns by name. With `unify_columns` they may
        differ.
        """
        return self._change("insert_tables", locals())

    def write_data(
        self,
        file: File,
        *,
        compression: bool = False,
        data_as_arrays: bool = False,
        format_dates: bool = False,
        file_type: Literal["auto", "delta"] = "auto",
    ) -> SimpleTable:
        """Writes CSV, JSON, Parquet, DuckDB or SQLite, by the extension, and creates missing
        folders.
        """
        return self._change("write_data", locals())

    def write_delta(
        self,
        table: File,
        *,
        mode: Literal["create", "append", "overwrite"] = "create",
        partition_by: Names | None = None,
    ) -> SimpleTable:
        """Writes a Delta table, by path or by name, in one commit. By default it must be new."""
        return self._change("write_delta", locals())

    def remove_table(self) -> None:
        """Removes the table from the database."""
        self._call("remove_table", {})
