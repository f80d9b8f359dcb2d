"""check_kernel: the kinds of arguments and results, and memory."""

import dataclasses

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from kernel_checks import checked, planted, randn

import tolera


def outcomes(report, kind):
    return {trial.outcome for trial in report.trials if trial.vary == kind}


@dataclasses.dataclass
class Pair:
    left: torch.Tensor
    right: torch.Tensor


def test_tensors_may_be_nested_or_keywords():
    def reference(items, *, pair):
        return {"sum": items[0] + items[1]["b"], "parts": (pair.left * pair.right, None, float(pair.right.sum()))}

    def kernel(items, *, pair):
        return reference([items[0], {"b": planted.as_dense(items[1]["b"])}], pair=pair)

    items, kwargs = [randn(4, 6), {"b": randn(4, 6, seed=1)}], {"pair": Pair(randn(6, grad=True), randn(6, seed=1))}
    report = checked(reference, reference, items, kwargs=kwargs)
    assert outcomes(report, "size") == {"right"}
    names = ["output['sum']", "output['parts'][0]", "output['parts'][2]", "pair.left.grad"]
    assert [tensor.name for tensor in report.tensors] == names
    assert checked(kernel, reference, items, kwargs=kwargs).when.startswith("only when items[1]['b'] is not contiguous")


def test_arguments_that_share_memory_still_do():
    def unsafe(x, out):
        for i in range(len(x)):
            out[i] = x[i] + 1

    def reference(x, out):
        out.copy_(x + 1)

    memory = randn(9)
    assert checked(unsafe, reference, memory, memory, vary=[]).ok
    assert checked(unsafe, reference, memory[1:], memory[:-1], vary=[]).ok
    assert checked(unsafe, reference, memory[:-1], memory[1:], vary=[]).outcome == "wrong"
    assert torch.equal(memory, randn(9))


def test_integers_that_are_sizes_follow_them():
    def kernel(x, count, shape, dim):
        return F.layer_norm(x.reshape(-1)[:count].view(x.shape), shape).cumsum(dim)

    def reference(x, count, shape, dim):
        return F.layer_norm(x, x.shape[-1:]).cumsum(dim)

    report = checked(kernel, reference, randn(2, 5, 12), 120, torch.Size([12]), 2, vary=["size"])
    assert outcomes(report, "size") == {"right"}


def test_indices_lengths_and_permutations_stay_valid():
    seen = []

    def reference(table, indices, order, lengths, keep):
        seen.append(sorted(order.tolist()) == list(range(len(indices))) and lengths.max() <= table.shape[1])
        return (table[indices] * (torch.arange(table.shape[1]) < lengths[:, None]) * keep[:, None])[order]

    integers = torch.tensor([19, 3, 3, 0, 11]), torch.tensor([3, 0, 4, 2, 1]), torch.tensor([8, 2, 5, 1, 8])
    report = checked(reference, reference, randn(20, 8), *integers, integers[0] > 0, vary=["size"])
    assert all(seen)
    for trial in report.trials:
        assert trial.outcome == "right" or (trial.name.endswith("-> 1") and "distinct" in trial.reason)


def test_offsets_still_end_at_the_size():
    def sums(x, offsets):
        assert offsets[0] == 0 and offsets[-1] == len(x)
        return F.pad(x.cumsum(0), (0, 0, 1, 0))[offsets].diff(dim=0)

    report = checked(sums, sums, randn(100, 16), torch.tensor([0, 13, 40, 41, 100]), vary=["size"])
    assert [trial.name for trial in report.trials if trial.outcome != "right"] == ["size 5 -> 1"]


def test_complex_values_and_their_gradients():
    z = torch.complex(randn(6, 10), randn(6, 10, seed=1)).requires_grad_()
    assert checked(lambda z: z * z, torch.square, z).ok
    assert checked(lambda z: z * z.detach(), torch.square, z).trials[0].failing == ["z.grad"]


def test_modules_are_checked_with_their_parameters_and_buffers():
    class Norm(torch.nn.BatchNorm1d):
        def forward(self, x):
            weight = self.weight if self.has_gradient else self.weight.detach()
            return F.batch_norm(x, self.running_mean, self.running_var, weight, self.bias, True, self.momentum)

    def check(has_gradient=True, momentum=0.1):
        kernel, reference = Norm(6, momentum=momentum), torch.nn.BatchNorm1d(6)
        kernel.has_gradient, kernel.num_batches_tracked = has_gradient, None
        report = checked(kernel, reference, randn(20, 6, grad=True))
        assert not reference.running_mean.any() and not kernel.running_mean.any() and kernel.weight.grad is None
        return report

    assert check().ok
    assert check(has_gradient=False).trials[0].failing == ["self.weight.grad"]
    assert "self.running_mean" in check(momentum=0.2).trials[0].failing


def test_a_module_among_the_arguments_has_its_gradients_checked_and_never_changes():
    def reference(x, layers):
        return layers(x)

    def kernel(x, layers):
        return layers[1](F.linear(x, layers[0].weight.detach(), layers[0].bias))

    torch.manual_seed(0)
    layers = torch.nn.Sequential(torch.nn.Linear(6, 5), torch.nn.BatchNorm1d(5))
    assert checked(reference, reference, randn(20, 6), layers).ok
    assert checked(kernel, reference, randn(20, 6), layers, vary=[]).trials[0].failing == ["layers.0.weight.grad"]
    assert not layers[1].running_mean.any() and layers[1].num_batches_tracked == 0


def test_arrays_and_generators_among_the_arguments_never_change():
    def function(x, counts, generator):
        counts += 1
        return x * float(counts[0]) + torch.randint(9, x.shape, generator=generator)

    counts, generator = np.ones(2), torch.Generator().manual_seed(1)
    assert checked(function, function, randn(8), counts, generator).ok
    assert counts.tolist() == [1, 1]
    assert torch.equal(generator.get_state(), torch.Generator().manual_seed(1).get_state())


def test_a_compiled_kernel_stays_compiled():
    def backend(graph, _inputs):
        return lambda *args: [each + (len(each) == 1) for each in graph(*args)]

    kernel = torch.compile(lambda x: torch.zeros_like(x) + x.sin(), backend=backend, dynamic=False)
    assert checked(kernel, torch.sin, randn(6, 8), vary=["layout", "size"]).when == "only when x.shape[0] is 1"


def test_casts_and_constants_inside_the_reference_leave_the_truth_in_f64():
    weight = randn(64)

    def reference(x):
        return (x.float() * weight + torch.arange(64) / 7).softmax(-1, dtype=torch.float32).to(x.dtype)

    x = randn(8, 64, dtype=torch.float64)
    truth = (x * weight.double() + torch.arange(64).double() / 7).softmax(-1)
    assert checked(lambda x: truth, reference, x, vary=[]).errors[0].rel_l2 < 1e-15
    assert torch.get_default_dtype() is torch.float32


def test_an_input_may_change_only_if_the_reference_changes_it_or_it_is_scratch():
    x = randn(4, 8)
    assert "changed x" in str(checked(lambda x: x.exp_(), lambda x: x.exp(), x))
    assert checked(lambda x: x.exp_(), lambda x: x.exp(), x, scratch=[0]).ok
    assert checked(lambda x: x.exp_(), lambda x: x.exp(), kwargs={"x": x}, scratch=["x"]).ok
    assert checked(lambda x: x.exp_(), lambda x: x.copy_(x.exp()), x).ok
    assert checked(lambda x: x.exp(), lambda x: x.exp_(), x).trials[0].failing == ["x"]
    assert torch.equal(x, randn(4, 8))


@pytest.mark.parametrize("dtype", [torch.float32, torch.int32])
def test_an_out_is_poisoned_even_if_it_holds_the_answer(dtype):
    def reference(x, y, out):
        return torch.add(x, y, out=out)

    x = (randn(64) * 9).to(dtype)
    assert checked(planted.add_into, reference, x, x + 1, 2 * x + 1).ok
    assert "never wrote" in str(checked(lambda x, y, out: None, reference, x, x + 1, 2 * x + 1))


def test_reads_and_writes_out_of_bounds_are_found():
    def reads(x):
        return torch.fmax(x.max(), planted.beyond(x, 1)[0])

    def writes(x, own):
        out = torch.empty_like(x).copy_(x)
        planted.beyond(out if own else x, 1).zero_()
        return out

    assert "reads memory outside its arguments" in str(checked(reads, torch.max, randn(8), vary=[]))
    assert "wrote past the end of x" in str(checked(writes, lambda x, own: x + 0, randn(8), False, vary=[]))
    assert "that it allocated" in str(checked(writes, lambda x, own: x + 0, randn(8), True, vary=[]))


def test_a_missing_gradient_is_wrong_unless_it_is_of_a_second_output():
    x = randn(4, 8, grad=True)
    assert "has no gradient" in str(checked(lambda x: x.detach().exp(), torch.exp, x))
    report = checked(lambda x: (x.exp(), x.detach().sum(1)), lambda x: (x.exp(), x.sum(1)), x)
    assert report.ok and [each.kind for each in report.caveats] == ["no_gradient"]


def test_overwriting_the_upstream_gradient_is_a_caveat():
    class Doubled(torch.autograd.Function):
        forward = staticmethod(lambda ctx, x: 2 * x)
        backward = staticmethod(lambda ctx, upstream: upstream.mul_(2))

    with pytest.warns(tolera.WeakPassWarning, match="overwrites the upstream gradient"):
        tolera.check_kernel(Doubled.apply, lambda x: 2 * x, randn(4, 8, grad=True))


def test_an_exception_is_the_callers_on_the_given_inputs_only():
    def dense_only(x):
        if not x.is_contiguous():
            raise RuntimeError("x must be contiguous")
        return x.exp()

    report = checked(dense_only, lambda x: x.view(-1, 2).exp().view_as(x), randn(3, 8))
    assert report.ok and "refused" in outcomes(report, "layout") and "skipped" in outcomes(report, "size")
    assert "x must be contiguous" in str(report)
    with pytest.raises(RuntimeError, match="x must be contiguous"):
        tolera.check_kernel(dense_only, torch.exp, randn(3, 8).T)
