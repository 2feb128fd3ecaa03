"""Triton's kernels for torch_cases.py. Both multiply A by the transpose of B."""

import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

SIDE, DEPTH = 128, 64


@triton.jit
def by_pointers(a, b, c, n, k, SIDE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * SIDE + tl.arange(0, SIDE)
    columns = tl.program_id(1) * SIDE + tl.arange(0, SIDE)
    sums = tl.zeros((SIDE, SIDE), tl.float32)
    for start in range(0, k, DEPTH):
        along = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows[:, None] * k + along[None, :])
        right = tl.load(b + columns[None, :] * k + along[:, None])
        sums = tl.dot(left, right, sums)
    tl.store(c + rows[:, None] * n + columns[None, :], sums.to(tl.float16))


@triton.jit
def by_tensor_maps(a, b, c, k, SIDE: tl.constexpr, DEPTH: tl.constexpr):
    row, column = tl.program_id(0) * SIDE, tl.program_id(1) * SIDE
    sums = tl.zeros((SIDE, SIDE), tl.float32)
    for start in range(0, k, DEPTH):
        sums = tl.dot(a.load([row, start]), b.load([column, start]).T, sums)
    c.store([row, column], sums.to(tl.float16))


def multiply_by_pointers(a, b):
    c = a.new_empty(len(a), len(b))
    by_pointers[len(a) // SIDE, len(b) // SIDE](a, b, c, len(b), a.shape[1], SIDE, DEPTH)
    return c


def multiply_by_tensor_maps(a, b):
    c = a.new_empty(len(a), len(b))
    maps = [TensorDescriptor.from_tensor(each, [SIDE, DEPTH]) for each in (a, b)]
    maps.append(TensorDescriptor.from_tensor(c, [SIDE, SIDE]))
    by_tensor_maps[len(a) // SIDE, len(b) // SIDE](*maps, a.shape[1], SIDE, DEPTH)
    return c
