"""Text that some language, format or shell would take for syntax."""

# Each can be a name in the catalog, which has no dot, slash or control code.
NAMES = [
    "it's",
    'say "x"',
    "a`b``c",
    "'); DROP TABLE t; --",
    '"; SELECT 1; --',
    "100%25 %s %",
    " two  spaces ",
    "back\\slash\\",
    "$(touch pwned) `touch pwned`",
    "<img src=x onerror=alert(1)>&amp;",
    "{} {0} ${x} $1 :p ?",
    "*[a]?",
    "a=b,c;d|e#f",
    "Ünï 名前 данные עברית 😀",
    "select",
]
# The same in fewer names, for slow tests.
JOINED_NAMES = ["".join(NAMES[:8]), "".join(NAMES[8:]), " select "]
# These can be anything else.
TEXTS = [
    *NAMES,
    "..",
    "../../pwned",
    "/pwned",
    "a.b",
    "line\nbreak\r\n",
    "\t\x01\x1b[31m\x7f\x9b\u202e",
    "__HIVE_DEFAULT_PARTITION__",
    "NULL",
]


def sql_name(name, dialect="duckdb"):
    quote = '"' if dialect == "duckdb" else "`"
    return quote + name.replace(quote, 2 * quote) + quote


def sql_text(text, dialect="duckdb"):
    if dialect == "duckdb":
        return "'" + text.replace("'", "''") + "'"
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def is_inert(output):
    """Whether a terminal would only show it."""
    return not set(output) & set("\x01\x1b\x7f\x9b\u202e\r")
