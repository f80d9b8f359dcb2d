"""Runs every benchmark and rewrites the figures of docs/performance.md. Nothing else should run meanwhile."""

import argparse
import importlib.metadata
import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

# Settings made for other builds of these libraries would hold the peers back. They are read on import.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

import contests  # noqa: E402
import limits  # noqa: E402
import model_operators  # noqa: E402
import page  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "performance.md"
BUILD = ROOT / "build" / "develop"
COMMAND = BUILD / "src" / "cli" / "tolera"


def output_of(*words: str | Path, simd: str = "") -> str:
    environment = os.environ | {"TOLERA_SIMD": simd}
    return subprocess.run(words, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def simd_targets() -> list[str]:
    """The processor's best, and AVX2 if that is another."""
    (best,) = re.findall(r"^simd +(\w+)", output_of(COMMAND, "info"), re.MULTILINE)
    return [best, "avx2"] if best == "avx512" else [best]


def write_machine() -> None:
    cpu = dict(re.findall(r"^(model name|cpu family)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    packages = ("numpy", "torch", "jax", "numba")
    lines = [
        f"- Processor: {cpu.get('model name', platform.machine())}, family {cpu.get('cpu family', 'unknown')}",
        "- tolera: " + "; ".join(" ".join(line.split()) for line in output_of(COMMAND, "info").splitlines()),
        f"- Compiler: {output_of('c++', '--version').splitlines()[0]}",
        f"- Python {platform.python_version()}, "
        + ", ".join(f"{name} {importlib.metadata.version(name)}" for name in packages),
    ]
    page.replace_section(PAGE, "machine", "\n".join(lines))


def write_limits() -> None:
    program = BUILD / "bench" / "operators_bench"
    best = limits.run(program, ".")
    avx2 = limits.run(program, f"^({'|'.join(limits.MAIN)})/({'|'.join(limits.HOT)})/", simd="avx2")
    slowest, fastest = limits.reading_speeds(best)
    tables = [page.table(limits.share_rows(best, avx2)), page.table(limits.other_dtype_rows(best))]
    speeds = f"During this run the plain loop read two inputs at {slowest:.0f} to {fastest:.0f} GB/s."
    page.replace_section(PAGE, "limit", "\n\n".join([*tables, speeds]))
    page.replace_section(PAGE, "awkward", page.table(limits.slowdown_rows(best)))


def write_report() -> None:
    script = Path(__file__).with_name("report_speed.py")
    runs = {
        simd: [json.loads(line) for line in output_of(sys.executable, script, simd=simd).splitlines()]
        for simd in simd_targets()
    }
    reading = [case["reading"] for cases in runs.values() for case in cases]
    speeds = f"During this run `equal` read {min(reading):.0f} to {max(reading):.0f} GB/s."
    page.replace_section(PAGE, "report", f"{page.table(page.report_rows(runs))}\n\n{speeds}")
    page.replace_section(PAGE, "judges", page.table(page.judge_rows(runs)))


def write_operators() -> None:
    page.replace_section(PAGE, "operators", page.table(page.operator_rows(model_operators.all_rows())))


def write_peers() -> None:
    rows = list(contests.large_rows())
    page.replace_section(PAGE, "peers", page.table(page.peer_rows(rows)))
    page.draw_chart([row for row in rows[:-1] if row.dtype == "f32"], PAGE.parent / "images" / "peers.png")


def write_sizes() -> None:
    page.replace_section(PAGE, "sizes", page.table(page.size_rows(list(contests.size_rows()))))


def write_files() -> None:
    row, peak = contests.command_row(COMMAND)
    lines = [
        f"Two cached bf16 checkpoints of 1 GiB: {page.duration(row.seconds['tolera'])}, which is "
        f"{limits.marked(f'{1 / row.speedup:.2f}', row.speedup >= row.target)} times `cat A B > /dev/null` (target: "
        f"at most 1.2), in {limits.marked(f'{peak:.0f} MiB', peak <= 256)} of resident memory (at most 256)",
        *output_of(sys.executable, ROOT / "bench" / "file_scaling.py", COMMAND).splitlines(),
    ]
    page.replace_section(PAGE, "files", "\n".join(f"- {line}" for line in lines))


def write_calls() -> None:
    lines = output_of(BUILD / "bench" / "calls_bench").splitlines()
    page.replace_section(PAGE, "calls", "\n".join(f"- {' '.join(line.split())}" for line in lines))


PARTS = {
    "report": write_report,
    "limits": write_limits,
    "peers": write_peers,
    "sizes": write_sizes,
    "operators": write_operators,
    "files": write_files,
    "calls": write_calls,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="run only this part; repeatable")
    chosen = parser.parse_args().part or PARTS
    write_machine()
    for part in chosen:
        PARTS[part]()
