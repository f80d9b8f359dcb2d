"""Usage: time_tokens.py FOLDER. Tokens per second in llama.cpp, on tolera and on ggml's CPU in turn."""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

import llama_cpp
import llama_runs

PROMPT = list(range(1000, 1128))
GENERATED = 64
ROUNDS = 7


def rates(model: Any) -> tuple[float, float]:
    """Of reading the prompt, and of generating after it."""

    def timed(batches: list[list[int]]) -> float:
        start = time.perf_counter()
        for batch in batches:
            model.eval(batch)
            llama_cpp.llama_synchronize(model.ctx)
        return sum(map(len, batches)) / (time.perf_counter() - start)

    model.reset()
    return timed([PROMPT]), timed([[token] for token in PROMPT[:GENERATED]])


def main(folder: Path) -> None:
    print("| File | Flash attention | Generating: tolera | ggml | Ratio | Prompt: tolera | ggml | Ratio |")
    print("|---|---|---|---|---|---|---|---|")
    for kind in ("F16", "Q8_0", "Q4_0"):
        for flash in (True, False):
            path = llama_runs.model_file(folder, kind)
            models = [llama_runs.load(path, on_tolera=on_tolera, flash_attn=flash) for on_tolera in (True, False)]
            rounds = [[rates(model) for model in models] for _ in range(ROUNDS)]
            cells = [kind, "on" if flash else "off"]
            for phase in (1, 0):
                cells += [f"{statistics.median(each[side][phase] for each in rounds):.0f}" for side in (0, 1)]
                cells.append(f"{statistics.median(ours[phase] / theirs[phase] for ours, theirs in rounds):.2f}")
            print("|", " | ".join(cells), "|", flush=True)
            for model in models:
                model.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
