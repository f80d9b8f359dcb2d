"""Runs a whole check, and gathers what the report says."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from sys import modules
from typing import Any

import torch

from tolera.kernels._conditions import Search
from tolera.kernels._inputs import Inputs, inputs_of
from tolera.kernels._plan import Plan
from tolera.kernels._progress import Progress
from tolera.kernels._randomness import RandomState
from tolera.kernels._rendering import Findings
from tolera.kernels._trials import REPEATED, Result, Trials
from tolera.kernels._variations import Variation, variation_named

_DEFAULT_KINDS = ("dtype", "layout", "size", "values")
_KINDS = (*_DEFAULT_KINDS, "special")
_MOST_COMPILATIONS = 1000


def findings_of(
    kernel: Any,
    reference: Any,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    vary: Sequence[str] | None,
    scratch: Any,
    slack: float,
    seed: int,
) -> Findings:
    inputs = inputs_of(kernel, reference, args, kwargs, scratch)
    kinds = _DEFAULT_KINDS if vary is None else vary
    named = [_variation(name, inputs) for name in kinds if name not in _KINDS]
    random_state = RandomState(each.values.device for each in inputs.tensors)
    with (
        random_state.restored(),
        torch.inference_mode(False),
        torch.enable_grad(),
        _recompiling(),
        Progress() as progress,
    ):
        trials = Trials(kernel, reference, inputs, slack, seed, progress)
        plan = Plan(trials, trials.run_given("dtype" in kinds or any(each.in_f32 for each in named)))
        if set(kinds) & set(_KINDS[1:]):
            plan.run(kinds)
        for variation in named:
            trials.run(variation)
        findings = _findings_of(trials, kinds)
        if findings.outcome == "wrong":
            search = Search(trials, plan.base)
            # Of trials that were asked for by name, nothing more is known than their names.
            findings.when = f"in the trial {search.first.name!r}" if named else search.condition()
            findings.evidence = tuple(search.evidence)
            smallest = search.smallest()
            findings.faults += search.causes(smallest)
            names = [] if smallest.variation is REPEATED or smallest.name == "given" else [smallest.name]
            options = {"vary": names, "scratch": scratch, "slack": slack, "seed": seed}
            findings.smallest = {"name": smallest.name, "shapes": smallest.shapes, "call": _call_text(kwargs, options)}
    return findings


def _variation(name: str, inputs: Inputs) -> Variation:
    variation = variation_named(name, inputs)
    if variation is None:
        raise ValueError(f"vary takes {', '.join(map(repr, _KINDS))} and the names of trials; {name!r} is neither")
    return variation


def _recompiling() -> AbstractContextManager[Any]:
    """After a few shapes, a compiled function runs uncompiled, and the trials would no longer check it."""
    config = modules.get("torch._dynamo.config")
    if config is None or not hasattr(config, "recompile_limit"):
        return nullcontext()
    patch: AbstractContextManager[Any] = config.patch(recompile_limit=_MOST_COMPILATIONS)
    return patch


def _findings_of(trials: Trials, kinds: Sequence[str]) -> Findings:
    given = trials.results[0]
    first = next((result for result in trials.results if result.outcome == "wrong"), given)
    tensors = given.verdict.report if first.verdict.report is None else first.verdict.report
    assert tensors is not None
    shapes = ", ".join(f"{name} {shape}" for name, shape in first.shapes.items())
    faults = dict.fromkeys(fault for result in trials.results for fault in result.verdict.faults[:4])
    findings = Findings(
        trials=list(map(_record_of, trials.results)),
        errors=trials.errors,
        caveats=[{"kind": kind, "text": text} for kind, text in _caveats_of(trials, kinds)],
        tensors=tensors,
        shown=f'"{first.name}", with {shapes}',
        faults=list(dict.fromkeys([*first.verdict.faults, *faults]))[: max(len(first.verdict.faults), 3)],
    )
    if findings.outcome == "imprecise":
        findings.hints = (_advice_on_slack(given, trials.slack),)
    elif first.variation.kind == "dtype":
        findings.hints = (
            'if the kernel approximates on purpose, and is only meant for 16 bits, leave "dtype" out of vary',
        )
    return findings


def _record_of(result: Result) -> dict[str, Any]:
    kind = "given" if result.variation is REPEATED else result.variation.kind
    record = {"name": result.name, "vary": kind, "outcome": result.outcome, "failing": result.failing}
    return record | {"faults": result.verdict.faults, "reason": result.reason}


def _caveats_of(trials: Trials, kinds: Sequence[str]) -> Iterator[tuple[str, str]]:
    yield from trials.caveats
    given = trials.results[0].verdict
    for name in (name for name, reason in given.excused.items() if reason == "reference"):
        yield "baseline", f"the reference itself loses most digits of {name}, so the kernel only had to be as close"
    if given.report is not None:
        yield from ((each.kind, each.text) for each in given.report.caveats if each.kind == "nothing_compared")
    in_f32 = next((result for result in trials.results if result.variation.kind == "dtype"), None)
    if in_f32 and not in_f32.was_judged:
        who = "kernel" if in_f32.outcome == "refused" else "reference"
        yield (
            "precision",
            f"the {who} does not take f32, so logic was judged in 16 bits, where a fault under 1% can hide",
        )
    elif in_f32 and (noisy := [name for name, reason in in_f32.verdict.excused.items() if reason == "noise"]):
        yield (
            "precision",
            f"even in f32, {noisy[0]} has the rounding error of a narrower dtype, which can hide a small fault",
        )
    for kind in (kind for kind in kinds if kind != "dtype"):
        results = [result for result in trials.results if result.variation.kind == kind]
        if results and all(result.outcome == "skipped" for result in results):
            yield "not_varied", f'every trial of vary="{kind}" was skipped, since the reference could not run it'


def _advice_on_slack(given: Result, slack: float) -> str:
    assert given.verdict.report is not None
    gates = [gate for tensor in given.verdict.report.tensors for gate in tensor.gates if gate.limit]
    needed = slack * max((gate.value / gate.limit for gate in gates), default=math.inf)
    if not math.isfinite(needed):
        return "no slack accepts this error"
    step = 10 ** max(math.floor(math.log10(needed)) - 1, 0)
    return f"if this loss of precision is intended, slack={math.ceil(1.1 * needed / step) * step} accepts it"


def _call_text(kwargs: Mapping[str, Any], options: dict[str, Any]) -> str:
    defaults = {"scratch": [], "slack": 1, "seed": 0}
    parts = [f"{key}={json.dumps(value)}" for key, value in options.items() if value != defaults.get(key)]
    return f"tolera.check_kernel({', '.join(['kernel, reference, args', *['kwargs'] * bool(kwargs), *parts])})"
