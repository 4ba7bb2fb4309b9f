"""Scripts, wheels and notebooks that need no Spark: `dbutils`, output, secrets and processes."""

import io
import json
import os
import sys
import zipfile

import pytest
from job_runs import Jobs, results
from running_server import until


def test_a_script_has_its_arguments_its_folder_and_no_spark(server, jobs):
    jobs.upload("NAME = 'helper'", "/Shared/delta.py")
    code = """
        import json, os, sys, delta
        seen = [__name__, sys.argv[1:], delta.NAME, "pyspark" in sys.modules, sys.stdin.read()]
        print(json.dumps(seen))
        print(os.environ["DATABRICKS_HOST"], os.environ["MODE"], file=sys.stderr, end="")
    """
    arguments = ["", "$(id); 'é'\n", "--x"]
    cluster = {"job_cluster_key": "c", "new_cluster": {"spark_env_vars": {"MODE": "test"}}}
    task = jobs.python("a", code, *arguments, job_cluster_key="c")
    printed, said = jobs.succeed(task, job_clusters=[cluster])["logs"].split("\n")
    assert json.loads(printed) == ["__main__", arguments, "helper", False, ""]
    assert said == f"{server.url} test"
    assert not list(server.home.rglob("__pycache__")) + list(server.temp.rglob("task-*"))


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("def f():\n    raise ValueError('boom')\nf()", "ValueError: boom"),
        ("import sys; sys.exit(3)", "SystemExit: 3"),
        ("import os; os._exit(4)", "The process exited with status 4"),
        ("import os; os.kill(os.getpid(), 9)", "The process was ended by signal 9"),
        ("raise OSError('\\udc80')", "OSError: ?"),
    ],
)
def test_how_a_script_fails(jobs, code, error):
    output = jobs.fail(jobs.python("a", f"print('before')\n{code}"))
    assert (output["error"], output["logs"][:7]) == (error, "before\n")
    if "boom" in code:
        assert "line 3, in f" in output["error_trace"]
        assert "lakelet_host" not in output["error_trace"]


def test_a_log_keeps_its_last_5_mb(jobs):
    code = (
        "import sys\nfor i in range(200_000): print(i, 'x' * 99)\nsys.stdout.buffer.write(b'\\xff')"
    )
    output = jobs.succeed(jobs.python("a", code))
    assert (output["logs_truncated"], len(output["logs"])) == (True, 5 << 20)
    assert output["logs"].endswith(f"199999 {'x' * 99}\n\ufffd")


def test_secrets_are_masked_wherever_they_show(w, server, jobs):
    w.secrets.create_scope("s")
    for key, value in {"long": "hunter2\nhunter3", "short": "zq7", "env": "from-the-env"}.items():
        w.secrets.put_secret("s", key, string_value=value)
    code = """
        import os, time
        long, short = (dbutils.secrets.get("s", key) for key in ("long", "short"))
        print(long[:4], end="")
        time.sleep(0.3)
        print(long[4:], short, [long], os.environ["KEY"], os.environ["DATABRICKS_TOKEN"])
        print(dbutils.secrets.listScopes(), [each.key for each in dbutils.secrets.list("s")])
        if dbutils.widgets.get("end") == "exit":
            dbutils.notebook.exit(short)
        raise KeyError(short)
    """
    cluster = {"spark_env_vars": {"KEY": "{{secrets/s/env}}"}}
    tasks = [
        jobs.notebook("a", code, parameters={"end": x}, new_cluster=cluster) for x in ("exit", "")
    ]
    done, failed = jobs.succeed(tasks[0]), jobs.fail(tasks[1])
    assert done["logs"].replace("[REDACTED]", "*").splitlines() == [
        "* * ['*'] * *",
        "[SecretScope(name='s')] ['long', 'short', 'env']",
    ]
    assert done["notebook_output"]["result"] == "[REDACTED]"
    assert failed["error"] == "KeyError: '[REDACTED]'"
    assert "zq7" not in json.dumps(failed)
    assert not any(b"hunter" in log.read_bytes() for log in (server.home / "server/logs").iterdir())


def test_a_running_task_shows_no_line_of_a_secret_that_is_half_printed(w, server, jobs):
    w.secrets.create_scope("halves")
    w.secrets.put_secret("halves", "key", string_value="first-half\nsecond-half")
    code = f"""
        import pathlib, time
        first, second = dbutils.secrets.get("halves", "key").split()
        print("up to here", first, sep="\\n", flush=True)
        logs = pathlib.Path({str(server.home / "server/logs")!r})
        seen = []
        while not seen:
            time.sleep(0.05)
            texts = (log.read_bytes() for log in logs.iterdir() if log.suffix != ".new")
            seen = [text for text in texts if b"up to here" in text]
        print(second, len(seen[0]))
    """
    logs = jobs.succeed(jobs.notebook("a", code))["logs"]
    assert logs == "up to here\n[REDACTED] 11\n"


def test_a_notebook_has_widgets_magics_and_an_exit(jobs):
    jobs.notebook(
        "_", "greeting = 'hi ' + dbutils.widgets.get('who')", path="/Shared/lib/the setup"
    )
    output = jobs.succeed(
        jobs.notebook(
            "a",
            "%md\n# A title",
            '%run "../lib/the setup" $who="you"',
            "%load_ext autoreload\nfor name in 'ab': dbutils.widgets.text(name, 'default')",
            "%sql\nCREATE TEMP VIEW v AS SELECT :a AS a, '${b}' AS b; SELECT * FROM v",
            "%sh\necho from the shell; false",
            """
            import sys
            display(greeting)
            try:
                dbutils.widgets.get("c")
            except Exception as error:
                print(error)
            context = dbutils.notebook.entry_point.getDbutils().notebook().getContext()
            try:
                dbutils.notebook.exit(f"{context.notebookPath().get()} {'pyspark' in sys.modules}")
            except Exception:
                pass
            """,
            "print('never')",
            path="/Shared/main/nb",
            parameters={"a": "it's"},
        )
    )
    assert output["logs"].splitlines() == [
        "a\tb",
        "it's\tdefault",
        "from the shell",
        "hi you",
        "InputWidgetNotDefined: No input widget named c is defined",
    ]
    assert output["notebook_output"] == {"result": "/Shared/main/nb False", "truncated": False}


def test_a_comment_that_only_starts_like_a_magic_stays_one(jobs):
    assert jobs.succeed(jobs.notebook("a", "# MAGIC_NUMBER = 3\nprint(4)"))["logs"] == "4\n"


def test_how_a_notebook_fails(jobs):
    failed = jobs.fail(jobs.notebook("a", "x = 0", "1 / x", path="/Shared/nb"))
    assert 'File "/Shared/nb, cell 2", line 1' in failed["error_trace"]
    for cell, error in {
        "%sql\nSELECT * FROM nothing": "TABLE_OR_VIEW_NOT_FOUND",
        "%sql\nSELECT '${a}'": "would run as SQL",
        "%sh -e\nfalse": "status 1",
        "%run ./nb": "in a cycle",
    }.items():
        task = jobs.notebook("a", cell, path="/Shared/nb", parameters={"a": "' OR '"})
        assert error in jobs.fail(task)["error"]


def test_a_sql_notebook_needs_no_python(start, monkeypatch):
    monkeypatch.setenv("LAKELET_PYTHON", "/no/python")
    jobs = Jobs(start("--dialect", "duckdb"))
    jobs.notebook("_", "CREATE SCHEMA s; USE s", language="SQL", path="/Shared/setup")
    cells = [
        "%run ./setup",
        "CREATE WIDGET TEXT name DEFAULT 't'; CREATE WIDGET TEXT n DEFAULT '1'",
        'CREATE TABLE IDENTIFIER(:name) AS SELECT "text" AS a, :n AS n',
        "SELECT * FROM main.s.t",
    ]
    task = jobs.notebook("a", *cells, language="SQL", parameters={"n": "2"})
    assert jobs.succeed(task)["logs"] == "a\tn\ntext\t2\n"
    assert "LAKELET_PYTHON" in jobs.fail(jobs.python("a", ""))["error"]


def test_a_jupyter_notebook_runs(jobs):
    cells = [
        {"cell_type": "markdown", "source": "x"},
        {"cell_type": "code", "source": ["print(", "7)"]},
    ]
    path = jobs.upload(json.dumps({"cells": cells}), kind="JUPYTER")
    output = jobs.succeed(jobs.task("a", notebook_task={"notebook_path": path}))
    assert (output["logs"], output["notebook_output"]) == ("7\n", {})


def test_a_notebook_calls_others_and_passes_values_on(jobs):
    child = (
        "dbutils.notebook.exit(str(10 // int(dbutils.widgets.get('n'))) + getArgument('text', ''))"
    )
    jobs.notebook("_", child, path="/Shared/child")
    jobs.notebook("_", "import time; time.sleep(600)", path="/Shared/slow")
    caller = """
        values = [dbutils.notebook.run("./child", 60, {"n": 5, "text": "{{job.id}}"})]
        for arguments in [("child", 60, {"n": "0"}), ("/Shared/slow", 1)]:
            try:
                dbutils.notebook.run(*arguments)
            except Exception as error:
                values.append(str(error).split(":")[0])
        dbutils.jobs.taskValues.set("values", values)
    """
    reader = """
        import json, sys
        get = dbutils.jobs.taskValues.get
        assert get("a", "values") == json.loads(sys.argv[1])
        print(sys.argv[1], get("a", "other", default=7))
    """
    run = jobs.run(
        jobs.notebook("a", caller, path="/Shared/caller"),
        jobs.python("b", reader, "{{tasks.a.values.values}}", after="a"),
    )
    values = '["2{{job.id}}","/Shared/child ended as FAILED","/Shared/slow ended as TIMEDOUT"]'
    assert jobs.output(run, "b")["logs"] == f"{values} 7\n"


def test_dbutils_fs(w, server, jobs):
    server.rows("CREATE VOLUME v")
    code = """
        fs, volume = dbutils.fs, "/Volumes/main/default/v"
        fs.put("/in/a.txt", "é")
        fs.put("dbfs:/../../escape.txt", "inside")
        fs.cp("dbfs:/in", f"{volume}/copy", recurse=True)
        fs.mv(f"{volume}/copy/a.txt", f"{volume}/b.txt")
        print([(x.path, x.size, x.isDir()) for x in fs.ls(volume)], fs.head(f"{volume}/b.txt"))
        for wrong in ["fs.put('/in/a.txt', '')", "fs.rm('/in')", "fs.rm('/', 1)", "fs.ls('/no')"]:
            try:
                eval(wrong)
            except Exception as error:
                print(type(error).__name__)
        print(fs.rm("/in", True), fs.rm("/in"), [each.name for each in fs.ls("/")])
    """
    assert jobs.succeed(jobs.python("a", code))["logs"].splitlines() == [
        "[('dbfs:/Volumes/main/default/v/b.txt', 2, False), "
        "('dbfs:/Volumes/main/default/v/copy/', 0, True)] é",
        *["FileExistsError", "IsADirectoryError", "ValueError", "FileNotFoundError"],
        "True False ['escape.txt']",
    ]
    assert w.files.download("/Volumes/main/default/v/b.txt").contents.read() == "é".encode()


def test_a_wheel_runs_by_its_entry_point(jobs):
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as files:
        code = "import sys\nfrom databricks.sdk.runtime import dbutils\n"
        code += "def go(): print(sys.argv[1:], dbutils.fs.mkdirs('/a'), 'pyspark' in sys.modules)"
        files.writestr("my_app/__init__.py", code)
        metadata = (
            "Name: my-app\nVersion: 1\nRequires-Dist: pyspark\nRequires-Dist: x; extra == 'y'"
        )
        files.writestr("my_app-1.dist-info/METADATA", metadata)
        files.writestr("my_app-1.dist-info/entry_points.txt", "[any]\nmain = my_app:go")
    path = "/Workspace" + jobs.upload(wheel.getvalue(), "/Shared/my_app-1-py3-none-any.whl")
    named = {"package_name": "my_app", "entry_point": "main", "named_parameters": {"a": "1"}}
    plain = {"package_name": "my_app", "entry_point": "go", "parameters": ["x"]}
    job = jobs.create(
        jobs.task("named", python_wheel_task=named, libraries=[{"whl": path}]),
        jobs.task("plain", python_wheel_task=plain, environment_key="e"),
        environments=[{"environment_key": "e", "spec": {"dependencies": [path]}}],
        parameters=[{"name": "b", "default": "2"}],
    )
    run = jobs.wait(jobs.start(job))
    assert jobs.output(run, "named")["logs"] == "['--a=1', '--b=2'] True False\n"
    assert jobs.output(run, "plain")["logs"] == "['x'] True False\n"


# A child, and an orphan in a session of its own. All three ignore SIGTERM.
FAMILY = """
    import os, signal, sys, time
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    is_first = os.fork() != 0
    if not is_first and os.fork() == 0:
        os.setsid()
        if os.fork() != 0:
            os._exit(0)
    os.write(1, b"%d\\n" % os.getpid())
    while not (is_first and os.path.exists(sys.argv[1])):
        time.sleep(0.05)
"""


def is_alive(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a process can leave its group")
@pytest.mark.parametrize("end", ["cancel", "timeout", "finish", "reset", "terminate", "kill"])
def test_no_process_outlives_its_task(start, tmp_path, end):
    jobs = Jobs(server := start("--ephemeral"))
    task = jobs.python("a", FAMILY, str(tmp_path / "go"), timeout_seconds=4 * (end == "timeout"))
    run_id = jobs.submit(task)
    until(lambda: jobs.output(jobs.look(run_id))["logs"].count("\n") == 3)
    family = list(map(int, jobs.output(jobs.look(run_id))["logs"].split()))
    assert end == "timeout" or all(map(is_alive, family))
    {
        "cancel": lambda: jobs.post("runs/cancel", run_id=run_id),
        "timeout": lambda: None,
        "finish": (tmp_path / "go").touch,
        "reset": server.reset,
        "terminate": lambda: (server.process.terminate(), server.process.wait()),
        "kill": server.kill,
    }[end]()
    if ending := {"cancel": "CANCELED", "timeout": "TIMEDOUT", "finish": "SUCCESS"}.get(end):
        assert results(jobs.wait(run_id)) == {"a": ending}
    if end == "kill":
        until(lambda: not any(map(is_alive, family)))
    assert not any(map(is_alive, family))


def test_without_java_a_task_says_what_to_install(start, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    jobs = Jobs(start())
    assert "Install Java 17" in jobs.fail(jobs.python("a", "spark.range(1)"))["error"]
    old = [{"maven": {"coordinates": "io.delta:delta-core_2.12:2.4.0"}}]
    assert "knows no Spark" in jobs.fail(jobs.python("a", "import delta", libraries=old))["error"]
