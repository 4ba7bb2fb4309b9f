"""Names, paths and parameters come back as they were given. `test_verbs.py` has the verbs."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from awkward import TEXTS, is_inert, sql_name

import lakelet


@pytest.mark.parametrize("dialect", ["duckdb", "databricks"])
def test_parameters_and_frames(dialect):
    with lakelet.connect(dialect=dialect) as connection:
        for text in [*TEXTS, "a\0b"]:
            assert connection.execute("SELECT ?", [text]).fetchall() == [(text,)]
        for text in TEXTS:
            name = sql_name(text, dialect)
            connection.register(text, connection.sql(f"SELECT 1 AS {name}").to_arrow())
            assert connection.sql(f"SELECT * FROM {name}").to_arrow().to_pylist() == [{text: 1}]
            connection.unregister(text)


def test_a_notebook_shows_only_text(sdb):
    text = "".join(TEXTS)
    table = sdb.new_table(text).load_array([{text: each, "n": 1} for each in TEXTS])
    html = ElementTree.fromstring(f"<div>{table._repr_html_().replace('<br>', '<br/>')}</div>")
    svg = ElementTree.fromstring(table.get_bar_chart(text, "n")._repr_svg_())
    assert not [each for each in [*html.iter(), *svg.iter()] if "img" in each.tag]
    assert TEXTS[9] in [each.text for each in html.iter("td")]
    assert is_inert(repr(table))


def test_a_cache_stays_in_its_folder(sdb):
    for name in TEXTS:
        table = sdb.new_table(name)
        table.cache(lambda table=table: table.load_array([{"a": 1}]))
    assert len({path.parent for path in Path().rglob("*.parquet")}) == 1
    assert len(list(Path().rglob("*.parquet"))) == len(TEXTS)
