"""Golden values: what a test has computed, against the file that an earlier run of it has left."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tolera import _core
from tolera._compare import assert_close
from tolera._safetensors import read_metadata, write_safetensors
from tolera.inputs._objects import OtherValue
from tolera.inputs._trees import flatten_for_file

_VERSION = 1
_VERSION_KEY = "tolera.golden"
_TEXTS_KEY = "tolera.texts"
_LONE_NAME = "value"
_LONGEST_STEM = 120  # leaves room, within 255 bytes, for what is added to it
_PORTABLE = re.compile(r"[\w.#\[\]=+,-]", re.ASCII)


class Golden:
    """What the fixture `golden` gives."""

    def __init__(self, folder: Path, test: str, update: bool, on_write: Callable[[Path], None]) -> None:
        self._folder = folder
        self._test = test
        self._update = update
        self._on_write = on_write
        self._written: set[Path] = set()
        self._unnamed = 0

    def check(self, value: Any, name: str | None = None, **options: Any) -> None:
        """Asserts that `value` agrees with its golden file. Under `pytest --tolera-update` it writes that file.

        Args:
            value: Whatever `assert_close` takes.
            name: Tells the checks of one test apart. Without it they are numbered.
            options: Those of `assert_close`.
        """
        __tracebackhide__ = True
        path = self._path_for(name)
        tensors, texts = _contents_of(value, options)
        if self._update and path not in self._written:
            # What could never pass, such as NaN or a misspelt option, must not replace a good file.
            assert_close(tensors, tensors, **options)
            metadata = {_VERSION_KEY: str(_VERSION), _TEXTS_KEY: json.dumps(texts)}
            write_safetensors(path, {key: each for key, each in tensors.items() if _is_tensor(each)}, metadata)
            self._written.add(path)
            self._on_write(path)
            return
        if not path.exists():
            raise AssertionError(f"{path} does not exist; pytest --tolera-update writes it")
        stored_texts = _texts_in(path)
        origin = f"Against {path}, which pytest --tolera-update would replace:"
        assert_close(tensors, path, **{"msg": origin, **options})
        if stored_texts is not None and (differences := _differences(texts, stored_texts, options)):
            raise AssertionError("\n".join([origin, *differences]))

    def _path_for(self, name: str | None) -> Path:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name must be a str, not {type(name).__name__}")
        self._unnamed += name is None
        suffix = f"-{name}" if name is not None else f"#{self._unnamed}" if self._unnamed > 1 else ""
        return self._folder / f"{file_stem(self._test + suffix)}.safetensors"


def file_stem(text: str) -> str:
    """A name that any file system takes. Different texts get different ones, even where case is ignored."""
    stem = "".join(character if _PORTABLE.match(character) else "_" for character in text)[:_LONGEST_STEM]
    parameters = text.partition("[")[2]
    if stem == text and parameters == parameters.lower():
        return stem
    return f"{stem}~{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:12]}"


def _contents_of(value: object, options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    tensors: dict[str, Any] = {}
    texts = {}
    for name, leaf in flatten_for_file(value, "value", options, ()):
        if isinstance(leaf, OtherValue):
            # Other values, such as a path or a date, seldom stay the same from run to run.
            if isinstance(leaf.value, str | bytes | Enum):
                texts[name] = repr(str(leaf.value) if isinstance(leaf.value, str | Enum) else bytes(leaf.value))
            continue
        for part_name, part in _parts_of(name or _LONE_NAME, leaf).items():
            if part_name in tensors:
                raise ValueError(f"value has two tensors named {part_name!r}")
            tensors[part_name] = part
    return tensors, texts


def _parts_of(name: str, leaf: object) -> dict[str, Any]:
    """Safetensors has no c128."""
    if not _is_tensor(leaf) or _core.layout_of(leaf, name)[0] != "c128":
        return {name: leaf}
    values = _core.bytes_of(leaf, name).view("complex128").reshape(_core.layout_of(leaf, name)[1])
    return {f"{name}.real": values.real, f"{name}.imag": values.imag}


def _is_tensor(leaf: object) -> bool:
    """The comparison refuses one that is not, unless it is skipped."""
    try:
        _core.layout_of(leaf, "value")
    except (TypeError, ValueError):
        return False
    return True


def _texts_in(path: Path) -> dict[str, str] | None:
    """None for a file that another program has written."""
    metadata = read_metadata(path)
    version = metadata.get(_VERSION_KEY, str(_VERSION))
    if version != str(_VERSION):
        raise OSError(f"{path} is a golden file of version {version}; this tolera reads version {_VERSION}")
    return json.loads(metadata[_TEXTS_KEY]) if _TEXTS_KEY in metadata else None


def _differences(texts: dict[str, str], stored: dict[str, str], options: Mapping[str, Any]) -> list[str]:
    names = [name for name in texts | stored if _is_chosen(name, options)]
    if options.get("allow_missing"):
        names = [name for name in names if name in texts and name in stored]
    return [
        f"{name!r} is {texts.get(name, 'absent')}, but was {stored.get(name, 'absent')}"
        for name in names
        if texts.get(name) != stored.get(name)
    ]


def _is_chosen(name: str, options: Mapping[str, Any]) -> bool:
    def matches(globs: Any) -> bool:
        return any(glob == name or fnmatchcase(name, glob) for glob in ([globs] if isinstance(globs, str) else globs))

    return matches(options.get("only") or "*") and not matches(options.get("skip") or ())
