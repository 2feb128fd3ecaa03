"""Programs whose origins only a GPU shows. Usage: python3 origin_cases.py CASE"""

import sys

STEPS = 400


def model_and_input():
    import torch
    from torch import nn

    layers = [nn.Sequential(nn.Linear(512, 512), nn.GELU()) for _ in range(3)]
    return nn.Sequential(*layers).cuda(), torch.randn(256, 512, device="cuda")


def graph():
    import torch

    model, x = model_and_input()

    def step():
        model.zero_grad()
        model(x).sum().backward()  # graph

    with torch.cuda.stream(torch.cuda.Stream()):
        step()
    torch.cuda.synchronize()
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        step()
    for _ in range(STEPS):
        captured.replay()
    torch.cuda.synchronize()


def compiled():
    import torch

    model, x = model_and_input()
    model = torch.compile(model)
    for _ in range(STEPS):
        model(x).sum().backward()  # compiled
    torch.cuda.synchronize()
    print(f"case compiled graphs={torch._dynamo.utils.counters['stats']['unique_graphs']}")


def cupy():
    import cupy

    x = cupy.ones(2**20)
    for _ in range(10 * STEPS):
        y = x * 2  # cupy first
        x = y * 0.5  # cupy second
    cupy.cuda.Device().synchronize()


def jax():
    import jax
    import jax.numpy as jnp

    @jax.jit
    def step(x, w):
        for layer in range(4):
            with jax.named_scope(f"layer{layer}"):
                x = jax.nn.softmax(x @ w)
        return x

    x = w = jnp.ones((1024, 1024), jnp.bfloat16)
    for _ in range(STEPS):
        x = step(x, w)  # jax
        x = jnp.sin(x)
    x.block_until_ready()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
