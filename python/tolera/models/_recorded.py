"""What a replay is given, as tensors of PyTorch: the recording and the mask."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tolera import _core
from tolera._recording import Recording
from tolera.inputs._trees import Leaves
from tolera.models._held_tensors import is_tensor
from tolera.models._recording_folder import graph_outputs_in


class Recorded:
    """A mapping or a file, read as tensors of PyTorch."""

    def __init__(self, source: object, keywords: dict[str, Any]) -> None:
        self._file = None
        self._tensors: Mapping[str, Any] = {}
        if isinstance(source, str | bytes | os.PathLike):
            os.stat(source)  # for FileNotFoundError and its kin
            self._file = _core.File(os.fsencode(source), {})
            self.names = self._file.names()
            self.is_incomplete = self._file.is_incomplete
            self.graph_outputs = graph_outputs_in(Path(os.fsdecode(source)))
        elif isinstance(source, Mapping):
            self._tensors = {str(name): tensor for name, tensor in source.items()}
            self.names = list(self._tensors)
            self.is_incomplete = isinstance(source, Recording) and not source.is_complete
            self.graph_outputs = source.graph_outputs if isinstance(source, Recording) else None
        else:
            raise TypeError(f"recording must be a mapping of tensors or a path, not {type(source).__name__}")
        if not self.names:
            raise ValueError("the recording is empty: call the model itself, inside the `with` block of record")
        self._rename = _core.Renamer(keywords.get("rename") or ())
        self._by_new_name = {self._rename(name): name for name in self.names}

    def named_like(self, output_name: str) -> str | None:
        return self._by_new_name.get(self._rename(output_name))

    def read(self, name: str) -> Any:
        if self._file is not None:
            return self._file.read(name, _like_torch())
        return as_torch(self._tensors[name], f"recorded {name!r}")

    def side(self) -> Leaves | _core.File:
        return self._file or list(self._tensors.items())


def as_torch(tensor: object, label: str) -> Any:
    if is_tensor(tensor):
        return tensor
    return _core.copy_like(tensor, label, _like_torch())


def kept_positions(keywords: dict[str, Any]) -> Any:
    """The mask as a bool tensor, or None. `keywords` are as the extension takes them."""
    mask = keywords.get("mask")
    if mask is None:
        return None
    if isinstance(mask, bytes):
        file = _core.File.of_mask(mask)
        return file.read(file.names()[0], _like_torch()) != 0
    return as_torch(mask[0][1], "mask").cpu() != 0


def fitted(kept: Any, tensor: Any) -> Any:
    """The mask in the tensor's shape, or None if it does not fit its leading axes."""
    if kept is None or kept.dim() > tensor.dim():
        return None
    if any(own not in (1, size) for own, size in zip(kept.shape, tensor.shape, strict=False)):
        return None
    return kept.reshape(*kept.shape, *[1] * (tensor.dim() - kept.dim())).to(tensor.device).expand(tensor.shape)


def _like_torch() -> Any:
    return sys.modules["torch"].empty(0)
