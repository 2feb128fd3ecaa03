"""Arguments that never repeat, and kernels that look alike."""

import harness
from simulation import ADD, ADDING, BACKENDS, Case, N, is_complete, share_with_counts, total


class Shapes(Case):
    def run_in_parts(self, kernels, step, parts, length):
        """A run for each mode and back end. `step` gives the launches of a part that begins at
        that step. Durations come in between parts, as they would while
        a real GPU worked."""
        script = [kernels]
        for first in range(0, parts * length, length):
            script += [f"repeat {length}", step(first), "end; tick"]
        runs = {
            (mode, backend): self.start(
                script, log=True, own_gpu=True, ROOF_MODE=mode, ROOF_BACKEND=backend
            )
            for mode in ("auto", "rotate")
            for backend in BACKENDS
        }
        return {options: run.finish() for options, run in runs.items()}

    def test_a_step_counter_among_the_arguments(self):
        runs = self.run_in_parts(ADD, lambda first: f"launch add tag={first}+1i", 15, 400)
        for options, run in runs.items():
            with self.subTest(options):
                self.assertLessEqual(len(run.rows), 4)
                self.assertGreaterEqual(share_with_counts(run.rows), 0.99)
                self.assertEqual(sum(row["launches"] for row in run.rows), 6000)
                self.assert_cells(run.rows[0], flops=N, dram_read_bytes=8 * N, time_ns=40000)

    def test_a_heavy_kernel_whose_launches_are_spread_over_many_groups(self):
        """Its first launches have other sizes, and the run is too short for an ordinary restart."""
        names = [f"k{i}" for i in range(20)]
        others = "; ".join(f"launch {name}" for name in names)
        kernels = "; ".join(f"kernel {name} {ADDING}" for name in [*names, "sum"])
        early = f"launch sum n={N // 2}+{N // 4}i tag=5+1i"
        start = f"{kernels}; repeat 2; {others}; {early}; tick; end"

        def step(first):
            return f"{others}; launch sum n={2 * N} tag={100 + 1000003 * first}+1000003i"

        for options, run in self.run_in_parts(start, step, 9, 10).items():
            with self.subTest(options):
                self.assertGreaterEqual(share_with_counts(run.rows), 0.99)
                self.assert_adds(run.rows[0], 2 * N)

    def test_decoding_with_a_growing_cache(self):
        for parts in (15, 25, 40):
            with self.subTest(tokens=100 * parts):
                self.check_decoding(parts)

    def check_decoding(self, parts):
        def step(first):
            size = f"n={1_000_000 + 5000 * first}+5000i"
            return f"launch add; launch attend {size}; launch spread {size} grid={200 + first}+1i"

        kernels = f"{ADD}; kernel attend {ADDING}; kernel spread {ADDING}"
        for options, run in self.run_in_parts(kernels, step, parts, 100).items():
            with self.subTest(options):
                self.assertLess(len(run.rows), 300)
                self.assertGreaterEqual(share_with_counts(run.rows), 0.9)
                self.assertLess(len(run.events("counted") + run.events("replayed")), 1200)
                self.assertEqual(sum(row["launches"] for row in run.rows), 300 * parts)
                counted = [row for row in run.rows if is_complete(row) and row["time_ns"]]
                elements = 250 * sum(row["total_time_ns"] for row in counted)
                self.assertAlmostEqual(total(counted, "flops") / elements, 1, delta=0.05)

    def test_rows_stay_bounded_whatever_the_arguments(self):
        body = "launch add n=1000+7919i%100003 tag=0+2654435761i grid=1+7i%60001 block=1+1i%1021"
        rows = self.simulate(f"{ADD}; repeat 50000; {body}; end", ROOF_MODE="time").rows
        self.assertLess(len(rows), 600)
        self.assertEqual(sum(row["launches"] for row in rows), 50000)

    def test_clusters_of_another_size_are_other_work(self):
        loops = [f"repeat 30; launch add cluster={size} work={size * N}; end" for size in (2, 8)]
        for row, size in zip(self.simulate([ADD, *loops]).rows, (8, 2)):
            self.assert_adds(row, size * N, launches=30)

    def test_kernels_of_one_name_that_differ_in_one_instruction_are_kept_apart(self):
        script = [f"kernel k fadd={i} read=8 ns=0.004; repeat 30; launch k; end" for i in (1, 2, 3)]
        self.assertEqual(
            sorted(row["flops"] for row in self.simulate(script).rows), [N, 2 * N, 3 * N]
        )

    def test_a_green_context_has_its_share_of_the_roof(self):
        rows = self.simulate(
            f"{ADD}; repeat 30; launch add; launch add stream=1 sms=25; sync; end"
        ).rows
        self.assertEqual(sorted(row["peak_gflops_per_s"] for row in rows), [9600, 38400])

    def test_kernels_that_overlap_are_flagged(self):
        script = f"{ADD}; kernel mul {ADDING}; repeat 50; launch add stream=1; launch mul stream=2"
        run = self.simulate(f"{script}; sync; end", ROOF_MODE="time")
        self.assert_cells(run.row("add"), flags={"concurrent"}, run_kernel_ns=50 * 40000)
        self.assert_cells(run.row("mul"), flags={"concurrent"})

    def test_the_runs_own_times(self):
        run = self.simulate(f"{ADD}; repeat 10; set-flag 0; launch add; end", ROOF_MODE="time")
        self.assert_cells(run.row(), run_kernel_ns=400000, run_copy_ns=30000, run_wall_ns=430000)


if __name__ == "__main__":
    harness.main()
