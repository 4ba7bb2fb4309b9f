"""The README's figures are those of the benchmarks."""

import pytest

from headlines import BENCHMARKS, CHART, HEADLINES, README, chart, figures, readme


def test_the_chart_and_the_table_are_current():
    current = figures(BENCHMARKS.read_text())
    assert CHART.read_text() == chart(current), "run make headlines"
    assert README.read_text() == readme(current), "run make headlines"


def test_both_follow_the_benchmarks():
    rows = [f"| {each.row}, and so on | 3 s | Peer 9.5 | 77.5 times faster |" for each in HEADLINES]
    other = figures("\n".join(rows))
    assert chart(other).count(">77.5<") == readme(other).count("| 3 s | 77.5 times") == len(rows)
    with pytest.raises(SystemExit, match="has 0 rows"):
        figures("\n".join(rows[1:]))
