"""`diff` on a Dask cluster. Workers read slices from shared storage and send back only their tallies."""

import math
import os
import threading
import uuid
from collections import defaultdict
from typing import Any, NamedTuple

from tolera import _core

# Several tasks for each thread even out the load and the cost of a loss.
_TASKS_PER_THREAD = 8
_FEWEST_TASK_ELEMENTS = 1 << 18


class _Slice(NamedTuple):
    pair: int
    name: str
    layouts: "_core.Layouts"
    origin: tuple[int, ...]
    extent: tuple[int, ...]


def diff_on_cluster(actual: bytes, expected: bytes, keywords: dict[str, Any], client: Any) -> _core.Report:
    paths = os.path.join(os.getcwdb(), actual), os.path.join(os.getcwdb(), expected)
    further = {key: os.path.join(os.getcwdb(), keywords[key]) for key in ("baseline", "mask") if keywords.get(key)}
    if keywords.get("map"):
        further["map"] = os.path.abspath(keywords["map"])
    keywords = keywords | further
    parts = _core.Parts(_core.Sides.in_files(*paths, keywords))
    batches = _batches(parts, tasks=_TASKS_PER_THREAD * max(1, sum(client.nthreads().values())))
    # Not pure: the same paths may hold other data at the next call.
    run = _Run(paths, keywords | {"save_map": None})
    futures = [client.submit(_Task(run, batch).tally_slices, pure=False) for batch in batches]
    try:
        results = client.gather(futures)
    finally:
        client.cancel(futures)
        client.run(_Run.forget, on_error="ignore")
    tallies = defaultdict(list)
    for batch, result in zip(batches, results, strict=True):
        for piece, tally in zip(batch, result, strict=True):
            tallies[piece.pair].append(tally)
    for pair in parts.pairs():
        parts.conclude(pair, tallies[pair], True)
    return parts.report()


def _batches(parts: _core.Parts, tasks: int) -> list[list[_Slice]]:
    """Large tensors are cut and small ones grouped, so that batches are about equally large."""
    layouts = {pair: parts.layouts(pair) for pair in parts.pairs()}
    shapes = {pair: actual[1] for pair, (actual, expected) in layouts.items() if actual[1] == expected[1]}
    budget = max(_FEWEST_TASK_ELEMENTS, sum(map(math.prod, shapes.values())) // tasks)
    batches: list[list[_Slice]] = []
    room = 0
    for pair in shapes:
        for origin, extent in parts.boxes(pair, budget):
            if math.prod(extent) > room:
                batches.append([])
                room = budget
            batches[-1].append(_Slice(pair, parts.name(pair), layouts[pair], origin, extent))
            room -= math.prod(extent)
    return batches


class _Run:
    """One call of `diff`. Each worker lists and pairs the files once for it, which may take reading them."""

    _lock = threading.Lock()
    _latest: "tuple[uuid.UUID, _core.Parts] | None" = None

    def __init__(self, paths: tuple[bytes, bytes], keywords: dict[str, Any]) -> None:
        self.paths, self.keywords, self.id = paths, keywords, uuid.uuid4()

    def parts(self) -> _core.Parts:
        with _Run._lock:
            latest = _Run._latest
            if latest is None or latest[0] != self.id:
                latest = _Run._latest = self.id, _core.Parts(_core.Sides.in_files(*self.paths, self.keywords))
            return latest[1]

    @staticmethod
    def forget() -> None:
        _Run._latest = None


class _Task:
    """An object, because Dask would search plain tuples and dicts for the keys of other tasks."""

    def __init__(self, run: _Run, batch: list[_Slice]) -> None:
        self.run, self.batch = run, batch

    def tally_slices(self) -> list["_core.Tally"]:
        parts = self.run.parts()
        pairs = parts.pairs()
        for pair, name, layouts, _, _ in self.batch:
            if pair not in pairs or (parts.name(pair), parts.layouts(pair)) != (name, layouts):
                actual, expected = map(os.fsdecode, self.run.paths)
                raise OSError(f"a worker and the client see different tensors in {actual} or {expected}: {name!r}")
        return [parts.tally(piece.pair, piece.origin, piece.extent) for piece in self.batch]
