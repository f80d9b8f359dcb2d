"""The tensors that a model keeps and writes to in a call, such as a cache in its buffers or running statistics."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from tolera.models._compiled import named_modules
from tolera.models._given_back import state_of
from tolera.models._module_calls import snapshot, unwatched
from tolera.models._saved_state import PLAIN, attributes_of

# A larger buffer may be a quantised weight, so only its version tells of a write.
_MOST_BYTES_SUMMED = 4 << 20
_OF_EVERY_MODULE = frozenset(vars(torch.nn.Module()))


def buffers_of(model: Any) -> dict[str, Any]:
    """Also the tensors that a module reaches through its attributes, and the integer ones, such as a cache's position.

    A tensor has its shortest name.
    """
    waiting: deque[tuple[str, Any, bool]] = deque()
    for path, module in named_modules(model).items():
        own = {key: held for key, held in vars(module).items() if key not in _OF_EVERY_MODULE} | module._buffers
        waiting += ((f"buffer:{path}.{key}" if path else f"buffer:{key}", held, True) for key, held in own.items())
    found, seen = {}, set()
    while waiting:
        name, held, is_attribute = waiting.popleft()
        cls = type(held)
        if cls is int and is_attribute:
            found[name] = held
        if cls in PLAIN or id(held) in seen or issubclass(cls, torch.nn.Module):
            continue
        seen.add(id(held))
        if issubclass(cls, torch.Tensor):
            found |= {name: held} if _has_values(held) else {}
        elif issubclass(cls, dict | list | tuple | deque):
            items = dict.items(held) if issubclass(cls, dict) else enumerate(held)
            waiting += ((f"{name}.{key}", each, False) for key, each in items if type(each) not in PLAIN)
        else:
            waiting += ((f"{name}.{key}", each, True) for key, each in attributes_of(held).items())
    return found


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
        if isinstance(tensor, int):
            return tensor
        return state_of(tensor).contents if tensor.nbytes <= _MOST_BYTES_SUMMED else (id(tensor), _version_of(tensor))

    with unwatched():
        buffers = buffers_of(model)
        before = {name: state(tensor) for name, tensor in buffers.items()}
    yield
    with unwatched():
        for name, own in buffers_of(model).items():
            if before.get(name) != state(own):
                written[name] = own if isinstance(own, int) else snapshot(own)


def _version_of(tensor: Any) -> int:
    return 0 if tensor.is_inference() else int(tensor._version)


def changed_in(after: Any, before: Any) -> Any:
    """Which of its elements a call has changed."""
    if before is None or before.shape != after.shape:
        return torch.ones(after.shape, dtype=torch.bool)
    before = before.to("cpu", after.dtype)
    return (after != before) & ((after == after) | (before == before))
