"""Small Triton kernels, each of which is right unless `bug` names a fault. They run in Triton's interpreter."""

# mypy: allow-untyped-defs, allow-untyped-decorators, allow-untyped-calls, disable-error-code="no-untyped-def"

import shipped_kernels
import torch

shipped_kernels.interpreter()

import triton  # noqa: E402
import triton.language as tl  # noqa: E402


@triton.jit
def _swiglu(a, b, out, n, BUG: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n
    x = tl.load(a + at, inside).to(tl.float32)
    gate = tl.exp(x) / (1 + tl.exp(x)) if BUG == "overflow" else tl.sigmoid(x)
    y = x * gate * tl.load(b + at, inside).to(tl.float32)
    tl.store(out + at, y, at < n + BLOCK if BUG == "unmasked store" else inside)
    if BUG == "destroys":
        tl.store(a + at, gate, inside)


def swiglu(a, b, bug=""):
    if bug != "strides":
        a, b = a.contiguous(), b if bug == "strides of b" else b.contiguous()
    out, block = a.new_empty(a.shape), 4096
    blocks = a.numel() // block if bug == "tail" else triton.cdiv(a.numel(), block)
    _swiglu[(blocks,)](a, b, out, a.numel(), bug, block)
    return out


@triton.jit
def _softmax(x, out, stride, n, BUG: tl.constexpr, BLOCK: tl.constexpr):
    row, lanes = tl.program_id(0), tl.arange(0, BLOCK)
    top, total = -1e30, 0.0
    for start in range(0, BLOCK if BUG == "one block" else n, BLOCK):
        inside = start + lanes < n
        values = tl.load(x + row * stride + start + lanes, inside, 0 if BUG == "padding" else -1e30).to(tl.float32)
        new_top = 0.0 if BUG == "no maximum" else tl.maximum(top, tl.max(values))
        total = total * (1 if BUG == "no rescaling" else tl.exp(top - new_top)) + tl.sum(tl.exp(values - new_top))
        top = new_top
    for start in range(0, n, BLOCK):
        inside = start + lanes < n
        values = tl.load(x + row * stride + start + lanes, inside).to(tl.float32)
        tl.store(out + row * n + start + lanes, tl.exp(values - top) / total, inside)


def softmax(x, bug=""):
    if x.stride(1) != 1 and bug != "column stride":
        x = x.contiguous()
    out, n = x.new_empty(x.shape), x.shape[1]
    _softmax[(len(x),)](x, out, n if bug == "row stride" else x.stride(0), n, bug, min(triton.next_power_of_2(n), 4096))
    return out


@triton.jit
def _layer_norm(x, w, out, n, eps, BUG: tl.constexpr, BLOCK: tl.constexpr):
    row, lanes = tl.program_id(0), tl.arange(0, BLOCK)
    inside = lanes < n
    values = tl.load(x + row * n + lanes, lanes < BLOCK if BUG == "unmasked load" else inside, 0).to(tl.float32)
    centred = values - tl.sum(values) / (BLOCK if BUG == "mean of block" else n)
    if BUG != "padded variance":
        centred = tl.where(inside, centred, 0)
    squares = (
        (centred * centred).to(x.dtype.element_ty).to(tl.float32) if BUG == "narrow squares" else centred * centred
    )
    variance = tl.sum(squares) / n
    scale = 1 / (tl.sqrt(variance) + eps) if BUG == "epsilon outside" else 1 / tl.sqrt(variance + eps)
    tl.store(out + row * n + lanes, centred * scale * tl.load(w + lanes, inside).to(tl.float32), inside)


def layer_norm(x, w, bug=""):
    x, out, n = x.contiguous(), x.new_empty(x.shape), x.shape[1]
    w = w if bug == "strides of w" else w.contiguous()
    block = min(triton.next_power_of_2(n), 1024 if bug == "capped block" else 2**20)
    _layer_norm[(len(x),)](x, w, out, n, 1e-5, bug, block)
    return out


@triton.jit
def _matmul(a, b, out, m, n, k, BUG: tl.constexpr, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k // DEPTH * DEPTH if BUG == "inner tail" else k, DEPTH):
        inner = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows * k + inner[None, :], (rows < m) & (inner[None, :] < k), 0)
        right = tl.load(b + inner[:, None] * n + columns, (columns < n) & (inner[:, None] < k), 0)
        total = tl.dot(left, right, None if BUG == "last block only" else total, input_precision="ieee")
    tl.store(out + rows * n + columns, total, (columns < n) & (rows < (m + TILE if BUG == "unmasked rows" else m)))


def matmul(a, b, bug=""):
    a, b = a.contiguous(), b if bug == "strides of b" else b.contiguous()
    (m, k), n = a.shape, b.shape[1]
    out, depth = (
        torch.empty(m, n, dtype=a.dtype),
        128 if k < 8192 and bug in ("inner tail", "last block only") else 2048,
    )
    _matmul[(triton.cdiv(m, 32), triton.cdiv(n, 32))](a, b, out, m, n, k, bug, 32, depth)
    return out
