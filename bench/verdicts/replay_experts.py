"""Replays of small random mixtures of experts, whose routers are near a tie for some tokens in every run."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from models import Bug
from replay_cases import Case
from transformers import AutoConfig, AutoModelForCausalLM

import tolera

ARCHITECTURES: dict[str, dict[str, Any]] = {
    "mixtral": {"num_local_experts": 8, "num_experts_per_tok": 2},
    "qwen3_moe": {"num_experts": 32, "num_experts_per_tok": 4, "moe_intermediate_size": 32, "norm_topk_prob": True},
    "qwen2_moe": {
        **{"num_experts": 16, "num_experts_per_tok": 4, "moe_intermediate_size": 32, "norm_topk_prob": True},
        "shared_expert_intermediate_size": 64,
    },
}
SIZES = {
    **{"vocab_size": 512, "hidden_size": 128, "intermediate_size": 128, "num_hidden_layers": 3},
    **{"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.06},
}
PRECISIONS = ("bfloat16", "float16", "autocast")
TOKENS = 128


def port_of(reference: Any, precision: str) -> Any:
    port = copy.deepcopy(reference)
    if precision != "autocast":
        return port.to(getattr(torch, precision))
    port.forward = torch.autocast("cpu", torch.bfloat16)(port.forward)
    return port


@contextmanager
def swapped_experts(experts: Any) -> Iterator[None]:
    def swap() -> None:
        for weight in experts.parameters():
            weight.data = weight.data.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)

    swap()
    yield
    swap()


def off_by_one(_router: Any, _inputs: Any, result: Any) -> Any:
    logits, weights, indices = result
    return logits, weights, (indices + 1) % logits.shape[-1]


def not_renormalised(_router: Any, _inputs: Any, result: Any) -> Any:
    logits, weights, indices = result
    return logits, logits.float().softmax(-1).gather(-1, indices).to(weights.dtype), indices


def bugs(port: Any, layer: int) -> Iterator[Bug]:
    name = f"model.layers.{layer}.mlp"
    block = port.get_submodule(name)
    yield Bug("swapped experts", f"{name}.experts.act_fn", partial(swapped_experts, block.experts))
    yield Bug("a router off by one", f"{name}.gate.2", partial(block.gate.register_forward_hook, off_by_one))
    yield Bug("no renormalisation", f"{name}.gate.1", partial(block.gate.register_forward_hook, not_renormalised))


def cases(architecture: str, precision: str, seeds: int) -> Iterator[Case]:
    for seed in range(seeds):
        torch.manual_seed(seed)
        config = AutoConfig.for_model(architecture, **SIZES | ARCHITECTURES[architecture])
        reference = AutoModelForCausalLM.from_config(config).eval()
        port = port_of(reference, precision)
        inputs = {"input_ids": torch.randint(config.vocab_size, (1, TOKENS))}
        yield Case(f"seed {seed}, clean", None, tolera.compare_models(port, reference, kwargs=inputs))
        for bug in bugs(port, seed % config.num_hidden_layers):
            with bug.plant():
                report = tolera.compare_models(port, reference, kwargs=inputs)
            yield Case(f"seed {seed}, {bug.name}", bug.first_module, report)
