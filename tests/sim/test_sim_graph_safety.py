"""A graph is run node by node only if that does what its launch would have done."""

import harness
from simulation import ADD, ADDING, WITH_TWINS, Case, N

KERNELS = f"{ADD}; kernel mma bf16=64 read=2 write=1 ns=0.01"
REPLAYS = "instantiate; destroy-graph; repeat 50; launch-graph stream=1; end; show"


class GraphSafety(Case):
    def check_only_timed(self, script, says="", **options):
        run = self.simulate(f"{ADD}; {script}; repeat 20; launch-graph; end; show", **options)
        self.assertEqual(run.stdout, says * 20 + "device 20\n")
        self.assert_timed_only(run.row(), "graph", launches=20, time_ns=40000)
        return run

    def test_a_driver_that_would_launch_the_graph_as_well(self):
        run = self.check_only_timed("new-graph; node add; instantiate", SIM_PARAMETERS="copied")
        self.assertEqual(run.stderr.count("does not let roof run a graph node by node"), 1)

    def test_a_host_node(self):
        self.check_only_timed("new-graph; node add; host-node; instantiate", says="host node\n")

    def test_a_fill_of_several_rows(self):
        self.check_only_timed("new-graph; node add; fill-node 1 rows=2; instantiate")

    def test_a_node_that_the_device_may_update(self):
        self.check_only_timed("new-graph; node add updatable=1; instantiate")

    def test_an_update_of_a_node_that_roof_cannot_find(self):
        script = f"new-graph; node add n={2 * N}; instantiate; update-node add"
        self.check_only_timed(script, SIM_FAIL="cuptiGetGraphNodeId")

    def test_an_update_whose_nodes_roof_cannot_pair(self):
        run = self.simulate(
            f"""{ADD}; new-graph; node add; node add; instantiate
            new-graph; node add; node add after=none; update; repeat 20; launch-graph; end"""
        )
        self.assert_timed_only(run.row(), launches=40)

    def test_a_kernel_that_launches_others(self):
        graph = f"kernel parent {ADDING} spawns; new-graph; node add; node parent; instantiate"
        run = self.simulate(f"{ADD}; {graph}; repeat 20; launch-graph; end")
        self.assert_timed_only(run.row("add"), launches=20)

    def test_a_node_beside_one_that_waits(self):
        script = f"""{ADD}; kernel waiter {ADDING} waits polls; kernel setter {ADDING} signals
            new-graph; node add; node waiter; instantiate
            repeat 10; set-flag 0; launch-graph stream=1; launch setter stream=2; sync; end"""
        self.assert_timed_only(self.simulate(script, **WITH_TWINS).row("add"), "waits")

    def test_a_graph_launch_that_is_captured_runs_nothing(self):
        graph = "new-graph; node add; instantiate; capture stream=1; launch-graph stream=1; end"
        run = self.simulate(f"{ADD}; {graph}; show")
        self.assertEqual((run.stdout, run.rows), ("device 0\n", []))
        self.assertNotIn("CUPTI", run.stderr)

    def test_no_graph_is_launched_while_a_pass_is_open(self):
        for nodes in ("node mma", "node mma; host-node"):
            steps = "repeat 9; launch add; launch-graph; end"
            script = f"{KERNELS}; new-graph; {nodes}; instantiate; {steps}"
            self.assertEqual(self.simulate(script, ROOF_MODE="rotate").row("mma")["launches"], 9)

    def test_a_node_that_could_no_longer_be_launched_alone(self):
        self.check_only_timed("new-graph; node add shared=4096; instantiate; limit-shared add")

    def test_fills_and_copies_keep_their_places_and_follow_updates(self):
        run = self.simulate(
            f"""kernel sized {ADDING} varies; new-graph; fill-node {N}; node sized; copy-node
            node sized; fill-node 7; instantiate; repeat 30; launch-graph; show; end
            update-fill {2 * N}; kernel tail {ADDING} varies; launch-graph; launch tail"""
        )
        self.assertEqual(run.stdout, f"device {N + 1}\n" * 30)
        self.assert_adds(run.row("sized"), launches=62)
        self.assertEqual(run.row("tail")["flops"], 2 * N)

    def test_an_updated_child_graph_runs_as_it_now_is(self):
        run = self.simulate(
            f"""{ADD}; new-graph; node add; nest; instantiate; repeat 20; launch-graph; end
            new-graph; node add n={3 * N}; update-child; repeat 30; launch-graph; end; show"""
        )
        self.assertEqual(run.stdout, "device 50\n")
        self.assertEqual({row["flops"]: row["launches"] for row in run.rows}, {N: 20, 3 * N: 30})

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
