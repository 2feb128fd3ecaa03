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
            self.assert_cells(row, dram_read_bytes=8 * size * N, time_ns=40000 * size)

    def test_nodes_share_their_rows_with_eager_launches(self):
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

    def test_nodes_that_never_ran_eagerly_are_counted(self):
        by_hand = f"new-graph; node add; node add n={2 * N}; node mma"

        def check(**options):
            for making in (by_hand, f"capture stream=1; {STEP}; end"):
                run = self.simulate(f"{KERNELS}; {making}; {REPLAYS}", **options)
                self.assertEqual(run.stdout, "device 150\n")
                self.assertEqual(column(run.rows, "launches"), [50] * 3)
                self.assertEqual([row["flops"] for row in run.rows], [64 * N, 2 * N, N])
                self.assertEqual(column(run.rows, "dram_read_bytes"), [2 * N, 8 * N, 16 * N])
                self.assertTrue(all("graph" in row["flags"] for row in run.rows))

        self.each(check)

    def test_a_chain_is_counted_at_its_only_launch(self):
        run = self.simulate(
            f"""{ADD}; new-graph; node add grid=2 n={2 * N}; node add grid=3 n={3 * N}; nest
            node add grid=1; instantiate; launch-graph"""
        )
        self.assert_each_has_its_own(run.rows, launches=1)

    def test_each_branch_gets_its_own_counts(self):
        script = f"""{ADD}; new-graph; node add grid=2 n={2 * N}; nest
            node add grid=3 n={3 * N} after=none; node add grid=1 after=none
            instantiate; repeat 30; launch-graph; end"""
        self.each(lambda **o: self.assert_each_has_its_own(self.simulate(script, **o).rows, 30))

    def test_one_of_two_equal_branches_is_updated(self):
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
        self.assert_adds(run.row(), launches=5)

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
                    {update}; repeat 11; launch-graph; end""",
                    ROOF_ORIGINS="off",
                ).rows
                launches = {row["flops"]: row["launches"] for row in rows}
                self.assertEqual(launches, {N: 37, 2 * N: 41, 3 * N: 30})

    def test_a_node_that_is_updated_before_each_launch(self):
        rows = self.simulate(
            f"""{ADD}; repeat 90; launch add n={N}+{N}i%3; end; new-graph; node add; instantiate
            repeat 3000; update-node add n={N}+{N}i%3; launch-graph; end""",
            ROOF_ORIGINS="off",
        ).rows
        for size, row in zip((3, 2, 1), rows):
            self.assert_adds(row, size * N, launches=1030, total_time_ns=1030 * size * 40000)

    def test_a_node_keeps_the_ranges_that_it_was_captured_in(self):
        layers = "push first; launch add stream=1; pop; push second; launch add stream=1; pop"
        script = (
            f"{ADD}; capture stream=1; {layers}; launch add stream=1; end; push step; {REPLAYS}"
        )

        def check(**options):
            rows = self.simulate(script, **options).rows
            self.assertEqual(column(rows, "nvtx"), ["step", "step/first", "step/second"])
            self.assertEqual(column(rows, "total_time_ns"), [50 * 40000] * 3)

        self.each(check, MODES)
        self.assert_adds(self.simulate(script, ROOF_NVTX="second").row(), launches=50)
        self.assert_adds(self.simulate(script, ROOF_NVTX="^step/first$").row(), launches=50)

    def test_ranges_around_both_the_capture_and_the_launch_are_named_once(self):
        capture = "capture stream=1; push layer; launch add stream=1; pop; end"
        script = f"{ADD}; push serve; push step1; {capture}; pop; push step2; {REPLAYS}"
        self.assertEqual(self.simulate(script).row()["nvtx"], "serve/step2/layer")

    def test_a_clone_keeps_them_too(self):
        capture = "capture stream=1; push layer; launch add stream=1; pop; end; clone-graph"
        self.assertEqual(self.simulate(f"{ADD}; {capture}; {REPLAYS}").row()["nvtx"], "layer")

    def test_an_update_brings_the_ranges_of_its_own_capture(self):
        capture = "capture stream=1; push {}; launch add stream=1; pop; end".format
        rows = self.simulate(
            f"""{ADD}; {capture("old")}; instantiate; repeat 7; launch-graph; end
            {capture("new")}; update; repeat 11; launch-graph; end"""
        ).rows
        self.assertEqual({row["nvtx"]: row["launches"] for row in rows}, {"old": 7, "new": 11})

    def test_child_graphs(self):
        run = self.simulate(
            f"{KERNELS}; launch add; new-graph; node add; nest; node mma; {REPLAYS}",
            ROOF_ORIGINS="off",
        )
        self.assert_adds(run.row("add"), launches=51)
        self.assert_cells(run.row("mma"), launches=50, time_ns=100000)

    def test_the_body_of_a_while_node_is_timed(self):
        script = f"{ADD}; new-graph; node add; while 60; instantiate; repeat 2; launch-graph; end"
        self.assert_timed_only(self.simulate(script).row(), "graph", launches=120, time_ns=40000)

    def test_a_body_without_records_is_an_unseen_row(self):
        run = self.simulate(
            f"""{KERNELS}; new-graph; node add; while 60; node mma; instantiate
            repeat 2; launch-graph; end""",
            SIM_BODIES="hidden",
        )
        row = run.row("(conditional nodes of a graph)")
        self.assert_timed_only(row, "unseen", launches=2, total_time_ns=120 * 40000)
        self.assertIn("complete counts for 0.0% of GPU time", run.stderr)

    def test_kernels_launched_from_the_device_are_an_unseen_row(self):
        for launch in ("launch parent", "launch-graph"):
            script = f"kernel parent {ADDING} spawns; new-graph; node parent; instantiate"
            run = self.simulate(f"{script}; repeat 5; {launch}; end")
            self.assert_timed_only(run.row("parent"), launches=5, time_ns=40000)
            self.assertIn("unseen", run.row("(launched by parent)")["flags"])
            self.assertGreater(run.row("(launched by parent)")["total_time_ns"], 0)


if __name__ == "__main__":
    harness.main()
