"""A check as text, JSON and a page. The part about tensors is that of an ordinary report."""

import json
import math
import textwrap
from dataclasses import dataclass
from typing import Any

from tolera._report import Record, Report, _Rendered
from tolera.kernels._report import KernelReport

_WIDTH = 120
_DATA = '<script type="application/json" id="data">'
_MOST_LISTED = 8
_LEFT_OUT = ("start here:", "baseline:", "hint:", "floor:", "caveat:", "  to pass")


@dataclass
class Findings:
    trials: list[dict[str, Any]]
    errors: list[Record]
    caveats: list[dict[str, str]]
    # The comparison to show, and the trial that it is of.
    tensors: Report
    shown: str
    faults: list[str]
    when: str | None = None
    evidence: tuple[str, ...] = ()
    smallest: dict[str, Any] | None = None
    hints: tuple[str, ...] = ()

    @property
    def outcome(self) -> str:
        outcomes = {trial["outcome"] for trial in self.trials}
        return next((outcome for outcome in ("wrong", "imprecise") if outcome in outcomes), "right")


def report_of(findings: Findings) -> KernelReport:
    ok = findings.outcome == "right"
    texts = _text(findings, _MOST_LISTED), _text(findings, len(findings.trials) + len(findings.errors))
    return KernelReport(_Rendered(ok, *texts, _json(findings, ok), _page(findings, ok), is_model=True))


def _headline(findings: Findings) -> str:
    outcomes = [trial["outcome"] for trial in findings.trials]
    judged = len(outcomes) - outcomes.count("refused") - outcomes.count("skipped")
    text = {
        "right": f"the kernel is right in {judged} trials",
        "imprecise": f"the kernel is imprecise: less exact than the reference, but its logic holds in {judged} trials",
        "wrong": f"the kernel is wrong in {outcomes.count('wrong')} of {judged} trials",
    }[findings.outcome]
    others = [f"{outcomes.count(outcome)} {outcome}" for outcome in ("refused", "skipped") if outcome in outcomes]
    return f"{text} ({', '.join(others)})" if others else text


def _summary(findings: Findings, most: int) -> list[tuple[str, str]]:
    lines = [("when", findings.when)] if findings.when else []
    lines += [("sizes", text) for text in findings.evidence] + [("fault", text) for text in findings.faults[:most]]
    if smallest := findings.smallest:
        lines.append(("smallest", ", ".join(f"{name} {shape}" for name, shape in smallest["shapes"].items())))
        lines.append(("repeat", smallest["call"]))
    worst = sorted(findings.errors, key=lambda error: -(error.times_reference or 0))[:most]
    lines += [("error", _error_text(error)) for error in findings.errors if error in worst and error.rel_l2 is not None]
    return (
        lines
        + [("caveat", caveat["text"]) for caveat in findings.caveats]
        + [("hint", hint) for hint in findings.hints]
    )


def _error_text(error: Record) -> str:
    if error.rel_l2 == 0 or error.times_rounding is None:
        return f"{error.name} on the given inputs: " + ("exact" if error.rel_l2 == 0 else f"rel L2 {error.rel_l2:.2g}")
    rounding = f"{error.times_rounding:.3g} times the error of rounding once"
    if error.times_reference is None:
        return f"{error.name} on the given inputs: {rounding} in {error.dtype}, where the reference is exact"
    reference = f"{error.times_reference:.3g} times the reference's error in {error.dtype}"
    return f"{error.name} on the given inputs: {reference}, {rounding}"


def _listing(findings: Findings, most: int) -> list[tuple[str, str]]:
    """Trials with the same outcome and the same cause share a line."""
    groups: dict[tuple[str, str], list[str]] = {}
    for outcome in ("wrong", "imprecise", "refused", "skipped", "right"):
        for trial in (trial for trial in findings.trials if trial["outcome"] == outcome):
            groups.setdefault((outcome, trial["reason"] or ", ".join(trial["failing"])), []).append(trial["name"])
    lines = []
    for (outcome, cause), names in groups.items():
        listed = "; ".join(names[:most]) + (f"; and {len(names) - most} more" if len(names) > most else "")
        lines.append((outcome, f"{listed} ({cause})" if cause else listed))
    return lines


def _text(findings: Findings, most: int) -> str:
    def labelled(lines: list[tuple[str, str]]) -> str:
        def line(label: str, text: str) -> str:
            text = f"{label:10}" + "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
            # A call is there to be copied.
            return (
                text
                if label == "repeat"
                else textwrap.fill(text, _WIDTH, subsequent_indent=" " * 10, break_on_hyphens=False)
            )

        return "\n".join(line(*each) for each in lines)

    verdict = "PASS" if findings.outcome == "right" else "FAIL"
    parts = [f"{verdict}  {_headline(findings)}", labelled(_summary(findings, most))]
    if verdict == "FAIL" and not findings.tensors.ok:
        # Its own verdict, and its advice on options and on the layers of a model, are not for this call.
        own, *lines = findings.tensors.to_text(brief=most == _MOST_LISTED).splitlines()
        body = "\n".join(line for line in lines if line != own and not line.startswith(_LEFT_OUT))
        parts += [f"The first failing trial is {findings.shown}:", *(each.strip("\n") for each in body.split("\n\n"))]
    return "\n\n".join(filter(None, [*parts, labelled(_listing(findings, most))])) + "\n"


def _json(findings: Findings, ok: bool) -> str:
    errors = [
        {
            key: str(value) if isinstance(value, float) and not math.isfinite(value) else value
            for key, value in error.items()
        }
        for error in findings.errors
    ]
    kernel = {"outcome": findings.outcome, "when": findings.when, "faults": findings.faults}
    own = {
        "ok": ok,
        "first_jump": None,
        "caveats": findings.caveats,
        "hints": findings.hints,
        "kernel": kernel | {"smallest": findings.smallest, "errors": errors, "trials": findings.trials},
    }
    return json.dumps(findings.tensors.to_dict() | own) + "\n"


def _page(findings: Findings, ok: bool) -> str:
    head, _, rest = findings.tensors.to_html().partition(_DATA)
    data, end, tail = rest.partition("</script>")
    remarks = _summary(findings, len(findings.errors) + _MOST_LISTED) + _listing(findings, len(findings.trials))
    own = {"ok": ok, "verdict": _headline(findings), "title": f"Tensors of the trial {findings.shown}"}
    document = json.loads(data) | own | {"remarks": remarks, "start": [], "firstJump": None, "isModel": False}
    # Without a literal '<', no name can end the script element.
    return head + _DATA + json.dumps(document).replace("<", "\\u003c") + end + tail
