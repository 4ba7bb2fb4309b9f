"""Lazy plans over files that are too large to be read early."""

import http.server
import random
import shutil
import sqlite3
import statistics
import threading
from functools import partial
from pathlib import Path

import openpyxl
import pytest

import lakelet

ROWS = 400_000


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "m.csv"
    path.write_text("id,g,x\n" + "".join(f"{n},g{n * 7 % 10},{n % 97}.5\n" for n in range(ROWS)))
    return path


@pytest.fixture
def csv(original):
    return Path(shutil.copy2(original, "m.csv"))


@pytest.fixture
def table(sdb, csv):
    return sdb.new_table().load_data(csv)


def stored_rows(sdb):
    sql = "SELECT estimated_size FROM duckdb_tables() WHERE database_name = 'lakelet_kept'"
    return sorted(row["estimated_size"] for row in sdb.custom_query(sql, return_data_from="query"))


def test_load_then_summarize_stores_only_the_summary(sdb, table):
    table.log_table()
    table.filter("x > 1").summarize(values="x", categories="g", summaries="max")
    assert stored_rows(sdb) == []
    assert table.get_values("max") == [96.5] * 10
    assert stored_rows(sdb) == [10]


def test_a_result_used_twice_is_kept(sdb, table, csv):
    table.filter("id < 100")
    assert table.get_data()[99]["id"] == 99
    assert stored_rows(sdb) == []
    assert table.get_max("id") == 99
    csv.write_text("edited")
    assert (stored_rows(sdb), table.get_nb_rows()) == ([100], 100)
    table.remove_table()
    assert stored_rows(sdb) == []


def test_chance_is_taken_once(sdb, table, csv):
    copy = table.sample(50).add_column("r", "double", "random()").clone_table()
    assert table.get_data() == table.get_data() == copy.skip(0).get_data()
    seeded = [sdb.new_table().load_data(csv).sample(50, seed=n).get_values("id") for n in (1, 1, 2)]
    assert seeded[0] == seeded[1] == sorted(seeded[0]) != seeded[2]
    assert seeded[0][-1] > ROWS / 2 > seeded[0][0]


@pytest.mark.parametrize("name", ["m.csv", "m.csv.gz", "m.parquet", "year=2024/m[1].jsonl"])
def test_a_source_can_be_deleted(sdb, table, name):
    table.add_column("noise", "string", "md5(id::TEXT)").write_data(name)
    loaded = sdb.new_table().load_data(name, file_name=True)
    Path(name).unlink()
    assert loaded.get_uniques("filename") == [name]
    assert loaded.get_sum("id") == ROWS * (ROWS - 1) // 2
    assert loaded.has_column("year") == ("year" in name)
    sdb.done()
    assert list(Path("temp").iterdir()) == []


def test_a_table_can_be_written_over_its_source(sdb, table, csv):
    untouched = table.clone_table()
    table.update_column("id", "id + 1").write_data(csv)
    assert table.get_min("id") == sdb.new_table().load_data(csv).get_min("id") == 1
    assert untouched.get_min("id") == 0


def test_the_working_folder_may_change(table, monkeypatch):
    Path("other").mkdir()
    monkeypatch.chdir("other")
    Path("m.csv").write_text("id\n1\n")
    assert table.get_nb_rows() == ROWS


@pytest.mark.parametrize("mode", ["r+", "a"])
def test_a_source_edited_in_place_is_an_error(sdb, table, csv, mode):
    with csv.open(mode) as file:
        file.write("id,g,x\n9" if mode == "r+" else "1,a,1\n")
    with pytest.raises(OSError, match=r"load_data\(\).*'m.csv' was changed after it was loaded"):
        table.get_sum("id")
    with pytest.raises(OSError, match="was changed"):
        sdb.custom_query("FROM table1")


def test_a_small_source_is_read_early(sdb):
    Path("s.csv").write_text("a\n1\n")
    table = sdb.new_table().load_data("s.csv")
    Path("s.csv").write_text("a\n2\n")
    assert table.get_values("a") == [1]


def test_a_delta_table_stays_at_its_version(sdb, table):
    table.add_column("noise", "string", "md5(id::TEXT)").write_delta("./d")
    loaded = sdb.new_table().load_data("d")
    loaded.clone_table().select_rows(3).write_delta("./d", mode="overwrite")
    assert (loaded.get_nb_rows(), sdb.new_table().load_data("d").get_nb_rows()) == (ROWS, 3)
    shutil.rmtree("d")
    table.select_rows(1).write_delta("./d")
    with pytest.raises(OSError, match="replaced by another table"):
        loaded.get_sum("id")


def test_a_bad_value_names_its_call_at_the_first_read(table):
    table.add_column("s", "string", "if(id = 399999, 'oops', id::TEXT)").upper("g")
    table.convert({"s": "integer"}).lower("g")
    for read in (table.log_table, table.get_first_row, partial(table.write_data, "out.csv")):
        with pytest.raises(lakelet.DataError, match=r"^convert\(\), which ran for \w+\(\).*'oops'"):
            read()
    assert sorted(path.name for path in Path().iterdir()) == ["m.csv"]


def test_a_filter_protects_the_steps_after_it(table):
    table.add_column("s", "string", "if(id % 2 = 0, 'NA', id::TEXT)")
    table.filter("regexp_full_match(s, '[0-9]+')").convert({"s": "integer"}).filter("s < 4")
    assert table.get_values("s") == [1, 3]


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        (lambda table: table.get_first_row()["n"], "1000"),
        (lambda table: table.get_types()["n"], "VARCHAR"),
        (lambda table: table.lower("n").get_uniques("n"), ["1000", "b12"]),
        (lambda table: table.keep({"n": 1000}).get_nb_rows(), 2_100_003),
        (lambda table: table.summarize(values="n", summaries="max").get_values("max"), [None]),
        (lambda table: table.convert({"n": "double"}, try_=True).get_extent("n"), [1000, 1000]),
    ],
)
def test_a_late_value_changes_a_guessed_type(sdb, read, expected):
    part = "xyz,1000\n" * 700_001
    Path("t.csv").write_text(f"a,n\n{part}x,B12\n{part}{part}")
    assert read(sdb.new_table().load_data("t.csv")) == expected


def test_a_column_that_seems_empty(sdb):
    part = "xyz,\n" * 900_001
    Path("t.csv").write_text(f"a,n\n{part}x,7\n{part}{part}")
    assert sdb.new_table().load_data("t.csv").get_types()["n"] == "BIGINT"


def test_a_limit_reads_no_further(sdb, csv):
    with csv.open("a") as file:
        file.write('1,"never closed\n' + "1,a,1\n" * ROWS)
    assert sdb.new_table().load_data(csv, limit=2, columns="id").get_values("id") == [0, 1]


def test_order_holds_on_many_threads(sdb, table):
    ids = list(range(ROWS))
    twice = table.clone_table().insert_tables(table).skip(1)
    assert twice.get_values("id") == twice.get_values("id") == (ids + ids)[1:]
    some = table.clone_table().filter("g IN ('g0', 'g1', 'g2', 'g3', 'g4', 'g5', 'g6')")
    assert some.get_values("id") == some.get_values("id") == [n for n in ids if n * 7 % 10 < 7]
    table.sort({"g": "asc"}).add_row_number("place").accumulate("x", "sum", categories="g")
    assert table.get_values("id") == sorted(ids, key=lambda n: n * 7 % 10)
    assert table.get_values("place") == ids


def test_a_repeated_step_is_checked_against_what_holds_now(sdb):
    def loaded(*values, name="t"):
        return sdb.new_table(name).load_array([{"x": value} for value in values])

    sdb.custom_query("CREATE MACRO twice(x) AS x * 2")
    for _ in range(2):
        assert loaded(1, 2).filter("twice(x) > 2").get_values("x") == [2]
    with pytest.raises(lakelet.Error, match="VARCHAR"):
        loaded("a").filter("twice(x) > 2")
    sdb.custom_query("DROP MACRO twice")
    with pytest.raises(lakelet.Error, match="twice"):
        loaded(1, 2).filter("twice(x) > 2")

    other = loaded(2, name="other")
    assert loaded(1, 2).filter("x IN (FROM other)").get_values("x") == [2]
    other.add_column("y", "integer", "1")
    with pytest.raises(lakelet.Error, match=r"^filter\(\): .*2 columns"):
        loaded(1, 2).filter("x IN (FROM other)")


def test_a_long_chain_of_verbs(sdb):
    table = sdb.new_table().load_array([{"n": 0}])
    for _ in range(100):
        table.update_column("n", "n + 1").insert_rows([{"n": 0}]).sort({"n": "desc"})
    assert table.get_values("n") == list(range(100, -1, -1))
    assert len(stored_rows(sdb)) == 1


@pytest.mark.parametrize("categories", [[], ["g"]])
def test_large_tables_get_the_same_summaries(sdb, categories):
    """They come from a table of frequencies, and those of small ones from the engine."""
    sdb.custom_query(
        """CREATE TABLE t AS SELECT g, if(g = 3 OR n % 11 = 0, NULL, n * n % 1009)::BIGINT AS i,
        CASE g WHEN 0 THEN 0.1 WHEN 1 THEN if(n = 1, 'inf'::DOUBLE, 1) ELSE 1e9 + sqrt(n % 500) END
        AS x, (n % 13 / 4)::DECIMAL(9, 2) AS d, DATE '2020-01-01' + (n % 90)::INT AS day,
        (n % 5)::TEXT AS s FROM (SELECT range AS n, range % 4 AS g FROM range(360001))"""
    )
    for column in ["i", "x", "d", "day", "s"]:
        options = {"values": column, "categories": categories, "output_table": True}
        large = sdb.get_table("t").summarize(**options)
        small = sdb.get_table("t").clone_table(columns=["g", column]).sample("100%")
        small.get_nb_rows()
        small = small.summarize(**options)
        assert large.get_types() == small.get_types()
        for ours, theirs in zip(large.get_data(), small.get_data(), strict=True):
            for key, value in theirs.items():
                is_float = isinstance(value, float)
                assert ours[key] == (pytest.approx(value, 1e-5, 1e-6, True) if is_float else value)


def test_similarity_is_that_of_the_longest_common_subsequence(sdb):
    def ratio(left, right):
        row = [0] * (len(right) + 1)
        for letter in left:
            above = row[:]
            for at, other in enumerate(right):
                row[at + 1] = above[at] + 1 if letter == other else max(row[at], above[at + 1])
        return 200 * row[-1] / (len(left) + len(right))

    chance = random.Random(1)
    texts = ["".join(chance.choices("abé語", k=size)) for size in (1, 5, 63, 64, 65, 128, 200)]
    left = sdb.new_table().load_array([{"a": text} for text in texts])
    right = sdb.new_table().load_array([{"b": text[::-1]} for text in texts])
    rows = left.fuzzy_join(right, "a", "b", 0, similarity_column="s").get_data()
    assert len(rows) == len(texts) ** 2
    assert max(abs(row["s"] - ratio(row["a"], row["b"])) for row in rows) < 0.0051


def test_cache_notices_what_has_changed():
    Path("in").mkdir()
    Path("in/a.csv").write_text("k,n\na,9007199254740993\n")
    runs = []

    def total(scale=1, **options):
        with lakelet.SimpleDB() as sdb:
            scales = sdb.new_table("scales").load_array([{"k": "a", "scale": scale}])
            table = sdb.new_table("t")

            def fill():
                runs.append(1)
                table.load_data("in/*.csv").join(scales).update_column("n", "n * scale")
                table.summarize(values="n", summaries="sum")

            table.cache(fill, **options)
            table.cache(lambda: runs.append(0) or table.update_column("sum", "sum + 1"))
            return table.get_values("sum")[0] - 9007199254740994, len(runs)

    assert [total(), total(ttl=600), total(ttl=0)] == [(0, 2), (0, 2), (0, 4)]
    Path("in/b.csv").write_text("k,n\na,5\n")
    assert [total(), total()] == [(5, 6), (5, 6)]
    Path("in/b.csv").write_text("k,n\na,60\n")
    assert total() == (60, 8)
    assert total(scale=0) == (-9007199254740993, 10)
    for file in Path(".sda-cache").iterdir():
        file.write_text("damaged")
    assert total() == (60, 12)


def test_a_failed_function_caches_nothing(sdb):
    table = sdb.new_table()
    with pytest.raises(ZeroDivisionError):
        table.cache(lambda: table.load_array([{"a": 1}]) and 1 / 0)
    assert not Path(".sda-cache").exists()


def test_urls(sdb, csv):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            if self.path not in ("/moved", "/cut.csv"):
                return super().do_GET()
            self.send_response(302 if self.path == "/moved" else 200)
            self.send_header("Location", "/m.csv")
            self.send_header("Content-Length", "0" if self.path == "/moved" else "100")
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        table = sdb.new_table().load_data(f"{site}/m.csv?key=secret", file_name=True)
        assert (table.get_nb_rows(), table.get_uniques("filename")) == (ROWS, [f"{site}/m.csv"])
        assert table.load_data(f"{site}/moved", file_type="csv").get_nb_rows() == ROWS
        for name, fault in [("absent.csv?key=secret", "404"), ("cut.csv", "100 bytes")]:
            with pytest.raises(OSError, match=fault) as caught:
                table.load_data(f"{site}/{name}")
            assert "secret" not in str(caught.value)
        server.shutdown()
    assert list(Path("temp").iterdir()) == []


def test_a_database_file_keeps_its_tables(csv):
    with lakelet.SimpleDB(file="db/a.db") as sdb:
        sdb.new_table().load_data(csv).filter("id < 3")
        sdb.custom_query("CREATE TABLE gone AS SELECT 1")
        sdb.remove_tables("gone")
    with lakelet.SimpleDB(file="db/a.db") as sdb:
        assert sdb.new_table().name == "table2"
        (table,) = sdb.get_tables()
        table.skip(1)
    with lakelet.SimpleDB(file="db/a.db") as sdb:
        assert sdb.get_table("table1").get_values("id") == [1, 2]
    with lakelet.SimpleDB(file="db/a.db", overwrite=True) as sdb:
        assert sdb.get_table_names() == []


def test_a_failed_script_leaves_the_tables_usable(sdb, table):
    table.select_rows(2)
    with pytest.raises(lakelet.DataError):
        sdb.custom_query("BEGIN; DELETE FROM table1; SELECT 'x'::INT; COMMIT")
    with pytest.raises(NotImplementedError):
        sdb.custom_query("BEGIN")
    assert table.get_values("id") == [0, 1]


def test_sqlite_files(sdb):
    rows = [{"i": 2**62, "x": 0.1, "s": "é", "b": b"\0", "t": True}, {"s": ""}]
    sdb.new_table("it's").load_array(rows).write_data("a.sqlite")
    found = sqlite3.connect("a.sqlite").execute('SELECT * FROM "it\'s"').fetchall()
    assert found == [(2**62, 0.1, "é", b"\0", 1), (None, None, "", None, None)]


def test_all_summaries_of_a_large_file(sdb):
    chance = random.Random(2)
    values = [round(chance.gauss(10, 5), 1) for _ in range(100_000)]
    Path("t.csv").write_text("pad,x\n" + "".join(f"{'p' * 200},{each}\n" for each in values))
    (row,) = sdb.new_table().load_data("t.csv").summarize(values="x").get_data()
    assert (row["median"], row["countUnique"]) == (statistics.median(values), len(set(values)))
    assert row["var"] == pytest.approx(statistics.variance(values))


def test_numbers_beside_texts_in_json(sdb):
    Path("a.json").write_text('[{"a": 1.5, "b": 1}, {"a": "n/a", "b": [2]}, {"a": null}]')
    table = sdb.new_table().load_data("a.json")
    assert table.get_types() == {"a": "VARCHAR", "b": "JSON"}
    assert table.get_values("a") == ["1.5", "n/a", None]


@pytest.mark.parametrize("name", ["a.xlsx", "a.xlsm"])
def test_workbooks(sdb, name):
    book = openpyxl.Workbook()
    book.active.append(["first"])
    for row in [["n", "s"], [2, "b"], [1, None]]:
        (book["More"] if "More" in book else book.create_sheet("More")).append(row)
    book.save(name)
    table = sdb.new_table().load_data(name, sheet="More")
    assert table.get_data() == [{"n": 2, "s": "b"}, {"n": 1, "s": None}]
