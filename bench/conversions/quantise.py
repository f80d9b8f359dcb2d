"""Quantises a model on the CPU with the libraries that people use. It runs in an environment of its own."""

import argparse
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset
from llmcompressor import oneshot
from llmcompressor.modifiers.gptq import GPTQModifier
from llmcompressor.modifiers.quantization import QuantizationModifier
from llmcompressor.modifiers.transform.awq import AWQModifier
from transformers import AutoModelForCausalLM, AutoTokenizer, BitsAndBytesConfig

CALIBRATION_TEXT = Path(__file__).parents[2] / "LICENSE"
SAMPLE_TOKENS = 256


def int4(symmetric: bool) -> dict[str, Any]:
    # The model's 576 features are no multiple of the usual 128.
    weights = {"num_bits": 4, "type": "int", "symmetric": symmetric, "strategy": "group", "group_size": 64}
    return {"config_groups": {"linear": {"targets": ["Linear"], "weights": weights}}, "ignore": ["lm_head"]}


def compressed(recipe: Callable[[], list[Any]], samples: int, original: Path) -> Any:
    model = AutoModelForCausalLM.from_pretrained(original, dtype="auto")
    tokenizer = AutoTokenizer.from_pretrained(original)
    calibration: dict[str, Any] = {}
    if samples:
        tokens = tokenizer(" ".join(CALIBRATION_TEXT.read_text().split())).input_ids
        rows = [tokens[i * SAMPLE_TOKENS : (i + 1) * SAMPLE_TOKENS] for i in range(samples)]
        dataset = Dataset.from_dict({"input_ids": rows, "attention_mask": [[1] * len(row) for row in rows]})
        calibration = {"dataset": dataset, "num_calibration_samples": samples, "max_seq_length": SAMPLE_TOKENS}
    oneshot(model=model, processor=tokenizer, recipe=recipe(), **calibration)
    return model


def nf4(original: Path) -> Any:
    config = BitsAndBytesConfig(load_in_4bit=True, bnb_4bit_quant_type="nf4")
    return AutoModelForCausalLM.from_pretrained(original, dtype="auto", quantization_config=config, device_map="cpu")


QUANTISERS: dict[str, Callable[[Path], Any]] = {
    "int4": partial(compressed, lambda: [QuantizationModifier(**int4(symmetric=False))], 0),
    "fp8": partial(
        compressed, lambda: [QuantizationModifier(targets="Linear", scheme="FP8_DYNAMIC", ignore=["lm_head"])], 0
    ),
    "nf4": nf4,
    "gptq": partial(compressed, lambda: [GPTQModifier(**int4(symmetric=True))], 7),
    "awq": partial(compressed, lambda: [AWQModifier(), QuantizationModifier(**int4(symmetric=False))], 2),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", type=Path, help="the model's folder; the results are written beside it")
    parser.add_argument("kinds", nargs="+", choices=QUANTISERS)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    # AWQ pins its activations for a copy to a GPU, which raises where there is none.
    torch.Tensor.pin_memory = lambda tensor, *_: tensor
    for kind in arguments.kinds:
        unfinished = arguments.original.with_name("unfinished")
        shutil.rmtree(unfinished, ignore_errors=True)
        QUANTISERS[kind](arguments.original).save_pretrained(unfinished)
        unfinished.rename(arguments.original.with_name(f"{arguments.original.name}-{kind}"))


if __name__ == "__main__":
    main()
