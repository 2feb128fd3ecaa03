"""A sample of a graph's launches is timed through a stand-in, and its launches stay exact."""

import itertools

import harness
from simulation import ADD, ADDING, WITH_TWINS, Case, N, column

NODES = 20
GRAPH = f"{ADD}; new-graph; repeat {NODES}; node add; end; instantiate"
STEP = "launch-graph; sync; skip 0.0001"


class GraphTiming(Case):
    def modelled(self, script, **options):
        return self.simulate(script, SIM_TIME="modelled", **WITH_TWINS, **options)

    def assert_exact(self, run, steps):
        self.assert_adds(
            run.row("add"), launches=steps * NODES, total_time_ns=steps * NODES * 40000
        )

    def test_most_launches_of_a_steady_graph_have_no_records(self):
        for between in ("", "repeat 9; launch eager; end;"):
            with self.subTest(between):
                steps = f"repeat 3000; {between} {STEP}; end"
                run = self.modelled(f"{GRAPH}; kernel eager {ADDING}; {steps}; show", log=True)
                self.assert_exact(run, 3000)
                self.assertEqual(run.stdout, f"device {3000 * (NODES + 9 * bool(between))}\n")
                self.assertLess(run.events("recorded").count("add"), 0.25 * 3000 * NODES)
                self.assertIn("sampled", run.row("add")["flags"])

    def test_a_late_count_does_not_time_all_launches_until_a_record_is_in(self):
        late = f"kernel late {ADDING}; new-graph; repeat {NODES}; node late; end; instantiate"
        script = f"{ADD}; repeat 9000; launch add; end; {late}; repeat 3000; launch-graph; end"
        row = self.modelled(script).row("late")
        self.assertLess(row["timed_launches"], 0.15 * row["launches"])

    def test_a_graph_without_a_stand_in_has_records_at_every_launch(self):
        reasons = {
            "it was changed": ("update", {}),
            "a node can't be copied": ("host-node; instantiate", {}),
            "the driver has no room": ("sync", {"SIM_UPLOADS": "fail"}),
            "the program may need the room": ("allocate 0.97", {"SIM_MEMORY_GB": 1}),
            "the driver would not launch it": ("sync", {"SIM_PARAMETERS": "copied"}),
            "earlier work waits": ("wait-for-flag stream=1", {}),
        }
        for reason, (before, options) in reasons.items():
            with self.subTest(reason):
                step = "repeat 9; launch eager stream=2; end; launch-graph stream=2; skip 0.002"
                script = f"""{GRAPH}; kernel eager {ADDING}; {before}; repeat 1000; {step}; end
                    set-flag 1; sync"""
                row = self.modelled(script, **options).row("add")
                self.assertNotIn("sampled", row["flags"])
                self.assert_cells(row, launches=1000 * NODES, total_time_ns=1000 * NODES * 40000)

    def test_launches_in_different_streams_stay_in_order(self):
        steps = "launch-graph stream=1; launch-graph stream=2; launch-graph stream=3"
        script = f"""{GRAPH}; repeat 500; {STEP}; end; repeat 1000; {steps}; end; sync
            launch add tag=1 n=1"""
        sampled, whole = (
            self.modelled(script, ROOF_SOURCE="software", ROOF_TIME_ALL=every).rows[0]
            for every in (0, 1)
        )
        self.assertIn("sampled", sampled["flags"])
        self.assertAlmostEqual(sampled["run_wall_ns"], whole["run_wall_ns"], delta=NODES * 40000)

    def test_a_stand_in_does_all_that_the_graph_does(self):
        graph = f"""{ADD}; new-graph; fill-node 7; node add cluster=2; nest; copy-node; node add
            instantiate"""
        run = self.modelled(f"{graph}; repeat 20; {STEP}; end; launch-graph; show", log=True)
        self.assertEqual(run.stdout, "device 8\n")
        self.assertEqual(run.row()["launches"], 42)
        self.assertGreater(run.row()["timed_launches"], 30)

    def test_a_stand_in_keeps_programmatic_edges(self):
        run = self.modelled(f"{GRAPH}; repeat 20; {STEP}; end", SIM_EDGES="programmatic", log=True)
        self.assertEqual(run.events("edge"), ["programmatic"] * (NODES - 1))

    def test_the_first_launch_after_a_delay_is_timed(self):
        script = f"{GRAPH}; {STEP}; skip 0.3; {STEP}; skip 4.2; skip 0.6; {STEP}"
        row = self.modelled(script, ROOF_DELAY=5, ROOF_KERNELS="add").row()
        self.assert_cells(row, launches=NODES, total_time_ns=NODES * 40000)

    def test_work_left_over_from_a_delay_only_puts_the_stand_in_off(self):
        backlog = "skip 0.3; skip 0.3; repeat 9000; launch-graph; end; skip 4; skip 0.6"
        script = f"{GRAPH}; {STEP}; {backlog}; repeat 3000; {STEP}; end"
        row = self.modelled(script, ROOF_DELAY=5, ROOF_SOURCE="software").row()
        self.assertLess(row["timed_launches"], 0.25 * row["launches"])

    def test_launches_after_the_period_do_not_lengthen_its_last(self):
        steps = f"repeat 50; {STEP}; end"
        ways = {
            f"profiler start; {steps}; profiler stop": {"ROOF_PROFILER_API": 1},
            steps: {"ROOF_DURATION": 0.05},
        }
        for (period, options), mode in itertools.product(ways.items(), ("time", "auto")):
            with self.subTest(options, mode=mode):
                script = f"{GRAPH}; {period}; repeat 1000; {STEP}; end"
                row = self.modelled(script, ROOF_MODE=mode, **options).row()
                self.assertEqual(row["total_time_ns"], row["launches"] * 40000)
                self.assertLess(row["launches"], 100 * NODES)

    def test_records_stay_on_until_a_gpu_that_lags_has_given_the_last(self):
        script = f"""{GRAPH}; repeat 300; launch-graph; end; skip 0.1; launch-graph
            repeat 9; skip 0.1; end"""
        row = self.modelled(script, ROOF_MODE="time", ROOF_DURATION=0.05).row()
        self.assert_cells(row, timed_launches=300 * NODES, total_time_ns=300 * NODES * 40000)

    def test_the_only_launch_in_a_selected_range_is_counted(self):
        run = self.modelled(f"{GRAPH}; repeat 9; {STEP}; end; push in; {STEP}", ROOF_NVTX="in")
        self.assert_cells(run.row(), launches=NODES, flops=N)

    def test_copies_after_the_period_are_left_out(self):
        script = f"{GRAPH}; profiler start; {STEP}; set-flag 0; profiler stop; {STEP}; set-flag 0"
        self.assert_cells(self.modelled(script, ROOF_PROFILER_API=1).row(), run_copy_ns=3000)

    def test_changes_to_a_settled_graph_apply_from_the_next_launch(self):
        changes = {
            f"update-node add n={2 * N}": [10, 2010 * NODES - 10],
            "disable-node": [2010 * NODES - 10],
            "push later": [10 * NODES, 2000 * NODES],
        }
        for change, launches in changes.items():
            with self.subTest(change):
                script = f"{GRAPH}; repeat 2000; {STEP}; end; {change}; repeat 10; {STEP}; end"
                rows = self.modelled(script).rows
                self.assertEqual(column(rows, "launches"), launches)
                self.assertTrue(all(row["timed_launches"] and row["flops"] for row in rows))

    def test_lost_records_lose_no_launch_of_a_known_node(self):
        row = self.modelled(f"{GRAPH}; repeat 100; {STEP}; end", SIM_DROP_EVERY=7).row()
        self.assert_cells(row, launches=100 * NODES, total_time_ns=100 * NODES * 40000)


if __name__ == "__main__":
    harness.main()
