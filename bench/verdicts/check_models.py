"""Every clean run of a real model must pass, and each planted bug be blamed on the first module that it reaches."""

import argparse
import sys
from typing import Any

import models
import torch

import tolera

MOST_LINES = 80


def widened(outputs: models.Outputs) -> models.Outputs:
    return {name: tensor.float() for name, tensor in outputs.items()}


def faults_of(run: models.Run, report: tolera.Report) -> list[str]:
    faults = []
    if run.bug is None and not (report.ok and not report.caveats):
        faults.append(f"a clean run fails, or has a caveat: {report.first_jump or report.caveats}")
    if run.bug is not None and report.first_jump != run.bug.first_module:
        faults.append(f"{run.bug.name} at {run.bug.first_module} is blamed on {report.first_jump}")
    if (lines := len(str(report).splitlines())) > MOST_LINES:
        faults.append(f"the report has {lines} lines")
    return faults


def check(model: str, dtype: Any, prompts: list[str], buggy_prompts: int) -> bool:
    clean = buggy = faulty = 0
    for run in models.runs(model, dtype, prompts, buggy_prompts):
        reports = [
            tolera.compare(run.actual, run.truth, baseline=run.baseline),
            tolera.compare(widened(run.actual), run.truth, baseline=widened(run.baseline), computed_in=dtype),
        ]
        faults = {fault for report in reports for fault in faults_of(run, report)}
        for fault in faults:
            print(f"  {run.name}: {fault}")
        clean += run.bug is None
        buggy += run.bug is not None
        faulty += bool(faults)
    print(f"{model} {dtype}: {clean} clean runs and {buggy} with a bug, of which {faulty} are misjudged", flush=True)
    return faulty == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buggy-prompts", type=int, default=len(models.PROMPTS), help="how many get the bugs")
    count = parser.parse_args().buggy_prompts
    names, dtypes = (models.GPT2, models.LLAMA), (torch.bfloat16, torch.float16)
    results = [check(name, dtype, models.PROMPTS, count) for name in names for dtype in dtypes]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
