"""Every right GGUF file of a real model must pass, and each planted fault be blamed on just its tensors."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from gguf_faults import FAULTS, plant
from llama_gguf import download, make

KINDS = ["F16", "Q8_0", "Q4_0", "Q2_K", "Q4_K_M", "Q6_K", "IQ4_XS"]
KINDS += [f"{kind}-imatrix" for kind in ("Q4_0", "Q2_K", "Q4_K_M", "Q6_K", "IQ4_XS", "IQ3_XXS")]


def report_of(tolera: Path, path: Path, model: Path) -> Any:
    command = [str(tolera), "diff", str(path), str(model), "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        raise RuntimeError(result.stderr)
    return json.loads(result.stdout)


def is_right(label: str, report: Any, faulty: set[str]) -> bool:
    blamed = {tensor["name"] for tensor in report["tensors"] if not tensor["ok"]}
    right = blamed == faulty and report["ok"] == (not faulty) and not report["caveats"]
    verdict = "right" if right else f"WRONG: it blames {sorted(blamed)}, with the caveats {report['caveats']}"
    print(f"{label}: {verdict}", flush=True)
    return right


def nearest_to_limits(report: Any) -> str:
    gates = [gate for tensor in report["tensors"] for gate in tensor["gates"] if gate["limit"] > 0]
    shares = {gate["figure"]: 0.0 for gate in gates}
    for gate in gates:
        shares[gate["figure"]] = max(shares[gate["figure"]], float(gate["value"]) / gate["limit"])
    return "".join(f", {figure} at {share:.0%} of its limit" for figure, share in shares.items())


def check(tolera: Path, path: Path, model: Path, layer: int) -> bool:
    clean = report_of(tolera, path, model)
    results = [is_right(f"{path.stem}, clean{nearest_to_limits(clean)}", clean, set())]
    with tempfile.TemporaryDirectory() as folder:
        for fault in FAULTS:
            broken = Path(shutil.copy(path, folder))
            faulty = plant(fault, broken, layer)
            results.append(is_right(f"{path.stem}, {fault.__name__}", report_of(tolera, broken, model), faulty))
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tolera", type=Path)
    parser.add_argument("folder", type=Path, help="holds llama.cpp/bin, and keeps the model's files")
    parser.add_argument("kinds", nargs="*", default=KINDS)
    arguments = parser.parse_args()
    model = download(arguments.folder)
    results = []
    for number, kind in enumerate(arguments.kinds):
        path = make(arguments.folder, kind, arguments.folder / "llama.cpp/bin")
        results.append(check(arguments.tolera, path, model, layer=7 * number % 30))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
