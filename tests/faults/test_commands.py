"""Each command on a full disk, in a read-only folder, short of descriptors, and while its input
changes. It gives its right answer, or a clear error and no change."""

import ctypes
import errno
import gzip
import itertools
import os
import resource
import shutil
import signal
from dataclasses import dataclass

import pyarrow
import pyarrow.parquet
import pytest
from delta_tables import contents
from running_server import until
from stepper import Disk, restore, run_stepwise

ROWS = 3000
SORT = "SELECT count(DISTINCT md5(n::TEXT)) AS n FROM range(700_000) r(n)"
SPILL = ["sql", SORT, "--memory-limit", "24MB", "--threads", 1]
FOLDER = "COPY (FROM 'in.csv') TO 'parts' (FORMAT parquet, PARTITION_BY p, OVERWRITE)"
# The last bits of a variance depend on how threads share the rows.
SUMMARIZE = ["summarize", "in.csv", "--values", "n", "--threads", 1]
VACUUM = ["vacuum", "./t", "--retain-hours", 0, "--force", "--yes"]


@dataclass
class Command:
    arguments: list
    reads: str = ""  # a file of the user's
    writes: bool = True
    stdin: bytes = b""


def query(sql, reads, *more):
    return Command(["sql", sql, *more], reads, writes=False)


TOTALS = "SELECT count(*), sum(n), max(text) FROM '{}'".format
COMMANDS = {
    "csv": query(TOTALS("in.csv"), "in.csv"),
    "gzip": query(TOTALS("in.csv.gz"), "in.csv.gz"),
    "parquet": query(TOTALS("in.parquet"), "in.parquet"),
    "json": query(TOTALS("in.jsonl"), "in.jsonl"),
    "chart": query("SELECT n FROM 'in.csv'", "in.csv", "--chart", "histogram", "--svg"),
    "table": query("SELECT sum(n) FROM delta.`t`", ""),
    "summarize": Command(SUMMARIZE, "in.csv", writes=False),
    "inspect": Command(["inspect", "in.parquet"], "in.parquet", writes=False),
    "inspect csv": Command(["inspect", "in.csv"], "in.csv", writes=False),
    "check": Command(["check", "in.parquet", "--contract", "c.yaml"], "in.parquet", writes=False),
    "history": Command(["history", "./t"], writes=False),
    "doctor": Command(["doctor", "./t"], writes=False),
    "copy to a new file": Command(["sql", "COPY (FROM 'in.parquet') TO 'new.csv'"], "in.parquet"),
    "copy over a file": Command(["sql", "COPY (FROM 'in.csv') TO 'old.parquet'"], "in.csv"),
    "copy to gzip": Command(["sql", "COPY (FROM 'in.csv') TO 'new.json.gz'"]),
    "copy over a folder": Command(["sql", FOLDER]),
    "generate": Command(["generate", "1brc", "--rows", 50_000, "--out", "old.parquet"]),
    "load": Command(["load", "in.csv", "--into", "./t"], "in.csv"),
    "load by name": Command(["load", "in.parquet", "--into", "new"], "in.parquet"),
    "optimize": Command(["optimize", "./t"]),
    "vacuum": Command(VACUUM),
    "spill": Command(SPILL),
    "pipe": Command(["summarize", "-", "--values", "n"], stdin=b"n\n" + b"1234567\n" * 600_000),
    "demo": Command(["demo", "--rows", 1000]),
}
# Their output holds times, or names of new files.
UNSTEADY = ["generate", "optimize", "vacuum", "demo"]
CONTRACT = """apiVersion: v3.1.0
kind: DataContract
schema:
  - name: t
    properties: [{name: n, unique: true}, {name: text, unique: true}, {name: p}]
"""


def write_input(path, first=10_000, count=ROWS):
    rows = [{"n": n, "text": f"row {n}", "p": n % 2} for n in range(first, first + count)]
    lines = "".join("{n},{text},{p}\n".format(**row) for row in rows)
    if path.suffix == ".parquet":
        options = {"row_group_size": 1000, "compression": "none", "use_dictionary": False}
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path, **options)
    elif path.suffix == ".jsonl":
        path.write_text("".join(str(row).replace("'", '"') + "\n" for row in rows))
    else:
        text = f"n,text,p\n{lines}".encode()
        path.write_bytes(gzip.compress(text) if path.suffix == ".gz" else text)


class Trial:
    """Everything that a command can touch is in one folder: its files, its home and its spills."""

    def __init__(self, lakelet, name):
        self.lakelet, self.name, self.command = lakelet, name, COMMANDS[name]
        self.root = lakelet.folder
        lakelet.temp = self.root / "temp"
        lakelet.temp.mkdir()
        lakelet.env |= {"LAKELET_HOME": str(self.root / "home"), "TMPDIR": str(lakelet.temp)}
        for file in ["in.csv", "in.csv.gz", "in.parquet", "in.jsonl"]:
            write_input(self.root / file)
        (self.root / "c.yaml").write_text(CONTRACT)
        (self.root / "parts/p=7").mkdir(parents=True)
        for file in ["old.parquet", "tmp_old.parquet", "parts/p=7/old"]:
            (self.root / file).write_text("precious")
        rows = "SELECT 1::BIGINT AS n, 'a' AS text, 0::BIGINT AS p"
        lakelet.run(
            "sql",
            f"""CREATE SCHEMA s; CREATE TABLE delta.`t` AS {rows};
            INSERT OVERWRITE delta.`t` {rows}; INSERT INTO delta.`t` {rows}""",
        )
        disk = Disk(self.root)
        self.start = disk.image()
        disk.close()
        self.before = self.files()
        self.steps = []
        self.good = self.answer(self.run(self.steps.append))

    def run(self, on_step):
        return run_stepwise(
            self.lakelet, self.root, self.command.arguments, on_step, self.command.stdin
        )

    def start_with(self, **options):
        with self.lakelet.start(*self.command.arguments, **options) as process:
            stdout, stderr = process.communicate(self.command.stdin, timeout=120)
        process.stdout, process.stderr = (stdout or b"").decode(), stderr.decode()
        return process

    def files(self):
        return {
            path: data
            for path, data in contents(self.root).items()
            if not path.name.startswith(("in.", "catalog.sqlite"))
            and not (self.name == "vacuum" and self.root / "t" in path.parents)
        }

    def answer(self, run):
        assert run.returncode == 0, run.stderr
        outputs = {
            path: gzip.decompress(data) if path.suffix == ".gz" else data
            for path, data in self.files().items()
            if not {"t", "home"} & set(path.relative_to(self.root).parts)
        }
        if self.name.startswith("load"):
            table = "new" if self.name == "load by name" else "delta.`t`"
            outputs["rows"] = self.lakelet.rows(f"SELECT count(*), sum(n) FROM {table}")
        return "" if self.name in UNSTEADY else run.stdout, outputs

    def check(self, run, reasons, why, others=()):
        """Returns whether it failed, and sets the folder back."""
        said = run.stdout + run.stderr
        why = f"{why}: {said[-1000:]}"
        if run.returncode == 0:
            assert self.answer(run) in (self.good, *others), why
        else:
            assert run.returncode == 1, why
            assert any(reason in said for reason in reasons), why
            if "Cannot use the catalog" in said and list(self.root.glob("home/unfinished/*")):
                self.lakelet.run("sql", "CREATE VIEW v AS SELECT 1; DROP VIEW v")  # removes it
            assert self.files() == self.before, why
        assert not list(self.root.rglob(".lakelet-*")), why
        assert not list(self.lakelet.temp.iterdir()), why
        restore(self.start)
        return run.returncode != 0


def at_most(items, count):
    """The first, the last, and others evenly between."""
    return [items[i] for i in sorted({n * (len(items) - 1) // (count - 1) for n in range(count)})]


def fill_the_disk(trial, sample):
    needs_room = ("create", "write", "mkdir", "link")
    steps = [n for n, step in enumerate(trial.steps) if step.kind in needs_room]
    for first in [steps[0], *sample(at_most(steps, 25)[1:], 1)]:
        numbers = itertools.count()

        def fail(step, first=first, numbers=numbers):
            return errno.ENOSPC if next(numbers) >= first and step.kind in needs_room else 0

        reasons = ["No space left on device", "disk is full"]
        failed = trial.check(trial.run(fail), reasons, f"full from {trial.steps[first]}")
        assert failed or first != steps[0]


def give_up_root():
    """Root passes over permissions only by these capabilities, which this takes from a child."""
    if os.geteuid() == 0:
        drop_capability, dac_override, dac_read_search, fowner = 24, 1, 2, 3
        for capability in (dac_override, dac_read_search, fowner):
            assert ctypes.CDLL(None).prctl(drop_capability, capability, 0, 0, 0) == 0


def run_read_only(trial):
    paths = [trial.root, *trial.root.rglob("*")]
    for path in paths:
        path.chmod(0o555 if path.is_dir() else 0o444)
    try:
        return trial.start_with(preexec_fn=give_up_root)
    finally:
        for path in paths:
            path.chmod(0o755)


def limit_descriptors(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk_a_read_only_folder_and_too_few_descriptors(lakelet, name, sample):
    trial = Trial(lakelet, name)
    restore(trial.start)
    if trial.command.writes:
        fill_the_disk(trial, sample)
    else:
        with open("/dev/full", "wb") as full:  # noqa: PTH123
            assert trial.check(trial.start_with(stdout=full), ["No space left"], "full output")

    failed = trial.check(run_read_only(trial), ["Permission denied", "readonly"], "read-only")
    assert failed == trial.command.writes

    for count in sample(list(range(4, 13)), 2):
        run = trial.start_with(preexec_fn=limit_descriptors(count))
        trial.check(run, ["Too many open files"], f"{count} descriptors")


def test_a_server_that_cannot_start_says_why(lakelet):
    def refusal(prepare):
        with lakelet.start("serve", "--port", 0, preexec_fn=prepare) as process:
            try:
                started = process.stdout.readline()
            finally:
                process.terminate()
            stderr = process.communicate(timeout=60)[1].decode()
        assert started or process.returncode == 1, stderr
        return "" if started else stderr

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    lakelet.home.mkdir(0o555)
    assert "Permission denied" in refusal(give_up_root)
    lakelet.home.chmod(0o755)
    assert "File too large" in refusal(fill)
    for count in range(4, 12):
        said = refusal(limit_descriptors(count))
        assert not said or "Too many open files" in said, count
    assert not refusal(None)


@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if command.reads])
def test_an_input_that_changes_at_any_step(lakelet, name, sample):
    trial = Trial(lakelet, name)
    file = trial.root / trial.command.reads
    versions = {}
    for kind, count in [("same size", ROWS), ("longer", 2 * ROWS), ("shorter", ROWS // 2)]:
        restore(trial.start)
        write_input(file, 20_000, count)
        versions[kind] = file.read_bytes(), trial.answer(trial.run(lambda _: 0))
    restore(trial.start)

    def replace(data):
        (aside := file.with_name("in.aside")).write_bytes(data)
        aside.rename(file)

    steps = range(sum(step.path == file for step in trial.steps))
    changes = list(itertools.product(steps, versions, [replace, file.write_bytes]))
    always = {"csv": "longer", "parquet": "same size"}.get(name)
    chosen = [each for each in changes if each[1:] == (always, file.write_bytes)]
    for at, kind, change in chosen + sample([each for each in changes if each not in chosen], 2):
        numbers = itertools.count()

        def on_step(step, at=at, kind=kind, change=change, numbers=numbers):
            if step.path == file and next(numbers) == at:
                change(versions[kind][0])

        why = f"{change.__name__}, {kind}, at step {at}"
        trial.check(trial.run(on_step), [file.name], why, others=[versions[kind][1]])


def test_a_file_that_changes_after_its_check_is_not_loaded(lakelet):
    file = lakelet.folder / "in.parquet"
    write_input(file)
    (lakelet.folder / "c.yaml").write_text(CONTRACT)
    load = ["load", file.name, "--into", "./t", "--contract", "c.yaml"]
    steps = []
    assert run_stepwise(lakelet, lakelet.folder, load, steps.append).returncode == 0
    rows = pyarrow.parquet.read_table(file)
    for at in range(sum(step == ("open", file) for step in steps)):
        shutil.rmtree(lakelet.folder / "t", ignore_errors=True)
        write_input(file)
        numbers = itertools.count()

        def on_step(step, at=at, numbers=numbers):
            if step == ("open", file) and next(numbers) == at:
                pyarrow.parquet.write_table(pyarrow.concat_tables([rows, rows]), file)

        assert run_stepwise(lakelet, lakelet.folder, load, on_step).returncode == 1, at


@pytest.mark.parametrize("name", [name for name in COMMANDS if name.startswith(("copy", "gen"))])
def test_a_crash_at_any_step_leaves_each_output_old_or_new(lakelet, name):
    trial = Trial(lakelet, name)
    after = trial.files()
    restore(trial.start)
    disk, images = Disk(trial.root), []

    def record(step):
        if step.kind not in ("open", "read"):
            disk.look()
            images.append((disk.image(), "a crash"))
            images.append((disk.image(lambda _, is_folder: is_folder), "a power loss"))
        if step.kind == "sync":
            disk.sync(step.path)

    trial.run(record)
    disk.look()
    images.append((disk.image(lambda _, is_folder: is_folder), "a power loss"))
    disk.close()
    for image, fault in images:
        files = {path: state[0] for path, state in image if state and ".lakelet-" not in str(path)}
        for path in (trial.before | after).keys() & files.keys():
            if fault == "a crash" or trial.before.items() - after.items():
                assert files[path] in (trial.before.get(path), after.get(path)), (fault, path)
        if trial.before.keys() - files.keys():
            assert files.items() >= after.items(), fault

    restore(next(image for image, _ in reversed(images) if ".tmp" in str([*dict(image)])))
    assert not trial.check(trial.start_with(), [], "after a crash")


def test_an_output_keeps_its_permissions_and_its_links(lakelet):
    (real := lakelet.folder / "real.csv").touch(0o600)
    (lakelet.folder / "link.csv").symlink_to(real)
    lakelet.run("sql", "COPY (SELECT 1 AS n) TO 'link.csv'")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("n\n1\n", 0o600)
    real.chmod(0o400)
    with lakelet.start("sql", "COPY (SELECT 2) TO 'real.csv'", preexec_fn=give_up_root) as process:
        assert b"Permission denied" in process.communicate(timeout=120)[1]


def test_a_folder_can_be_rewritten_from_itself(lakelet):
    write_input(lakelet.folder / "in.csv")
    again = FOLDER.replace("'in.csv'", "'parts/**/*.parquet' WHERE p = 1")
    lakelet.run("sql", f"{FOLDER}; {again}")
    assert "stop" in lakelet.error(FOLDER.replace("FROM", "SELECT p, error('stop') FROM"))
    assert lakelet.rows("SELECT count(*) FROM 'parts/**/*.parquet'") == [(ROWS // 2,)]


def test_a_forced_stop_leaves_no_part_of_a_file(lakelet):
    endless = "levenshtein(repeat('a', 1_000_000 + n), repeat('b', 1_000_000))"
    rows = f"SELECT n, CASE WHEN n = 500_000 THEN {endless} END FROM range(500_001) r(n)"
    with lakelet.start("sql", f"COPY ({rows}) TO 'a.csv'", "--threads", 1) as process:
        until(lambda: any(each.stat().st_size for each in lakelet.folder.rglob("*.tmp")))
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM
    assert not list(lakelet.folder.iterdir())


def test_the_spills_of_a_killed_process_go_and_those_of_a_live_one_stay(lakelet):
    def spilling():
        others = set(lakelet.temp.iterdir())
        process = lakelet.start("sql", SORT.replace("700_000", "100_000_000"), *SPILL[2:])
        return process, until(
            lambda: {*(each.parent for each in lakelet.temp.glob("*/*"))} - others
        )

    live, kept = spilling()
    live.send_signal(signal.SIGSTOP)
    with live:
        try:
            killed, _ = spilling()
            with killed:
                killed.kill()
            lakelet.run(*SPILL)
            assert set(lakelet.temp.iterdir()) == kept
        finally:
            live.kill()
