"""A Triton softmax against PyTorch's, over a sweep of row lengths. It needs no `roof run`.

python3 examples/triton_sweep.py
"""

from collections.abc import Callable

import roof
import torch
import triton
import triton.language as tl

ROWS = 8192
LENGTHS = [256, 2048, 16384]


@triton.jit  # type: ignore[untyped-decorator]
def softmax(source: tl.tensor, target: tl.tensor, length: tl.constexpr) -> None:
    at = tl.program_id(0) * length + tl.arange(0, length)
    row = tl.load(source + at)
    powers = tl.exp(row - tl.max(row))
    tl.store(target + at, powers / tl.sum(powers))


def mine(length: int) -> Callable[[], object]:
    x = torch.randn(ROWS, length, device="cuda")
    y = torch.empty_like(x)
    return lambda: softmax[(ROWS,)](x, y, length)


def pytorch(length: int) -> Callable[[], object]:
    x = torch.randn(ROWS, length, device="cuda")
    return lambda: x.softmax(-1)


roof.start()
new, old = roof.measure(mine, sizes=LENGTHS), roof.measure(pytorch, sizes=LENGTHS)
print(new.report(by="row"))
print(new.diff(old, by="nvtx"))
new.chart().save("softmax.svg")
