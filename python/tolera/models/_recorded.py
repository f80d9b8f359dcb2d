"""What a replay is given, as tensors of PyTorch: the recording and the mask."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from tolera import _core
from tolera._recording import Recording
from tolera.models._held_tensors import as_torch, dense, is_tensor, like_torch
from tolera.models._recording_folder import graph_outputs_in, notes_in

_INDEX_DTYPES = ("i16", "i32", "i64", "u16", "u32", "u64")


class Recorded:
    """A mapping or a file, whose tensors are read when they are needed."""

    def __init__(self, source: object, keywords: dict[str, Any]) -> None:
        self.file = None
        self._tensors: Mapping[str, Any] = {}
        self._sources: dict[str, _core.Source] = {}
        if isinstance(source, str | bytes | os.PathLike):
            os.stat(source)  # for FileNotFoundError and its kin
            self.file = _core.File(os.fsencode(source), {})
            self._sources = _core.Source.in_file(self.file)
            self.is_incomplete = self.file.is_incomplete
            self.graph_outputs = graph_outputs_in(Path(os.fsdecode(source)))
            self.notes = notes_in(Path(os.fsdecode(source)))
        elif isinstance(source, Mapping):
            self._tensors = {str(name): dense(each).cpu() if is_tensor(each) else each for name, each in source.items()}
            self.is_incomplete = isinstance(source, Recording) and not source.is_complete
            self.graph_outputs = source.graph_outputs if isinstance(source, Recording) else None
            self.notes = source._notes if isinstance(source, Recording) else None
        else:
            raise TypeError(f"recording must be a mapping of tensors or a path, not {type(source).__name__}")
        self.names = list(self._sources or self._tensors)
        if not self.names:
            raise ValueError("the recording is empty: call the model itself, inside the `with` block of record")
        self.renamed = _core.Renamer(keywords.get("rename") or ())
        self._map = keywords.get("map")
        self._mapped: dict[str, str | None] = {}  # by the name of the reference's output
        self._layouts: dict[str, tuple[str, int]] = {}  # each with its line of the map

    def prepare(self, map_rows: Sequence[tuple[Any, Any, str, int]], leaves_out: Callable[[str], bool]) -> None:
        """Once the options are known. What a map does not mention pairs by name."""
        for name, tensor in self._tensors.items():
            try:
                self._sources[name] = _core.Source.of(tensor, f"recorded {name!r}")
            except (TypeError, ValueError):
                if not leaves_out(name):
                    raise
        self.names = list(self._sources)
        for recorded, output, layout, line in map_rows:
            if recorded is not None and recorded not in self._sources:
                recorded = recorded.rpartition(".")[0] if self.file else recorded  # "fc.npy" in a folder
                if recorded not in self._sources and output is not None and not leaves_out(output):
                    raise ValueError(f"{self._line_of_map(line)}: the recording has no such tensor")
            if output is not None:
                self._mapped[output] = recorded if recorded in self._sources else None
            if recorded is not None:
                self._layouts[recorded] = layout, line
        self._by_new_name = {self.renamed(name): name for name in self.names if name not in self._layouts}

    def leave_out(self, names: Collection[str]) -> None:
        self.names = [name for name in self.names if name not in names]
        self._by_new_name = {new: name for new, name in self._by_new_name.items() if name not in names}

    def named_like(self, output_name: str) -> str | None:
        return self._mapped.get(output_name, self._by_new_name.get(self.renamed(output_name)))

    def mapped_outputs(self) -> list[str]:
        return [output for output, recorded in self._mapped.items() if recorded is not None]

    def others(self, partners: Mapping[str, str]) -> list[str]:
        taken = set(partners.values())
        return [name for name in self.names if name not in taken]

    def source(self, name: str, shape: Sequence[int] | None = None) -> _core.Source:
        """In the layout of a partner of that shape, if the map or axes of size 1 lead there."""
        source, (layout, line) = self._sources[name], self._layouts.get(name, ("", 0))
        # Between two models of PyTorch, a further axis is a fault: it makes later steps broadcast.
        if shape is None or not (layout or (self.notes is None and source.shape != shape)):
            return source
        errors = []
        # The layout may count the axes as the other engine does, without those of size 1.
        for counted in (tuple(shape), tuple(size for size in shape if size != 1)):
            try:
                if (relaid := source.undoing(layout, counted).undoing("", tuple(shape))).shape == shape:
                    return relaid
            except ValueError as error:
                errors.append(error)
        if errors[1:]:
            raise ValueError(f"{self._line_of_map(line)}: the layout cannot be used: {errors[0]}")
        return source

    def read(self, name: str, shape: Sequence[int] | None = None) -> Any:
        source, held = self.source(name, shape), self._tensors.get(name)
        return held if is_tensor(held) and source is self._sources[name] else source.read(like_torch())

    def float_dtypes(self) -> list[str]:
        return [source.dtype for source in self._sources.values() if not source.is_integral]

    def indices(self) -> list[Any]:
        """The tensors that a top-k, a sort or an argmax may have given."""
        return [self.read(name).long() for name, source in self._sources.items() if source.dtype in _INDEX_DTYPES]

    def _line_of_map(self, line: int) -> str:
        return f"{os.fsdecode(self._map or '')}, line {line}"


def may_be_indices(tensor: Any) -> bool:
    return _core.Source.of(tensor, "an output").dtype in _INDEX_DTYPES


def kept_positions(keywords: dict[str, Any]) -> Any:
    """The mask as a bool tensor, or None. `keywords` are as the extension takes them."""
    mask = keywords.get("mask")
    if mask is None:
        return None
    if isinstance(mask, bytes):
        file = _core.File.of_mask(mask)
        return file.read(file.names()[0], like_torch()) != 0
    return as_torch(mask[0][1], "mask").cpu() != 0


def fitted(kept: Any, tensor: Any) -> Any:
    """The mask in the tensor's shape, or None if it does not fit its leading axes."""
    if kept is None or kept.dim() > tensor.dim():
        return None
    if any(own not in (1, size) for own, size in zip(kept.shape, tensor.shape, strict=False)):
        return None
    return kept.reshape(*kept.shape, *[1] * (tensor.dim() - kept.dim())).to(tensor.device).expand(tensor.shape)
