"""A column of each type that Arrow can write to Parquet."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa

MOMENT = dt.datetime(2024, 5, 6, 18, 30)
TENSOR = pa.fixed_shape_tensor(pa.int8(), [1, 2], dim_names=["x", "y"], permutation=[1, 0])

SAMPLES = [
    (pa.null(), None),
    (pa.bool_(), True),
    *((pa.type_for_alias(f"{u}int{bits}"), 7) for u in ("", "u") for bits in (8, 16, 32, 64)),
    *((real, 1.5) for real in (pa.float16(), pa.float32(), pa.float64())),
    *((text, "café") for text in (pa.string(), pa.large_string(), pa.string_view())),
    *((raw, b"\0\xff") for raw in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(2))),
    (pa.date32(), MOMENT.date()),
    (pa.date64(), MOMENT.date()),
    *((pa.time32(unit), MOMENT.time()) for unit in ("s", "ms")),
    *((pa.time64(unit), MOMENT.time()) for unit in ("us", "ns")),
    *((pa.timestamp(unit), MOMENT) for unit in ("s", "ms", "us", "ns")),
    *((pa.timestamp("s", zone), MOMENT) for zone in ("UTC", "Europe/Paris", "+01:00")),
    *((pa.duration(unit), 5) for unit in ("s", "ms", "us", "ns")),
    (pa.decimal32(4, 1), Decimal("-1.5")),
    (pa.decimal64(12, 2), Decimal("1.25")),
    (pa.decimal128(30, 0), Decimal(10**25)),
    (pa.decimal256(4, 1), Decimal("1.5")),
    (pa.decimal256(50, 1), Decimal("1.5")),
    (pa.dictionary(pa.int8(), pa.string()), "a"),
    (pa.dictionary(pa.int32(), pa.large_string(), ordered=True), "a"),
    (pa.dictionary(pa.int16(), pa.binary()), b"a"),
    (pa.dictionary(pa.int8(), pa.int64()), 3),
    (pa.list_(pa.int8()), [1, None]),
    (pa.list_(pa.field("item", pa.int8(), nullable=False)), [1]),
    (pa.large_list(pa.large_string()), ["a"]),
    (pa.list_(pa.int8(), 2), [1, 2]),
    (pa.list_view(pa.int8()), [1]),
    (pa.large_list_view(pa.int8()), [1]),
    (pa.list_(pa.list_(pa.duration("s"))), [[1], []]),
    (pa.map_(pa.string(), pa.large_string()), [("k", "v")]),
    (pa.map_(pa.large_string(), pa.int8(), keys_sorted=True), [("k", 1)]),
    (pa.list_(pa.map_(pa.string(), pa.list_(pa.int8()))), [[("k", [1])]]),
    (pa.struct([pa.field("a b", pa.large_string(), nullable=False)]), {"a b": "x"}),
    (pa.struct([("s", pa.struct([("t", pa.timestamp("us", "Asia/Tokyo"))]))]), {"s": None}),
    (pa.uuid(), bytes(range(16))),
    (pa.json_(), "{}"),
    (pa.json_(pa.large_string()), "[]"),
    (pa.bool8(), 1),
    (TENSOR, [1, 2]),
    (pa.opaque(pa.int8(), "point", "acme"), 1),
]


def column(data_type, value):
    if isinstance(data_type, pa.BaseExtensionType):
        return pa.ExtensionArray.from_storage(data_type, column(data_type.storage_type, value))
    return pa.array([value] * 2, data_type)


def sample_table():
    """Two rows of each sample."""
    return pa.table({f"c{n}": column(*sample) for n, sample in enumerate(SAMPLES)})
