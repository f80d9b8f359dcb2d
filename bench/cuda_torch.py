"""Times torch.testing.assert_close on GPU 0, beside the output of cuda_bench: cuda_torch.py TABLE"""

import re
import statistics
import sys
import time
from pathlib import Path

import torch

DTYPES = {
    "f32": (torch.float32, torch.int32),
    "f16": (torch.float16, torch.int16),
    "bf16": (torch.bfloat16, torch.int16),
}


def milliseconds(dtype: str, size: int) -> float:
    """On data like cuda_bench's: values from 1/2 to 4, of which a quarter are one step off."""
    floats, bits = DTYPES[dtype]
    expected = torch.empty(size // floats.itemsize, dtype=floats, device="cuda").uniform_(0.5, 4)
    steps = torch.empty_like(expected, dtype=bits).bernoulli_(0.25)
    actual = steps.add_(expected.view(bits)).view(floats)
    times = []
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        torch.testing.assert_close(actual, expected)
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    table = Path(sys.argv[1]).read_text()
    size = int(re.findall(r"inputs of (\d+) MiB", table)[0]) << 20
    for dtype, own in re.findall(r"^assert_close +(\w+) +([\d.]+)", table, re.MULTILINE):
        theirs = milliseconds(dtype, size)
        ratio = theirs / float(own)
        print(f"PyTorch {torch.__version__} assert_close {dtype:<5}{theirs:9.3f} ms, {ratio:.1f} times as long")


if __name__ == "__main__":
    main()
