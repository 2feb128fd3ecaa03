"""Runs a PyTorch script, which waits for its turn after each optimizer step. See ../turns.py.

Usage: python3 step_turns.py SCRIPT [ARGUMENT...]
"""

import runpy
import sys
import time

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

started = time.perf_counter()


def end_turn(*_: object) -> None:
    global started
    torch.cuda.synchronize()
    print(f"step_seconds={time.perf_counter() - started:.9f}", flush=True)
    sys.stdin.readline()
    torch.zeros(1, device="cuda")  # The GPU's change of process is no part of the step.
    torch.cuda.synchronize()
    started = time.perf_counter()


register_optimizer_step_post_hook(end_turn)
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
