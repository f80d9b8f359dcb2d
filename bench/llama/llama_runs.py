"""Runs SmolLM2 in llama.cpp, on its Ascend back end or on ggml's CPU code."""

import ctypes
import os
import re
from pathlib import Path
from typing import Any

import llama_cpp
import llama_gguf

FILE_TYPES = {
    "F32": llama_cpp.LLAMA_FTYPE_ALL_F32,
    "Q8_0": llama_cpp.LLAMA_FTYPE_MOSTLY_Q8_0,
    "Q4_0": llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0,
}
THREADS = len(os.sched_getaffinity(0))

log: list[str] = []


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def keep_line(_level: int, text: bytes, _data: object) -> None:
    log.append(text.decode(errors="replace"))
    # It comes just before an abort.
    if b"CANN error" in text:
        print(log[-1], flush=True)


llama_cpp.llama_log_set(keep_line, None)


def model_file(folder: Path, kind: str) -> Path:
    """One that is in the folder is kept."""
    path = folder / f"smollm2-{kind}.gguf"
    if path.exists():
        return path
    unfinished = path.with_suffix(".part")
    if kind == "F16":
        llama_gguf.write_f16(llama_gguf.download(folder), unfinished)
    else:
        options = llama_cpp.llama_model_quantize_default_params()
        options.ftype = FILE_TYPES[kind]
        if llama_cpp.llama_model_quantize(bytes(model_file(folder, "F16")), bytes(unfinished), ctypes.byref(options)):
            raise RuntimeError(f"llama.cpp could not make {path}: {log[-1]}")
    return unfinished.rename(path)


def load(path: Path, *, on_tolera: bool, **options: object) -> Any:
    log.clear()
    place = {"n_gpu_layers": -1} if on_tolera else {"n_gpu_layers": 0, "offload_kqv": False, "op_offload": False}
    model = llama_cpp.Llama(
        str(path), n_ctx=512, n_threads=THREADS, n_threads_batch=THREADS, verbose=False, **place, **options
    )
    text = "".join(log)
    if on_tolera and not (re.search(r"offloaded (\d+)/\1 layers", text) and "CANN0 model buffer" in text):
        raise RuntimeError(f"not every layer is on the Ascend back end:\n{text}")
    return model
