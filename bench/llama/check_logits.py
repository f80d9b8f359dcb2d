"""Usage: check_logits.py FOLDER. Has `tolera diff` judge llama.cpp's logits on tolera against those on ggml's CPU."""

import json
import subprocess
import sys
from pathlib import Path

import llama_runs
import numpy as np

PROMPT = b"The lighthouse keeper climbed the stairs every evening, and from the top he could see"
# These go in one at a time, as generated tokens do. They are the same for every run, whose own choices would part.
CONTINUATION = b" the fishing boats coming home across the bay, their lamps swinging in the wind."
F16_LIMIT = 0.005
QUANTISED_SLACK = 1.5


def save_logits(folder: Path, kind: str, *, on_tolera: bool, flash: bool) -> Path:
    model = llama_runs.load(llama_runs.model_file(folder, kind), on_tolera=on_tolera, flash_attn=flash, logits_all=True)
    model.eval(model.tokenize(PROMPT))
    for token in model.tokenize(CONTINUATION, add_bos=False):
        model.eval([token])
    path = folder / f"logits-{kind}-{'tolera' if on_tolera else 'cpu'}-{'flash' if flash else 'plain'}.npy"
    np.save(path, model.scores[: model.n_tokens])
    model.close()
    return path


def judge(actual: Path, expected: Path, limit: float) -> tuple[float, bool]:
    command = ["tolera", "diff", str(actual), str(expected), "--max-rel-l2", str(limit), "--json"]
    result = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    return json.loads(result.stdout)["tensors"][0]["rel_l2"], result.returncode == 0


def main(folder: Path) -> int:
    failures = 0
    truth = save_logits(folder, "F32", on_tolera=False, flash=False)
    print("file  flash  against   rel_l2   limit")
    for kind in ("F16", "Q8_0", "Q4_0"):
        for flash in (True, False):
            ours = save_logits(folder, kind, on_tolera=True, flash=flash)
            theirs = save_logits(folder, kind, on_tolera=False, flash=flash)
            against = "CPU F16" if kind == "F16" else "CPU F32"
            limit = F16_LIMIT if kind == "F16" else QUANTISED_SLACK * judge(theirs, truth, 1)[0]
            error, passed = judge(ours, theirs if kind == "F16" else truth, limit)
            verdict = "ok" if passed else "FAILED"
            print(f"{kind:5} {'on' if flash else 'off':6} {against}  {error:.5f}  {limit:.5f}  {verdict}")
            failures += not passed
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
