"""Writes results into the marked sections of a Markdown page, and draws the chart."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from limits import marked
from matplotlib.figure import Figure
from measure import Row


def table(rows: Iterable[Sequence[str]]) -> str:
    header, *body = rows
    return "\n".join("| " + " | ".join(cells) + " |" for cells in (header, ["---"] * len(header), *body))


def replace_section(page: Path, name: str, text: str) -> None:
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    updated, count = pattern.subn(lambda found: f"{found[1]}{text}\n{found[2]}", page.read_text())
    if count != 1:
        raise RuntimeError(f"{page} must have one section marked <!-- {name} -->")
    page.write_text(updated)


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.{1 if seconds < 0.1 else 0}f} ms"


def speedup(row: Row) -> str:
    return marked(f"{row.speedup:.{2 if row.speedup < 10 else 0}f}", row.speedup >= row.target)


def peer_rows(rows: Sequence[Row]) -> Iterator[list[str]]:
    yield ["Work", "dtype", "tolera", "Peers", "Times as fast", "Target"]
    for row in rows:
        peers = sorted((seconds, name) for name, seconds in row.seconds.items() if name != "tolera")
        listed = ", ".join(f"{name} {duration(seconds)}" for seconds, name in peers)
        yield [row.work, row.dtype, duration(row.seconds["tolera"]), listed, speedup(row), f"{row.target:.2g}"]


def size_rows(results: Sequence[tuple[int, Row, Row]]) -> Iterator[list[str]]:
    dtypes = list(dict.fromkeys(row.dtype for _, row, _ in results))
    yield ["Each input", *(f"`{work}` {dtype}" for work in ("isclose", "assert_close") for dtype in dtypes)]
    for size in sorted({size for size, _, _ in results}):
        unit = (size.bit_length() - 1) // 10
        pairs = [rows for own_size, *rows in results if own_size == size]
        cells = [speedup(rows[work]) for work in (0, 1) for rows in pairs]
        yield [f"{size >> 10 * unit} {('B', 'KiB', 'MiB', 'GiB')[unit]}", *cells]


def operator_rows(rows: Iterable[Row]) -> Iterator[list[str]]:
    yield ["Work", "Of", "tolera", "Against", "Share of its speed", "Target"]
    for row in rows:
        yield [row.work, row.dtype, duration(row.seconds["tolera"]), row.fastest_peer, speedup(row), f"{row.target}"]


def report_rows(by_target: Mapping[str, Sequence[Mapping[str, Any]]]) -> Iterator[list[str]]:
    """Takes the lines of report_speed.py for each SIMD target."""
    yield ["Work", "Of", "Target", *(f"{title}, {simd}" for title in ("Share", "Per ns") for simd in by_target)]
    for runs in zip(*by_target.values(), strict=True):
        target = runs[0]["target"]
        shares = [marked(f"{run['share']:.2f}", round(run["share"], 2) >= target) for run in runs]
        speeds = [f"{run['in_cache']:.1f}" if run["in_cache"] else "" for run in runs]
        yield [runs[0]["work"], runs[0]["dtypes"], f"{target or ''}", *shares, *speeds]


def judge_rows(by_target: Mapping[str, Sequence[Mapping[str, Any]]]) -> Iterator[list[str]]:
    yield ["Work", "Of", "Target", *(f"Times as fast as PyTorch, {simd}" for simd in by_target)]
    for runs in zip(*by_target.values(), strict=True):
        if target := runs[0]["peer_target"]:
            factors = [marked(f"{run['times_peer']:.1f}", run["times_peer"] >= target) for run in runs]
            yield [runs[0]["work"], runs[0]["dtypes"], f"{target}", *factors]


def draw_chart(rows: Sequence[Row], path: Path) -> None:
    figure = Figure(figsize=(8, 5.2), layout="constrained")
    panels = figure.subplots(len(rows), sharex=True, height_ratios=[len(row.seconds) for row in rows])
    for panel, row in zip(panels, rows, strict=True):
        names = sorted(row.seconds, key=row.seconds.__getitem__, reverse=True)
        colours = ["#1f6feb" if name == "tolera" else "#adb5bd" for name in names]
        bars = panel.barh(names, [row.seconds[name] * 1e3 for name in names], color=colours)
        panel.bar_label(bars, [duration(row.seconds[name]) for name in names], padding=3)
        panel.set_title(row.work.strip("`"), loc="left", fontsize=10, fontweight="bold")
        panel.spines[["top", "right"]].set_visible(False)
        panel.margins(x=0.1)
    panels[-1].set_xlabel("milliseconds on 256 MiB of f32 per input; shorter is better")
    figure.savefig(path, dpi=100)
