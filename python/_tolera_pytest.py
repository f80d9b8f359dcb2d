"""The pytest plugin. It stands outside the package, so that a run which does not use tolera never loads it."""

import sys
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from tolera._golden import Golden

_WRITTEN = pytest.StashKey[list[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tolera")
    group.addoption("--tolera-update", action="store_true", help="write the golden files of the tests that run")
    group.addoption("--tolera-html", metavar="DIR", help="keep the report of each failing comparison as a page in DIR")


@pytest.fixture
def golden(request: pytest.FixtureRequest) -> "Golden":
    """`golden.check(value, name=None, **options)` compares with a safetensors file beside the test."""
    from tolera._golden import Golden

    item = request.node
    inside_file = [node.name for node in item.listchain() if isinstance(node, pytest.Class | pytest.Item)]
    written = item.stash.setdefault(_WRITTEN, [])
    update = request.config.getoption("--tolera-update")
    return Golden(item.path.parent, ".".join([item.path.stem, *inside_file]), update, written.append)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
    outcome = yield
    result = outcome.get_result()
    if call.when == "teardown":
        # An attribute of the result is what reaches the main process under xdist.
        result.tolera_written = len(item.stash.get(_WRITTEN, []))
    folder = item.config.getoption("--tolera-html")
    report = getattr(call.excinfo.value, "report", None) if call.excinfo else None
    if folder and result.failed and isinstance(report, getattr(sys.modules.get("tolera"), "Report", ())):
        page = _keep_page(report, item.config.invocation_params.dir / folder, item.nodeid)
        result.sections.append(("tolera's page", page))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    results = [result for group in terminalreporter.stats.values() for result in group]
    if count := sum(getattr(result, "tolera_written", 0) for result in results):
        terminalreporter.write_line(f"tolera wrote {count} golden file{'s' if count > 1 else ''}")


def _keep_page(report: Any, folder: Path, test: str) -> str:
    """Where the page is, or why there is none: an error here would end the whole run."""
    from tolera._core import replace_file
    from tolera._golden import file_stem

    path = folder / f"{file_stem(test.replace('::', '.'))}.html"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(path, [report.to_html().encode()])
    except OSError as error:
        return f"It could not be written: {error}"
    return str(path)
