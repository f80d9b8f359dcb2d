"""Finds the layer at which a bf16 port of a model goes wrong.

    pip install torch transformers
    python examples/faulty_layer.py [LAYER]

It runs distilgpt2 in f32, and in bf16 with a fault planted in LAYER, and compares the outputs of all layers. Rounding
makes every one of them differ a little, and the fault spoils all that follow it. `first_jump` points at the cause.
"""

import sys
from functools import partial
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import tolera

MODEL = "distilbert/distilgpt2"
PROMPT = "A checker is only worth having if it can be trusted more than the code that it checks."


def layer_outputs(model: Any, tokens: Any) -> dict[str, Any]:
    """The output of each innermost module, in the order in which they run."""
    outputs = {}

    def record(name: str, _module: Any, _inputs: Any, output: Any) -> None:
        outputs[name] = output.clone()

    for name, module in model.named_modules():
        if not list(module.children()):
            module.register_forward_hook(partial(record, name))
    with torch.no_grad():
        model(**tokens)
    return outputs


def drop_tail(_module: Any, _inputs: Any, output: Any) -> None:
    """The fault: a kernel that never writes its last tile."""
    output[..., -64:] = 0


def find_fault(faulty_layer: str | None) -> tolera.Report:
    tokens = AutoTokenizer.from_pretrained(MODEL)(PROMPT, return_tensors="pt")
    reference = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    port = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
    if faulty_layer is not None:
        port.get_submodule(faulty_layer).register_forward_hook(drop_tail)
    # Rounding errors pile up from layer to layer, so the default for a single bf16 operation is too tight.
    return tolera.compare(layer_outputs(port, tokens), layer_outputs(reference, tokens), rtol=0.05, atol=0.5)


if __name__ == "__main__":
    report = find_fault(sys.argv[1] if len(sys.argv) > 1 else "transformer.h.3.mlp.c_fc")
    print(report.to_text(brief=True))
    print("\nfirst_jump:", report.first_jump)
