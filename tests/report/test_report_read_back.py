"""A report's CSV, read again, gives the same report."""

import random

import harness
from cases import Case, row, timed

PROCESS = {"pid": 7, "run_wall_ns": 9e9, "run_kernel_ns": 2e9, "run_copy_ns": 1e8}


def random_row(chance, **cells):
    """Bound by memory or arithmetic, above its roof, partial, without a roof, or only timed."""
    cells.update(launches=chance.choice([1, 3, 1000]), time_ns=chance.randrange(400_000, 2_000_000))
    kinds = [
        {},
        {"flops_fp32": chance.randrange(10**10), "dram_bytes": 1000},
        {"flags": "partial rare", "flops_fp32": chance.choice(["", 0, 5000])},
        {"peak_dram_gb_per_s": ""},
        {"flops_fp32": "", "dram_bytes": "", "flags": chance.choice(["waits", "unseen"])},
    ]
    return row(chance.choice(["a", "Total", "=1+1"]), **cells, **chance.choice(kinds))


class ReadBack(Case):
    def as_report(self, rows, *words):
        return self.roof("report", self.save(rows), "--format=csv", *words).stdout

    def assert_same(self, rows, *words):
        again = self.as_report(rows, *words)
        shown = [self.roof("report", self.save(file), *words).stdout for file in (rows, again)]
        self.assertEqual(*shown)
        first, second = self.report(rows, *words), self.report(again, *words)
        self.assertEqual(first["rows"], second["rows"])
        for key, value in first["totals"].items():
            self.assertAlmostEqual(value, second["totals"][key], delta=len(rows), msg=key)

    def test_a_small_uncounted_part_stays_small(self):
        again = self.as_report([row("f"), timed("f", time_ns=10)])
        self.assertIn("partial for <0.1% of", self.roof("report", self.save(again)).stdout)
        self.assertEqual(self.report(again)["totals"]["flops"], 1e10)

    def test_a_users_own_advice_makes_no_report_of_a_run(self):
        (point,) = self.report([row("f", advice="ask", roof_percent=7)])["rows"]
        self.assertEqual(point["roof_percent"], 50)

    def test_any_rows_of_one_process(self):
        chance = random.Random(1)
        for index in range(12):
            rows = [random_row(chance, nvtx=chance.choice("xy"), **PROCESS) for _ in range(8)]
            with self.subTest(index):
                self.assert_same(rows, "--by", ("kernel", "nvtx", "rank", "row")[index % 4])

    def test_useful_work_and_processes_where_lines_keep_them_apart(self):
        chance = random.Random(2)
        useful = {"nvtx": "x", "useful_flops": 1e6, "useful_bytes": 1e5}
        self.assert_same([row("f", **useful), timed("f", **useful), row("g", **useful)])
        rows = [random_row(chance, rank=i % 2, **useful, **PROCESS) for i in range(6)]
        self.assert_same(rows, "--by=row")

    def test_what_lines_merge_is_left_out_and_named(self):
        rows = [
            row("f", rank=0, **PROCESS),
            row("f", rank=1, **PROCESS),
            row("g", rank=1, **PROCESS),
        ]
        again = self.report(self.as_report(rows))
        self.assertEqual((again["processes"], again["totals"]["wall_ns"]), ([], None))
        self.assertIn("merge processes", again["notes"][-1])
        again = self.report(self.as_report([row("f", nvtx=name, useful_flops=5) for name in "xy"]))
        self.assertEqual(again["useful"], [])
        self.assertIn("merge ranges", again["notes"][-1])


if __name__ == "__main__":
    harness.main()
