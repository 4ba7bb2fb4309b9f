"""Changing texts."""

from __future__ import annotations

from lakelet._table.base import TableBase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    from lakelet._table import SimpleTable
    from lakelet._types import Names, Similarity


class Text(TableBase):
    def trim(
        self,
        columns: Names,
        *,
        character: str | None = None,
        method: Literal["trim", "leftTrim", "rightTrim"] = "trim",
    ) -> SimpleTable:
        """Removes white space, or any of the characters given, from the ends of texts."""
        return self._change("trim", locals())

    def lower(self, columns: Names) -> SimpleTable:
        """Puts texts in lower case."""
        return self._change("lower", locals())

    def upper(self, columns: Names) -> SimpleTable:
        """Puts texts in upper case."""
        return self._change("upper", locals())

    def capitalize(self, columns: Names) -> SimpleTable:
        """Puts the first letter of each text in upper case, and the rest in lower case."""
        return self._change("capitalize", locals())

    def replace(
        self,
        columns: Names,
        strings: Mapping[str, str],
        *,
        entire_string: bool = False,
        regex: bool = False,
    ) -> SimpleTable:
        """Replaces each key with its value, in turn, in these columns or in "all" that are text."""
        return self._change("replace", locals())

    def pad(
        self,
        columns: Names,
        length: int,
        *,
        method: Literal["left", "right"] = "left",
        char: str | None = None,
    ) -> SimpleTable:
        """Pads texts to a length, with zeros on the left by default. A longer text is an error."""
        return self._change("pad", locals())

    def truncate(self, column: str, length: int) -> SimpleTable:
        """Cuts texts to at most this many characters."""
        return self._change("truncate", locals())

    def left(self, column: str, length: int) -> SimpleTable:
        """Keeps the first characters of each text."""
        return self._change("left", locals())

    def right(self, column: str, length: int) -> SimpleTable:
        """Keeps the last characters of each text."""
        return self._change("right", locals())

    def split_extract(
        self, column: str, separator: str, index: int, new_column: str
    ) -> SimpleTable:
        """Splits a text and takes one part, counting from 0. A missing part is empty."""
        return self._change("split_extract", locals())

    def split_spread(
        self, column: str, separator: str, new_columns: Sequence[str], *, no_check: bool = False
    ) -> SimpleTable:
        """Splits a text into columns. More parts than columns are an error, unless `no_check` is
        set.
        """
        return self._change("split_spread", locals())

    def concatenate(
        self, columns: Sequence[str], new_column: str, *, separator: str | None = None
    ) -> SimpleTable:
        """Joins the values of columns into one text, leaving out NULLs."""
        return self._change("concatenate", locals())

    def concatenate_row(self, columns: Sequence[str], new_column: str) -> SimpleTable:
        """Joins texts as paragraphs, each under its column's name. NULL becomes "Unknown"."""
        return self._change("concatenate_row", locals())

    def normalize_string(
        self, column: str, new_column: str, *, strip_punctuation: bool = True
    ) -> SimpleTable:
        """Puts text in lower case, without accents, extra spaces or, by default, punctuation."""
        return self._change("normalize_string", locals())

    def fuzzy_clean(
        self,
        column: str,
        new_column: str,
        threshold: float,
        *,
        method: Similarity = "ratio",
        keep: Literal[
            "mostCommon", "longestString", "shortestString", "mostCentral", "maxScore"
        ] = "mostCommon",
        pre_filter_prefix_len: int | None = None,
    ) -> SimpleTable:
        """Gives texts that are linked by a similarity of at least `threshold`, from 0 to 100,
        one spelling.
        """
        return self._change("fuzzy_clean", locals())
