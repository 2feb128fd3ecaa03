"""roof knows what an action costs before it takes it. The times here are the simulation's own."""

import harness
from simulation import ADD, ADDING, Case, N, is_complete

LONG = "kernel long fadd=1 read=8 ns=30"  # 0.3 s


class Costs(Case):
    def modelled(self, script, **options):
        return self.simulate(script, log=True, SIM_TIME="modelled", **options)

    def test_a_full_gpu_is_counted_in_place(self):
        for gigabytes in (48, 72, 78):
            with self.subTest(gigabytes):
                run = self.modelled(f"{ADD}; allocate {gigabytes}; repeat 60; launch add; end")
                self.assertEqual(run.events("replayed") + run.events("copied"), [])
                self.assert_adds(run.row(), source="counted")
                self.assertLess(run.row()["run_counting_ns"], 1e9)

    def test_a_single_launch_on_a_full_gpu_says_why_it_is_incomplete(self):
        for memory in ("48", "90 memory=managed"):
            run = self.modelled(f"{ADD}; allocate {memory}; launch add")
            self.assertLessEqual({"partial", "no-memory"}, run.row()["flags"])

    def test_replay_mode_copies_to_the_host_what_fits_there(self):
        options = {"ROOF_MODE": "replay", "SIM_MEMORY_GB": 1}
        run = self.modelled(f"{ADD}; allocate 0.6; launch add", **options)
        self.assertTrue(is_complete(run.row()) and run.events("copied"))
        options["SIM_MEMORY_GB"] = 1e5
        run = self.modelled(f"{ADD}; allocate 6e4; launch add", **options)
        self.assertEqual(run.events("replayed"), [])
        self.assertIn("no-memory", run.row()["flags"])

    def test_without_room_for_the_counters_launches_are_timed(self):
        run = self.modelled(f"{ADD}; allocate 79.9; repeat 30; launch add; end")
        self.assert_timed_only(run.row(), "no-memory", time_ns=40000)

    def test_the_copy_of_a_large_replay_is_given_back_at_once(self):
        run = self.modelled(f"{ADD}; allocate 30; launch add; allocate 45; show")
        self.assertEqual((run.stdout, run.events("replayed")), ("device 1\n", ["add"]))

    def test_a_long_kernel_runs_once_and_keeps_its_time(self):
        run = self.modelled(f"{LONG}; launch long; show")
        self.assertEqual((run.stdout, run.events("replayed")), ("device 1\n", []))
        self.assert_timed_only(run.row(), "budget", time_ns=3e8)
        self.assertLess(run.row()["run_counting_ns"], 1e8)

    def test_a_launch_whose_record_was_lost_is_not_replayed_blindly(self):
        self.assertEqual(
            self.modelled(f"{LONG}; launch long", SIM_DROP_EVERY=1).events("replayed"), []
        )

    def test_a_launch_that_fails_only_in_its_replay_is_made_again(self):
        self.assertEqual(
            self.modelled(f"{ADD}; launch add; show", SIM_FAILING_LAUNCH=2).stdout, "device 1\n"
        )

    def test_a_kernel_that_comes_after_a_long_loop_is_replayed(self):
        kernels = [f"kernel k{i} {ADDING}" for i in range(6)]
        step = [f"launch k{i}" for i in range(5)]
        self.assert_adds(self.modelled([*kernels, "repeat 300", *step, "end; launch k5"]).row("k5"))

    def test_no_replay_is_tried_while_timing_pauses(self):
        for way in "launch late", "launch-graph":
            with self.subTest(way):
                script = f"""{ADD}; kernel late {ADDING}; new-graph; node late; instantiate
                    repeat 50; launch add; skip 0.01; end; repeat 10000; launch add; end
                    repeat 30; {way}; sync; skip 0.01; end"""
                run = self.modelled(script, ROOF_VERBOSE=1)
                self.assertNotIn(" 0 ranges", run.stderr)
                self.assertEqual(run.row("late")["flops_fp32"], N)

    def test_the_reference_does_not_chase_arguments_that_never_repeat(self):
        run = self.modelled(f"{ADD}; repeat 3000; launch add n={N}+50021i; end", ROOF_MODE="every")
        self.assertLess(len(run.events("counted")), 100)

    def test_a_long_kernel_is_patched_only_once_the_budget_allows(self):
        row = self.modelled(f"{LONG}; repeat 10; launch long; end").row()
        self.assert_cells(row, dram_read_bytes=8 * N, flops_fp32="")
        self.assertIn("budget", row["flags"])
        script = f"{LONG}; repeat 10; launch long; skip 100; end"
        self.assertEqual(self.modelled(script).row()["flops_fp32"], N)

    def test_a_node_that_always_comes_first_is_not_counted_again_and_again(self):
        run = self.modelled(
            f"{ADD}; new-graph; node add; instantiate; repeat 300; launch-graph; end"
        )
        self.assertTrue(is_complete(run.row()))
        self.assertLess(len(run.events("counted")), 5 + 3)  # three of them for its cause

    def test_a_slow_replay_does_not_cost_the_next_kernel_its_counts(self):
        script = f"{ADD}; kernel next {ADDING}; launch add; launch next"
        self.assert_adds(self.simulate(script, SIM_REPLAY_SLEEP=0.35).row("next"))

    def test_verbose_gives_each_decision_with_its_reason(self):
        run = self.modelled(f"{ADD}; allocate 48; repeat 9; launch add; end", ROOF_VERBOSE=1)
        self.assertEqual(run.stderr.count("add is not counted: too little memory is free"), 1)
        self.assertRegex(run.stderr, r"a hardware pass for add: about \d+ ms, to explain [\d.]+ %")


if __name__ == "__main__":
    harness.main()
