"""How long the judges of whole tensors take, beside a plain report and beside the same work in PyTorch."""

import statistics
import time
from collections.abc import Callable

import torch

import tolera

ROUNDS = 5


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    truth = torch.randn(1342, 50_000)
    actual, baseline = truth.bfloat16(), truth.bfloat16()

    def torch_kl() -> object:
        logs = [side.double().log_softmax(-1) for side in (actual, truth)]
        return torch.nn.functional.kl_div(*logs, log_target=True, reduction="batchmean")

    contestants: dict[str, Callable[[], object]] = {
        "the default report": lambda: tolera.compare(actual, truth),
        "noise": lambda: tolera.compare(actual, truth, noise=True),
        "baseline": lambda: tolera.compare(actual, truth, baseline=baseline),
        "FlashAttention's rule in PyTorch": lambda: (actual - truth).abs().max() <= 2 * (baseline - truth).abs().max(),
        "logits": lambda: tolera.compare(actual, truth, logits="*", max_kl=1),
        "KL in f64 PyTorch": torch_kl,
    }
    rounds = [[seconds_of(work) for work in contestants.values()] for _ in range(ROUNDS)]
    for number, name in enumerate(contestants):
        ratio = statistics.median(times[number] / times[0] for times in rounds)
        print(f"{name}: {1000 * statistics.median(times[number] for times in rounds):.0f} ms, {ratio:.1f} times")


if __name__ == "__main__":
    main()
