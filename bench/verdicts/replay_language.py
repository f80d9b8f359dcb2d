"""Replays of language models: clean, with the bugs of models.py, and with those that only replay or f32 can show."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any
from unittest import mock

import models
import torch
from models import Bug
from replay_cases import Case
from transformers import AutoModelForCausalLM, AutoTokenizer

import tolera

PROMPTS = sorted(models.PROMPTS, key=len)[:5]


@contextmanager
def three_tokens_too_large(module: Any) -> Iterator[None]:
    def spoil(_module: Any, _inputs: Any, output: Any) -> None:
        output[:, 1:4] *= 1.1

    with module.register_forward_hook(spoil):
        yield


def narrow_bugs(port: Any) -> Iterator[Bug]:
    is_llama = port.name_or_path == models.LLAMA
    yield from models.llama_bugs(port) if is_llama else models.gpt2_bugs(port)
    name = "model.layers.20.mlp.down_proj" if is_llama else "transformer.h.4.mlp.c_proj"
    yield Bug("three tokens 10% too large", name, partial(three_tokens_too_large, port.get_submodule(name)))


def f32_bugs(port: Any) -> Iterator[Bug]:
    def setting(name: str, attribute: str, value: Any) -> Any:
        return partial(mock.patch.object, port.get_submodule(name), attribute, value)

    if port.name_or_path == models.LLAMA:
        norm = "model.layers.0.input_layernorm"
        yield Bug("epsilon 1e-6 for 1e-5", norm, setting(norm, "variance_epsilon", 1e-6))
    else:
        norm, activation = "transformer.h.0.ln_1", "transformer.h.2.mlp.act"
        yield Bug("epsilon 1e-6 for 1e-5", norm, setting(norm, "eps", 1e-6))
        yield Bug("erf for tanh", activation, setting(activation, "forward", torch.nn.functional.gelu))


def cases(model_name: str, dtype: Any, buggy_prompts: int) -> Iterator[Case]:
    """The port uses sdpa attention, and the reference eager attention in f32."""
    load = partial(AutoModelForCausalLM.from_pretrained, model_name)
    reference = load(dtype=torch.float32, attn_implementation="eager")
    port = load(dtype=dtype, attn_implementation="sdpa")
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    bugs = list(f32_bugs(port) if dtype is torch.float32 else narrow_bugs(port))
    for number, prompt in enumerate(PROMPTS):
        inputs = {**tokenizer(prompt, return_tensors="pt"), "use_cache": False}
        for bug in [None, *bugs] if number < buggy_prompts else [None]:
            with bug.plant() if bug else nullcontext():
                report = tolera.compare_models(port, reference, kwargs=inputs)
            yield Case(f"prompt {number}, {bug.name if bug else 'clean'}", bug.first_module if bug else None, report)
