"""How one value of a side is taken apart, which also depends on what it faces."""

from collections.abc import Mapping, Sequence
from typing import Any

from tolera.inputs._grouping import goes_by_columns, goes_by_items
from tolera.inputs._kinds import Kind, is_array, kind_of
from tolera.inputs._labels import columns_of
from tolera.inputs._objects import holds_tensors, members_of, tensors_beside

_OPTIONS_WITH_NAMES = ("only", "skip", "rename", "logits", "rtol", "atol")
_BUILT_IN = (dict, list, tuple)


def children_of(value: Any, partner: Any, options: Mapping[str, Any]) -> dict[Any, Any] | None:
    """None for what is one tensor."""
    if is_walked_by_members(value, partner):
        return members_of(value, partner)
    items = _items_of(value, partner, options)
    is_subclass = isinstance(value, _BUILT_IN) and type(value) not in _BUILT_IN
    if items is not None and is_subclass and type(value) is type(partner):
        items |= tensors_beside(value, items)
    return items


def is_walked_by_members(value: Any, partner: Any) -> bool:
    """Indexing an object need not show all of its tensors, so it is a list only beside a list or a tensor."""
    kind = kind_of(value)
    if kind is not Kind.LIST:
        return kind is Kind.OBJECT
    if isinstance(value, Sequence) or isinstance(partner, Sequence) or is_array(partner):
        return False
    is_like_partner = type(value) is type(partner) or kind_of(partner) is not Kind.LIST
    return is_like_partner and holds_tensors(members_of(value, partner))


def _items_of(value: Any, partner: Any, options: Mapping[str, Any]) -> dict[Any, Any] | None:
    kind = kind_of(value)
    if kind is Kind.MAPPING:
        # Its methods may be hidden by keys of the same name.
        return {key: value[key] for key in (value if hasattr(type(value), "__iter__") else type(value).keys(value))}
    if kind is Kind.TABLE:
        return columns_of(value) if goes_by_columns(value, partner) else None
    if kind is not Kind.LIST:
        return None
    if kind_of(partner) is Kind.TABLE and goes_by_columns(partner, value):
        return {name: [row[i] for row in value] for i, name in enumerate(columns_of(partner))}
    if _goes_by_fields(value, partner, options):
        return dict(zip(_fields_of(value), value, strict=True))
    return dict(enumerate(value)) if goes_by_items(value, partner) else None


def _fields_of(value: object) -> tuple[str, ...]:
    """Of a named tuple, PyTorch's included."""
    if not isinstance(value, tuple):
        return ()
    fields = getattr(type(value), "__match_args__", ())
    return fields if len(fields) == len(value) else ()


def _goes_by_fields(value: Any, partner: Any, options: Mapping[str, Any]) -> bool:
    fields = _fields_of(value)
    if not fields:
        return False
    if kind_of(partner) in (Kind.MAPPING, Kind.OBJECT):
        return not (children_of(partner, value, options) or {}).keys().isdisjoint(fields)
    if fields != _fields_of(partner) or not goes_by_items(value, partner):
        return False
    # Globs and rules that spell no field may be written for positions.
    rules = [rule for key in _OPTIONS_WITH_NAMES for rule in _rules_in(options.get(key))]
    return not rules or any(field in rule for field in fields for rule in rules)


def _rules_in(option: object) -> list[str]:
    if isinstance(option, str):
        return [option]
    return list(map(str, option)) if isinstance(option, Sequence | Mapping) else []
