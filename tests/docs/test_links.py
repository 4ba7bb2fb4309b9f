"""Links within the project lead somewhere. Those to the web are not followed."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from pages import PAGES, anchors, links, name, spans

from project import ROOT


def leads_somewhere(page, link):
    url = urlsplit(link)
    target = page.parent / unquote(url.path) if url.path else page
    if url.scheme:
        return True
    return target.exists() and (not url.fragment or url.fragment in anchors(target.read_text()))


def broken(page):
    """Its links, and the paths that it names from the project's root, which lead nowhere."""
    text = page.read_text()
    code = [span.content for span in spans(text) if span.type == "code_inline"]
    paths = [each for each in code if re.fullmatch(r"(bench|docs|src|tests|tools)/[a-z_./]+", each)]
    return [
        *(link for link in links(text) if not leads_somewhere(page, link)),
        *(path for path in paths if not (ROOT / path).exists()),
    ]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links(page):
    assert broken(page) == []


def test_a_wrong_link_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text(
        "# The `a.b` part\n[1](#the-ab-part) [2](a.md) [3](a.md#other) ![4](b.svg) `src/none`"
    )
    assert broken(page) == ["a.md#other", "b.svg", "src/none"]


def test_the_index_has_every_page():
    listed = {urlsplit(link).path for link in links((ROOT / "docs/README.md").read_text())}
    assert {page.name for page in ROOT.glob("docs/*.md")} - listed == {"README.md"}


def test_the_pages_that_the_source_names_exist():
    folders = ["bench", "notebooks", "python", "src", "tests", "tools", "typescript/src"]
    kinds = {".cc", ".h", ".ipynb", ".py", ".ts"}
    files = [file for each in folders for file in (ROOT / each).rglob("*") if file.suffix in kinds]
    named = {page for file in files for page in re.findall(r"docs/[\w-]+\.md", file.read_text())}
    assert named and [page for page in named if not (ROOT / page).exists()] == []
