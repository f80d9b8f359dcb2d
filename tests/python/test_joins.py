"""Pairing by content where one side has fused, stacked or sharded what the other stores apart."""

import re

import ml_dtypes
import numpy as np
import pytest

import tolera

WIDTH, HEADS, KEY_HEADS, INNER, EXPERTS, LAYERS = 48, 6, 2, 80, 12, 3
KEY_WIDTH = WIDTH // HEADS * KEY_HEADS
ATTENTION = {"q": WIDTH, "k": KEY_WIDTH, "v": KEY_WIDTH, "o": WIDTH}


def model(trained=True, experts=False):
    """With `trained` false the norms are ones and the biases zeros, as in a model that was only initialised."""
    rng = np.random.default_rng(3)
    tensors = {}

    def add(name, *shape, plain=None):
        values = rng.standard_normal(shape, np.float32)
        tensors[name] = values if plain is None else plain + trained * values / 10

    add("embed_tokens.weight", 101, WIDTH)
    add("norm.weight", WIDTH, plain=1)
    for layer in (f"layers.{i}" for i in range(LAYERS)):
        add(f"{layer}.input_layernorm.weight", WIDTH, plain=1)
        for part, rows in ATTENTION.items():
            add(f"{layer}.attn.{part}_proj.weight", rows, WIDTH)
            add(f"{layer}.attn.{part}_proj.bias", rows, plain=0)
        for mlp in [f"{layer}.experts.{i}" for i in range(EXPERTS)] if experts else [f"{layer}.mlp"]:
            add(f"{mlp}.gate_proj.weight", INNER, WIDTH)
            add(f"{mlp}.up_proj.weight", INNER, WIDTH)
            add(f"{mlp}.down_proj.weight", WIDTH, INNER)
    return tensors


def fused(tensors, parts, whole, groups=1):
    result = dict(tensors)
    for name in tensors:
        if parts[0] in name:
            own = [result.pop(name.replace(parts[0], part)) for part in parts]
            shares = [share for row in zip(*(np.split(each, groups) for each in own), strict=True) for share in row]
            result[name.replace(parts[0], whole)] = np.concatenate(shares)
    return result


def qkv(tensors, whole="qkv_proj", groups=1, order="qkv"):
    return fused(tensors, [f"{part}_proj" for part in order], whole, groups)


def gate_up(tensors, whole="gate_up_proj"):
    return fused(tensors, ["gate_proj", "up_proj"], whole)


def stacked(tensors, counter="experts", order=None):
    stacks = {}
    for name, values in tensors.items():
        stacks.setdefault(re.sub(rf"{counter}\.\d+", counter, name), []).append(values)
    return {
        name: np.stack([own[i] for i in order or range(len(own))]) if counter in name else own[0]
        for name, own in stacks.items()
    }


def transposed(tensors, but="embed"):
    return {
        name: values.swapaxes(-1, -2) if name.endswith("weight") and "proj" in name and but not in name else values
        for name, values in tensors.items()
    }


def renamed(tensors, *changes):
    for old, new in changes:
        tensors = {name.replace(old, new): values for name, values in tensors.items()}
    return tensors


def apart(tensors):
    """No name is left as it was."""
    return renamed(tensors, ("layers.", "blk."), ("attn.", "mixer."), ("embed_tokens", "wte"), ("experts", "moe"))


def sharded(tensors, ranks=2, order=None):
    result = {}
    for rank, share in enumerate(order or range(ranks)):
        for name, values in tensors.items():
            is_by_column = "o_proj" in name or "down_proj" in name
            if "norm" in name or (is_by_column and name.endswith("bias")):
                result[f"rank{rank}.{name}"] = values
            else:
                result[f"rank{rank}.{name}"] = np.array_split(values, ranks, int(is_by_column))[share]
    return result


def mixtral(tensors, gate="w1", up="w3"):
    return renamed(tensors, ("gate_proj", gate), ("up_proj", up), ("down_proj", "w2"))


def same(tensors):
    return tensors


# What makes each side of a model, and whether that has experts.
RIGHT = {
    "fused": (lambda m: gate_up(qkv(m)), same, False),
    "fused, other names": (lambda m: apart(gate_up(qkv(m, "in_proj"), "fc1")), same, False),
    "GPT-2's Conv1D": (lambda m: renamed(transposed(qkv(m)), ("qkv_proj", "c_attn")), same, False),
    "head by head": (lambda m: qkv(m, "query_key_value", KEY_HEADS), same, False),
    "head by head against fused": (lambda m: apart(qkv(m, "query_key_value", KEY_HEADS)), qkv, False),
    "named as it is ordered": (lambda m: fused(m, ["up_proj", "gate_proj"], "up_gate_proj"), same, False),
    "stacked": (stacked, same, True),
    "stacked and fused": (lambda m: stacked(gate_up(m)), same, True),
    "stacked, fused and transposed": (lambda m: apart(transposed(stacked(gate_up(m)))), same, True),
    "stacked against Mixtral": (lambda m: stacked(gate_up(m)), mixtral, True),
    "stacked on both sides": (lambda m: stacked(gate_up(m)), lambda m: apart(stacked(m)), True),
    "stacked against fused": (stacked, gate_up, True),
    "stacked layers": (lambda m: stacked(m, "layers"), same, False),
    "shards": (sharded, same, False),
    "shards, other names": (lambda m: apart(sharded(m)), same, False),
    "shards against fused": (sharded, lambda m: gate_up(qkv(m)), False),
    "shards against more shards": (sharded, lambda m: sharded(m, 4), False),
    "shards of experts": (sharded, lambda m: stacked(gate_up(m)), True),
    "fused shards": (lambda m: gate_up(qkv(sharded(m))), same, False),
    "fused shards against fused": (lambda m: gate_up(sharded(m)), gate_up, False),
    "Megatron": (lambda m: apart(gate_up(qkv(sharded(m), "linear_qkv"), "linear_fc1")), same, False),
    "tied head": (lambda m: m | {"lm_head.weight": m["embed_tokens.weight"]}, same, False),
    "tied head in shards": (lambda m: sharded(m | {"lm_head.weight": m["embed_tokens.weight"]}), same, False),
}


def compare(actual, expected, **options):
    return tolera.compare(actual, expected, pair="content", **options)


def failing(report):
    return {tensor.name for tensor in report.tensors if not tensor.ok}


def sides_of(case, trained=True):
    *makers, experts = RIGHT[case]
    tensors = model(trained, experts)
    return [{name: values.copy() for name, values in make(tensors).items()} for make in makers]


@pytest.mark.parametrize("trained", [True, False])
@pytest.mark.parametrize("case", RIGHT)
def test_a_right_conversion_passes_in_both_directions_and_by_its_map(case, trained, tmp_path):
    first, second = sides_of(case, trained)
    for actual, expected in ((first, second), (second, first)):
        report = compare(actual, expected, exact=True, save_map=tmp_path / "map")
        assert not failing(report)
        assert list(dict.fromkeys(tensor.name for tensor in report.tensors)) == list(actual)
        mapped = tolera.compare(actual, expected, exact=True, map=tmp_path / "map")
        assert mapped.ok
        assert [(own.partner, own.layout) for own in mapped.tensors] == [
            (own.partner or own.name, own.layout) for own in report.tensors
        ]


@pytest.mark.parametrize("case", RIGHT)
def test_every_tensor_of_both_sides_is_compared(case):
    first, second = sides_of(case)
    rng = np.random.default_rng(5)
    for side in (first, second):
        for name in rng.choice(list(side), 3, replace=False):
            place = rng.integers(side[name].size)
            side[name].flat[place] += 1
            assert failing(compare(side, second if side is first else first, diagnose=False)) == {name}
            assert not compare(second if side is first else first, side, diagnose=False)
            side[name].flat[place] = sides_of(case)[side is second][name].flat[place]


@pytest.mark.parametrize("case", RIGHT)
def test_a_destroyed_tensor_fails_alone(case):
    actual, expected = sides_of(case)
    name = max(
        (name for name in reversed(actual) if "proj" in name or "fc" in name), key=lambda name: actual[name].size
    )
    actual[name] = np.random.default_rng(6).standard_normal(actual[name].shape, np.float32)
    report = compare(actual, expected, diagnose=False)
    assert failing(report) == {name}


def test_rounded_parts_are_joined():
    expected = model(experts=True)
    actual = {name: values.astype(ml_dtypes.float8_e4m3fn) for name, values in stacked(gate_up(qkv(expected))).items()}
    assert compare(apart(actual), expected, max_rel_l2=0.05)


def test_parts_of_several_dtypes_are_each_judged_by_their_own():
    tensors = model()
    parts = {name: values.astype(np.float16) if "k_proj" in name else values for name, values in tensors.items()}
    assert compare(qkv(tensors), parts)
    parts["layers.1.attn.v_proj.weight"] = parts["layers.1.attn.v_proj.weight"] * np.float32(1.0002)
    assert failing(compare(qkv(tensors), parts)) == {"layers.1.attn.qkv_proj.weight"}


def test_a_row_names_its_parts_and_their_place():
    tensors = model()
    rows = {tensor.name: (tensor.partner, tensor.layout) for tensor in compare(qkv(tensors), tensors).tensors}
    parts = " + ".join(f"layers.0.attn.{part}_proj.weight" for part in "qkv")
    assert rows["layers.0.attn.qkv_proj.weight"] == (parts, "concat(0)")
    rows = {tensor.name: (tensor.partner, tensor.layout) for tensor in compare(tensors, qkv(tensors)).tensors}
    assert rows["layers.0.attn.k_proj.weight"] == ("layers.0.attn.qkv_proj.weight", "[48:64]")


AS_TEXT = sorted(range(EXPERTS), key=str)


def renumbered(tensors):
    return {
        re.sub(r"experts\.(\d+)", lambda own: f"experts.{AS_TEXT.index(int(own[1]))}", name): values
        for name, values in tensors.items()
    }


# A fault in every layer: actual, whether it has experts, the tensors that fail, and what the report says.
WRONG = {
    "K and V": (lambda m: qkv(m, order="qvk"), False, "qkv_proj", "in the order query, value, key"),
    "K before Q": (lambda m: apart(qkv(m, order="kqv")), False, "qkv_proj", "in the order key, query, value"),
    "up before gate": (lambda m: fused(m, ["up_proj", "gate_proj"], "fc1"), False, "fc1", "in the order up, gate"),
    "head by head": (lambda m: qkv(m, groups=KEY_HEADS), False, "qkv_proj", "not a known convention"),
    "experts as text": (lambda m: stacked(m, order=AS_TEXT), True, "experts", "take(0, 0:2, 10:12, 2:10)"),
    "experts renumbered": (lambda m: apart(renumbered(m)), True, r"moe\.([2-9]|1\d)\.", "by the order of the numbers"),
    "ranks": (lambda m: sharded(m, order=[1, 0]), False, r"embed|[qkv]_proj|proj.weight", "not a known convention"),
    "cut as one": (lambda m: sharded(gate_up(m)), False, "gate_up", "its name says gate and up"),
    "cut as one in four": (lambda m: sharded(gate_up(m), 4), False, "gate_up", "each rank holds its share"),
    "gate holds up": (lambda m: mixtral(m, gate="w3", up="w1"), True, "w[13]", "its name says up, but"),
    "a square is forgotten": (lambda m: transposed(m, but="o_proj"), False, "o_proj.weight", "are transposed"),
    "a reshape": (
        lambda m: apart({name: own.reshape(own.shape[::-1]) if "down" in name else own for name, own in m.items()}),
        False,
        "down",
        "after reshape(80, 48), which is not a known convention",
    ),
}


@pytest.mark.parametrize("case", WRONG)
def test_a_fault_of_every_layer_fails_is_named_and_is_not_saved(case, tmp_path):
    make, experts, names, text = WRONG[case]
    expected = model(experts=experts)
    actual = make(expected)
    report = compare(actual, expected, save_map=tmp_path / "map")
    assert failing(report) == {name for name in actual if re.search(names, name)}
    assert any(text in (tensor.departure or "") for tensor in report.tensors)
    assert not tolera.compare(actual, expected, map=tmp_path / "map")
    assert not compare(expected, actual)


def test_only_the_misplaced_parts_fail_and_any_layout_accepts_them_with_a_caveat():
    actual = model(experts=True)
    expected = stacked(actual, order=AS_TEXT)
    assert failing(compare(actual, expected)) == {name for name in actual if re.search(r"experts\.([2-9]|1\d)\.", name)}
    report = compare(actual, expected, any_layout=True)
    assert report.ok
    assert [caveat.kind for caveat in report.caveats] == ["layout"]


@pytest.mark.parametrize("lost", ["layers.1.experts.11.up_proj.weight", "layers.1.attn.k_proj.bias"])
def test_a_part_that_is_missing_fails(lost):
    parts = model(trained=False, experts=True)
    whole = stacked(gate_up(qkv(parts)))
    del parts[lost]
    assert not compare(parts, whole)
    assert not compare(whole, parts)


def without(tensors, pattern):
    return {name: values for name, values in tensors.items() if not re.search(pattern, name)}


def cut_by_rows(tensors, name):
    return sharded(tensors) | {f"rank{rank}.{name}": part for rank, part in enumerate(np.split(tensors[name], 2))}


def counted_from_one(tensors, pattern):
    return {re.sub(pattern, lambda number: str(int(number[0]) + 1), name): values for name, values in tensors.items()}


OUTPUT = "layers.1.attn.o_proj.weight"

# The values are all there. What makes the parts, what the failing names hold, and the reason.
MISPLACED = {
    "a replica": (lambda m: without(sharded(m), "rank1.layers.1.input"), "layers.1.input", "whole on 1 rank"),
    "a replica of four": (lambda m: without(sharded(m, 4), "rank2.norm"), "norm.weight", "whole on 3 ranks"),
    "a replica of a bias": (lambda m: without(sharded(m), "rank1.layers.2.attn.o_proj.bias"), "o_proj.bias", "1 rank"),
    "not cut": (lambda m: without(sharded(m), OUTPUT) | {f"rank0.{OUTPUT}": m[OUTPUT]}, OUTPUT, "whole on 1 rank"),
    "another axis": (lambda m: cut_by_rows(m, OUTPUT), OUTPUT, "cut along axis 0"),
    "a gap": (lambda m: renamed(m, ("1.experts.11", "1.experts.12")), "layers.1.experts", "leave out 11"),
    "from 1": (lambda m: counted_from_one(m, r"\d+(?=\.down)"), "down_proj", "numbered from 1"),
}


@pytest.mark.parametrize("case", MISPLACED)
def test_parts_that_a_loader_would_not_find_fail(case):
    make, blamed, reason = MISPLACED[case]
    tensors = model(experts=True)
    for sides in (make(tensors), stacked(tensors)), (stacked(tensors), make(tensors)):
        report = compare(*sides)
        assert failing(report) and all(blamed in name for name in failing(report))
        assert reason in " ".join(str(report).split())


def test_parts_may_lie_in_any_way_that_all_follow():
    tensors = model(experts=True)
    for parts in (
        without(sharded(tensors), "rank1.*(norm|o_proj.bias)"),
        without(sharded(tensors), "rank1.*o_proj.bias"),
        counted_from_one(tensors, r"(?<=experts\.)\d+"),
    ):
        assert compare(parts, stacked(tensors))


def test_a_weight_and_its_bias_may_not_change_places():
    tensors = model()
    tensors["norm.bias"] = tensors["norm.weight"][::-1] - 1
    assert compare(renamed(tensors, ("norm.bias", "shift.weight")), tensors)
    swapped = renamed(tensors, ("norm.bias", "ln.weight")) | {"ln.bias": tensors["norm.weight"]}
    del swapped["norm.weight"]
    assert failing(compare(swapped, tensors)) == {"ln.weight", "ln.bias"}


def test_a_copy_inside_a_layer_is_no_tied_weight():
    expected = model()
    actual = expected | {"layers.3.mlp.up_proj.weight": expected["layers.2.mlp.up_proj.weight"]}
    assert failing(compare(actual, expected)) == {"layers.3.mlp.up_proj.weight"}


def test_a_head_that_was_tied_by_mistake_fails():
    expected = model()
    actual = apart(expected) | {"output.weight": expected["embed_tokens.weight"]}
    expected["lm_head.weight"] = expected["embed_tokens.weight"][::-1] * 3 + 1
    assert failing(compare(actual, expected)) == {"output.weight"}


def test_a_padded_vocabulary_is_paired_and_named():
    expected = model()
    actual = apart(expected)
    actual["wte.weight"] = np.pad(actual["wte.weight"], [(0, 27), (0, 0)])
    (tensor,) = (tensor for tensor in compare(actual, expected).tensors if not tensor.ok)
    assert (tensor.partner, [pattern.kind for pattern in tensor.patterns]) == ("embed_tokens.weight", ["padded"])


def test_the_stages_of_a_pipeline_are_no_replicas():
    expected = {name: values for name, values in model(trained=False).items() if "layers" in name}
    actual = {re.sub(r"layers\.(\d)", r"stage\1:layers.0", name): values for name, values in expected.items()}
    assert compare(actual, expected)


def test_unnamed_parts_are_joined_in_the_order_of_their_names():
    parts = dict(zip("abc", np.random.default_rng(1).standard_normal((3, 20, 30)), strict=True))
    assert compare({"whole": np.hstack([parts[name] for name in "abc"])}, parts)
    assert not compare({"whole": np.hstack([parts[name] for name in "acb"])}, parts)


def test_globs_choose_parts():
    parts = model()
    whole = qkv(parts)
    whole["layers.0.attn.qkv_proj.weight"][WIDTH] = 0
    assert compare(parts, whole, skip="*.k_proj.*")
    assert [tensor.ok for tensor in compare(parts, whole, only="*.k_proj.weight").tensors] == [False, True, True]
    assert [tensor.ok for tensor in compare(whole, parts, only="*.k_proj.weight").tensors] == [False, True, True]


def test_tables_of_indices_are_no_tied_weights():
    table = np.arange(64, dtype=np.int32).reshape(8, 8) // 8
    assert "tied" not in str(tolera.compare({"a.order": table, "b.order": table}, {"a.order": table}))
    assert "tied weights?" in str(tolera.compare({"a": table / 3, "b": table / 3}, {"a": table / 3}))


@pytest.mark.parametrize(
    ("cell", "error"),
    [
        ("concat(1, 'b''s', stack('a'))", None),
        ("concat(0, 'b''s', 'a')", "the parts of concat() do not fit together"),
        ("concat(1, 'b''s', 'c')", "expected has no tensor 'c'"),
        ("concat(x, 'a')", "where an axis should be"),
        ("stack('a'", "where ',' or ')' should be"),
        ("stack(a)", "where a name in single quotes should be"),
        ("stack(" * 99, "may be nested 8 deep"),
    ],
)
def test_a_map_may_have_any_join(cell, error, tmp_path):
    (tmp_path / "map").write_text(f"# tolera map 1\nactual\texpected\tlayout\nwhole\t{cell}\t\n")
    sides = {"whole": np.array([[3.0, 1, 2]])}, {"a": np.array([1.0, 2]), "b's": np.array([[3.0]])}
    if error is None:
        assert tolera.compare(*sides, map=tmp_path / "map")
    else:
        with pytest.raises(OSError, match=f"line 3: .*{re.escape(error)}"):
            tolera.compare(*sides, map=tmp_path / "map")


def test_fused_weights_that_are_paired_by_name_get_a_hint():
    gate, up, down = np.random.default_rng(0).standard_normal((3, 8, 8))
    fused = {"mlp.gate_up_proj": np.concatenate([gate, up]), "mlp.down_proj": down}
    report = tolera.compare(fused, {"mlp.gate_proj": gate, "mlp.up_proj": up, "mlp.down_proj": down})
    assert not report.ok
    assert ["pair='content'" in hint for hint in report.to_dict()["hints"]] == [True]
