"""Writes a recording: shards of safetensors, and an index of their order. src/formats/recording reads it.

The index is replaced after each shard, so the folder is a recording whenever the process may be killed. An earlier
recording gives way to the first tensor, so that a crashed run never passes for the one before it. If that one was
complete, it waits in a subfolder until another is.
"""

import json
import os
import re
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

from tolera import _core
from tolera._safetensors import safetensors_pieces
from tolera.models._held_tensors import like_torch
from tolera.models._run_notes import RunNotes

INDEX_NAME = "tolera-recording.json"
_LAST_COMPLETE = "last-complete-recording"
_FORMAT = "tolera recording"
_VERSION = 1
_GRAPH_OUTPUTS = "graph_outputs"
_NOTES = "notes"
_SHARD_NAME = re.compile(r"shard-\d{5,}\.safetensors")
_UNFINISHED_NAME = re.compile(r"\.[0-9a-f]{16}\.partial")  # a killed process can leave it, as on NFS

_SHARD_BYTES = 32 << 20
_SHARD_SECONDS = 1


class FolderWriter:
    def __init__(self, folder: Path) -> None:
        """Will take the place of an earlier recording, and of nothing else."""
        self._folder = folder
        self._id = uuid.uuid4().hex
        self._shards: list[dict[str, Any]] = []
        self._written = 0
        self._waiting: dict[str, Any] = {}
        self._waiting_bytes = 0
        self._last_write = time.monotonic()
        self.has_started = False
        _check_folder(folder)
        if _index_in(folder) is None:
            self._start()

    def add(self, name: str, tensor: Any) -> None:
        self._waiting[name] = tensor
        self._waiting_bytes += tensor.nbytes
        # A crash loses at most half of the tensors, and at most those of about a second.
        is_due = len(self._waiting) > self._written or time.monotonic() - self._last_write > _SHARD_SECONDS
        if is_due or self._waiting_bytes >= _SHARD_BYTES:
            self._write_shard()
            self._write_index("incomplete")

    def close(self, is_complete: bool, graph_outputs: list[str] | None, notes: RunNotes | None) -> None:
        if not self.has_started:
            return
        self.require_own_folder()
        if self._waiting:
            self._write_shard()
        further = {_GRAPH_OUTPUTS: graph_outputs, _NOTES: notes and self._stored_notes(notes)}
        self._write_index("complete" if is_complete else "incomplete", further)
        if is_complete and self._shards:
            _remove_recording(self._folder / _LAST_COMPLETE)

    def require_own_folder(self) -> None:
        if not self.has_started:
            raise OSError(f"this recording has no tensor, so {self._folder} still holds the earlier one")
        if (_index_in(self._folder) or {}).get("id") != self._id:
            raise OSError(f"the recording in {self._folder} has been replaced or removed; give each run its own path")

    def _start(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        earlier = _index_in(self._folder) or {}
        if earlier.get("state") == "complete" and earlier.get("shards"):
            _set_aside(self._folder)
        self._write_index("incomplete")
        self.has_started = True
        _remove_shards(self._folder)

    def _write_shard(self) -> None:
        file_name = self._next_shard_name()
        tensors, self._waiting, self._waiting_bytes = self._waiting, {}, 0
        pieces = safetensors_pieces(tensors, {})
        if not self.has_started:
            self._start()
        self.require_own_folder()
        _core.replace_file(self._folder / file_name, pieces)
        self._shards.append({"file": file_name, "tensors": list(tensors)})
        self._written += len(tensors)
        self._last_write = time.monotonic()

    def _stored_notes(self, notes: RunNotes) -> dict[str, Any]:
        """The choices are no outputs, so they go into a shard that the index does not list as one."""
        file_name = self._next_shard_name() if notes.choices else None
        if file_name:
            choices = {str(number): indices for number, indices in enumerate(notes.choices)}
            _core.replace_file(self._folder / file_name, safetensors_pieces(choices, {}))
        return vars(notes) | {"choices": file_name}

    def _next_shard_name(self) -> str:
        return f"shard-{len(self._shards):05}.safetensors"

    def _write_index(self, state: str, further: dict[str, Any] | None = None) -> None:
        index = {"format": _FORMAT, "version": _VERSION, "state": state, "id": self._id, "shards": self._shards}
        index |= {key: value for key, value in (further or {}).items() if value is not None}
        _core.replace_file(self._folder / INDEX_NAME, [json.dumps(index).encode() + b"\n"])


def graph_outputs_in(path: Path) -> list[str] | None:
    """`path` is a recording's folder or index, or anything else that holds tensors."""
    folder, names = _entry_of_index(path, _GRAPH_OUTPUTS)
    if names is not None and not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise ValueError(f"{folder / INDEX_NAME}: {_GRAPH_OUTPUTS} must be a list of names")
    return names


def notes_in(path: Path) -> RunNotes | None:
    folder, stored = _entry_of_index(path, _NOTES)
    if stored is None:
        return None
    try:
        notes, file_name = RunNotes.from_json(stored), stored["choices"]
        if file_name is not None and not _SHARD_NAME.fullmatch(file_name):
            raise ValueError(f"{file_name!r} is not the name of a shard")
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{folder / INDEX_NAME}: its {_NOTES} are damaged: {error}") from None
    if file_name is not None:
        file = _core.File(os.fsencode(folder / file_name), {})
        notes.choices = [file.read(str(number), like_torch()) for number in range(len(file.names()))]
    return notes


def _entry_of_index(path: Path, key: str) -> tuple[Path, Any]:
    folder = path.parent if path.name == INDEX_NAME else path
    return folder, (_index_in(folder) or {}).get(key) if folder.is_dir() else None


def _check_folder(folder: Path) -> None:
    if not folder.exists():
        return
    if not folder.is_dir():
        raise FileExistsError(f"{folder} is a file; a recording is a folder")
    others = [name for name in os.listdir(folder) if name != _LAST_COMPLETE and not _UNFINISHED_NAME.fullmatch(name)]
    if others and _index_in(folder) is None:
        raise FileExistsError(f"{folder} is not empty, and is not a recording of this version; give another folder")


def _index_in(folder: Path) -> dict[str, Any] | None:
    try:
        index: dict[str, Any] = json.loads((folder / INDEX_NAME).read_bytes())
        return index if index["format"] == _FORMAT and index["version"] == _VERSION else None
    except (FileNotFoundError, LookupError, TypeError, ValueError):
        return None


def _set_aside(folder: Path) -> None:
    """With links, the folder holds the whole recording until its index is replaced."""
    aside = folder / _LAST_COMPLETE
    _remove_recording(aside)
    aside.mkdir(exist_ok=True)
    for name in [*filter(_SHARD_NAME.fullmatch, os.listdir(folder)), INDEX_NAME]:
        try:
            os.link(folder / name, aside / name)
        except OSError:  # the file system has no links
            os.replace(folder / name, aside / name)


def _remove_shards(folder: Path) -> None:
    """Other files beside a recording stay."""
    for path in list(folder.iterdir()):
        if _SHARD_NAME.fullmatch(path.name) or _UNFINISHED_NAME.fullmatch(path.name):
            path.unlink()


def _remove_recording(folder: Path) -> None:
    if _index_in(folder) is not None:
        _remove_shards(folder)
        (folder / INDEX_NAME).unlink()
        with suppress(OSError):  # the user has put something into it
            folder.rmdir()
