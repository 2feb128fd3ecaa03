"""Origins in compiled code: the calling functions, XLA's ranges, and how rows are split."""

import unittest

import harness
from origins_case import HERE, launches_by, simulation
from simulation import ADD, N

BUILT = harness.BUILD / "tests" / "origins"
needs_names = unittest.skipUnless(
    b"__wrap_dl_iterate_phdr" in simulation.COLLECTOR.read_bytes(), "built without libbacktrace"
)


def line(name, mark):
    return harness.line_ending(name, (HERE / name).read_text(), f"/* {mark} */")


@needs_names
class Callers(simulation.Case):
    def callers(self, program):
        command = [BUILT / program, BUILT / "liborigins_plugin.so"]
        run = self.launch(command, LD_PRELOAD=simulation.COLLECTOR).finish()
        return launches_by(run.rows, "operator", "line")

    def test_the_users_function_and_line(self):
        self.assertEqual(
            self.callers("origins_caller"),
            {
                ("inlined", line("caller.c", "inlined")): 1500,
                ("through_library", line("caller.c", "library")): 3000,
                ("main", line("caller.c", "main")): 1500,
                ("plugin_launch", line("plugin.c", "plugin")): 1,
            },
        )

    def test_without_debug_information_there_is_only_the_function(self):
        self.assertEqual(
            self.callers("origins_caller_without_lines"),
            {
                ("main", ""): 3000,
                ("through_library", ""): 3000,
                ("plugin_launch", line("plugin.c", "plugin")): 1,
            },
        )

    def test_one_line_that_is_reached_in_two_ways_has_one_row(self):
        script = f"{ADD}; repeat 2000; launch add; end; repeat 2; repeat 1000; launch add; end; end"
        self.assertEqual(self.simulate(script).row()["launches"], 4000)

    def test_split_rows_keep_their_sums(self):
        script = f"""{ADD}; region step; declare 600 0; repeat 101
            launch add; launch add call=cuLaunchKernelEx; launch add from=library; end; end"""
        whole = self.simulate(script, ROOF_ORIGINS="off").row()
        rows = self.simulate(script).rows
        self.assertGreater(len(rows), 1)
        for name in ("launches", "timed_launches", "total_time_ns"):
            self.assertEqual(sum(row[name] for row in rows), whole[name], name)
        self.assertAlmostEqual(simulation.total(rows, "useful_flops"), 600, places=2)
        for row in rows:
            self.assertEqual(row["launches"] % 101, 0)
            self.assert_adds(row, N, nvtx="step")


if __name__ == "__main__":
    harness.main()
