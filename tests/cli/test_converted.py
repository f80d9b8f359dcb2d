"""GGUF files against the folders that they were converted from, with no options."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
from test_gguf import STRING, U32, gguf, key, plain, q4_0, q8_0, text, write

WIDTH, HEADS, KEY_HEADS, EXPERTS = 64, 4, 2, 3
NAMES = {
    "attn_norm": ("input_layernorm", (WIDTH,)),
    "attn_q": ("self_attn.q_proj", (WIDTH, WIDTH)),
    "attn_k": ("self_attn.k_proj", (WIDTH // 2, WIDTH)),
    "attn_v": ("self_attn.v_proj", (WIDTH // 2, WIDTH)),
    "ffn_down": ("mlp.down_proj", (WIDTH, 96)),
}


def interleaved(weight, heads):
    return weight.reshape(heads, 2, -1, WIDTH).swapaxes(1, 2).reshape(weight.shape)


def sides(heads=(HEADS, KEY_HEADS)):
    rng = np.random.default_rng(2)
    converted = {"token_embd.weight": rng.standard_normal((50, WIDTH), np.float32)}
    original = {"model.embed_tokens.weight": converted["token_embd.weight"]}
    for layer in range(2):
        for own, (other, shape) in NAMES.items():
            weight = original[f"model.layers.{layer}.{other}.weight"] = rng.standard_normal(shape, np.float32)
            count = dict(zip(("attn_q", "attn_k"), heads, strict=False)).get(own)
            converted[f"blk.{layer}.{own}.weight"] = interleaved(weight, count) if count else weight
    return converted, original


def save(converted, original, architecture="llama", config=None, encode=lambda name: q8_0):
    keys = [key("general.architecture", STRING, text(architecture))]
    for name, count in (("head_count", HEADS), ("head_count_kv", KEY_HEADS)):
        keys.append(key(f"{architecture}.attention.{name}", U32, struct.pack("<I", count)))
    stored = {name: (encode(name) if own.ndim > 1 else plain)(own) for name, own in converted.items()}
    Path("model").mkdir(exist_ok=True)
    np.savez("model/weights", **original)
    Path("model/config.json").write_text(json.dumps({"model_type": architecture} | (config or {})))
    return write(gguf(stored, keys)), "model"


def failures(tolera, *arguments):
    report = tolera.parse(tolera("diff", *arguments, "--json"))
    return {tensor["name"]: tensor["departure"] for tensor in report["tensors"] if not tensor["ok"]}


def passes_both_ways(tolera, first, second):
    return all(tolera("diff", *pair, "--strict").returncode == 0 for pair in ((first, second), (second, first)))


def layers(*modules):
    return {f"blk.{layer}.{module}.weight" for layer in range(2) for module in modules}


def test_the_default_pairs_by_content_only_between_formats(tolera):
    converted, original = sides()
    path, folder = save(converted, original)
    assert passes_both_ways(tolera, path, folder)
    assert tolera("diff", path, folder, "--pair", "name").returncode == 2
    renamed = write(gguf({f"x.{name}": plain(own) for name, own in converted.items()}), "other.gguf")
    assert tolera("diff", path, renamed).returncode == 2


@pytest.mark.parametrize(
    ("architecture", "heads", "wrong", "reason"),
    [
        ("qwen2", (), (), ""),
        ("qwen2", (HEADS, KEY_HEADS), ("attn_q", "attn_k"), "'qwen2' must keep the rows of Q and K in their original"),
        ("llama", (), ("attn_q", "attn_k"), "with each head's 16 rows in the order 0, 8, 1, 9, ..."),
        ("llama", (HEADS, HEADS), ("attn_k",), "it agrees only after take(0, reshape(4, 2, 4)"),
    ],
)
def test_the_architecture_says_whether_q_and_k_are_interleaved(tolera, architecture, heads, wrong, reason):
    paths = save(*sides(heads), architecture)
    found = failures(tolera, *paths)
    assert set(found) == layers(*wrong)
    assert all(reason in departure for departure in found.values())
    assert "--any-layout" not in tolera("diff", *paths).stdout
    report = tolera.parse(tolera("diff", *paths, "--any-layout", "--json"))
    assert (report["ok"], len(report["caveats"])) == (True, min(len(wrong), 1))


def test_metas_weights_are_interleaved_already(tolera):
    converted, original = sides(())
    original = {name.replace("q_proj", "wq").replace("k_proj", "wk"): own for name, own in original.items()}
    assert passes_both_ways(tolera, *save(converted, original))


def test_gemmas_norms_have_one_more(tolera):
    converted, original = sides(())
    assert set(failures(tolera, *save(converted, original, "gemma2"))) == layers("attn_norm")
    converted |= {name: converted[name] + 1 for name in layers("attn_norm")}
    assert passes_both_ways(tolera, *save(converted, original, "gemma2"))
    assert set(failures(tolera, *save(converted, original, "qwen2"))) == layers("attn_norm")


def test_a_tied_head_may_be_on_either_side(tolera):
    converted, original = sides()
    embedding = converted["token_embd.weight"]
    coarse = {"encode": lambda name: q4_0 if "embd" in name else q8_0}
    assert passes_both_ways(tolera, *save(converted | {"output.weight": embedding}, original, **coarse))
    assert passes_both_ways(tolera, *save(converted, original | {"lm_head.weight": embedding}))
    assert set(failures(tolera, *save(converted, original | {"lm_head.weight": -embedding}))) == {"lm_head.weight"}


def test_rope_factors_are_held_against_the_config(tolera):
    converted, original = sides()
    scaling = {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1, "high_freq_factor": 4}
    config = {"rope_scaling": scaling | {"original_max_position_embeddings": 64, "rope_theta": 10000}}
    # From the inverse frequencies that transformers computes for these settings.
    factors = np.array([1, 1.293976, 7.667385, 8, 8, 8, 8, 8], np.float32)
    assert not failures(tolera, *save(converted | {"rope_freqs.weight": factors}, original, config=config))
    wrong = converted | {"rope_freqs.weight": np.minimum(factors, 4)}
    assert set(failures(tolera, *save(wrong, original, config=config))) == {"rope_freqs.weight"}
    assert "not compared, as only actual has RoPE factors" in tolera("diff", *save(wrong, original)).stdout


@pytest.mark.parametrize("encode", [lambda name: q8_0, lambda name: q4_0 if "_v" in name or "_up" in name else q8_0])
def test_quantised_parts_keep_their_encodings_when_joined(tolera, encode):
    converted, original = sides()
    rng = np.random.default_rng(4)
    for layer in range(2):
        parts = [original.pop(f"model.layers.{layer}.self_attn.{part}_proj.weight") for part in "qkv"]
        original[f"model.layers.{layer}.self_attn.qkv_proj.weight"] = np.concatenate(parts)
        gate, up = rng.standard_normal((2, EXPERTS, 32, WIDTH), np.float32)
        converted |= {f"blk.{layer}.ffn_gate_exps.weight": gate, f"blk.{layer}.ffn_up_exps.weight": up}
        for number, expert in enumerate(np.concatenate([gate, up], 1)):
            original[f"model.layers.{layer}.experts.{number}.gate_up_proj.weight"] = expert
    assert passes_both_ways(tolera, *save(converted, original, encode=encode))
    # This is within the noise of Q4_0, but not of Q8_0.
    converted["blk.1.attn_k.weight"] = converted["blk.1.attn_k.weight"] + rng.normal(0, 0.04, (32, WIDTH)).astype("f4")
    path, folder = save(converted, original, encode=encode)
    assert set(failures(tolera, path, folder)) == {"blk.1.attn_k.weight"}
    assert set(failures(tolera, folder, path)) == {"model.layers.1.self_attn.qkv_proj.weight"}


def test_gpt_neox_has_its_heads_taken_apart(tolera):
    converted, original = sides(())
    by_head = np.random.default_rng(5).standard_normal((KEY_HEADS, 4, 16, WIDTH), np.float32)
    original["model.attention.query_key_value.weight"] = converted["attn_qkv.weight"] = by_head.reshape(-1, WIDTH)
    found = failures(tolera, *save(converted, original, "gptneox"))
    assert found == {
        "attn_qkv.weight": "its values were not reordered, but 'query_key_value' holds Q, K and V head by head"
    }
    parts = np.split(by_head, [2, 3], axis=1)
    converted["attn_qkv.weight"] = np.concatenate([part.reshape(-1, WIDTH) for part in parts])
    assert passes_both_ways(tolera, *save(converted, original, "gptneox"))
