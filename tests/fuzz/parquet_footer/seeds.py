"""Small footers of every type from pyarrow, and those of the corpus if it is here."""

import io
import os
from pathlib import Path

import pyarrow.parquet as pq
from arrow_samples import sample_table


def marked(before, file):
    """The footer of `file` in the form that the target completes, after `before`."""
    length = int.from_bytes(file[-8:-4], "little")
    return before.ljust(len(file) - length) + b"FOOTER" + file[-8 - length : -8]


def seeds():
    samples = sample_table()
    for first in range(0, samples.num_columns, 2):
        table = samples.select(samples.column_names[first : first + 2])
        out = io.BytesIO()
        pq.write_table(table, out, row_group_size=1 + first % 4, store_schema=first % 8 == 0)
        yield marked(table.schema.serialize().to_pybytes(), out.getvalue())
    if corpus := os.environ.get("LAKELET_CORPUS"):
        for path in sorted(Path(corpus, "parquet/data").rglob("*.parquet*")):
            if path.stat().st_size < 20_000:
                yield path.read_bytes()
                yield marked(b"", path.read_bytes())
