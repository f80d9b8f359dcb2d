"""Every clean replay of a real model must pass, and each planted bug be blamed on the first module that it reaches."""

import argparse
import sys
from collections.abc import Iterator
from itertools import product

import models
import replay_deployed
import replay_experts
import replay_images
import replay_language
import replay_onnx
import torch
from replay_cases import Case

DTYPES = (torch.bfloat16, torch.float16, torch.float32)


def check(title: str, cases: Iterator[Case]) -> bool:
    clean: list[float] = []
    buggy: list[float] = []
    misjudged = 0
    for case in cases:
        faults = case.misjudgements()
        for fault in faults:
            print(f"  {case.name}: {fault}", flush=True)
        misjudged += bool(faults)
        (clean if case.faulty_module is None else buggy).append(case.share_of_limit())
    print(
        f"{title}: {len(clean)} clean replays reach {max(clean):.2f} of a limit, and {len(buggy)} with a bug "
        f"at least {min(buggy, default=0):.2f}; {misjudged} are misjudged",
        flush=True,
    )
    return misjudged == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buggy-prompts", type=int, default=len(replay_language.PROMPTS), help="how many get the bugs")
    parser.add_argument("--seeds", type=int, default=10, help="for each mixture of experts")
    parser.add_argument("--only", default="", help="a part of the titles to run, such as ONNX or bfloat16")
    options = parser.parse_args()
    groups = {f"{replay_onnx.EXPORT} ONNX": replay_onnx.cases()}
    for dtype in DTYPES:
        groups[f"{replay_images.MODEL} {dtype}"] = replay_images.cases(dtype)
        for name in (models.GPT2, models.LLAMA):
            groups[f"{name} {dtype}"] = replay_language.cases(name, dtype, options.buggy_prompts)
    for name, precision in product(replay_experts.ARCHITECTURES, replay_experts.PRECISIONS):
        groups[f"experts: {name} {precision}"] = replay_experts.cases(name, precision, options.seeds)
    groups[f"{replay_deployed.WHISPER} int8"] = replay_deployed.int8_cases()
    groups["compiled by Inductor"] = replay_deployed.inductor_cases()
    results = [check(title, cases) for title, cases in groups.items() if options.only in title]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
