"""Runs the steps of a notebook, all in one namespace."""

import linecache
import re
import shlex
import subprocess
from typing import TYPE_CHECKING, Any

from lakelet_host import HostError
from lakelet_host.order import Step
from lakelet_host.spark.lazy import LazySpark

if TYPE_CHECKING:
    from lakelet_host.task import Task

# Lines of IPython's that mean nothing in a job.
IDLE_MAGIC = re.compile(r"^%(load_ext|reload_ext|autoreload|matplotlib|restart_python)\b.*", re.M)
SESSION_STATEMENT = re.compile(
    r"(USE|SET|RESET|DECLARE|CREATE\s+(OR\s+REPLACE\s+)?(GLOBAL\s+)?TEMP\w*|DROP\s+TEMP\w*)\b", re.I
)


class Notebook:
    def __init__(self, task: "Task", spark: LazySpark, names: dict[str, Any]) -> None:
        self.task = task
        self.spark = spark
        self.names = names
        self.widgets = task.dbutils.widgets
        self.wants_frames = any("_sqldf" in step["text"] for step in task.order["steps"])

    def run(self) -> None:
        for step in self.task.order["steps"]:
            try:
                getattr(self, "run_" + step["kind"])(step)
            except HostError as error:
                if step["kind"] == "python":
                    raise
                raise HostError(f"{error}\nIn {step['place']}:\n{step['text']}") from None

    def run_python(self, step: Step) -> None:
        source, place = IDLE_MAGIC.sub("", step["text"]), step["place"]
        linecache.cache[place] = (len(source), None, source.splitlines(keepends=True), place)
        exec(compile(source, place, "exec"), self.names)

    def run_widget(self, step: Step) -> None:
        self.widgets.text(step["name"], step["text"])

    def run_argument(self, step: Step) -> None:
        self.widgets.values[step["name"]] = step["text"]

    def run_sql(self, step: Step) -> None:
        """On Lakelet's engine until Spark starts, and then in Spark, for its temporary views."""
        sql = re.sub(r"\$\{(\w+)\}", self.spliced, step["text"])
        widgets = self.widgets.getAll()
        values = {
            name: widgets[name] for name in widgets if re.search(rf":`?{re.escape(name)}", sql)
        }
        if self.spark.has_started or self.wants_frames:
            frame = self.names["_sqldf"] = self.spark.session().sql(sql, args=values or None)
            if frame.columns:
                self.names["display"](frame)
            return
        print(self.task.server.tell("sql", statement=sql, parameters=values)["lines"], end="")
        if SESSION_STATEMENT.match(sql):
            self.spark.replay.append((sql, values))

    def spliced(self, found: re.Match[str]) -> str:
        """The value of a widget for ${name}, unless it could change what the statement does."""
        value = self.widgets.getAll().get(found[1])
        if value is None:
            return found[0]
        if re.search(r"""['"`\\;]|--|/\*""", value):
            raise HostError(f"The value of {found[0]} would run as SQL. Write :{found[1]} instead")
        return value

    def run_sh(self, step: Step) -> None:
        """As on Databricks, its failure fails the notebook only with -e."""
        script, is_strict = re.subn(r"^-e\s", "", step["text"])
        status = subprocess.call(["bash", *["-e"] * is_strict, "-c", script])
        if is_strict and status != 0:
            raise HostError(f"The command exited with status {status}")

    def run_pip(self, step: Step) -> None:
        # Further lines are more of the same, or Python such as a restart.
        first, _, rest = step["text"].replace("\\\n", " ").partition("\n")
        match shlex.split(first, comments=True):
            case ["install", *arguments]:
                idle = ("-q", "-qq", "-qqq", "--quiet", "-U", "--upgrade")
                self.task.report_installs()
                self.task.libraries.pip_install([x for x in arguments if x not in idle], [])
            case _:
                raise HostError("Of %pip, only install runs here")
        after = step.copy()
        after["text"] = rest.strip().removeprefix("%pip")
        (self.run_pip if rest.strip().startswith("%pip") else self.run_python)(after)

    def run_fs(self, step: Step) -> None:
        words = shlex.split(step["text"])
        command, *arguments = [word for word in words if word != "-r"] or [""]
        if command not in ("ls", "cp", "mv", "rm", "mkdirs", "put", "head"):
            raise HostError(f"%fs has no command '{command}'")
        options = {"recurse": True} if "-r" in words else {}
        result = getattr(self.task.dbutils.fs, command)(*arguments, **options)
        print(*(result if isinstance(result, list) else [result]), sep="\n")
