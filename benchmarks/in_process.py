"""What the Python API costs on a GPU: a measurement, and each launch outside one.

Usage: python3 benchmarks/in_process.py, with roof's package, PyTorch and Triton installed
"""

import statistics
import time
from collections.abc import Callable

import roof
import torch
import triton
import triton.language as tl
import triton.testing

ELEMENTS, LAUNCHES, ROUNDS = 1 << 26, 2000, 15


@triton.jit  # type: ignore[untyped-decorator]
def double(vector: tl.tensor, block: tl.constexpr) -> None:
    at = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(vector + at, tl.load(vector + at) * 2)


def seconds(function: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    function(*arguments)
    torch.cuda.synchronize()
    return time.perf_counter() - began


def launch_microseconds() -> float:
    small = torch.zeros(8, device="cuda")
    rounds = [seconds(lambda: [small.neg_() for _ in range(LAUNCHES)]) for _ in range(ROUNDS)]
    return statistics.median(rounds) / LAUNCHES * 1e6


def show_launch(state: str, bare: float) -> None:
    cost = launch_microseconds()
    print(f"a launch {state}: {cost:.2f} us, {cost / bare:.2f} times the bare one")


def main() -> None:
    bare = launch_microseconds()
    roof.start()
    show_launch("after roof.start()", bare)
    vector = torch.zeros(ELEMENTS, device="cuda")
    for block in 512, 1024, 2048:

        def launch(block: int = block) -> None:
            double[(ELEMENTS // block,)](vector, block)

        launch()
        took, peer = seconds(roof.measure, launch), seconds(triton.testing.do_bench, launch)
        print(f"roof.measure: {took:.3f} s, {took / peer:.1f} times Triton's do_bench")
    show_launch("after a measurement", bare)
    roof.stop()
    show_launch("after roof.stop()", bare)


if __name__ == "__main__":
    main()
