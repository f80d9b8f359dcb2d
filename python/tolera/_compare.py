"""Whole comparisons: of tensors, of nested collections of them, and of files."""

import os
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from tolera import _core
from tolera._report import Report, WeakPassWarning
from tolera.inputs._arrays import DTypeLike
from tolera.inputs._kinds import is_instance
from tolera.inputs._trees import Leaves, flatten, flatten_for_file, tied_copies

__unittest = True  # unittest then leaves this module's frames out of a failure

_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Tolerance: TypeAlias = float | Mapping[str, float] | None


class Options(TypedDict, total=False):
    """The further keyword arguments of `compare`, `assert_close` and `diff`."""

    exact: bool
    max_ulp: int | None
    rounded: bool
    max_mismatch: int | str | None
    rename: str | Sequence[str] | None
    only: str | Sequence[str] | None
    skip: str | Sequence[str] | None
    allow_missing: bool
    pair: Literal["name", "content"] | None
    any_layout: bool
    save_map: _Path | None
    map: _Path | None
    diagnose: bool
    strict: bool
    noise: bool
    baseline: Any
    computed_in: DTypeLike
    slack: float | None
    max_rel_l2: float | None
    mask: Any
    logits: str | Sequence[str] | None
    max_kl: float | None
    min_top1: str | float | None


class OptionsWithRawFiles(Options, total=False):
    """Those of `compare` and `assert_close`, either side of which may be a path."""

    dtype: DTypeLike
    shape: int | Sequence[int] | None


def compare(
    actual: Any,
    expected: Any,
    *,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    equal_nan: bool = False,
    **options: Unpack[OptionsWithRawFiles],
) -> Report:
    """Compares two tensors, or all that two mappings, sequences or objects hold, and says where and why they differ.

    Either side may be the path of a file or folder, as in `diff`.
    With no criterion given, the error must look like rounding in the coarser dtype, and integers must be exact.
    Dtypes may differ. Shapes never broadcast. Dask arrays are compared block by block on Dask's scheduler.

    Args:
        rtol, atol: Instead: values agree when |actual - expected| <= atol + rtol * |expected|. Giving only one sets
            the other to 0. A mapping from globs to tolerances is for the matching tensors only.
        noise: Instead: `expected` is the truth, and `actual` may have been rounded about once.
        baseline: The same, but the error may be about that of this trusted run at the precision of `actual`.
        computed_in: The dtype that `actual` and the baseline were computed in, if they were widened afterwards.
        slack: Multiplies the limits of the default, `noise` and `baseline`.
        max_rel_l2: Instead: norm(actual - expected) may be at most this share of norm(expected).
        mask: Only positions where it is not zero count, in each tensor whose leading axes it fits.
        logits: Globs of tensors whose last axis is a distribution before softmax.
        max_kl, min_top1: Judge those by their mean KL divergence, and by the share of rows with the same top entry.
        strict: A pass with a caveat is a failure.
        equal_nan: NaN agrees with NaN.
        exact: Instead: the values must be equal.
        max_ulp: Instead: at most this many representable values apart, in the coarser dtype.
        rounded: Instead: `actual` must be exactly `expected` rounded to nearest in the dtype of `actual`.
        max_mismatch: Outliers allowed per tensor, as a count or as a share such as "0.1%". A mismatch that involves
            NaN or Inf is never excused.
        rename: Rules "REGEX=TEXT" that rewrite the names on both sides before they are paired.
        only, skip: Globs that choose tensors by name.
        allow_missing: A name on one side only is no failure.
        pair: With "content", tensors that find no partner by name are paired by their values, also joined, split or
            stacked. That is the default where a GGUF or ONNX file is compared with anything else.
        any_layout: Any transposition, reshaping or regular order along an axis is undone first, with a caveat if it is
            unusual. A layout that departs from that of the other layers fails.
        save_map, map: Write the pairs and layouts to a table that can be edited; use just those of such a table.
        diagnose: False leaves out the second look at failing tensors, which finds the patterns.
    """
    return Report(_compare(actual, expected, {"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options}))


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    equal_nan: bool = False,
    check_dtype: bool = False,
    check_device: Literal[False] = False,
    check_layout: Literal[False] = False,
    check_stride: Literal[False] = False,
    msg: str | Callable[[str], str] | None = None,
    **options: Unpack[OptionsWithRawFiles],
) -> None:
    """Like `compare`, but raises an AssertionError whose text is the report, and whose `report` is the Report.

    A pass with caveats issues one WeakPassWarning.

    Args:
        check_dtype: Paired tensors must also have the same dtype.
        check_device, check_layout, check_stride: Never checked; False is accepted so that PyTorch's calls carry over.
        msg: A line to put before the report, or a function that is given the report's text and returns the message.
    """
    __tracebackhide__ = True
    if check_device or check_layout or check_stride:
        raise ValueError("check_device, check_layout and check_stride may only be False: only values are compared")
    keywords = {"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options}
    found = _compare(actual, expected, keywords, shows_pass=check_dtype)
    if found.ok and (caveats := found.caveats()):
        warnings.warn(caveats.rstrip("\n"), WeakPassWarning, stacklevel=2)
    has_globs = isinstance(rtol, Mapping) or isinstance(atol, Mapping) or options.get("only")
    if found.ok and (has_globs or options.get("allow_missing")):
        # Nobody reads the report of a pass, which would say that a slip in a name left tensors unchecked.
        for hint in Report(found).hints:
            warnings.warn(hint, stacklevel=2)
    if found.ok and not check_dtype:
        return
    report = Report(found)
    dtype_faults = _dtype_faults(report) if check_dtype else []
    if report.ok and not dtype_faults:
        return
    text = "\n".join([*dtype_faults, "The values agree." if report.ok else str(report)])
    error = AssertionError(text if msg is None else msg(text) if callable(msg) else f"{msg}\n{text}")
    vars(error)["report"] = report
    raise error


def diff(
    actual_path: _Path,
    expected_path: _Path,
    *,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    equal_nan: bool = False,
    dtype: DTypeLike = None,
    shape: int | Sequence[int] | None = None,
    client: Any = None,
    **options: Unpack[Options],
) -> Report:
    """Compares the tensors of two files or folders, as `tolera diff` does. They may be larger than memory.

    It takes the options of `compare`, and raises OSError for what cannot be read.

    Args:
        dtype, shape: For data with no type of its own. Without `shape`, a raw file takes its partner's.
        client: A Dask client. Its workers share the reading, and must see both files under the same absolute paths.
    """
    keywords = {"rtol": rtol, "atol": atol, "equal_nan": equal_nan, "dtype": dtype, "shape": shape, **options}
    paths = _existing(actual_path, "actual_path"), _existing(expected_path, "expected_path")
    if client is not None and not hasattr(client, "nthreads"):
        raise TypeError(f"client must be a Dask client, not {type(client).__name__}")
    in_memory = _prepare_further(keywords, None)
    if client is None or in_memory or keywords.get("logits"):
        return Report(_core.Sides.in_files(*paths, keywords).compare())
    from tolera.dask._cluster import diff_on_cluster

    return Report(diff_on_cluster(*paths, keywords, client))


def _compare(actual: object, expected: object, keywords: dict[str, Any], shows_pass: bool = True) -> _core.Report:
    """Unless `shows_pass`, a report that passes may lack its figures."""
    if _is_path(actual) or _is_path(expected):
        return _compare_with_files(actual, expected, keywords)
    actual_leaves, expected_leaves = flatten(actual, expected, keywords)
    further = _prepare_further(keywords, expected) if "baseline" in keywords or "mask" in keywords else []
    if "dask.array" in sys.modules and _has_dask_arrays(actual_leaves + expected_leaves + further):
        from tolera.dask._arrays import compare_by_blocks, compare_fetched

        is_beside_blocks = keywords.get("mask") is not None or isinstance(keywords.get("baseline"), bytes)
        compare_lazy = compare_fetched if is_beside_blocks or _core.needs_whole_tensors(keywords) else compare_by_blocks
        return compare_lazy(actual_leaves, expected_leaves, keywords)
    sides = _core.Sides.in_memory(actual_leaves, expected_leaves, keywords)
    return sides.compare() if shows_pass else sides.check()


def _is_path(side: object) -> bool:
    """Bytes are more likely data than a path."""
    return isinstance(side, str) or hasattr(type(side), "__fspath__")


def _has_dask_arrays(leaves: Leaves) -> bool:
    return any(is_instance(leaf, "dask.array", "Array") for _, leaf in leaves)


def _compare_with_files(actual: Any, expected: Any, keywords: dict[str, Any]) -> _core.Report:
    is_actual_a_file = _is_path(actual)
    if is_actual_a_file and _is_path(expected):
        paths = _existing(actual, "actual"), _existing(expected, "expected")
        _prepare_further(keywords, None)
        return _core.Sides.in_files(*paths, keywords).compare()

    further = _prepare_further(keywords, None)
    path, value = (actual, expected) if is_actual_a_file else (expected, actual)
    file_side, value_side = ("actual", "expected") if is_actual_a_file else ("expected", "actual")
    file = _core.File(_existing(path, file_side), keywords)
    if is_actual_a_file:
        _core.check_baseline_path(os.fsencode(path), keywords)
    leaves = flatten_for_file(value, value_side, keywords, set(file.other_names()))
    leaves += tied_copies(leaves, set(file.names()))
    sides: tuple[Any, Any] = (file, leaves) if is_actual_a_file else (leaves, file)
    if _has_dask_arrays(leaves + further):
        from tolera.dask._arrays import compare_fetched

        return compare_fetched(*sides, keywords)
    return _core.Sides.in_memory(*sides, keywords).compare()


def _prepare_further(keywords: dict[str, Any], expected: object) -> Leaves:
    """Turns the baseline and the mask into what the extension takes, a path as bytes or leaves. Returns the leaves."""
    leaves: Leaves = []
    for key in ("baseline", "mask"):
        value = keywords.get(key)
        if isinstance(value, str | bytes | os.PathLike):
            keywords[key] = _encoded(value, key)
        elif value is not None:
            partner = value if expected is None else expected
            keywords[key] = [("", value)] if key == "mask" else flatten(value, partner, keywords)[0]
            leaves += keywords[key]
    return leaves


def _dtype_faults(report: Report) -> list[str]:
    types = [
        (tensor.name, tensor.actual.encoding or tensor.actual.dtype, tensor.expected.encoding or tensor.expected.dtype)
        for tensor in report.tensors
        if tensor.actual and tensor.expected
    ]
    return [
        f"check_dtype: {repr(name) if name else 'actual'} is {actual}, but {expected} is expected"
        for name, actual, expected in types
        if actual != expected
    ]


def _existing(path: _Path, name: str) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(path).__name__}; compare takes tensors")
    encoded = _encoded(path, name)
    os.stat(path)  # for FileNotFoundError and its kin
    return encoded


def _encoded(path: _Path, name: str) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"{name} holds a null character")
    return encoded
