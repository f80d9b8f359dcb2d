"""The checks that NumPy and PyTorch have too, under the names and with the arguments that they have there."""

import numpy as np

from tolera import _core
from tolera.inputs._arrays import Tensor, TensorLike
from tolera.inputs._labels import label_difference, misaligned

_isclose = _core.Operator("is_close", "isclose", "a", "b")
_equal = _core.Operator("equal", "equal", "a", "b")
_data_compare = _core.Operator("data_compare")
_sqrt = _core.Operator("sqrt", "sqrt", "x")

_NUMBERS = (float, int, np.floating, np.integer)


def isclose(
    a: TensorLike, b: TensorLike, rtol: TensorLike = 1e-5, atol: TensorLike = 1e-8, equal_nan: bool = False
) -> Tensor:
    """True where |a - b| <= atol + rtol * |b|, in real arithmetic on the stored values.

    All four broadcast, and their dtypes may differ. An infinity is close only to itself. NaN is close to nothing,
    except to NaN under `equal_nan`. The result is the first tensor's kind of array; two scalars give a NumPy bool.
    """
    if type(a) is not np.ndarray:
        _refuse_other_labels(a, b)
    if isinstance(rtol, _NUMBERS) and isinstance(atol, _NUMBERS):
        return _isclose.call(a, b, rtol, atol, equal_nan, None)
    return _core.is_close_each(a, b, rtol, atol, equal_nan, b if np.isscalar(a) else a)


def allclose(
    a: TensorLike, b: TensorLike, rtol: TensorLike = 1e-5, atol: TensorLike = 1e-8, equal_nan: bool = False
) -> bool:
    """Whether `isclose` holds everywhere. It stops at the first mismatch."""
    if type(a) is not np.ndarray:
        _refuse_other_labels(a, b)
    if isinstance(rtol, _NUMBERS) and isinstance(atol, _NUMBERS):
        return _core.all_close(a, b, rtol, atol, equal_nan)
    return bool(_core.is_close_each(a, b, rtol, atol, equal_nan, None).all())


def equal(a: TensorLike, b: TensorLike) -> bool:
    """Whether the shapes are the same and all values are exactly equal, whatever the dtypes.

    NaN equals nothing, and -0 equals +0. Two frames or other labelled arrays must also have the same labels.
    """
    if type(a) is not np.ndarray and label_difference(a, b, ("a", "b")):
        return False
    return bool(_equal.call(a, b, np.empty(1, np.bool_)))


def data_compare(x1: TensorLike, x2: TensorLike, atol: float = 1e-5, rtol: float = 1e-3) -> int:
    """The number of elements with |x1 - x2| > atol + rtol * |x2|, computed in f32 as the DataCompare operator does.

    Beware: a NaN on either side, or an infinite `x2`, never counts. To judge a result, use `compare`.
    The inputs have one shape and one dtype. A count above 2**24 is rounded to f32.
    """
    _refuse_other_labels(x1, x2, ("x1", "x2"))
    return int(_data_compare.call(x1, x2, atol, rtol, np.empty((), np.float32)))


def sqrt(x: TensorLike, out: Tensor | None = None) -> Tensor:
    """The square root, correctly rounded. Integers give f32. `out` may be `x` itself."""
    return _sqrt.call(x, out)


def _refuse_other_labels(first: object, second: object, names: tuple[str, str] = ("a", "b")) -> None:
    if difference := label_difference(first, second, names):
        raise misaligned(difference)
