"""The names of golden files, and which test has written one."""

import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tolera._safetensors import read_header

EXTENSION = ".safetensors"
VERSION_KEY = "tolera.golden"
_CHECK_KEY = "tolera.check"
_LONGEST_STEM = 120  # leaves room, within 255 bytes, for what is added to it
_PORTABLE = re.compile(r"[\w.#\[\]=+,-]", re.ASCII)
_SUFFIX = re.compile(r"(#\d+|-.*)?")


class Check(NamedTuple):
    test: str
    suffix: str  # "-NAME", or "#2" for the second check without a name
    in_teardown: bool = False

    def file_name(self) -> str:
        return file_stem(self.test + self.suffix) + EXTENSION

    def metadata(self) -> dict[str, str]:
        return {_CHECK_KEY: json.dumps(self._asdict())}


def file_stem(text: str) -> str:
    """A name that any file system takes. Different texts get different ones, even where case is ignored."""
    stem = prefix_of_files(text)
    parameters = text.partition("[")[2]
    if stem == text and parameters == parameters.lower():
        return stem
    return f"{stem}~{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:12]}"


def prefix_of_files(test: str) -> str:
    """Other tests' files may have it too."""
    return "".join(character if _PORTABLE.match(character) else "_" for character in test)[:_LONGEST_STEM]


def check_that_wrote(path: Path, test: str, most_checks: int) -> Check | None:
    """None unless it is certain that the file is a golden file of this test."""
    try:
        metadata = read_header(path).metadata
    except OSError:
        return None
    if VERSION_KEY not in metadata:
        return None
    try:
        stated = Check(**json.loads(metadata[_CHECK_KEY]))
        if stated.file_name() == path.name:
            return stated if stated.test == test else None
    except (KeyError, TypeError, ValueError):
        pass
    # The file has been renamed, or does not name its check. That may then come as late as the teardown.
    spelt = path.stem.partition("~")[0].removeprefix(prefix_of_files(test))
    is_spelt = _SUFFIX.fullmatch(spelt) and Check(test, spelt).file_name() == path.name
    suffix = spelt if is_spelt else _numbered_files(test, most_checks).get(path.name)
    return None if suffix is None else Check(test, suffix, in_teardown=True)


@lru_cache(maxsize=1)
def _numbered_files(test: str, most_checks: int) -> dict[str, str]:
    """A name that was cut short does not spell its suffix."""
    return {Check(test, f"#{number}").file_name(): f"#{number}" for number in range(2, most_checks + 1)}
