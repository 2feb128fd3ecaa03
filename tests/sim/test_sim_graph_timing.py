"""A steady graph is timed at a sample of its launches, and its totals stay right."""

import harness
from simulation import ADD, ADDING, WITH_TWINS, Case, N, column, total

NODES = 20
GRAPH = f"{ADD}; new-graph; repeat {NODES}; node add; end; instantiate"
STEP = "launch-graph; sync; skip 0.0001"


class GraphTiming(Case):
    def modelled(self, script, **options):
        return self.simulate(script, SIM_TIME="modelled", **WITH_TWINS, **options)

    def test_few_launches_are_timed_and_all_are_counted(self):
        row = self.modelled(f"{GRAPH}; repeat 5000; {STEP}; end").row()
        self.assert_adds(row, launches=5000 * NODES, total_time_ns=5000 * NODES * 40000)
        self.assertLess(row["timed_launches"], 0.2 * row["launches"])
        self.assertIn("sampled", row["flags"])

    def test_bursts_grow_rarer(self):
        timed = [
            self.modelled(f"{GRAPH}; repeat {steps}; {STEP}; end").row()["timed_launches"]
            for steps in (20000, 40000)
        ]
        self.assertLess(timed[1] - timed[0], 0.015 * 20000 * NODES)

    def test_all_are_timed_on_request(self):
        row = self.modelled(f"{GRAPH}; repeat 2000; {STEP}; end", ROOF_TIME_ALL=1).row()
        self.assertGreater(row["timed_launches"], 1990 * NODES)

    def test_changes_during_a_pause_apply_from_the_next_launch(self):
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

    def test_work_that_varies_is_sampled_and_adds_up(self):
        steps = 4000
        patterns = {"jumps": (3000001, 7), "two sizes": (9000000, 2), "a sawtooth": (300000, 97)}
        for name, (stride, period) in patterns.items():
            with self.subTest(name):
                rows = self.modelled(
                    f"""{ADD}; kernel attend {ADDING} varies; new-graph
                    repeat 39; node add n=50000; end; node attend; instantiate
                    repeat {steps}; set-elements {N}+{stride}i%{period}; {STEP}; end"""
                ).rows
                rows = [row for row in rows if row["kernel"] == "attend"]
                work = sum(N + stride * (i % period) for i in range(steps))
                time = sum(column(rows, "total_time_ns"))
                self.assertAlmostEqual(250 * time / work, 1, delta=0.025)
                self.assertAlmostEqual(total(rows, "flops") / work, 1, delta=0.04)
                self.assertLess(sum(column(rows, "timed_launches")), steps / 2)

    def test_a_graph_whose_kernels_only_records_show_is_always_timed(self):
        graphs = {
            "a while node": (f"new-graph; node add; while {NODES}", NODES),
            "a node that the device updates": ("new-graph; node add updatable=1", 1),
        }
        for name, (graph, nodes) in graphs.items():
            with self.subTest(name):
                row = self.modelled(f"{ADD}; {graph}; instantiate; repeat 12000; {STEP}; end").row()
                self.assert_cells(row, launches=12000 * nodes, timed_launches=12000 * nodes)

    def test_threads_that_pause_one_another_lose_no_launch(self):
        run = self.simulate(
            f"""{GRAPH}; kernel eager {ADDING}; launch-graph
            threads 4; repeat 1000; launch-graph stream=1; launch eager stream=2; end; end"""
        )
        self.assertEqual(column(run.rows, "launches"), [4000, 4001 * NODES])


if __name__ == "__main__":
    harness.main()
