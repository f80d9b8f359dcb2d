"""Models that GPTQ, AWQ or SmoothQuant have changed. The methods are written here in NumPy."""

from functools import partial

import numpy as np
import pytest
import quantisers as q
from quantisers import BF16, save_checkpoint, save_safetensors

import tolera

WIDTH, INNER, HEAD = 128, 256, 16
INT4 = partial(q.compressed_packed, symmetric=False)
INT8 = partial(q.compressed_int8, block=(1, None))

# A block's tensors, and for each set of factors the tensor that is divided by them and those that read its output.
LLAMA = (
    {"norm1": (WIDTH,), "norm2": (WIDTH,), "attn.q_proj": (WIDTH, WIDTH), "attn.k_proj": (32, WIDTH)}
    | {"attn.v_proj": (32, WIDTH), "attn.o_proj": (WIDTH, WIDTH), "mlp.gate_proj": (INNER, WIDTH)}
    | {"mlp.up_proj": (INNER, WIDTH), "mlp.down_proj": (WIDTH, INNER)},
    {"norm1": ["attn.q_proj", "attn.k_proj", "attn.v_proj"], "attn.v_proj": ["attn.o_proj"]}
    | {"norm2": ["mlp.gate_proj", "mlp.up_proj"], "mlp.up_proj": ["mlp.down_proj"]},
)
FUSED = (
    {"ln_1": (WIDTH,), "ln_2": (WIDTH,), "attn.c_attn": (3 * WIDTH, WIDTH), "attn.c_proj": (WIDTH, WIDTH)}
    | {"fc1": (INNER, WIDTH), "fc2": (WIDTH, INNER)},
    {"ln_1": ["attn.c_attn"], "attn.c_attn": ["attn.c_proj"], "ln_2": ["fc1"], "fc1": ["fc2"]},
)
EXPERTS = (
    {"norm": (WIDTH,), "moe.router": (3, WIDTH)}
    | {f"moe.experts.{e}.w{i}": (WIDTH, 64) if i == 2 else (64, WIDTH) for e in range(3) for i in (1, 2, 3)},
    {"norm": ["moe.router", *(f"moe.experts.{e}.w{i}" for e in range(3) for i in (1, 3))]}
    | {f"moe.experts.{e}.w3": [f"moe.experts.{e}.w2"] for e in range(3)},
)
STACKED = (
    {"norm": (WIDTH,), "moe.gate_up": (3, 128, WIDTH), "moe.down": (3, WIDTH, 64)},
    {"norm": ["moe.gate_up"], "moe.gate_up": ["moe.down"]},
)


def model_of(architecture, offset=0, has_biases=False, layers=2):
    random, model = np.random.default_rng(0), {}
    for layer in range(layers):
        for module, shape in architecture[0].items():
            values = random.uniform(0.3, 2, shape) - offset if len(shape) == 1 else 0.05 * random.standard_t(5, shape)
            model[f"layers.{layer}.{module}.weight"] = values
            if has_biases:
                model[f"layers.{layer}.{module}.bias"] = 0.1 * random.standard_normal(shape[0])
    return {name: values.astype(BF16) for name, values in model.items()}


def smoothed(model, architecture, offset=0, spread=0.5, omitted=()):
    """It computes the same, unless the factors are `omitted` from some tensor."""
    random, result = np.random.default_rng(1), {name: values.astype("f8") for name, values in model.items()}

    def change(name, function):
        if name in result and name not in omitted:
            result[name] = function(result[name]).astype(BF16).astype("f8")

    for layer in sorted({name.split(".")[1] for name in model}):
        for source, readers in architecture[1].items():
            shape, width = architecture[0][source], architecture[0][readers[0]][-1]
            rows = shape[0] if len(shape) == 1 else shape[-2]
            factors = np.exp(spread * random.standard_normal((*shape[:-2], min(rows, width))))
            factors[..., 3] *= 1 + 10 * spread
            factors /= np.sqrt(factors.max(-1, keepdims=True) * factors.min(-1, keepdims=True))
            divisors = np.concatenate([np.ones((*shape[:-2], max(rows - width, 0))), factors], -1)
            if len(shape) == 1:
                change(f"layers.{layer}.{source}.weight", lambda w, d=divisors: (w + offset) / d - offset)
            else:
                change(f"layers.{layer}.{source}.weight", lambda w, d=divisors: w / d[..., None])
            change(f"layers.{layer}.{source}.bias", lambda b, d=divisors: b / d)
            if rows < width:
                factors = factors.reshape(-1, HEAD).repeat(width // rows, 0).ravel()
            for reader in readers:
                change(f"layers.{layer}.{reader}.weight", lambda w, f=factors: w * f[..., None, :])
    return result


def gptq(weight, group=32):
    """Each column's error is made up for in the later ones, for inputs that are correlated."""
    random, width = np.random.default_rng(2), weight.shape[1]
    inputs = (
        random.standard_normal((512, width))
        + random.standard_normal((512, 48)) @ random.standard_normal((48, width)) / 2
    )
    hessian = inputs.T @ inputs
    upper = np.linalg.cholesky(np.linalg.inv(hessian + 0.01 * np.diag(hessian).mean() * np.eye(width))).T
    stored, rest, codes = q.compressed_packed(weight, group=group), weight.copy(), np.zeros(weight.shape)
    steps = stored.parts["weight_scale"].astype("f8").repeat(group, 1)
    for k in range(width):
        codes[:, k] = np.clip(np.round(rest[:, k] / steps[:, k]), -8, 7)
        rest[:, k:] -= np.outer((rest[:, k] - codes[:, k] * steps[:, k]) / upper[k, k], upper[k, k:])
    stored.parts["weight_packed"] = q.pack(codes + 8, 4, "i4")
    return stored


@pytest.fixture
def judge(tmp_path):
    def compare(changed, model, quantise=INT4, spoil=lambda tensors: None, swapped=False, **options):
        tensors = {}
        for name, values in changed.items():
            if values.ndim == 1 or "router" in name:
                tensors[name] = values.astype(BF16)
                continue
            stored = quantise(values.astype("f8"))
            tensors |= {name.removesuffix("weight") + ending: part for ending, part in stored.parts.items()}
        spoil(tensors)
        folder = save_checkpoint(tmp_path / "model", {}, stored.config)
        save_safetensors(folder / "model.safetensors", tensors)
        original = save_safetensors(tmp_path / "original.safetensors", model)
        return tolera.diff(*((original, folder) if swapped else (folder, original)), strict=True, **options)

    return compare


def failing(report):
    return {tensor.name.removeprefix("layers.1.").removesuffix(".weight") for tensor in report.tensors if not tensor.ok}


@pytest.mark.parametrize(
    "quantise", [INT4, INT8, partial(q.compressed_fp8, block=(1, None))], ids=["int4", "int8", "fp8"]
)
@pytest.mark.parametrize("spread", [0.03, 0.7])
@pytest.mark.parametrize(
    ("architecture", "offset", "has_biases"),
    [
        (LLAMA, 0, False),
        (LLAMA, 1, False),
        (LLAMA, 0, True),
        (FUSED, 0, True),
        (EXPERTS, 0, False),
        (STACKED, 0, False),
    ],
    ids=["llama", "gemma", "qwen", "fused", "experts", "stacked"],
)
def test_factors_that_are_undone_pass(architecture, offset, has_biases, spread, quantise, judge):
    model = model_of(architecture, offset, has_biases)
    report = judge(smoothed(model, architecture, offset, spread), model, quantise)
    assert report.ok, report
    assert "as after AWQ" in str(report) and "as after GPTQ" not in str(report)


def test_the_original_may_be_on_either_side(judge):
    model = model_of(LLAMA)
    assert judge(smoothed(model, LLAMA), model, swapped=True).ok


@pytest.mark.parametrize("spread", [0.12, 0.5])
@pytest.mark.parametrize(
    ("architecture", "omitted", "blamed"),
    [
        (LLAMA, "norm1.weight", {"attn.q_proj", "attn.k_proj", "attn.v_proj", "norm1.bias"}),
        (LLAMA, "norm1.bias", {"norm1.bias"}),
        (LLAMA, "attn.q_proj.weight", {"attn.q_proj"}),
        (LLAMA, "attn.k_proj.weight", {"attn.k_proj"}),
        (LLAMA, "attn.v_proj.bias", {"attn.v_proj.bias"}),
        (LLAMA, "mlp.down_proj.weight", {"mlp.up_proj", "mlp.up_proj.bias"}),
        (FUSED, "fc1.weight", {"ln_2", "ln_2.bias", "fc1.bias", "fc2"}),
        (EXPERTS, "moe.router.weight", {"moe.router"}),
        (EXPERTS, "moe.experts.1.w1.weight", {"moe.experts.1.w1"}),
    ],
)
def test_factors_that_nothing_undoes_fail(architecture, omitted, blamed, spread, judge):
    model = model_of(architecture, has_biases=True)
    report = judge(smoothed(model, architecture, spread=spread, omitted=[f"layers.1.{omitted}"]), model)
    assert failing(report) == blamed


@pytest.mark.parametrize("quantise", [INT4, gptq])
def test_mild_factors_everywhere_are_not_taken_for_moved_values(quantise, judge):
    model = model_of(FUSED)
    architecture = FUSED[0], {"ln_1": ["attn.c_attn"], "ln_2": ["fc1"]}
    report = judge(
        smoothed(model, architecture, spread=0.12, omitted=[n for n in model if "ln_" in n]), model, quantise
    )
    assert {"attn.c_attn", "fc1"} <= failing(report)
    assert "no norm or layer before it undoes them" in " ".join(str(report).split())


def test_a_gate_cannot_undo_factors(judge):
    model = model_of(LLAMA, layers=1)
    report = judge(smoothed(model, (LLAMA[0], {"mlp.gate_proj": ["mlp.down_proj"]})), model)
    assert failing(report) == {"layers.0.mlp.gate_proj", "layers.0.mlp.down_proj"}


def test_an_embedding_reads_no_norm(judge):
    architecture = {"norm": (WIDTH,), "embed_tokens": (INNER, WIDTH)}, {"norm": ["embed_tokens"]}
    model = model_of(architecture)
    assert {"norm", "embed_tokens"} <= failing(judge(smoothed(model, architecture), model))


def test_a_model_that_is_not_quantised_gets_no_allowance():
    model = model_of(LLAMA)
    assert not tolera.compare({name: values.astype(BF16) for name, values in smoothed(model, LLAMA).items()}, model).ok


def test_moved_values_pass_and_the_report_says_so(judge):
    model = model_of(LLAMA)
    report = judge(model, model, gptq)
    assert report.ok and "as after GPTQ" in str(report) and "as after AWQ" not in str(report)
    assert judge(smoothed(model, LLAMA), model, gptq).ok


@pytest.mark.parametrize(("order", "sign", "ok"), [([6, 5], 1, False), ([5, 6], -1, False), ([5, 6], 0, True)])
def test_moved_values_excuse_no_column_but_a_cleared_one(order, sign, ok, judge):
    model, name = model_of(LLAMA), "layers.1.mlp.down_proj.weight"
    changed = model[name].copy()
    changed[:, [5, 6]] = changed[:, order] * np.array([sign, 1], BF16)
    report = judge(model | {name: changed}, model, gptq)
    assert failing(report) == (set() if ok else {"mlp.down_proj"})
    assert ("column 5 is unrelated" in " ".join(str(report).split())) != ok


def test_columns_that_are_lost_in_rounding_are_not_unrelated(judge):
    model = model_of(LLAMA)
    for values in model.values():
        values *= np.geomspace(0.01, 1, values.shape[-1]).astype(BF16)[np.arange(values.shape[-1]) * 37 % WIDTH]
    assert judge(model, model, gptq).ok


def test_each_replica_of_a_norm_has_its_factors(judge):
    model = model_of(LLAMA)
    shards = {
        f"rank{rank}.{name}": values if values.ndim == 1 else np.split(values, 2)[rank]
        for rank in (0, 1)
        for name, values in model.items()
    }
    changed = smoothed(model, LLAMA, spread=0.2)
    report = judge(changed, shards, pair="content")
    assert report.ok, report
    shards["rank1.layers.1.norm2.weight"] = model["layers.1.norm2.weight"] * BF16(1.1)
    assert "norm2" in failing(judge(changed, shards, pair="content"))


def scale_one_group(factor):
    def spoil(tensors, name):
        tensors[name + "_scale"][9, 2] *= factor

    return spoil


def drop_scales(tensors, name):
    tensors[name + "_scale"][:] = 1


def double_scales(tensors, name):
    tensors[name + "_scale"][:] *= 2


def swap_nibbles(tensors, name):
    codes = tensors[name + "_packed"].view("u1")
    codes[:] = codes << 4 | codes >> 4


def lower_codes(tensors, name):
    codes = tensors[name + "_packed"].view("u1")
    codes[:] = np.maximum(codes & 15, 1) - 1 | np.maximum(codes >> 4, 1) - 1 << 4


def swap_rows(tensors, name):
    for part in (tensors[name + "_packed"], tensors[name + "_scale"]):
        part[[4, 5]] = part[[5, 4]]


FAULTS = {"doubled": scale_one_group(2), "lost": scale_one_group(0), "inverted": scale_one_group(1000)}
FAULTS |= {fault.__name__: fault for fault in (drop_scales, double_scales, swap_nibbles, lower_codes, swap_rows)}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("method", ["gptq", "awq"])
def test_calibration_excuses_no_fault(method, fault, judge):
    model = model_of(LLAMA)
    changed, quantise = (model, gptq) if method == "gptq" else (smoothed(model, LLAMA), q.compressed_packed)
    for modules in (["attn.k_proj", "mlp.up_proj"], ["attn.q_proj", "mlp.down_proj"]):

        def spoil(tensors, modules=modules):
            for module in modules:
                FAULTS[fault](tensors, f"layers.1.{module}.weight")

        assert failing(judge(changed, model, quantise, spoil)) == set(modules)


@pytest.mark.parametrize("factor", [0, 2.5, -1, np.nan])
def test_a_wrong_entry_of_a_norm_is_blamed_on_the_norm(factor, judge):
    def spoil(tensors):
        tensors["layers.1.norm2.weight"][17] *= factor

    model = model_of(LLAMA)
    # A wrong sign may hide who reads the norm, and they then fail with it.
    readers = {"mlp.gate_proj", "mlp.up_proj"} if factor < 0 else set()
    assert failing(judge(smoothed(model, LLAMA), model, spoil=spoil)) - readers == {"norm2"}


@pytest.mark.parametrize(("rows", "ok"), [([7], True), (range(0, INNER, 8), False)])
def test_gptq_may_give_up_a_few_rows(rows, ok, judge):
    def spoil(tensors):
        pushed = 15 * np.random.default_rng(3).integers(0, 2, (len(rows), WIDTH))
        tensors["layers.1.mlp.up_proj.weight_packed"][list(rows)] = q.pack(pushed, 4, "i4")

    model = model_of(LLAMA)
    assert judge(model, model, gptq, spoil).ok == ok


def test_an_adapter_merged_into_some_weights_is_no_calibration(judge):
    model, random = model_of(LLAMA), np.random.default_rng(4)
    merged = {
        name: values + 0.003 * random.standard_normal((len(values), 8)) @ random.standard_normal((8, WIDTH))
        for name, values in model.items()
        if "q_proj" in name or "v_proj" in name
    }
    report = judge(model | merged, model)
    assert {tensor.name for tensor in report.tensors if not tensor.ok} == set(merged)
