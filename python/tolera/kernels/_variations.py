"""What a trial changes about the given inputs, and its name, from which it can be made again."""

import re
from dataclasses import dataclass, field, replace

import torch

from tolera.kernels._inputs import Argument, Inputs
from tolera.kernels._layouts import LEAST_AXES
from tolera.kernels._sizes import Sizes, free_sizes, resized
from tolera.kernels._values import ORDINARY, SPECIAL, large_kinds, other_kinds, with_values

ALL = "all"
UPSTREAM = "upstream gradient"
_UPSTREAM_KINDS = ("uniform", "ones", "expanded", "transposed", "strided")
_SIZE = re.compile(r"(last )?size (\d+) -> (\d+)")
_KEEPS_NUMBERS = "integers unchanged"
_IN_F32 = "in f32"


@dataclass(frozen=True)
class Variation:
    # The entry of `vary` that it belongs to, and the size that it is about. Other sizes change only to save time.
    kind: str = "given"
    size: int | None = None
    sizes: Sizes = field(default_factory=dict)
    only_last: int | None = None
    keeps_numbers: bool = False
    values: str | None = None
    # Of the argument with the name `subject`, of ALL, or of the UPSTREAM gradient.
    layout: str | None = None
    subject: str = ALL
    in_f32: bool = False

    @property
    def name(self) -> str:
        changed = sorted(self.changed_sizes.items(), key=lambda pair: pair[0] != self.size)
        parts = [self.layout and f"{self.subject} {self.layout}", self.values]
        parts += [f"{'last ' * (old == self.only_last)}size {old} -> {new}" for old, new in changed]
        parts += [_KEEPS_NUMBERS * self.keeps_numbers, _IN_F32 * self.in_f32]
        return ", ".join(filter(None, parts)) or "given"

    @property
    def changed_sizes(self) -> dict[int, int]:
        return {old: new for old, new in self.sizes.items() if old != new}

    @property
    def for_reference(self) -> "Variation":
        """Without what only the kernel sees."""
        is_stored_only = self.subject != UPSTREAM or self.layout in LEAST_AXES
        return replace(self, layout=None, subject=ALL) if is_stored_only else self

    def at(self, sizes: Sizes) -> "Variation":
        return replace(self, sizes={**self.sizes, **sizes})

    def applied_to(self, inputs: Inputs, seed: int) -> Inputs:
        def store(argument: Argument) -> Argument:
            is_chosen = self.subject in (ALL, argument.name) and not argument.owner and argument.shared is None
            return replace(argument, layout=self.layout) if is_chosen else argument

        if self.changed_sizes:
            inputs = resized(inputs, dict(sorted(self.changed_sizes.items())), self.only_last, self.keeps_numbers, seed)
        if self.values:
            inputs = with_values(inputs, self.values)
        if self.layout:
            inputs = replace(inputs, upstream=self.layout) if self.subject == UPSTREAM else inputs.with_each(store)
        return replace(inputs, precision=torch.float32) if self.in_f32 else inputs


def variation_named(name: str, inputs: Inputs) -> Variation | None:
    subjects = (ALL, *(each.name for each in inputs.passed))
    layouts = {f"{subject} {each}": (subject, each) for subject in subjects for each in (*LEAST_AXES, "contiguous")}
    layouts |= {f"{UPSTREAM} {each}": (UPSTREAM, each) for each in _UPSTREAM_KINDS}
    variation = Variation()
    for part in name.split(", "):
        size = _SIZE.fullmatch(part)
        if size and int(size[2]) in free_sizes(inputs):
            variation = variation.at({int(size[2]): int(size[3])})
            variation = replace(variation, only_last=int(size[2])) if size[1] else variation
            if variation.kind == "given":
                variation = replace(variation, kind="size" if int(size[3]) else "special", size=int(size[2]))
        elif part in layouts:
            variation = replace(variation, kind="layout", subject=layouts[part][0], layout=layouts[part][1])
        elif part in (*ORDINARY, *SPECIAL, *large_kinds(inputs), *other_kinds(inputs, only_constants=False)):
            variation = replace(variation, kind="special" if part in SPECIAL else "values", values=part)
        elif part == _KEEPS_NUMBERS:
            variation = replace(variation, keeps_numbers=True)
        elif part == _IN_F32:
            variation = replace(variation, in_f32=True, kind="dtype" if variation.kind == "given" else variation.kind)
        elif part not in ("given", "a second time"):
            return None
    return variation
