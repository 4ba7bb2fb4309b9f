"""Seeded calls of every function, cast and operator, with awkward values.

The signatures are those that DESCRIBE FUNCTION gives in the `databricks` dialect.
"""

import random
import re


def pool(text):
    return [value.strip() for value in text.split("¦")]


VALUES = {
    "boolean": pool("true ¦ false"),
    "tinyint": pool("0Y ¦ 7Y ¦ -128Y ¦ 127Y"),
    "smallint": pool("300S ¦ -32768S ¦ 32767S"),
    "int": pool("0 ¦ 1 ¦ 1 ¦ 2 ¦ 2 ¦ 3 ¦ -1 ¦ -2 ¦ 5 ¦ 10 ¦ 12 ¦ 31 ¦ -7 ¦ 59"),
    "wide int": pool("2147483647 ¦ -2147483648 ¦ 1000000"),
    "bigint": pool("0L ¦ 5L ¦ -3L ¦ 1710064800L ¦ 9223372036854775807L ¦ -9223372036854775808L"),
    "float": pool("0F ¦ 1.5F ¦ -0.1F ¦ 16777217F ¦ float('nan') ¦ float('-inf')"),
    "double": pool(
        "0D ¦ -0.0D ¦ 0.5D ¦ 2.5D ¦ -1.005D ¦ 0.285D ¦ 1D ¦ -1D ¦ 1234567.891D ¦ 1e7 ¦ 1e-4 ¦ "
        "1e300 ¦ double('nan') ¦ double('inf')"
    ),
    "exact": pool(
        "0.0 ¦ 2.5 ¦ -2.7 ¦ 1.10 ¦ 0.005 ¦ 59.999999 ¦ 12345.678 ¦ -99999999.99 ¦ "
        "12345678901234567890.123456789 ¦ 99999999999999999999999999999999999999 ¦ "
        "CAST(1.5 AS DECIMAL(38,18))"
    ),
    "string": pool(
        "'' ¦ ' ' ¦ 'a' ¦ 'b' ¦ ',' ¦ 'abc' ¦ 'a,b,,c' ¦ ' Hello  wORLD ' ¦ 'straße' ¦ 'ΟΔΟΣ é' ¦ "
        "'日本語' ¦ 'a😀b' ¦ 'aaa' ¦ '12' ¦ 'a\\tb\\n' ¦ 'it''s \"x\"'"
    ),
    "convertible": pool(
        "'1' ¦ ' -12 ' ¦ '+7' ¦ '2.7' ¦ '1e3' ¦ '1d' ¦ '.5' ¦ '300' ¦ 'NaN' ¦ '-inf' ¦ "
        "'yes' ¦ 'F' ¦ '2024' ¦ '2024-2-9' ¦ '2023-02-29' ¦ '2024-03-10 02:30' ¦ "
        "'2024-01-31T23:59:59.1234567Z' ¦ '2024-11-03 01:30:00 Europe/Paris' ¦ "
        "'2024-01-01 10:00:00+5:30' ¦ '20240101' ¦ '1-2' ¦ "
        "'1 02:03:04' ¦ '' ¦ 'x'"
    ),
    "binary": pool("x'' ¦ x'00' ¦ x'616263' ¦ x'C3A9' ¦ x'0102030405'"),
    "date": pool(
        "DATE'2024-01-31' ¦ DATE'2024-02-29' ¦ DATE'2023-02-28' ¦ DATE'2021-01-03' ¦ "
        "DATE'2024-12-30' ¦ DATE'1969-12-31' ¦ DATE'0001-01-01' ¦ DATE'2024-03-10'"
    ),
    "timestamp": pool(
        "TIMESTAMP'2024-03-10 02:30:00' ¦ TIMESTAMP'2024-03-09 12:00:00' ¦ "
        "TIMESTAMP'2024-11-03 01:30:00' ¦ TIMESTAMP'2024-11-03 09:30:00Z' ¦ "
        "TIMESTAMP'2024-01-31 23:59:59.999999' ¦ TIMESTAMP'1969-12-31 23:59:58.5Z' ¦ "
        "TIMESTAMP'2024-02-29 00:00:00' ¦ TIMESTAMP'2300-07-01 12:05:06.07'"
    ),
    "timestamp_ntz": pool(
        "TIMESTAMP_NTZ'2024-03-10 02:30:00' ¦ TIMESTAMP_NTZ'1969-12-31 23:59:59.5'"
    ),
    "time": pool("TIME'02:30:00' ¦ TIME'23:59:59.5'"),
    "months": pool("INTERVAL 1 MONTH ¦ INTERVAL -1 YEAR ¦ INTERVAL '1-2' YEAR TO MONTH"),
    "micros": pool(
        "INTERVAL 1 DAY ¦ INTERVAL -36 HOURS ¦ INTERVAL 90 MINUTES ¦ INTERVAL 1.5 SECONDS ¦ "
        "INTERVAL '1 02:03:04.5' DAY TO SECOND"
    ),
    "array": pool(
        "array(1, 2, 3) ¦ array(3, NULL, 1, 3) ¦ array(2) ¦ CAST(array() AS ARRAY<INT>) ¦ "
        "array('b', '', 'é', NULL, 'b') ¦ array(1.5D, double('nan'), 1D) ¦ "
        "array(array(1), array(2, NULL)) ¦ array(named_struct('a', 1, 'b', 'x'))"
    ),
    "array<T>": pool("array(1, 2, 3) ¦ array(3, NULL, 1, 3) ¦ array(2L) ¦ array() ¦ array(1.5, 2)"),
    "array<string>": pool("array('a', NULL, '') ¦ array('é', 'b') ¦ array(1, 2)"),
    "array<float>": pool("array(1F, 2F) ¦ array(-0.5F, 0F)"),
    "map": pool("map('a', 1, 'b', NULL) ¦ map('c', 2) ¦ map(1, 'x', 2, 'y') ¦ map()"),
    "struct": pool(
        "named_struct('a', 1, 'b', 'x,y') ¦ named_struct('a', NULL, 'b', '') ¦ "
        "struct(1e7, DATE'2024-01-31', TIMESTAMP'2024-01-31 01:02:03.4', 1.50)"
    ),
    "variant": pool(
        """parse_json('{"b":[1,2.50,null],"a":"x"}') ¦ parse_json('null') ¦ parse_json('1e2') ¦
        parse_json('"12"') ¦ parse_json('[true]')"""
    ),
    "lambda1": pool("x -> x IS NULL ¦ x -> x > 1"),
    "lambda2": pool("(x, y) -> y > 1 ¦ (x, y) -> x + y"),
    "lambda3": pool("(k, x, y) -> coalesce(x, y)"),
    "pattern": pool(
        "'yyyy-MM-dd' ¦ 'yyyyMMdd' ¦ 'd/M/yy' ¦ 'yyyy-MM-dd HH:mm:ss' ¦ 'MMM d, yyyy h:mm a' ¦ "
        "\"yyyy-MM-dd'T'HH:mm:ss[.SSS]XXX\" ¦ 'EEEE D Q MMMM' ¦ 'kk KK SSSSSS Z x O' ¦ "
        "'YYYY' ¦ 'yyyy-MM'"
    ),
    "dated": pool(
        "'2024-02-29' ¦ '2023-02-29' ¦ '20240131' ¦ '1/2/24' ¦ '2024-03-10 02:30:00' ¦ '2024-2' ¦ "
        "'feb 9, 2024 12:05 am' ¦ '2024-01-31T23:59:59.5+01:00' ¦ '2024-01-31T23:59:59Z' ¦ ''"
    ),
    "zone": pool(
        "'UTC' ¦ 'America/New_York' ¦ 'Asia/Kolkata' ¦ 'PST' ¦ '-08:00' ¦ 'GMT+1' ¦ 'Mars'"
    ),
    "unit": pool(
        "'YEAR' ¦ 'quarter' ¦ 'MM' ¦ 'month' ¦ 'week' ¦ 'day' ¦ 'hour' ¦ 'second' ¦ 'dow' ¦ 'doy'"
    ),
    "keyword": pool("YEAR ¦ QUARTER ¦ MONTH ¦ WEEK ¦ DAY ¦ HOUR ¦ MINUTE ¦ MILLISECOND"),
    "regex": pool(
        r"'' ¦ ',' ¦ 'a*' ¦ '(a)(b)?' ¦ '\\s+' ¦ '(\\w)(?=b)' ¦ '^(.)' ¦ '(.)$' ¦ "
        r"'([^a-c&&[^ ]])' ¦ '(\\p{L}+)' ¦ '\\b' ¦ '(?i)(HELLO)' ¦ '(' ¦ '|'"
    ),
    "replacement": pool(r"'' ¦ '-' ¦ '<$0>' ¦ '$1$1' ¦ '\\$'"),
    "like": pool(r"'%' ¦ 'a%' ¦ '_' ¦ '%B%' ¦ 'a_b' ¦ 'a\\_' ¦ '___' ¦ '%\\%'"),
    "json": pool(
        r"""'{"a":1,"b":{"c":[1.10,"x",null]}}' ¦ '{"a": "é\\n", "b": [ 1, 2 ]}' ¦
        '[{"a":1},{"a":2.5}]' ¦ '{"a":null}' ¦ '{"a":' ¦ '' ¦ '[]' ¦ '1' ¦ "{'a':true}" """
    ),
    "path": pool(
        "'$' ¦ '$.a' ¦ '$.b' ¦ '$.b.c[0]' ¦ '$.b[1]' ¦ '$[*].a' ¦ '$.b.c[*]' ¦ \"$['a']\" ¦ 'a'"
    ),
    "schema": pool(
        "'a INT, b STRING' ¦ 'a STRING, b ARRAY<BIGINT>' ¦ 'ARRAY<STRUCT<a:DOUBLE>>' ¦ "
        "'MAP<STRING,STRING>' ¦ 'a BOOLEAN'"
    ),
    "digits": pool(
        "'999' ¦ '000.00' ¦ '99,999.999' ¦ 'S$99.9' ¦ '9.99MI' ¦ '99999.999PR' ¦ 'S999.99'"
    ),
    "numeral": pool("'12' ¦ '012.50' ¦ '12,345.6' ¦ '-$2.5' ¦ '1.25-' ¦ '<3.1>' ¦ '+1.5'"),
    "printf": pool("'%s' ¦ '%5d|' ¦ '%-6s|' ¦ '%08.2f' ¦ '%,d %%' ¦ '%x' ¦ '%e' ¦ '%1$s %1$s'"),
    "charset": pool("'utf-8' ¦ 'UTF-16' ¦ 'us-ascii' ¦ 'ISO-8859-1' ¦ 'UTF-16LE'"),
    "url": pool(
        "'https://u:p@a.b:80/x/y?k=1&l=%20#f' ¦ 'http://a.b' ¦ 'a/b?k=' ¦ 'mailto:a@b' ¦ "
        "'a b' ¦ '%E2%82%AC+%'"
    ),
    "part": pool(
        "'HOST' ¦ 'PATH' ¦ 'QUERY' ¦ 'REF' ¦ 'PROTOCOL' ¦ 'FILE' ¦ 'AUTHORITY' ¦ 'USERINFO'"
    ),
    "xml": pool("'<r><a>1</a><b x=\"2\">é</b><a>3.5</a></r>' ¦ '<r/>'"),
    "xpath": pool("'r/a' ¦ 'sum(r/a)' ¦ 'r/b/@x' ¦ '//a/text()'"),
    "fraction": pool("0 ¦ 0.25 ¦ 0.5 ¦ 1 ¦ array(0.1, 0.9)"),
    "base": pool("2 ¦ 10 ¦ 16 ¦ -10 ¦ 36"),
    "bits": pool("0 ¦ 224 ¦ 256 ¦ 384 ¦ 512 ¦ 1"),
    "weekday": pool("'Mo' ¦ 'sunday' ¦ 'WED' ¦ 'x'"),
    "letter": pool("'*' ¦ 'é'"),
    "flag": pool("true ¦ false"),
    # Sums of these do not depend on their order, which Spark does not fix.
    "moderate": pool("0D ¦ 1D ¦ 2.5D ¦ -1.25D ¦ 4D ¦ 1000.5D"),
}

NUMBERS = [
    "tinyint",
    "smallint",
    "int",
    "int",
    "wide int",
    "bigint",
    "float",
    "double",
    "exact",
    "exact",
]
TIMES = ["date", "timestamp", "timestamp_ntz"]
SIMPLE = [*NUMBERS, *TIMES, "boolean", "string", "convertible", "binary", "months", "micros"]
GROUPS = {
    "numeric": NUMBERS,
    "integral": ["tinyint", "smallint", "int", "wide int", "bigint"],
    "datetime": TIMES,
    "T": ["int", "int", "bigint", "exact", "double"],
    "simple": SIMPLE,
    "any": [*SIMPLE, "array", "map", "struct"],
    "operand": [*NUMBERS, *NUMBERS, *TIMES, "convertible", "months", "micros"],
    "decimal": ["exact", "int"],
}

# Where a signature says too little to make a call that does anything.
KINDS = {
    "+ - * / % div pmod mod": "operand operand",
    "try_add try_subtract try_multiply try_divide try_mod": "operand operand",
    "abs negative positive": "operand",
    "& | ^": "integral integral",
    "<< >> >>> shiftleft shiftright shiftrightunsigned": "integral int",
    "if iff": "boolean simple simple",
    "date_add dateadd date_sub": "date int",
    "hour minute second": "datetime",
    "date_format from_unixtime": "_ pattern",
    "to_date try_to_date to_timestamp to_timestamp_ltz to_timestamp_ntz try_to_timestamp "
    "unix_timestamp to_unix_timestamp": "dated pattern",
    "from_utc_timestamp to_utc_timestamp": "_ zone",
    "date_trunc date_part datepart": "unit datetime",
    "trunc": "_ unit",
    "timestampadd": "keyword int datetime",
    "timestampdiff": "keyword datetime datetime",
    "next_day": "_ weekday",
    "time_bucket": "micros timestamp timestamp",
    "rlike regexp regexp_like regexp_extract regexp_extract_all regexp_count regexp_substr "
    "regexp_instr split": "_ regex",
    "regexp_replace": "_ regex replacement",
    "like ilike": "_ like letter",
    "get_json_object": "json path",
    "variant_get try_variant_get": "_ path -",
    "json_array_length json_object_keys schema_of_json": "json",
    "parse_json try_parse_json json_tuple": "json",
    "from_json": "json schema",
    "from_csv": "string schema",
    "to_char to_varchar": "exact digits",
    "to_number try_to_number": "numeral digits",
    "format_string printf": "printf numeric",
    "encode": "_ charset",
    "parse_url try_parse_url": "url part",
    "url_decode try_url_decode": "url",
    "xpath xpath_boolean xpath_string xpath_short xpath_int xpath_long xpath_float xpath_double "
    "xpath_number": "xml xpath",
    "schema_of_xml": "xml",
    "from_xml": "xml schema",
    "conv": "convertible base base",
    "sha2": "_ bits",
    "mask": "_ letter letter letter letter",
    "percentile": "_ fraction -",
    "percentile_approx approx_percentile": "double fraction -",
    "stddev stddev_pop stddev_samp std variance var_pop var_samp skewness kurtosis corr covar_pop "
    "covar_samp regr_avgx regr_avgy regr_intercept regr_r2 regr_slope "
    "regr_sxx regr_sxy regr_syy": "moderate moderate",
    "first first_value last last_value any_value": "_ flag",
    "array_append array_prepend": "array<T> T",
    "array_insert": "array<T> _ T",
    "sequence": "int int int",
    "explode explode_outer posexplode posexplode_outer": "array",
    "try_element_at": "array int",
    "aggregate reduce": "array<T> int",
    "stack": "int int int",
    "make_timestamp make_timestamp_ltz": "_ _ _ _ _ _ zone",
    "try_make_timestamp try_make_timestamp_ltz": "_ _ _ _ _ _ zone",
    "mode": "_ -",
}
KINDS = {name: kinds.split() for names, kinds in KINDS.items() for name in names.split()}

# Random, the clock, the machine, Databricks' own, and syntax that statements.sql covers.
SKIPPED = re.findall(
    r"\w+",
    """rand random randn randstr uniform uuid shuffle now current_timestamp current_date curdate
    localtimestamp getdate current_user session_user user current_catalog
    monotonically_increasing_id aes_encrypt iff charindex schema_of_json_agg case extract
    between percentile_cont percentile_disc window_time assert_true raise_error""",
)
INFIX = re.findall(r"\S+", "+ - * / % div & | ^ << >> >>> = < <= > >= <=> and or")
CASTS = pool(
    "BOOLEAN ¦ TINYINT ¦ INT ¦ BIGINT ¦ FLOAT ¦ DOUBLE ¦ DECIMAL ¦ DECIMAL(5,2) ¦ DECIMAL(38,18) ¦ "
    "STRING ¦ STRING ¦ BINARY ¦ DATE ¦ TIMESTAMP ¦ TIMESTAMP_NTZ ¦ INTERVAL YEAR TO MONTH ¦ "
    "INTERVAL DAY TO SECOND ¦ INTERVAL HOUR ¦ ARRAY<STRING>"
)


def draw(rng, kind):
    kind = re.sub(r"decimal\(.*", "decimal", kind)
    return rng.choice(GROUPS[kind]) if kind in GROUPS else kind


def value(rng, kind):
    chosen = rng.choice(VALUES[kind])
    typed_null = (
        kind not in ("keyword", "time", "flag") and "->" not in chosen and rng.random() < 0.07
    )
    return f"if(false, {chosen}, NULL)" if typed_null else chosen


def argument_kinds(rng, name, signature):
    parameters = re.split(r", ", signature.split("->")[0].strip()) if signature[0] != "-" else []
    kinds = []
    for i, parameter in enumerate(parameters):
        kind, mark = re.fullmatch(r"(?:\w+:)?([^=?.]+)(.*)", parameter).groups()
        special = [*KINDS.get(name, []), *"________"][i]
        left_out = special == "-" or kind.startswith("map<") or (name == "unix_timestamp" and i > 1)
        if left_out or (mark and (i > 0 or "..." in mark) and rng.random() < 0.4):
            break
        kinds += [kind if special == "_" else special] * (rng.randint(1, 2) if mark == "..." else 1)
    # Arguments of one open kind mostly get one type, or else nearly every call would be refused.
    shared = {kind: draw(rng, kind) for kind in dict.fromkeys(kinds)}
    return [
        shared[kind] if kind in ("any", "simple") and rng.random() < 0.7 else draw(rng, kind)
        for kind in kinds
    ]


def call(rng, name, family, signature):
    kinds = argument_kinds(rng, name, signature)
    arguments = [value(rng, kind) for kind in kinds]
    # Now and then one argument has another type, or none.
    if arguments and family == "Scalar" and "keyword" not in kinds and rng.random() < 0.35:
        stray = value(rng, draw(rng, rng.choice(["simple", "convertible", "int"])))
        place = rng.randrange(len(arguments))
        if "lambda" not in kinds[place]:
            arguments[place] = rng.choice([stray, stray, "NULL"])
    if family in ("Aggregate", "Window"):
        columns = 2 if name.startswith(("regr", "corr", "covar")) else 1
        rows = [[value(rng, kind) for kind in kinds[:columns]] for _ in range(rng.randint(1, 4))]
        arguments[:columns] = ["a", "b"][: len(kinds[:columns])]
        # Spark leaves open which of several ties it takes, and the order of a set.
        rows += [rows[0]] * (4 if name == "mode" else 0)
        if name.endswith("_by"):
            arguments[1] = "i"
        over = " OVER (ORDER BY i)" if family == "Window" else ""
        table = ", ".join(f"({', '.join([str(i), *row])})" for i, row in enumerate(rows))
        names = ", ".join(["i", "a", "b"][: len(rows[0]) + 1])
        empty = " WHERE i < 0" if rng.random() < 0.1 else ""
        text = f"{name}({', '.join(arguments)}){over}"
        text = f"sort_array({text})" if name == "collect_set" else text
        return f"SELECT {text} AS x FROM VALUES {table} t({names}){empty}"
    text = f" {name} ".join(arguments) if name in INFIX else f"{name}({', '.join(arguments)})"
    return select(text if family == "Generator" else f"{text} AS x")


def select(item):
    """Over a local table, which Spark answers without starting a job."""
    return f"SELECT {item} FROM VALUES (1)"


def generate(signatures, seed, each):
    """About `each` calls for each `(name, family, signature)`, and more of operators and casts."""
    statements = []
    for name, family, signature in signatures:
        rng = random.Random(f"{seed} {name} {signature}")
        if name not in SKIPPED:
            count = each * (8 if name in INFIX else 3 if name in KINDS else 1)
            statements += [call(rng, name, family, signature) for _ in range(count)]
    rng = random.Random(seed)
    for _ in range(each * 100):
        source = value(rng, draw(rng, rng.choice(["any", "any", "convertible"])))
        statements.append(
            select(f"{rng.choice(['CAST', 'TRY_CAST'])}({source} AS {rng.choice(CASTS)}) AS x")
        )
    return list(dict.fromkeys(statements))
