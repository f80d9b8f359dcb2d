"""Pairing by content and undoing layouts, on a small model that is converted as for llama.cpp."""

import ml_dtypes
import numpy as np
import pytest

import tolera

BOTH = {"pair": "content", "any_layout": True}
MODULES = {
    "attn_norm": ("input_layernorm", (64,)),
    "attn_q": ("self_attn.q_proj", (64, 64)),
    "attn_k": ("self_attn.k_proj", (32, 64)),
    "attn_v": ("self_attn.v_proj", (32, 64)),
    "attn_output": ("self_attn.o_proj", (64, 64)),
    "ffn_norm": ("post_attention_layernorm", (64,)),
    "ffn_gate": ("mlp.gate_proj", (96, 64)),
    "ffn_up": ("mlp.up_proj", (96, 64)),
    "ffn_down": ("mlp.down_proj", (64, 96)),
}


def normal(shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def for_rope(weight, heads):
    return weight.reshape(heads, 2, -1, *weight.shape[1:]).swapaxes(1, 2).reshape(weight.shape)


def two_bits(weight):
    """Four levels in each group of 16, which is noisier than Q2_K."""
    groups = weight.reshape(-1, 16)
    low, step = groups.min(1, keepdims=True), np.ptp(groups, axis=1, keepdims=True) / 3
    return (np.round((groups - low) / step) * step + low).reshape(weight.shape)


class Model:
    def __init__(self, layers=6, norm=lambda noise: 1 + noise / 10, rounded=lambda weight: weight):
        rng = np.random.default_rng(1)
        self.actual, self.expected, self.partners = {}, {}, {}
        names = [("token_embd", "model.embed_tokens", (300, 64)), ("output_norm", "model.norm", (64,))]
        for layer in range(layers):
            names += [
                (f"blk.{layer}.{own}", f"model.layers.{layer}.{to}", shape) for own, (to, shape) in MODULES.items()
            ]
        for own, other, shape in names:
            weight = rng.standard_normal(shape, np.float32)
            weight = norm(weight) if len(shape) == 1 else weight
            heads = {"q": 4, "k": 2}.get(own.rpartition("_")[2])
            converted = for_rope(weight, heads) if heads else weight.copy()
            self.add(f"{own}.weight", rounded(converted) if len(shape) == 2 else converted, f"{other}.weight", weight)

    def add(self, name, values, partner, partners_values):
        self.actual[name], self.expected[partner], self.partners[name] = values, partners_values, partner

    def swap(self, first, second):
        self.actual[first], self.actual[second] = self.actual[second], self.actual[first]
        return {first, second}

    def compare(self, **options):
        return tolera.compare(self.actual, dict(sorted(self.expected.items())), **BOTH | options)


def partners(report):
    return {tensor.name: tensor.partner for tensor in report.tensors}


def failing(report):
    return {tensor.name for tensor in report.tensors if not tensor.ok}


def test_a_right_conversion_passes_and_shows_its_rules():
    model = Model()
    report = model.compare()
    assert report.ok
    assert [caveat.kind for caveat in report.caveats] == ["layout"]
    assert "11 more follow no known convention" in report.caveats[0].text
    assert partners(report) == model.partners
    rope = "take(0, reshape({}, 2, 8).swapaxes(1, 2))"
    assert {rule.actual: (rule.layout, rule.tensors) for rule in report.rules if rule.layout} == {
        "blk.*.attn_q.weight": (rope.format(4), 6),
        "blk.*.attn_k.weight": (rope.format(2), 6),
    }
    assert "blk.*.ffn_up.weight = model.layers.*.mlp.up_proj.weight" in str(report)


def test_two_bits_a_value_still_pair():
    model = Model(rounded=two_bits)
    report = model.compare(max_rel_l2=0.45)
    assert report.ok
    assert partners(report) == model.partners


def test_names_alone_suggest_content_and_content_alone_suggests_layouts():
    model = Model()
    with pytest.raises(ValueError, match="pair='content' pairs them"):
        tolera.compare(model.actual, model.expected)
    report = model.compare(any_layout=False)
    assert partners(report) == model.partners
    assert failing(report) == {name for name in model.actual if "_q." in name or "_k." in name}
    assert "any_layout=True" in str(report)


def gate_and_up(model):
    return model.swap("blk.1.ffn_gate.weight", "blk.1.ffn_up.weight")


def q_and_output(model):
    return model.swap("blk.1.attn_q.weight", "blk.1.attn_output.weight")


def two_layers(model):
    return set().union(*(model.swap(f"blk.0.{own}.weight", f"blk.1.{own}.weight") for own in MODULES))


def two_norms(model):
    return model.swap("blk.1.attn_norm.weight", "output_norm.weight")


def replaced(name, values_of):
    def fault(model):
        model.actual[name] = values_of(model.actual[name].copy(), model.expected[model.partners[name]])
        return {name}

    return fault


def with_row(value):
    def values_of(own, _):
        own[5] = value
        return own

    return values_of


FAULTS = {
    "gate and up": gate_and_up,
    "q and output": q_and_output,
    "two layers": two_layers,
    "two norms": two_norms,
    "wrong head count": replaced("blk.1.attn_k.weight", lambda _, source: for_rope(source, 4)),
    "not permuted": replaced("blk.1.attn_k.weight", lambda _, source: source),
    "transposed square": replaced("blk.1.attn_output.weight", lambda own, _: own.T),
    "transposed oblong": replaced("blk.1.attn_v.weight", lambda own, _: own.T),
    "shuffled": replaced("blk.1.attn_v.weight", lambda own, _: np.random.default_rng(2).permutation(own)),
    "zero row": replaced("blk.1.attn_q.weight", with_row(0)),
    "huge row": replaced("blk.1.attn_k.weight", with_row(1e30)),
    "NaN row": replaced("token_embd.weight", with_row(np.nan)),
    "two rows": replaced("token_embd.weight", lambda own, _: own[np.r_[0:7, 200, 8:200, 7, 201:300]]),
    "shorter": replaced("blk.1.ffn_up.weight", lambda own, _: own[1:]),
    "other values": replaced("blk.1.ffn_up.weight", lambda own, _: normal(own.shape)),
}


@pytest.mark.parametrize("layers", [3, 6])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_just_its_tensors_and_so_does_its_map(fault, layers, tmp_path):
    model = Model(layers)
    wrong = FAULTS[fault](model)
    report = model.compare(save_map=tmp_path / "map", allow_missing=True)
    assert failing(report) == wrong
    assert partners(report) == model.partners
    assert len(str(report).splitlines()) <= 80
    assert failing(tolera.compare(model.actual, model.expected, map=tmp_path / "map")) == wrong


@pytest.mark.parametrize("fault", ["gate and up", "two layers", "wrong head count"])
def test_a_departure_fails_under_noise_any_tolerance_and_in_two_layers(fault):
    model = Model(rounded=two_bits)
    wrong = FAULTS[fault](model)
    report = model.compare(atol=100)
    assert {tensor.name for tensor in report.tensors if tensor.departure} == failing(report) == wrong
    small = Model(layers=2)
    assert FAULTS[fault](small) <= failing(small.compare())


def test_a_bad_row_keeps_the_layout_and_is_located():
    model = Model()
    (name,) = FAULTS["zero row"](model)
    (tensor,) = (tensor for tensor in model.compare().tensors if tensor.name == name)
    assert (tensor.mismatches, tensor.departure, tensor.worst[0].index[0]) == (64, None, 5)


@pytest.mark.parametrize("name", ["blk.9.ffn_up.weight", "blk.2.ffn_upp.weight", "misc"])
def test_right_values_under_a_wrong_name_fail(name, tmp_path):
    model = Model()
    model.actual[name] = model.actual.pop("blk.2.ffn_up.weight")
    assert failing(model.compare(save_map=tmp_path / "map")) == {name}
    assert not tolera.compare(model.actual, model.expected, map=tmp_path / "map")


@pytest.mark.parametrize("norm", [np.ones_like, lambda noise: 1 + noise / 2000])
def test_identical_tensors_follow_the_rules_of_the_others(norm):
    model = Model(norm=norm)
    for layer in range(6):
        for own in ("attn_output", "attn_q", "ffn_down"):
            partner = f"model.layers.{layer}.{MODULES[own][0]}.bias"
            model.add(f"blk.{layer}.{own}.bias", np.zeros(64, np.float32), partner, np.zeros(64, np.float32))
    model.actual = {name: values.astype(ml_dtypes.bfloat16) for name, values in model.actual.items()}
    report = model.compare()
    assert report.ok
    assert partners(report) == model.partners
    model.actual["blk.2.attn_norm.weight"][7] = 3
    assert failing(model.compare()) == {"blk.2.attn_norm.weight"}
    del model.actual["blk.2.attn_norm.weight"]
    assert failing(model.compare()) == {"model.layers.2.input_layernorm.weight"}


def test_tied_embeddings_pair_although_they_were_rounded_differently():
    model = Model()
    embedding = model.actual.pop("token_embd.weight")
    model.add("output.weight", embedding, "lm_head.weight", embedding)
    model.actual["token_embd.weight"] = two_bits(embedding)
    assert partners(model.compare(max_rel_l2=0.45)) == model.partners
    del model.expected["lm_head.weight"]
    report = model.compare(max_rel_l2=0.45)
    assert report.ok
    assert partners(report)["output.weight"] == partners(report)["token_embd.weight"] == "model.embed_tokens.weight"


def test_a_doubtful_match_stays_unpaired():
    base, other = normal((40, 50)), normal(99, 5)
    expected = {"first": base + normal(base.shape, 1) / 100, "second": base + normal(base.shape, 2) / 100, "b": other}
    report = tolera.compare({"x": base, "y": other, "z": normal(base.shape, 3)}, expected, **BOTH)
    assert failing(report) == {"x", "z", "first", "second"}
    assert "another tensor is about as close" in str(report)
    with pytest.raises(ValueError, match="none pair by name or by their values"):
        tolera.compare({"x": normal(5000, 1)}, {"y": normal(5000, 2)}, **BOTH)


def test_sparse_tensors_are_told_apart_outside_the_sample():
    tensors = np.zeros((3, 100_000), np.float32)
    tensors[[0, 1, 2], [11, 50_001, 99_999]] = 1
    report = tolera.compare(
        dict(zip("abc", tensors, strict=True)), dict(zip("zyx", tensors[::-1], strict=True)), **BOTH
    )
    assert partners(report) == {"a": "x", "b": "y", "c": "z"}


LAYOUTS = [
    ((200, 120), lambda e: e.T, "transpose(1, 0)"),
    ((150, 150), lambda e: e.T, "transpose(1, 0)"),
    ((8, 6, 3, 3), lambda e: e.transpose(2, 3, 1, 0), "transpose(2, 3, 1, 0)"),
    ((8, 6, 1, 1), lambda e: e.transpose(2, 3, 1, 0), "transpose(2, 3, 1, 0)"),
    ((200, 120), lambda e: e.reshape(1, 200, 120), "reshape(1, 200, 120)"),
    ((200, 120), lambda e: e.T.reshape(120, 8, 25), "transpose(1, 0).reshape(120, 8, 25)"),
    ((200, 120), lambda e: e.reshape(8, 25, 120).swapaxes(1, 2), "reshape(8, 25, 120).transpose(0, 2, 1)"),
    ((200, 120), lambda e: np.roll(e, 100, 0), "take(0, reshape(2, 100).flip(0))"),
    ((200, 120), lambda e: e[:, np.arange(120) ^ 1], "take(1, i ^ 1)"),
    ((200, 120), lambda e: e[np.r_[160:200, 120:160, 0:120]], "take(0, 160:200, 120:160, 0:120)"),
    ((192, 120), lambda e: for_rope(e, 3).T, "transpose(1, 0).take(1, reshape(3, 2, 32).swapaxes(1, 2))"),
    ((192,), lambda e: for_rope(e, 3), "take(0, reshape(3, 2, 32).swapaxes(1, 2))"),
]


@pytest.mark.parametrize("dtype", [np.float16, np.complex64, np.int32])
@pytest.mark.parametrize(("shape", "convert", "layout"), LAYOUTS)
def test_a_layout_is_found_undone_and_read_back(shape, convert, layout, dtype, tmp_path):
    expected = {name: (1000 * normal(shape, seed)).astype(dtype) for seed, name in enumerate("xyz")}
    actual = {name: convert(expected[other]).copy() for name, other in zip("abc", "zxy", strict=True)}
    report = tolera.compare(actual, expected, exact=True, save_map=tmp_path / "map", **BOTH)
    assert report.ok
    assert [(tensor.partner, tensor.layout) for tensor in report.tensors] == [(name, layout) for name in "zxy"]
    assert report.tensors[0].expected.shape == list(shape)
    assert tolera.compare(actual, expected, exact=True, map=tmp_path / "map").tensors == report.tensors
    is_convention = layout in ("transpose(1, 0)", "reshape(1, 200, 120)") or shape == (8, 6, 1, 1)
    assert bool(report.caveats) != is_convention
    assert tolera.compare(actual, expected, exact=True, pair="content").ok == is_convention
    actual["b"].flat[-1] += 100
    assert [tensor.mismatches for tensor in tolera.compare(actual, expected, exact=True, **BOTH).tensors] == [0, 1, 0]


def test_slices_that_repeat_are_no_layout():
    expected = normal((64, 64))
    assert not tolera.compare(expected[np.arange(64) // 2 * 2][::-1], expected, any_layout=True)


@pytest.mark.parametrize("shape", [(500, 40), (500,)])
def test_a_shuffle_that_follows_no_rule_fails(shape):
    expected = normal(shape)
    report = tolera.compare({"a": np.random.default_rng(1).permutation(expected)}, {"b": expected}, **BOTH)
    assert not report.ok
    assert "follows no rule" in report.tensors[0].departure
    assert "hint" not in str(report)


def test_many_noisy_tensors_of_one_shape_pair_and_their_shuffle_fails():
    tensors = normal((2000, 16, 16))
    order = np.random.default_rng(1).permutation(len(tensors))
    actual = {f"a{i}": two_bits(tensors[source].T) for i, source in enumerate(order)}
    report = tolera.compare(actual, {f"e{i}": tensor for i, tensor in enumerate(tensors)}, max_rel_l2=0.5, **BOTH)
    assert [tensor.partner for tensor in report.tensors] == [f"e{source}" for source in order]
    assert [tensor.ok for tensor in report.tensors] == list(order == np.arange(len(order)))


def test_layers_may_be_numbered_from_one():
    model = Model()
    model.actual = {
        name.replace(name[:5], f"blk.{int(name[4]) + 1}") if name[0] == "b" else name: values
        for name, values in model.actual.items()
    }
    assert "model.layers.*.mlp.up_proj.weight (*-1)" in str(model.compare())
    assert model.compare().ok
    wrong = two_norms(model) | model.swap("blk.2.ffn_up.weight", "blk.3.ffn_up.weight")
    assert failing(model.compare()) == wrong


@pytest.mark.parametrize("other", [1, len(MODULES)])
def test_names_that_only_count_keep_their_order(other):
    model = Model()
    model.actual = {f"onnx::MatMul_{700 + 3 * i}": values.T for i, values in enumerate(model.actual.values())}
    assert model.compare().ok
    gate = 700 + 3 * (2 + len(MODULES) + 6)
    wrong = model.swap(f"onnx::MatMul_{gate}", f"onnx::MatMul_{gate + 3 * other}")
    assert failing(model.compare()) == wrong


def test_a_glob_takes_the_partner_along_and_hides_no_departure():
    model = Model()
    wrong = gate_and_up(model) | FAULTS["wrong head count"](model)
    for only in ("blk.1.*", "model.layers.1.*"):
        report = model.compare(only=only)
        assert (len(report.tensors), failing(report)) == (len(MODULES), wrong)
    model.actual["notes"] = "no tensor"
    assert model.compare(skip=["blk.1.*", "model.norm.weight", "notes"]).ok


def test_a_baseline_has_the_names_and_layouts_of_either_side():
    model = Model(rounded=lambda weight: weight + normal(weight.shape, 7) / 100)
    assert not model.compare(noise=True)
    assert model.compare(baseline=model.actual)
    assert model.compare(
        baseline={name: values + normal(values.shape, 8) / 100 for name, values in model.expected.items()}
    )


@pytest.mark.parametrize(
    ("options", "error", "text"),
    [
        ({"pair": "values"}, ValueError, "pair takes 'name' or 'content', not 'values'"),
        ({"map": 3}, TypeError, "map must be a path"),
        ({"save_map": ""}, ValueError, "save_map takes a file"),
        ({"map": "/no/such/map"}, OSError, "cannot read the map"),
    ],
)
def test_a_faulty_option_is_named(options, error, text):
    with pytest.raises(error, match=text):
        tolera.compare(normal(3), normal(3), **options)
