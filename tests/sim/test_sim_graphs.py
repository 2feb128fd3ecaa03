"""CUDA graphs: capture is never disturbed, and every node has its row."""

import harness
from simulation import ADD, ADDING, MODES, OLD_DRIVER, Case, N, column

KERNELS = f"{ADD}; kernel mma bf16=64 read=2 write=1 ns=0.01"
STEP = f"launch add stream=1; launch add stream=1 n={2 * N}; launch mma stream=1"
REPLAYS = "instantiate; destroy-graph; repeat 50; launch-graph stream=1; end; show"


class Graphs(Case):
    def assert_each_has_its_own(self, rows, launches):
        """Of three additions, whose grids are their sizes."""
        self.assertEqual(len(rows), 3)
        for size, row in zip((3, 2, 1), rows):
            self.assert_cells(row, grid=f"{size}x1x1", launches=launches)
            self.assert_cells(row, dram_bytes=12 * size * N, time_ns=40000 * size)

    def test_nodes_take_their_counts_from_eager_launches(self):
        script = f"{KERNELS}; repeat 30; {STEP}; end; capture stream=1; {STEP}; end; {REPLAYS}"

        def check(**options):
            for driver in ({}, OLD_DRIVER)[: 2 if options["ROOF_BACKEND"] == "session" else 1]:
                run = self.simulate(script, **options, **driver)
                self.assertEqual(run.stdout, "device 240\n")
                mma, large, small = run.rows
                self.assert_work(mma, flops_tensor_bf16=64 * N)
                self.assert_adds(large, 2 * N, launches=80)
                self.assert_adds(small, N, launches=80, total_time_ns=80 * 40000)
                self.assertIn("graph", small["flags"])

        self.each(check)

    def test_one_warm_up_is_enough(self):
        run = self.simulate(f"{KERNELS}; {STEP}; capture stream=1; {STEP}; end; {REPLAYS}")
        self.assertEqual(column(run.rows, "flops"), [N, 2 * N, 64 * N])
        self.assertEqual(column(run.rows, "launches"), [51] * 3)

    def test_nodes_that_never_ran_eagerly_get_the_hardware_counts(self):
        by_hand = f"new-graph; node add; node add n={2 * N}; node mma"

        def check(**options):
            for making in (by_hand, f"capture stream=1; {STEP}; end"):
                run = self.simulate(f"{KERNELS}; {making}; {REPLAYS}", **options)
                self.assertEqual(run.stdout, "device 150\n")
                self.assertEqual(column(run.rows, "launches"), [50] * 3)
                mma, large, small = run.rows
                self.assert_cells(mma, flops_tensor_bf16=64 * N, dram_bytes=3 * N, time_ns=100000)
                self.assert_cells(large, dram_bytes=24 * N, flops_fp32="", time_ns=80000)
                self.assert_cells(small, dram_bytes=12 * N, flops_fp32="", time_ns=40000)
                self.assertLessEqual({"graph", "partial"}, small["flags"])

        self.each(check)

    def test_a_chain_is_counted_at_its_only_launch(self):
        run = self.simulate(
            f"""{ADD}; new-graph; node add grid=2 n={2 * N}; node add grid=3 n={3 * N}; nest
            node add grid=1; instantiate; launch-graph"""
        )
        self.assert_each_has_its_own(run.rows, launches=1)

    def test_branches_are_counted_in_the_order_that_the_first_launch_shows(self):
        making = f"""{ADD}; new-graph; node add grid=2 n={2 * N}; nest
            node add grid=3 n={3 * N} after=none; node add grid=1 after=none
            instantiate; launch-graph"""

        def check(**options):
            rows = self.simulate(f"{making}; launch-graph", **options).rows
            self.assert_each_has_its_own(rows, launches=2)

        self.each(check)
        self.assertEqual(column(self.simulate(making).rows, "dram_bytes"), [""] * 3)

    def test_the_order_of_equal_branches_survives_an_update(self):
        rows = self.simulate(
            f"""{ADD}; new-graph; node add; node add after=none; instantiate; launch-graph
            update-node add n={3 * N}; launch-graph"""
        ).rows
        counted = {row["launches"]: row["dram_bytes"] for row in rows}
        self.assertEqual(counted, {3: 12 * N, 1: 36 * N})

    def test_a_disabled_node_is_not_taken_to_have_run(self):
        run = self.simulate(
            f"""{KERNELS}; new-graph; node add; node mma; instantiate; disable-node
            repeat 5; launch-graph; end; show"""
        )
        self.assertEqual(run.stdout, "device 5\n")
        self.assert_timed_only(run.row(), launches=5, time_ns=40000)

    def test_every_node_is_timed(self):
        for call in ("cuGraphLaunch", "cuGraphLaunch_ptsz"):
            run = self.simulate(
                f"""{KERNELS}; new-graph; node add; node add; node mma; instantiate
                push outer; repeat 50; launch-graph call={call}; end""",
                ROOF_MODE="time",
            )
            self.assert_timed_only(run.row("add"), "graph", launches=100, timed_launches=100)
            self.assert_cells(run.row("mma"), launches=50, total_time_ns=5_000_000, nvtx="outer")

    def test_an_old_driver_knows_nodes_built_by_hand_from_their_records(self):
        run = self.simulate(f"{KERNELS}; new-graph; node add; node mma; {REPLAYS}", **OLD_DRIVER)
        self.assert_cells(run.row("add"), launches=50, time_ns=40000)
        self.assert_cells(run.row("mma"), launches=50, time_ns=100000)

    def test_a_captured_launch_is_not_a_launch(self):
        def check(**options):
            run = self.simulate(f"{KERNELS}; capture stream=1; {STEP}; end; show", **options)
            self.assertEqual(run.stdout, "device 0\n")
            self.assertEqual(run.rows, [])

        self.each(check, MODES)

    def test_capture_survives_an_open_window_idle_counters_and_other_streams(self):
        def check(**options):
            run = self.simulate(
                f"""{KERNELS}; kernel scan {ADDING} polls; launch scan stream=2
                repeat 8; launch add stream=1; end
                capture stream=1; launch add stream=1; skip 10; tick; tick
                repeat 40; launch mma stream=2; launch scan stream=2; end; end
                {REPLAYS}""",
                **options,
            )
            self.assertEqual(run.stdout, "device 139\n")
            self.assertEqual(column(run.rows, "launches"), [40, 41, 58])

        self.each(check, ["auto", "every"])

    def test_graph_launches_between_counted_launches(self):
        def check(**options):
            run = self.simulate(
                f"""{KERNELS}; new-graph; node mma; instantiate
                repeat 60; launch add; launch-graph; end; show""",
                **options,
            )
            self.assertEqual(run.stdout, "device 120\n")
            self.assert_cells(run.row("add"), launches=60, flops=N, dram_bytes=12 * N)
            self.assert_cells(run.row("mma"), launches=60, flops=64 * N, dram_bytes=3 * N)

        self.each(check)

    def test_updates_apply_from_the_next_launch(self):
        warm_up = f"{ADD}; repeat 90; launch add n={N}+{N}i%3; end"
        updates = {
            "node": f"update-node add n={2 * N}",
            "graph": f"new-graph; node add n={2 * N}; update; destroy-graph",
            "instance": f"new-graph; node add n={2 * N}; instantiate",
        }
        for name, update in updates.items():
            with self.subTest(name):
                rows = self.simulate(
                    f"""{warm_up}; new-graph; node add; instantiate; repeat 7; launch-graph; end
                    {update}; repeat 11; launch-graph; end"""
                ).rows
                launches = {row["flops"]: row["launches"] for row in rows}
                self.assertEqual(launches, {N: 37, 2 * N: 41, 3 * N: 30})

    def test_a_node_that_is_updated_before_each_launch(self):
        rows = self.simulate(
            f"""{ADD}; repeat 90; launch add n={N}+{N}i%3; end; new-graph; node add; instantiate
            repeat 3000; update-node add n={N}+{N}i%3; launch-graph; end"""
        ).rows
        for size, row in zip((3, 2, 1), rows):
            self.assert_adds(row, size * N, launches=1030, total_time_ns=1030 * size * 40000)

    def test_child_graphs(self):
        run = self.simulate(
            f"{KERNELS}; launch add; new-graph; node add; nest; node mma; {REPLAYS}"
        )
        self.assert_adds(run.row("add"), launches=51)
        self.assert_cells(run.row("mma"), launches=50, time_ns=100000)

    def test_a_graph_with_a_kernel_that_waits_is_not_counted(self):
        def check(**options):
            run = self.simulate(
                f"""kernel waiter {ADDING} waits polls; kernel setter {ADDING} signals
                new-graph; node waiter; instantiate
                repeat 10; set-flag 0; launch-graph stream=1; launch setter stream=2; sync; end
                show""",
                **options,
            )
            self.assertEqual(run.stdout, "device 20\n")
            self.assert_timed_only(run.row("waiter"), launches=10, time_ns=40000)

        self.each(check)

    def test_a_failing_profiler_leaves_graphs_alone(self):
        for call in ("BeginSession", "SetConfig", "EnableProfiling", "UnsetConfig"):
            for good_calls in (0, 1):
                with self.subTest(call=call, good_calls=good_calls):
                    run = self.simulate(
                        f"{KERNELS}; new-graph; node add; node mma; {REPLAYS}",
                        SIM_FAIL=f"cuptiProfiler{call}",
                        SIM_FAIL_AFTER=good_calls,
                    )
                    self.assertEqual(run.stdout, "device 100\n")
                    self.assert_cells(run.row("add"), launches=50, time_ns=40000)
                    self.assertIn(run.row("add")["dram_bytes"], ("", 12 * N))


if __name__ == "__main__":
    harness.main()
