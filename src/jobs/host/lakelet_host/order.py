"""What the server tells a task's process, in order.json in its scratch folder."""

from typing import Any, TypedDict


class Step(TypedDict):
    """Of a notebook: see notebook_steps.h."""

    kind: str
    text: str
    place: str
    name: str  # of a widget or an argument


class Order(TypedDict):
    type: str  # such as notebook_task
    work: dict[str, Any]  # the task's member of that name, with its parameters filled in
    file: str  # where its script or notebook is on this machine
    steps: list[Step]
    libraries: list[dict[str, Any]]
    environment: dict[str, Any]  # the `spec` of the job's environment that it names
    cluster: dict[str, dict[str, str]]
    spark_master: str
    workspace_folder: str
    job_id: int
    run_id: int
    task_run_id: int
    task_key: str
    is_called: bool  # by dbutils.notebook.run
