"""Random Arrow columns of the types that a Delta table has."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

INTEGERS = [pa.int8(), pa.int16(), pa.int32(), pa.int64()]
DECIMALS = [pa.decimal128(digits, 2) for digits in (4, 9, 18, 19, 38)]
TIMES = [pa.date32(), pa.timestamp("us"), pa.timestamp("us", "UTC")]
LEAVES = [*INTEGERS, *DECIMALS, *TIMES, pa.bool_(), pa.float32(), pa.float64()]
LEAVES += [pa.string(), pa.binary()]


def leaf_value(kind, rng):
    if kind in INTEGERS:
        return rng.getrandbits(kind.bit_width) - 2 ** (kind.bit_width - 1)
    if kind in DECIMALS:
        return Decimal(f"{rng.randrange(1 - 10**kind.precision, 10**kind.precision)}e-2")
    if kind == pa.date32():
        return date(1970, 1, 1) + timedelta(rng.randrange(-700_000, 700_000))
    if kind in TIMES:
        epoch = datetime(1970, 1, 1, tzinfo=kind.tz and timezone.utc)
        return epoch + timedelta(microseconds=rng.randrange(-(2**55), 2**55))
    if kind == pa.bool_():
        return rng.random() < 0.5
    if pa.types.is_floating(kind):
        return rng.uniform(-1e6, 1e6)
    if kind == pa.binary():
        return rng.randbytes(rng.randrange(20))
    return "".join(rng.choices("ab é😀", k=rng.randrange(20)))


def value(kind, rng, nulls):
    if rng.random() < nulls:
        return None
    size = rng.choice([0, 1, 1, 2, 5])
    if pa.types.is_map(kind):
        return [(f"k{i}", value(kind.item_type, rng, nulls)) for i in range(size)]
    if pa.types.is_list(kind):
        return [value(kind.value_type, rng, nulls) for _ in range(size)]
    if pa.types.is_struct(kind):
        return {field.name: value(field.type, rng, nulls) for field in kind}
    return leaf_value(kind, rng)


def nested_type(rng, depth):
    if depth == 0:
        return rng.choice(LEAVES)
    first, second = nested_type(rng, depth - 1), nested_type(rng, rng.randrange(depth))
    pair = pa.struct({"a": first, "b": second})
    return rng.choice([pa.list_(first), pa.map_(pa.string(), first), pair])


def column(kind, rng, rows):
    """Draws from few or many values, at random or in runs, so that every encoding is used."""
    nulls = rng.choice([0, 0, 0.2, 0.95])
    pool = pa.array([value(kind, rng, nulls) for _ in range(rng.choice([1, 3, 300, 3000]))], kind)
    run = rng.choice([1, 1, 7, 40])
    picks = pa.array(rng.choices(range(len(pool)), k=rows // run + 1))
    return pool.take(picks.take(pc.divide(pa.arange(0, rows), run)))
