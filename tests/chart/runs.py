"""Made-up runs for the chart's tests, and a test case that plots them."""

import csv
import os
import random
import subprocess
import sys
import unittest

import harness

sys.path.append(str(harness.SOURCE / "tests" / "report"))
from models import fine_tune  # noqa: E402, F401

GPU = {
    "device": "Test GPU",
    "ceilings": "measured",
    "peak_dram_gb_per_s": 3000,
    "peak_l2_gb_per_s": 6000,
    "peak_l1_gb_per_s": 30000,
    "peak_fp64_gflops_per_s": 30000,
    "peak_fp32_gflops_per_s": 60000,
    "peak_fp16_gflops_per_s": 120000,
    "peak_tensor_tf32_gflops_per_s": 400000,
    "peak_tensor_fp16_gflops_per_s": 790000,
    "peak_tensor_bf16_gflops_per_s": 810000,
}
HOSTILE = [
    "</script><script>window.broken=1</script>",
    "<img src=x onerror=window.broken=1>",
    "<!--<script>",
    "a]]>&amp;\"'b",
    "=1+1",
    "line\nbreak,comma",
    "\x1b[2Jred\x07",
    "@DATA@ %s%n",
    "核函数" * 30,
]


def row(kernel, flops=1e9, dram_bytes=1e8, time_ns=1e5, kind="fp32", **more):
    cells = {"kernel": kernel, "time_ns": time_ns, f"flops_{kind}": flops, "dram_bytes": dram_bytes}
    return {**cells, **GPU, **more}


def with_other_ceilings():
    """A dense product, a sparse one and one on a quarter of the SMs, each at 3/4 of its roof."""
    return [
        row(
            name,
            0.75 * peak * 1e5,
            dram,
            kind="tensor_bf16",
            launches=launches,
            peak_tensor_bf16_gflops_per_s=peak,
        )
        for name, peak, dram, launches in (
            ("dense", 8e5, 1e7, 9),
            ("sparse", 16e5, 4e7, 1),
            ("green", 2e5, 1e7, 1),
        )
    ]


def crowd(count, seed=1, names=None):
    """Kernels bunched as in a training run: matrix products and many streaming kernels."""
    rng = random.Random(seed)
    rows = []
    for i in range(count):
        number = i % (names or count)
        if number % 5 == 0:
            kind = rng.choice(["tensor_bf16"] * 3 + ["tensor_fp16", "tensor_tf32"])
            name, intensity = f"gemm_{number}_128x256_64x4_TNT", 10 ** rng.gauss(2.5, 0.25)
        else:
            kind = rng.choice(["fp32"] * 8 + ["fp16", "fp64"])
            name = f"void lib::elementwise_kernel<4, lib::Functor{number}<float>>(int, float*)"
            intensity = 10 ** rng.gauss(-0.3, 0.6)
        dram = round(10 ** rng.uniform(5, 8.7))
        flops = round(dram * intensity)
        least = max(dram / 3000, flops / GPU[f"peak_{kind}_gflops_per_s"])
        time_ns = round(1500 + least * (1.05 + rng.expovariate(2)))
        more = {"launches": rng.choice([1, 12, 12, 48]), "nvtx": f"step/part{i % 4}"}
        more.update(l2_bytes=round(dram * rng.uniform(1.1, 2)), l1_bytes=dram * rng.randint(2, 7))
        rows.append(row(name, flops, dram, time_ns, kind, **more))
    return rows


def write(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(key for each in rows for key in each)))
        writer.writeheader()
        writer.writerows(rows)
    return path


class PlotCase(unittest.TestCase):
    def setUp(self):
        self.folder = harness.scratch_folder(self)

    def roof(self, *arguments, **environment):
        return subprocess.run(
            [harness.BUILD / "roof", "plot", *arguments],
            cwd=self.folder,
            env={**os.environ, "COLUMNS": "100", **environment},
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def plot(self, rows, *arguments, old=None, **environment):
        """The standard output of a plot that must succeed in silence."""
        if old:
            arguments += ("--old", write(self.folder / "old.csv", old))
        result = self.roof(write(self.folder / "run.csv", rows), *arguments, **environment)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout
