"""The functions of the `databricks` dialect, beside DuckDB's nearest.

Every result goes into a checksum. The files are not compressed, since unpacking them would take
both contenders longer than most of the functions do.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import LAKELET, Case, Contender, Data, lakelet_sql, peer
from peers import duckdb_sql, from_cold, quoted

Calls = list[tuple[str, ...]]

WORDS = "['north', 'harbour', 'Elm', 'station', 'Köln', 'old', 'market', 'BRIDGE', 'way', 'park']"


def word(seed: int) -> str:
    return f"{WORDS}[1 + (hash(i, {seed}) % 10)::INT]"


MOMENT = "make_timestamp((1.4e15 + hash(i, 1) % 400000000000000)::BIGINT)"
AMOUNT = "((hash(i, 2) % 10000000)::BIGINT * 0.01)::DECIMAL(12, 2)"
EMAIL = f"{word(3)} || '.' || hash(i, 4) % 1000000 || '@' || {word(5)} || '.example'"
MEMBERS = f"""'user', json_object('email', {EMAIL}, 'age', hash(i, 14) % 90),
    'tags', [{word(15)}, {word(16)}], 'paid', i % 3 = 0"""

# The columns of each file.
INPUTS = {
    "times": f"""{MOMENT}::TIMESTAMPTZ AS moment, {MOMENT} AS clock, {MOMENT}::DATE AS day,
        DATE '1950-01-01' + (hash(i, 6) % 20000)::INT AS born, (hash(i, 7) % 400)::INT AS n""",
    "written-times": f"""strftime({MOMENT}, '%d/%m/%Y %H:%M:%S') AS european,
        strftime({MOMENT}, '%b %-d, %Y %-I:%M %p') AS american,
        strftime({MOMENT}, '%Y-%m-%d %H:%M:%S') AS iso""",
    "texts": f"""{EMAIL} AS email, {word(8)} || ' ' || hash(i, 9) % 50 AS shop,
        ' ' || hash(i, 10) % 9999 || ' ' || {word(11)} || ' ' || {word(12)} || ', ' ||
        hash(i, 13) % 99999 || '  ' AS address""",
    "documents": f"json_object('id', i, {MEMBERS})::VARCHAR AS doc",
    "unlike-documents": f"json_object('k' || hash(i, 20) % 1000, i, {MEMBERS})::VARCHAR AS doc",
    "numbers": f"""{AMOUNT} AS amount, ((1 + hash(i, 17) % 9999) * 0.001)::DECIMAL(6, 3) AS rate,
        (hash(i, 18) % 1000000000) / 997 AS measure, {AMOUNT}::VARCHAR AS written,
        (hash(i, 19) % 100000000)::VARCHAR AS digits""",
}

PATH = "'$.user.email'"
EXTRACTED = f"json_extract_string(doc, {PATH})"
SCHEMA = "id BIGINT, user STRUCT<email: STRING, age: INT>, tags ARRAY<STRING>"
STRUCTURE = """{"id": "BIGINT", "user": {"email": "VARCHAR", "age": "INT"}, "tags": ["VARCHAR"]}"""

# A case's file, and its calls: ours and DuckDB's, or one that serves both.
CALLS: dict[str, tuple[str, Calls]] = {
    "no-function": ("texts", [("email",)]),
    "date-format": (
        "times",
        [
            (
                "date_format(clock, 'yyyy-MM-dd HH:mm')",
                "strftime(clock, '%Y-%m-%d %H:%M')",
            ),
            ("date_format(day, 'EEE d MMMM yyyy')", "strftime(day, '%a %-d %B %Y')"),
        ],
    ),
    "date-parse": (
        "written-times",
        [
            (
                "to_timestamp_ntz(european, 'dd/MM/yyyy HH:mm:ss')",
                "strptime(european, '%d/%m/%Y %H:%M:%S')",
            ),
            (
                "to_timestamp_ntz(american, 'MMM d, yyyy h:mm a')",
                "strptime(american, '%b %-d, %Y %-I:%M %p')",
            ),
            ("CAST(iso AS TIMESTAMP_NTZ)", "CAST(iso AS TIMESTAMP)"),
        ],
    ),
    "date-arithmetic": (
        "times",
        [
            ("date_add(day, n)", "day + n"),
            ("datediff(day, born)", "(day - born)::INT"),
            ("add_months(day, n)", "(day + to_months(n))::DATE"),
            ("last_day(born)",),
            ("trunc(born, 'quarter')", "date_trunc('quarter', born)::DATE"),
            ("dayofweek(born)", "(dayofweek(born) + 1)::INT"),
        ],
    ),
    "time-zones": (
        "times",
        [
            ("from_utc_timestamp(moment, 'Europe/Paris')", "timezone('Europe/Paris', moment)"),
            ("date_trunc('hour', moment)",),
        ],
    ),
    "regex-match": (
        "texts",
        [
            (
                r"email RLIKE '^[a-z]+\\.\\d{6}@(old|park)'",
                r"regexp_matches(email, '^[a-z]+\.\d{6}@(old|park)')",
            )
        ],
    ),
    "regex-extract": ("texts", [("regexp_extract(email, '([0-9]+)@([^.]+)', 2)",)]),
    "regex-replace": (
        "texts",
        [("regexp_replace(address, '[0-9]+', '#')", "regexp_replace(address, '[0-9]+', '#', 'g')")],
    ),
    "split": (
        "texts",
        [
            ("split(email, '[.@]')", "regexp_split_to_array(email, '[.@]')"),
            ("split(address, ',')", "string_split(address, ',')"),
        ],
    ),
    "json-path": ("documents", [(f"get_json_object(doc, {PATH})", EXTRACTED)]),
    "json-path-unlike": ("unlike-documents", [(f"get_json_object(doc, {PATH})", EXTRACTED)]),
    "variant-path": ("documents", [(f"variant_get(parse_json(doc), {PATH}, 'string')", EXTRACTED)]),
    "from-json": ("documents", [(f"from_json(doc, '{SCHEMA}')", f"from_json(doc, '{STRUCTURE}')")]),
    "to-json": (
        "texts",
        [
            (
                "to_json(named_struct('to', email, 'at', address))",
                "to_json({'to': email, 'at': address})",
            )
        ],
    ),
    "md5": ("texts", [("md5(email)",)]),
    "sha1": ("texts", [("sha1(email)",)]),
    "sha256": ("texts", [("sha2(email, 256)", "sha256(email)")]),
    "encodings": ("texts", [("hex(email)",), ("base64(email)", "base64(encode(email))")]),
    "strings": (
        "texts",
        [
            ("upper(email)",),
            ("trim(address)",),
            ("substring(email, 3, 14)",),
            ("replace(address, ', ', '/')",),
            ("split_part(email, '@', 2)",),
            ("lpad(email, 40, '.')",),
            ("concat_ws('; ', email, address)",),
            ("instr(email, '@')", "instr(email, '@')::INT"),
        ],
    ),
    "repeated-strings": ("texts", [("regexp_replace(upper(shop), ' .*', '')",)]),
    "text-to-number": (
        "numbers",
        [
            ("CAST(digits AS INT)",),
            ("CAST(written AS DOUBLE)",),
            ("CAST(written AS DECIMAL(12, 2))",),
        ],
    ),
    "number-to-text": ("numbers", [("CAST(amount AS STRING)",), ("CAST(measure AS STRING)",)]),
    "decimals": (
        "numbers",
        [
            ("round(amount * rate, 2)",),
            ("round(measure, 2)",),
            ("CAST(measure AS DECIMAL(12, 3))",),
            ("CAST(amount AS DECIMAL(10, 1))",),
            ("amount % rate",),
        ],
    ),
}


def input_file(data: Data, name: str, rows: int) -> Path:
    query = f"SELECT {INPUTS[name]} FROM range({rows}) AS numbers(i)"
    sql = f"SET TimeZone = 'UTC'; COPY ({query}) TO {{path}} (COMPRESSION uncompressed)"
    return data.cached(
        f"{name}-{rows}.parquet",
        lambda path: peer(duckdb_sql, sql.replace("{path}", quoted(path)))(),
    )


def queries(source: Path, calls: Calls) -> tuple[str, str]:
    ours = (f"duckdb.bit_xor(duckdb.hash({call[0]})) AS c{i}" for i, call in enumerate(calls))
    theirs = (f"bit_xor(hash({call[-1]}))" for call in calls)
    table = f"read_parquet({quoted(source)})"
    return f"SELECT {', '.join(ours)} FROM {table}", f"SELECT {', '.join(theirs)} FROM {table}"


def contenders(data: Data, rows: int, name: str, calls: Calls) -> dict[str, Contender]:
    ours, theirs = queries(input_file(data, name, rows), calls)
    return {
        LAKELET: lakelet_sql(ours, "--dialect", "databricks"),
        "DuckDB": peer(duckdb_sql, theirs),
    }


def small_contenders(data: Data, name: str, calls: Calls) -> dict[str, Contender]:
    """Over 1,000 rows the start is nearly all, so DuckDB's is counted too."""
    ours, theirs = queries(input_file(data, name, 1000), calls)
    return {
        LAKELET: lakelet_sql(ours, "--dialect", "databricks"),
        "DuckDB": peer(from_cold, duckdb_sql, theirs),
    }


def cases(data: Data) -> Iterator[Case]:
    for case, (name, calls) in CALLS.items():
        yield Case(case, partial(contenders, data, data.rows(10**7), name, calls))
    for case in ("date-parse", "json-path", "strings"):
        yield Case(f"{case}-small", partial(small_contenders, data, *CALLS[case]))
