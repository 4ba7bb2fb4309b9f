"""The Jobs API: definitions, runs and their lists, limits on runs, repairs and restarts."""

import pytest
from databricks.sdk import errors
from databricks.sdk.service import jobs as sdk
from job_runs import Jobs, result, results
from running_server import ENDLESS, until

CONDITION = {"condition_task": {"left": "1", "op": "EQUAL_TO", "right": "1"}}


def test_a_job_reads_back_as_it_was_sent(w, jobs):
    task = jobs.sql("a", description="é", libraries=[{"pypi": {"package": "x"}}])
    sent = {"name": "Nightly", "tags": {"k": "v"}, "schedule": {"timezone_id": "UTC"}, "new": [1]}
    job_id = jobs.create(task, **sent)
    settings = jobs.get("get", job_id=job_id)["settings"]
    assert settings.items() >= sent.items()
    added = {"run_if": "ALL_SUCCESS", "timeout_seconds": 0, "email_notifications": {}}
    assert settings["tasks"] == [task | added]
    assert (settings["max_concurrent_runs"], settings["format"]) == (1, "MULTI_TASK")
    assert w.jobs.get(job_id).creator_user_name == "user@lakelet.local"

    changes = {"name": "Daily", "tasks": [{"task_key": "b", **CONDITION}]}
    jobs.post("update", job_id=job_id, new_settings=changes, fields_to_remove=["tags"])
    settings = w.jobs.get(job_id).settings
    assert (settings.name, settings.tags) == ("Daily", None)
    assert [each.task_key for each in settings.tasks] == ["a", "b"]
    w.jobs.update(job_id, fields_to_remove=["tasks/a"])
    assert [each.task_key for each in w.jobs.get(job_id).settings.tasks] == ["b"]
    w.jobs.reset(job_id, sdk.JobSettings(name="Empty"))
    assert "has no tasks" in jobs.post("run-now", 400, job_id=job_id)["message"]
    w.jobs.delete(job_id)
    for gone in (w.jobs.get, w.jobs.get_run):
        with pytest.raises(errors.ResourceDoesNotExist):
            gone(job_id)


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ({"a": "c", "b": "a", "c": "b", "d": "c"}, "cycle: a -> c -> b -> a"),
        ({"a": "a"}, "cycle: a -> a"),
        ({"a": "z"}, "'z', which is not in the job"),
        ({"a b": ""}, "letters, digits"),
        ([{"task_key": "a", **CONDITION}] * 2, "Two tasks"),
        ([{"task_key": "a", "magic_task": {}}], "unknown type magic_task"),
        ([{"task_key": "a"}], "has no type"),
        ([{"task_key": "a", "dbt_task": {}, **CONDITION}], "two types"),
        ([{"task_key": "a", "notebook_task": {}}], "notebook_path is required"),
        ([{"task_key": "a", "run_if": "SOMETIMES", **CONDITION}], "run_if must be one of"),
        ([{"task_key": "a", "job_cluster_key": "x", **CONDITION}], "not in job_clusters"),
        ([{"task_key": f"t{i}", **CONDITION} for i in range(1001)], "at most 1000 tasks"),
    ],
)
def test_a_bad_graph_is_refused(jobs, tasks, message):
    if isinstance(tasks, dict):
        tasks = [jobs.task(key, after, **CONDITION) for key, after in tasks.items()]
    for route in ("create", "runs/submit"):
        assert message in jobs.post(route, 400, tasks=tasks)["message"]
    assert jobs.get("list") == jobs.get("runs/list") == {"has_more": False}


def test_a_request_that_would_multiply_is_refused(jobs):
    task = jobs.task("a", **CONDITION)
    job = jobs.create(task)
    large = {"job_id": job, "job_parameters": {"a": "x" * 300_000}}
    assert "at most 262144 bytes" in jobs.post("run-now", 400, **large)["message"]
    many = {"job_clusters": [{"job_cluster_key": str(n)} for n in range(100_000)]}
    assert (
        "at most 1000 job_clusters"
        in jobs.post("update", 400, job_id=job, new_settings=many)["message"]
    )
    each = {"inputs": str([0] * 10_000), "task": task | {"description": "x" * 30_000}}
    assert "all iterations" in jobs.fail(jobs.task("all", for_each_task=each))["error"]


def test_a_task_that_cannot_run_fails_with_the_reason(jobs):
    reasons = {
        "cannot run a pipeline_task": {"pipeline_task": {"pipeline_id": "p"}},
        "/Shared/no.py does not exist": {"spark_python_task": {"python_file": "/Shared/no.py"}},
        "no notebook at /no": {"notebook_task": {"notebook_path": "/Workspace/no"}},
        "no code from Git": {"notebook_task": {"notebook_path": "a", "source": "GIT"}},
        "Query q does not exist": {"sql_task": {"query": {"query_id": "q"}}},
        "Job 7 does not exist": {"run_job_task": {"job_id": 7}},
        "cell 2 is in SCALA": jobs.notebook("a", "1", "%scala\nval a = 1"),
        "Cluster c does not exist": jobs.python("a", "", existing_cluster_id="c"),
        "cannot install the library": jobs.python("a", "", libraries=[{"cran": {"package": "r"}}]),
    }
    for reason, task in reasons.items():
        output = jobs.fail({"task_key": "a"} | task)
        assert reason in output["error"]
        assert reason in output["metadata"]["state"]["state_message"]


def test_the_sdk_runs_a_saved_query(w, server):
    server.rows("CREATE SCHEMA shop")
    server.rows("CREATE TABLE shop.t (name STRING)")
    text = "INSERT INTO t VALUES (:name), ('{{ other }}'); -- a;\n SELECT ';' AS `;`;"
    body = {"query": {"query_text": text, "catalog": "main", "schema": "shop"}}
    query = sdk.SqlTaskQuery(server.call("POST", "/api/2.0/sql/queries", body)["id"])
    work = sdk.SqlTask(server.warehouse, query=query, parameters={"name": "a", "other": "b"})
    job = w.jobs.create(tasks=[sdk.Task("load", sql_task=work)])
    name = "x'); DROP TABLE t; --"
    run = w.jobs.run_now_and_wait(job.job_id, sql_params={"other": name})
    assert run.state.result_state == sdk.RunResultState.SUCCESS
    assert run.status.termination_details.code == sdk.TerminationCodeCode.SUCCESS
    assert (run.job_id, run.run_type, run.trigger.value) == (
        job.job_id,
        sdk.RunType.JOB_RUN,
        "ONE_TIME",
    )
    assert server.rows("SELECT name FROM shop.t ORDER BY 1") == [["a"], [name]]
    for run_id in (run.tasks[0].run_id, run.run_id):
        output = w.jobs.get_run_output(run_id)
        assert output.logs.endswith(";\n;\n")
        assert len(output.sql_output.query_output.sql_statements) == 2


def test_a_parameter_in_braces_is_a_value_even_inside_a_string(jobs):
    cells = {
        "{{a}}": "it's",
        '"{{ a }}"': "it's",
        "'%{{a}}, {{é}}'": "%it's, 7",
        "r'\\d{{é}}\\d'": "\\d7\\d",
        "'{{é}}0'::INT + 1": "71",
        "'{{other}}'": "{{other}}",
    }
    text = f"SELECT 1; -- don't {{{{a}}}}\nSELECT {', '.join(cells)}"
    logs = jobs.succeed(jobs.sql("a", text, {"a": "it's", "é": "7"}))["logs"]
    assert logs.splitlines()[-1].split("\t") == list(cells.values())


def test_a_job_of_version_2_0_is_one_task(server, jobs):
    work = jobs.notebook("unused", "SELECT 42 AS a", language="SQL")["notebook_task"]
    job = server.call("POST", "/api/2.0/jobs/create", {"notebook_task": work})
    run = jobs.wait(server.call("POST", "/api/2.0/jobs/run-now", job)["run_id"])
    assert (result(run), run["task"], run["format"]) == (
        "SUCCESS",
        {"notebook_task": work},
        "SINGLE_TASK",
    )
    assert server.call("GET", "/api/2.0/jobs/get", params=job)["settings"]["notebook_task"] == work
    assert jobs.get("runs/get-output", run_id=run["run_id"])["logs"] == "a\n42\n"


def test_lists_page_newest_first(w, jobs):
    task = jobs.task("a", **CONDITION)
    ids = [jobs.create(task, name=f"Job {i % 2}") for i in range(45)]
    assert [job.job_id for job in w.jobs.list()] == ids[::-1]
    assert [job.job_id for job in w.jobs.list(name="job 1", limit=4)] == ids[1::2][::-1]
    assert [job["job_id"] for job in jobs.get("list", offset=43)["jobs"]] == ids[1::-1]
    runs = [jobs.start(ids[i % 2]) for i in range(45)]
    submitted = jobs.submit(task)
    assert [run.run_id for run in w.jobs.list_runs()] == [submitted, *runs[::-1]]
    assert [run.run_id for run in w.jobs.list_runs(job_id=ids[1], limit=5)] == runs[1::2][::-1]
    (run,) = w.jobs.list_runs(run_type=sdk.RunType.SUBMIT_RUN, expand_tasks=True)
    assert run.tasks[0].condition_task.outcome == "true"
    assert list(w.jobs.list_runs(active_only=True)) == []


def test_an_idempotency_token_gives_the_earlier_run(jobs):
    task = jobs.task("a", **CONDITION)
    job, other = jobs.create(task), jobs.create(task)
    first = jobs.start(job, idempotency_token="t")
    assert (
        jobs.start(job, idempotency_token="t") == first != jobs.start(other, idempotency_token="t")
    )
    assert jobs.submit(task, idempotency_token="s") == jobs.submit(task, idempotency_token="s")
    jobs.post("runs/delete", run_id=first)
    assert "does not exist" in jobs.get("runs/get", 400, run_id=first)["message"]
    assert "was deleted" in jobs.post("run-now", 400, job_id=job, idempotency_token="t")["message"]


def test_runs_past_the_limit_are_skipped_or_queued(server, jobs):
    task = jobs.sql("a", ENDLESS)
    job = jobs.create(task, max_concurrent_runs=2)
    first, second, skipped = (jobs.start(job) for _ in range(3))
    third, fourth = (jobs.start(job, queue={"enabled": True}) for _ in range(2))
    assert jobs.look(skipped)["state"]["life_cycle_state"] == "SKIPPED"
    assert result(jobs.look(skipped)) == "MAXIMUM_CONCURRENT_RUNS_REACHED"
    assert jobs.look(third)["status"]["queue_details"]["code"] == "MAX_CONCURRENT_RUNS_REACHED"
    assert jobs.post("runs/delete", 400, run_id=first)["error_code"] == "INVALID_STATE"
    jobs.post("runs/cancel", run_id=first)
    assert result(jobs.wait(first)) == "CANCELED"
    assert [result(jobs.look(each)) for each in (second, third, fourth)] == [
        "RUNNING",
        "RUNNING",
        "QUEUED",
    ]
    jobs.post("runs/cancel-all", all_queued_runs=True)
    assert [result(jobs.look(each)) for each in (third, fourth)] == ["RUNNING", "CANCELED"]
    jobs.post("delete", job_id=job)
    assert [result(jobs.wait(each)) for each in (second, third)] == ["CANCELED"] * 2

    newer = server.call("POST", "/api/2.2/jobs/create", {"tasks": [task]})["job_id"]
    assert [result(jobs.look(jobs.start(newer))) for _ in range(2)] == ["RUNNING", "QUEUED"]


def test_a_repair_runs_what_failed_and_what_that_held_up(w, server, jobs):
    server.rows("CREATE TABLE done (task STRING)")
    note = "INSERT INTO done VALUES (:task)"
    tasks = [
        jobs.sql(key, note, {"task": key}, after=after) for key, after in [("a", ""), ("c", "b")]
    ]
    check = jobs.sql("b", "SELECT assert_true(:mode = 'fixed')", after="a")
    job = jobs.create(*tasks, check, parameters=[{"name": "mode", "default": "broken"}])
    run = jobs.wait(run_id := jobs.start(job))
    assert results(run) == {"a": "SUCCESS", "b": "FAILED", "c": "UPSTREAM_FAILED"}
    assert "multiple tasks" in jobs.get("runs/get-output", 400, run_id=run_id)["message"]

    first = jobs.post("runs/repair", run_id=run_id, rerun_all_failed_tasks=True)["repair_id"]
    assert result(jobs.wait(run_id)) == "FAILED"
    again = {"run_id": run_id, "rerun_tasks": ["b"], "job_parameters": {"mode": "fixed"}}
    assert str(first) in jobs.post("runs/repair", 400, **again)["message"]
    jobs.post("runs/repair", latest_repair_id=first, **again)
    run = jobs.wait(run_id)
    assert (result(run), set(results(run).values())) == ("SUCCESS", {"SUCCESS"})
    assert server.rows("SELECT task FROM done ORDER BY 1") == [["a"], ["c"]]
    assert [t["attempt_number"] for t in run["tasks"] if t["task_key"] == "b"] == [0, 1, 2]
    history = w.jobs.get_run(run_id, include_history=True).repair_history
    passes = [(x.type.value, x.state.result_state.value, len(x.task_run_ids)) for x in history]
    assert passes == [("ORIGINAL", "FAILED", 3), ("REPAIR", "FAILED", 2), ("REPAIR", "SUCCESS", 2)]


@pytest.mark.parametrize("stop", ["kill", "terminate"])
def test_runs_and_logs_survive_a_restart(start, stop):
    jobs = Jobs(start())
    done = jobs.run(jobs.python("a", "print('kept')"))
    slow = "import sys, time; print('so far'); time.sleep(int(sys.argv[1]))"
    tasks = [jobs.sql("a"), jobs.python("b", slow, "600", after="a"), jobs.sql("c", after="b")]
    job = jobs.create(*tasks)
    cut = jobs.start(job, idempotency_token="t")
    until(lambda: jobs.output(jobs.look(cut), "b")["logs"] == "so far\n")
    getattr(jobs.server.process, stop)()
    jobs.server.process.wait()

    jobs = Jobs(start())
    assert jobs.output(done)["logs"] == "kept\n"
    run = jobs.look(jobs.start(job, idempotency_token="t"))
    assert (run["run_id"], result(run)) == (cut, "FAILED")
    assert "server stopped" in run["state"]["state_message"]
    assert results(run) == {"a": "SUCCESS", "b": "FAILED", "c": "FAILED"}
    assert jobs.output(run, "b")["logs"] == "so far\n"
    jobs.post("runs/repair", run_id=cut, rerun_all_failed_tasks=True, python_params=["0"])
    assert result(jobs.wait(cut)) == "SUCCESS"
