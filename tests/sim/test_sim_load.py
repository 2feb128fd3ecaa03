"""Runs of very many launches."""

import re
import unittest
from pathlib import Path

import harness
from simulation import ADD, ADDING, SANITIZED, Case, N


def resident_bytes(run):
    status = Path(f"/proc/{run.process.pid}/status").read_text()
    return 1024 * int(re.search(r"VmRSS:\s*(\d+)", status)[1])


class Load(Case):
    @unittest.skipIf(SANITIZED, "a sanitizer keeps freed memory, and launches are slow")
    def test_memory_is_flat_from_1e5_to_1e7_launches(self):
        step = f"repeat 100; launch add n={N}+{N}i%10; end"
        run = self.start(
            f"""{ADD}; repeat 1000; push step{{i}}; {step}; pop; end; await
            repeat 99000; push step{{i}}; {step}; pop; end; await"""
        )
        early = resident_bytes(run.until_ready())
        late = resident_bytes(run.resume().until_ready())
        self.assertLess(late - early, 10_000_000, "more than a byte for each launch")
        self.assertEqual([row["launches"] for row in run.finish().rows], [1_000_000] * 10)

    @unittest.skipIf(SANITIZED, "launches are too slow to be sampled")
    def test_timing_is_sampled_and_a_rare_kernel_is_still_timed(self):
        script = f"""{ADD}; kernel rare {ADDING}
            repeat 5; repeat 40000; launch add; end; launch rare; end"""
        run = self.simulate(script)
        self.assert_adds(run.row("add"), launches=200000, total_time_ns=200000 * 40000)
        self.assertIn("sampled", run.row("add")["flags"])
        self.assertLess(run.row("add")["timed_launches"], 100000)
        self.assert_cells(run.row("rare"), launches=5, time_ns=40000)
        self.assertGreaterEqual(run.row("rare")["timed_launches"], 2)

    @unittest.skipIf(SANITIZED, "launches are too slow to be sampled")
    def test_a_slow_pace_is_timed_more_often_but_a_wait_between_steps_is_not_one(self):
        def timed(steps, launches):
            script = f"{ADD}; repeat {steps}; repeat {launches}; launch add; end; skip 0.1; end"
            return self.simulate(script, SIM_TIME="modelled").row()["timed_launches"]

        self.assertGreater(timed(1000, 100), 99900)
        self.assertLess(timed(100, 1000), 30000)

    def test_a_heavy_kernel_whose_durations_jump_is_timed_in_full(self):
        step = f"set-elements {N}+{N}i%3; launch k; skip 0.0001"
        script = f"kernel k {ADDING} varies; repeat 30000; {step}; end"
        row = self.simulate(script, SIM_TIME="modelled").row()
        self.assertGreater(row["timed_launches"], 15000)
        self.assertAlmostEqual(row["total_time_ns"] / (30000 * 80000), 1, delta=0.01)

    def test_counting_leaves_room_on_the_device_for_all_later_records(self):
        script = f"""{ADD}; kernel node {ADDING}; repeat 300; launch add; end
            new-graph; node node; instantiate; repeat 300; launch-graph; end"""

        def check(**options):
            run = self.simulate(script, SIM_POOL=50, **options)
            self.assert_adds(run.row("add"), launches=300)
            self.assertGreater(run.row("add")["timed_launches"], 280)
            self.assert_cells(run.row("node"), launches=300, dram_read_bytes=8 * N)
            self.assertGreater(run.row("node")["timed_launches"], 280)
            self.assertNotIn("CUPTI", run.stderr)

        self.each(check, ["auto", "rotate", "replay"])

    def test_every_launch_is_timed_on_request(self):
        script = f"{ADD}; repeat 40000; launch add; end"
        row = self.simulate(script, ROOF_TIME_ALL=1, ROOF_MODE="replay").row()
        self.assert_cells(row, timed_launches=39999, flags={"cold"})
        self.assertEqual(self.simulate(script, ROOF_MODE="time").row()["timed_launches"], 40000)

    def test_a_graph_launch_during_a_pause_of_timing_is_not_lost(self):
        run = self.simulate(
            f"""{ADD}; kernel node {ADDING}; repeat 18000; launch add; end
            new-graph; node node; instantiate
            repeat 9; launch-graph; repeat 3000; launch add; end; end"""
        )
        self.assertEqual((run.row("add")["launches"], run.row("node")["launches"]), (45000, 9))


if __name__ == "__main__":
    harness.main()
