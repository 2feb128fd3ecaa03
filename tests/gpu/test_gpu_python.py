"""roof.profile() and roof.measure() with no preload."""

import os
import sys

import harness
from harness import BUILD, SOURCE
from support import GpuTest, Run, counts, needs, show

N = 1 << 26
PRODUCT_FLOPS = 2 * 4096**3


def run_cases(name, *cases, **variables):
    path = os.pathsep.join([str(BUILD / "tests/python/site"), os.environ.get("PYTHONPATH", "")])
    script = SOURCE / "tests/gpu/frameworks/in_process.py"
    run = Run(name, sys.executable, script, *cases, preload=None, PYTHONPATH=path, **variables)
    return run.finish(120)


@needs("torch", "triton")
class InProcess(GpuTest):
    def check_adds(self, run, row, n=N):
        self.check_complete(run, [row])
        self.check(int(row["flops_fp32"]) in (n, 2 * n), f"the FLOPs of {n} sums", run, [row])
        if n == N:
            self.check_close("bytes", float(row["dram_bytes"]), 12 * n, 5, run, [row])

    def check_blocks(self, run):
        for index in range(3):
            rows = run.files[f"block-{index}.csv"]
            self.check(counts.launches(rows) == 2 * (20 + index), "its launches", run, rows)
            self.check_timed(run, rows)
            self.check_complete(run, rows)
            product = self.only_row(run, [row for row in rows if row["nvtx"] == "product"])
            self.check(int(product["flops_tensor_bf16"]) == PRODUCT_FLOPS, "exact FLOPs", run, rows)

    def check_right(self, run):
        self.check_status(run)
        right = all(case.get("right", "True") == "True" for case in run.cases.values())
        self.check(right, "right results", run)

    def check_started_early(self, **variables):
        cases = "start fork triton autotuned sweep blocks graph beside_a_thread torch_profiler"
        run = run_cases("early", *cases.split(), **variables)
        self.check_right(run)
        self.check(run.cases["fork"]["status"] == "8", "CUDA in a forked child", run)
        show(f"one Triton kernel took {run.cases['triton']['later']} s")
        for block in 512, 1024, 2048:
            self.check_adds(run, self.only_row(run, run.files[f"triton-{block}.csv"]))
        self.only_row(run, run.files["tuned.csv"])
        self.check(run.cases["autotuned"]["block"] == "1024", "the fastest configuration", run)
        self.check(len(run.files["sweep.csv"]) == 3, "a row for each size", run)
        for row in run.files["sweep.csv"]:
            self.check_adds(run, row, int(row["nvtx"]))
        self.check_blocks(run)
        for index in range(2):
            row = self.only_row(run, run.files[f"graph-{index}.csv"])
            self.check_adds(run, row)
            self.check(counts.launches([row]) == 20, "20 replays", run, [row])
        for index in range(5):
            rows = [row for row in run.files[f"beside-{index}.csv"] if row["nvtx"] == "mine"]
            self.check(counts.launches(rows) == 10, "10 launches", run, rows)
            self.check_timed(run, rows)
        self.check(int(run.cases["torch_profiler"]["kernels"]) >= 2, "torch.profiler works", run)

    def test_started_early(self):
        self.check_started_early()

    def test_without_counters(self):
        self.check_started_early(ROOF_SOURCE="software")

    def test_started_late(self):
        run = run_cases("late", "triton", "sweep")
        self.check_right(run)
        for block in 512, 1024, 2048:
            self.check_adds(run, self.only_row(run, run.files[f"triton-{block}.csv"]))


if __name__ == "__main__":
    harness.main()
