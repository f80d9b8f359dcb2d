"""check_kernel: which kernels are right, imprecise or wrong, and what it says of when."""

from functools import partial

import pytest
import torch
import torch.nn.functional as F
from kernel_checks import checked, planted, randn

bf16, f16 = torch.bfloat16, torch.float16


def rms_norm(bug, **options):
    args = randn(16, 256, dtype=bf16, grad=True), torch.ones(256, dtype=bf16, requires_grad=True)
    return checked(lambda x, w: planted.RmsNorm.apply(x, w, bug), planted.rms_norm_reference, *args, **options)


def test_a_right_kernel_passes_each_kind_of_trial():
    report = rms_norm("")
    assert {trial.outcome for trial in report.trials} == {"right"}
    assert {trial.vary for trial in report.trials} == {"given", "dtype", "layout", "size", "values"}
    assert [error.name for error in report.errors] == ["output", "x.grad", "w.grad"]
    assert report.errors[0].times_rounding == pytest.approx(1, rel=0.2)


@pytest.mark.parametrize(
    ("bug", "when"),
    [
        ("epsilon", "when the values are small"),
        ("one less", "on the given inputs"),
        ("uniform upstream", "on the given inputs, and only when the upstream gradient is not uniform"),
        ("upstream strides", "only when the upstream gradient is not contiguous"),
        ("no weight", "only when w has other values than the given ones"),
        ("first rows", "only when x.shape[0] is over 64"),
        ("destroys in backward", "on the given inputs"),
    ],
)
def test_a_planted_bug_is_found_and_repeated(bug, when):
    report = rms_norm(bug)
    assert report.outcome == "wrong"
    assert when in report.when
    assert report.smallest.shapes["x"][1] < 256
    assert rms_norm(bug, vary=[report.smallest.name]).outcome == "wrong"
    assert rms_norm("", vary=[report.smallest.name]).outcome == "right"


@pytest.mark.parametrize(
    ("is_faulty", "rule"),
    [
        (lambda n: n % 2, "is odd"),
        (lambda n: n % 16, "is no multiple of 16"),
        (lambda n: n % 128, "is no multiple of 128"),
        (lambda n: n.bit_count() > 1, "is no power of two"),
        (lambda n: n > 32768, "is over 32768"),
        (lambda n: n > 32 and n % 32, "is over 32 and no multiple of it"),
        (lambda n: n == 1, "is 1"),
        (lambda n: n % 16 or n > 1024, "is no multiple of 16 or is over 1024"),
    ],
)
def test_the_rule_of_the_failing_sizes_is_named(is_faulty, rule):
    report = checked(lambda x: x + bool(is_faulty(x.shape[1])), lambda x: x + 0, randn(3, 128), vary=["size"])
    assert report.when == f"only when x.shape[1] {rule}"


def test_no_rule_is_claimed_where_none_fits():
    report = checked(lambda x: x + (x.shape[1] % 5 == 2), lambda x: x + 0, randn(3, 128), vary=["size"])
    assert report.when == "when x.shape[1] changes from 128"
    report = checked(lambda x: x + (x.shape[1] < 16), lambda x: x + 0, randn(3, 128), vary=["size"])
    assert report.when == "when x.shape[1] is under 16"


def test_a_limit_on_a_product_of_sizes_is_not_blamed_on_one_of_them():
    report = checked(lambda x: x + (len(x.flatten(0, 1)) > 128), lambda x: x + 0, randn(2, 8, 64), vary=["size"])
    assert report.when == "only when x.shape[0] * x.shape[1] is over 128"


def test_a_batch_of_one_grows_unless_it_may_be_there_to_broadcast():
    assert checked(lambda x: x[:1].exp().expand_as(x), torch.exp, randn(1, 4, 8)).outcome == "wrong"
    assert checked(lambda x, w: x * w[0, 0], torch.mul, randn(1, 4, 8), randn(1, 1, 8)).ok
    assert checked(lambda x, batch: x[:batch].exp(), lambda x, batch: x.exp(), randn(1, 4, 8), 1).ok


@pytest.mark.parametrize(
    ("reference", "neutral"),
    [
        (torch.add, torch.zeros(8)),
        (torch.mul, torch.tensor(1.0)),
        (lambda x, mask: x.where(mask, 0), torch.ones(4, 8, dtype=torch.bool)),
        (lambda x, mask: x.masked_fill(mask, 0), torch.zeros(8, dtype=torch.bool)),
    ],
)
def test_a_neutral_argument_that_the_kernel_ignores_is_found(reference, neutral):
    assert checked(reference, reference, randn(4, 8), neutral, vary=["values"]).ok
    report = checked(lambda x, other: x + 0, reference, randn(4, 8), neutral, vary=["values"])
    assert report.when == "only when other has other values than the given ones"


def test_zeros_that_only_the_kernel_reads_stay_zero():
    assert checked(torch.add, lambda x, start: x + 0, randn(4, 8), torch.zeros(8), vary=["values"]).ok


@pytest.mark.parametrize("dtype", [torch.float32, bf16])
@pytest.mark.parametrize("fill", [None, -1e4, -1e9])
def test_what_fills_a_mask_hides_no_fault(fill, dtype):
    def reference(x, mask):
        return (2 * x).masked_fill(mask, fill or torch.finfo(x.dtype).min)

    args = randn(16, 64, dtype=dtype), randn(16, 64, seed=1) > -0.5
    report = checked(reference, reference, *args, vary=["dtype"])
    assert report.ok and not report.caveats
    for kernel in (lambda x, mask: reference(1.1 * x, mask), lambda x, mask: 2 * x):
        assert checked(kernel, reference, *args, vary=["dtype"]).trials[0].outcome == "wrong"


@pytest.mark.parametrize("seed", range(6))
def test_a_gradient_that_cancels_to_zero_may_hold_other_noise(seed):
    def kernel(x, bias, leak=0):
        y = x + bias
        return (y - y.mean(0)) / (y.var(0, correction=0) + 1e-5).sqrt() + leak * (bias - bias.detach())

    def reference(x, bias):
        return F.batch_norm(x + bias, None, None, training=True)

    args = randn(20, 4, seed=seed), randn(4, grad=True)
    report = checked(kernel, reference, *args, vary=[])
    assert report.ok and report.errors[1].rel_l2 is None
    assert checked(partial(kernel, leak=1e-3), reference, *args, vary=[]).outcome == "wrong"


def test_steps_that_the_reference_misses_excuse_no_other_element():
    def kernel(x, error=0):
        return ((x.float() * 3.3).floor() + error * (torch.arange(256) == 255)).to(x.dtype)

    args = lambda x: (x * 3.3).floor(), randn(64, 256, dtype=bf16)
    assert checked(kernel, *args, vary=[]).ok
    assert checked(partial(kernel, error=1), *args, vary=[]).outcome == "wrong"


@pytest.mark.parametrize("seed", range(4))
def test_a_single_tie_may_share_its_gradient(seed):
    x = randn(40, 2, seed=seed)
    x[seed, 0] = x[seed, 1]
    assert checked(lambda x: x.amax(1), lambda x: x.max(1).values, x.requires_grad_(), vary=[]).ok


def test_a_rule_is_also_found_if_the_given_size_fails():
    report = checked(lambda x: x + bool(x.shape[1] % 64), lambda x: x + 0, randn(3, 200))
    assert report.when == "on the given inputs, and only when x.shape[1] is no multiple of 64"


def test_a_kernel_that_wants_equal_strides_is_tried_with_them():
    def add(x, y):
        assert x.stride() == y.stride()
        return planted.as_dense(x) + planted.as_dense(y)

    report = checked(add, torch.add, randn(4, 8), randn(4, 8, seed=1), vary=["layout"])
    assert report.when == "only when an argument is not contiguous (transposed, strided)"


def test_large_inputs_are_varied_at_a_smaller_size():
    sizes = []

    def kernel(x):
        sizes.append(x.numel())
        return planted.as_dense(x) * 2

    report = checked(kernel, lambda x: x * 2, randn(1024, 512))
    assert report.when.startswith("only when x is not contiguous")
    assert sum(sizes) < 10 * 1024 * 512


def test_the_long_row_is_capped_for_a_quadratic_reference():
    lengths = []

    def reference(x):
        lengths.append(len(x))
        return (x[:, None] * x).tanh().sum(1)

    assert checked(reference, reference, randn(40), vary=["size"]).ok
    assert 256 < max(lengths) < 2000


def test_a_sum_in_16_bits_is_imprecise_and_slack_accepts_it():
    def running_sum(x):
        return sum(x.unbind(0))

    x = randn(300, 40, dtype=bf16)
    report = checked(running_sum, lambda x: x.sum(0), x, vary=["dtype"])
    assert report.outcome == "imprecise"
    assert report.errors[0].times_reference > 4
    slack = int(report.to_dict()["hints"][0].split("slack=")[1].split()[0])
    assert checked(running_sum, lambda x: x.sum(0), x, vary=["dtype"], slack=slack).ok


def test_slack_excuses_no_other_formula():
    assert checked(partial(F.gelu, approximate="tanh"), F.gelu, randn(16, 64), slack=1e4).outcome == "wrong"


@pytest.mark.parametrize("make", [randn, lambda *shape: randn(*shape).abs()])
def test_a_product_in_tf32_is_imprecise_not_wrong(make):
    def product(a, b):
        return torch.matmul(*((each.view(torch.int32) & -8192).view(torch.float32) for each in (a, b)))

    assert checked(product, torch.matmul, make(24, 96), make(96, 40)).outcome == "imprecise"


def test_a_kernel_that_refuses_f32_is_judged_in_its_own_dtype():
    def kernel(x, factor=1):
        assert x.dtype is bf16
        return (x.float().softmax(-1) * factor).to(bf16)

    x = randn(16, 64, dtype=bf16)
    report = checked(kernel, lambda x: x.softmax(-1), x)
    assert report.ok
    assert [trial.name for trial in report.trials if trial.outcome == "refused"] == ["in f32"]
    assert "judged in 16 bits" in report.caveats[0].text
    assert checked(partial(kernel, factor=1.03), lambda x: x.softmax(-1), x).outcome == "wrong"


def test_an_overflow_of_f16_alone_is_found():
    report = checked(
        lambda x: (x * x).sum(-1).sqrt(), lambda x: x.float().norm(dim=-1).to(x.dtype), randn(8, 16, dtype=f16)
    )
    assert report.when == "only when there are large values in x; in f16, but not in f32"


def test_a_narrower_result_and_another_shape_are_wrong():
    assert "output is bf16, where the reference's is f32" in str(
        checked(lambda x: x.bfloat16(), lambda x: x + 0, randn(8))
    )
    assert checked(lambda x: x.sum(0), lambda x: x.sum(1), randn(4, 8, grad=True)).tensors[0].status == "shape"
    assert checked(lambda x: x.squeeze(), lambda x: x + 0, randn(4, 8)).when.startswith("only when x.shape[1] is 1")


def test_special_values_are_tried_on_request():
    def relu(x):
        return torch.where(x > 0, x, 0)

    assert checked(relu, torch.relu, randn(4, 8)).ok
    assert checked(relu, torch.relu, randn(4, 8), vary=["special"]).when == "only when there is a NaN"
    assert checked(torch.relu, torch.relu, randn(4, 8), vary=["special"]).ok


def test_two_runs_may_differ_within_the_noise_only():
    def drifting(step):
        calls = iter(range(1000))
        return lambda x: x * (1 + step * (next(calls) % 2))

    assert [each.kind for each in checked(drifting(2e-7), lambda x: x + 0, randn(8, 8)).caveats] == ["nondeterministic"]
    assert "from run to run" in checked(drifting(0.1), lambda x: x + 0, randn(8, 8)).when


def test_a_table_that_holds_each_value_twice_keeps_that_form():
    cos = randn(5, 8).repeat(1, 2)
    report = checked(
        lambda x, cos: x * cos[:, : x.shape[1] // 2].repeat(1, 2), lambda x, cos: x * cos, randn(5, 16), cos
    )
    assert report.ok


@pytest.mark.parametrize("dtype", [bf16, f16])
@pytest.mark.parametrize("function", [partial(F.softmax, dim=-1), torch.sigmoid, torch.cos])
def test_a_result_that_is_only_rounded_is_imprecise_also_where_it_is_nearly_constant(function, dtype):
    report = checked(lambda x: function(x).to(dtype).float(), function, randn(8, 64), vary=["values"])
    assert report.outcome == "imprecise"


def test_a_kernels_own_noise_excuses_no_larger_fault():
    def kernel(x):
        return (x.softmax(-1) * (1.012 if x.abs().max() < 0.5 else 1)).to(f16).float()

    report = checked(kernel, partial(F.softmax, dim=-1), randn(8, 64), vary=["values"])
    assert report.outcome == "wrong"
    # The given inputs fail too, so the fault may be there as well.
    assert report.when == "when the values are small"
