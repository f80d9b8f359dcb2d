"""Golden values: what a test has computed, against the file that an earlier run of it has left."""

import json
import operator
from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from tolera import _core
from tolera._compare import assert_close, compare
from tolera._golden_files import VERSION_KEY, Check, check_that_wrote
from tolera._safetensors import Header, read_header, safetensors_pieces
from tolera.inputs._objects import INCOMPLETE, OtherValue
from tolera.inputs._sub_byte import decode_sub_byte
from tolera.inputs._trees import flatten_for_file

_VERSION = 1
_TEXTS_KEY = "tolera.texts"
_ENCODINGS_KEY = "tolera.encodings"
_LONE_NAME = "value"
_UNUSED = ".unused"
_PAIRING_OPTIONS = ("rename", "only", "skip", "pair", "any_layout", "map")

# Each dtype's kind and reach: an integer's bits above and below zero; a float's digits, and its extreme exponents.
_REACH: dict[str, tuple[Any, ...]] = {
    "bool": ("bool",),
    **{f"i{bits}": ("integer", bits - 1, bits - 1) for bits in (8, 16, 32, 64)},
    **{f"u{bits}": ("integer", bits, 0) for bits in (8, 16, 32, 64)},
    "f8e4m3fn": ("float", 4, 8, 9),
    "f8e4m3fnuz": ("float", 4, 7, 10),
    "f8e5m2": ("float", 3, 15, 16),
    "f8e5m2fnuz": ("float", 3, 15, 17),
    "f8e8m0": ("float", 1, 127, 127),
    "f16": ("float", 11, 15, 24),
    "bf16": ("float", 8, 127, 133),
    "f32": ("float", 24, 127, 149),
    "f64": ("float", 53, 1023, 1074),
    "c64": ("complex", 32),
    "c128": ("complex", 64),
}


class _Contents(NamedTuple):
    tensors: dict[str, Any]
    metadata: dict[str, str]


class Golden:
    """What the fixtures `golden` and `tolera_golden` give."""

    def __init__(self, folder: Path, test: str, update: bool) -> None:
        self._folder = folder
        self._test = test
        self._update = update
        self._checked: set[str] = set()
        self._unwritten: dict[Path, _Contents] = {}
        self._unnamed = 0
        self.in_teardown = False

    def check(self, value: Any, name: str | None = None, **options: Any) -> None:
        """Asserts that `value` agrees with its golden file, and that its dtype holds all values of the file's.

        Under `pytest --tolera-update` the file is written instead, once the test has passed.

        Args:
            value: Whatever `assert_close` takes.
            name: Tells the checks of one test apart. Without it they are numbered.
            options: Those of `assert_close`.
        """
        __tracebackhide__ = True
        check = self._next_check(name)
        path = self._folder / check.file_name()
        self._checked.add(path.name)
        if path in self._unwritten:
            tensors, metadata = self._unwritten[path]
            origin = "Against the earlier check of this name:"
            _assert_agreement(value, tensors, Header(_dtypes_of(tensors), metadata), origin, options)
        elif self._update:
            self._unwritten[path] = _contents_to_write(value, check, options)
        elif path.exists():
            origin = f"Against {path}, which pytest --tolera-update would replace:"
            _assert_agreement(value, path, _header_of(path), origin, options)
        else:
            raise AssertionError(f"{path} does not exist; pytest --tolera-update writes it")

    def _next_check(self, name: str | None) -> Check:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name must be a str, not {type(name).__name__}")
        self._unnamed += name is None
        suffix = f"-{name}" if name is not None else f"#{self._unnamed}" if self._unnamed > 1 else ""
        return Check(self._test, suffix, self.in_teardown)

    # The rest is for the plugin. `candidates` are the names of files that may be this test's.

    def unchecked(self, candidates: Sequence[str], after_teardown: bool) -> list[Path]:
        """The files that this test has written before, and should have checked by now."""
        paths = [self._folder / name for name in candidates if name not in self._checked]
        checks = {path: check_that_wrote(path, self._test, len(candidates)) for path in paths}
        return [path for path, check in checks.items() if check and (after_teardown or not check.in_teardown)]

    def set_aside(self, candidates: Sequence[str]) -> list[Path]:
        """Renames the unchecked files, which may hold what only another machine can compute. Returns the new paths."""
        return [path.replace(path.with_name(path.name + _UNUSED)) for path in self.unchecked(candidates, True)]

    def write(self, may_replace: bool) -> None:
        for path in [path for path in self._unwritten if may_replace or not path.exists()]:
            _core.replace_file(path, safetensors_pieces(*self._unwritten[path]))
            del self._unwritten[path]

    def count_unwritten(self) -> int:
        return len(self._unwritten)

    def close(self) -> None:
        """A failure's traceback can keep this object alive until the end of the run."""
        self._unwritten.clear()


def _contents_to_write(value: object, check: Check, options: Mapping[str, Any]) -> _Contents:
    __tracebackhide__ = True
    tensors, texts = _contents_of(value, options, ())
    # Copies, since the test may go on to change its value.
    copies = {name: _core.copy_like(each, repr(name), each) for name, each in tensors.items() if _is_tensor(each)}
    # What could never pass, such as NaN or a misspelt option, must not replace a good file.
    assert_close(tensors, tensors | copies, **options)
    facts = {VERSION_KEY: _VERSION, _TEXTS_KEY: texts, _ENCODINGS_KEY: _encodings_of(tensors)}
    contents = _Contents(copies, {key: json.dumps(fact) for key, fact in facts.items()} | check.metadata())
    safetensors_pieces(*contents)  # refuses what the format cannot hold
    return contents


def _assert_agreement(value: object, stored: object, header: Header, origin: str, options: Mapping[str, Any]) -> None:
    __tracebackhide__ = True
    tensors, texts = _contents_of(value, options, header.dtypes)
    may_differ = _dtypes_of(tensors) != header.dtypes or _encodings_of(tensors)
    if may_differ and (faults := _dtype_faults(tensors, stored, header, options)):
        raise AssertionError("\n".join([origin, *faults]))
    assert_close(tensors, stored, **{"msg": origin, **options})
    # A file that another program has written has no texts.
    stored_texts = json.loads(header.metadata[_TEXTS_KEY]) if _TEXTS_KEY in header.metadata else texts
    if differences := _differences(texts, stored_texts, options):
        raise AssertionError("\n".join([origin, *differences]))


def _dtypes_of(tensors: Mapping[str, Any]) -> dict[str, str]:
    return {name: _core.layout_of(each, name)[0] for name, each in tensors.items() if _is_tensor(each)}


def _encodings_of(tensors: Mapping[str, Any]) -> list[str]:
    """Of the values below a byte, which a file holds widened."""
    return sorted({decoded[1] for name, each in tensors.items() if (decoded := decode_sub_byte(each, name))})


def _dtype_faults(tensors: dict[str, Any], stored: object, header: Header, options: Mapping[str, Any]) -> list[str]:
    """A narrower value would be judged by its own coarse rounding, and so loosen its own test."""
    pairing: Any = {key: options[key] for key in _PAIRING_OPTIONS if key in options}
    pairs = compare(tensors, stored, exact=True, diagnose=False, **pairing).tensors
    faults = []
    encodings = json.loads(header.metadata.get(_ENCODINGS_KEY, "null"))
    for pair in pairs:
        name, own, former = pair.name, pair.actual, pair.expected
        if not own or not former:
            continue
        (kind, *reach), (former_kind, *former_reach) = _REACH[own.dtype], _REACH[former.dtype]
        if kind != former_kind:
            faults.append(f"{name!r} is {own.dtype}, but was of another kind: {former.dtype}")
        elif any(map(operator.lt, reach, former_reach)):
            faults.append(f"{name!r} is {own.dtype}, but was {former.dtype}, whose values it cannot all hold")
        # A file that does not list its encodings shows them only by having the very same values.
        elif own.encoding and not (pair.ok if encodings is None else own.encoding in encodings):
            faults.append(f"{name!r} is {own.encoding}, but was wider")
    return faults


def _contents_of(
    value: object, options: Mapping[str, Any], stored: Collection[str]
) -> tuple[dict[str, Any], dict[str, str]]:
    tensors: dict[str, Any] = {}
    texts = {}
    for name, leaf in flatten_for_file(value, "value", options, ()):
        if leaf is INCOMPLETE:
            raise AssertionError("the recording is incomplete: its run did not finish")
        if isinstance(leaf, OtherValue):
            # Other values, such as a path or a date, seldom stay the same from run to run.
            if isinstance(leaf.value, str | bytes | Enum):
                texts[name] = repr(str(leaf.value) if isinstance(leaf.value, str | Enum) else bytes(leaf.value))
            continue
        for part_name, part in _parts_of(name or _LONE_NAME, leaf, stored).items():
            if part_name in tensors:
                raise ValueError(f"value has two tensors named {part_name!r}")
            tensors[part_name] = part
    return tensors, texts


def _parts_of(name: str, leaf: object, stored: Collection[str]) -> dict[str, Any]:
    """Safetensors has no c128. Against a file, a complex tensor takes the form that it has there."""
    dtype, shape = _core.layout_of(leaf, name) if _is_tensor(leaf) else (None, ())
    is_split = name not in stored and (dtype == "c128" or f"{name}.real" in stored)
    if dtype is None or not is_split:
        return {name: leaf}
    if dtype not in ("c64", "c128"):
        raise AssertionError(f"{name!r} is {dtype}, but was of another kind: c128")
    values = _core.bytes_of(leaf, name).view(f"complex{dtype[1:]}").reshape(shape)
    return {f"{name}.real": values.real, f"{name}.imag": values.imag}


def _is_tensor(leaf: object) -> bool:
    """The comparison refuses one that is not, unless it is skipped."""
    try:
        _core.layout_of(leaf, "value")
    except (TypeError, ValueError):
        return False
    return True


def _header_of(path: Path) -> Header:
    header = read_header(path)
    version = header.metadata.get(VERSION_KEY, str(_VERSION))
    if version != str(_VERSION):
        raise OSError(f"{path} is a golden file of version {version}; this tolera reads version {_VERSION}")
    return header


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
