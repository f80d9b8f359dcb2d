"""backward=True on small random models: every clean port passes, and each wrong backward is blamed on its module.

python check_gradients.py [FAMILY ...]
"""

import copy
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import torch
import transformers
from replay_cases import Case
from torch.overrides import TorchFunctionMode

import tolera

BATCH, TOKENS, VOCABULARY = 2, 32, 256
SIZES = {"vocab_size": VOCABULARY, "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 3}
DECODER = SIZES | {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.08, "use_cache": False}


class Family(NamedTuple):
    model: str
    settings: dict[str, Any]
    attention: str = "self_attn"  # the end of such a module's name
    image: tuple[int, ...] = ()


FAMILIES = {
    "Llama": Family("LlamaForCausalLM", DECODER | {"tie_word_embeddings": True}),
    "GPT2": Family(
        "GPT2LMHeadModel",
        {"vocab_size": VOCABULARY, "n_embd": 64, "n_layer": 3, "n_head": 4, "use_cache": False},
        ".attn",
    ),
    "Bert": Family("BertForMaskedLM", SIZES | {"num_attention_heads": 4}, ".self"),
    "Mixtral": Family("MixtralForCausalLM", DECODER | {"num_local_experts": 4}),
    "ResNet": Family(
        "ResNetForImageClassification",
        {"embedding_size": 16, "hidden_sizes": [32, 64], "depths": [2, 2]},
        "",
        (4, 3, 32, 32),
    ),
    "T5": Family(
        "T5ForConditionalGeneration",
        {
            "vocab_size": VOCABULARY,
            "d_model": 64,
            "d_kv": 16,
            "d_ff": 128,
            "num_layers": 2,
            "num_heads": 4,
            "use_cache": False,
            "decoder_start_token_id": 0,
        },
        "Attention",
    ),
    "ViT": Family(
        "ViTForImageClassification",
        SIZES | {"num_attention_heads": 4, "image_size": 32, "patch_size": 8},
        "layers.2.attention",
        (4, 3, 32, 32),
    ),
    "Qwen3Moe": Family(
        "Qwen3MoeForCausalLM",
        DECODER | {"num_experts": 8, "num_experts_per_tok": 2, "moe_intermediate_size": 32, "head_dim": 16},
    ),
}


class WrongGradient(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, x: Any, spoil: Callable[[Any], Any]) -> Any:
        context.spoil = spoil
        return x.clone()

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return context.spoil(gradient), None


class WrongAttention(TorchFunctionMode):  # type: ignore[misc]
    """The keys' gradient is 10% too large."""

    def __torch_function__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is torch.nn.functional.scaled_dot_product_attention:
            args = (args[0], WrongGradient.apply(args[1], lambda gradient: 1.1 * gradient), *args[2:])
        return function(*args, **kwargs or {})


def wrong_activation(forward: Any) -> Any:
    """It has the slope of a sigmoid gate, without the second term of the product rule."""
    return lambda x: forward(x).detach() + (x - x.detach()) * x.detach().sigmoid()


def wrong_norm(forward: Any) -> Any:
    """The gradient of the last channel is never written."""
    return lambda x: forward(WrongGradient.apply(x, lambda g: g.index_fill(-1, torch.tensor(g.shape[-1] - 1), 0)))


def wrong_attention(forward: Any) -> Any:
    def changed(*args: Any, **kwargs: Any) -> Any:
        with WrongAttention():
            return forward(*args, **kwargs)

    return changed


def detached(forward: Any) -> Any:
    return lambda x: forward(x.detach())


def places_of(model: Any, family: Family, inputs: dict[str, Any]) -> Iterator[tuple[Callable[[Any], Any], str]]:
    """Each fault with the first and the last module that can have it."""
    with tolera.record(model) as recording:
        model(**inputs)
    modules = dict(model.named_modules())
    kinds = {name: type(modules[name]).__name__ for name in recording if name in modules}
    activations = [name for name, kind in kinds.items() if re.search("Activation|[GSR].LU", kind)]
    norms = [name for name, kind in kinds.items() if "Norm" in kind]
    attentions = [name for name in kinds if family.attention and name.endswith(family.attention)]
    faults = {wrong_activation: activations, wrong_norm: norms, wrong_attention: attentions, detached: norms}
    for fault, names in faults.items():
        yield from ((fault, name) for name in names[:1] + names[1:][-1:])


def model_and_inputs(family: Family) -> tuple[Any, dict[str, Any]]:
    torch.manual_seed(0)
    kind = getattr(transformers, family.model)
    model = kind(kind.config_class(**family.settings)).eval()
    if family.image:
        return model, {"pixel_values": torch.randn(family.image), "labels": torch.randint(2, family.image[:1])}
    ids, mask = torch.randint(3, VOCABULARY, (BATCH, TOKENS)), torch.ones(BATCH, TOKENS, dtype=torch.long)
    mask[0, -5:] = 0
    return model, {"input_ids": ids, "attention_mask": mask, "labels": ids}


def clean_ports(model: Any) -> Iterator[tuple[str, Any, Any]]:
    for dtype in (torch.float32, torch.bfloat16, torch.float16):
        yield str(dtype), copy.deepcopy(model).to(dtype), model
    wide = copy.deepcopy(model).double()
    wide.set_experts_implementation("eager")  # the grouped product has no f64
    yield "float32 against float64", model, wide
    autocast = copy.deepcopy(model)
    autocast.forward = torch.autocast("cpu")(autocast.forward)
    yield "autocast", autocast, model
    eager = copy.deepcopy(model)
    eager.set_attn_implementation("eager")
    yield "float32 against eager attention", model, eager
    yield "bfloat16 with eager attention", copy.deepcopy(eager).bfloat16(), model
    training = copy.deepcopy(model).train()
    yield "bfloat16 in training", copy.deepcopy(training).bfloat16(), training
    for is_reentrant in (False, True) if model.supports_gradient_checkpointing else ():
        pair = copy.deepcopy(training).bfloat16(), copy.deepcopy(training)
        for each in pair:
            each.activation_checkpointing_enable({"use_reentrant": is_reentrant})
        yield "bfloat16 with checkpoints" + ", reentrant" * is_reentrant, *pair


def cases_of(family: Family) -> Iterator[Case]:
    model, inputs = model_and_inputs(family)
    for name, port, reference in clean_ports(model):
        yield Case(name, None, tolera.compare_models(port, reference, kwargs=inputs, backward=True))
    for fault, name in places_of(model, family, inputs):
        port = copy.deepcopy(model).bfloat16()
        port.get_submodule(name).forward = fault(port.get_submodule(name).forward)
        yield Case(
            f"{fault.__name__} at {name}", name, tolera.compare_models(port, model, kwargs=inputs, backward=True)
        )


def is_right(case: Case) -> bool:
    if case.faulty_module is None:
        return case.report.ok
    return bool(re.match(rf"{re.escape(case.faulty_module)}(#\d+)? \(gradient of", case.report.first_jump or ""))


def main() -> int:
    transformers.logging.set_verbosity_error()
    wrong = 0
    for name in sys.argv[1:] or FAMILIES:
        cases = list(cases_of(FAMILIES[name]))
        shares = [
            case._replace(faulty_module=case.report.first_jump).share_of_limit() for case in cases if case.faulty_module
        ]
        for case in cases:
            if not is_right(case):
                wrong += 1
                print(f"WRONG {name}, {case.name}: {case.report.first_jump}", flush=True)
        print(
            f"{name}: {len(cases) - len(shares)} clean runs; {len(shares)} faults, from {min(shares):.1f} limits",
            flush=True,
        )
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
