"""roof's Python API beside PyTorch and Triton. The arguments name the cases to run, in order.

Each result is saved as a CSV, and each case prints one line of name=value words.
"""

import os
import sys
import threading
import time

import roof
import torch
from triton_kernels import add, tuned_add

N = 1 << 26
SIZES = [1 << 22, 1 << 24, 1 << 26]


def vectors(n=N):
    return torch.ones(n, device="cuda"), torch.ones(n, device="cuda"), torch.zeros(n, device="cuda")


def timed(function, *arguments, **options):
    began = time.perf_counter()
    return function(*arguments, **options), round(time.perf_counter() - began, 3)


def start():
    roof.start()
    return {}


def fork():
    """Starting roof does not start CUDA, so a child may still do that."""
    if not (child := os.fork()):
        os._exit(int(vectors(8)[0].sum().item()))
    return {"status": os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])}


def triton():
    a, b, out = vectors()
    seconds = []
    for block in 512, 1024, 2048:
        add[(N // block,)](a, b, out, block)
        run, took = timed(roof.measure, lambda block=block: add[(N // block,)](a, b, out, block))
        run.save(f"triton-{block}.csv")
        seconds.append(took)
    return {"first": seconds[0], "later": max(seconds[1:]), "right": bool((out == 2).all())}


def autotuned():
    a, b, out = vectors()
    roof.measure(lambda: tuned_add[lambda meta: (N // meta["BLOCK"],)](a, b, out)).save("tuned.csv")
    return {"block": tuned_add.best_config.kwargs["BLOCK"]}


def sweep():
    def prepare(n):
        a, b, out = vectors(n)
        return lambda: torch.add(a, b, out=out)

    run, seconds = timed(roof.measure, prepare, sizes=SIZES)
    run.save("sweep.csv")
    return {"seconds": seconds}


def blocks():
    a, b, out = vectors()
    matrix = torch.ones(4096, 4096, device="cuda", dtype=torch.bfloat16)
    for index in range(3):
        for _ in range(7):
            torch.add(a, b, out=out)
            product = matrix @ matrix
        began = time.perf_counter()
        with roof.profile() as run:
            for _ in range(20 + index):
                torch.add(a, b, out=out)
                with torch.cuda.nvtx.range("product"):
                    product = matrix @ matrix
        seconds = time.perf_counter() - began
        run.save(f"block-{index}.csv")
    return {"last": round(seconds, 3), "right": bool((out == 2).all() & (product == 4096).all())}


def graph():
    a, b, out = vectors()
    torch.mul(a, b, out=out)
    captured = torch.cuda.CUDAGraph()
    with torch.cuda.graph(captured):
        torch.mul(a, b, out=out)
    for index in range(2):
        captured.replay()
        with roof.profile() as run:
            for _ in range(20):
                captured.replay()
        run.save(f"graph-{index}.csv")
    return {"right": bool((out == 1).all())}


def beside_a_thread():
    """Another thread keeps the GPU busy while blocks begin and end."""
    (a, b, out), ends = vectors(), threading.Event()

    def work():
        with torch.cuda.stream(torch.cuda.Stream()):
            while not ends.is_set():
                a.clone().sum().item()

    thread = threading.Thread(target=work)
    thread.start()
    for index in range(5):
        with roof.profile() as run, roof.region("mine"):
            for _ in range(10):
                torch.sub(a, b, out=out)
        run.save(f"beside-{index}.csv")
    ends.set()
    thread.join()
    return {"right": bool((out == 0).all())}


def torch_profiler():
    roof.stop()
    a, b, _ = vectors(8)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        (a + b).sum().item()
    kernels = [event for event in profiler.events() if event.device_type.name == "CUDA"]
    return {"kernels": len(kernels)}


for name in sys.argv[1:]:
    words = (f"{key}={value}" for key, value in globals()[name]().items())
    print("case", name, *words, flush=True)
