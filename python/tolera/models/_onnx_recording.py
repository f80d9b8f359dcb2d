"""Records the nodes of an ONNX model."""

import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tolera._recording import PathLike, Recording, new_recording
from tolera.models._onnx_values import array_of, feed_of

_FOLDER_OF_WEIGHTS = "session.model_external_initializers_file_folder_path"


def record_onnx(onnx_path: PathLike, feeds: Mapping[str, Any], path: PathLike | None = None) -> Recording:
    """Runs an ONNX model on ONNX Runtime's CPU provider, without optimisations, and records each node's outputs.

    The recording's `graph_outputs` names those that the graph declares as its results.

    Args:
        feeds: The model's inputs by name, as tensors of any framework.
        path: A folder for the tensors, as in `record`.
    """
    if not isinstance(feeds, Mapping):
        raise TypeError(f"feeds must be a mapping from the names of inputs to tensors, not {type(feeds).__name__}")
    session, names, declared = _session_with_all_outputs(Path(os.fsdecode(onnx_path)))
    results = _results_of(session, {name: feed_of(value, f"feeds[{name!r}]") for name, value in feeds.items()})
    outputs: dict[str, list[str]] = {name: [] for name in declared}
    with new_recording(path) as recording:
        for name in names:
            result = results.pop(name)
            for place, item in enumerate(result if isinstance(result, list) else [result]):
                if (array := array_of(item)) is not None:
                    recording._add(item_name := f"{name}.{place}" if place else name, array)
                    outputs.get(name, []).append(item_name)
        recording.graph_outputs = [name for items in outputs.values() for name in items]
    if lost := [name for name, items in outputs.items() if not items]:
        warnings.warn(f"these outputs of the graph hold no numeric tensor, and are not recorded: {lost}", stacklevel=2)
    return recording


def _results_of(session: Any, feeds: dict[str, Any]) -> dict[str, Any]:
    """ONNX Runtime hands out narrow types only as OrtValues, and the items of a sequence only as arrays."""
    tensors = [output.name for output in session.get_outputs() if "seq(" not in output.type]
    sequences = [output.name for output in session.get_outputs() if "seq(" in output.type]
    results: dict[str, Any] = {}
    for names, run in ((tensors, session.run_with_ort_values), (sequences, session.run)):
        if names:
            results.update(zip(names, run(names, feeds), strict=True))
    return results


def _session_with_all_outputs(onnx_path: Path) -> tuple[Any, list[str], list[str]]:
    """And their names in the order of the nodes, and those of them that the graph declares as its outputs."""
    try:
        import onnx
        import onnxruntime
    except ImportError as error:
        raise ImportError(f"record_onnx needs the packages onnx and onnxruntime: {error}") from error

    model = onnx.load(onnx_path, load_external_data=False)
    declared = dict.fromkeys(output.name for output in model.graph.output)
    # An input or a weight may be an output too.
    names = dict.fromkeys(name for node in model.graph.node for name in node.output if name) | declared
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name not in declared)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry(_FOLDER_OF_WEIGHTS, str(_locate_weights(model, onnx_path)))
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
    return session, list(names), list(declared)


def _locate_weights(model: Any, onnx_path: Path) -> Path:
    """The folder that holds the external data. ONNX Runtime refuses a location that leads out of it.

    In a Hugging Face cache, the model and its data are links to files that lie side by side under other names. The
    model's locations are then changed to those names.
    """
    folder, blobs = onnx_path.absolute().parent, onnx_path.resolve().parent
    locations = list(_locations_in(model))
    targets = {name: (folder / name).resolve() for name in {location.value for location in locations}}
    if not onnx_path.is_symlink() or any(target.parent != blobs for target in targets.values()):
        return folder
    for location in locations:
        location.value = targets[location.value].name
    return blobs


def _locations_in(message: Any) -> Iterator[Any]:
    """Of weights and constants, also in subgraphs and functions."""
    if message.DESCRIPTOR.name == "TensorProto":
        yield from (entry for entry in message.external_data if entry.key == "location")
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from _locations_in(child)
