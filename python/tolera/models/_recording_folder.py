"""Writes a recording: shards of safetensors, and an index of their order. src/formats/recording reads it.

The index is replaced after each shard, so the folder is a recording whenever the process may be killed.
"""

import json
import re
import time
from pathlib import Path
from typing import Any

from tolera import _core
from tolera._safetensors import write_safetensors

INDEX_NAME = "tolera-recording.json"
_FORMAT = "tolera recording"
_VERSION = 1
_SHARD_NAME = re.compile(r"shard-\d{5,}\.safetensors")
_UNFINISHED_NAME = re.compile(r"\.[0-9a-f]{16}\.partial")  # a killed process can leave it, as on NFS

_SHARD_BYTES = 32 << 20
_SHARD_SECONDS = 1


class FolderWriter:
    def __init__(self, folder: Path) -> None:
        """Takes the place of an earlier recording, and of nothing else."""
        self._folder = folder
        self._shards: list[dict[str, Any]] = []
        self._written = 0
        self._waiting: dict[str, Any] = {}
        self._waiting_bytes = 0
        self._last_write = time.monotonic()
        outdated = _files_of_earlier_recording(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self._write_index("incomplete")
        for path in outdated:
            path.unlink()

    def add(self, name: str, tensor: Any) -> None:
        self._waiting[name] = tensor
        self._waiting_bytes += tensor.nbytes
        # A crash loses at most half of the tensors, and at most those of about a second.
        is_due = len(self._waiting) > self._written or time.monotonic() - self._last_write > _SHARD_SECONDS
        if is_due or self._waiting_bytes >= _SHARD_BYTES:
            self._write_shard()
            self._write_index("incomplete")

    def close(self, is_complete: bool) -> None:
        if self._waiting:
            self._write_shard()
        self._write_index("complete" if is_complete else "incomplete")

    def _write_shard(self) -> None:
        file_name = f"shard-{len(self._shards):05}.safetensors"
        tensors, self._waiting, self._waiting_bytes = self._waiting, {}, 0
        write_safetensors(self._folder / file_name, tensors, {})
        self._shards.append({"file": file_name, "tensors": list(tensors)})
        self._written += len(tensors)
        self._last_write = time.monotonic()

    def _write_index(self, state: str) -> None:
        index = {"format": _FORMAT, "version": _VERSION, "state": state, "shards": self._shards}
        _core.replace_file(self._folder / INDEX_NAME, [json.dumps(index).encode() + b"\n"])


def _files_of_earlier_recording(folder: Path) -> list[Path]:
    """But for its index. Other files beside a recording stay."""
    if not folder.exists():
        return []
    if not folder.is_dir():
        raise FileExistsError(f"{folder} is a file; a recording is a folder")
    paths = list(folder.iterdir())
    unfinished = [path for path in paths if _UNFINISHED_NAME.fullmatch(path.name)]
    if len(paths) > len(unfinished) and not _is_index(folder / INDEX_NAME):
        raise FileExistsError(f"{folder} is not empty, and is no recording of this version; give another folder")
    return unfinished + [path for path in paths if _SHARD_NAME.fullmatch(path.name)]


def _is_index(path: Path) -> bool:
    try:
        index = json.loads(path.read_bytes())
        return bool(index["format"] == _FORMAT and index["version"] == _VERSION)
    except (FileNotFoundError, LookupError, TypeError, ValueError):
        return False
