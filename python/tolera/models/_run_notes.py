"""What `record` learns of a run beside its tensors, for a replay to use."""

import sys
from dataclasses import dataclass, field
from typing import Any

from tolera.models._model_inputs import own_weights
from tolera.models._module_calls import ModelCalls

_QUANTISED_PACKAGES = ("torch.ao.nn.quantized.", "torch.ao.nn.intrinsic.quantized.")
_NARROW = ("bfloat16", "float16", "float32")  # the coarsest first


@dataclass
class RunNotes:
    """All but `choices` is stored as JSON. The names are those of outputs."""

    after_code: list[str] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    handed_on: dict[str, list[str]] = field(default_factory=dict)  # by an nn.Identity: the outputs that it was given
    precisions: dict[str, str] = field(default_factory=dict)  # of the quantised modules
    weights: dict[str, str] = field(default_factory=dict)  # the dtypes of those that are narrower than their output
    steps: dict[str, float] = field(default_factory=dict)  # of the outputs that are themselves quantised
    caveats: list[tuple[str, str]] = field(default_factory=list)  # each a kind and a text
    hints: list[str] = field(default_factory=list)  # for a forward pass that fails
    choices: list[Any] = field(default_factory=list)  # the indices that each top-k, sort, argmax or threshold has given

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "RunNotes":
        return RunNotes(
            after_code=list(map(str, stored["after_code"])),
            optional=list(map(str, stored["optional"])),
            handed_on={name: list(map(str, others)) for name, others in stored["handed_on"].items()},
            precisions={name: str(dtype) for name, dtype in stored["precisions"].items()},
            weights={name: _NARROW[_NARROW.index(dtype)] for name, dtype in stored["weights"].items()},
            steps={name: float(step) for name, step in stored["steps"].items()},
            caveats=[(str(kind), str(text)) for kind, text in stored["caveats"]],
            hints=list(map(str, stored["hints"])),
        )

    def see(self, name: str, module: Any, tensor: Any, earlier_names: list[str]) -> None:
        """`earlier_names` are those of the outputs just before it that were the same tensor."""
        if earlier_names and type(module) is sys.modules["torch"].nn.Identity:
            self.handed_on[name] = earlier_names
            if earlier_names[0] in self.precisions:
                self.precisions[name] = self.precisions[earlier_names[0]]
        if tensor.is_quantized:
            is_per_tensor = tensor.qscheme() is sys.modules["torch"].per_tensor_affine
            self.steps[name] = tensor.q_scale() if is_per_tensor else float(tensor.q_per_channel_scales().max())
            self.precisions[name] = "i8"
        elif _is_quantised(module):
            packed = getattr(module, "_packed_params", module)
            self.precisions[name] = "f16" if getattr(packed, "dtype", None) is sys.modules["torch"].float16 else "i8"
        elif any(map(_is_int8_of_torchao, module.parameters(recurse=False))):
            self.precisions[name] = "i8"
        elif tensor.is_floating_point():
            dtypes = {str(own.dtype) for own in own_weights(module) if own.itemsize < tensor.itemsize}
            if coarsest := next((dtype for dtype in _NARROW if f"torch.{dtype}" in dtypes), None):
                self.weights[name] = coarsest

    def conclude(self, model: Any, role: str, calls: ModelCalls) -> None:
        self.after_code, self.optional = sorted(calls.after_code), sorted(calls.optional)
        for name, kind in calls.unread.items():
            self.caveats.append(("unread_result", f"the {role} returns a {kind} as {name!r}, which cannot be compared"))
        training = {
            name: module for name, module in model.named_modules() if module.training and not _is_quantised(module)
        }
        dropout = sys.modules["torch"].nn.modules.dropout._DropoutNd
        if any(isinstance(module, dropout) and module.p > 0 for module in training.values()):
            self.hints.append(f"the {role} is in training mode, where dropout is random: call its eval()")
        norms = [name for name, module in training.items() if module._buffers.get("running_mean") is not None]
        if norms:
            which = repr(norms[0] or type(model).__name__) + (f" and {len(norms) - 1} more" if norms[1:] else "")
            text = f"the {role} is in training mode, so the running statistics of {which} are ignored"
            self.caveats.append(("training", f"{text} and were not checked: call its eval()"))


def _is_quantised(module: Any) -> bool:
    return f"{type(module).__module__}.".startswith(_QUANTISED_PACKAGES)


def _is_int8_of_torchao(weight: Any) -> bool:
    """Its quantised weights claim the dtype that they had, and hold their codes in an attribute."""
    if not type(weight).__module__.startswith("torchao."):
        return False
    is_int8 = getattr(getattr(weight, "qdata", None), "dtype", None) is sys.modules["torch"].int8
    # Codes of fewer bits are stored in int8 too.
    return is_int8 and type(weight).__name__.startswith("Int8")
