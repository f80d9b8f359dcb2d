"""The report as Python objects. Nothing is rendered until it is asked for."""

import html
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from tolera import _core


class WeakPassWarning(UserWarning):
    """`assert_close` has passed, but that proves less than it seems to."""


class Record(dict[str, Any]):
    """An object of the JSON report, whose keys are also attributes."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(key) from None


class TensorReport(Record):
    """One tensor of a report, with the keys of the JSON report. NaN, infinities and complex values are numbers."""

    name: str
    status: Literal["close", "different", "shape", "only_actual", "only_expected"]
    ok: bool
    actual: Record | None
    expected: Record | None
    criterion: Literal["tolerance", "ulp", "rounded", "noise", "rel_l2", "logits", "encoding"]
    rtol: float | None
    atol: float | None
    warnings: list[str]
    elements: int | None
    mismatches: int | None
    max_abs: Record | None
    max_rel: Record | None
    max_ulp: int | float | None
    mean_abs: float | None
    rmse: float | None
    rel_l2: float | None
    cosine: float | None
    passing_atol: float | None
    first: list[Record]
    worst: list[Record]
    patterns: list[Record]
    sqnr_db: float | None
    masked: int | None
    noise: Record | None
    noise_floor: float | None
    logits: Record | None
    gates: list[Record]
    partner: str | None
    layout: str | None
    departure: str | None
    fault: str | None

    def __bool__(self) -> bool:
        return self.ok


def _revived(value: Any, key: str = "") -> Any:
    if isinstance(value, list):
        return [_revived(item, key) for item in value]
    if isinstance(value, dict):
        record = Record({name: _revived(item, name) for name, item in value.items()})
        return complex(record.real, record.imag) if record.keys() == {"real", "imag"} else record
    return float(value) if value in ("nan", "inf", "-inf") and key not in ("name", "partner") else value


@dataclass(frozen=True)
class _Rendered:
    """What a pickle holds in place of the native report."""

    ok: bool
    brief_text: str
    full_text: str
    document: str
    page: str
    is_model: bool

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The first reports that were pickled lack `is_model`, and their JSON has no caveats and no rules."""
        if "is_model" not in state:
            document = json.loads(state["document"]) | {"caveats": [], "rules": []}
            state = state | {"is_model": False, "document": json.dumps(document)}
        vars(self).update(state)

    def text(self, everything: bool) -> str:
        return self.full_text if everything else self.brief_text

    def json(self) -> str:
        return self.document

    def html(self) -> str:
        return self.page


class Report:
    """What `compare` and `diff` find. It is true when everything agrees, prints as text, and pickles."""

    def __init__(self, source: _core.Report | _Rendered) -> None:
        self._source = source

    @property
    def ok(self) -> bool:
        """Whether every tensor passes, no setting differs and, under `strict`, there is no caveat."""
        return self._source.ok

    @cached_property
    def tensors(self) -> list[TensorReport]:
        """In the order of `actual`, followed by those that only `expected` has."""
        return [TensorReport(_revived(tensor)) for tensor in self.to_dict()["tensors"]]

    @cached_property
    def first_jump(self) -> str | None:
        """The name of the failing tensor at which the error first grows sharply, if there is one."""
        name: str | None = self.to_dict()["first_jump"]
        return name

    @cached_property
    def caveats(self) -> list[Record]:
        """What makes a pass prove less than it seems to. Each has a `kind`, a `text` and perhaps a `tensor`."""
        return [Record(caveat) for caveat in self.to_dict()["caveats"]]

    @cached_property
    def hints(self) -> list[str]:
        """Advice, such as an option that may suit better. It never changes the verdict."""
        hints: list[str] = self.to_dict()["hints"]
        return hints

    @cached_property
    def rules(self) -> list[Record]:
        """The pairs and layouts that were found, by name pattern: `actual`, `expected`, `layout`, `tensors`."""
        return [Record(rule) for rule in self.to_dict()["rules"]]

    @cached_property
    def settings(self) -> list[Record]:
        """The values that decide a result, are no tensors, and differ: `name`, `actual` and `expected`."""
        # Reports that were pickled before settings were compared lack the key.
        return [_revived(setting) for setting in self.to_dict().get("settings", [])]

    def to_dict(self) -> dict[str, Any]:
        """What `tolera diff --json` prints, parsed."""
        document: dict[str, Any] = json.loads(self.to_json())
        return document

    def to_json(self) -> str:
        """What `tolera diff --json` prints."""
        return self._source.json()

    def to_text(self, *, brief: bool = False) -> str:
        """The verdict, a table and an explanation of each failure. `brief` cuts long lists short."""
        return self._source.text(not brief).rstrip("\n")

    def to_html(self) -> str:
        """One self-contained page, as `tolera diff --html` writes it."""
        return self._source.html()

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.to_text(brief=self._source.is_model)

    def __repr__(self) -> str:
        return self.to_text(brief=True)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        style = "width: 100%; height: 600px; border: 0; resize: vertical"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'

    def __reduce__(self) -> tuple[type["Report"], tuple[_Rendered]]:
        source = self._source
        texts = source.text(False), source.text(True), source.json(), source.html()
        return Report, (_Rendered(source.ok, *texts, source.is_model),)
