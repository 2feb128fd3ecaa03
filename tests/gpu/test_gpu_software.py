"""Whole rows from twins alone: on request, and where counters are refused."""

import harness
from harness import BUILD
from support import (
    EXAMPLES,
    MANY,
    GpuTest,
    Run,
    counts,
    needs,
    refusing,
    run_cases,
    run_python,
    start_cases,
)

FLOPS, BYTES = 2**24, 201_326_592


def ways():
    return {"software": {"ROOF_SOURCE": "software"}, "refused": refusing()}


class WithoutCounters(GpuTest):
    def test_vector_add_launched_once(self):
        for way, variables in ways().items():
            run = Run(f"once-{way}", BUILD / "vector_add", **variables).finish()
            row = self.only_row(run)
            self.check("vector_add: correct" in run.stdout, "a correct sum", run)
            self.check_close("FLOPs", counts.number(row, "flops"), FLOPS, 0, run)
            self.check_close("bytes", counts.number(row, "dram_bytes"), BYTES, 1, run)
            found = row["bound"], row["source"], row["flags"], row["footprint_bytes"]
            self.assertEqual(found, ("memory", "instrumented", "footprint", row["dram_bytes"]))

    def test_launches_graphs_and_a_full_gpu(self):
        cases = ("runtime_ways", "driver_ways", "same_name", "clusters", "memory_kinds")
        graphs = ("built_graph", "mixed_nodes", "full_memory")
        for way, variables in ways().items():
            run = run_cases(f"cases-{way}", 20, *cases, *graphs, **variables)
            self.check_status(run)
            for case in run.cases:
                with self.subTest(way=way, case=case):
                    self.check_counted(run, case)

    def test_kernels_that_wait_for_each_other_get_their_flops(self):
        for source in ("software", "auto"):
            run = run_cases(f"waiting-{source}", MANY, "wait_for_launch", ROOF_SOURCE=source)
            for case in ("waiter", "bystander", "setter"):
                rows = self.check_unharmed(run, case)
                self.check(any(row["flops"] for row in rows), f"FLOPs in {case}", run, rows)
                self.check_close(
                    "FLOPs",
                    counts.total(rows, "flops"),
                    int(run.cases[case]["flops"]),
                    0,
                    run,
                    rows,
                )

    def test_two_processes_at_once_get_their_flops(self):
        for run in [start_cases(f"both-{i}", MANY, "twenty") for i in range(2)]:
            run.finish()
            expected = sum(int(case["flops"]) for case in run.cases.values())
            self.check_close("FLOPs", counts.total(run.rows, "flops"), expected, 0, run)


@needs("torch")
class Gpt2(GpuTest):
    def test_against_the_counters(self):
        program = (EXAMPLES / "gpt2_train.py", 100)
        reference = run_python("counters", *program, ROOF_SOURCE="counters")
        run = run_python("software", *program, ROOF_SOURCE="software")
        self.check_coverage(run, run.rows, 99)
        for column, percent in (("flops", 0.5), ("dram_bytes", 25)):
            ours, theirs = (counts.total(each.rows, column) for each in (run, reference))
            self.check_close(column, ours, theirs, percent, run)

    def test_three_steps_with_counters(self):
        run = run_python("three-steps", EXAMPLES / "gpt2_train.py", 3)
        self.check_coverage(run, run.rows, 99)


if __name__ == "__main__":
    harness.main()
