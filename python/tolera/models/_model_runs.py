"""Runs of a model that change neither the model, nor the caller's inputs, nor the random generators."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from tolera.models._compiled import uncompiled
from tolera.models._held_tensors import others_in
from tolera.models._model_inputs import Inputs, inputs_for, with_needed_casts
from tolera.models._module_calls import ModelCalls, OutputHandler, Watcher, snapshot, watching
from tolera.models._saved_state import restoring, restoring_random_state

Mode = AbstractContextManager[Any]


@contextmanager
def isolated(model: Any, inputs: Inputs, *modes: Mode) -> Iterator[Inputs]:
    """Gives the inputs for one call within the block, after which all is as it was."""
    copies = inputs_for(model, inputs)
    with ExitStack() as stack:
        stack.enter_context(restoring_random_state(model))
        stack.enter_context(restoring(model, *others_in(inputs)))
        stack.enter_context(sys.modules["torch"].no_grad())
        for mode in modes:
            stack.enter_context(mode)
        yield copies


def run(model: Any, inputs: Inputs, handle: OutputHandler, *modes: Mode, calls: ModelCalls | None = None) -> None:
    """With hooks, and not compiled. Of dispatch modes, the last is the first to see an operation."""
    with uncompiled(), isolated(model, inputs, watching(model, handle, calls), *modes) as (args, kwargs):
        model(*args, **kwargs)


def results_of(model: Any, inputs: Inputs, *modes: Mode, calls: ModelCalls | None = None) -> dict[str, Any]:
    """What the model itself gives back in such a run."""
    calls = calls or ModelCalls()
    results = {}

    def keep(name: str, tensor: Any) -> Any:
        if name in calls.given_back:
            results[name] = snapshot(tensor)
        return tensor

    run(model, inputs, keep, *modes, calls=calls)
    return results


def deployed_results_of(model: Any, inputs: Inputs, *modes: Mode) -> dict[str, Any]:
    """The same of a run as the user would make it: with no hooks, and compiled if it is."""
    results: dict[str, Any] = {}
    watcher = Watcher(model, lambda name, tensor: results.update({name: snapshot(tensor)}) or tensor, ModelCalls())
    with isolated(model, inputs, *modes) as (args, kwargs):
        watcher.before_model(args, kwargs)
        watcher.after_model(args, kwargs, model(*args, **kwargs))
    return results


def fitted_to(model: Any, inputs: Inputs) -> Inputs:
    """With the casts that the model needs."""

    def takes(tried: Inputs) -> bool:
        try:
            with uncompiled(), isolated(model, tried) as (args, kwargs):
                model(*args, **kwargs)
        except Exception:  # if the dtypes are not the cause, the run that counts raises it again
            return False
        return True

    return with_needed_casts(model, inputs, takes)
