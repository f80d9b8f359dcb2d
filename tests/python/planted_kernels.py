"""Kernels in PyTorch that are right unless `bug` names a fault, and their references."""

import ctypes

import torch
import torch.nn.functional as F


def as_dense(tensor):
    """What a kernel sees that takes a pointer, and ignores the strides."""
    return tensor.as_strided(tensor.shape, torch.empty(tensor.shape, device="meta").stride())


def beyond(tensor, count):
    """The `count` elements after a dense tensor's last, as a pointer reaches them."""
    memory = (ctypes.c_char * (count * tensor.itemsize)).from_address(tensor.data_ptr() + tensor.nbytes)
    return torch.frombuffer(memory, dtype=tensor.dtype)


def rms_norm_reference(x, w):
    return (x.float() * (x.float().pow(2).mean(-1, keepdim=True) + 1e-6).rsqrt()).to(x.dtype) * w


class RmsNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, w, bug=""):
        eps = {"epsilon": 1e-5, "no epsilon": 0}.get(bug, 1e-6)
        count = x.shape[-1] - (bug == "one less")
        scale = (x.float().pow(2).sum(-1, keepdim=True) / count + eps).rsqrt()
        ctx.save_for_backward(x, w, scale)
        ctx.bug = bug
        return (x.float() * scale * w).to(x.dtype)

    @staticmethod
    def backward(ctx, upstream):
        (x, w, scale), bug = ctx.saved_tensors, ctx.bug
        if bug == "uniform upstream":
            upstream = upstream[:1, :1].expand_as(upstream)
        if bug == "upstream strides" and 0 not in upstream.stride():
            upstream = as_dense(upstream)
        normed, weighted = x.float() * scale, upstream.float() * (1 if bug == "no weight" else w)
        dx = scale * (weighted - normed * (weighted * normed).mean(-1, keepdim=True))
        dw = (upstream * normed)[: 64 if bug == "first rows" else None].sum(0)
        if bug == "destroys in backward":
            x.data.copy_(dx)
        return dx.to(x.dtype), dw.to(w.dtype), None


class CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(ctx, logits, targets, bug=""):
        p = logits.float().softmax(-1)
        ctx.save_for_backward(((p - F.one_hot(targets, p.shape[1])) / len(p)).to(logits.dtype))
        ctx.bug = bug
        logs = p.log() if bug == "log of softmax" else logits.float().log_softmax(-1)
        return -logs.gather(1, targets[:, None]).mean().to(logits.dtype)

    @staticmethod
    def backward(ctx, upstream):
        return ctx.saved_tensors[0] * (1 if ctx.bug == "ignores upstream" else upstream), None, None


class RowMax(torch.autograd.Function):
    """Of equal values, the last gets the gradient, where PyTorch's amax shares it."""

    @staticmethod
    def forward(ctx, x, bug=""):
        top = x.amax(-1).clamp(min=0) if bug == "starts at zero" else x.amax(-1)
        is_top = x == x.amax(-1, keepdim=True)
        ctx.save_for_backward(is_top if bug == "all ties" else is_top & (is_top.flip(-1).cumsum(-1).flip(-1) == 1))
        return top

    @staticmethod
    def backward(ctx, upstream):
        return ctx.saved_tensors[0] * upstream[:, None], None


def attention_reference(q, k, v):
    return (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1) @ v


def attention(q, k, v, bug=""):
    """In blocks of 64 keys, with a running maximum."""
    q = q.float() * (32 if bug == "fixed scale" else q.shape[-1]) ** -0.5
    top, total, out = torch.tensor(-torch.inf), 0, 0
    for keys, values in zip(k.float().split(64, -2), v.float().split(64, -2), strict=True):
        if bug == "padded keys":
            keys, values = (F.pad(each, (0, 0, 0, 64 - each.shape[-2])) for each in (keys, values))
        scores = q @ keys.mT
        new_top = torch.maximum(top, scores.amax(-1, keepdim=True)).detach()
        p, kept = (scores - new_top).exp(), (top - new_top).exp()
        total = total * kept + p.sum(-1, keepdim=True)
        out, top = out * (1 if bug == "no rescaling" else kept) + p @ values, new_top
    return (out / total).to(v.dtype)


def add_into(x, y, out, bug=""):
    if bug == "accumulates":
        out.add_(x + y)
    elif bug == "storage offset":
        torch.add(x.as_strided(x.shape, x.stride(), 0), y, out=out)
    else:
        torch.add(x, y, out=out)
    if bug == "whole vectors" and out.is_contiguous() and out.numel() % 8:
        beyond(out, -out.numel() % 8).zero_()


def transposed(x, bug=""):
    rows, columns = x.shape
    if bug == "square":
        return x.flatten()[(torch.arange(columns)[:, None] + torch.arange(rows) * rows) % x.numel()]
    return x.T.contiguous()


def embedding_bag(table, indices, bug=""):
    if bug == "strides of indices":
        indices = as_dense(indices) % len(table)
    return table[indices].sum(1)


def normalize(x, bug=""):
    norm = x.norm(dim=-1, keepdim=True)
    return x / (norm if bug == "zero norm" else norm.clamp(min=1e-12))
