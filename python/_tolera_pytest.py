"""The pytest plugin. It stands outside the package, so that a run which does not use tolera never loads it."""

import os
import re
import sys
from bisect import bisect_left
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from tolera._golden import Golden


@dataclass
class _Run:
    """Of one test."""

    golden: "Golden | None" = None
    outcomes: set[str] = field(default_factory=set)  # of its setup, call, subtests and teardown
    was_called: bool = False


_RUN = pytest.StashKey[_Run]()
_LISTINGS = pytest.StashKey[dict[Path, list[str]]]()
# Where `check_kernel` names the trial in which a kernel has killed the process.
uncaptured_stderr: int | None = None


def pytest_configure() -> None:
    global uncaptured_stderr
    if uncaptured_stderr is None:
        uncaptured_stderr = os.dup(2)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tolera")
    group.addoption("--tolera-update", action="store_true", help="write the golden files of the tests that pass")
    group.addoption("--tolera-html", metavar="DIR", help="keep the report of each failing comparison as a page in DIR")


@pytest.fixture
def tolera_golden(request: pytest.FixtureRequest) -> "Golden":
    """`tolera_golden.check(value, name=None, **options)` compares with a safetensors file beside the test."""
    return _golden_of(request.node)


class _ShortName:
    @pytest.fixture
    def golden(self, tolera_golden: "Golden") -> "Golden":
        """The same as `tolera_golden`."""
        return tolera_golden


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    # Among plugins the last to load would win, and they load in no fixed order. A conftest always wins.
    manager = session.config.pluginmanager
    others = [plugin for name, plugin in manager.list_name_plugin() if not name.endswith("conftest.py")]
    if not any("golden" in _fixtures_of(plugin) for plugin in others):
        manager.register(_ShortName(), "tolera-golden")


def _fixtures_of(plugin: object) -> Iterator[str]:
    for holder in (plugin, *type(plugin).__mro__):
        for name, value in getattr(holder, "__dict__", {}).items():
            if type(value).__name__ == "FixtureFunctionDefinition":
                yield value.name
            elif type(value) is FunctionType and hasattr(value, "_pytestfixturefunction"):  # before pytest 8.4
                yield value._pytestfixturefunction.name or name


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """It runs after a test that has not raised."""
    __tracebackhide__ = True
    if _run_of(item).outcomes <= {"passed"} and (fault := _unchecked_files(item)):
        pytest.fail(fault, pytrace=False)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item: pytest.Item) -> None:
    if (golden := _run_of(item).golden) is not None:
        golden.in_teardown = True


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    outcome = yield
    result = outcome.get_result()
    run = _run_of(item)
    # A test that is expected to fail passes under --tolera-update, with its wrong values.
    run.outcomes.add("failed" if hasattr(result, "wasxfail") else result.outcome)
    run.was_called |= call.when == "call"
    if call.when == "teardown":
        _conclude(item, result)
    folder = item.config.getoption("--tolera-html")
    report = getattr(call.excinfo.value, "report", None) if call.excinfo else None
    if folder and result.failed and isinstance(report, getattr(sys.modules.get("tolera"), "Report", ())):
        page = _keep_page(report, item.config.invocation_params.dir / folder, item.nodeid)
        result.sections.append(("tolera's page", page))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    results = [result for group in terminalreporter.stats.values() for result in group]
    for attribute, text in (
        ("tolera_written", "tolera wrote {}"),
        ("tolera_withheld", "tolera did not write {}, of tests that failed, were skipped or are expected to fail"),
    ):
        if count := sum(getattr(result, attribute, 0) for result in results):
            terminalreporter.write_line(text.format(f"{count} golden file{'s' if count > 1 else ''}"))
    for path in (path for result in results for path in getattr(result, "tolera_set_aside", ())):
        terminalreporter.write_line(f"tolera renamed a golden file that its test no longer checks to {path}")


def _run_of(item: pytest.Item) -> _Run:
    return item.stash.setdefault(_RUN, _Run())


def _name_of(item: pytest.Item) -> str:
    inside_file = [node.name for node in item.listchain() if isinstance(node, pytest.Class | pytest.Item)]
    return ".".join([item.path.stem, *inside_file])


def _golden_of(item: pytest.Item) -> "Golden":
    from tolera._golden import Golden

    run = _run_of(item)
    if run.golden is None:
        run.golden = Golden(item.path.parent, _name_of(item), item.config.getoption("--tolera-update"))
    return run.golden


def _candidates_of(item: pytest.Item) -> list[str]:
    """The files that are named as this test's are. It may no longer use the fixture, so every test is asked."""
    listings = item.config.stash.setdefault(_LISTINGS, {})
    folder = item.path.parent
    if folder not in listings:
        listings[folder] = sorted(path.name for path in folder.glob("*.safetensors"))
    if not _starting_with(listings[folder], re.split(r"\W", item.path.stem, flags=re.ASCII)[0]):
        return []
    from tolera._golden_files import prefix_of_files

    return _starting_with(listings[folder], prefix_of_files(_name_of(item)))


def _starting_with(names: list[str], prefix: str) -> list[str]:
    return names[bisect_left(names, prefix) : bisect_left(names, prefix + chr(sys.maxunicode))]


def _unchecked_files(item: pytest.Item, after_teardown: bool = False) -> str | None:
    if item.config.getoption("--tolera-update") or not (candidates := _candidates_of(item)):
        return None
    paths = _golden_of(item).unchecked(candidates, after_teardown)
    if not paths:
        return None
    advice = "If that is meant, run pytest --tolera-update, or remove them."
    return "\n".join(["The test did not check these golden files of its own:", *map(str, paths), advice])


def _conclude(item: pytest.Item, result: Any) -> None:
    """With the report of the teardown, whose attributes are what reaches the main process under xdist."""
    run = _run_of(item)
    has_passed = run.was_called and run.outcomes == {"passed"}
    try:
        if item.config.getoption("--tolera-update"):
            _update(item, result, has_passed)
        elif has_passed and (fault := _unchecked_files(item, after_teardown=True)):
            result.outcome, result.longrepr = "failed", fault
    except OSError as error:
        result.outcome, result.longrepr = "failed", f"The golden files could not be updated: {error}"
    if run.golden is not None:
        run.golden.close()
    del item.stash[_RUN]  # a plugin may run the test again


def _update(item: pytest.Item, result: Any, has_passed: bool) -> None:
    run = _run_of(item)
    if run.golden is not None:
        waiting = run.golden.count_unwritten()
        if "failed" not in run.outcomes:
            # A test that checks and then skips needs its files, but has not shown that its values are right.
            run.golden.write(may_replace=has_passed)
        result.tolera_withheld = run.golden.count_unwritten()
        result.tolera_written = waiting - result.tolera_withheld
    if has_passed and (candidates := _candidates_of(item)):
        result.tolera_set_aside = list(map(str, _golden_of(item).set_aside(candidates)))


def _keep_page(report: Any, folder: Path, test: str) -> str:
    """Where the page is, or why there is none: an error here would end the whole run."""
    from tolera._core import replace_file
    from tolera._golden_files import file_stem

    path = folder / f"{file_stem(test.replace('::', '.'))}.html"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(path, [report.to_html().encode()])
    except OSError as error:
        return f"It could not be written: {error}"
    return str(path)
