"""Which objects a walk enters, so that it ends on cycles and yet reaches every tensor."""

from collections.abc import Iterator
from contextlib import contextmanager

# Objects that share objects can unfold to exponentially many names.
_MOST_REPEATS = 100_000


class Visits:
    """An object is walked under each of its names; one that leads into a cycle, only under its first.

    The walks of both sides share one instance and count objects in pairs, so that they leave out the same names.
    """

    def __init__(self) -> None:
        self._kept: dict[tuple[int, int], object] = {}  # so that no id is used again
        self._only_names: dict[tuple[int, int], tuple[str, ...]] = {}
        self._refusals = 0
        self._repeats = 0

    @contextmanager
    def visit(self, pair: tuple[object, object], path: tuple[str, ...]) -> Iterator[bool]:
        """Whether the pair is to be walked under this name."""
        key = id(pair[0]), id(pair[1])
        if self._only_names.setdefault(key, path) != path:
            self._refusals += 1
            yield False
            return
        self._count(key, pair, path)
        refusals_before = self._refusals
        yield True
        if self._refusals == refusals_before:
            del self._only_names[key]

    def _count(self, key: tuple[int, int], pair: object, path: tuple[str, ...]) -> None:
        self._repeats += key in self._kept
        self._kept[key] = pair
        # The second side repeats each visit of the first.
        if self._repeats > len(self._kept) + _MOST_REPEATS:
            raise ValueError(f"shared objects have over {_MOST_REPEATS:,} names, such as {'.'.join(path)!r}")
