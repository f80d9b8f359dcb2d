"""Writes the bundled sample: the activations of a small MLP from a tiled kernel with a bug, and from a reference.

Usage: python3 make_sample.py [FOLDER]
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]

TILE = 32


def tiled_matmul(x: Matrix, w: Matrix) -> Matrix:
    out = np.zeros((x.shape[0], w.shape[1]), np.float32)
    for tile in range(w.shape[1] // TILE):  # the bug: a last, partial tile is never visited
        columns = slice(tile * TILE, (tile + 1) * TILE)
        out[:, columns] = x @ w[:, columns]
    return out


def reference_matmul(x: Matrix, w: Matrix) -> Matrix:
    return np.asarray(x.astype(np.float64) @ w.astype(np.float64), np.float32)


def activations(matmul: Callable[[Matrix, Matrix], Matrix]) -> dict[str, Matrix]:
    random = np.random.default_rng(0)

    def weights(rows: int, columns: int) -> Matrix:
        return np.asarray(random.standard_normal((rows, columns)) / np.sqrt(rows), np.float32)

    tokens = random.standard_normal((24, 64), np.float32)
    embed = matmul(tokens, weights(64, 64))
    attention = matmul(embed, weights(64, 64))
    up = matmul(attention, weights(64, 233))  # the only width that is no multiple of the tile
    return {"embed": embed, "attention": attention, "mlp.up": up}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for name, matmul in (("kernel", tiled_matmul), ("reference", reference_matmul)):
        np.savez(folder / f"{name}.npz", **activations(matmul))  # type: ignore[arg-type]
