"""Published files, from Pollock's survey and its dialects, against their clean twins."""

import csv
import json
from collections import Counter


def samples(corpus, *answers):
    with (corpus / "csv/manifest.tsv").open(newline="") as manifest:
        rows = [row for row in csv.DictReader(manifest, delimiter="\t") if row["answer"] in answers]
    assert rows
    for row in rows:
        folder = corpus / "csv" / row["set"]
        with (folder / "clean" / row["file"]).open(newline="", encoding="utf-8-sig") as clean:
            yield row, folder / "csv" / row["file"], [each for each in csv.reader(clean) if each]


def read(lakelet, path):
    """The names, the rows and the notices."""
    sql = f"FROM read_csv('{path}', all_varchar=true)"
    done = lakelet.run("sql", f"{sql} LIMIT 0", "--format", "csv")
    names = next(csv.reader(done.stdout.splitlines(keepends=True)))
    done = lakelet.run("sql", sql, "--format", "json")
    return names, [list(row.values()) for row in json.loads(done.stdout)], done.stderr


def cells(row):
    """Without spaces round the cells, or empty cells at the end."""
    trimmed = [(cell or "").strip() for cell in row]
    while trimmed and not trimmed[-1]:
        trimmed.pop()
    return trimmed


def test_exact_files_match_cell_for_cell(lakelet, corpus):
    wrong = []
    for sample, path, clean in samples(corpus, "exact", "header_added"):
        names, rows, _ = read(lakelet, path)
        has_header = sample["header_lines"] != "0"
        expected = clean[1:] if has_header or sample["answer"] == "header_added" else clean
        # A name that is missing or repeated gets a number.
        named = not has_header or all(map(str.startswith, names, cells(clean[0])))
        if not named or list(map(cells, rows)) != list(map(cells, expected)):
            wrong.append(sample["file"])
    assert wrong == []


def test_edited_files_lose_no_cell(lakelet, corpus):
    """A clean twin has corrections too, so only the cells that its source also has count."""
    lost = {}
    for sample, path, clean in samples(corpus, "edited"):
        source = path.read_text(encoding="utf-8")
        _, rows, _ = read(lakelet, path)
        found = Counter(cell for row in rows for cell in cells(row))
        wanted = Counter(cell for row in clean[1:] for cell in cells(row) if cell)
        if missing := [cell for cell in wanted - found if cell.replace('"', '""') in source]:
            lost[sample["file"]] = missing[:5]
    assert lost == {}
