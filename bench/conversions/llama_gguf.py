"""Makes GGUF files of a Llama model: F16 in llama.cpp's layout, and from that with llama.cpp's own quantiser."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (it lets NumPy read bf16)
import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL_FILES = ("config.json", "generation_config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


def download(folder: Path) -> Path:
    model = folder / MODEL.split("/")[1]
    for name in MODEL_FILES:
        if not (model / name).exists():
            hf_hub_download(MODEL, name, local_dir=model)
    return model


def interleave_heads(weight: NDArray[Any], heads: int) -> NDArray[Any]:
    """llama.cpp rotates neighbouring features, where transformers pairs a head's two halves."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def converted_tensors(model: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Each tensor's name and values, as a GGUF file has them."""
    config = json.loads((model / "config.json").read_text())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with safe_open(model / "model.safetensors", "np") as weights:
        for name in weights.keys():  # noqa: SIM118 (it is no dict)
            values = weights.get_tensor(name).astype(np.float32)
            if name.endswith("q_proj.weight"):
                values = interleave_heads(values, config["num_attention_heads"])
            if name.endswith("k_proj.weight"):
                values = interleave_heads(values, config["num_key_value_heads"])
            yield names.get_name(name, try_suffixes=(".weight",)), values


def describe_model(writer: Any, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)


def describe_tokenizer(writer: Any, model: Path) -> None:
    tokenizer = json.loads((model / "tokenizer.json").read_text())
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(model, load_merges=True).add_to_gguf(writer)


def write_f16(model: Path, path: Path) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    describe_model(writer, json.loads((model / "config.json").read_text()))
    describe_tokenizer(writer, model)
    for name, values in converted_tensors(model):
        writer.add_tensor(name, values.astype(np.float16) if values.ndim > 1 else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def run(program: Path, *arguments: object) -> None:
    subprocess.run([program, *map(str, arguments)], check=True, capture_output=True)


def importance_matrix(folder: Path, programs: Path) -> Path:
    """Of some English text. In this model, a few columns matter a million times as much as the median one."""
    path = folder / "imatrix.gguf"
    if not path.exists():
        text = Path(__file__).parents[2] / "LICENSE"
        model = make(folder, "F16", programs)
        run(programs / "llama-imatrix", "-m", model, "-f", text, "-o", path, "--chunks", 3, "-c", 512, "--no-ppl")
    return path


def make(folder: Path, kind: str, programs: Path) -> Path:
    """The model as a GGUF file, such as of the kind Q4_K_M or Q4_K_M-imatrix. One that is in the folder is kept."""
    path = folder / f"smollm2-{kind}.gguf"
    if path.exists():
        return path
    unfinished = path.with_suffix(".part")
    if kind == "F16":
        write_f16(download(folder), unfinished)
    else:
        options = ["--imatrix", importance_matrix(folder, programs)] if kind.endswith("-imatrix") else []
        original = make(folder, "F16", programs)
        run(programs / "llama-quantize", *options, original, unfinished, kind.removesuffix("-imatrix"))
    return unfinished.rename(path)
