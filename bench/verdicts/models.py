"""Module outputs of real language models in 16 bits, clean and with planted bugs."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple
from unittest import mock

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

GPT2 = "distilbert/distilgpt2"
LLAMA = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = [
    "A checker is only worth having if it can be trusted more than the code that it checks.",
    "def mean(values):\n    return sum(values) / len(values)\n\nprint(mean([1, 2, 3]))",
    "The capital of France is",
    "In 1969, after a flight of four days, two astronauts landed on the Moon. They stayed for less than a day, "
    "gathered 21 kilograms of rock and dust, and left behind a mirror that is still used to measure its distance.",
    "Q: What is 17 times 23?\nA: Let us think step by step.",
    "Il pleuvait depuis trois jours, et personne ne sortait plus de la maison.",
]

Outputs = dict[str, Any]


class Bug(NamedTuple):
    name: str
    first_module: str  # the first whose output it reaches
    plant: Callable[[], AbstractContextManager[Any]]


class Run(NamedTuple):
    name: str
    bug: Bug | None
    actual: Outputs
    baseline: Outputs
    truth: Outputs


def module_outputs(model: Any, tokens: Any) -> Outputs:
    """The first tensor that each module returns, in the order of execution."""
    outputs = {}

    def record(name: str, _module: Any, _inputs: Any, output: Any) -> None:
        first = output[0] if isinstance(output, tuple) else output
        if isinstance(first, torch.Tensor):
            outputs[name] = first.clone()

    hooks = [module.register_forward_hook(partial(record, name)) for name, module in model.named_modules()]
    with torch.no_grad():
        model(**tokens, use_cache=False)
    for hook in hooks:
        hook.remove()
    return outputs


@contextmanager
def interleaved_rope(attention: Any) -> Iterator[None]:
    """Rotates the channels (2i, 2i + 1) instead of (i, i + half), in this one layer."""

    def rotate(q: Any, k: Any, cos: Any, sin: Any, **_options: Any) -> tuple[Any, Any]:
        cos, sin = (x[..., : x.shape[-1] // 2].repeat_interleave(2, -1).unsqueeze(1) for x in (cos, sin))
        q, k = (x * cos + torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2) * sin for x in (q, k))
        return q, k

    right_forward = attention.forward

    def forward(*arguments: Any, **options: Any) -> Any:
        with mock.patch(f"{type(attention).__module__}.apply_rotary_pos_emb", rotate):
            return right_forward(*arguments, **options)

    with mock.patch.object(attention, "forward", forward):
        yield


@contextmanager
def swapped_gate_and_up(mlp: Any) -> Iterator[None]:
    gate, up = mlp.gate_proj, mlp.up_proj
    gate.weight, up.weight = up.weight, gate.weight
    yield
    gate.weight, up.weight = up.weight, gate.weight


def scale_bugs(attention: Any, first_module: str) -> Iterator[Bug]:
    scaled_by = partial(partial, mock.patch.object, attention, "scaling")
    yield Bug("missing attention scale", first_module, scaled_by(1.0))
    yield Bug("attention scale 10% too large", first_module, scaled_by(1.1 * attention.scaling))


def llama_bugs(model: Any) -> Iterator[Bug]:
    for number in (2, 15, 27):
        layer, name = model.model.layers[number], f"model.layers.{number}"
        yield from scale_bugs(layer.self_attn, f"{name}.self_attn.o_proj")
        yield Bug("wrong RoPE style", f"{name}.self_attn.o_proj", partial(interleaved_rope, layer.self_attn))
        yield Bug("swapped gate and up", f"{name}.mlp.gate_proj", partial(swapped_gate_and_up, layer.mlp))
        as_gelu = partial(mock.patch.object, layer.mlp.act_fn, "forward", torch.nn.functional.gelu)
        yield Bug("GELU for SiLU", f"{name}.mlp.act_fn", as_gelu)


def gpt2_bugs(model: Any) -> Iterator[Bug]:
    for number in (0, 3, 5):
        layer, name = model.transformer.h[number], f"transformer.h.{number}"
        yield from scale_bugs(layer.attn, f"{name}.attn.c_proj")
        as_silu = partial(mock.patch.object, layer.mlp.act, "forward", torch.nn.functional.silu)
        yield Bug("SiLU for GELU", f"{name}.mlp.act", as_silu)


def runs(model_name: str, dtype: Any, prompts: list[str], buggy_prompts: int) -> Iterator[Run]:
    """The port uses sdpa attention, the baseline eager attention, and the truth is in f32."""
    load = partial(AutoModelForCausalLM.from_pretrained, model_name)
    reference = load(dtype=torch.float32, attn_implementation="eager")
    trusted = load(dtype=dtype, attn_implementation="eager")
    port = load(dtype=dtype, attn_implementation="sdpa")
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    bugs = list(llama_bugs(port) if model_name == LLAMA else gpt2_bugs(port))
    for number, prompt in enumerate(prompts):
        tokens = tokenizer(prompt, return_tensors="pt")
        baseline, truth = module_outputs(trusted, tokens), module_outputs(reference, tokens)
        for bug in [None, *bugs] if number < buggy_prompts else [None]:
            with bug.plant() if bug else nullcontext():
                actual = module_outputs(port, tokens)
            yield Run(f"{model_name} {dtype} prompt {number}", bug, actual, baseline, truth)
