"""Nested mappings, sequences, tables and objects as flat lists of named tensors."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from tolera import _core
from tolera.inputs._arrays import Refused
from tolera.inputs._children import children_of, is_walked_by_members
from tolera.inputs._grouping import (
    MAX_DEPTH,
    are_regular_lists,
    blurred_integers,
    is_integer_tensor,
    must_be_listed,
    unpromoted,
)
from tolera.inputs._kinds import Kind, is_instance, kind_of
from tolera.inputs._labels import is_same_text, label_difference, misaligned
from tolera.inputs._objects import (
    INCOMPLETE,
    TIED_COPY,
    OtherValue,
    QuantisationConfig,
    RecordedRun,
    holds_tensors,
    is_other_value,
    is_setting,
)
from tolera.inputs._quantised import config_of
from tolera.inputs._visits import Visits

Leaves: TypeAlias = list[tuple[str, Any]]
"""The tensors of one side, followed by each OtherValue."""

_OTHER = Kind.OTHER  # looking up a member of an enum would show in the time of a small call
_NO_TENSORS = (str, bytes, type(None))
_OTHER_SIDE = {"actual": "expected", "expected": "actual"}


def flatten(actual: object, expected: object, options: Mapping[str, Any]) -> tuple[Leaves, Leaves]:
    """Names are keys, indices and attributes joined by dots, as `tolera diff` names the tensors of a PyTorch file."""
    if _are_plain_tensors(actual, expected):
        return [("", actual)], [("", expected)]
    visits = Visits()
    first, second = _Side("actual", options, visits), _Side("expected", options, visits)
    first.collect(actual, expected, ())
    second.collect(expected, actual, ())
    first.check_strays(second)
    return first.leaves + first.others, second.leaves + second.others


def flatten_for_file(value: object, side: str, options: Mapping[str, Any], no_tensors: Collection[str]) -> Leaves:
    """Of a side that faces a file, which holds other values than tensors under the names `no_tensors`."""
    walk = _Side(side, options, Visits(), no_tensors=no_tensors, objects_open=1)
    walk.collect(value, None, ())
    return walk.leaves + walk.others


def tied_copies(leaves: Leaves, stored: Collection[str]) -> Leaves:
    """Marks for the weights that share their memory with another. A checkpoint often keeps just one of their names."""
    names_by_memory = defaultdict(list)
    for name, leaf in leaves:
        if name.endswith("weight") and (memory := _memory_of(leaf)):
            names_by_memory[memory].append(name)
    marks: Leaves = []
    for names in names_by_memory.values():
        kept = [name for name in names if name in stored] or names[:1]
        marks += [(name, TIED_COPY) for name in names if name not in kept]
    return marks


def _memory_of(leaf: Any) -> object:
    """None for all but the plain tensors of PyTorch."""
    if not is_instance(leaf, "torch", "Tensor") or type(leaf).__name__ not in ("Tensor", "Parameter"):
        return None
    if leaf.is_nested or str(leaf.layout) != "torch.strided" or leaf.is_conj() or leaf.is_neg() or not leaf.data_ptr():
        return None
    return leaf.device, leaf.data_ptr(), leaf.dtype, leaf.shape, leaf.stride()


def _are_plain_tensors(value: object, partner: object) -> bool:
    """The common case, which must be told quickly."""
    if type(value) is type(partner) and (type(value) is np.ndarray or is_instance(value, "torch", "Tensor")):
        return True
    return kind_of(value) is kind_of(partner) is _OTHER and not isinstance(value, _NO_TENSORS)


@dataclass
class _Side:
    name: str
    options: Mapping[str, Any]
    visits: Visits
    no_tensors: Collection[str] = ()
    # Inside an object, or beside a file, what is no tensor is no error.
    objects_open: int = 0
    # The parts of a model share its config, which names modules from the top.
    is_in_configured_model: bool = False
    leaves: Leaves = field(default_factory=list)
    others: Leaves = field(default_factory=list)
    # The places in `leaves` of labelled values that faced nothing. A rule for renaming may yet pair them.
    strays: list[int] = field(default_factory=list)

    def collect(self, value: Any, partner: Any, path: tuple[str, ...]) -> None:
        """`partner` stands at the same place on the other side; it is None if nothing does."""
        if len(path) > MAX_DEPTH:
            raise ValueError(f"{self.name} is nested more than {MAX_DEPTH} deep, or contains itself")
        if self.objects_open and path and self._sets_aside(value, ".".join(path)):
            return
        if _are_plain_tensors(value, partner):
            self.leaves.append((".".join(path), value))
            return
        if isinstance(value, RecordedRun) and not value.is_complete:
            self.others.append((".".join(path), INCOMPLETE))
        if must_be_listed(value, partner):
            value = _core.to_numpy(value, self.name).tolist()
        elif must_be_listed(partner, value):
            partner = _core.to_numpy(partner, _OTHER_SIDE[self.name]).tolist()
        if self.options.get("max_mismatch") and are_regular_lists(value, partner):
            self._add_whole(value, partner, path)
        elif (children := children_of(value, partner, self.options)) is None:
            self._add(value, partner, path)
        elif not is_walked_by_members(value, partner):
            self._collect_children(children, value, partner, path)
        else:
            self._collect_members(children, value, partner, path)

    def _collect_children(self, children: dict[Any, Any], value: Any, partner: Any, path: tuple[str, ...]) -> None:
        others = children_of(partner, value, self.options) or {}
        in_table = Kind.TABLE in (kind_of(value), kind_of(partner))
        for key, child in children.items():
            other = others.get(key)
            if not (in_table and is_same_text(child, other)):
                self.collect(child, other, (*path, str(key)))

    def _collect_members(self, members: dict[Any, Any], value: Any, partner: Any, path: tuple[str, ...]) -> None:
        pair = (value, partner) if self.name == "actual" else (partner, value)
        with self.visits.visit(pair, path) as is_due:
            if not is_due:
                return
            was_in_configured_model = self.is_in_configured_model
            if not was_in_configured_model and (config := config_of(value)):
                self.others.append(("".join(key + "." for key in path), QuantisationConfig(None, config)))
                self.is_in_configured_model = True
            self.objects_open += 1
            self._collect_children(members, value, partner, path)
            self.objects_open -= 1
            self.is_in_configured_model = was_in_configured_model

    def _sets_aside(self, value: object, name: str) -> bool:
        if name in self.no_tensors and (isinstance(value, np.generic) or not holds_tensors(value)):
            self.others.append((name, OtherValue(value)))
            return True
        if value is None or is_setting(value):
            return True
        if is_other_value(value):
            self.others.append((name, OtherValue(value)))
            return True
        return False

    def _add_whole(self, items: Any, partner: Any, path: tuple[str, ...]) -> None:
        """Item by item, `max_mismatch` would excuse every one."""
        if not _treats_integers_as_floats(self.options) and (integers := blurred_integers(items, partner)):
            items = Refused(
                ValueError(
                    f"{self._name_of(path)} has {integers[0]} where {_OTHER_SIDE[self.name]} has {integers[1]}, but "
                    "max_mismatch makes the list one tensor of floats; compare its integers separately"
                )
            )
        self.leaves.append((".".join(path), items))

    def _name_of(self, path: tuple[str, ...]) -> str:
        return f"{self.name} {'.'.join(path)!r}" if path else self.name

    def _add(self, value: object, partner: object, path: tuple[str, ...]) -> None:
        if path and (value is None or _is_same_string(value, partner)):
            return
        if kind_of(value) in (Kind.TABLE, Kind.LABELLED):
            if kind_of(partner) is Kind.MAPPING or partner is None:
                self.strays.append(len(self.leaves))
            value = self._refusal(value, partner, path) or value
        if kind_of(value) in (Kind.TABLE, Kind.LIST) and is_integer_tensor(partner):
            value = unpromoted(value)
        self.leaves.append((".".join(path), value))

    def _refusal(self, value: object, partner: object, path: tuple[str, ...]) -> Refused | None:
        difference = label_difference(value, partner, (self._name_of(path), _OTHER_SIDE[self.name]))
        return Refused(misaligned(difference)) if difference else None

    def check_strays(self, other: "_Side") -> None:
        """Refuses each whose labels fit none of those that it could be paired with."""
        for place in self.strays:
            name, value = self.leaves[place]
            refusal = None
            for candidate in (other.leaves[index][1] for index in other.strays):
                if np.shape(candidate) == np.shape(value):
                    refusal = self._refusal(value, candidate, (name,) if name else ())
                    if refusal is None:
                        break
            self.leaves[place] = name, refusal or value


def _treats_integers_as_floats(options: Mapping[str, Any]) -> bool:
    """Whether the caller has given one tolerance for all dtypes."""
    return bool(options.get("exact")) or any(isinstance(options.get(key), Real) for key in ("rtol", "atol"))


def _is_same_string(value: object, partner: object) -> bool:
    return isinstance(value, str | bytes) and isinstance(partner, str | bytes) and value == partner
