"""Which trials are run. Large inputs are varied at a smaller size, and a long axis is as long as is affordable."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from tolera.kernels._inputs import Inputs
from tolera.kernels._layouts import LEAST_AXES
from tolera.kernels._operations import Operations
from tolera.kernels._runs import GRADIENT
from tolera.kernels._sizes import MOST_ELEMENTS, MOST_ELEMENTS_WHEN_LONG, TILE, Sizes, elements_at, fitted, free_sizes
from tolera.kernels._trials import Trials
from tolera.kernels._values import ORDINARY, SPECIAL, large_kinds, other_kinds
from tolera.kernels._variations import ALL, UPSTREAM, Variation

# Each is odd, and just beyond a usual block. The second is also more than a GPU has multiprocessors.
_LONG_ROW = 2**16 + 77
_LONG_AXIS = 2**8 + 3
# What the reference may spend on a long axis however cheap it is otherwise: in all, and in its largest tensor.
_LEAST_WORK = 3 * 10**7
_LEAST_LARGEST = 2**18
# Beyond these, a layout is tried on all arguments at once, and further sizes stay as they are.
_MOST_SINGLE_ARGUMENTS = 6
_MOST_SIZES = 6
_MOST_LARGE_ARGUMENTS = 3


class Plan:
    def __init__(self, trials: Trials, in_f32: bool) -> None:
        self._trials, self._inputs = trials, trials.inputs
        self._sizes = free_sizes(self._inputs)
        self._row = next((size for size in self._inputs.main.values.shape[-1:] if size in self._sizes), None)
        self._movable = self._sizes
        # What each variation starts from.
        self.base = Variation(in_f32=in_f32)

    def run(self, kinds: Collection[str]) -> None:
        self._reduce()
        if "layout" in kinds:
            self._run_layouts()
        if "size" in kinds:
            for size in self._sizes[:_MOST_SIZES]:
                self._run_sizes(size)
        if "values" in kinds and any(each.is_data for each in self._inputs.passed):
            large = [*large_kinds(self._inputs)][:_MOST_LARGE_ARGUMENTS]
            others = [*other_kinds(self._inputs, only_constants=True)][:_MOST_SINGLE_ARGUMENTS]
            self._run_values("values", (*others, *large, *ORDINARY))
            for name in large:
                self._run_as_given(replace(self.base, kind="values", values=name))
        if "special" in kinds:
            self._run_values("special", SPECIAL if self._inputs.main.is_data else ())
            for size in self._sizes[:_MOST_SIZES]:
                self._trials.run(replace(self.base, kind="special", size=size).at({size: 0}))

    def _reduce(self) -> None:
        """Finds smaller sizes that both functions take: by changing all, all but last axes, or only the first axis."""
        last = {size for each in self._inputs.passed for size in each.values.shape[-1:]}
        first = [size for size in self._inputs.main.values.shape[:1] if size in self._sizes]
        for movable in (self._sizes, [size for size in self._sizes if size not in last], first, []):
            self._movable = movable
            sizes = self._fitted({})
            reduced = replace(self.base, kind="size", sizes=sizes, size=next(iter(sizes), None))
            if not sizes:
                return
            if not self._trials.probe(reduced, seeks_ties=True).was_judged:
                continue
            # A fault that only the smaller sizes have would show in every variation of them.
            is_wrong = any(each.outcome == "wrong" for each in self._trials.results if not each.variation.sizes)
            if self._trials.run(reduced).outcome == "right" or is_wrong:
                self.base = self.base.at(sizes)
                return

    def _run_layouts(self) -> None:
        tensors = [each for each in self._inputs.passed if each.values.numel() > 1 and each.shared is None]
        axes = max((each.values.ndim for each in tensors), default=-1)
        # One at a time, since a kernel may be right if all its arguments are stored alike, or refuse just one of them.
        choices = [
            (each.name, layout)
            for each in tensors[:_MOST_SINGLE_ARGUMENTS]
            for layout in ("transposed", "strided")
            if each.values.ndim >= LEAST_AXES[layout]
        ]
        for_all = [*LEAST_AXES] if len(tensors) > _MOST_SINGLE_ARGUMENTS else [*LEAST_AXES][2:]
        choices += [(ALL, layout) for layout in for_all if axes >= LEAST_AXES[layout]]
        if any(error.name.endswith(GRADIENT) for error in self._trials.errors):
            outputs = [error.axes for error in self._trials.errors if not error.name.endswith(GRADIENT)]
            kinds = ("transposed", "strided", "expanded")
            choices += [(UPSTREAM, kind) for kind in kinds if max(outputs) >= LEAST_AXES.get(kind, 1)]
        refused = []
        for subject, layout in choices:
            variation = replace(self.base, kind="layout", subject=subject, layout=layout)
            if self._trials.run(variation).outcome == "refused" and subject != UPSTREAM:
                refused.append(layout)
        # It may only ask that they are all stored alike.
        for layout in (each for each in dict.fromkeys(refused) if refused.count(each) > 1):
            self._trials.run(replace(self.base, kind="layout", layout=layout))
        if tensors:
            self._run_as_given(replace(self.base, kind="layout", layout="offset"))

    def _run_values(self, kind: str, names: Iterable[str]) -> None:
        for name in names:
            self._trials.run(replace(self.base, kind=kind, values=name))

    def _run_as_given(self, variation: Variation) -> None:
        """A 16-bit kernel may have a path of its own, with wider loads, and f16 overflows where f32 does not."""
        if variation.in_f32:
            self._trials.run(replace(variation, in_f32=False))

    def _run_sizes(self, size: int) -> None:
        start = size
        if elements_at(self._inputs, self._fitted({size: size})) > 2 * MOST_ELEMENTS:
            start = self.base.sizes.get(size, size)
        # A kernel that refuses an odd size may still have a tail.
        one_less = self._run_first(size, [start - 1, start - math.gcd(start, 16)])
        self._run_first(size, [start // 2 + 1])
        self._run_first(size, [1])
        long = self._run_long(size, _LONG_ROW if size == self._row else max(_LONG_AXIS, 2 * size + 3))
        for variation in (one_less, long) if size == self._row else ():
            if variation:
                self._run_as_given(variation)

    def _run_long(self, size: int, length: int) -> Variation | None:
        repeats = any(list(each.values.shape).count(size) > 1 for each in self._inputs.passed)
        # In a square tensor, only the last axis can be long. That also shows rows that are taken for columns.
        for only_last in (size, None) if repeats and size == self._row else (None,):
            affordable = self._affordable(size, length, only_last)
            shorter = affordable // 8 | 1
            lengths = [each for each in (affordable, shorter, shorter // TILE * TILE + TILE) if each > size]
            if found := self._run_first(size, lengths if affordable > size else [], only_last):
                return found
        return None

    def _run_first(self, size: int, lengths: list[int], only_last: int | None = None) -> Variation | None:
        """Tries one length after the other, until both functions take one."""
        for length in (each for each in lengths if each > 0 and each != size):
            variation = self._resized(size, length, only_last)
            # An integer argument may equal a size by chance.
            if self._inputs.numbers and self._trials.probe(variation, seeks_ties=True).outcome == "skipped":
                other = replace(variation, keeps_numbers=True)
                variation = other if self._trials.probe(other, seeks_ties=True).was_judged else variation
            if self._trials.run(variation).was_judged:
                return variation
        return None

    def _resized(self, size: int, length: int, only_last: int | None) -> Variation:
        sizes = self._fitted({size: length}, only_last)
        return replace(self.base, kind="size", size=size, sizes=sizes, only_last=only_last)

    def _fitted(self, fixed: Sizes, only_last: int | None = None) -> dict[int, int]:
        return fitted(self._inputs, fixed, MOST_ELEMENTS, self._movable, only_last)

    def _affordable(self, size: int, length: int, only_last: int | None) -> int:
        """At most `length`. The reference's work may grow with the square or the cube, so it is measured on the way."""

        def elements(length: int) -> int:
            return elements_at(self._inputs, self._fitted({size: length}, only_last), only_last)

        while length > size and elements(length) > MOST_ELEMENTS_WHEN_LONG:
            length = length // 2 | 1
        if length <= size:
            return size
        first = self._trials.reference.first
        assert first
        limits = max(_LEAST_WORK, 2 * first.work), max(_LEAST_LARGEST, first.largest)
        variation = self._resized(size, length, only_last)
        reached, costs, power = size, (first.work, first.largest), 2.0
        while True:
            room = min((limit / max(cost, 1)) ** (1 / power) for limit, cost in zip(limits, costs, strict=True))
            if reached * min(room, 8) >= length:
                return length
            if room < 2 and reached > size:
                return int(reached * max(room, 1)) | 1
            factor = int(min(max(room, 2), 8, length / reached))
            if factor < 2:
                return length
            before = costs if reached > size else _costs(self._trials, variation.at({size: size}))
            after = _costs(self._trials, variation.at({size: reached * factor}))
            if before is None or after is None:
                return min(length, 2 * reached + 1)
            power = max(1, *(math.log(b / a, factor) for a, b in zip(before, after, strict=True)))
            reached, costs = reached * factor, after


def _costs(trials: Trials, variation: Variation) -> tuple[int, int] | None:
    operations = Operations(widens=False)
    try:
        inputs: Inputs = variation.applied_to(trials.inputs, trials.seed)
        trials.reference.baseline(inputs, operations)
    except Exception:
        return None
    return max(operations.work, 1), max(operations.largest, 1)
