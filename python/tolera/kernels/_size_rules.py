"""At which sizes a kernel fails. A rule is stated only after the sizes that could refute it have been tried."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

# Many faults have nothing to act on in so short an axis, so a pass there refutes nothing.
_TRIVIAL = 2


class Rule(NamedTuple):
    text: str
    # None where the rule does not say.
    fails: Callable[[int], bool | None]
    tests: tuple[int, ...]
    multiple: int = 0
    # The largest size that passes, if all that fail are larger.
    over: int = 0


def rule_for(
    known: Mapping[int, bool], fails_at: Callable[[int], bool | None], longest: int
) -> tuple[Rule | None, dict[int, bool]]:
    """The first rule that fits, and all that was seen. `fails_at` gives None for a size that cannot be judged."""
    seen = dict(known)

    def fits(rule: Rule) -> bool:
        return all(rule.fails(size) in (None, fails) for size, fails in seen.items() if fails or size > _TRIVIAL)

    for rule in _rules(longest, max(size for size, fails in seen.items() if fails)):
        for size in rule.tests:
            if size <= longest and size not in seen and fits(rule) and (fails := fails_at(size)) is not None:
                seen[size] = fails
        if fits(rule) and {seen[size] for size in rule.tests if size in seen} == {True, False}:
            return _with_long_sizes(rule, seen, fails_at, longest), seen
    return None, seen


def _with_long_sizes(rule: Rule, seen: dict[int, bool], fails_at: Callable[[int], bool | None], longest: int) -> Rule:
    """A long odd size fails for its tail anyway, which may hide a second fault. A long power of two has no tail."""
    size, failing = 2 ** (longest.bit_length() - 1), 0
    while rule.fails(size) is False and size > _TRIVIAL and (fails := fails_at(size)) is not None:
        seen[size] = fails
        if not fails:
            break
        size, failing = size // 2, size
    passing = max((size for size, fails in seen.items() if size < failing and not fails), default=0)
    return Rule(f"{rule.text} or is over {passing}", rule.fails, rule.tests) if passing else rule


def _rules(longest: int, failing: int) -> Iterator[Rule]:
    powers = [2**exponent for exponent in range(1, longest.bit_length())]
    yield Rule("is 1", lambda size: size == 1, (2, 3, 1))
    for n in powers:
        yield _no_multiple(n)
    top = min(2 ** failing.bit_length(), 256)
    yield Rule("is no power of two", lambda size: size & (size - 1) != 0, (top // 2, top * 3 // 4, 8, 12, top))
    for n in powers[1:]:
        yield _over(n)
        yield _over_and_no_multiple(n)
    for n in powers[1:]:
        yield _under(n)


def _no_multiple(n: int) -> Rule:
    text = "is odd" if n == 2 else f"is no multiple of {n}"
    return Rule(text, lambda size: size % n != 0, (n, 3 * n // 2, 2 * n, 3 * n, n // 2 + 1 | 1, 2 * n + 1), n)


def _over(n: int) -> Rule:
    return Rule(f"is over {n}", lambda size: None if n < size < 2 * n else size > n, (2 * n, n, n - 1, n + 1), over=n)


def _over_and_no_multiple(n: int) -> Rule:
    tests = (3 * n // 2, 2 * n, n, n - 1, 3 * n, n + 1)
    return Rule(f"is over {n} and no multiple of it", lambda size: size > n and size % n != 0, tests)


def _under(n: int) -> Rule:
    return Rule(f"is under {n}", lambda size: None if n // 2 < size < n else size < n, (n, n // 2, n + 1, n - 1))
