"""What the program starts: `start.py task FOLDER`, `lab FOLDER PORT` or `setup PART DELTA`."""

import sys
from pathlib import Path


def main() -> None:
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"{sys.executable} is older than Python 3.10. Name another in LAKELET_PYTHON")
    from lakelet_host import HostError, supervisor

    role, *arguments = sys.argv[1:]
    note_interpreter()
    supervisor.fork(seconds_to_stop=5 if role == "lab" else 1)
    try:
        if role == "task":
            from lakelet_host import task

            task.run(Path(arguments[0]))
        elif role == "lab":
            from lakelet_host import lab

            lab.serve(Path(arguments[0]), arguments[1])
        else:
            from lakelet_host import setup

            setup.run(*arguments)
    except HostError as error:
        sys.exit(str(error))


def note_interpreter() -> None:
    """Tells the program what to start the next time: see python_host.cc."""
    from lakelet_host import CARRIED, write_whole

    if not (CARRIED / "python").exists():
        write_whole(CARRIED / "python", sys.executable)


if __name__ == "__main__":
    main()
