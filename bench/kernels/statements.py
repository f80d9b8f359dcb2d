"""Tries to refute a report's "only when", on inputs of its own and without tolera."""

import math
import random
import re
from collections.abc import Callable, Iterator
from typing import Any

import torch

SIZES = (1, 3, 8, 16, 24, 32, 40, 64, 96, 100, 128, 192, 256, 384, 512, 640, 1000, 1024, 2048, 4096, 5000)
RULES: dict[str, Callable[..., bool]] = {
    "is odd": lambda size: size % 2 == 1,
    "is no power of two": lambda size: size.bit_count() > 1,
    r"is (\d+)": lambda size, n: size == n,
    r"is no multiple of (\d+)": lambda size, n: size % n != 0,
    r"is over (\d+)": lambda size, n: size > n,
    r"is over (\d+) and no multiple of it": lambda size, n: size > n and size % n != 0,
}


def arguments(letters: dict[str, str], sizes: dict[str, int], dtype: Any, seed: int) -> list[Any]:
    generator = torch.Generator().manual_seed(seed)

    def make(spec: str) -> Any:
        shape = [sizes[letter] for letter in spec if letter in sizes]
        if "i" in spec:
            return torch.randint(sizes["C"], shape, generator=generator)
        values = torch.randn(shape, generator=generator)
        values = values.fill_(1) if "1" in spec else values.zero_() if "0" in spec else values
        return values.to(dtype).requires_grad_("g" in spec)

    return list(map(make, letters.values()))


def agrees(kernel: Any, reference: Any, args: list[Any], is_upstream_ones: bool) -> bool:
    """As a usual unit test has it: within 2% of the largest value in 16 bits, and 0.01% in f32."""

    def copy(tensor: Any, is_wide: bool) -> Any:
        dtype = torch.float64 if is_wide and tensor.is_floating_point() else tensor.dtype
        other = torch.empty_strided(tensor.shape, tensor.stride(), dtype=dtype).copy_(tensor.detach())
        return other.requires_grad_(tensor.requires_grad)

    def results(function: Any) -> list[Any]:
        own = [copy(each, is_wide=function is reference) for each in args]
        output = function(*own)
        output = own[-1] if output is None else output
        if not output.requires_grad:
            return [output]
        upstream = torch.randn(output.shape, generator=torch.Generator().manual_seed(1)).bfloat16().to(output.dtype)
        upstream = upstream.fill_(1) if is_upstream_ones else upstream
        return [output.detach(), *torch.autograd.grad(output, [each for each in own if each.requires_grad], upstream)]

    share = 2e-2 if args[0].itemsize == 2 else 1e-4
    pairs = zip(results(kernel), results(reference), strict=True)
    return all((a - b).abs().max() <= share * max(b.abs().max(), 0.1) for a, b in pairs)


def counterexample(when: str, kernel: Any, family: Any, seed: int) -> str | None:
    """Inputs outside the stated condition on which the kernel fails all the same."""
    if "only when " not in when:
        return None
    clauses = when.partition("only when ")[2].partition(";")[0].split(", or when ")
    is_upstream_ones = any(re.fullmatch("the upstream gradient is not (uniform|all ones)", each) for each in clauses)
    tried = 0
    for sizes, stored in _samples(family, seed):
        args = dict(zip(family.arguments, arguments(family.arguments, sizes, family.dtype, seed + tried), strict=True))
        if stored:
            args[stored] = _in_other_order(args[stored])
        if not any(_holds(clause, args) for clause in clauses):
            if not agrees(kernel, family.reference, list(args.values()), is_upstream_ones):
                return f"{sizes}" + f" and {stored} not contiguous" * bool(stored)
            if (tried := tried + 1) == 12:
                return None
    return "too few inputs outside the condition to tell"


def _samples(family: Any, seed: int) -> Iterator[tuple[dict[str, int], str | None]]:
    choice = random.Random(seed).choice
    for _ in range(5000):
        sizes = {letter: choice([size, choice(SIZES)]) for letter, size in family.sizes.items()}
        # The interpreter takes its time over each row.
        if math.prod(sizes.values()) <= 2**16 and next(iter(sizes.values())) <= (100 if len(sizes) > 1 else 2**12):
            yield sizes, choice([None, choice(list(family.arguments))])


def _in_other_order(tensor: Any) -> Any:
    values = tensor.detach()
    other = values.mT.contiguous().mT if values.ndim > 1 else values.repeat_interleave(2)[::2]
    return other.requires_grad_(tensor.requires_grad)


def _holds(clause: str, args: dict[str, Any]) -> bool:
    if match := re.fullmatch(r"(\w+) is not contiguous \(.*\)", clause):
        return not args[match[1]].is_contiguous()
    if match := re.fullmatch(r"(?:the number of elements of (\w+)|(\w+)\.shape\[(\d)\]) (.*)", clause):
        size = args[match[1]].numel() if match[1] else args[match[2]].shape[int(match[3])]
        found = ((rule, re.fullmatch(pattern, match[4])) for pattern, rule in RULES.items())
        return next(rule(size, *map(int, numbers.groups())) for rule, numbers in found if numbers)
    if match := re.fullmatch(r"(.* \* .*) is over (\d+)", clause):
        axes = re.findall(r"(\w+)\.shape\[(\d)\]", match[1])
        return math.prod(args[name].shape[int(axis)] for name, axis in axes) > int(match[2])
    if clause == "there are equal values in a row":
        return bool((next(iter(args.values())).sort(-1).values.diff() == 0).any())
    # These inputs are ordinary in all other ways.
    return False
