"""Work that only the device's memory tells: a count stands only for launches of the same work."""

import itertools

import harness
from simulation import ADD, ADDING, WITH_TWINS, Case, N, total

KERNELS = f"kernel attend {ADDING} bf16=64 varies; {ADD}"
WARM_UP = "set-elements 1000; push warm-up; repeat 30; launch attend; launch add; end; pop"
GRAPH = "new-graph; node attend; node add; instantiate"
STEPS = {"eager": "launch attend; launch add", "graph": "launch-graph"}
SOURCES = ("counters", "auto", "software")
PER_ELEMENT = {"flops_fp32": 1, "flops_tensor_bf16": 64, "dram_bytes": 12}


class Varying(Case):
    def serve(self, step, sizes, gigabytes=1, **options):
        """Returns the rows of `attend` in the warm-up and after it, and the rows of `add`."""
        steps = [f"set-elements {size}; {step}; sync; skip 0.002" for size in sizes]
        start = f"{KERNELS}; {WARM_UP}; {GRAPH}; allocate {gigabytes}; push serving"
        rows = self.simulate([start, *steps], SIM_TIME="modelled", **options).rows
        places = (("attend", "warm-up"), ("attend", "serving"), ("add", "serving"))
        return [[row for row in rows if (row["kernel"], row["nvtx"]) == at] for at in places]

    def check_totals(self, sizes, tolerances):
        for way, gigabytes, source in itertools.product(STEPS, (1, 78), SOURCES):
            with self.subTest(way=way, gigabytes=gigabytes, source=source):
                (warm_up,), rows, _ = self.serve(
                    STEPS[way], sizes, gigabytes, ROOF_SOURCE=source, **WITH_TWINS
                )
                self.assertIn(warm_up["flops_fp32"], (1000, ""))
                for (name, each), tolerance in zip(PER_ELEMENT.items(), tolerances):
                    ratio = total(rows, name) / (each * sum(sizes))
                    self.assertAlmostEqual(ratio, 1, delta=tolerance, msg=name)

    def test_after_a_warm_up_the_real_work_is_counted(self):
        self.check_totals([5 * N] * 300, (0, 0, 0.05))

    def test_work_that_grows(self):
        self.check_totals([4 * N + 10000 * i for i in range(1000)], (0.05,) * 3)

    def test_work_that_grows_slowly_while_timing_pauses(self):
        before = f"kernel early {ADDING}; repeat 10000; launch early n={7 * N}; sync; end; skip 1"
        sizes = [4000 * (4000 + i) for i in range(1000)]
        layers = f"repeat 4; launch attend; launch add n={3 * N}; end"
        steps = [f"set-elements {size}; {layers}; sync; skip 0.00005" for size in sizes]
        for source in SOURCES:
            with self.subTest(source):
                options = {"SIM_TIME": "modelled", "ROOF_SOURCE": source, **WITH_TWINS}
                row = self.simulate([KERNELS, before, *steps], **options).row("attend")
                elements = 4 * sum(sizes)
                self.assertAlmostEqual(row["total_time_ns"] / (0.004 * elements), 1, delta=0.035)
                for name, each in PER_ELEMENT.items():
                    self.assertAlmostEqual(total([row], name) / (each * elements), 1, delta=0.035)

    def test_work_that_jumps_about(self):
        """A patched launch has no time of its own, so its counts only give a mean."""
        self.check_totals(
            [10000 * (2048 + i * 1217 % 4096) for i in range(1000)], (0.15, 0.05, 0.05)
        )

    def test_a_graph_whose_work_jumps_still_runs_as_a_graph_most_of_the_time(self):
        sizes = [10000 * (2048 + i * 1217 % 4096) for i in range(1000)]
        _, (row,), _ = self.serve(STEPS["graph"], sizes, ROOF_SOURCE="software", **WITH_TWINS)
        self.assertGreater(row["timed_launches"], 750)

    def test_tensor_types_from_several_passes_are_of_the_same_work(self):
        kernel = "kernel mixed fp16=64 int8=64 read=8 ns=0.004 varies"
        for early in range(4, 24):
            loops = [
                f"set-elements {size}; repeat {count}; launch mixed; skip 0.01; end"
                for size, count in ((N, early), (9 * N, 90))
            ]
            for row in self.simulate(
                [kernel, *loops], SIM_TIME="modelled", ROOF_MODE="rotate"
            ).rows:
                self.assertEqual(row["flops_tensor_fp16"], row["ops_tensor_int8"])

    def test_a_row_of_differing_work_is_flagged_and_a_steady_one_is_not(self):
        _, (attend,), (add,) = self.serve(STEPS["eager"], [2 * N, 3 * N, 4 * N] * 70)
        self.assertIn("varies", attend["flags"])
        self.assertNotIn("varies", add["flags"])

    def test_what_cannot_be_counted_again_is_empty_and_says_why(self):
        waiting = "set-flag 0; wait-for-flag stream=1"
        script = f"""{KERNELS}; {WARM_UP}; set-elements {N}; {waiting}
            push serving; repeat 30; launch attend; end; set-flag 1; sync"""
        run = self.simulate(script)
        (row,) = [row for row in run.rows if row["nvtx"] == "serving"]
        self.assert_timed_only(row, "changed", launches=30)
        self.assertRegex(run.stderr, "1 incomplete row .*work")

    def test_two_sizes_in_one_range_are_two_rows(self):
        loops = [
            f"set-elements {size}; repeat 100; launch attend; skip 0.01; end" for size in (N, 9 * N)
        ]
        rows = self.simulate([KERNELS, *loops], SIM_TIME="modelled").rows
        self.assertEqual([row["flops_fp32"] for row in rows], [9 * N, N])
        self.assertAlmostEqual(rows[0]["launches"], 100, delta=2)


if __name__ == "__main__":
    harness.main()
