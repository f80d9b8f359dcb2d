"""What decides a model's result and is no tensor: in checkpoints, in configs and in GGUF's metadata."""

import argparse
import collections
import datetime
import json
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
from test_files import ONES, checkpoint, write
from test_gguf import ARRAY, STRING, U32, gguf, key, plain, text

NAN, INF = float("nan"), float("inf")
F32, BOOL = 6, 7


def differing(tolera, *arguments):
    """The names of the settings that differ, where nothing else is amiss."""
    report = tolera.parse(tolera("diff", *arguments, "--json"))
    assert report["caveats"] == []
    assert report["ok"] == (report["settings"] == [])
    return [setting["name"] for setting in report["settings"]]


def states(actual, expected):
    return checkpoint("a.pt", {"w": ONES} | actual), checkpoint("e.pt", {"w": ONES} | expected, protocol=4)


@pytest.mark.parametrize(
    "actual, expected, name",
    [
        (7.9, 2.1, "v"),
        (NAN, 0.5, "v"),
        (INF, -INF, "v"),
        (1e-5, 1e-6, "v"),
        (1e-3, 1e-30, "v"),
        ({"eps": 1e-8}, {"eps": 0.0}, "v.eps"),
        (1e-12, 1e-30, "v"),
        (True, False, "v"),
        (2**53, 2**53 + 1, "v"),
        (2**70, 2**70 + 1, "v"),
        (np.float32(1), np.float32(2), "v"),
        (1j, 2j, "v"),
        ([5, 1, 1], [5, 1], "v"),
        ([], [1], "v"),
        ([0] * 100, [0] * 99 + [1], "v"),
        ([0] * 5000, [0] * 4999 + [1], "v"),
        ([1, 2], [2, 1], "v"),
        (None, 0, "v"),
        ("1", 1, "v"),
        ({1}, {2}, "v"),
        (collections.Counter("a"), collections.Counter("aa"), "v"),
        (dict.fromkeys(range(2000), 1), dict.fromkeys(range(2000), 2), "v"),
        (argparse.Namespace(lr=1), argparse.Namespace(lr=2), "v.lr"),
        ([{"lr": 0.1, "name": "a"}], [{"lr": 0.2, "name": "b"}], "v.0.lr"),
        ({"hidden_act": "gelu"}, {"hidden_act": "relu"}, "v.hidden_act"),
        ({"time": 0.5}, {"time": 0.75}, "v.time"),
        ({"batch_per_device": 1}, {"batch_per_device": 2}, "v.batch_per_device"),
        ({"rope_scaling": {"factor": 2}}, {"rope_scaling": None}, "v.rope_scaling.factor"),
    ],
)
def test_a_number_of_a_checkpoint_fails_only_if_it_differs(tolera, actual, expected, name):
    assert differing(tolera, *states({"v": actual}, {"v": expected})) == [name]
    assert differing(tolera, *states({"v": actual}, {"v": actual})) == []


def test_equal_values_may_be_spelled_differently(tolera):
    actual = {"a": 1, "b": np.float32(1e-5), "c": (1, np.float16(0.1)), "d": NAN, "e": [{"x": 1, "y": 2}], "f": None}
    expected = {"e": [collections.OrderedDict(y=2, x=1)], "d": -NAN, "c": [1, 0.1], "b": 1e-5, "a": 1.0}
    assert differing(tolera, *states(actual | {"g": 0.1 + 0.2}, expected | {"g": 0.3})) == []


def test_provenance_does_not_count(tolera):
    def saved(n):
        args = argparse.Namespace(output_dir=f"run{n}", resume=Path(str(n)), device=f"cuda:{n}", lr=0.1)
        times = {"time": 1.7e9 + n, "saved_at": 1.7e9 + n, "train_time": n, "when": datetime.date(2024, 1, n)}
        return times | {"args": args, "pytorch-lightning_version": f"2.{n}", "version": n, "run_name": str(n)}

    assert differing(tolera, *states(saved(1), saved(2))) == []


@pytest.mark.parametrize(
    "actual, expected",
    [({"v": "a"}, {"v": "b"}), ({"v": b"\xff"}, {"v": b"\xfe"}), ({"v": ["a"]}, {"v": ["b"]}), ({"v": 1}, {})],
)
def test_other_text_and_a_value_without_a_partner_are_said_to_be_unchecked(tolera, actual, expected):
    report = tolera.parse(tolera("diff", *states(actual, expected), "--json"))
    assert report["ok"]
    assert [(each["kind"], each["text"][:11]) for each in report["caveats"]] == [("other_values", "'v' was not")]


@pytest.mark.parametrize("option", [["--atol", "0.1"], ["--noise"], ["--exact"], ["--allow-missing"]])
def test_settings_count_under_every_criterion(tolera, option):
    sides = states({"loss": 1.0, "eps": np.float32(1e-5)}, {"loss": 2.0, "eps": 1e-5})
    assert differing(tolera, *sides, *option) == ["loss"]


@pytest.mark.parametrize("option", [["--atol", "2"], ["--rtol", "1"], ["--atol", "l*=2"], ["--max-rel-l2", "1"]])
def test_a_tolerance_applies_to_results_but_not_to_counts_or_chosen_numbers(tolera, option):
    def saved(n):
        return {"loss": 0.5 * n, "epoch": n, "lr": 1e-4 * n, "config": {"scale": 0.5 * n}}

    sides = states(saved(1), saved(2))
    assert differing(tolera, *sides, *option) == ["epoch", "lr", "config.scale"]
    assert "matches no" not in tolera("diff", *sides, *option).stdout
    assert differing(tolera, *configs({"scale": 0.5}, {"scale": 1.0}), *option) == ["scale"]


def test_a_result_is_judged_more_strictly_if_asked(tolera):
    sides = states({"loss": 0.1 + 0.2, "residual": 1e-17}, {"loss": 0.3, "residual": 0.0})
    assert (differing(tolera, *sides), differing(tolera, *sides, "--exact")) == ([], ["loss", "residual"])


def test_settings_go_by_names_as_tensors_do(tolera):
    sides = states({"m": {"loss": 7.9, "step": 1}, "l": [ONES, 1]}, {"loss": 2.1, "step": 1, "l": [ONES, 1]})
    rename = ["--rename", r"^m\.="]
    assert differing(tolera, *sides, "--allow-missing") == []
    assert differing(tolera, *sides, *rename) == ["m.loss"]
    for choice in ["--skip", "m.*"], ["--skip", "m"], ["--skip", "loss"], ["--only", "w"], ["--only", "step"]:
        assert differing(tolera, *sides, *rename, *choice) == []
    report = tolera.parse(tolera("diff", *sides, *rename, "--only", "loss", "--json"))
    assert (report["tensors"], len(report["settings"])) == ([], 1)
    assert "matches no" not in str(report["hints"])
    assert tolera("diff", *sides, "--only", "nothing").returncode == 2
    assert differing(tolera, checkpoint("a.pt", {"w": ONES, "epoch": 3}), tolera.save("e", {"w": ONES})) == []


def test_a_rule_that_cannot_take_the_name_of_a_value_does_not_stop_the_run(tolera):
    sides = states({"a" * 900: 1}, {"a" * 900: 2})
    assert len(differing(tolera, *sides, "--rename", "|".join("bcdefghijklm") + "=")) == 1


def test_values_are_bounded(tolera):
    def unfolding(leaf):
        value = {"leaf": leaf}
        value["cycle"] = value
        for _ in range(60):
            value = {"a": value, "b": [value, argparse.Namespace(c=value)]}
        return value

    assert tolera.parse(tolera("diff", *states(unfolding(1), unfolding(2)), "--json"))["settings"]
    sides = states({f"v{i}": 0 for i in range(500)}, {f"v{i}": 1 for i in range(500)})
    assert len(differing(tolera, *sides)) == tolera("diff", *sides, "--all").stdout.count("in actual, but") // 2 == 500
    assert tolera("diff", *sides).stdout.count("setting:") == 10


def test_every_output_gives_the_values(tolera):
    sides = states({"loss": NAN, "act": "<b>\x1b", "n": [1] * 20}, {"loss": 0.5, "act": None, "n": [1] * 19 + [2]})
    assert tolera.parse(tolera("diff", *sides, "--json"))["settings"] == [
        {"name": "loss", "actual": "nan", "expected": 0.5},
        {"name": "act", "actual": "<b>\x1b", "expected": None},
        {"name": "n", "actual": "1 at index 19", "expected": "2 at index 19"},
    ]
    printed = tolera("diff", *sides, "--html", "r.html").stdout
    assert printed.startswith("FAIL") and "but 3 settings differ" in printed.splitlines()[0]
    assert r'act is "<b>\u001b" in actual, but not set in expected' in printed
    page = Path("r.html").read_text()
    assert "but 0.5 in expected" in page and "<b>\\" not in page
    assert tolera("diff", *sides, "-q").stderr == ""


def folder(name, files):
    Path(name).mkdir(exist_ok=True)
    np.savez(f"{name}/model.npz", w=ONES)
    for path, content in files.items():
        write(f"{name}/{path}", json.dumps(content) if isinstance(content, dict) else content)
    return name


LLAMA = {"model_type": "llama", "transformers_version": "4.42.3", "hidden_act": "silu", "max_position_embeddings": 4096}
NEWER = {"transformers_version": "5.1.0"}
YARN = {"rope_type": "yarn", "factor": 4.0}
SCALING = ["rope_scaling.rope_type", "rope_scaling.factor"]


def configs(actual, expected):
    return folder("a", {"config.json": LLAMA | actual}), folder("e", {"config.json": LLAMA | expected})


@pytest.mark.parametrize(
    "first, second, names",
    [
        ({"hidden_act": "gelu"}, {}, ["hidden_act"]),
        ({"rms_norm_eps": 1e-5}, {"rms_norm_eps": 1e-6}, ["rms_norm_eps"]),
        ({"tie_word_embeddings": True}, {"tie_word_embeddings": False}, ["tie_word_embeddings"]),
        ({"layer_types": ["full", "sliding"]}, {"layer_types": ["sliding", "full"]}, ["layer_types"]),
        ({"grid": [[1, 2], [3, 4]]}, {"grid": [[1, 2], [4, 3]]}, ["grid"]),
        ({"blocks": [{"a": 1, "b": 2}]}, {"blocks": [{"a": 2, "b": 1}]}, ["blocks"]),
        ({"limit": [0, INF]}, {"limit": [0, 1e9]}, ["limit"]),
        ({"text_config": {"head_dim": 64}}, {"text_config": {"head_dim": 128}}, ["text_config.head_dim"]),
        ({"rope_theta": 1e4}, NEWER | {"rope_parameters": {"rope_theta": 5e5}}, ["rope_theta"]),
        ({"rope_theta": 5e5}, NEWER, ["rope_theta"]),
        (NEWER | {"dense_act_fn": "gelu"}, {}, ["dense_act_fn"]),
        ({"rope_scaling": YARN}, NEWER | {"rope_scaling": None}, SCALING),
        ({"rope_parameters": YARN, "model_type": "mistral"}, {}, SCALING),
        ({"rope_scaling": YARN}, {"rope_parameters": YARN | {"factor": 2}}, ["rope_scaling.factor"]),
        ({"rope_scaling": YARN | {"mscale": 0.7}}, {"rope_scaling": YARN}, ["rope_scaling.mscale"]),
        ({"sliding_window": 512}, {"sliding_window": None}, ["sliding_window"]),
        ({"norm_eps": 1e-12}, {"norm_eps": 0}, ["norm_eps"]),
        ({"use_scaled_rope": True}, {}, ["use_scaled_rope"]),
        ({"use_rslora": True}, {"use_rslora": False}, ["use_rslora"]),
        ({"rope_theta": 5e5, "rope_parameters": {"rope_theta": 1e4}}, {"rope_theta": 5e5}, ["rope_theta"]),
        ({"rope_theta": 1e4}, NEWER | {"text_config": {"rope_theta": 1e6}}, ["text_config.rope_theta"]),
        (
            {"text_config": {"n": 1}},
            NEWER | {"text_config": {"n": 1, "rope_parameters": YARN}},
            [f"text_config.{name}" for name in SCALING],
        ),
        ({"sliding_window": 512, "model_type": "mistral"}, {}, ["sliding_window"]),
    ],
)
def test_configs_that_differ_fail_both_ways(tolera, first, second, names):
    assert differing(tolera, *configs(first, second)) == differing(tolera, "e", "a") == names


@pytest.mark.parametrize(
    "first, second",
    [
        ({"rope_theta": 500000}, {"rope_parameters": {"rope_theta": 5e5, "rope_type": "default"}}),
        ({"rope_scaling": {"type": "yarn", "factor": 4}}, {"rope_parameters": YARN | {"type": "yarn"}}),
        ({"rope_scaling": YARN}, {"rope_parameters": YARN | {"original_max_position_embeddings": 4096}}),
        ({"rotary_pct": 0.25}, {"rope_parameters": {"partial_rotary_factor": 0.25}}),
        (
            {"rope_theta": 1e6, "rope_local_base_freq": 1e4, "rope_scaling": YARN},
            {
                "rope_parameters": {
                    "full_attention": YARN | {"rope_theta": 1e6},
                    "sliding_attention": {"rope_theta": 1e4},
                }
            },
        ),
        ({"rope_scaling": None, "pad_token_id": None}, {}),
        ({"hidden_act": "swish", "use_scaled_rope": False}, {}),
        ({"rope_theta": 1e6, "n": 2}, NEWER | {"text_config": {"rope_parameters": {"rope_theta": 1e6}, "n": 2}}),
        ({"n": 2, "text_config": {"n": 2}}, {"text_config": {"n": 2}}),
        ({"sliding_window": 512, "use_sliding_window": False}, {"sliding_window": None, "use_sliding_window": False}),
        ({"rms_norm_eps": float(np.float32(1e-5))}, {"rms_norm_eps": 1e-5}),
        (
            {"limit": [0, INF], "note": 'NaN " Infinity'},
            {"limit": [0.0, {"__float__": "Infinity"}], "note": 'NaN " Infinity'},
        ),
        ({"blocks": [{"a": 1, "b": 2}]}, {"blocks": [{"b": 2.0, "a": 1}]}),
        (
            {"torch_dtype": "float32", "use_cache": True, "_name_or_path": "a"},
            {"dtype": "bfloat16", "use_cache": False},
        ),
        ({"model_type": "phi3", "architectures": ["A"], "resid_pdrop": 0}, {"architectures": ["B"], "mlp_bias": False}),
        ({"quantization_config": {"bits": 4}, "quantization": {"bits": 4}}, {"quantization_config": {"bits": 8}}),
        ({"max_length": 448, "num_beams": 4}, NEWER | {"head_dim": 64, "rope_parameters": {"rope_theta": 1e4}}),
        ({"tie_word_embeddings": False}, NEWER | {"tie_word_embeddings": True, "scale_decoder_outputs": False}),
    ],
)
def test_configs_that_mean_the_same_pass_both_ways(tolera, first, second):
    assert differing(tolera, *configs(first, second)) == differing(tolera, "e", "a") == []


@pytest.mark.parametrize("writer", [{}, NEWER])
@pytest.mark.parametrize("setting", [{"attn_logit_softcapping": 50.0}, {"tie_word_embeddings": False}])
def test_a_lost_setting_fails_and_a_gained_one_passes(tolera, setting, writer):
    assert differing(tolera, *configs(writer, setting)) == list(setting)
    assert differing(tolera, *configs(writer | dict.fromkeys(setting), setting)) == list(setting)
    assert differing(tolera, *configs(writer | setting, {})) == []


@pytest.mark.parametrize("sides", [({}, NEWER | {"head_dim": 64}), ({"head_dim": 64}, {})])
def test_a_lone_setting_that_passes_is_named_in_a_hint(tolera, sides):
    report = tolera.parse(tolera("diff", *configs(*sides), "--json"))
    assert report["ok"] and "'head_dim'" in report["hints"][0]


def test_no_earlier_writer_leaves_out_a_softcap(tolera):
    assert differing(tolera, *configs({}, NEWER | {"final_logit_softcapping": 30})) == ["final_logit_softcapping"]


def test_the_last_of_a_repeated_key_counts(tolera):
    repeated = folder("a", {"config.json": '{"n": 1, "n": 2}'})
    assert differing(tolera, repeated, folder("e", {"config.json": {"n": 2}})) == []
    assert differing(tolera, repeated, folder("e", {"config.json": {"n": 1}})) == ["n"]


def test_only_a_file_that_was_not_compared_is_passed_over(tolera):
    def passed_over(*options):
        return tolera.parse(tolera("diff", "a", "e", *options, "--json"))["passed_over"]

    folder("a", {"config.json": LLAMA, "config.yaml": "n: one\n", "params.json": {"n": 1}})
    folder("e", {"config.json": LLAMA, "config.yaml": "n: one\n"})
    assert passed_over() == ["config.yaml", "params.json"]
    assert passed_over("--skip", "config.json") == ["config.json", "config.yaml", "params.json"]


def test_a_damaged_config_beside_a_sound_one_is_said_to_be_unchecked(tolera):
    sides = folder("a", {"params.json": '{"n": 1,}'}), folder("e", {"params.json": {"n": 2}})
    (caveat,) = tolera.parse(tolera("diff", *sides, "--json"))["caveats"]
    assert caveat["kind"] == "unread_file" and "actual's" in caveat["text"]
    assert differing(tolera, *sides, "--skip", "params.json") == []


@pytest.mark.parametrize(
    "name", ["rope_theta", "rope_parameters", "rope_parameters.rope_theta", "rope*", "config.json"]
)
def test_a_setting_of_a_config_is_skipped_by_any_of_its_names(tolera, name):
    sides = configs({"rope_theta": 1e4}, {"rope_parameters": {"rope_theta": 5e5}})
    assert differing(tolera, *sides, "--skip", name) == []
    assert differing(tolera, *sides, "--only", name) == ["rope_theta"]


@pytest.mark.parametrize(
    "path, content, name",
    [
        ("params.json", lambda x: {"norm_eps": x}, "params:norm_eps"),
        (
            "adapter_config.json",
            lambda x: {"lora_alpha": x, "base_model_name_or_path": str(x)},
            "adapter_config:lora_alpha",
        ),
        ("vae/config.json", lambda x: {"act_fn": str(x)}, "vae/config:act_fn"),
        ("trainer_state.json", lambda x: {"global_step": x, "log_history": [{"loss": x}]}, "trainer_state:global_step"),
        ("metrics.pkl", lambda x: pickle.dumps({"loss": x}, protocol=1 + x), "metrics:loss"),
        ("config.json", lambda x: b'\xef\xbb\xbf{\r\n"n": %d}\r\n' % x, "n"),
        ("tokenizer_config.json", lambda x: {"model_max_length": x}, None),
        ("quantize_config.json", lambda x: {"bits": x}, None),
    ],
)
def test_files_beside_a_checkpoint_are_read(tolera, path, content, name):
    assert differing(tolera, folder("a", {path: content(1)}), folder("e", {path: content(1)})) == []
    assert differing(tolera, "a", folder("e", {path: content(2)})) == ([name] if name else [])
    assert differing(tolera, "a", "e", "--skip", path) == []


def test_a_checkpoint_without_tensors_counts_by_its_values(tolera):
    checkpoint(folder("a", {}) + "/scheduler.pt", {"lr": 0.5, "step": 1})
    checkpoint(folder("e", {}) + "/scheduler.pt", {"step": 1, "lr": 0.5}, protocol=4)
    assert differing(tolera, "a", "e") == []
    checkpoint("e/scheduler.pt", {"lr": 0.5, "step": 2})
    assert differing(tolera, "a", "e") == ["scheduler:step"]


@pytest.mark.parametrize(
    "name, shape, config, code",
    [
        ("h.0.attn.bias", (1, 1, 4, 4), LLAMA, 0),
        ("layers.0.self_attn.rotary_emb.inv_freq", (4,), LLAMA, 0),
        ("h.0.attn.bias", (4,), LLAMA, 1),
        ("h.0.attn.bias", (1, 1, 4, 4), {}, 1),
    ],
)
def test_a_buffer_that_transformers_no_longer_saves_needs_no_partner(tolera, name, shape, config, code):
    sides = folder("a", {"config.json": config}), folder("e", {"config.json": config})
    np.savez("e/model.npz", w=ONES, **{name: np.ones(shape)})
    assert tolera("diff", *sides, "--strict").returncode == code
    np.savez("a/model.npz", w=ONES, **{name: -np.ones(shape)})
    assert tolera("diff", *sides).returncode == 1


def test_a_config_follows_its_checkpoint_into_a_subfolder(tolera):
    Path("a").mkdir()
    folder("a/best", {"config.json": {"n": 1}})
    assert differing(tolera, "a", folder("e", {"config.json": {"n": 2}})) == ["n"]


@pytest.mark.parametrize(
    "content, cause",
    [
        ('{"n": 1', "not valid JSON"),
        ("[1]", "no JSON object"),
        ('{"a":' * 300, "nested deeper"),
        (" " * 2**24 + "{}", "16 MiB"),
    ],
    ids=range(4),
)
def test_a_config_that_cannot_be_read_is_an_error_unless_skipped(tolera, content, cause):
    sides = (
        folder("a", {"config.json": content, "tsconfig.json": "// comment\n{}"}),
        folder("e", {"config.json": LLAMA}),
    )
    result = tolera("diff", *sides)
    assert (result.returncode, "config.json" in result.stderr, cause in result.stderr) == (2, True, True)
    assert differing(tolera, *sides, "--skip", "config.json") == []


def typed(value):
    if isinstance(value, list):
        return ARRAY, struct.pack("<IQ", typed(value[0])[0], len(value)) + b"".join(typed(item)[1] for item in value)
    if isinstance(value, str):
        return STRING, text(value)
    kind, code = {bool: (BOOL, "<?"), int: (U32, "<I"), float: (F32, "<f")}[type(value)]
    return kind, struct.pack(code, value)


def model(path, metadata, tensors=("w",)):
    keys = [key(name, *typed(value)) for name, value in ({"general.architecture": "llama"} | metadata).items()]
    write(path, gguf(dict.fromkeys(tensors, plain(ONES)), keys))
    return path


@pytest.mark.parametrize(
    "name, actual, expected",
    [
        ("llama.rope.freq_base", 1e4, 5e5),
        ("llama.rope.freq_base", None, 5e5),
        ("llama.rope.scaling.type", "yarn", None),
        ("llama.attention.sliding_window", 512, None),
        ("llama.attention.layer_norm_rms_epsilon", 1e-5, 1e-6),
        ("llama.attention.head_count", [4, 4], [4, 8]),
        ("llama.attention.causal", True, False),
        ("llama.final_logit_softcapping", None, 30.0),
        ("tokenizer.ggml.tokens", ["a"] * 99 + ["b"], ["a"] * 100),
    ],
)
def test_gguf_metadata_that_differs_fails(tolera, name, actual, expected):
    first, second = ({} if value is None else {name: value} for value in (actual, expected))
    assert differing(tolera, model("a.gguf", first), model("e.gguf", second)) == [name]
    assert differing(tolera, "a.gguf", "e.gguf", "--skip", name) == differing(tolera, "e.gguf", "e.gguf") == []


def test_gguf_provenance_and_storage_do_not_count(tolera):
    first = {"general.name": "a", "general.file_type": 1, "llama.rope.scaling.type": "none", "llama.block_count": 2}
    second = {"general.name": "b", "general.file_type": 7, "quantize.imatrix.chunks_count": 9, "llama.vocab_size": 8}
    sides = model("a.gguf", first), model("e.gguf", second | {"llama.block_count": 2})
    assert differing(tolera, *sides) == differing(tolera, *sides[::-1]) == []


CONFIG = {"rope_theta": 5e5, "rms_norm_eps": 1e-5, "num_attention_heads": 4, "num_key_value_heads": 2}
METADATA = {
    "llama.rope.freq_base": 5e5,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "llama.attention.head_count": 4,
    "llama.attention.head_count_kv": 2,
    "llama.context_length": 99,
}


@pytest.mark.parametrize(
    "metadata, config, count",
    [
        ({}, {}, 0),
        ({"llama.rope.freq_base": 1e4}, {}, 1),
        ({"llama.rope.freq_base": None}, {}, 1),
        ({"llama.rope.freq_base": None}, {"rope_theta": 1e4}, 0),
        ({"llama.attention.layer_norm_rms_epsilon": 1e-6}, {}, 1),
        ({}, {"rms_norm_eps": None, "layer_norm_epsilon": 1e-6}, 1),
        ({"llama.attention.head_count": 8}, {}, 1),
        ({"llama.attention.head_count_kv": None}, {}, 1),
        ({"llama.attention.head_count_kv": 1}, {}, 1),
        ({"llama.attention.head_count_kv": 1, "llama.attention.key_length_mla": 192}, {}, 0),
        ({"llama.attention.head_count_kv": None}, {"num_key_value_heads": 4}, 0),
        ({"llama.rope.scaling.type": "yarn", "llama.rope.scaling.factor": 4.0}, {"rope_scaling": YARN}, 0),
        ({"llama.rope.scaling.type": "linear", "llama.rope.scaling.factor": 4.0}, {"rope_scaling": YARN}, 1),
        ({"llama.rope.scaling.type": "yarn"}, {}, 1),
        ({}, {"rope_scaling": YARN}, 2),
        ({}, {"rope_scaling": {"rope_type": "llama3", "factor": 8.0}}, 2),
        ({}, {"rope_scaling": {"rope_type": "dynamic", "factor": 8.0}}, 0),
        ({"llama.attention.sliding_window": 64}, {"sliding_window": 32}, 1),
        ({}, {"sliding_window": 32}, 1),
        ({}, {"sliding_window": 4096}, 0),
        ({}, {"text_config": {"rope_theta": 1e6}}, 1),
    ],
)
def test_gguf_meets_a_config(tolera, metadata, config, count):
    sides = (
        model("a.gguf", {name: value for name, value in (METADATA | metadata).items() if value is not None}),
        folder("e", {"config.json": LLAMA | CONFIG | config}),
    )
    assert len(differing(tolera, *sides)) == len(differing(tolera, *sides[::-1])) == count


def test_gguf_may_keep_a_scaling_in_a_tensor(tolera):
    config = LLAMA | CONFIG | {"rope_scaling": {"rope_type": "llama3", "factor": 8.0}}
    sides = model("a.gguf", METADATA, ["w", "rope_freqs.weight"]), folder("e", {"config.json": config})
    assert differing(tolera, *sides, "--allow-missing") == []
