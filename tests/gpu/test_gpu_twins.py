"""Twins in the place of all kernels, without the rest of the collector. It ends within a minute.

ROOF_KEEP_RUNS gets twins.txt with all findings, and twins.zip with logs and cubins.
"""

import functools
import os
import sys
import time
from pathlib import Path

START = time.time()
sys.path.append(str(Path(__file__).resolve().parent / "twins"))

import findings  # noqa: E402
import harness  # noqa: E402
from batch import VARIANTS, Batch  # noqa: E402
from support import SCRATCH, GpuTest, needs, show  # noqa: E402


@functools.lru_cache(maxsize=None)
def batch():
    ended = Batch(SCRATCH, START).run_all()
    summary = findings.summary(ended)
    print(summary[:6000], file=sys.stderr)
    if os.environ.get("ROOF_KEEP_RUNS"):
        folder = Path(os.environ["ROOF_KEEP_RUNS"])
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "twins.txt").write_text(summary)
        findings.pack(ended, folder / "twins.zip")
    return ended


class Twins(GpuTest):
    def processes(self, prefix):
        """Those of some groups, in which nothing went wrong."""
        processes = [each for each in batch().processes if each.group.startswith(prefix)]
        problems = list(findings.problem_lines(processes))
        if problems:
            self.fail(f"{len(problems)} problems, the first: {problems[0][:300]}")
        return processes

    def counted(self, processes):
        """The names of the runs whose counts were checked."""
        runs = [run for process in processes for run in process.notes.runs]
        return {run.name for run in runs if run.has_expectations()}

    def unchanged(self, processes):
        verdicts = findings.events(processes, "verdict")
        return {v.name for v in verdicts} - {v.name for v in verdicts if v.verdict != "same"}

    def test_vector_add(self):
        self.assertEqual(self.counted(self.processes("vector_add")), {"vector_add"})

    def test_known_work(self):
        self.assertEqual(len(self.counted(self.processes("known-"))), 10)

    def test_own_kernels_in_each_way(self):
        for variant in VARIANTS:
            with self.subTest(variant):
                processes = self.processes("own-{}{}".format(*variant))
                self.assertEqual(len(self.unchanged(processes)), 17)

    def test_memory(self):
        twins = findings.events(self.processes("memory"), "twin")
        self.assertEqual([twin.refusal for twin in twins], [""] * 120)
        told, taken = (sum(vars(t)[key] for t in twins) for key in ("device_told", "device_taken"))
        self.assertLess(taken, told + (4 << 20))

    @needs("torch", "torchvision", "triton")
    def test_models_and_libraries(self):
        processes = self.processes("models")
        self.assertLessEqual({"gpt2", "resnet", "fft-4096", "gemm-fp32"}, self.unchanged(processes))

    @needs("torch")
    def test_operators(self):
        self.processes("operators")

    @needs("torch")
    def test_nearly_all_of_pytorch_gets_twins(self):
        processes = [each for each in batch().processes if each.group in ("models", "operators")]
        twins = [pair for pair in findings.twins(processes) if pair[1].kind == "f"]
        made = {kernel.symbol for kernel, twin in twins if not twin.refusal}
        share = 100 * len(made) / max(1, len({kernel.symbol for kernel, _ in twins}))
        show(f"{len(made)} distinct kernels, {share:.1f} %; target at least 1000 and 98 %")
        self.assertGreaterEqual(len(made), 1000)
        self.assertGreaterEqual(share, 98)


if __name__ == "__main__":
    harness.main()
