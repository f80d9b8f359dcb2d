"""Every weight of a real ONNX export must find its partner in the model's safetensors: check_onnx.py TOLERA"""

import sys
from pathlib import Path

from check_conversions import report_of
from huggingface_hub import hf_hub_download

# The export has no pooler, and computes the positions.
NOT_EXPORTED = {"pooler.dense.weight", "pooler.dense.bias", "embeddings.position_ids"}


def main() -> int:
    export = Path(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    weights = Path(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors"))
    tensors = report_of(Path(sys.argv[1]), export, weights)["tensors"]
    paired = [tensor for tensor in tensors if tensor["status"] == "close"]
    others = {tensor["name"]: tensor["status"] for tensor in tensors if tensor["status"] != "close"}
    transposed = sum(tensor["layout"] is not None for tensor in paired)
    print(f"MiniLM in ONNX: {len(paired)} weights pair and agree, {transposed} of them transposed; the rest: {others}")
    return 0 if others.keys() <= NOT_EXPORTED and set(others.values()) <= {"only_expected"} else 1


if __name__ == "__main__":
    sys.exit(main())
