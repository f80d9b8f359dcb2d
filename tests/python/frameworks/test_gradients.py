"""compare_models(..., backward=True)."""

import copy

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.checkpoint import checkpoint

import tolera

IDS = torch.randint(50, (2, 16), generator=torch.Generator().manual_seed(0))
X = torch.randn(32, 32, generator=torch.Generator().manual_seed(0))


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(1)


class Scaled(torch.autograd.Function):
    """Right on the way forward, and off by a factor on the way back."""

    @staticmethod
    def forward(context, x, factor):
        context.factor = factor
        return x.clone()

    @staticmethod
    def backward(context, gradient):
        return gradient * context.factor, None


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v = (nn.Linear(32, 32) for _ in range(3))
        self.attend = F.scaled_dot_product_attention

    def forward(self, x):
        return self.attend(self.q(x), self.k(x), self.v(x))


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.attention, self.drop = nn.LayerNorm(32), Attention(), nn.Dropout(0.1)
        self.up, self.act, self.down = nn.Linear(32, 64), nn.SiLU(inplace=True), nn.Linear(64, 32)

    def forward(self, x):
        x = x + self.drop(self.attention(self.norm(x)))
        h = self.up(x)
        self.act(h)  # only what it writes to its argument is used
        return x + self.down(h)


class Model(nn.Module):
    """The first block runs again at the end, and the head has the embedding's weight."""

    def __init__(self, **checkpoints):
        super().__init__()
        self.embed, self.head = nn.Embedding(50, 32), nn.Linear(32, 50)
        self.blocks, self.checkpoints = nn.ModuleList([Block(), Block()]), checkpoints
        self.head.weight = self.embed.weight

    def forward(self, ids):
        x = self.embed(ids)
        for block in (*self.blocks, self.blocks[0]):
            x = checkpoint(block, x, **self.checkpoints) if self.checkpoints and x.requires_grad else block(x)
        return self.head(x)


def mlp():
    return nn.Sequential(nn.Linear(32, 64), nn.Tanh(), nn.Linear(64, 32))


def checked(port, reference, *args, **options):
    return tolera.compare_models(port, reference, args, backward=True, **options)


def failures(report):
    return [tensor.name for tensor in report.tensors if not tensor.ok]


def pair_of(reference, dtype=torch.bfloat16):
    return copy.deepcopy(reference).to(dtype), reference


@pytest.mark.parametrize("checkpoints", [{}, {"use_reentrant": False}, {"use_reentrant": True}])
@pytest.mark.parametrize("dtypes", [(torch.bfloat16, torch.float32), (torch.float32, torch.float64)])
def test_a_clean_port_passes(dtypes, checkpoints):
    report = checked(*pair_of(Model(**checkpoints).to(dtypes[1]), dtypes[0]), IDS, strict=True)
    assert report, str(report)
    wanted = {"blocks.0.act#2 (gradient of input)", "blocks.1.norm (gradient of bias)", "embed (gradient of weight)"}
    assert wanted <= {tensor.name for tensor in report.tensors}
    assert "covers the forward pass" not in str(report)


def spoil(module, kind):
    forward = module.forward
    if kind == "input":
        module.forward = lambda x: (
            x.copy_(forward(Scaled.apply(x, 1.1))) if hasattr(module, "inplace") else forward(Scaled.apply(x, 1.1))
        )
    elif kind == "weight":
        module.forward = lambda x: F.layer_norm(x, (32,), Scaled.apply(module.weight, 1.1), module.bias)
    else:
        module.attend = lambda q, k, v: F.scaled_dot_product_attention(q, Scaled.apply(k, 1.1), v)


@pytest.mark.parametrize("checkpoints", [{}, {"use_reentrant": True}])
@pytest.mark.parametrize(
    ("name", "kind", "calls"),
    [
        ("blocks.1.act", "input", [""]),
        ("blocks.0.norm", "input", ["#2", ""]),
        ("blocks.0.norm", "weight", [""]),
        ("blocks.0.attention", "k{}'s output", ["#2", ""]),
    ],
)
def test_a_wrong_backward_is_blamed_on_its_module_and_no_other(name, kind, calls, checkpoints):
    port, reference = pair_of(Model())
    port.checkpoints = checkpoints
    spoil(port.get_submodule(name), kind)
    assert "covers the forward pass" in str(tolera.compare_models(port, reference, (IDS,)))
    report = checked(port, reference, IDS)
    assert failures(report) == [f"{name}{call} (gradient of {kind.format(call)})" for call in calls]
    assert report.first_jump == failures(report)[0]


@pytest.mark.parametrize("cut", [lambda x: x.tanh().detach(), lambda x: x.detach().tanh(), torch.no_grad()(torch.tanh)])
@pytest.mark.parametrize("side", ["port", "reference"])
def test_a_gradient_that_one_side_lacks(cut, side):
    models = dict(zip(("port", "reference"), pair_of(mlp()), strict=True))
    models[side][1].forward = cut
    report = checked(*models.values(), X)
    assert report.first_jump == "1 (gradient of input)"
    assert f"no gradient arrives here in the {side}" in str(report)


def test_a_checkpoint_that_draws_other_random_numbers():
    port, reference = pair_of(Model())
    port.checkpoints = {"use_reentrant": False, "preserve_rng_state": False}
    report = checked(port, reference, IDS)
    assert report.first_jump.startswith("blocks.0") and "runs the port's blocks.0.drop#2 again" in str(report)


def test_nothing_changes():
    models, steps = pair_of(Model()), []
    for model in models:
        model(IDS).sum().backward()
        model.head.bias.grad = None
        model.embed.weight.register_post_accumulate_grad_hook(steps.append)
    models[1].requires_grad_(False)
    parameters = [each for model in models for each in model.parameters()]
    before = [(each.grad, copy.deepcopy(each.grad), each.requires_grad) for each in parameters]
    pending, random = models[0](IDS), torch.get_rng_state()
    with torch.inference_mode():
        assert checked(*models, IDS, strict=True)
    for each, (grad, values, requires_grad) in zip(parameters, before, strict=True):
        assert each.grad is grad and each.requires_grad == requires_grad and (grad is None or grad.equal(values))
    assert not steps and random.equal(torch.get_rng_state())
    pending.sum().backward()
    assert len(steps) == 1


@pytest.mark.parametrize("is_around_the_call", [False, True])
def test_autocast(is_around_the_call):
    port, reference = pair_of(mlp(), torch.float32)
    port.forward = torch.autocast("cpu")(port.forward)
    with torch.autocast("cpu", enabled=is_around_the_call):
        report = checked(port, reference, X, strict=True)
        assert report and "0 (gradient of weight)" in [tensor.name for tensor in report.tensors]
        spoil(port[1], "input")
        assert failures(checked(port, reference, X)) == ["1 (gradient of input)"]


class WithLoss(nn.Module):
    def __init__(self):
        super().__init__()
        self.body, self.loss = mlp(), lambda logits: logits.float().logsumexp(-1).mean()

    def forward(self, x):
        logits = self.body(x)
        return {"logits": logits, "loss": self.loss(logits)}


def test_the_gradient_of_a_loss_is_not_hidden_by_that_of_the_logits():
    port, reference = pair_of(WithLoss())
    assert checked(port, reference, X)
    port.loss = lambda logits: reference.loss(Scaled.apply(logits, 1.05))
    assert failures(checked(port, reference, X)) == ["output (gradient of body's output)"]


def test_a_forward_pass_that_is_wrong_only_with_gradients():
    port, reference = pair_of(mlp())
    port[1].forward = lambda x: x.tanh() + 0.1 * torch.is_grad_enabled()
    assert failures(checked(port, reference, X)) == ["1 (with gradients enabled)"]


class AddAndNorm(nn.Module):
    def __init__(self, is_fused):
        super().__init__()
        self.fc, self.norm, self.is_fused = nn.Linear(32, 32), nn.LayerNorm(32), is_fused
        self.fc.weight.data *= 0.05
        self.fc.bias.data *= 0.05

    def forward(self, x):
        if not self.is_fused:
            x = self.fc(x) + x
            return self.norm(x) + x
        normed, x = self.norm(self.fc(x), x)
        return normed + x


def test_a_norm_that_also_adds_the_residual_has_other_inputs():
    port, reference = AddAndNorm(True), AddAndNorm(False)
    port.load_state_dict(reference.state_dict())
    plain = port.norm.forward
    port.norm.forward = lambda x, residual: (plain(total := x + residual), total)
    assert checked(port.bfloat16(), reference, X)
    port.norm.forward = lambda x, residual: (plain(Scaled.apply(total := x + residual, 1.1)), total)
    assert not checked(port, reference, X)


class Experts(nn.Module):
    def __init__(self):
        super().__init__()
        self.router, self.experts = nn.Linear(32, 8), nn.Parameter(torch.randn(8, 32, 32) / 6)

    def forward(self, x):
        weights, chosen = self.router(x).softmax(-1).topk(2)
        return torch.einsum("tk,ti,tkio->to", weights, x, self.experts[chosen])


def test_near_ties_of_a_router():
    port, reference = pair_of(Experts())
    report = checked(port, reference, torch.randn(512, 32))
    assert report and "near ties" in str(report)


def test_sums_over_many_rows_may_be_as_inexact_as_pytorchs():
    models = pair_of(nn.Sequential(nn.Embedding(4, 32), nn.LayerNorm(32)))
    assert checked(*models, torch.randint(4, (2048,)))


def test_a_gradient_that_is_zero_but_for_rounding():
    port, reference = pair_of(nn.Sequential(nn.Linear(32, 64), nn.BatchNorm1d(64)), torch.float32)
    assert checked(port, reference.double(), X)
    port[0].bias.register_hook(torch.zeros_like)
    assert checked(port, reference, X)
    port[0].bias.register_hook(lambda gradient: gradient + 1e-4)
    assert failures(checked(port, reference, X)) == ["0 (gradient of bias)"]


@pytest.mark.parametrize("size", [1e-4, 1e3])
def test_the_range_of_f16_is_no_fault(size):
    """The gradient of the input is the square of `size` times that of the result."""
    reference = nn.Sequential(nn.Linear(32, 32), nn.Linear(32, 32, bias=False))
    for layer in reference:
        layer.weight.data *= size
    assert checked(*pair_of(reference, torch.float16), X / 1000)


def test_fused_attention_over_values_that_are_much_alike():
    reference = Attention()
    reference.v.bias.data += 2
    reference.k.bias.data += 2
    port, x = copy.deepcopy(reference).bfloat16(), torch.randn(1, 1, 256, 32)
    assert checked(port, reference, x)
    port.attend = lambda q, k, v: F.scaled_dot_product_attention(q, Scaled.apply(k, 1.3), v)
    assert checked(port, reference, x).first_jump == "output (gradient of k's output)"


def test_other_names_and_parameters_that_are_not_checked():
    reference = mlp()
    port = nn.Sequential()
    for name, module in zip("abc", copy.deepcopy(reference), strict=True):
        port.add_module(name, module)
    port.a.bias.requires_grad_(False)
    port.c.weight.register_hook(lambda gradient: -gradient)
    report = checked(port, reference, X, pair="content")
    assert failures(report) == ["2 (gradient of weight)"]
    assert [caveat.kind for caveat in report.caveats] == ["unchecked_gradient"] and "'0.bias'" in report.caveats[0].text


def test_a_compiled_backward_is_checked_as_it_is_deployed():
    def backend(factor):
        return lambda graph, _inputs: lambda *args: graph(*(Scaled.apply(each, factor) for each in args))

    port, reference = pair_of(mlp())
    assert checked(torch.compile(port, backend=backend(1.0)), reference, X, strict=True)
    report = checked(torch.compile(port, backend=backend(1.1)), reference, X)
    assert report.first_jump == "2 (gradient of bias, as deployed)"


def test_a_port_with_nothing_to_train_is_refused():
    port, reference = pair_of(Model())
    with pytest.raises(ValueError, match="no gradient to check"):
        checked(port.requires_grad_(False), reference, IDS)
