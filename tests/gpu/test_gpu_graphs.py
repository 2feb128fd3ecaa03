"""CUDA graphs, by stream capture and by hand."""

import harness
from harness import BUILD
from support import GpuTest, Run, counts, run_cases, words


class Graphs(GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.job = run_cases("graphs", 50, "captured", "built_graph", "mixed_nodes")

    def check_in_graph(self, run, rows):
        self.check(all("graph" in counts.flags(row) for row in rows), "the flag graph", run, rows)

    def check_bytes(self, run, rows):
        for row in rows:
            self.check(row["dram_bytes"], "the DRAM bytes of a node", run, [row])

    def test_capture_is_not_disturbed(self):
        self.check_status(self.job)
        self.check_unharmed(self.job, "during-capture")

    def test_nodes_are_counted_with_a_warm_up_or_without(self):
        for case in ("captured-warm", "captured-cold", "built-warm", "built-cold", "mixed-nodes"):
            with self.subTest(case):
                self.check_in_graph(self.job, self.check_counted(self.job, case))

    def test_the_body_of_a_while_node_is_timed(self):
        run = run_cases("while-node", 3, "while_node")
        if not run.cases:
            self.skipTest("conditional nodes need CUDA 12.4")
        body = [row for row in run.at("while-node") if row["kernel"] == "count_up"]
        self.check_unharmed(run, "while-node", body)

    def test_each_branch_gets_its_own_counts(self):
        run = run_cases("branches", 10, "branches")
        self.check_status(run)
        for index, mebi_values in enumerate((64, 32, 128, 96), 4):
            rows = [row for row in run.rows if f"<{index}>" in row["kernel"]]
            self.check(counts.launches(rows) == 10, "10 launches", run, rows)
            read = counts.mean(rows, "dram_read_bytes")
            self.check_close("bytes read", read, 4 * mebi_values << 20, 15, run, rows)

    def test_a_chain_is_counted_at_its_only_launch(self):
        run = run_cases("chain-once", 1, "built_graph")
        rows = self.check_unharmed(run, "built-cold")
        self.check_bytes(run, rows)

    def test_thirty_graphs_of_a_thousand_nodes(self):
        run = run_cases("many-graphs", 300, "many_graphs")
        rows = self.check_unharmed(run, "many-graphs", run.under("many-graphs"))
        self.check_coverage(run, rows, 99)
        paths = {f"many-graphs/layer{layer}" for layer in range(50)}
        self.check({row["nvtx"] for row in rows} == paths, "a range for each layer", run)

    def test_a_sample_is_timed_and_launches_in_other_streams_stay_in_order(self):
        run = run_cases("changing-streams", 10000, "changing_streams")
        rows = self.check_unharmed(run, "changing-streams", run.under("changing-streams"))
        timed = sum(int(row["timed_launches"]) for row in rows) / counts.launches(rows)
        self.check_figure(timed < 0.2, f"timed launches: {timed:.1%}, target under 20 %", run)

    def test_two_million_launches_after_counting_take_no_more_device_memory(self):
        """The GPU must be idle otherwise, since the figure is that of all its processes."""
        run = run_cases("long-run", 100000, "long_run")
        rows = self.check_unharmed(run, "long-run")
        self.check_bytes(run, rows)
        growth = float(words(run.stdout)["device_growth_mb"])
        self.check_figure(growth < 10, f"growth: {growth} MB, target under 10", run)

    def test_the_example(self):
        run = Run("example", BUILD / "examples" / "graph").finish()
        self.check_status(run)
        rows = run.at("steps")
        self.check_in_graph(run, rows)
        self.check_complete(run, rows)
        self.check([row["launches"] for row in rows] == ["200"] * 2, "2 nodes, 200 times", run)
        self.check_close("FLOPs", counts.total(rows, "flops"), 200 * 5 * 2**24, 0, run)


if __name__ == "__main__":
    harness.main()
