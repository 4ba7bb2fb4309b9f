"""`lakelet setup`, which fetches what a first use otherwise would."""

from lakelet_host import HostError, lab
from lakelet_host.spark import install


def run(part: str, delta: str) -> None:
    if part == "spark":
        spark = install.install(delta)
        print(f"Spark {spark.version} is ready, with {spark.delta}, in {spark.home}")
    elif delta:
        raise HostError("--delta goes with `setup spark`")
    else:
        print(f"JupyterLab is ready, for the Python {lab.install()}")
