"""The precision in which each module of a port has computed. `ReplayBudget` of the engine makes limits of it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from tolera import _core

# A dtype counts as the model's if this share of its floating outputs have it, as half of them do under autocast.
_LEAST_SHARE = 0.25
_INT8 = re.compile(r"\b(i8|q?int8)\b")


class Precision(NamedTuple):
    dtype: Any  # a floating one, in any spelling
    is_quantised: bool = False  # to 8 bits, in its products
    step: float | None = 0  # to which its output is rounded too; None if that spans the output's range

    @property
    def epsilon(self) -> float:
        return _core.epsilon_of(self.dtype)


class Precisions:
    """The coarser dtype of the two models, unless more is known of a module.

    An output that is widened at the end, as logits are, is no finer for that.
    """

    def __init__(self, port_dtypes: Iterable[Any], dtype_of_reference: Any, computed_in: Any) -> None:
        self._of_port = _common_dtype(Counter(port_dtypes))
        self._of_weights = dtype_of_reference
        self._of_outputs: Counter[Any] = Counter()
        self._by_glob = checked_globs(computed_in)
        self._unused = set(self._by_glob) if isinstance(computed_in, Mapping) else set()

    def see(self, dtype: Any) -> None:
        """Of an output of the reference. Under autocast, its weights do not tell."""
        if _is_floating(dtype):
            self._of_outputs[dtype] += 1

    def of_reference(self) -> Precision:
        return Precision(_coarsest([self._of_weights, _common_dtype(self._of_outputs)]))

    def of(self, name: str, recognised: str | None = None, step: float = 0) -> Precision:
        """`name` is that of an output or a module, and the other two are what its recording says."""
        given = self.given_for(name)
        floats = [dtype for dtype in (given, recognised) if not is_int8(dtype)]
        dtype = _coarsest([self._of_port, self.of_reference().dtype, *floats])
        if is_int8(recognised):
            return Precision(dtype, True, step)
        return Precision(dtype, True, None) if is_int8(given) else Precision(dtype)

    def given_for(self, name: str) -> Any:
        """By the most specific glob that matches the name, or that of a module around it."""
        ends = [len(name), *reversed([found.start() for found in re.finditer("[.:#]", name)])]
        matches = [glob for end in ends for glob in self._by_glob if fnmatchcase(name[:end], glob)]
        self._unused.difference_update(matches)
        return self._by_glob[max(matches, key=lambda glob: len(re.sub("[*?]", "", glob)))] if matches else None

    def unused_globs(self) -> list[str]:
        return sorted(self._unused)


def checked_globs(computed_in: Any) -> dict[str, Any]:
    """The option as dtypes by glob."""
    by_glob = dict(computed_in) if isinstance(computed_in, Mapping) else {"*": computed_in}
    for glob, dtype in by_glob.items():
        if not isinstance(glob, str):
            raise TypeError(f"each key of computed_in must be a glob, not {type(glob).__name__}")
        if dtype is not None and not is_int8(dtype):
            try:
                _core.epsilon_of(dtype)
            except ValueError as error:
                raise ValueError(f"computed_in takes a floating dtype or 'i8': {error}") from None
    return by_glob


def is_int8(dtype: Any) -> bool:
    return _INT8.search(str(dtype)) is not None


def precision_of(recorded_dtypes: Iterable[Any], outputs: Iterable[Any], computed_in: Any) -> Any:
    """The coarsest floating dtype of a whole run."""
    sides = recorded_dtypes, (output.dtype for output in outputs)
    dtypes = [_common_dtype(Counter(filter(_is_floating, side))) for side in sides]
    # Eight bits have about the digits of bf16.
    dtypes += ["bf16" if is_int8(dtype) else dtype for dtype in checked_globs(computed_in).values()]
    return _coarsest(dtypes)


def _coarsest(dtypes: Iterable[Any]) -> Any:
    return max((dtype for dtype in dtypes if dtype is not None), key=_core.epsilon_of, default="f64")


def _is_floating(dtype: Any) -> bool:
    return bool(dtype.is_floating_point or dtype.is_complex)


def _common_dtype(counts: Counter[Any]) -> Any:
    # Each float of Python is an f64, and however many a model returns, they say nothing of how it computes.
    counts = Counter({own: n for own, n in counts.items() if _core.epsilon_of(own) > _core.epsilon_of("f64")})
    return _coarsest(dtype for dtype, count in counts.items() if count >= _LEAST_SHARE * counts.total())
