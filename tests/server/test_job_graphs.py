"""What runs after what: `run_if`, conditions, for-each, retries, timeouts and dynamic values."""

import json
import random
from datetime import datetime, timezone

import pytest
from job_runs import result, results
from running_server import ENDLESS, until

# For dependencies that succeeded (S), failed (F) or were excluded (X), by the service's manual:
# the task runs (S), is upstream failed (U) or is excluded (X).
ENDINGS = ["SS", "SF", "SX", "FF", "FX", "XX"]
RUN_IF = {
    "ALL_SUCCESS": "SUSUUX",
    "AT_LEAST_ONE_SUCCESS": "SSSUSX",
    "NONE_FAILED": "SUSUUX",
    "ALL_DONE": "SSSSSX",
    "AT_LEAST_ONE_FAILED": "XSXSSX",
    "ALL_FAILED": "XXXSXX",
}
NAMES = {"S": "SUCCESS", "F": "FAILED", "U": "UPSTREAM_FAILED", "X": "EXCLUDED"}


def condition(jobs, key, left, op, right, **fields):
    return jobs.task(key, condition_task={"left": left, "op": op, "right": right}, **fields)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_graph_of_200_tasks_ends_in_the_right_states(w, jobs, seed):
    chance = random.Random(seed)
    works, fails = jobs.sql("t"), jobs.failing("t")
    tasks, expected, seen = [], {}, set()
    for number in range(200):
        key, rule, is_good = f"t{number}", chance.choice(list(RUN_IF)), chance.random() < 0.7
        after = chance.sample(list(expected), 2) if number >= 8 else []
        ending = "".join(sorted((expected[x].replace("U", "F") for x in after), key="SFX".index))
        verdict = RUN_IF[rule][ENDINGS.index(ending)] if after else "S"
        expected[key] = "F" if verdict == "S" and not is_good else verdict
        tasks.append((works if is_good else fails) | jobs.task(key, " ".join(after), run_if=rule))
        seen.add((rule, ending))
    assert len(seen) > 30
    chance.shuffle(tasks)
    job = jobs.create(*tasks)
    run = jobs.wait(jobs.start(job))
    assert results(run) == {key: NAMES[state] for key, state in expected.items()}
    by_key = {task["task_key"]: task for task in run["tasks"]}
    for task in run["tasks"]:
        for other in task["depends_on"]:
            assert by_key[other["task_key"]]["end_time"] <= task["start_time"]
    # Version 2.2 gives a hundred at a time.
    assert len(w.jobs.get_run(run["run_id"]).tasks) == len(w.jobs.get(job).settings.tasks) == 200


def test_the_leaves_decide_the_run(jobs):
    run = jobs.run(jobs.failing("a"), jobs.sql("b", after="a", run_if="ALL_DONE"))
    assert result(run) == "SUCCESS_WITH_FAILURES"
    run = jobs.run(jobs.sql("b", after="a"), jobs.failing("a"), jobs.sql("c"))
    assert (run["state"]["life_cycle_state"], result(run)) == ("TERMINATED", "FAILED")
    assert run["state"]["state_message"].startswith("Task a failed with message: Workload failed")
    assert "on purpose" in jobs.output(run, "a")["error"]


def test_a_condition_chooses_a_branch(jobs):
    run = jobs.run(
        jobs.sql("count", "SELECT 10 AS n"),
        condition(
            jobs, "big", "{{tasks.count.output.first_row.n}}", "GREATER_THAN", "9", after="count"
        ),
        condition(jobs, "text", "1.0", "EQUAL_TO", "1"),
        condition(jobs, "ids", "9007199254740993", "LESS_THAN_OR_EQUAL", "9007199254740992"),
        condition(jobs, "word", "many", "LESS_THAN", "9"),
        jobs.sql("yes", after="big:true text:false ids:false"),
        jobs.sql("no", after="big:false count"),
        jobs.sql("either", after="yes no", run_if="NONE_FAILED"),
    )
    unusual = {key: state for key, state in results(run).items() if state != "SUCCESS"}
    assert unusual == {"no": "EXCLUDED", "word": "FAILED"}
    assert "'many' is not one" in jobs.output(run, "word")["error"]


def test_only_some_tasks_run(jobs):
    chain = [
        jobs.sql(key, after=after) for key, after in zip("abcd", ["", "a", "b", "c"], strict=True)
    ]
    job = jobs.create(*chain)
    for only, ran in [(["b"], "b"), (["+b", "d"], "abd"), (["c+"], "cd")]:
        run = jobs.wait(jobs.start(job, only=only))
        assert results(run) == {key: "SUCCESS" if key in ran else "DISABLED" for key in "abcd"}


def test_for_each_runs_every_input_and_a_repair_only_those_that_failed(w, server, jobs):
    server.rows("CREATE TABLE seen (n BIGINT)")
    text = "SELECT assert_true(:n <> :bad); INSERT INTO seen VALUES (CAST(:n AS INT))"
    each = {"inputs": "{{tasks.list.output.rows}}", "concurrency": 3}
    each["task"] = jobs.sql("one", text, {"n": "{{input.id}}"})
    job = jobs.create(
        jobs.sql("list", "SELECT id FROM range(120)"),
        jobs.task("all", "list", for_each_task=each),
        parameters=[{"name": "bad", "default": "7"}],
    )
    run = jobs.wait(jobs.start(job))
    assert results(run) == {"list": "SUCCESS", "all": "FAILED"}
    assert "1 of 120 iterations failed" in run["state"]["state_message"]
    loop = w.jobs.get_run(run["tasks"][1]["run_id"])
    counts = loop.tasks[0].for_each_task.stats.task_run_stats
    assert (counts.succeeded_iterations, counts.failed_iterations) == (119, 1)
    assert len(loop.iterations) == 120
    assert "is not true" in w.jobs.get_run_output(loop.iterations[7].run_id).error
    spans = [(each.start_time, each.end_time) for each in loop.iterations]
    assert max(sum(start <= at < end for start, end in spans) for at, _ in spans) <= 3

    fix = {"rerun_all_failed_tasks": True, "job_parameters": {"bad": ""}}
    jobs.post("runs/repair", run_id=run["run_id"], **fix)
    assert result(jobs.wait(run["run_id"])) == "SUCCESS"
    assert server.rows("SELECT count(*), count(DISTINCT n) FROM seen") == [["120", "120"]]
    assert len(list(w.jobs.list_runs())) == 1


@pytest.mark.parametrize(
    ("inputs", "ending"),
    [("[]", "SUCCESS"), ("[null]", "SUCCESS"), ("a, b", "FAILED"), ("[" * 10**5, "FAILED")],
    ids=["none", "null", "words", "deep"],
)
def test_odd_inputs(jobs, inputs, ending):
    each = {"inputs": inputs, "task": jobs.sql("one", parameters={"a": "{{input}}"})}
    assert result(jobs.run(jobs.task("all", for_each_task=each))) == ending


def test_retries_keep_their_interval(jobs):
    third_time = "SELECT assert_true(CAST(:try AS INT) = 3)"
    retries = {"max_retries": 5, "min_retry_interval_millis": 150}
    task = jobs.sql("a", third_time, {"try": "{{task.execution_count}}"}, **retries)
    run = jobs.wait(jobs.start(jobs.create(task)))
    attempts = [(each["attempt_number"], result(each)) for each in run["tasks"]]
    assert (result(run), attempts) == ("SUCCESS", [(0, "FAILED"), (1, "FAILED"), (2, "SUCCESS")])
    assert run["tasks"][2]["start_time"] - run["tasks"][0]["start_time"] >= 300
    assert len(jobs.run(jobs.failing("a", max_retries=2))["tasks"]) == 3

    for_ever = jobs.submit(jobs.failing("a", max_retries=-1, min_retry_interval_millis=10**6))
    until(lambda: results(jobs.look(for_ever)) == {"a": "WAITING_FOR_RETRY"})
    jobs.post("runs/cancel", run_id=for_ever)
    assert results(jobs.wait(for_ever)) == {"a": "CANCELED"}


def test_timeouts(jobs):
    slow = {"timeout_seconds": 1, "max_retries": 1}
    of_tasks = jobs.submit(
        jobs.sql("once", ENDLESS, **slow), jobs.sql("twice", ENDLESS, retry_on_timeout=True, **slow)
    )
    of_run = jobs.submit(jobs.sql("a", ENDLESS), jobs.sql("b", after="a"), timeout_seconds=1)
    attempts = [(each["task_key"], result(each)) for each in jobs.wait(of_tasks)["tasks"]]
    assert attempts == [("once", "TIMEDOUT"), ("twice", "TIMEDOUT"), ("twice", "TIMEDOUT")]
    run = jobs.wait(of_run)
    assert (result(run), results(run)) == ("TIMEDOUT", {"a": "TIMEDOUT", "b": "UPSTREAM_CANCELED"})


def test_cancelling_one_task_lets_the_others_go_on(jobs):
    cleanup = jobs.sql("cleanup", after="a", run_if="ALL_DONE")
    run_id = jobs.submit(jobs.sql("a", ENDLESS), jobs.sql("b", after="a"), cleanup)
    assert results(jobs.look(run_id)) == {"a": "RUNNING", "b": "BLOCKED", "cleanup": "BLOCKED"}
    jobs.post("runs/cancel", run_id=jobs.look(run_id)["tasks"][0]["run_id"])
    ended = {"a": "CANCELED", "b": "UPSTREAM_CANCELED", "cleanup": "SUCCESS"}
    assert results(jobs.wait(run_id)) == ended


def test_a_job_runs_another(jobs):
    inner = jobs.create(jobs.sql("a", "SELECT :who AS who"))
    call = jobs.task(
        "call", run_job_task={"job_id": inner, "job_parameters": {"who": "{{job.name}}"}}
    )
    run = jobs.wait(jobs.start(outer := jobs.create(call, name="outer")))
    child = jobs.look(jobs.output(run)["run_job_output"]["run_id"])
    assert (result(run), child["trigger"]) == ("SUCCESS", "RUN_JOB_TASK")
    assert jobs.output(child)["logs"] == "who\nouter\n"
    back = jobs.task("back", run_job_task={"job_id": outer})
    jobs.post("reset", job_id=inner, new_settings={"tasks": [back]})
    assert "in a cycle" in jobs.wait(jobs.start(outer))["state"]["state_message"]


def test_dynamic_values_and_the_order_of_parameters(server, jobs):
    references = {
        "ids": "{{job.id}} {{ job.run_id }} {{task.name}} {{run_id}}",
        "date": "{{job.start_time.iso_date}} {{job.parameters.`the year`}}",
        "other": "{{tasks.first.result_state}} {{tasks.first.output.rows}}",
        "place": "{{workspace.url}} {{job.trigger.type}} {{job.repair_count}}",
        "plain": '{{not a reference}} {{unknown.name}} {"a": {"b": 1}} {{',
        "once": "{{tasks.first.output.first_row.s}}",
        **dict.fromkeys(["by_run", "by_job"], "the task's"),
    }
    declared = {"the year": "{{job.start_time.year}}", "by_job": "default"}
    job = jobs.create(
        jobs.sql("first", "SELECT 1.5D AS d, true AS b, concat('{', '{job.id}}') AS s, NULL AS n"),
        jobs.sql("second", parameters=references, after="first"),
        parameters=[{"name": name, "default": value} for name, value in declared.items()],
    )
    overrides = dict.fromkeys(["by_run", "by_job"], "the run's")
    run = jobs.wait(jobs.start(job, sql_params=overrides, job_parameters={"by_job": "the job's"}))
    task, day = run["tasks"][1], datetime.fromtimestamp(run["start_time"] / 1000, timezone.utc)
    rows = json.dumps([{"b": True, "d": 1.5, "n": None, "s": "{{job.id}}"}], separators=",:")
    assert task["resolved_values"]["sql_task"]["parameters"] == {
        "ids": f"{job} {run['run_id']} second {task['run_id']}",
        "date": f"{day:%F} {day.year}",
        "other": f"success {rows}",
        "place": f"{server.url} one_time 0",
        "plain": references["plain"],
        "once": "{{job.id}}",
        "by_run": "the run's",
        "by_job": "the job's",
        "the year": str(day.year),
    }


def test_a_reference_is_never_silently_wrong(jobs):
    references = {"a": "job.idd", "b": "tasks.many.values.x", "c": "tasks.many.output.rows"}
    tasks = [
        jobs.sql(k, parameters={"p": f"{{{{{v}}}}}"}, after="many") for k, v in references.items()
    ]
    run = jobs.run(jobs.sql("many", "SELECT id FROM range(1001)"), *tasks)
    assert "{{job.idd}} has no value" in jobs.output(run, "a")["error"]
    assert "upstream which set the value" in jobs.output(run, "b")["error"]
    assert "over 1000 rows" in jobs.output(run, "c")["error"]
