"""Whole comparisons: of tensors, of nested collections of them, and of files."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from tolera import _core
from tolera._arrays import DTypeLike
from tolera._report import Report
from tolera._trees import flatten

__unittest = True  # unittest then leaves this module's frames out of a failure

_Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]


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
    diagnose: bool


def compare(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Compares two tensors, or two nested mappings and sequences of tensors, and says where and why they differ.

    Dtypes may differ. Shapes never broadcast. Dask arrays are compared block by block on Dask's scheduler.

    Args:
        rtol, atol: Values agree when |actual - expected| <= atol + rtol * |expected|. By default both suit the
            coarser floating dtype of each pair. Giving only one sets the other to 0.
        equal_nan: NaN agrees with NaN.
        exact: Instead of tolerances: the values must be equal.
        max_ulp: Instead: at most this many representable values apart, in the coarser dtype.
        rounded: Instead: `actual` must be exactly `expected` rounded to nearest in the dtype of `actual`.
        max_mismatch: Outliers allowed per tensor, as a count or as a share such as "0.1%". A mismatch that involves
            NaN or Inf is never excused.
        rename: Rules "REGEX=TEXT" that rewrite the names on both sides before they are paired.
        only, skip: Globs that choose tensors by name.
        allow_missing: A name on one side only is no failure.
        diagnose: False leaves out the second look at failing tensors, which finds the patterns.
    """
    return Report(_compare(actual, expected, {"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options}))


def assert_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_dtype: bool = False,
    check_device: Literal[False] = False,
    check_layout: Literal[False] = False,
    check_stride: Literal[False] = False,
    msg: str | Callable[[str], str] | None = None,
    **options: Unpack[Options],
) -> None:
    """Like `compare`, but raises an AssertionError whose text is the report, and whose `report` is the Report.

    Args:
        check_dtype: Paired tensors must also have the same dtype.
        check_device, check_layout, check_stride: Never checked; False is accepted so that PyTorch's calls carry over.
        msg: A line to put before the report, or a function that is given the report's text and returns the message.
    """
    __tracebackhide__ = True
    if check_device or check_layout or check_stride:
        raise ValueError("check_device, check_layout and check_stride may only be False: only values are compared")
    found = _compare(actual, expected, {"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options})
    if found.ok and (options.get("only") or options.get("allow_missing")):
        # Nobody reads the report of a pass, which would say that a slip in a name left tensors unchecked.
        for hint in Report(found).to_dict()["hints"]:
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
    rtol: float | None = None,
    atol: float | None = None,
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
    if client is None:
        return Report(_core.Sides.in_files(*paths, keywords).compare())
    if not hasattr(client, "nthreads"):
        raise TypeError(f"client must be a Dask client, not {type(client).__name__}")
    from tolera._cluster import diff_on_cluster

    return Report(diff_on_cluster(*paths, keywords, client))


def _compare(actual: object, expected: object, keywords: dict[str, Any]) -> _core.Report:
    actual_leaves, expected_leaves = flatten(actual, expected)
    dask_array = getattr(sys.modules.get("dask.array"), "Array", None)
    if dask_array is not None and any(isinstance(leaf, dask_array) for _, leaf in actual_leaves + expected_leaves):
        from tolera._dask_arrays import compare_by_blocks

        return compare_by_blocks(actual_leaves, expected_leaves, keywords)
    return _core.Sides.in_memory(actual_leaves, expected_leaves, keywords).compare()


def _dtype_faults(report: Report) -> list[str]:
    return [
        f"check_dtype: {f'{tensor.name!r}' if tensor.name else 'actual'} is {tensor.actual.dtype}, "
        f"but {tensor.expected.dtype} is expected"
        for tensor in report.tensors
        if tensor.actual and tensor.expected and tensor.actual.dtype != tensor.expected.dtype
    ]


def _existing(path: _Path, name: str) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a path, not {type(path).__name__}; compare takes tensors")
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"{name} holds a null character")
    os.stat(path)  # for FileNotFoundError and its kin
    return encoded
