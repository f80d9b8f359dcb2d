"""Interleaved timing, and the rows of a table that it yields."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

Call = Callable[[], object]

SHORTEST_BATCH_SECONDS = 0.02
# Thread pools spin for a while after their work, on the cores that the next contestant needs.
SETTLING_SECONDS = 0.02


@dataclass(frozen=True)
class Row:
    work: str
    dtype: str
    seconds: Mapping[str, float]  # the median of each contestant; tolera's is under "tolera"
    speedup: float  # the median, over the rounds, of the fastest peer's time divided by tolera's
    target: float

    @property
    def fastest_peer(self) -> str:
        return min((name for name in self.seconds if name != "tolera"), key=self.seconds.__getitem__)


def seconds_per_call(call: Call, repeats: int) -> float:
    time.sleep(SETTLING_SECONDS)
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def race(
    work: str, dtype: str, target: float, calls: Mapping[str, Call], is_right: Callable[[object], bool], rounds: int
) -> Row:
    """Runs each contestant once, to warm it up and to check its result, and then all of them in turns.

    With no rounds that first run is the measurement, which suits calls that take many seconds and compile nothing.
    """
    first, repeats = {}, {}
    for name, call in calls.items():
        start = time.perf_counter()
        result = call()
        first[name] = time.perf_counter() - start
        if not is_right(result):
            raise RuntimeError(f"{name} gave a wrong result for {work} in {dtype}")
        del result
        batch = 1 if first[name] > 0.1 else round(SHORTEST_BATCH_SECONDS / seconds_per_call(call, 3))
        repeats[name] = max(batch, 1)
    times = [{name: seconds_per_call(call, repeats[name]) for name, call in calls.items()} for _ in range(rounds)]
    times = times or [first]
    medians = {name: statistics.median(turn[name] for turn in times) for name in calls}
    peer = Row(work, dtype, medians, 0, target).fastest_peer
    row = Row(work, dtype, medians, statistics.median(turn[peer] / turn["tolera"] for turn in times), target)
    print(f"{work}, {dtype}: {row.speedup:.2f} times as fast as {peer}", flush=True)
    return row
