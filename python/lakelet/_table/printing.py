"""Printing, and charts."""

from __future__ import annotations

from lakelet._table.base import TableBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any, Literal

    from lakelet._types import File


class Svg(str):
    """The text of an SVG picture, which a notebook shows as the picture."""

    __slots__ = ()

    def _repr_svg_(self) -> str:
        return str(self)


class Printing(TableBase):
    def log_table(
        self,
        nb_rows_to_log: int | Literal["all"] | None = None,
        *,
        types: bool | None = None,
        conditions: str | None = None,
    ) -> None:
        """Prints the table's name, its first rows and how many it has."""
        self._call("log_table", locals())

    def log_bottom(self, count: int | None = None, *, original_order: bool = False) -> None:
        """Prints the last rows, the very last first unless `original_order` is set."""
        self._call("log_bottom", locals())

    def _repr_html_(self) -> str:
        return str(self._call("to_html", {}).value)

    def _chart(self, verb: str, variables: Mapping[str, Any]) -> Any:
        """If there are functions to make labels, the engine is first asked what to give them."""
        formats = {name: value for name, value in variables.items() if callable(value)}
        if not formats:
            return self._call(verb, variables).value
        calls = self._call(verb, {**variables, **dict.fromkeys(formats, True)}).value
        labels = {
            name: [str(label(*each)) for each in calls[name]] for name, label in formats.items()
        }
        return self._call(verb, {**variables, **labels}).value

    def log_line_chart(
        self,
        x: str,
        y: str,
        *,
        width: int | None = None,
        height: int | None = None,
        format_x: Callable[[Any], str] | None = None,
        format_y: Callable[[float], str] | None = None,
        small_multiples: str | None = None,
        small_multiples_per_row: int = 3,
        fixed_scales: bool = False,
    ) -> None:
        """Prints a line of `y` against `x`, a number or a date."""
        self._chart("log_line_chart", locals())

    def get_line_chart(
        self,
        x: str,
        y: str,
        *,
        width: int | None = None,
        height: int | None = None,
        format_x: Callable[[Any], str] | None = None,
        format_y: Callable[[float], str] | None = None,
        small_multiples: str | None = None,
        small_multiples_per_row: int = 3,
        fixed_scales: bool = False,
        file: File | None = None,
    ) -> Svg:
        """The same as SVG, sized in pixels. It is also written to `file`, if there is one."""
        return Svg(self._chart("get_line_chart", locals()))

    def log_dot_chart(
        self,
        x: str,
        y: str,
        *,
        width: int | None = None,
        height: int | None = None,
        format_x: Callable[[Any], str] | None = None,
        format_y: Callable[[float], str] | None = None,
        small_multiples: str | None = None,
        small_multiples_per_row: int = 3,
        fixed_scales: bool = False,
    ) -> None:
        """Prints a dot for each row, of `y` against `x`, a number or a date."""
        self._chart("log_dot_chart", locals())

    def get_dot_chart(
        self,
        x: str,
        y: str,
        *,
        width: int | None = None,
        height: int | None = None,
        format_x: Callable[[Any], str] | None = None,
        format_y: Callable[[float], str] | None = None,
        small_multiples: str | None = None,
        small_multiples_per_row: int = 3,
        fixed_scales: bool = False,
        file: File | None = None,
    ) -> Svg:
        """The same as SVG, sized in pixels. It is also written to `file`, if there is one."""
        return Svg(self._chart("get_dot_chart", locals()))

    def log_bar_chart(
        self,
        labels: str,
        values: str,
        *,
        width: int | None = None,
        compact: bool = False,
        show_percentages: bool = False,
        show_total: bool = False,
        total_label: str = "Total",
        format_labels: Callable[[str], str] | None = None,
        format_values: Callable[[float], str] | None = None,
    ) -> None:
        """Prints a bar for each row."""
        self._chart("log_bar_chart", locals())

    def get_bar_chart(
        self,
        labels: str,
        values: str,
        *,
        width: int | None = None,
        compact: bool = False,
        show_percentages: bool = False,
        show_total: bool = False,
        total_label: str = "Total",
        format_labels: Callable[[str], str] | None = None,
        format_values: Callable[[float], str] | None = None,
        height: int | None = None,
        file: File | None = None,
    ) -> Svg:
        """The same as SVG, sized in pixels. It is also written to `file`, if there is one."""
        return Svg(self._chart("get_bar_chart", locals()))

    def log_histogram(
        self,
        values: str,
        *,
        bins: int = 10,
        width: int | None = None,
        compact: bool = False,
        format_labels: Callable[[float, float], str] | None = None,
    ) -> None:
        """Prints how many values fall in each of some equal bins."""
        self._chart("log_histogram", locals())

    def get_histogram(
        self,
        values: str,
        *,
        bins: int = 10,
        width: int | None = None,
        compact: bool = False,
        format_labels: Callable[[float, float], str] | None = None,
        height: int | None = None,
        file: File | None = None,
    ) -> Svg:
        """The same as SVG, sized in pixels. It is also written to `file`, if there is one."""
        return Svg(self._chart("get_histogram", locals()))

    def log_description(self) -> None:
        """Prints each column's type, and its counts of values, distinct values and NULLs."""
        self._call("log_description", {})

    def log_types(self) -> None:
        """Prints each column's type."""
        self._call("log_types", {})

    def log_columns(self, *, types: bool = False) -> None:
        """Prints the names of the columns."""
        self._call("log_columns", locals())

    def log_nb_rows(self) -> None:
        """Prints the number of rows."""
        self._call("log_nb_rows", {})

    def log_uniques(self, column: str, *, stringify: bool = False) -> None:
        """Prints all of a column's distinct values."""
        self._call("log_uniques", locals())

    def log_extent(self, column: str) -> None:
        """Prints a column's least and greatest values."""
        self._call("log_extent", locals())
