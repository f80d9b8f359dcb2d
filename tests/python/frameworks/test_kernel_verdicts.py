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


def last_of_ties(x, k):
    """A top-k on scores that are rounded in another way, in which the last of equal ones wins."""
    _, indices = (x.float() / 3 * 3).to(x.dtype).flip(-1).sort(dim=-1, descending=True, stable=True)
    indices = x.shape[-1] - 1 - indices[..., :k]
    return x.gather(-1, indices), indices


SELECTIONS = {
    "topk": (lambda x: last_of_ties(x, 4), lambda x: tuple(x.topk(4))),
    "start of a sort": (lambda x: last_of_ties(x, 4)[1].int(), lambda x: x.argsort(descending=True)[:, :4]),
    "values of topk": (lambda x: last_of_ties(x, 4)[0], lambda x: x.topk(4).values),
    "sort": (lambda x: last_of_ties(x, None), lambda x: x.sort(descending=True)),
    "argmax": (lambda x: last_of_ties(x, 1)[1][:, 0], lambda x: x.argmax(-1)),
    "argmax of a softmax": (
        lambda x: last_of_ties(x.softmax(-1), 1)[1],
        lambda x: x.float().log_softmax(-1).argmax(-1, True),
    ),
    "argmax by NumPy": (lambda x: last_of_ties(x, 1)[1][:, 0], lambda x: x.detach().double().numpy().argmax(-1)),
    "amax": (lambda x: planted.RowMax.apply(x, ""), lambda x: x.amax(-1)),
}


@pytest.mark.parametrize("dtype", [torch.float32, bf16])
@pytest.mark.parametrize("name", SELECTIONS)
def test_a_selection_passes_at_near_ties_and_fails_when_really_wrong(name, dtype):
    kernel, reference = SELECTIONS[name]
    x = randn(32, 50, dtype=dtype)
    x[:, 7] = x.amax(-1)
    x[::2, 7] = torch.nextafter(x[::2, 7], x.new_zeros(()))
    assert checked(kernel, reference, x.requires_grad_(), vary=["dtype", "values"]).outcome == "right"
    blind = torch.arange(50) % 4 == 3
    assert checked(lambda x: kernel(x - 99 * blind), reference, x, vary=["dtype"]).outcome == "wrong"


def test_an_index_may_not_repeat_among_ties():
    def first_match(x):
        return (x[:, None] == x.topk(4).values[..., None]).byte().argmax(-1)

    report = checked(first_match, lambda x: x.topk(4).indices, randn(8, 50), vary=["values"])
    assert "equal values" in report.when
    assert "twice in one row" in str(report)


def test_a_gradient_for_each_of_the_ties_is_wrong():
    report = checked(lambda x: planted.RowMax.apply(x, "all ties"), lambda x: x.amax(-1), randn(8, 50, grad=True))
    assert "equal values" in report.when


@pytest.mark.parametrize("dtype", [torch.float32, bf16])
def test_the_gradient_of_relu_passes_at_its_kink_and_fails_beside_it(dtype):
    def kernel(x, w, kink=0):
        # The sum is rounded in another order, and zero counts as positive.
        y = (x[:, :8] @ w[:8]) + (x[:, 8:] @ w[8:])
        return y.relu().detach() + (y - y.detach()) * (y >= kink)

    def reference(x, w):
        return (x @ w).relu()

    x, w = randn(40, 16), randn(16, 30)
    x[:10] -= (x[:10] @ w[:, 3:4]) * w[:, 3] / w[:, 3].square().sum()
    args = x.to(dtype).requires_grad_(), w.to(dtype).requires_grad_()
    assert checked(kernel, reference, *args).outcome == "right"
    assert checked(partial(kernel, kink=0.05), reference, *args, vary=["dtype"]).outcome == "wrong"


def test_experts_are_mixed_by_the_kernels_choice_at_ties():
    def mixed(select):
        def function(x, router, experts):
            weights, chosen = select((x @ router).softmax(-1))
            return (torch.einsum("td,tkdf->tkf", x, experts[chosen]) * weights[..., None]).sum(1)

        return function

    args = (randn(*shape, dtype=bf16, grad=True) / 2 for shape in ((32, 16), (16, 8), (8, 16, 12)))
    assert checked(mixed(lambda p: last_of_ties(p, 2)), mixed(lambda p: p.topk(2)), *args, vary=["dtype", "values"]).ok


def test_codes_may_differ_where_they_round_either_way_only():
    def reference(x, dtype):
        y = x / (x.float().abs().amax() / 127)
        return (y if dtype.is_floating_point else y.round()).to(dtype)

    def kernel(x, dtype, limit=127):
        y = (x.float() * (127 / x.float().abs().amax())).clamp(-limit, limit)
        return (y if dtype.is_floating_point else y.round()).to(dtype)

    for dtype in (torch.int8, torch.float8_e4m3fn):
        assert checked(kernel, reference, randn(32, 256, dtype=bf16), dtype).ok
        assert checked(partial(kernel, limit=60), reference, randn(32, 256, dtype=bf16), dtype).outcome == "wrong"
