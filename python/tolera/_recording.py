"""What a model's modules returned, in the order of execution."""

import os
import warnings
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TypeAlias

from tolera import _core
from tolera.inputs._objects import RecordedRun
from tolera.models._compiled import is_compiled, named_modules, uncompiled
from tolera.models._model_inputs import Inputs
from tolera.models._model_runs import Mode, isolated
from tolera.models._module_calls import ModelCalls, require_model, snapshot, watching
from tolera.models._recording_folder import FolderWriter
from tolera.models._run_notes import RunNotes

PathLike: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_NOT_AS_COMPILED = (
    "the port was recorded uncompiled, so its compiled code was not checked; compare_models checks that too"
)


class Recording(RecordedRun, Mapping[str, Any]):
    """Tensors by name, in the order of execution. `compare` and `replay` take it."""

    graph_outputs: list[str] | None = None
    """If it is the recording of a graph, the tensors that the graph declares as its results."""

    def __init__(self) -> None:
        self.is_complete = False
        self._has_failed = False
        self._notes: RunNotes | None = None  # if it is of a model of PyTorch
        self._tensors: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        return self._tensors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def __contains__(self, name: object) -> bool:
        return name in self._tensors

    def __repr__(self) -> str:
        return f"<{'' if self.is_complete else 'incomplete '}recording of {len(self)} tensors>"

    def _add(self, name: str, tensor: Any) -> None:
        if name in self._tensors:
            raise ValueError(f"two outputs would both be named {name!r}; rename a module")
        self._tensors[name] = self._kept(name, tensor)

    def _kept(self, name: str, tensor: Any) -> Any:
        return tensor

    def _close(self) -> None:
        pass


class _RecordingInFolder(Recording):
    """It is a path too, so that `compare` reads it in blocks."""

    def __init__(self, path: PathLike) -> None:
        super().__init__()
        self._folder = Path(os.fsdecode(path)).absolute()
        self._writer = FolderWriter(self._folder)
        self._stored: _core.File | None = None
        self._like: Any = None
        self._is_closed = False

    def __fspath__(self) -> str:
        self._writer.require_own_folder()
        return str(self._folder)

    def __getitem__(self, name: str) -> Any:
        like = self._tensors[name]
        if not self._is_closed:
            raise ValueError("a recording with a path can be read only after its `with` block")
        if self._stored is None:
            # It refuses a shard that changes from here on.
            stored = _core.File(os.fsencode(self), {})
            self._writer.require_own_folder()
            self._stored = stored
        return self._stored.read(name, like)

    def _kept(self, name: str, tensor: Any) -> Any:
        """Only an empty tensor of the same framework."""
        self._writer.add(name, tensor)
        # One serves all: each would pin a piece of the heap, and keep the room of freed outputs from being used again.
        if self._like is None and hasattr(tensor, "new_empty"):
            self._like = tensor.new_empty(0)
        return self._like

    def _close(self) -> None:
        self._is_closed = True
        self._writer.close(self.is_complete, self.graph_outputs, self._notes)
        if self.is_complete and not self._writer.has_started:
            warnings.warn(f"nothing was recorded, so {self._folder} still holds the earlier recording", stacklevel=6)


@contextmanager
def new_recording(path: PathLike | None) -> Iterator[Recording]:
    """It is complete if the block ends well, and no call of the model has failed."""
    recording = Recording() if path is None else _RecordingInFolder(path)
    try:
        yield recording
        recording.is_complete = not recording._has_failed
    finally:
        recording._close()


@contextmanager
def record(model: Any, path: PathLike | None = None) -> Iterator[Recording]:
    """Records a copy of what each module of a PyTorch model returns within the `with` block.

    A module's first tensor has the module's name, and others add `.1` or `.key`. A second call adds `#2`. The model
    itself is named `output`; its results may be of any type, and an argument that it writes to is `input:NAME`.
    A compiled model runs uncompiled within the block.

    Args:
        path: A folder to stream the tensors to. It must be new, empty or an earlier recording. That gives way
            to the first tensor, and stays in the subfolder `last-complete-recording` until this one is complete.
    """
    require_model(model, "model")
    was_compiled = is_compiled(model)
    with new_recording(path) as recording, uncompiled() if was_compiled else nullcontext():
        with _recording_into(recording, model) as notes:
            yield recording
        if was_compiled:
            notes.caveats.append(("compiled", _NOT_AS_COMPILED))


def recording_of(port: Any, inputs: Inputs, *modes: Mode) -> Recording:
    """Of one call that leaves all as it was."""
    with (
        new_recording(None) as recording,
        uncompiled(),
        isolated(port, inputs, *modes, _recording_into(recording, port)) as own,
    ):
        port(*own.args, **own.kwargs)
    return recording


@contextmanager
def _recording_into(recording: Recording, model: Any) -> Iterator[RunNotes]:
    from tolera.models._operations import keeping_choices

    calls, modules = ModelCalls(), named_modules(model)
    notes = recording._notes = RunNotes()

    last: Callable[[], Any] = type(None)
    names_of_last: list[str] = []

    def keep(name: str, tensor: Any) -> Any:
        nonlocal last, names_of_last
        recording._add(name, snapshot(tensor))
        earlier_names = names_of_last if tensor is last() and not calls.has_computed else []
        notes.see(name, modules.get(calls.modules[name], model), tensor, earlier_names)
        last, names_of_last = weakref.ref(tensor), [*earlier_names, name]
        return tensor

    try:
        with watching(model, keep, calls), keeping_choices(notes.choices, calls):
            yield notes
    finally:
        notes.conclude(model, "port", calls)
    # The block may have caught the model's exception.
    recording._has_failed = calls.unfinished > 0
