"""check_kernel: selections, kinks and codes at near ties."""

from functools import partial

import pytest
import torch
from kernel_checks import checked, planted, randn

bf16 = torch.bfloat16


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
