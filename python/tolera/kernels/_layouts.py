"""Other ways to store the same values."""

from collections.abc import Sequence

from tolera.kernels._memory import Place

# Each with the fewest axes for which it differs from the others.
LEAST_AXES = {
    "transposed": 2,
    "strided": 1,
    "with padded rows": 2,
    "offset": 0,
    "with middle axes swapped": 3,
    "channels last": 4,
}


def place_for(layout: str, shape: Sequence[int], number: int) -> Place:
    """`number` counts the tensors of a call. Each gets another padding, so that one's strides suit no other."""
    order, extents = list(range(len(shape))), list(shape)
    if layout == "expanded":
        return Place(shape, [0] * len(shape))
    if len(shape) < LEAST_AXES.get(layout, 0):
        layout = "contiguous"
    if layout == "transposed":
        order[-2:] = order[-1], order[-2]
    elif layout == "with middle axes swapped":
        order[-3:-1] = order[-2], order[-3]
    elif layout == "channels last":
        order.append(order.pop(1))
    elif layout == "with padded rows":
        extents[-1] += 16 * (1 + number % 4)
    strides, stride = [0] * len(shape), 2 if layout == "strided" else 1
    for axis in reversed(order):
        strides[axis] = stride
        stride *= max(extents[axis], 1)
    return Place(shape, strides, 1 if layout == "offset" else 0)
