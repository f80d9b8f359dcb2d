"""Quantised tensors and models of PyTorch, taken apart as a checkpoint stores them.

No framework is imported here: one that the caller has not loaded cannot have made the argument.
"""

import json
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from tolera.inputs._kinds import is_instance


@dataclass
class Recipe:
    """How some tensors make up a weight. The words are those of src/formats/torch/quantised_tensors.cc."""

    kind: str
    parts: dict[str, Any] = field(default_factory=dict)
    numbers: dict[str, list[int]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


def recipe_of(value: Any) -> Recipe | None:
    """None for all but PyTorch's quantised tensors and torchao's subclasses."""
    if _is_of_torchao(value):
        recipe = Recipe(type(value).__name__)
        _add_attributes(value, "", recipe)
        return recipe if recipe.parts else None
    if not is_instance(value, "torch", "Tensor") or str(value.dtype) not in _WHOLE_QUANTISED_DTYPES:
        return None
    codes = {"int_repr": value.int_repr()}
    if "per_tensor" in str(value.qscheme()):
        return Recipe("quantized", codes | {"scale": value.q_scale(), "zero_point": value.q_zero_point()})
    parts = codes | {"scale": value.q_per_channel_scales(), "zero_point": value.q_per_channel_zero_points()}
    return Recipe("quantized", parts, {"axis": [value.q_per_channel_axis()]})


_WHOLE_QUANTISED_DTYPES = ("torch.qint8", "torch.quint8", "torch.qint32")


def is_of_bitsandbytes(tensor: Any) -> bool:
    """Whether it is a parameter that has been quantised."""
    has_codes = getattr(tensor, "quant_state", None) is not None or not tensor.is_floating_point()
    return type(tensor).__module__.startswith("bitsandbytes.") and has_codes


def _is_of_torchao(value: object) -> bool:
    return is_instance(value, "torch", "Tensor") and type(value).__module__.startswith("torchao.")


def _add_attributes(tensor: Any, prefix: str, recipe: Recipe) -> None:
    recipe.numbers[prefix + "shape"] = list(tensor.shape)
    for name, value in vars(tensor).items():
        key = prefix + name
        plain = value.value if isinstance(value, Enum) else value
        if _is_of_torchao(value):
            recipe.texts[key] = type(value).__name__
            _add_attributes(value, key + ".", recipe)
        elif is_instance(value, "torch", "Tensor"):
            recipe.parts[key] = value
        elif is_instance(value, "torch", "dtype"):
            recipe.texts[key] = str(value).removeprefix("torch.")
        elif isinstance(plain, int):
            recipe.numbers[key] = [int(plain)]
        elif isinstance(value, list | tuple) and all(isinstance(item, int) for item in value):
            recipe.numbers[key] = list(map(int, value))


def config_of(value: object) -> str | None:
    """What a model of transformers would write into its config.json about its quantisation, as JSON."""
    if not is_instance(value, "torch.nn", "Module"):
        return None
    section: Any = getattr(vars(value).get("config"), "quantization_config", None)
    section = section.to_dict() if hasattr(section, "to_dict") else section
    if not isinstance(section, dict):
        return None
    return json.dumps({"quantization_config": section}, default=_as_json, skipkeys=True)


def _as_json(value: object) -> object:
    return value.value if isinstance(value, Enum) else list(value) if isinstance(value, set) else str(value)
