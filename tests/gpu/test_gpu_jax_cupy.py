"""JAX, CuPy, and Python's multiprocessing."""

import harness
from harness import SOURCE
from support import GpuTest, counts, needs, run_python

FRAMEWORKS = SOURCE / "tests" / "gpu" / "frameworks"
COUNT = 2**26


@needs("jax")
class Jax(GpuTest):
    @classmethod
    def setUpClass(cls):
        """JAX takes three quarters of the GPU's memory at its start."""
        cls.job = run_python("jax", FRAMEWORKS / "jax_cases.py", JAX_PLATFORMS="cuda")

    def rows_launched(self, what):
        """XLA's autotuner launches the product's kernel a few more times."""
        self.check(self.job.cases.get("jax", {}).get("result") == "right", "results", self.job)
        least = int(self.job.cases["jax"][what])
        shapes = counts.by_shape(self.job.rows).values()
        rows = [r for rows in shapes if 0 <= counts.launches(rows) - least < 200 for r in rows]
        self.check(rows, f"a kernel with {least} launches", self.job)
        self.check_coverage(self.job, rows, 99)
        return rows

    def test_coverage(self):
        self.check_coverage(self.job, self.job.rows, 99)

    def test_sum(self):
        rows = self.rows_launched("sums")
        self.check_close("FLOPs", counts.mean(rows, "flops"), COUNT, 0, self.job, rows)
        self.check_close("bytes", counts.mean(rows, "dram_bytes"), 12 * COUNT, 3, self.job, rows)

    def test_product(self):
        rows = self.rows_launched("products")
        most = max(
            counts.mean(same, "flops_tensor_bf16") for same in counts.by_shape(rows).values()
        )
        self.check_close("bf16 FLOPs", most, 2 * 4096**3, 4, self.job, rows)


@needs("cupy")
class CuPy(GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.job = run_python("cupy", FRAMEWORKS / "cupy_cases.py", timeout=60)

    def test_sums(self):
        for case, column, size in (("single", "flops_fp32", 4), ("double", "flops_fp64", 8)):
            with self.subTest(case):
                row = self.only_row(self.job, self.check_counted(self.job, case))
                self.check_close(column, int(row[column]), COUNT, 0, self.job, [row])
                moved = 3 * size * COUNT
                self.check_close("DRAM bytes", int(row["dram_bytes"]), moved, 3, self.job, [row])

    def test_each_child_that_launches_has_its_own_file(self):
        self.check_status(self.job)
        pids = [self.check_unharmed(self.job, case)[0]["pid"] for case in ("forked", "spawned")]
        names = {"roofline.csv", *(f"roofline.{pid}.csv" for pid in pids)}
        self.assertEqual(set(self.job.files), names)


if __name__ == "__main__":
    harness.main()
