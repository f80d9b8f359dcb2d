"""Puts tensors of PyTorch back as they were: their bytes, their shapes and dtypes, and what autograd knows of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import torch

from tolera.models._operations import QuietMode
from tolera.models._undo import Undo

# A copy of every weight would double the memory, so a larger one is copied only if an operator is about to write it.
_MOST_BYTES_COPIED_AHEAD = 4 << 20


@contextmanager
def restoring_tensors(tensors: Iterable[Any]) -> Iterator[None]:
    with Undo() as undo:
        watched = []
        with torch._C.DisableTorchFunctionSubclass():
            for tensor in tensors:
                saved = _SavedTensor(tensor)
                undo.callback(_SavedTensor.restore, saved)
                if isinstance(tensor, torch.nn.Parameter) and saved.size > _MOST_BYTES_COPIED_AHEAD:
                    watched.append(saved)
                else:
                    saved.copy_values()
        with _CopyBeforeWrite(watched) if watched else nullcontext():
            yield


def _storage_of(tensor: Any) -> Any:
    """None if the tensor is not a plain view of memory. One that wraps others has them among its attributes."""
    is_wrapper = type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    if is_wrapper or tensor.layout is not torch.strided or tensor.is_nested or tensor.is_meta:
        return None
    return tensor.untyped_storage()


class _SavedTensor:
    def __init__(self, tensor: Any) -> None:
        self._tensor = tensor
        self._class = type(tensor)
        self._requires_grad = tensor.requires_grad
        self._grad = tensor.grad if tensor.is_leaf else None
        self._version = None if tensor.is_inference() else torch.autograd._unsafe_preserve_version_counter(tensor)
        self._values: Any = None
        self.storage = _storage_of(tensor)
        self.size = 0
        if self.storage is not None:
            self._view = view = tensor.data
            self._storage_size = self.storage.nbytes()
            self._start = tensor.storage_offset() * tensor.itemsize
            last = sum((size - 1) * stride for size, stride in zip(view.shape, view.stride(), strict=True))
            # Sharded training frees the storage under a parameter.
            self.size = min((last + 1) * tensor.itemsize, self._storage_size - self._start) if tensor.numel() else 0

    def copy_values(self) -> None:
        if self._values is not None:
            return
        if self.size > 0:
            self._values = self._bytes().to("cpu", copy=True)
        elif self._tensor.layout is not torch.strided or self._tensor.is_nested:
            self._values = self._tensor.detach().clone()

    def restore(self) -> None:
        tensor = self._tensor
        with torch._C.DisableTorchFunctionSubclass(), torch.no_grad():
            if self.storage is not None:
                self._restore_memory()
            elif self._values is not None and not tensor.is_inference():
                tensor.copy_(self._values)
            if type(tensor) is not self._class:  # a lazy parameter has been given values
                tensor.__class__ = self._class
            if tensor.requires_grad != self._requires_grad and tensor.is_leaf:
                tensor.requires_grad = self._requires_grad
            if tensor.is_leaf and tensor.grad is not self._grad:
                tensor.grad = self._grad
            # Else a backward pass that the caller has yet to run would take the tensor for changed.
            if self._version is not None:
                self._version.__exit__()

    def _restore_memory(self) -> None:
        tensor, view = self._tensor, self._view
        if self.storage.nbytes() < self._storage_size:
            self.storage.resize_(self._storage_size)
        # Bytes, since NaN is unequal to itself. Memory that has not changed may be read-only.
        if self._values is not None and not self._values.equal(self._bytes().cpu()):
            self._bytes().copy_(self._values)
        if _form_of(tensor.data) != _form_of(view):
            tensor.data = view

    def _bytes(self) -> Any:
        whole = torch.empty(0, dtype=torch.uint8, device=self.storage.device).set_(self.storage)
        return whole[self._start : self._start + self.size]


def _form_of(tensor: Any) -> tuple[Any, ...]:
    return tensor.untyped_storage()._cdata, tensor.storage_offset(), tensor.shape, tensor.stride(), tensor.dtype


class _CopyBeforeWrite(QuietMode):
    """It also sees writes through `.data`, which leave no trace in a tensor's version."""

    def __init__(self, watched: Iterable[_SavedTensor]) -> None:
        super().__init__()
        self._by_storage = defaultdict(list)
        for saved in watched:
            self._by_storage[saved.storage._cdata].append(saved)

    def dispatch(self, operation: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        schema = getattr(operation, "_schema", None)
        if schema is not None and schema.is_mutable:
            for place, parameter in enumerate(schema.arguments):
                if parameter.alias_info and parameter.alias_info.is_write:
                    self._copy(args[place] if place < len(args) else kwargs.get(parameter.name))
        return operation(*args, **kwargs)

    def _copy(self, written: Any) -> None:
        for tensor in written if isinstance(written, list | tuple) else [written]:
            if isinstance(tensor, torch.Tensor) and (storage := _storage_of(tensor)) is not None:
                for saved in self._by_storage.pop(storage._cdata, ()):
                    saved.copy_values()
