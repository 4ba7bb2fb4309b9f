"""JupyterLab, on loopback and behind a token of its own."""

import contextlib
import importlib.util
import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from lakelet_host import CARRIED, HostError, cache, pins

USUAL_PORT = 8888


def install() -> Path:
    """The Python that has JupyterLab: this one, with the extra `lab`, or one in the cache."""
    if all(map(importlib.util.find_spec, ["jupyterlab", "databricks", "matplotlib"])):
        return Path(sys.executable)

    def make(folder: Path) -> None:
        cache.make_environment(folder)
        cache.pip_install(folder / "bin/python", pins.LAB)

    name = f"lab/{cache.digest(sys.base_prefix, sys.version, pins.LAB)}"
    return cache.once(name, "Installing JupyterLab", make) / "bin/python"


def seed(folder: Path) -> None:
    """Copies each example once. One that the user has changed or deleted is left so."""
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / ".seeded"
    seeded = record.read_text().splitlines() if record.exists() else []
    for example in sorted((CARRIED / "notebooks").iterdir()):
        if example.name in seeded:
            continue
        temporary = folder / f".{example.name}.{os.getpid()}"
        shutil.copyfile(example, temporary)
        with contextlib.suppress(FileExistsError):
            os.link(temporary, folder / example.name)
        temporary.unlink()
        with record.open("a") as lines:
            print(example.name, file=lines)


def free_port(wanted: str) -> int:
    for port in [int(wanted)] if wanted else [USUAL_PORT, 0]:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)) as listener:
            return int(listener.getsockname()[1])
    raise HostError(f"JupyterLab cannot have the port {wanted}. Choose another with --lab-port")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def serve(folder: Path, wanted_port: str) -> None:
    python = install()
    try:
        seed(folder)
    except OSError as error:
        raise HostError(f"{error}. Choose another folder with --notebooks") from None
    port, token = free_port(wanted_port), secrets.token_hex(24)
    # In a private file, since anyone can read a process's arguments. Nothing calls out for news.
    settings = {
        "IdentityProvider": {"token": token},
        "LabApp": {
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
            "extension_manager": "readonly",
            "news_url": None,
        },
        "ServerApp": {"root_dir": str(folder), "allow_root": True, "port_retries": 0},
    }
    config, runtime = CARRIED / "lab.json", CARRIED / "jupyter"
    config.write_text(json.dumps(settings))
    options = ["--ip=127.0.0.1", f"--port={port}", "--no-browser", "--log-level=ERROR"]
    lab = subprocess.Popen(
        [python, "-m", "jupyterlab", f"--config={config}", *options],
        cwd=folder,
        env=os.environ | {"JUPYTER_RUNTIME_DIR": str(runtime)},
    )
    signal.signal(signal.SIGTERM, lambda *_: lab.terminate())
    # It writes this file once it has found the port free, so the token is never sent to another's
    # server. It listens only a little later.
    while lab.poll() is None and not (any(runtime.glob("jpserver-*.json")) and is_listening(port)):
        time.sleep(0.05)
    if lab.poll() is None:
        print(f"# JupyterLab is on http://127.0.0.1:{port}/lab?token={token}")
        print(f"Its notebooks are in '{folder}'")
    sys.exit(lab.wait())
