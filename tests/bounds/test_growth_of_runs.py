"""Ten times the runs, tasks or iterations may cost a server about ten times the CPU."""

import os
import sys
from pathlib import Path

import pytest
from costs import seconds_so_far
from job_runs import Jobs, result

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
STRESS = bool(os.environ.get("LAKELET_STRESS"))
WORK = {"condition_task": {"left": "{{job.run_id}}", "op": "GREATER_THAN", "right": "0"}}


def runs(jobs, n):
    job = jobs.create(jobs.task("a", **WORK))
    for _ in range(n):
        assert result(jobs.look(jobs.start(job))) == "SUCCESS"
        jobs.get("runs/list", active_only=True)
    assert sum(1 for _ in jobs.server.client().jobs.list_runs(job_id=job)) == n


def definitions(jobs, n):
    before = len(list(jobs.server.client().jobs.list()))
    for _ in range(n):
        jobs.create(jobs.task("a", **WORK))
    assert len(list(jobs.server.client().jobs.list())) == before + n


def chain(jobs, n):
    tasks = [jobs.task(f"t{i}", f"t{i - 1}" if i else "", **WORK) for i in range(n)]
    assert result(jobs.run(*tasks)) == "SUCCESS"


def iterations(jobs, n):
    each = {"inputs": str([0] * n), "task": jobs.task("one", **WORK)}
    assert result(jobs.run(jobs.task("all", for_each_task=each))) == "SUCCESS"


def usage(server):
    """Seconds of CPU, and megabytes."""
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
    return seconds_so_far(server.process), pages * os.sysconf("SC_PAGE_SIZE") >> 20


@pytest.mark.parametrize(
    ("work", "n", "longer"),
    [(runs, 50, 20), (definitions, 50, 20), (chain, 100, 1), (iterations, 1000, 1)],
)
def test_growth(start, work, n, longer):
    jobs = Jobs(start("--ephemeral"))
    usages = [usage(jobs.server)]
    for size in (n, 10 * n):
        work(jobs, size * (longer if STRESS else 1))
        usages.append(usage(jobs.server))
    (at_start, _), (after_few, memory), (after_many, more_memory) = usages
    assert after_many - after_few <= 25 * max(after_few - at_start, 0.02)
    assert more_memory <= memory + (150 if work is iterations else 30)
