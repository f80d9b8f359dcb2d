"""The tensors that a model keeps and writes to in a call, such as a cache in its buffers or running statistics."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from tolera.models._compiled import named_modules
from tolera.models._given_back import state_of
from tolera.models._module_calls import snapshot, unwatched

# A larger buffer may be a quantised weight, so only its version tells of a write.
_MOST_BYTES_SUMMED = 4 << 20


def buffers_of(model: Any) -> dict[str, Any]:
    """Also the tensors that a module has as plain attributes, or in a list."""
    found: dict[int, tuple[str, Any]] = {}
    for path, module in named_modules(model).items():
        for key, held in (vars(module) | module._buffers).items():
            items = {f"{key}.{i}": each for i, each in enumerate(held)} if type(held) in (list, tuple) else {key: held}
            for name, tensor in items.items():
                if _has_values(tensor):
                    found.setdefault(id(tensor), (f"buffer:{path}.{name}" if path else f"buffer:{name}", tensor))
    return dict(found.values())


def _has_values(tensor: Any) -> bool:
    if type(tensor) is not torch.Tensor or tensor.layout is not torch.strided:
        return False
    # A sharded model frees the storage of what it does not need just now.
    is_freed = tensor.numel() > 0 and not tensor.is_nested and tensor.untyped_storage().nbytes() == 0
    return not (tensor.is_meta or tensor.is_nested or tensor.is_quantized or is_freed)


@contextmanager
def keeping_written(model: Any, written: dict[str, Any]) -> Iterator[None]:
    """Puts a copy of each buffer that the block has written into `written`."""

    def state(tensor: Any) -> object:
        return state_of(tensor).contents if tensor.nbytes <= _MOST_BYTES_SUMMED else (id(tensor), _version_of(tensor))

    with unwatched():
        buffers = buffers_of(model)
        before = {name: state(tensor) for name, tensor in buffers.items()}
    yield
    with unwatched():
        written |= {name: snapshot(own) for name, own in buffers_of(model).items() if before.get(name) != state(own)}


def _version_of(tensor: Any) -> int:
    return 0 if tensor.is_inference() else int(tensor._version)


def changed_in(after: Any, before: Any) -> Any:
    """Which of its elements a call has changed."""
    if before is None or before.shape != after.shape:
        return torch.ones(after.shape, dtype=torch.bool)
    before = before.to("cpu", after.dtype)
    return (after != before) & ((after == after) | (before == before))
