"""Calls that undo changes, for a model with thousands of modules."""

from collections.abc import Callable
from typing import Any


class Undo:
    """Like an ExitStack's callbacks. Each of those is several objects, which set off full garbage collections."""

    def __init__(self) -> None:
        self._functions: list[Callable[..., object]] = []
        self._arguments: list[tuple[Any, ...]] = []

    def callback(self, function: Callable[..., object], *arguments: Any) -> None:
        self._functions.append(function)
        self._arguments.append(arguments)

    def __enter__(self) -> "Undo":
        return self

    def __exit__(self, *_: object) -> None:
        """The last first. One that raises does not keep the others from being called."""
        errors = []
        while self._functions:
            try:
                self._functions.pop()(*self._arguments.pop())
            except BaseException as error:
                errors.append(error)
        if errors:
            raise errors[0]
