"""The steady state in a report and in a diff."""

import json

import harness
from cases import Case, row
from models import FILL, fine_tune, launched

HOST = "The host is the limit"


class Steps(Case):
    def text(self, rows, *words):
        return " ".join(self.roof("report", self.save(rows), *words).stdout.split())

    def figures(self, rows, *words):
        totals = self.report(rows, *words)["totals"]
        return [totals[key] for key in ("step_ms", "busy_percent", "peak_percent")]

    def test_the_figures(self):
        self.assertEqual(self.figures(fine_tune()), [20, 90, 37.5])
        self.assertEqual(self.figures(fine_tune(), "--where=lm_head"), [20, 90, 37.5])
        self.assertEqual(self.figures([row("f")]), [None] * 3)
        self.assertEqual(self.figures(fine_tune(), "--whole-run"), [None] * 3)

    def test_the_report_opens_with_them(self):
        opening = "A step takes 20 ms, and the GPU is busy for 90% of it. It achieves 300 TFLOP/s, "
        opening += "38% of the tensor bf16 peak. MFU is lower"
        for form in ("table", "markdown"):
            self.assertIn(f"measured ceilings {opening}", self.text(fine_tune(), "--format", form))
        self.assertIn(opening, self.report(fine_tune())["notes"][0])

    def test_kernels_that_overlap_are_busy_time_once(self):
        self.assertEqual(self.figures(fine_tune(run_kernel_ns=0.7e9))[1], 45)

    def test_missing_counts(self):
        timed = {"flops_tensor_bf16": "", "dram_bytes": ""}
        self.assertEqual(self.figures(fine_tune(**timed)), [20, 90, None])
        rows = fine_tune()
        rows[0].update(timed)
        self.assertIn("achieves at least 250 TFLOP/s", self.text(rows))

    def test_steps_without_a_time(self):
        self.assertEqual(self.figures(fine_tune("")), [None] * 3)
        self.assertIn(
            "A step keeps the GPU busy for 18 ms. Counting slowed", self.text(fine_tune(""))
        )

    def test_several_processes_give_their_mean(self):
        rows = fine_tune(20, rank=0) + fine_tune(40, rank=1)
        self.assertEqual(self.figures(rows), [30, 60, 25])
        self.assertIn("in the mean of 2 processes", self.text(rows))

    def test_a_helper_process_does_not_give_the_run_its_step(self):
        self.assertEqual(self.figures([*fine_tune(), row("main", time_ns=1e9)]), [None] * 3)

    def test_start_up_is_apart_and_not_lost(self):
        report = self.report(fine_tune())
        (line,) = report["start_up"]
        self.assertEqual(list(line.values()), ["aten::normal_ train.py:20", 500e6, 1])
        self.assertEqual(report["rows"][-1]["main_kernel"], FILL)
        for key in ("total_time_ns", "launches"):
            self.assertEqual(sum(line[key] for line in report["rows"]), report["totals"][key])
        self.assertEqual(report["totals"]["start_up_ns"], 536e6)
        self.assertRegex(self.text(fine_tune()), "adamw.* outside the steps .* aten::normal_")
        self.assertEqual(self.report(fine_tune(), "--whole-run")["rows"][0]["main_kernel"], FILL)
        self.assertIn("(elementwise_kernel<normal_>)", self.text(fine_tune(), "--where=normal"))

    def test_autotuning_does_not_lift_a_kernel_of_the_step(self):
        rows = [*fine_tune(), launched("tuned", 100, launches=100_048)]
        report = self.report(rows)
        self.assertEqual(report["rows"][0]["module"], "lm_head")
        self.assertEqual(list(report["start_up"][0].values()), ["tuned", 10e9, 100_000])

    def test_the_host_is_the_limit_only_where_the_steps_show_it(self):
        run = {"run_kernel_ns": 1.4e9}
        self.assertNotIn(HOST, self.text(fine_tune(20, **run)))
        self.assertIn(
            f"{HOST}: the GPU waits for 12 ms of each step", self.text(fine_tune(30, **run))
        )
        copying = self.text(fine_tune(30, run_copy_ns=48 * 10e6, **run))
        self.assertIn("waits for copies or for the host", copying)
        idle = row("f", run_wall_ns=9e9, run_kernel_ns=1e8)
        self.assertNotIn(HOST, self.text([{**idle, "run_steps": ""}]))
        self.assertIn(HOST, self.text([idle]))

    def test_a_diff_compares_the_steps(self):
        old, new = fine_tune(20), fine_tune(30)
        self.assertIn("\nA step took 20 ms, then 30 ms: +50%.", self.diff(old, new).stdout)
        totals = json.loads(self.diff(old, new, "--format=json").stdout)["totals"]
        self.assertEqual([totals[f"{run}_step_ms"] for run in ("old", "new")], [20, 30])
        self.assertIn("step's time grew", self.diff(old, new, "--fail-above=5", status=1).stdout)
        self.diff(old, new, "--fail-above=60")
        self.diff(old, new, "--fail-above=5", "--where=lm_head")
        self.diff(old, fine_tune(21.5), "--fail-above=5")

    def test_a_diff_leaves_start_up_out(self):
        new = [*fine_tune(), launched("more", 900_000, launches=1, steady_launches=0)]
        self.diff(fine_tune(), new, "--fail-above=5")
        self.diff(fine_tune(), new, "--fail-above=5", "--whole-run", status=1)


if __name__ == "__main__":
    harness.main()
