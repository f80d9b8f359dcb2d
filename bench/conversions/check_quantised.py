"""A real model that real libraries have quantised must pass, and each planted fault be blamed on just its tensors."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from check_conversions import is_right, nearest_to_limits, report_of
from checkpoint_faults import plant_all
from llama_gguf import download

# What the report must say that it allows for.
KINDS = {"int4": None, "fp8": None, "nf4": None, "gptq": "nearest levels", "awq": "undoes"}


def make(model: Path, kind: str, python: Path) -> Path:
    """A checkpoint that is already beside the model is kept."""
    path = model.with_name(f"{model.name}-{kind}")
    if not path.exists():
        subprocess.run([python, Path(__file__).with_name("quantise.py"), model, kind], check=True)
    return path


def check(tolera: Path, path: Path, model: Path, kind: str) -> bool:
    clean = report_of(tolera, path, model)
    results = [is_right(f"{kind}, clean{nearest_to_limits(clean)}", clean, set())]
    warnings = [warning for tensor in clean["tensors"] for warning in tensor.get("warnings", [])]
    allowance = KINDS[kind]
    if not (any(allowance in warning for warning in warnings) if allowance else not warnings):
        print(f"{kind}: WRONG: it should allow for {allowance}, but says {warnings[:1]}")
        results.append(False)

    with tempfile.TemporaryDirectory() as folder:
        broken = Path(shutil.copytree(path, Path(folder) / kind))
        planted = plant_all(broken / "model.safetensors", model / "model.safetensors", kind)
        report = report_of(tolera, broken, model)
    blamed = {tensor["name"] for tensor in report["tensors"] if not tensor["ok"]}
    for fault, faulty in planted.items():
        print(f"{kind}, {fault}: {len(faulty & blamed)} of {len(faulty)} tensors fail")
    results.append(is_right(f"{kind}, with these faults", report, set().union(*planted.values())))
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tolera", type=Path)
    parser.add_argument("folder", type=Path, help="keeps the model's files")
    parser.add_argument("python", type=Path, help="of an environment with the dependency group 'quantisers'")
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    arguments = parser.parse_args()
    model = download(arguments.folder)
    results = [check(arguments.tolera, make(model, kind, arguments.python), model, kind) for kind in arguments.kinds]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
