import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("check", ["values", "functions", "cache", "mistakes", "turns", "exit"])
@pytest.mark.parametrize("runtime", ["node", "deno"])
def test_check(runtime, check, deno):
    script = Path(__file__).with_name("javascript_checks.mjs")
    subprocess.run(
        [*(deno if runtime == "deno" else ["node"]), script, check], check=True, timeout=300
    )
