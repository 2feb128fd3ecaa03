"""Work that only device memory tells, on a full GPU, as eager launches and as graphs."""

import harness
from harness import SOURCE
from support import GpuTest, counts, needs, run_python

FRAMEWORKS = SOURCE / "tests" / "gpu" / "frameworks"
PROGRAM = FRAMEWORKS / "serving.py"


@needs("torch", "triton")
class Serving(GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.jobs = [run_python(way, PROGRAM, way) for way in ("eager", "graph")]

    def test_both_ways_give_the_same_results(self):
        for job in self.jobs:
            self.check_status(job)
        eager, graph = ([case["checksum"] for case in job.cases.values()] for job in self.jobs)
        self.assertEqual(eager, graph)

    def test_coverage(self):
        for job in self.jobs:
            self.check_coverage(job, job.under("growing") + job.under("jumping"), 99)

    def test_counts_are_those_of_the_real_lengths(self):
        for job in self.jobs:
            for phase in ("growing", "jumping"):
                rows = [row for row in job.at(phase) if row["kernel"] == "scan"]
                # Its writes are mostly those that the kernels before it left in L2.
                for column, fact in (("dram_read_bytes", "bytes"), ("flops_tensor_bf16", "flops")):
                    with self.subTest(f"{job.name} {phase} {fact}"):
                        expected = int(job.cases[phase][fact])
                        self.check_close(fact, counts.mean(rows, column), expected, 5, job, rows)


@needs("torch", "transformers")
class Generation(GpuTest):
    def test_a_compiled_model_with_a_static_cache(self):
        job = run_python("generate", FRAMEWORKS / "generate.py")
        self.check_status(job)
        self.check_coverage(job, job.rows, 99)
        in_graphs = [row for row in job.rows if "graph" in counts.flags(row)]
        self.check_coverage(job, in_graphs, 99)


if __name__ == "__main__":
    harness.main()
