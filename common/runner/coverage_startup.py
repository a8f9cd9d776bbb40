"""Starts coverage.py in each Python process of `run-tests --coverage-if`.

run-tests puts this on PYTHONPATH as sitecustomize.py. Unlike `coverage run`, that reaches child
processes, and lets no trouble with coverage stop the tests or change their exit status.
"""

import atexit
import contextlib
import importlib
import os
import sys
from typing import Any, Callable, NoReturn

HERE = os.path.dirname(os.path.abspath(__file__))
SOURCES_PATH = os.path.join(HERE, "coverage-sources")
STARTED_PATH = os.path.join(HERE, "coverage-started")
TROUBLE_PATH = os.path.join(HERE, "coverage-trouble")
# Many a child process runs none of the code that is measured.
HARMLESS_WARNINGS = ("no-data-collected", "module-not-imported", "module-not-measured",
                     "already-imported", "include-ignored")


def attempt(what: str, action: Callable[[], None]) -> None:
    """Leaves trouble for run-tests to tell: a test may be looking at this process's stderr."""
    try:
        action()
    except (Exception, SystemExit) as error:
        with contextlib.suppress(OSError), open(TROUBLE_PATH, "xb") as file:
            file.write(f"cannot {what} coverage: {error}".encode(errors="replace")[:1000])


def extend_option(measurement: Any, name: str, *values: str) -> None:
    measurement.set_option(name, [*(measurement.get_option(name) or []), *values])


def start() -> None:
    coverage: Any = importlib.import_module("coverage")
    measurement = coverage.Coverage(data_suffix=True)
    # These files will be gone when a report is made.
    extend_option(measurement, "run:omit", os.path.join(HERE, "*"))
    extend_option(measurement, "run:disable_warnings", *HARMLESS_WARNINGS)
    if os.path.exists(SOURCES_PATH):
        with open(SOURCES_PATH, encoding="utf-8") as file:
            for source in file.read().splitlines():
                is_folder = os.path.isabs(source)
                extend_option(measurement, "run:source" if is_folder else "run:source_pkgs", source)
    # A child that works in another folder still shares the settings and the place of the data.
    os.environ["COVERAGE_FILE"] = os.path.abspath(measurement.get_option("run:data_file"))
    if measurement.config.config_file:
        os.environ["COVERAGE_RCFILE"] = os.path.abspath(measurement.config.config_file)
    measurement.start()
    with contextlib.suppress(OSError), open(STARTED_PATH, "xb") as started:
        started.write(os.fsencode(sys.executable or ""))
    real_exit = os._exit

    def save() -> None:
        measurement.stop()
        measurement.save()

    # A forked child, as multiprocessing's are, ends without running atexit's functions.
    def save_and_exit(status: int) -> NoReturn:
        try:
            attempt("save", save)
        finally:
            real_exit(status)

    os._exit = save_and_exit
    atexit.register(attempt, "save", save)


def load_hidden_sitecustomize() -> None:
    """Runs the sitecustomize that this one stands in front of, if there is one."""
    path, ours = sys.path[:], sys.modules.pop(__name__)
    # A nested run-tests adds a folder like this one.
    sys.path[:] = [each for each in path if not os.path.basename(each).startswith("run-tests-")]
    hidden = [each for each in path if each not in sys.path]
    try:
        importlib.import_module(__name__)
    except ModuleNotFoundError as error:
        if error.name != __name__:
            raise
    finally:
        sys.path[:0] = hidden
        sys.modules.setdefault(__name__, ours)


try:
    load_hidden_sitecustomize()
finally:
    attempt("start", start)
