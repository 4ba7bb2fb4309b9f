"""What each verb gives. Importing these files fills `CASES`."""

from cases import analysis_and_files, output, rows_and_columns, text_and_shape  # noqa: F401
from cases.tables import CASES, DATA, OTHERS

__all__ = ["CASES", "DATA", "OTHERS"]
