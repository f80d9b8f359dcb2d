"""Models that torch.compile has wrapped. Hooks would split their graphs, or not run at all in a graph that is warm."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from tolera.inputs._kinds import is_instance

_WRAPPED = "_orig_mod"


def _is_wrapper(module: Any) -> bool:
    return is_instance(module, "torch._dynamo.eval_frame", "OptimizedModule")


def unwrapped(model: Any) -> Any:
    return unwrapped(getattr(model, _WRAPPED)) if _is_wrapper(model) else model


def named_modules(model: Any) -> dict[str, Any]:
    """Under the names that they had before they were compiled."""
    return {
        ".".join(part for part in name.split(".") if part != _WRAPPED): module
        for name, module in model.named_modules()
        if not _is_wrapper(module)
    }


def is_compiled(model: Any) -> bool:
    """Whether any of its modules is: by a wrapper, by its own `compile`, or by a compiled `forward`."""
    return any(
        module._compiled_call_impl is not None or hasattr(module.forward, "_torchdynamo_orig_callable")
        for module in model.modules()
    )


def uncompiled() -> AbstractContextManager[Any]:
    """Within the block, compiled code runs as it was written. What has been compiled is kept."""
    # Nothing is compiled before the compiler is loaded, and loading it takes seconds.
    if "torch._dynamo" not in sys.modules:
        return nullcontext()
    stance: AbstractContextManager[Any] = sys.modules["torch"].compiler.set_stance("force_eager")
    return stance
