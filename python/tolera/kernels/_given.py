"""The first runs, on the given inputs. They show what the outputs are, and whether the two functions can be checked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import torch

from tolera._compare import compare
from tolera.kernels._inputs import Argument, Inputs
from tolera.kernels._memory import poison_
from tolera.kernels._randomness import RandomState
from tolera.kernels._reference import Expected, Reference
from tolera.kernels._runs import Run, Runner
from tolera.kernels._trees import have_same_bits, is_real
from tolera.kernels._values import OTHER, other_kinds, with_values

# Another order of a sum leaves two runs far closer than this rel_l2.
_BEYOND_ANY_ORDER = 0.1


@dataclass
class FirstRuns:
    inputs: Inputs
    expected: Expected
    run: Run
    second_run: Run
    # As (kind, text).
    caveats: list[tuple[str, str]]


def first_runs(kernel: Runner, reference: Reference, inputs: Inputs) -> FirstRuns:
    baseline, again = _twice(lambda: reference.baseline(inputs), "reference", inputs)
    if not baseline.results:
        raise ValueError("the reference returns no tensor and changes no argument, so there is nothing to check")
    if not _are_alike(baseline, again):
        raise ValueError(_random_text("reference"))
    del again
    inputs = _with_unread(_with_outs(inputs, baseline, reference), baseline, reference)
    if not any(each.shared is not None and each.name in baseline.written for each in inputs.tensors):
        inputs = inputs.with_each(lambda each: replace(each, shared=None))

    run, second_run = _twice(lambda: kernel.run(inputs, baseline), "kernel", inputs)
    _require_same_outputs(run, baseline)
    caveats = list(_caveats_on_modules(inputs))
    missing = baseline.differentiable - run.differentiable
    if missing and (run.differentiable or not any(each.requires_grad for each in inputs.passed)):
        reference.no_gradient = missing
        baseline = reference.baseline(inputs)
        if names := " and ".join(sorted(missing & run.results.keys())):
            caveats.append(("no_gradient", f"the kernel's {names} has no gradient, so none was checked through it"))
    if not run.differences(second_run):
        second_run.results = run.results
    return FirstRuns(inputs, _expected(reference, inputs, baseline), run, second_run, caveats)


def _twice(call: Callable[[], Run], role: str, inputs: Inputs) -> tuple[Run, Run]:
    state = RandomState(each.values.device for each in inputs.tensors)
    try:
        first, second = call(), call()
    except Exception as error:
        error.add_note(f"check_kernel: the {role} raised this on the given inputs")
        raise
    if state.has_advanced() and first.differences(second):
        raise ValueError(_random_text(role))
    return first, second


def _random_text(role: str, sign: str = "two calls give different results") -> str:
    return (
        f"the {role} draws random numbers: {sign}. Pass the random values to both functions as an argument,"
        " or turn them off, as a module's eval() does for dropout"
    )


def _are_alike(a: Run, b: Run) -> bool:
    def is_alike(name: str) -> bool:
        return compare(
            a.results[name], b.results[name], max_rel_l2=_BEYOND_ANY_ORDER, equal_nan=True, diagnose=False
        ).ok

    # The indices of equal values may come in any order.
    return all(is_alike(name) for name in a.differences(b) if is_real(a.results[name]))


def _with_outs(inputs: Inputs, baseline: Run, reference: Reference) -> Inputs:
    """An argument is an `out` if the reference writes it, and what it held before makes no difference."""

    def as_out(argument: Argument) -> Argument:
        if argument.name not in baseline.written or argument.owner or argument.shared is not None:
            return argument
        values = argument.values
        blank = torch.empty_strided(values.shape, values.stride(), dtype=values.dtype, device=values.device)
        # An integer may be read as an index, so it is first tried with values that are safe.
        fillings = [poison_] if values.is_floating_point() or values.is_complex() else [torch.Tensor.zero_, poison_]
        out = argument
        for fill in fillings:
            out = replace(argument, values=fill(blank), is_out=True)
            try:
                run = reference.baseline(inputs.with_each(lambda each: out if each is argument else each))  # noqa: B023
            except Exception:
                return argument
            if not _are_alike(run, baseline) or not all(
                is_real(run.results[each]) for each in run.differences(baseline)
            ):
                return argument
        return out

    return inputs.with_each(as_out)


def _with_unread(inputs: Inputs, baseline: Run, reference: Reference) -> Inputs:
    constants = other_kinds(inputs, only_constants=True)

    def marked(argument: Argument) -> Argument:
        kind = f"{OTHER} in {argument.name}"
        if kind not in constants or argument.requires_grad or argument.owner or argument.values.any():
            return argument
        try:
            changed = reference.baseline(with_values(inputs, kind)).differences(baseline)
        except Exception:
            return argument
        return replace(argument, is_unread=not changed)

    return inputs.with_each(marked)


def _require_same_outputs(run: Run, baseline: Run) -> None:
    if set(run.returned) == set(baseline.returned):
        return
    # Of two functions that write to an argument, one may also return it.
    returning = run if run.returned else baseline
    written = [returning.results[name] for name in returning.written]
    are_written = (
        any(have_same_bits(returning.results[name], each) for each in written) for name in returning.returned
    )
    if not (run.returned and baseline.returned) and all(are_written):
        return
    kernel, reference = (", ".join(each.returned) or "no tensor" for each in (run, baseline))
    raise ValueError(
        f"the kernel returns {kernel}, but the reference returns {reference}. Wrap one of them, so that both return the"
        " same structure"
    )


def _expected(reference: Reference, inputs: Inputs, baseline: Run) -> Expected:
    try:
        expected = Expected(baseline, reference.truth(inputs, baseline))
        for name, truth in expected.truth.items():
            if truth.shape != baseline.results[name].shape:
                raise ValueError(f"with f64 inputs, {name} has the shape {list(truth.shape)}")
    except Exception as error:
        raise ValueError(
            f"the reference cannot run in f64, which is needed to compute the truth: {error}\n"
            "Write it with operations that take f64, moving its tensors to the CPU if the device has none. For JAX, set"
            " jax_enable_x64. Or compare one call with tolera.assert_close(kernel(...), reference(...))"
        ) from error
    if not expected.has_finite_values:
        raise ValueError("the reference gives nothing finite on the given inputs, so there is nothing to check")
    # With a seed of its own, it draws the same numbers in each run, but other ones in f64.
    if reference.first and reference.first.draws:
        usual = {name: each for name, each in baseline.results.items() if is_real(each)}
        truth = {name: expected.truth[name] for name in usual}
        if usual and not compare(usual, truth, baseline=usual, equal_nan=True, diagnose=False):
            raise ValueError(_random_text("reference", "it gives other results in f64"))
    return expected


def _caveats_on_modules(inputs: Inputs) -> Iterator[tuple[str, str]]:
    own, other = (
        {each.name: each for each in inputs.tensors if each.owner == side} for side in ("kernel", "reference")
    )
    for name in sorted(own.keys() & other.keys()):
        a, b = own[name].values, other[name].values
        if a.shape == b.shape and not own[name].is_scratch and not torch.equal(a.cpu(), b.cpu().to(a.dtype)):
            yield "parameters", f"the modules hold different values in {name}: is a load_state_dict missing?"
            break
    if lone := [name for name, each in own.items() if not each.is_scratch and name not in other]:
        yield "no_gradient", f"the reference has no {lone[0]}, so its gradient was not checked"
