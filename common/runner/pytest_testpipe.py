"""testpipe's pytest plugin; docs/pytest-plugin.md is its manual.

One file, the standard library alone, pytest 7 to 9. run-tests carries a copy and loads it.
It has no assertions, so: PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import contextlib
import difflib
import errno
import json
import os
import re
import shutil
import subprocess
import sys
import traceback
import zlib
from collections import Counter
from itertools import groupby
# The journal is written between tests that may have patched these modules.
from json import dumps
from json.encoder import encode_basestring_ascii as quoted  # type: ignore[attr-defined]
from operator import attrgetter
from os import write as write_fd
from pathlib import Path
from time import monotonic
from typing import Any, Callable, Generator, Iterable, TypeVar, cast

import pytest

# What run-tests hands over; runners/pytest.c and pytest_inject.c have the other side.
RUN_VARIABLE = "TESTPIPE_RUN"
PROBE_VARIABLE = "TESTPIPE_PROBE_RUNNER"
CAPABILITIES_VARIABLE = "TESTPIPE_CAPABILITIES"
PLAN_FILE = "plan.json"
TRY_FILE = "try.json"

MAX_TEXT_CHARACTERS = 256 * 1024
IDS_IN_ONE_ENTRY = 1000
HIGH_DESCRIPTOR = 1000
MAX_FOLDER_NAME_BYTES = 255
DEV_DIRS = ".testpipe/tests"
# The phase of the report that xdist and pytest-forked make up for a process that died.
CRASH_PHASE = "???"
RUNNER_PACKAGES = {"_pytest", "pluggy", "xdist"}
NOT_PROBED = "nothing of that name was probed"
NO_SUCH_PROBE = "there is no probe of that name"
BUILT_IN_CAPABILITIES = "gpu cpus memory nvidia amd mpi ucx perf ptrace python".split()
# What xdist under -x, and --stepwise, say when they interrupt a session.
STOP_AT_FAILURE = r"stopping after \d+ failures|Test failed, continuing from this test"
UNINFORMATIVE_MARKERS = {"parametrize", "usefixtures", "filterwarnings"}

Function = TypeVar("Function")


def hook(**options: Any) -> Callable[[Function], Function]:
    """pytest.hookimpl, which has no types before pluggy 1.1."""
    return cast("Callable[[Function], Function]", pytest.hookimpl(**options))


# Node ids


def without_group(node_id: str) -> str:
    """The id less the "@group" that --dist=loadgroup appends."""
    at = node_id.find("@", max(node_id.rfind("]"), node_id.rfind("::"), 0))
    return node_id[:at] if at > 0 and "::" in node_id else node_id


def real_id(config: pytest.Config, node_id: str) -> str:
    return without_group(node_id) if "@" in node_id and uses_groups(config) else node_id


def uses_groups(config: pytest.Config) -> bool:
    # A worker's "dist" is always "no".
    return bool(config.getoption("loadgroup", False) or config.getoption("dist", "") == "loadgroup")


def id_parts(node_id: str) -> list[str]:
    """The file, the classes and the function; parameters may hold "::" themselves."""
    path, separator, rest = node_id.partition("::")
    names, bracket, parameters = rest.partition("[")
    parts = [path, *names.split("::")] if separator else [path]
    parts[-1] += bracket + parameters
    return parts


def worker_input(config: pytest.Config) -> dict[str, Any] | None:
    """What an xdist worker was told; None in any other process."""
    return getattr(config, "workerinput", None)


def with_markers(items: list[pytest.Item]) -> list[pytest.Item]:
    """Those that have any. Asking each one would walk up to the session for each."""
    return [item for parent, children in groupby(items, attrgetter("parent"))
            for inherits in [parent and any(parent.iter_markers())]
            for item in children if inherits or item.own_markers]


def keep_only(config: pytest.Config, items: list[pytest.Item],
              wanted: Callable[[pytest.Item], bool]) -> None:
    kept: list[pytest.Item] = []
    dropped: list[pytest.Item] = []
    for item in items:
        (kept if wanted(item) else dropped).append(item)
    if dropped:
        config.hook.pytest_deselected(items=dropped)
        items[:] = kept


# The journal


def shortened(text: str) -> str:
    half = MAX_TEXT_CHARACTERS // 2
    return text if len(text) <= 2 * half else f"{text[:half]}\n[...]\n{text[-half:]}"


def message_of(report: Any) -> str:
    if isinstance(report.longrepr, tuple):
        return re.sub(r"^Skipped: ", "", str(report.longrepr[2]))
    crash = getattr(report.longrepr, "reprcrash", None)
    return str(crash.message if crash else report.longrepr)


def subtest_line(report: Any) -> str:
    """Names a subtest as pytest does. merge-junit looks for this line; see SUBTEST_OPENING."""
    context = getattr(report, "context", None)
    if not hasattr(context, "kwargs"):
        return ""
    whole, name = str(report.head_line), str(report.location[2])
    return f"Subtest: {' '.join(whole[len(name):].split())}\n"


def as_properties(pairs: Iterable[tuple[object, object]]) -> list[dict[str, str]]:
    return [{"name": str(name), "value": shortened(str(value))} for name, value in pairs]


def members(**fields: object) -> str:
    """The fields as they follow another member of a JSON object."""
    return f",{dumps(fields)[1:-1]}"


def open_journal(path: str) -> int:
    """A test may close any descriptor. The files that it opens next will not get one this high."""
    import fcntl  # Windows lacks it, and has use for the rest of the plugin.

    with open(path, "ab") as file:
        lowest = min(HIGH_DESCRIPTOR, os.sysconf("SC_OPEN_MAX") * 3 // 4)
        return fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, lowest)


def append_note(path: str, kind: str, **fields: object) -> None:
    """For the plugins beside the Journal, which may be in another process."""
    with contextlib.suppress(OSError), open(path, "ab") as file:
        file.write(f'{{"type":"{kind}"{members(**fields)}}}\n'.encode())


def outside_tests(name: str, message: str, details: object = "") -> dict[str, object]:
    """The case of a failure that no retry and no quarantine forgives."""
    return {"classname": "pytest", "name": name, "status": "errored", "synthetic": True,
            "message": shortened(message), "details": shortened(str(details))}


def importing_path(journal_path: str, worker: str) -> Path:
    """Where an xdist worker notes the file that it is importing."""
    return Path(journal_path).with_name(f"importing-{worker}-{Path(journal_path).name}")


class Try:
    """One try of one test, put together from the reports of its phases."""

    status = "passed"
    message = ""
    traces: tuple[str, ...] = ()
    xfail = False
    seconds = 0.0
    markers: list[str] | None
    last: pytest.TestReport

    def add(self, report: pytest.TestReport) -> None:
        """Takes a report that is no pass."""
        if not report.skipped:
            self._add_trouble(report)
        elif self.status == "passed" and not hasattr(report, "context"):
            self.status = "skipped"
            self.xfail = hasattr(report, "wasxfail")
            self.message = getattr(report, "wasxfail") if self.xfail else message_of(report)

    def _add_trouble(self, report: pytest.TestReport) -> None:
        phase = str(report.when)
        self.traces += (subtest_line(report) + str(report.longrepr),)
        self.xfail = False
        if phase == CRASH_PHASE:
            self.status, self.message = "crashed", message_of(report)
        elif len(self.traces) > 1:
            return
        elif phase == "call":
            self.status, self.message = "failed", message_of(report)
        else:
            self.status, self.message = "errored", f'failed on {phase} with "{message_of(report)}"'


class Journal:
    """Writes down what happens as it happens; common/runner/journal.h lists the entries.

    Under xdist only the controller has one: it hears of every test, and of workers that die.
    The benchmark sees each call that is made for a test that passes, so there are few.
    """

    NAME = "testpipe-journal"

    def __init__(self, config: pytest.Config, run_folder: str) -> None:
        self.config = config
        self.run_folder = run_folder
        self.path = os.path.join(run_folder, f"journal-{int(monotonic() * 1e6):020}-{os.getpid()}")
        self.fd: int | None = None
        with contextlib.suppress(OSError):
            self.fd = open_journal(self.path)
        os.register_at_fork(after_in_child=lambda: setattr(self, "fd", None))
        self.session: pytest.Session | None = None
        self.collected: set[str] = set()
        self.classnames: dict[str, str] = {}
        self.descriptions: dict[str, str] = {}
        self.running: set[str] = set()
        self.tries: dict[tuple[str, object], Try] = {}
        self.logs_passes = False
        self.always_has_files = False
        self.calls_tests = True
        self.stopped_at_failure = False
        self.any_worker_collected = False
        self.dead_workers: list[str] = []
        self.write("session", folder=str(config.rootpath))

    @classmethod
    def claim(cls, config: pytest.Config) -> None:
        """Starts a journal if run-tests asks for one. A pytest that a test starts gets none."""
        run_folder = os.environ.pop(RUN_VARIABLE, None)
        if run_folder:
            journal = cls(config, run_folder)
            config.pluginmanager.register(journal, cls.NAME)
            config.add_cleanup(journal.finish)

    def write(self, kind: str, encoded: str = "", **fields: object) -> None:
        """encoded holds further fields, as members() gives them."""
        self.append(f'{{"type":"{kind}"{encoded}{members(**fields) if fields else ""}}}\n'.encode())

    def append(self, line: bytes) -> None:
        while line and self.fd is not None:
            try:
                line = line[write_fd(self.fd, line):]
            except OSError as error:
                # The tests go on. A journal with no end makes the run incomplete.
                self.fd = None
                if error.errno == errno.EBADF:
                    with contextlib.suppress(OSError):
                        self.fd = open_journal(self.path)

    def finish(self) -> None:
        status = int(self.session.exitstatus) if self.session else None
        if self.stopped_at_failure and status == pytest.ExitCode.INTERRUPTED:
            status = int(pytest.ExitCode.TESTS_FAILED)
        self.write("finish", exit=status)
        if self.fd is not None:
            os.close(self.fd)
        self.fd = None
        os.environ[RUN_VARIABLE] = self.run_folder

    def setting(self, name: str, default: str) -> str:
        """An ini option of pytest's JUnit plugin, which may be turned off."""
        has_junit = self.config.pluginmanager.has_plugin("junitxml")
        return str(self.config.getini(name)) if has_junit else default

    def report_names(self, node_id: str) -> tuple[str, str]:
        """The class and name that pytest's own report would give, for the same identity."""
        parts = id_parts(node_id)
        parts[0] = parts[0].replace("/", ".")
        parts[0] = parts[0][:-3] if parts[0].endswith(".py") else parts[0]
        name, prefix = parts.pop(), self.config.getoption("junitprefix", None)
        return ".".join([prefix, *parts] if prefix else parts), name

    def describe(self, node_id: str, location: tuple[str, int | None, str] | None = None,
                 markers: list[str] | None = None) -> str:
        """The members that name a test in each of its entries."""
        node_id = real_id(self.config, node_id)
        scope, _, name = node_id.rpartition("::")
        classname = self.classnames.get(scope)
        if classname is None:
            classname, name = self.report_names(node_id)
            # Not if that "::" was within the parameters.
            if node_id == f"{scope}::{name}":
                self.classnames[scope] = classname
        text = f',"node_id":{quoted(node_id)},"classname":{quoted(classname)},"name":{quoted(name)}'
        # Beside a class that is a bare word, a file would become part of the identity.
        if location and ("." in classname or self.always_has_files):
            line = "null" if location[1] is None else location[1] + 1
            text += f',"file":{quoted(location[0])},"line":{line}'
        return text + members(markers=markers) if markers else text

    def write_collected(self, node_ids: Iterable[str]) -> None:
        new = [node_id for node_id in node_ids if node_id not in self.collected]
        self.collected.update(new)
        for first in range(0, len(new), IDS_IN_ONE_ENTRY):
            self.write("collected", tests=[real_id(self.config, node_id)
                                           for node_id in new[first:first + IDS_IN_ONE_ENTRY]])
        self.write("collected", all=True)

    def write_output(self, report: pytest.TestReport, status: str) -> None:
        wanted = self.setting("junit_logging", "no")
        if wanted == "no" and status not in ("passed", "skipped"):
            # What pytest would show of a failure in the job's log.
            shown = str(self.config.getoption("showcapture", "all"))
            wanted = {"stdout": "system-out", "stderr": "system-err"}.get(shown, shown)
        if wanted == "no":
            return
        log = report.caplog if wanted in ("log", "all") else ""
        out = report.capstdout if wanted in ("system-out", "out-err", "all") else ""
        err = report.capstderr if wanted in ("system-err", "out-err", "all") else ""
        self.write("output", out=shortened("\n".join(filter(None, [log, out]))), err=shortened(err))

    @hook(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.session = session
        # Under --setup-only and --setup-plan, a test that is never called would seem to pass.
        self.calls_tests = not self.config.getoption("setuponly", False)
        self.always_has_files = self.setting("junit_family", "xunit2") != "xunit2"
        self.logs_passes = (self.setting("junit_logging", "no") != "no"
                            and self.setting("junit_log_passing_tests", "") != "False")
        junit = self.config.getoption("xmlpath", None)
        self.write("session", suite=self.setting("junit_suite_name", "pytest"),
                   junit=junit and os.path.abspath(os.path.expanduser(os.path.expandvars(junit))),
                   coverage=self.config.pluginmanager.has_plugin("_cov") or bool(measurement()),
                   listing=self.config.getoption("collectonly", False) or not self.calls_tests)

    def write_dead_collection(self) -> None:
        """xdist takes a collection that killed every worker for one that found no tests."""
        node_id = ""
        with contextlib.suppress(OSError, ValueError):
            node_id = json.loads(importing_path(self.path, self.dead_workers[0]).read_bytes())
        names = (self.describe(node_id) if node_id
                 else members(classname="pytest", name="collection"))
        self.write("unloadable", names, status="crashed", message="collection failure",
                   details="xdist's workers died before they had collected the tests")

    def pytest_sessionfinish(self) -> None:
        if self.dead_workers and not self.any_worker_collected:
            self.write_dead_collection()
        # record_testsuite_property hands its values to pytest's JUnit writer alone.
        for plugin in self.config.pluginmanager.get_plugins():
            if type(plugin).__name__ == "LogXML":
                self.write("session",
                           properties=as_properties(getattr(plugin, "global_properties", [])))

    @hook(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        is_file = isinstance(collector, pytest.File)
        if is_file:
            self.write("collecting", self.describe(collector.nodeid))
        outcome = yield
        if is_file and not outcome.excinfo:
            self.write("collecting")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.write("unloadable", self.describe(report.nodeid), status="errored",
                       message="collection failure", details=shortened(str(report.longrepr)))
        elif report.skipped:
            self.write("case", self.describe(report.nodeid), status="skipped",
                       message="collection skipped", details=shortened(message_of(report)))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        # This hook is called after an interrupt too, with the tests that were found until then.
        if sys.exc_info()[0] is None:
            self.write_collected(item.nodeid for item in session.items)
        # In one loop this takes a fraction of what it would between the tests.
        if not self.config.getoption("collectonly", False):
            markers = {item.nodeid: marker_names(item) for item in with_markers(session.items)}
            for item in session.items:
                node_id = item.nodeid
                self.descriptions[node_id] = self.describe(node_id, item.location,
                                                           markers.get(node_id))

    @hook(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self.any_worker_collected = True
        self.write_collected(ids)

    @hook(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        # An interrupt comes as the error "keyboard-interrupt", from a worker that said goodbye.
        if error and not hasattr(node, "workeroutput"):
            self.dead_workers.append(node.workerinput["workerid"])

    @hook(tryfirst=True)
    def pytest_runtest_logstart(self, nodeid: str, location: tuple[str, int | None, str]) -> None:
        # The start of a test is the case that it will be if nothing more is heard of it.
        if self.calls_tests:
            self.running.add(nodeid)
            names = self.descriptions.get(nodeid) or self.describe(nodeid, location)
            self.append(f'{{"type":"start"{names},"status":"crashed",'
                        f'"seconds":{monotonic():.6f}}}\n'.encode())

    @hook(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        key = (report.nodeid, getattr(report, "node", None))
        done = self.tries.get(key)
        if not done:
            # The try of such a teardown was written when it was found to need another.
            if report.when == "teardown" or not self.calls_tests:
                return
            done = self.tries[key] = Try()
            done.markers = getattr(report, "testpipe_markers", None)
        done.last = report
        if not hasattr(report, "context"):
            done.seconds += report.duration
        retried = report.outcome != "passed" and self.take_trouble(done, report)
        if retried or report.when in ("teardown", CRASH_PHASE):
            self.write_try(self.tries.pop(key), retried)

    def take_trouble(self, done: Try, report: pytest.TestReport) -> bool:
        """Tells whether a plugin will try the test again."""
        fixture = getattr(report, "testpipe_shared_fixture", None)
        if fixture and report.failed:
            self.write("case", "", **outside_tests(f"teardown of {fixture}", message_of(report),
                                                   report.longrepr))
        else:
            done.add(report)
        return not (report.failed or report.skipped)

    def write_try(self, done: Try, retried: bool) -> None:
        report, details = done.last, ""
        self.running.discard(report.nodeid)
        if done.status != "passed" or self.logs_passes:
            self.write_output(report, done.status)
        if done.status != "passed" or retried or report.user_properties:
            details = members(message=shortened(done.message), retried=retried, xfail=done.xfail,
                              details=shortened("\n\n".join(done.traces)),
                              properties=as_properties(report.user_properties))
        names = self.descriptions.get(report.nodeid) or self.describe(
            report.nodeid, report.location, done.markers)
        self.append(f'{{"type":"case"{names},"status":"{done.status}",'
                    f'"seconds":{max(done.seconds, 0):.6f}{details}}}\n'.encode())

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.stopped_at_failure = bool(re.match(STOP_AT_FAILURE, str(excinfo.value)))
        if not self.stopped_at_failure:
            return
        # xdist may not have waited to hear how the tests that were running ended.
        for done in self.tries.values():
            if done.traces:
                self.write_try(done, False)
        for node_id in self.running:
            self.write("stop", node_id=real_id(self.config, node_id))

    @hook(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["testpipe_journal"] = self.path

    def pytest_internalerror(self, excrepr: object) -> None:
        self.write("case", "", **outside_tests("internal", "internal error", excrepr))


class Witness:
    """Tells the journal where the process that runs tests stood when it was stopped or died."""

    def __init__(self, config: pytest.Config, journal_path: str) -> None:
        self.config = config
        self.journal_path = journal_path

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        worker = worker_input(self.config)
        if worker and isinstance(collector, pytest.File):
            with contextlib.suppress(OSError):
                path = importing_path(self.journal_path, worker["workerid"])
                path.write_text(dumps(collector.nodeid))

    # SIGTERM follows soon, and pytest's own way to show a stack can take seconds.
    @hook(tryfirst=True)
    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # Under xdist the controller's own stack says nothing about any test.
        if self.config.pluginmanager.has_plugin("dsession"):
            return
        frames = [frame for frame in traceback.extract_tb(excinfo.tb)
                  if RUNNER_PACKAGES.isdisjoint(Path(frame.filename).parts)]
        lines = ["Traceback (most recent call last):\n", *traceback.format_list(frames),
                 *traceback.format_exception_only(excinfo.type, excinfo.value)]
        item = next((frame.f_locals.get("item") for frame, _ in traceback.walk_tb(excinfo.tb)
                     if frame.f_code.co_name == "pytest_runtest_protocol"), None)
        append_note(self.journal_path, "interrupted", err=shortened("".join(lines)),
                    node_id=real_id(self.config, item.nodeid) if item else None)


def marker_names(item: pytest.Item) -> list[str]:
    return sorted({marker.name for marker in item.iter_markers()} - UNINFORMATIVE_MARKERS)


class MarkerCourier:
    """Sends an xdist worker's markers to the controller, which never sees the tests."""

    @hook(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        outcome = yield
        if not outcome.excinfo:
            outcome.get_result().testpipe_markers = marker_names(item)


# Failures that are no test's


def shared_fixture(error: BaseException) -> str | None:
    """The fixture of several tests whose teardown raised this, if there is one."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        owner = frame.f_locals.get("self") if frame.f_code.co_name == "finish" else None
        if type(owner).__name__ == "FixtureDef" and getattr(owner, "scope") != "function":
            return str(getattr(owner, "argname"))
    causes = getattr(error, "exceptions", ()) if "ExceptionGroup" in type(error).__name__ else ()
    return next(filter(None, map(shared_fixture, causes)), None)


class StatusOfTests(int):
    """The exit status that failed tests caused, which can be told from a 1 that a hook sets."""

    # syrupy, for one, always does: session.exitstatus |= exitstatus | its own.
    def __or__(self, other: int) -> int:
        return self if other is self or not other else int(self) | other

    __ror__ = __or__

    def __getattr__(self, name: str) -> object:
        return getattr(pytest.ExitCode(int(self)), name)


class Blame:
    """Keeps a retry or the quarantine from forgiving, with a test, what that test did not cause."""

    WHY = "a plugin or conftest.py failed the session after its tests"

    def __init__(self, journal_path: str) -> None:
        self.journal_path = journal_path
        self.failed_in_loop = 0
        self.has_coverage = False

    # pytest blames the last test before the teardown. Run alone, that may well pass.
    @hook(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        outcome = yield
        if call.excinfo and call.when == "teardown" and not outcome.excinfo:
            outcome.get_result().testpipe_shared_fixture = shared_fixture(call.excinfo.value)

    # A plugin such as pytest-cov fails the session by counting one more failure after the tests.
    @hook(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        yield
        self.failed_in_loop = session.testsfailed
        plugins = session.config.pluginmanager
        self.has_coverage = plugins.has_plugin("_cov")
        if not worker_input(session.config):
            plugins.add_hookcall_monitoring(self.before_hook, lambda *_: None)

    def before_hook(self, name: str, _: object, arguments: Any) -> None:
        """A hook wrapper could not replace the argument."""
        if name != "pytest_sessionfinish":
            return
        session = arguments["session"]
        if self.failed_in_loop < session.testsfailed and self.has_coverage:
            # Later tries add to the coverage, and may yet satisfy it.
            append_note(self.journal_path, "objection", err=f"{self.WHY}, as --cov-fail-under does")
        elif 0 < self.failed_in_loop < session.testsfailed:
            self.write_failure("It added to session.testsfailed.")
        if session.testsfailed and session.exitstatus:
            session.exitstatus = arguments["exitstatus"] = StatusOfTests(session.exitstatus)
            session.config.add_cleanup(lambda: self.check_status(session))

    def check_status(self, session: pytest.Session) -> None:
        """Runs after the last hook, also if that raised."""
        if isinstance(sys.exc_info()[1], (Exception, SystemExit, pytest.fail.Exception)):
            self.write_failure(traceback.format_exc())
        elif session.exitstatus and not isinstance(session.exitstatus, StatusOfTests):
            self.write_failure(f"It set session.exitstatus to {int(session.exitstatus)}. If it has "
                               "no reason but the failed tests, it should leave that as it is.")

    def write_failure(self, details: str) -> None:
        append_note(self.journal_path, "case", **outside_tests("session", self.WHY, details))


# Shards


def enclosing(node_id: str) -> list[str]:
    """The id, and all that may stand for it in a list: its function, classes, file and folders."""
    path, *names = id_parts(node_id)
    folders = [path[:at + extra] for at, char in enumerate(path) if char == "/" for extra in (0, 1)]
    scopes = ["::".join([path, *names[:depth]]) for depth in range(len(names))]
    function = ["::".join([path, *names[:-1], names[-1].partition("[")[0]])] if names else []
    return [node_id, *function, *reversed(scopes), *reversed(folders)]


def read_handed(run_folder: str, name: str) -> dict[str, Any]:
    path = Path(run_folder, name)
    return cast("dict[str, Any]", json.loads(path.read_bytes())) if path.exists() else {}


def plain_ids(listed: Iterable[str]) -> list[str]:
    return [without_group(re.sub(r"^(\./)+", "", node_id)) for node_id in listed]


class Selection:
    """Keeps the tests of one shard and one try. All shards decide alike, so each runs on one."""

    def __init__(self, journal_path: str) -> None:
        self.journal_path = journal_path
        folder, name = os.path.split(journal_path)
        self.plan, handed = read_handed(folder, PLAN_FILE), read_handed(folder, TRY_FILE)
        self.is_later_try = handed.get("number", 1) > 1
        self.only = set(plain_ids(handed.get("only", [])))
        self.files = {id_parts(node_id)[0] for node_id in self.only}
        self.order = {each: at for at, each in enumerate(plain_ids(handed.get("order", [])))}
        # No test is done in a session that a script did not reach before.
        earlier = [each for each in os.listdir(folder) if "journal-" <= each < name]
        is_known = len(earlier) < handed.get("sessions", 0)
        self.others = set(handed.get("others", []) if is_known else [])
        self.is_exact = handed.get("exact", False)
        self.is_plain = handed.get("plain", True)
        self.is_empty = is_known and handed["empty"]
        self.spares_junit = is_known and not handed["reads_junit"]
        shards = self.plan.get("shards", [])
        self.planned = shards[self.plan["index"] - 1] if shards else []
        self.elsewhere = {each for ids in shards for each in ids} - set(self.planned)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        """--stepwise would leave out what comes before the last try's last failure."""
        stepwise: Any = session.config.pluginmanager.get_plugin("stepwiseplugin")
        if stepwise and self.is_later_try:
            stepwise.lastfailed = None  # Before pytest 8.4.
            stepwise.reset = True

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """Spares the import of a file that has nothing to run, and may not load."""
        if collection_path.name == "__init__.py" or not collection_path.is_file():
            return None
        path = Path(os.path.relpath(collection_path, config.rootpath)).as_posix()
        if path.startswith("../"):
            return None
        is_unlisted = self.is_empty or self.only and self.files.isdisjoint(enclosing(path))
        return True if is_unlisted or path in self.others or path in self.elsewhere else None

    @hook(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config,
                                      items: list[pytest.Item]) -> None:
        ids = {item: real_id(config, item.nodeid) for item in items}
        shards = deal(self.plan["shards"], self.plan["by"],
                      {ids[item]: group_names(item) for item in items}) if self.plan else {}

        def wanted(node_id: str) -> bool:
            if node_id in self.only:
                return True
            return (node_id not in self.others and shards.get(node_id) == self.plan.get("index")
                    and not (self.only and self.only.isdisjoint(enclosing(node_id))))

        keep_only(config, items, lambda item: not self.is_empty and wanted(ids[item]))
        if self.order:
            items.sort(key=lambda item: next((self.order[each] for each in enclosing(ids[item])
                                              if each in self.order), len(self.order)))
        self.write_accounted(shards, [ids[item] for item in items], config)

    def write_accounted(self, shards: dict[str, int], kept: list[str],
                        config: pytest.Config) -> None:
        """Names what was asked for and will have no case: folders, and what a group took away."""
        if (worker_input(config) or {}).get("workerid", "gw0") != "gw0":
            return
        asked = {each for each in [*self.only, *self.planned] if "::" not in each}
        found = {each for node_id in (kept if asked else []) for each in enclosing(node_id)}
        moved = [each for each in self.planned if each not in shards and without_group(each)
                 in shards or shards.get(each, self.plan["index"]) != self.plan["index"]]
        append_note(self.journal_path, "leave", tests=[*sorted(asked & found), *moved])

    @hook(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        # A script must go on to the session that has the tests.
        if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK


def measurement() -> Any:
    """coverage.py's, if it is running."""
    coverage = sys.modules.get("coverage")
    return coverage.Coverage.current() if coverage and hasattr(coverage, "Coverage") else None


def keep_earlier_coverage(config: pytest.Config) -> None:
    """Has pytest-cov and `coverage run` add to the data of earlier tries, not replace it."""
    folder = os.environ.get(RUN_VARIABLE)
    if not folder or read_handed(folder, TRY_FILE).get("number", 1) == 1:
        return
    if hasattr(config.known_args_namespace, "cov_append"):
        config.known_args_namespace.cov_append = True
    running = measurement()
    if running:
        running.stop()
        running.load()
        running.start()


def group_names(item: pytest.Item) -> list[str]:
    return [str(marker.args[0] if marker.args else marker.kwargs.get("name", "default"))
            for marker in item.iter_markers("xdist_group")]


def unit_of(node_id: str, by: str) -> str:
    """What must stay whole: the test, its file, or its outermost class or function."""
    if by == "test":
        return node_id
    path, *names = id_parts(node_id)
    return path if by == "file" or not names else f"{path}::{names[0].partition('[')[0]}"


def deal(planned: list[list[str]], by: str, groups: dict[str, list[str]]) -> dict[str, int]:
    """The shard, from 1, of each collected test; groups gives each one's xdist groups."""
    shard_of_unit = {unit_of(without_group(node_id), by): index
                     for index, node_ids in enumerate(planned, 1) for node_id in node_ids}
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while leaders.setdefault(key, key) != key:
            leaders[key] = leaders[leaders[key]]
            key = leaders[key]
        return key

    # pytest lists ids without their groups, so a plan may have split one. Units that share a
    # group follow the first of them that the plan knows.
    units = {node_id: unit_of(without_group(node_id), by) for node_id in groups}
    for node_id, names in groups.items():
        for name in names:
            first, second = sorted([leader(units[node_id]), leader(f"\0{name}")],
                                   key=lambda key: (key not in shard_of_unit, key))
            leaders[second] = first

    def shard(unit: str) -> int:
        planned_shard = shard_of_unit.get(unit) or shard_of_unit.get(id_parts(unit)[0])
        return planned_shard or zlib.crc32(ascii(unit).encode()) % len(planned) + 1

    return {node_id: shard(leader(unit)) for node_id, unit in units.items()}


# Capabilities


def parse_need(need: object) -> tuple[str, int] | None:
    """The name and the least count of "gpu" or "memory>=16G"; None if it is no need."""
    pattern = r"([\w.+-]{1,64})(?:\s*>=\s*(\d+)(?:([KMGT])i?)?B?)?"
    match = isinstance(need, str) and re.fullmatch(pattern, need, re.ASCII | re.IGNORECASE)
    if not match:
        return None
    name, least, unit = match.groups("")
    return name, int(least or 0) << 10 * " KMGT".index(unit.upper() or " ")


def run_probes(names: Iterable[str]) -> bytes:
    installed = Path(__file__).resolve().parent.parent.parent / "bin"
    program = (os.environ.get(PROBE_VARIABLE) or shutil.which("probe-runner")
               or shutil.which("probe-runner", path=str(installed)))
    if not program:
        raise OSError("probe-runner is not on PATH; give its output to --testpipe-capabilities")
    # The single static program tells its tools apart by argv[0].
    return subprocess.run(["probe-runner", "--format", "json", "--", *names], executable=program,
                          env={**os.environ, "GITHUB_OUTPUT": ""}, stdin=subprocess.DEVNULL,
                          capture_output=True, check=True).stdout


def read_capabilities(config: pytest.Config, names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """The records of the named capabilities at least; no name means all."""
    path = config.getoption("testpipe_capabilities") or os.environ.get(CAPABILITIES_VARIABLE)
    try:
        data = (config.invocation_params.dir / path).read_bytes() if path else run_probes(names)
        text = data.decode(json.detect_encoding(data))
        records = [json.loads(line) for line in text.split("\n") if line.strip()]
        found = {each["name"]: each for each in records if each["type"] == "capability"}
        if not found:
            raise ValueError("it holds no capability records")
        return found
    except (OSError, ValueError, LookupError, TypeError, subprocess.CalledProcessError) as error:
        raise pytest.UsageError(f"cannot read capabilities from {path or 'probe-runner'}: {error}")


def suggestion(name: str, capabilities: dict[str, dict[str, Any]]) -> str:
    """Names this short are all near each other, so the first letter must be right."""
    lower = name.lower()
    known = [each for each in [*BUILT_IN_CAPABILITIES, *capabilities] if each != name
             and each[0] == lower[0] and capabilities.get(each, {}).get("reason") != NO_SUCH_PROBE]
    near = difflib.get_close_matches(lower, known, 1)
    meant = {"cuda": "nvidia", "rocm": "amd"}.get(lower, near[0] if near else None)
    return f"; did you mean '{meant}'?" if meant else ""


def shortfall(name: str, least: int, capabilities: dict[str, dict[str, Any]]) -> str | None:
    """Why the need is not met, or None."""
    # A record of every python3.N that exists says that the others do not.
    missing = "absent" if re.fullmatch(r"python3\.\d+", name) else NOT_PROBED
    found = capabilities.get(name, {"reason": missing})
    if not found.get("present"):
        reason = str(found.get("reason", "absent"))
        is_unknown = reason in (NOT_PROBED, NO_SUCH_PROBE)
        return reason + suggestion(name, capabilities) if is_unknown else reason
    count = found.get("count", 1)
    return f"this machine has {count}" if count < least else None


class MalformedNeeds:
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        for marker in filter(is_malformed, item.iter_markers("needs")):
            pytest.fail('needs() takes names such as "gpu" or "gpu>=2", not '
                        f"{marker.args or marker.kwargs}", pytrace=False)


def is_malformed(marker: pytest.Mark) -> bool:
    return not marker.args or not all(map(parse_need, marker.args))


def skip_by_capability(config: pytest.Config, items: list[pytest.Item]) -> None:
    marked = [(item, marker) for item in with_markers(items)
              for marker in item.iter_markers("needs")]
    if any(is_malformed(marker) for _, marker in marked):
        config.pluginmanager.register(MalformedNeeds())
    texts = [(item, text) for item, marker in marked for text in marker.args
             if isinstance(text, str)]
    needs = {text: need for _, text in texts for need in [parse_need(text)] if need}
    if not needs:
        return
    capabilities = read_capabilities(config, sorted({name for name, _ in needs.values()}))
    reasons = {text: shortfall(*need, capabilities) for text, need in needs.items()}
    for item, text in texts:
        if reasons.get(text):
            item.add_marker(pytest.mark.skip(reason=f"needs {text}: {reasons[text]}"))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """A misspelt need would skip its tests for ever, and reasons are not shown by default."""
    for reason in sorted(set(map(message_of, terminalreporter.stats.get("skipped", [])))):
        if NOT_PROBED in reason or NO_SUCH_PROBE in reason:
            terminalreporter.write_line(f"testpipe: warning: a skipped test {reason}", yellow=True)


def runs_in_ci(item: pytest.Item) -> bool:
    # With arguments other than "all", ci_disable is about checks and not about the test.
    names = {marker.name for marker in item.iter_markers()
             if not (marker.name == "ci_disable" and marker.args and "all" not in marker.args)}
    return (not names.isdisjoint(item.config.getini("testpipe_ci_enable"))
            and names.isdisjoint(item.config.getini("testpipe_ci_disable")))


# A folder for each test


def evidence_name(node_id: str) -> str:
    return node_id.replace(".py::", "::").replace("/", "_").replace("::", "__")


def as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


class Folders:
    """Gives each test a folder, which is also the evidence if the test kills its process."""

    NAME = "testpipe-folders"

    def __init__(self, config: pytest.Config, root: Path) -> None:
        self.config = config
        self.root = root
        self.variable = str(config.getoption("testpipe_dirs_env")
                            or config.getini("testpipe_dirs_env"))
        self.name_counts: Counter[str] = Counter()
        self.traces: list[str] = []

    def path(self, node_id: str) -> Path:
        node_id = real_id(self.config, node_id)
        name = evidence_name(node_id)
        fits = len(as_bytes(name)) <= MAX_FOLDER_NAME_BYTES and name.isprintable()
        if not fits or self.name_counts[name] > 1 or not name.strip("."):
            import hashlib  # It loads OpenSSL, which few runs need.

            name = hashlib.sha256(as_bytes(node_id)).hexdigest()
        return self.root / name

    @hook(tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        node_ids = {real_id(self.config, item.nodeid) for item in items}
        self.name_counts = Counter(map(evidence_name, node_ids))

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, Any, None]:
        folder = self.path(item.nodeid)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "NAME").write_bytes(as_bytes(evidence_name(real_id(self.config, item.nodeid))))
        (folder / "CRASH_MARKER").touch()
        os.environ[self.variable] = str(folder)
        self.traces = []
        yield

    @hook(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        outcome = yield
        if outcome.excinfo:
            return
        report, folder = outcome.get_result(), self.path(item.nodeid)
        if report.failed:
            self.traces.append(str(report.longrepr))
        # The test may have removed its folder, or filled the disk; its result stands.
        with contextlib.suppress(OSError):
            if self.traces:
                self.write_error(folder, report)
        with contextlib.suppress(OSError):
            if report.when == "teardown":
                self.close(folder)

    def write_error(self, folder: Path, report: pytest.TestReport) -> None:
        sections = [*self.traces, f"STDERR:\n{report.capstderr}", f"LOG:\n{report.caplog}",
                    f"STDOUT:\n{report.capstdout}"]
        (folder / "error.txt").write_bytes(as_bytes("\n\n".join(sections)))

    def close(self, folder: Path) -> None:
        os.environ.pop(self.variable, None)
        (folder / "CRASH_MARKER").unlink()
        if os.listdir(folder) == ["NAME"] and not self.config.getoption("testpipe_dev"):
            shutil.rmtree(folder)


def folders_root(config: pytest.Config) -> Path | None:
    chosen = config.getoption("testpipe_dirs")
    if chosen:
        return Path(config.invocation_params.dir, chosen)
    return config.rootpath / DEV_DIRS if config.getoption("testpipe_dev") else None


def start_folders(config: pytest.Config, root: Path) -> None:
    try:
        root.mkdir(parents=True, exist_ok=True)
        if not config.getoption("testpipe_dirs"):
            (root.parent / ".gitignore").write_text("*\n")
    except OSError as error:
        raise pytest.UsageError(f"cannot make the folder {root}: {error.strerror}")
    config.pluginmanager.register(Folders(config, root), Folders.NAME)


@pytest.fixture(scope="session")
def _testpipe_locate(pytestconfig: pytest.Config,
                     tmp_path_factory: pytest.TempPathFactory) -> Callable[[str], Path]:
    folders = pytestconfig.pluginmanager.get_plugin(Folders.NAME)
    return (folders or Folders(pytestconfig, tmp_path_factory.mktemp("testpipe"))).path


@pytest.fixture
def testpipe_dir(request: pytest.FixtureRequest, _testpipe_locate: Callable[[str], Path]) -> Path:
    """This test's folder; a temporary one without --testpipe-dirs."""
    folder = _testpipe_locate(request.node.nodeid)
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def testpipe_dir_of(request: pytest.FixtureRequest,
                    _testpipe_locate: Callable[[str], Path]) -> Callable[[str], Path]:
    """Finds an earlier test's folder by its node id, or by its name in this class or file."""
    if worker_input(request.config) and not uses_groups(request.config):
        pytest.fail("testpipe_dir_of needs both tests on one worker: give them the same "
                    "xdist_group marker and pass --dist=loadgroup", pytrace=False)
    scopes = id_parts(request.node.nodeid)[:-1]

    def find(test: str) -> Path:
        for depth in range(len(scopes), -1, -1):
            folder = _testpipe_locate("::".join([*scopes[:depth], test]))
            if folder.is_dir():
                return folder
        pytest.fail(f"{test} left no folder: it has not run, or saved nothing", pytrace=False)

    return find


@pytest.fixture
def testpipe_check(request: pytest.FixtureRequest) -> Callable[[str], bool]:
    """Tells whether a named check is on: ci_disable("NAME") turns it off under --testpipe-ci."""
    off = {name for marker in request.node.iter_markers("ci_disable") for name in marker.args}
    return lambda name: not (request.config.getoption("testpipe_ci") and name in off)


# Options and wiring


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("testpipe").addoption
    add("--testpipe-dirs", metavar="DIR", help="give each test a folder under DIR")
    add("--testpipe-dirs-env", metavar="NAME", help="the variable that names a test's folder")
    add("--testpipe-capabilities", metavar="FILE",
        help="take capabilities from probe-runner's records rather than probe")
    add("--testpipe-ci", action="store_true", help="run only the tests that are marked for CI")
    add("--testpipe-dev", action="store_true", help="verbose, short traces, test folders kept")
    add("--testpipe-print-config", action="store_true",
        help="show capabilities and settings, and exit")
    parser.addini("testpipe_dirs_env", "the variable that names a test's folder",
                  default="TESTPIPE_TEST_DIR")
    parser.addini("testpipe_ci_enable", "markers that --testpipe-ci selects", type="args",
                  default=["ci_enable"])
    parser.addini("testpipe_ci_disable", "markers that --testpipe-ci leaves out", type="args",
                  default=["ci_disable", "slow", "mpi"])


@hook(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None, Any, None]:
    keep_earlier_coverage(early_config)
    # Importing a conftest.py can already end the process.
    Journal.claim(early_config)
    yield


@hook(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not config.getoption("testpipe_print_config"):
        return None
    print("capabilities:")
    for name, found in read_capabilities(config, []).items():
        facts = [str(found[key]) for key in ("count", "value", "reason") if key in found]
        print(f"  {name}: {'yes' if found.get('present') else 'no'}", *facts, sep=", ")
    print("settings:")
    print(f"  dirs: {folders_root(config) or 'none'}")
    print(f"  dirs_env: {Folders(config, Path()).variable}")
    for name in ("ci", "dev"):
        print(f"  {name}: {'yes' if config.getoption(f'testpipe_{name}') else 'no'}")
    for name in ("ci_enable", "ci_disable"):
        print(f"  {name}:", *config.getini(f"testpipe_{name}"))
    return 0


def register_markers(config: pytest.Config) -> None:
    lines = ['needs(*capabilities): skip unless the machine has them, as in "gpu" or "gpu>=2"',
             "ci_enable: run under --testpipe-ci",
             "ci_disable(*checks): under --testpipe-ci, leave out the test or just those checks"]
    if config.getoption("testpipe_ci"):
        lines += config.getini("testpipe_ci_enable") + config.getini("testpipe_ci_disable")
    for line in lines:
        config.addinivalue_line("markers", line)


def journal_path(config: pytest.Config) -> str | None:
    journal = config.pluginmanager.get_plugin(Journal.NAME)
    return journal.path if journal else (worker_input(config) or {}).get("testpipe_journal")


@hook(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    Journal.claim(config)  # If a conftest.py loaded this plugin, this is its first chance.
    register_markers(config)
    if config.getoption("testpipe_capabilities") and not worker_input(config):
        read_capabilities(config, [])  # xdist would make an internal error of a worker's complaint.
    if config.getoption("testpipe_dev"):
        config.option.verbose = max(config.getoption("verbose", 0), 1)
        if config.getoption("tbstyle", "auto") == "auto":
            config.option.tbstyle = "short"
    root, journal = folders_root(config), journal_path(config)
    if journal:
        config.pluginmanager.register(Witness(config, journal), "testpipe-witness")
    if root:
        start_folders(config, root)
    selection = Selection(journal) if journal else None
    if journal and selection and not selection.is_plain:
        config.pluginmanager.register(Blame(journal), "testpipe-blame")
    # The project's own report stays that of the first try, which has all the tests.
    junit = config.getoption("xmlpath", None)
    if selection and selection.spares_junit and junit and os.path.isfile(junit):
        config.option.xmlpath = os.path.join(os.path.dirname(selection.journal_path), "junit.xml")
    if selection and (selection.plan or selection.only or selection.is_later_try):
        config.pluginmanager.register(selection, "testpipe-selection")
        # A file that the command line names is imported even if it is known not to load.
        config.option.continue_on_collection_errors |= selection.is_later_try
        # --last-failed would leave out the tests that never ran or that crashed.
        if selection.is_exact:
            config.option.lf = False
    if worker_input(config):
        config.pluginmanager.register(MarkerCourier(), "testpipe-markers")


@hook(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if config.getoption("testpipe_ci"):
        keep_only(config, items, runs_in_ci)
    skip_by_capability(config, items)
