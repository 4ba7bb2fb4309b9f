"""JupyterLab, and the notebooks that it comes with."""

import json
import os
import re
import runpy
import shutil
import subprocess

import pytest
import requests
from running_server import ROOT, until

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def lab_address(server):
    """With its token."""
    line = server.process.stdout.readline()
    assert line.startswith("# JupyterLab is on http://127.0.0.1:"), server.log.read_text()
    return line.split()[-1]


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_twice(start, lab_python, notebook, tmp_path):
    cells = [cell for cell in json.loads(notebook.read_text())["cells"] if "outputs" in cell]
    assert [(cell["outputs"], cell["execution_count"]) for cell in cells] == [([], None)] * len(
        cells
    )
    server = start()
    variables = {"DATABRICKS_HOST": server.url, "DATABRICKS_TOKEN": server.token}
    command = [
        lab_python.with_name("jupyter"),
        "nbconvert",
        "--execute",
        "--to",
        "notebook",
        "--stdout",
    ]
    for _ in range(2):
        done = subprocess.run(
            [*command, shutil.copy(notebook, tmp_path)],
            env=os.environ | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr[-4000:]
    assert ('"image/png"' in done.stdout) == ("matplotlib" in notebook.read_text())


def test_the_extra_has_what_setup_fetches():
    pins = runpy.run_path(ROOT / "src/jobs/host/lakelet_host/pins.py")
    extra = re.search(r"^lab = (\[.*?^\])", (ROOT / "pyproject.toml").read_text(), re.M | re.S)[1]
    assert re.findall('"(.*)"', extra) == pins["LAB"]


def test_a_browser_opens_the_lab_and_runs_a_cell(start, lab_python):
    from playwright.sync_api import expect, sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("There is no chromium on the PATH")
    server = start("--lab", "--no-auth", "--ephemeral")
    address = lab_address(server)
    server.reset()
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(90_000)
        page.goto(address)
        names = page.locator(".jp-DirListing-itemText")
        expect(names).to_have_text([each.name for each in NOTEBOOKS])
        names.get_by_text("quickstart.ipynb").dblclick()
        expect(page.get_by_text("| Idle")).to_be_visible()
        editor = page.locator(".jp-CodeCell .cm-content").first
        editor.click()
        page.keyboard.press("ControlOrMeta+End")
        page.keyboard.insert_text(
            "\nimport importlib.util, os\n"
            "print(sql('SELECT 6 * 7 AS a'), importlib.util.find_spec('pyspark'), "
            "os.path.isdir(os.environ['MINILAKE_DATA_DIR']), os.environ['MINILAKE_HOST'], "
            "os.environ['LAKELET_HOME'], os.getpid())"
        )
        page.keyboard.press("Shift+Enter")
        output = page.locator(".jp-OutputArea-output").last
        expect(output).to_contain_text(f"[{{'a': '42'}}] None True {server.url} {server.home}")
        kernel = int(output.inner_text().split()[-1])

    server.process.terminate()
    assert server.process.wait() == 0
    with pytest.raises(ProcessLookupError):
        os.kill(kernel, 0)


def test_the_lab_needs_its_token_and_leaves_the_users_edits_alone(start, lab_python, tmp_path):
    folder = tmp_path / "home/notebooks"
    folder.mkdir(parents=True)
    (folder / "quickstart.ipynb").write_text("mine")
    server = start("--lab")
    base, token = lab_address(server).split("/lab?")
    assert requests.get(f"{base}/api/contents", timeout=60).status_code == 403
    listing = requests.get(f"{base}/api/contents?{token}", timeout=60).json()["content"]
    assert sorted(each["name"] for each in listing) == [each.name for each in NOTEBOOKS]
    assert (folder / "spark_jobs.ipynb").read_bytes() == NOTEBOOKS[-1].read_bytes()
    assert token[6:] not in server.log.read_text()
    server.kill()

    def is_gone():
        try:
            requests.get(f"{base}/api", timeout=60)
        except requests.ConnectionError:
            return True

    until(is_gone)
    (folder / "spark_jobs.ipynb").unlink()
    (folder / "delta_maintenance.ipynb").write_text("edited")
    lab_address(start("--lab", "--ephemeral"))
    assert sorted(each.read_text() for each in folder.glob("*.ipynb")) == ["edited", "mine"]
