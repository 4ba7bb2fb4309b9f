"""The project's Markdown pages, as their examples, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from project import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("tests/*/*.md")])
FOR_CONTRIBUTORS = {"architecture", "benchmarks", "testing"}
MANUAL = [
    ROOT / "README.md",
    *(page for page in PAGES if page.parent.name == "docs" and page.stem not in FOR_CONTRIBUTORS),
]


def name(page):
    return str(page.relative_to(ROOT))


def tokens(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


@dataclass
class Example:
    line: int
    language: str
    code: str
    output: str | None = None

    def is_marked(self, mark):
        return re.match(f"(#|--|//) {mark}", self.code) is not None

    @property
    def is_left_out(self):
        return self.is_marked("Not run by the tests")

    @property
    def runs(self):
        return not self.is_left_out and not self.is_marked("Syntax")


def examples(text):
    """A `text` block right under another is its output. Any other is an example of its own."""
    found, above = [], None
    for token in tokens(text):
        if token.type in ("fence", "code_block"):
            if token.info == "text" and above in ("sh", "sql", "python", "ts") and found[-1].runs:
                found[-1].output = token.content
            else:
                found.append(Example(token.map[0] + 1, token.info, token.content))
        above = token.info
    return found


def spans(text):
    return [child for token in tokens(text) for child in token.children or []]


def links(text):
    return [url for span in spans(text) if (url := span.attrGet("href") or span.attrGet("src"))]


def anchors(text):
    """As GitHub makes them from the headings."""
    found, seen = set(), Counter()
    for opening, heading in pairwise(tokens(text)):
        if opening.type == "heading_open":
            words = "".join(child.content for child in heading.children)
            slug = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return found
