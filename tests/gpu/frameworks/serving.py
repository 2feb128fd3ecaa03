"""A server's pattern: a nearly full GPU, a warm-up at length 1, and real lengths in device memory.

Each phase prints the mean bytes and tensor FLOPs of `scan`, whose arguments never change.
Usage: serving.py eager|graph
"""

import sys

import torch
import triton
import triton.language as tl
from torch.cuda import nvtx

TILE, LONGEST, STEPS = 64, 512, 400
PHASES = {
    "growing": (512, [100 + step // 8 for step in range(STEPS)]),
    "jumping": (256, [100 + step * 157 % 400 for step in range(STEPS)]),
}


@triton.jit
def scan(cache, length, out, LONGEST: tl.constexpr, TILE: tl.constexpr):
    square = tl.arange(0, TILE)[:, None] * TILE + tl.arange(0, TILE)[None, :]
    own = tl.program_id(0).to(tl.int64) * TILE * TILE
    total = tl.zeros([TILE, TILE], tl.float32)
    for index in range(tl.load(length)):
        tile = tl.load(cache + own * LONGEST + index * TILE * TILE + square)
        total += tl.dot(tile, tile)
    tl.store(out + own + square, total.to(tl.bfloat16))


def main():
    torch.manual_seed(0)
    options = {"device": "cuda", "dtype": torch.bfloat16}
    cache = torch.randn(512, LONGEST, TILE, TILE, **options)
    weights = torch.randn(TILE**2, TILE**2, **options) / TILE
    length = torch.ones(1, device="cuda", dtype=torch.int32)
    ballast = torch.empty(int(0.95 * torch.cuda.mem_get_info()[0]), device="cuda", dtype=torch.int8)

    def step(batch):
        out = torch.empty(batch, TILE**2, **options)
        scan[(batch,)](cache, length, out, LONGEST, TILE)
        return torch.nn.functional.silu(out @ weights)

    graphs = {}
    for batch, _ in PHASES.values():
        step(batch)
        if sys.argv[1] == "graph":
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                graphs[batch] = graph, step(batch)
    for name, (batch, lengths) in PHASES.items():
        checksum = 0
        for now in lengths:
            length.fill_(now)
            with nvtx.range(name):
                if graphs:
                    graphs[batch][0].replay()
                out = graphs[batch][1] if graphs else step(batch)
            checksum += out.view(torch.int16).sum().item()
        tiles = batch * sum(lengths) / STEPS
        facts = f"bytes={tiles * 2 * TILE**2:.0f} flops={tiles * 2 * TILE**3:.0f}"
        print(f"case {name} {facts} checksum={checksum} ballast={len(ballast)}")


if __name__ == "__main__":
    main()
