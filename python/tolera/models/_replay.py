"""Judges each module of a port on the port's own inputs, so that no error is handed on."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from tolera import _core
from tolera._compare import Options, _prepare_further, _Tolerance
from tolera._recording import PathLike, recording_of
from tolera._report import Report, WeakPassWarning
from tolera.models._model_inputs import inputs_from
from tolera.models._model_runs import fitted_to
from tolera.models._module_calls import require_model
from tolera.models._recorded import Recorded
from tolera.models._replay_limits import checked_globs
from tolera.models._verdicts import FEW_PARTNERS, has_criterion

_ONLY_FORWARD = "this covers the forward pass; compare_models(..., backward=True) checks the gradients too"


def replay(
    reference: Any,
    recording_or_path: Mapping[str, Any] | PathLike,
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    equal_nan: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Runs `reference(*args, **kwargs)`, and replaces each module's output by the recorded one after comparing them.

    Each error is then that module's own, and `first_jump` is the first module that fails. Unless the options give a
    criterion, a module passes if rounding in the port's dtype explains its error. A pass in which most inner
    modules have no partner issues a WeakPassWarning, as it does in `compare_models`.

    Args:
        reference: A model of PyTorch. It is left as it was.
        recording_or_path: What `record` or `record_onnx` made, or any mapping or file of tensors.
        args, kwargs: The inputs of the recorded run. The reference gets a copy on its device, which is cast only if
            it must be.
        options: Those of `compare`. `computed_in` may also map globs of modules to dtypes, "i8" among them.
    """
    require_model(reference, "reference")
    keywords = _checked({"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options})
    # These files import PyTorch, which `import tolera` must not.
    from tolera.models._forward import ForwardReplay

    recorded = Recorded(recording_or_path, keywords)
    forward = ForwardReplay(reference, fitted_to(reference, inputs_from(args, kwargs)), recorded, keywords)
    for name in list(forward.written)[:1]:
        forward.verdicts.facts.hint(f"a recording has no buffers, such as {name!r}; compare_models checks those too")
    forward.verdicts.facts.hints_on_pass.append(_ONLY_FORWARD)
    return _after_warning(forward.verdicts.report())


def compare_models(
    port: Any,
    reference: Any,
    args: Sequence[Any] = (),
    kwargs: Mapping[str, Any] | None = None,
    *,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    equal_nan: bool = False,
    backward: bool = False,
    **options: Unpack[Options],
) -> Report:
    """Records one call of `port`, and replays it on `reference`. They may differ in device and dtype.

    The port also runs once as it is deployed, with no hooks, and must then give the same result.
    Both models, the inputs and the random generators are left as they were.

    Args:
        backward: Also replays the gradients, module by module from the end. `first_jump` may then be a module with a
            suffix, such as "fc (gradient of weight)". No `.grad` changes.
    """
    require_model(port, "port")
    require_model(reference, "reference")
    keywords = _checked({"rtol": rtol, "atol": atol, "equal_nan": equal_nan, **options})
    from tolera.models._backward import check_backward
    from tolera.models._buffer_check import check_buffers
    from tolera.models._buffers import keeping_written
    from tolera.models._deployed import check_deployed
    from tolera.models._forward import ForwardReplay

    # The reference gets the inputs as the port's dtype has rounded them.
    given = inputs_from(args, kwargs)
    inputs = fitted_to(port, given)
    written: dict[str, Any] = {}
    recorded = Recorded(recording_of(port, inputs, keeping_written(port, written)), keywords)
    forward = ForwardReplay(reference, fitted_to(reference, inputs), recorded, keywords)
    check_buffers(port, written, forward)
    check_deployed(port, inputs, written, forward)
    if backward:
        check_backward(port, given, inputs, forward)
    else:
        forward.verdicts.facts.hints_on_pass.append(_ONLY_FORWARD)
    return _after_warning(forward.verdicts.report())


def _after_warning(report: Report) -> Report:
    """A test that only asserts the verdict would not show that most of the model went unchecked."""
    if report.ok and any(caveat.kind == FEW_PARTNERS for caveat in report.caveats):
        hints = [hint for hint in report.hints if hint != _ONLY_FORWARD]
        warnings.warn("\n".join([str(report).partition("\n\n")[0], *hints]), WeakPassWarning, stacklevel=3)
    return report


def _checked(keywords: dict[str, Any]) -> dict[str, Any]:
    """As the extension takes them. A faulty option is refused before any model runs."""
    for name in ("save_map", "any_layout"):
        if keywords.get(name):
            raise ValueError(f"replay does not take {name}; to pair other names, give rename, map or pair='content'")
    _prepare_further(keywords, None)
    checked_globs(keywords.get("computed_in"))
    _core.needs_whole_tensors({**keywords, "computed_in": None} | ({} if has_criterion(keywords) else {"noise": True}))
    return keywords
