"""Graphs keep their records for as long as those can be spoilt, and their launches are exact."""

import harness
from simulation import ADD, ADDING, WITH_TWINS, Case, N, column

NODES = 20
GRAPH = f"{ADD}; new-graph; repeat {NODES}; node add; end; instantiate"
STEP = "launch-graph; sync; skip 0.0001"


class GraphTiming(Case):
    def modelled(self, script, **options):
        return self.simulate(script, SIM_TIME="modelled", **WITH_TWINS, **options)

    def test_no_pause_follows_a_graph(self):
        eager = "repeat 9; launch eager; end"
        run = self.modelled(f"{GRAPH}; kernel eager {ADDING}; repeat 3000; {eager}; {STEP}; end")
        self.assert_adds(run.row("add"), launches=3000 * NODES, total_time_ns=3000 * NODES * 40000)

    def test_launches_after_the_period_do_not_lengthen_its_last(self):
        steps = f"repeat 50; {STEP}; end"
        ways = {
            f"profiler start; {steps}; profiler stop": {"ROOF_PROFILER_API": 1},
            steps: {"ROOF_DURATION": 0.05},
        }
        for period, options in ways.items():
            with self.subTest(options):
                script = f"{GRAPH}; {period}; repeat 1000; {STEP}; end"
                row = self.modelled(script, ROOF_MODE="time", **options).row()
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
