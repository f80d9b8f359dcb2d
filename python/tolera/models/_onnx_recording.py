"""Records the nodes of an ONNX model."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tolera import _core
from tolera._recording import PathLike, Recording, new_recording

_FOLDER_OF_WEIGHTS = "session.model_external_initializers_file_folder_path"


def record_onnx(onnx_path: PathLike, feeds: Mapping[str, Any], path: PathLike | None = None) -> Recording:
    """Runs an ONNX model on ONNX Runtime's CPU provider, without optimisations, and records each node's outputs.

    Args:
        feeds: The model's inputs by name, as tensors of any framework.
        path: A folder for the tensors, as in `record`.
    """
    if not isinstance(feeds, Mapping):
        raise TypeError(f"feeds must be a mapping from the names of inputs to tensors, not {type(feeds).__name__}")
    session, names = _session_with_all_outputs(Path(os.fsdecode(onnx_path)))
    arrays = {name: np.asarray(_core.to_numpy(value, f"feeds[{name!r}]")) for name, value in feeds.items()}
    results = dict(zip(names, session.run(names, arrays), strict=True))
    with new_recording(path) as recording:
        for name in names:
            result = results.pop(name)
            for place, item in enumerate(result if isinstance(result, list) else [result]):
                if isinstance(item, np.ndarray) and item.dtype != object:
                    recording._add(f"{name}.{place}" if place else name, item)
    return recording


def _session_with_all_outputs(onnx_path: Path) -> tuple[Any, list[str]]:
    """And their names, in the order of the nodes."""
    try:
        import onnx
        import onnxruntime
    except ImportError as error:
        raise ImportError(f"record_onnx needs the packages onnx and onnxruntime: {error}") from error

    model = onnx.load(onnx_path, load_external_data=False)
    names = [name for node in model.graph.node for name in node.output if name]
    declared = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name not in declared)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry(_FOLDER_OF_WEIGHTS, str(onnx_path.absolute().parent))
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"]), names
