"""A crash, a power loss and an I/O error at each storage step of each kind of change.

Afterwards the table and the catalog must be as before or as after, and a rerun must finish the job.
"""

import errno
import itertools
import random
import re
from dataclasses import dataclass

import pytest
from delta_tables import NO_CHECK, age, age_drops, commits, data_files
from stepper import Disk, restore, run_stepwise

SAMPLE = 3  # of the states and of the errors of a change, unless under stress

TABLE = """CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = true,
    delta.enableChangeDataFeed = true) AS SELECT n, n % 2 AS p FROM range(6) r(n);
    INSERT INTO t VALUES (6, 0), (8, 0); DELETE FROM t WHERE n = 1;"""
CHECKPOINTS = "ALTER TABLE t SET TBLPROPERTIES (delta.checkpointInterval = 2);"
APPEND = "INSERT INTO t VALUES (9, 1), (10, 2)"
MERGE = """MERGE INTO t USING (VALUES (2, 0), (11, 3)) s(n, p) ON t.n = s.n
    WHEN MATCHED THEN UPDATE SET n = -2 WHEN NOT MATCHED THEN INSERT *"""
NO_TABLE = rb"DELTA_PATH_DOES_NOT_EXIST|DELTA_MISSING_DELTA_TABLE"
FILES = "SELECT count(*) FROM delta_files('t') WHERE state IN ('live', 'tombstoned')"


@dataclass
class Change:
    sql: str
    setup: str = TABLE
    retained: tuple = (0, 1, 2)  # versions that must read throughout
    done: str = ""  # for a change of no row, a query that tells whether it is finished


CHANGES = {
    "append": Change(APPEND),
    "overwrite": Change("INSERT OVERWRITE t VALUES (9, 1)"),
    "merge": Change(MERGE),
    "optimize": Change("OPTIMIZE t", done=FILES),
    "zorder": Change("OPTIMIZE t ZORDER BY (n)", done=FILES),
    "vacuum": Change(NO_CHECK + "VACUUM t RETAIN 0 HOURS", TABLE + "OPTIMIZE t", (3,), FILES),
    "restore": Change("RESTORE t VERSION AS OF 0"),
    "checkpoint": Change(APPEND, TABLE + CHECKPOINTS),
    "log cleanup": Change(APPEND, f"{TABLE}{CHECKPOINTS}{APPEND};{APPEND}", (4, 5)),
    "load": Change("COPY INTO t FROM 'more.csv' FILEFORMAT = CSV"),
    "create": Change("CREATE TABLE t AS SELECT 1 AS n", setup="", retained=()),
    "create at a path": Change("CREATE TABLE delta.`disk/t` AS SELECT 1 AS n", "", ()),
    "drop": Change("DROP TABLE t"),
    "purge": Change("DROP TABLE t", f"CREATE TABLE old AS SELECT 1; DROP TABLE old; {TABLE}"),
}


class Trial:
    def __init__(self, lakelet, name):
        self.lakelet, self.name, self.change = lakelet, name, CHANGES[name]
        self.root = lakelet.folder / "disk"
        self.root.mkdir()
        lakelet.env["LAKELET_HOME"] = str(self.root / "home")
        (lakelet.folder / "more.csv").write_text("n,p\n20,0\n21,1\n")
        if self.change.setup:
            lakelet.run("sql", self.change.setup)
        if name == "log cleanup":
            age(*commits(next(self.root.glob("home/tables/*"))), days=31)
        if name == "purge":
            age_drops(self.root / "home")
        self.before = self.look()

        # One run without a fault gives every state that a crash or a power loss could leave.
        self.steps, self.images, self.dice = [], {}, random.Random(name)
        self.disk = Disk(self.root)
        self.start = self.disk.image()
        assert self.run(self.record).returncode == 0
        self.acknowledged = self.images_now()
        self.disk.close()
        self.after = self.look()
        self.finished = self.progress()
        self.folders = self.managed_folders()
        assert self.before != self.after or self.change.done
        if name == "log cleanup":
            assert commits(next(self.root.glob("home/tables/*")))[0].stem == f"{4:020}"

    def run(self, on_step):
        return run_stepwise(self.lakelet, self.root, ["sql", self.change.sql], on_step)

    def images_now(self):
        self.disk.look()
        return {
            "a crash": self.disk.image(),
            "a power loss": self.disk.image(lambda *_: False),
            "a power loss that spares names": self.disk.image(lambda _, is_folder: is_folder),
            "a power loss that spares some": self.disk.image(lambda *_: self.dice.random() < 0.5),
        }

    def record(self, step):
        self.steps.append(step)
        if step.kind not in ("open", "read"):
            for fault, image in self.images_now().items():
                self.images.setdefault(image, f"{fault} before {step}")
        if step.kind == "sync":
            self.disk.sync(step.path)

    def look(self):
        """The catalog and the rows, or the error where the table does not exist."""
        versions = "".join(f"FROM t VERSION AS OF {n} ORDER BY n;" for n in self.change.retained)
        table = "delta.`disk/t`" if self.name == "create at a path" else "t"
        sql = f"SHOW TABLES; SHOW VIEWS; FROM {table} ORDER BY n; {versions}"
        with self.lakelet.start("sql", sql, "--format", "csv") as process:
            stdout, stderr = process.communicate(timeout=120)
        return stdout, b"no table" if re.search(NO_TABLE, stderr) else stderr

    def managed_folders(self):
        return [len(list(self.root.glob(f"home/{each}/*"))) for each in ("tables", "unfinished")]

    def progress(self):
        return self.change.done and self.lakelet.rows(self.change.done)

    def check(self, why):
        """Returns whether the change had been made."""
        seen = self.look()
        assert seen in (self.before, self.after), why
        if seen == self.before:
            self.lakelet.run("sql", self.change.sql)
            assert (self.look(), self.progress()) == (self.after, self.finished), why
        if self.managed_folders() != self.folders:
            self.lakelet.run("sql", "CREATE VIEW v AS SELECT 1; DROP VIEW v")
            assert self.managed_folders() == self.folders, why
        return seen == self.after


@pytest.mark.parametrize("name", CHANGES)
def test_a_fault_at_any_step(lakelet, name, sample):
    trial = Trial(lakelet, name)
    assert {"create", "write", "sync"} <= {step.kind for step in trial.steps}

    for image, fault in {image: fault for fault, image in trial.acknowledged.items()}.items():
        restore(image)
        assert trial.look() == trial.after, f"{fault} after the program had ended"

    for image, why in sample(list(trial.images.items()), SAMPLE):
        restore(image)
        trial.check(why)

    # An error that passes, and a disk that fills up or turns read-only for good.
    writes = {errno.ENOSPC: ("create", "write", "mkdir", "link")}
    writes[errno.EROFS] = (*writes[errno.ENOSPC], "rename", "delete")
    faults = [(n, errno.EIO) for n in range(len(trial.steps))]
    faults += [
        (n, e) for n, step in enumerate(trial.steps) for e in writes if step.kind in writes[e]
    ]
    print(f"{len(trial.steps)} steps, {len(trial.images)} states, {len(faults)} errors")
    for first, error in sample(faults, SAMPLE):
        restore(trial.start)
        files = data_files(trial.root)
        numbers = itertools.count()

        def fail(step, first=first, error=error, numbers=numbers):
            n = next(numbers)
            return error if n == first or (n > first and step.kind in writes.get(error, ())) else 0

        run = trial.run(fail)
        why = f"{errno.errorcode[error]} at {trial.steps[first]}: {run.stderr}"
        left = set(data_files(trial.root)) - set(files)
        # If the catalog cannot even roll back, nobody can tell yet whether it took the name.
        if "Cannot use the catalog" in run.stderr and trial.managed_folders()[1]:
            left = set()  # marked, and `check` sees that they go
        changed = trial.check(why)
        assert run.returncode in (0, 1), why
        if run.returncode == 0:
            assert changed, why
        else:
            assert "/disk" in run.stderr, why  # it names the file
            # An error that hid a commit would have the user repeat it.
            committed = "was committed" in run.stderr
            assert committed == changed or trial.change.done, why
            assert committed or not left or error == errno.EROFS, why


@pytest.mark.parametrize("unsynced", [".parquet", ".tmp", "p=2", "_delta_log"])
def test_the_check_notices_a_sync_that_is_left_out(lakelet, monkeypatch, unsynced):
    sync = Disk.sync
    monkeypatch.setattr(
        Disk, "sync", lambda disk, path: path.name.endswith(unsynced) or sync(disk, path)
    )
    trial = Trial(lakelet, "append")
    restore(trial.acknowledged["a power loss"])
    assert trial.look() != trial.after
