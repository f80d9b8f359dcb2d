"""The tensors of PyTorch within a model's arguments or a module's result, and copies of those with other tensors."""

import copy
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from tolera import _core
from tolera.inputs._kinds import Kind, is_instance, kind_of
from tolera.inputs._objects import members_of

_Keys: TypeAlias = tuple[str, ...]


def is_tensor(value: object) -> bool:
    return is_instance(value, "torch", "Tensor")


def dense(tensor: Any) -> Any:
    """Its values as a plain tensor, which may share its memory."""
    tensor = tensor.detach()
    if tensor.is_nested:
        return tensor.to_padded_tensor(0)
    return tensor.dequantize() if tensor.is_quantized else tensor.to_dense()


def as_torch(tensor: object, label: str) -> Any:
    return tensor if is_tensor(tensor) else _core.copy_like(tensor, label, like_torch())


def like_torch() -> Any:
    return sys.modules["torch"].empty(0)


def is_object(value: object) -> bool:
    """As opposed to a tensor or a plain container. A model's cache is one."""
    kind = kind_of(value)
    return kind is Kind.OBJECT or (kind is Kind.LIST and not isinstance(value, Sequence))


def tensors_in(value: object, passed_over: Collection[object] = ()) -> list[tuple[_Keys, Any]]:
    """Each with the keys that lead to it. The objects `passed_over` are not entered."""
    return [(keys, leaf) for keys, leaf in _leaves_of(value, (), passed_over, set()) if is_tensor(leaf)]


def others_in(value: object) -> list[Any]:
    """What `with_tensors` does not copy, such as arrays of NumPy."""
    return [leaf for _, leaf in _leaves_of(value, (), (), set()) if not is_tensor(leaf)]


def with_tensors(value: Any, by_id: Mapping[int, Any], passed_over: Collection[object] = ()) -> Any:
    """A copy of the containers and objects, in which each tensor is the one that `by_id` gives, or else itself."""
    shared = {id(leaf): leaf for _, leaf in _leaves_of(value, (), passed_over, set())}
    return copy.deepcopy(value, {**shared, **by_id})


def _leaves_of(
    value: Any, keys: _Keys, passed_over: Collection[object], entered: set[int]
) -> Iterator[tuple[_Keys, Any]]:
    children = None if any(value is other for other in passed_over) else children_of(value)
    if children is None:
        yield keys, value
    elif id(value) not in entered:
        entered.add(id(value))
        for key, child in children.items():
            yield from _leaves_of(child, (*keys, str(key)), passed_over, entered)


def children_of(value: Any) -> Mapping[Any, Any] | None:
    if is_tensor(value) or is_instance(value, "torch.nn", "Module"):
        return None
    if is_object(value):
        return members_of(value, None)
    if isinstance(value, Mapping):
        return value
    return dict(enumerate(value)) if kind_of(value) is Kind.LIST else None
