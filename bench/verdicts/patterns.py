"""How often the kernel corpus's bugs get the right pattern, and how often a pattern is untrue.

A claim is judged against what was planted: the bug's name, and the output of the kernel without the bug.
"""

import argparse
from collections import Counter
from typing import Any

import numpy as np
from kernel_corpus import Case, cases

import tolera

ROW_SCALES = {"scales of the next row", "tail left out of the sum", "eps left out", "missing rescale"}
PLACES = {"tail not written", "swizzled tile", "race in two tiles", "one row 3% off", "one wrong head"}
# What is left of a true cause is at most this many times the right kernel's own error.
MOST_LEFT = 2
# Of the planted error, the share that a true place holds; and of the place, the share that was touched.
LEAST_HELD = 0.9
LEAST_TOUCHED = 0.25


def group_of(case: Case) -> tuple[str, set[str]] | None:
    """The bugs that a kind of pattern is meant for."""
    if case.cause == "swapped pairs":
        return "Swapped pairs", {"reordered"}
    if case.cause == "truncating cast":
        return "Truncating casts", {"biased", "rounded"}
    if case.cause in ROW_SCALES and case.name.startswith(("rmsnorm", "softmax")):
        # A single row has a single factor.
        return "Wrong row scales", {"slice_scaled" if len(case.truth) > 1 else "scaled"}
    return ("Tails, tiles, rows and heads", {"region", "boxes"}) if case.cause in PLACES else None


def place_of(pattern: Any, shape: tuple[int, ...]) -> np.ndarray:
    place = np.zeros(shape, bool)
    if pattern.kind == "periodic":
        np.moveaxis(place, pattern.axis, 0)[pattern.phase :: pattern.period] = True
    for box in pattern.get("boxes") or ([pattern.ranges] if pattern.kind == "region" else []):
        place[tuple(slice(*bounds) for bounds in box)] = True
    return place


def slice_sums(pattern: Any, values: np.ndarray) -> np.ndarray:
    """For each element, the sum over the slice, group or tile that it lies in."""
    axes = pattern.get("axes") or []
    groups = dict(zip(axes, pattern.get("group") or [1] * len(axes), strict=True))
    for axis, size in enumerate(values.shape):
        group = groups.get(axis, size)
        values = np.add.reduceat(values, np.arange(0, size, group), axis).take(np.arange(size) // group, axis)
    return values


def left_by(pattern: Any, actual: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The error once the cause is undone."""
    error: np.ndarray = actual - truth
    if pattern.kind == "low_rank":
        error = np.linalg.svd(error, compute_uv=False)[..., pattern.rank :]
    elif pattern.kind == "offset":
        error = error - float(pattern.value)
    elif pattern.kind == "slice_offset":
        error = error - slice_sums(pattern, error) / slice_sums(pattern, np.ones_like(error))
    else:
        error = actual * slice_sums(pattern, truth * truth) / slice_sums(pattern, actual * truth) - truth
    return error


def is_true(pattern: Any, patterns: list[Any], case: Case, clean: np.ndarray) -> bool:
    actual, truth, clean = (x.astype(np.float64) for x in (case.actual, case.truth, clean))
    touched = actual != clean
    if pattern.kind in ("scaled", "offset") and len(patterns) > 1:
        # It is claimed only of the place that follows it.
        actual, truth, clean = (x[place_of(patterns[1], x.shape)] for x in (actual, truth, clean))
    if pattern.kind in ("region", "boxes", "periodic"):
        place = place_of(pattern, actual.shape)
        planted = np.nan_to_num(actual - clean, nan=1e30, posinf=1e30, neginf=1e30) ** 2
        is_held = planted[place].sum() >= LEAST_HELD * planted.sum()
        return bool(is_held and touched[place].mean() >= LEAST_TOUCHED)
    if pattern.kind in ("scaled", "slice_scaled", "offset", "slice_offset", "low_rank"):
        return bool(np.linalg.norm(left_by(pattern, actual, truth)) <= MOST_LEFT * np.linalg.norm(clean - truth))
    if pattern.kind == "constant":
        return bool(np.mean(actual[touched] == float(pattern.value)) >= LEAST_HELD) if touched.any() else False
    if pattern.kind in ("nonfinite", "overflow"):
        return not np.isfinite(actual).all()
    if pattern.kind == "rounded":
        return (pattern.mode == "nearest" and not touched.any()) or case.cause == "truncating cast"
    return (pattern.kind, case.cause) in {("reordered", "swapped pairs"), ("biased", "truncating cast")}


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / total:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--default", action="store_true", help="judge with no option, not by the baseline")
    parser.add_argument("--misses", action="store_true", help="list the misses and the untrue claims")
    arguments = parser.parse_args()

    failing: Counter[str] = Counter()
    named: Counter[str] = Counter()
    claims = untrue = 0
    clean: dict[str, np.ndarray] = {}
    for case in cases(range(arguments.seeds)):
        # The first case of a problem is the right kernel that its bugs are put in.
        right = clean.setdefault(case.name.rpartition("/")[0], case.actual)
        report = tolera.compare(case.actual, case.truth, baseline=None if arguments.default else case.baseline)
        if report.ok:
            continue
        patterns = report.tensors[0].patterns
        wrong = [pattern for pattern in patterns if not is_true(pattern, patterns, case, right)]
        true_kinds = {pattern.kind for pattern in patterns if pattern not in wrong}
        claims += len(patterns)
        untrue += len(wrong)
        is_missed = False
        if group := group_of(case):
            is_missed = not true_kinds & group[1]
            failing[group[0]] += 1
            named[group[0]] += not is_missed
        if case.is_buggy:
            failing["Any bug, by any true pattern"] += 1
            named["Any bug, by any true pattern"] += bool(true_kinds)
        if arguments.misses and (wrong or is_missed):
            print("untrue" if wrong else "missed", case.name, [pattern.text for pattern in wrong or patterns])

    print("| Bugs that fail | Named |\n|---|---|")
    for name in sorted(failing, reverse=True):
        print(f"| {name} | {share(named[name], failing[name])} |")
    print(f"\nUntrue claims: {share(untrue, claims)}")


if __name__ == "__main__":
    main()
