"""Small files from pyarrow, with each kind of page that the decoder takes."""

import io
import itertools
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

COLUMNS = [
    [i * i % 101 if i % 5 else None for i in range(300)],
    ["é" + "ab" * (i % 40) if i % 7 else None for i in range(150)],
    [i % 3 == 0 if i % 9 else None for i in range(100)],
    [Decimal(i // 20) for i in range(100)],
]


def seeds():
    choices = itertools.product(COLUMNS, ["none", "snappy"], ["1.0", "2.0"], [True, False])
    for values, codec, version, coded in choices:
        out = io.BytesIO()
        pq.write_table(
            pa.table({"x": values}),
            out,
            compression=codec,
            data_page_version=version,
            use_dictionary=coded,
            write_statistics=False,
            store_schema=False,
            max_rows_per_page=90,
        )
        yield out.getvalue()
