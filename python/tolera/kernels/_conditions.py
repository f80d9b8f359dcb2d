"""When a fault shows, and on how small an input. Both come from further trials, which the report does not list."""

import math
from collections.abc import Iterator
from dataclasses import replace

from tolera.kernels._runs import GRADIENT
from tolera.kernels._size_rules import Rule, rule_for
from tolera.kernels._sizes import MOST_ELEMENTS, MOST_ELEMENTS_WHEN_LONG, elements_at, fitted, free_sizes
from tolera.kernels._trees import short_name
from tolera.kernels._trials import REPEATED, Result, Trials
from tolera.kernels._values import LARGE, OTHER, ZERO_ROW, other_kinds
from tolera.kernels._variations import ALL, UPSTREAM, Variation

_MOST_PROBES = 80
# Where the given inputs fail, each size is searched, and so the others are kept small.
_ELEMENTS_OF_SEARCH = 2**14
_SMALL_SIZES = (2, 5, 17, 65, 257, 1025, 4097, 16385)
_NO_RULE = "changes from"
_VALUES = {
    "small values": "the values are small",
    "zeros": "there are zeros",
    "ties": "there are equal values in a row",
    ZERO_ROW: "a row is all zero",
}


class Search:
    def __init__(self, trials: Trials, base: Variation) -> None:
        self._trials, self._inputs, self._base = trials, trials.inputs, base
        self.first = next(result for result in trials.results if result.outcome == "wrong")
        self._wrong = [result.variation for result in trials.results if result.outcome == "wrong"]
        self._probes = 0
        self._seeks_ties = any(result.verdict.has_jumps for result in trials.results)
        # For each product of sizes that is to blame, the largest value at which it passed.
        self._products: dict[str, int] = {}
        self._failing_sizes: dict[int, set[int]] = {}
        # The sizes that were tried, in words.
        self.evidence: list[str] = []

    def condition(self) -> str:
        first = self.first.variation
        if REPEATED in self._wrong:
            return "on the given inputs, and differently from run to run"
        if first.kind == "given" or (first.kind == "dtype" and not first.changed_sizes):
            return self._condition_of_given(first)
        parts = [*self._layouts(), *self._sizes(), *self._values()]
        # Each size of a product has found its own limit, and the last is the highest.
        parts = list({part.partition(" is over ")[0] if " * " in part else part: part for part in parts}.values())
        # Other inputs may fail too where no rule was found, or where short axes may only make a rare row likely.
        is_open = any(_NO_RULE in part or " is under " in part for part in parts)
        # A fault that is too small on the given inputs to be told from rounding may be there all the same.
        is_open |= bool(set(self._trials.results[0].failing) & set(self.first.failing))
        text = ("when " if is_open else "only when ") + ", or when ".join(dict.fromkeys(parts))
        if self._base.in_f32 and not any(variation.in_f32 for variation in self._wrong):
            text += f"; in {self._dtype}, but not in f32"
        return text

    def smallest(self) -> Result:
        """The first failure, with each size as small as still shows it."""
        best = self.first
        if best.variation is REPEATED:
            return best
        self._probes = _MOST_PROBES // 2
        if not best.variation.sizes and self._is_like(reduced := best.variation.at(self._base.sizes), best):
            best = self._trials.probe(reduced, self._seeks_ties)
        sizes = free_sizes(self._inputs)
        # Other sizes first, which makes the search for the one that matters cheap.
        for size in sorted(sizes, key=lambda size: (size == best.variation.size, -size)):
            known = self._failing_sizes.get(size, set())
            lengths = {*_SMALL_SIZES, *known} if not known else {each for each in known if each > 1}
            for length in sorted(each for each in lengths if each < best.variation.sizes.get(size, size)):
                if self._is_like(smaller := best.variation.at({size: length}), best):
                    best = self._trials.probe(smaller, self._seeks_ties)
                    break
        return best

    def causes(self, result: Result) -> Iterator[str]:
        """Faults that wrong values do not name themselves."""
        if not result.verdict.grades or result.variation is REPEATED:
            return
        if self._trials.depends_on("guards", result.variation):
            yield "the kernel reads memory outside its arguments"
        if self._trials.depends_on("unwritten", result.variation):
            yield "the results hold, or depend on, memory that the kernel never wrote"

    @property
    def _dtype(self) -> str:
        return short_name(
            min(
                (each.values for each in self._inputs.tensors if each.values.is_floating_point()),
                key=lambda values: values.itemsize,
            ).dtype
        )

    def _fails(self, variation: Variation) -> bool | None:
        self._probes += 1
        if (
            self._probes > _MOST_PROBES
            or elements_at(self._inputs, variation.sizes, variation.only_last) > MOST_ELEMENTS_WHEN_LONG
        ):
            return None
        result = self._trials.probe(variation, self._seeks_ties)
        return result.outcome == "wrong" if result.was_judged else None

    def _is_like(self, variation: Variation, failure: Result) -> bool:
        """Whether it fails in the same way, and not by another fault."""
        if not self._fails(variation):
            return False
        other = self._trials.probe(variation, self._seeks_ties)
        return bool(set(other.failing) & set(failure.failing) or (other.verdict.faults and failure.verdict.faults))

    def _condition_of_given(self, first: Variation) -> str:
        start = replace(self._base, kind="size")
        if start.in_f32 and not self._fails(start) and not first.in_f32:
            return f"on the given inputs; in {self._dtype}, but not in f32"
        text = "on the given inputs" + (f", in f32; it does not show in {self._dtype}" if first.in_f32 else "")
        if not self._fails(start):
            return text
        failing, parts = self.first.failing, []
        if failing and all(name.endswith(GRADIENT) for name in failing):
            kinds = (
                kind
                for kind in ("uniform", "ones")
                if self._fails(replace(start, subject=UPSTREAM, layout=kind)) is False
            )
            if kind := next(kinds, None):
                parts.append(f"the {UPSTREAM} is not {'all ones' if kind == 'ones' else kind}")
        is_dense = all(each.values.is_contiguous() for each in self._inputs.passed)
        if not is_dense and self._fails(replace(start, layout="contiguous")) is False:
            parts.append("an argument is not contiguous")
        for size in free_sizes(self._inputs)[:3]:
            fixed = {size: start.sizes.get(size, size)}
            small = start.at(fitted(self._inputs, fixed, _ELEMENTS_OF_SEARCH, free_sizes(self._inputs)))
            if not parts and self._fails(small) and (part := self._rule_of(small, size, {fixed[size]: True}, True)):
                parts.append(part)
        return f"{text}, and only when {' and '.join(parts)}" if parts else text

    def _layouts(self) -> Iterator[str]:
        blamed: dict[tuple[str, bool], list[str]] = {}
        for variation in (each for each in self._wrong if each.layout):
            is_offset, subjects = variation.layout == "offset", [variation.subject]
            if variation.subject == ALL:
                names = [each.name for each in self._inputs.passed]
                subjects = [name for name in names if self._fails(replace(variation, subject=name))] or ["an argument"]
            for subject in subjects:
                blamed.setdefault((subject, is_offset), []).append(str(variation.layout))
        for (subject, is_offset), layouts in blamed.items():
            name = f"the {subject}" if subject == UPSTREAM else subject
            if is_offset:
                yield f"{name} does not start at the beginning of its storage"
            else:
                yield f"{name} is not contiguous ({', '.join(dict.fromkeys(layouts))})"

    def _values(self) -> Iterator[str]:
        failing = {variation.values: variation for variation in self._wrong if variation.values}
        # What fails on large values may fail on any but the given ones.
        for kind, name in other_kinds(self._inputs, only_constants=False).items():
            large = failing.get(f"{LARGE} in {name}")
            if kind in failing or (large and self._fails(replace(large, values=kind))):
                yield f"{name} has other values than the given ones"
                failing = {key: each for key, each in failing.items() if key.removeprefix(LARGE + " in ") != name}
                failing.pop("small values", None)
        for kind in (kind for kind in failing if not kind.startswith(OTHER)):
            yield _VALUES.get(kind, f"there {'are' if kind.startswith(LARGE) else 'is'} {kind}")

    def _sizes(self) -> Iterator[str]:
        failures: dict[int, list[Variation]] = {}
        for variation in (each for each in self._wrong if each.size and not each.layout and not each.values):
            variation = self._with_culprit(variation)
            failures.setdefault(variation.size or 0, []).append(variation)
        for size, variations in failures.items():
            known = {variation.sizes[size]: True for variation in variations}
            if known.pop(0, False):
                yield f"{self._axis_of(size)} is 0"
            if variations[0].only_last:
                yield f"{self._axis_of(size)} alone {_NO_RULE} {size}"
            elif known:
                if (fails := self._fails(variations[0].at({size: self._base.sizes.get(size, size)}))) is not None:
                    known.setdefault(self._base.sizes.get(size, size), fails)
                known.setdefault(size, False)
                yield self._rule_of(variations[0], size, known) or f"{self._axis_of(size)} {_NO_RULE} {size}"

    def _with_culprit(self, variation: Variation) -> Variation:
        """The sizes that were only made smaller to save time may be what the kernel fails on."""
        for size, length in variation.changed_sizes.items():
            if size != variation.size and length != self._base.sizes.get(size, size):
                alone = replace(variation, size=size, sizes={**self._base.sizes, size: length}, only_last=None)
                if self._fails(alone):
                    return alone
        return variation

    def _rule_of(self, start: Variation, size: int, known: dict[int, bool], is_given: bool = False) -> str | None:
        longest = max(known) if max(known) > 4 * size else 4 * max(size, 64)

        def fails_at(length: int) -> bool | None:
            variation = start.at({size: length})
            if elements_at(self._inputs, variation.sizes) > MOST_ELEMENTS_WHEN_LONG:
                variation = start.at(fitted(self._inputs, {size: length}, MOST_ELEMENTS, free_sizes(self._inputs)))
            return self._fails(variation)

        rule, seen = rule_for(known, fails_at, longest)
        self._failing_sizes[size] = {length for length, fails in seen.items() if fails}
        # A fault of the formula may well vanish on the shortest axes, and fade on long ones.
        if is_given and (rule is None or rule.text.startswith("is under") or rule.text.split()[1:3] == ["over", "4"]):
            del self._failing_sizes[size]
            return None
        failed, passed = (", ".join(str(n) for n in sorted(seen) if seen[n] is fails) for fails in (True, False))
        self.evidence.append(f"{self._axis_of(size)}: wrong at {failed}" + f"; right at {passed}" * bool(passed))
        if rule is None:
            return None
        of_several = self._rule_of_product(start, size, rule) or self._rule_of_elements(start, size, rule)
        return of_several or f"{self._axis_of(size)} {rule.text}"

    def _rule_of_product(self, start: Variation, size: int, rule: Rule) -> str | None:
        """A limit on the count of rows or of elements is also reached by a shorter axis, if another is longer."""
        if not rule.over:
            return None
        limit = start.at({size: rule.over})
        lengths = {each: limit.sizes.get(each, each) for each in free_sizes(self._inputs)}
        sizes = [each for each in lengths if each == size or self._fails(limit.at({each: 2 * lengths[each]}))]
        if len(sizes) == 1:
            return None
        product = " * ".join(sorted(map(self._axis_of, sizes)))
        self._products[product] = max(self._products.get(product, 0), math.prod(lengths[each] for each in sizes))
        return f"{product} is over {self._products[product]}"

    def _rule_of_elements(self, start: Variation, size: int, rule: Rule) -> str | None:
        """A flat kernel does not mind a size that is half a block, if another size is twice as large."""
        main = self._inputs.main
        shape = list(main.values.shape)
        others = [each for each in shape if each != size and each in free_sizes(self._inputs)]
        if not rule.multiple or not others or shape.count(size) != 1:
            return None
        doubled = 2 * start.sizes.get(others[0], others[0])
        if self._fails(start.at({size: 3 * rule.multiple // 2, others[0]: doubled})) is not False:
            return None
        rest = math.prod(start.sizes.get(each, each) for each in shape if each != size)
        return f"the number of elements of {main.name} is no multiple of {rule.multiple * (rest & -rest)}"

    def _axis_of(self, size: int) -> str:
        argument = next(each for each in (self._inputs.main, *self._inputs.passed) if size in each.values.shape)
        axis = max(axis for axis, each in enumerate(argument.values.shape) if each == size)
        return f"{argument.name}.shape[{axis}]"
