"""The tables that cases start from. The rows of each are out of order, and some have NULLs."""

from datetime import date

from script import Case

N = None
BIG = 2**53 + 1
MAY = [date(2024, 5, day) for day in range(1, 8)]

DATA = {
    "people": {
        "name VARCHAR": ["Cy", "Al", N, "Bo", "Di"],
        "team VARCHAR": ["b", "a", "a", "b", "a"],
        "age BIGINT": [30, 10, 20, N, 10],
    },
    "days": {
        "day DATE": [MAY[3], MAY[0], N, MAY[1]],
        "x DOUBLE": [1.5, 1.1, N, -2.25],
        "n BIGINT": [4, 1, 3, 2],
    },
    "texts": {"s VARCHAR": [" Éa, b\t", "", N, "NULL", "x,y,z"]},
    "amounts": {"s VARCHAR": ["1,250", "3,50", N, "0,500", "-1,234,567.5", "7"]},
    "gaps": {"g VARCHAR": [*"abaaba"], "at INT": [0, 0, 1, 4, 1, 5], "v INT": [1, 5, N, 9, N, N]},
    "cities": {"city VARCHAR": ["Montreal", "Toronto", N, "Montréal", "Montreal", "Torontoo"]},
    "large": {"id BIGINT": [BIG, 1, N], "x DOUBLE": [0.5, N, 2.0]},
    "odd": {"""it's "a" VARCHAR""": ["'; DROP TABLE t; --", "<b>\x1b"], "__proto__ INT": [2, 1]},
}
OTHERS = {
    "teams": {"team VARCHAR": ["c", "a", N], "floor INT": [3, 1, 0]},
    "more": {"age BIGINT": [7], "team VARCHAR": ["c"], "name VARCHAR": ["Ed"]},
    "towns": {"town VARCHAR": ["Toronto", "Montreal QC"]},
}

CASES = {}


def case(*steps, gives, name="", **options):
    name = "-".join([*(step[0] for step in steps), name]).strip("-")
    assert name not in CASES, name
    CASES[name] = Case(list(steps), gives, **options)


def rows(*places, data="people"):
    return {key.rpartition(" ")[0]: [each[at] for at in places] for key, each in DATA[data].items()}


def added(**columns):
    return {...: ..., **columns}
