"""Sums in CuPy, in the main process and in children of Python's multiprocessing."""

import multiprocessing
import sys

COUNT, REPEATS = 2**26, 100


def add_up(name, dtype):
    import cupy

    values, ones = cupy.zeros(COUNT, dtype), cupy.ones(COUNT, dtype)
    cupy.cuda.nvtx.RangePush(name)
    for _ in range(REPEATS):
        cupy.add(values, ones, out=values)
    cupy.cuda.nvtx.RangePop()
    result = "right" if (values[-1000:].get() == REPEATS).all() else "wrong"
    sys.stdout.write(f"case {name} launches={REPEATS} flops={REPEATS * COUNT} result={result}\n")
    sys.stdout.flush()


def child(name, go=None):
    if go and not go.wait(60):
        sys.exit(1)
    add_up(name, "float32")


def main():
    fork, spawn = multiprocessing.get_context("fork"), multiprocessing.get_context("spawn")
    go = fork.Event()
    early = fork.Process(target=child, args=("forked", go))
    early.start()

    add_up("single", "float32")
    add_up("double", "float64")

    go.set()
    later = [spawn.Process(target=child, args=("spawned",)), fork.Process(target=int)]
    for process in later:
        process.start()
    for process in (early, *later):
        process.join()
    sys.exit(any(process.exitcode for process in (early, *later)))


if __name__ == "__main__":
    main()
