"""Counting never hangs the program or changes its results."""

import harness
from simulation import ADD, ADDING, HERE, MODES, Case, N, is_complete

WAITER = f"kernel waiter {ADDING} waits polls; kernel setter {ADDING} signals"


class Replay(Case):
    def check_not_replayed(self, script, memory, reason, launches=1):
        def check(**options):
            run = self.simulate(f"{script}; show memory={memory}", log=True, **options)
            self.assertTrue(run.stdout.endswith(f"{memory} {launches}\n"), run.stdout)
            self.assertEqual(run.events("replayed"), [])
            self.assertIn(reason, run.row()["flags"])

        self.each(check, ["auto", "replay"])

    def test_a_kernel_that_writes_host_memory(self):
        self.check_not_replayed(f"{ADD}; launch add memory=pinned", "pinned", "host-memory")

    def test_a_pointer_to_host_memory_that_was_uploaded(self):
        script = f"kernel far {ADDING} indirect; set-pointer pinned; launch far"
        self.check_not_replayed(script, "pinned", "host-memory")

    def test_a_name_earns_no_trust_and_no_trust_overrules_shared_memory(self):
        for name, launch in (("flash_far", ""), ("cutlass_far", ""), ("far", "from=library")):
            script = f"kernel {name} {ADDING} indirect; set-pointer pinned; launch {name} {launch}"
            self.check_not_replayed(script, "pinned", "host-memory")

    def test_pageable_memory_on_a_gpu_that_reaches_it(self):
        run = self.simulate(
            f"{ADD}; launch add memory=pageable; show memory=pageable", SIM_PAGEABLE=1
        )
        self.assertEqual(run.stdout, "pageable 1\n")

    def test_arguments_that_are_too_long_to_search(self):
        script = f"{ADD}; set-flag 0 memory=pinned; launch add words={','.join('0' * 550)}"
        self.check_not_replayed(script, "device", "host-memory")

    def test_a_bad_upload_is_the_drivers_to_refuse(self):
        run = self.simulate(f"{ADD}; set-flag 0 memory=pinned; bad-upload; launch add")
        self.assertEqual(run.stdout, "upload 1\n")

    def test_a_kernel_that_writes_another_gpu(self):
        script = f"gpu 1; gpu 0; {ADD}; launch add memory=peer; show memory=peer"
        run = self.simulate(script, SIM_CHIPS="GH100,GH100")
        self.assertEqual(run.stdout, "peer 1\n")
        self.assertIn("host-memory", run.row()["flags"])

    def test_shared_memory_of_any_kind(self):
        self.check_not_replayed(f"{ADD}; enable-peer; launch add", "device", "host-memory")

    def test_a_kernel_that_prints(self):
        run = self.simulate(f"kernel talk {ADDING} prints; launch talk")
        self.assertEqual(run.stdout, "talk\n")
        self.assertIn("side-effects", run.row()["flags"])

    def test_a_kernel_whose_code_was_not_seen(self):
        self.check_not_replayed(f"kernel k {ADDING} opaque; launch k", "device", "side-effects")

    def test_managed_memory_is_restored(self):
        run = self.simulate(f"{ADD}; launch add memory=managed; show memory=managed")
        self.assertEqual(run.stdout, "managed 1\n")
        self.assert_adds(run.row(), source="replayed")

    def test_more_launches_complete_what_cannot_be_replayed(self):
        def check(**options):
            run = self.simulate(
                f"""{ADD}; kernel talk {ADDING} prints
                repeat 30; launch add memory=pinned; launch talk; end; show memory=pinned""",
                **options,
            )
            self.assertEqual(run.stdout, "talk\n" * 30 + "pinned 30\n")
            for row in run.rows:
                self.assert_cells(row, flops=N, dram_read_bytes=8 * N, source="counted")

        self.each(check)


class Waiting(Case):
    def test_a_kernel_that_waits_for_a_later_launch(self):
        once = "set-flag 0; launch waiter stream=1; launch setter stream=2; sync"

        def check(**options):
            for rounds in (1, 100):
                run = self.simulate(f"{WAITER}; repeat {rounds}; {once}; end; show", **options)
                self.assertEqual(run.stdout, f"device {2 * rounds}\n")
                reason = options["ROOF_MODE"] != "time" and "waits"
                self.assert_timed_only(run.row("waiter"), reason, launches=rounds, time_ns=40000)
                self.assert_timed_only(run.row("setter"), reason, launches=rounds)

        self.each(check, MODES)

    def test_a_waiter_that_was_warmed_up_with_its_flag_set(self):
        def check(**options):
            run = self.simulate(
                f"""{WAITER}; set-flag 1; repeat 2; launch waiter stream=1; sync; end
                repeat 30; set-flag 0; launch waiter stream=1; launch setter stream=2; sync; end
                show""",
                **options,
            )
            self.assertEqual(run.stdout, "device 62\n")

        self.each(check)

    def test_a_waiter_that_once_waited_is_not_trusted_after_four_endings_alone(self):
        waits = "set-flag 0; launch waiter stream=1; launch setter stream=2; sync"
        alone = "repeat 6; launch waiter stream=1; sync; end"
        script = f"{WAITER}; {waits}; {alone}; repeat 9; {waits}; end"
        self.assertEqual(self.simulate(f"{script}; show").stdout, "device 26\n")

    def test_kernels_between_long_collectives_are_counted_though_the_host_runs_ahead(self):
        step = "launch nccl n=20000000000; launch add; sync"
        script = f"{ADD}; kernel nccl {ADDING}; repeat 100; {step}; end"
        self.assert_adds(self.simulate(script, SIM_TIME="modelled").row("add"))

    def test_a_kernel_that_waits_for_the_host(self):
        once = "set-flag 0 memory=pinned; launch waiter memory=pinned; launch add"

        def check(**options):
            run = self.simulate(
                f"""{WAITER}; {ADD}; repeat 10; {once}; set-flag 1 memory=pinned; sync; end
                repeat 30; launch add; end; show memory=pinned""",
                **options,
            )
            self.assertEqual(run.stdout, "pinned 10\n")
            self.assert_timed_only(run.row("waiter"), "waits", launches=10)
            self.assert_adds(run.row("add"), launches=40)

        self.each(check)

    def test_a_kernel_that_waits_for_the_host_is_not_kept_waiting(self):
        script = f"""{WAITER}; {ADD}; launch waiter memory=pinned; launch add
            set-flag 1 memory=pinned; sync"""
        self.assertLess(self.simulate(script, SIM_TIME="modelled").rows[0]["run_counting_ns"], 1e6)

    def test_a_stream_that_waits_for_a_value(self):
        once = "set-flag 0; wait-for-flag stream=1; launch add stream=1; launch setter stream=2"

        def check(**options):
            run = self.simulate(f"{WAITER}; {ADD}; repeat 10; {once}; sync; end; show", **options)
            self.assertEqual(run.stdout, "device 20\n")
            self.assert_timed_only(run.row("add"), "waits", launches=10)

        self.each(check)

    def test_a_kernel_that_polls_and_ends_by_itself_is_counted(self):
        def check(**options):
            script = f"kernel scan {ADDING} polls; repeat 60; launch scan stream=1; end"
            self.assert_adds(self.simulate(script, **options).row(), launches=60)

        self.each(check)

    def test_only_the_library_that_launches_a_polling_kernel_makes_it_trusted(self):
        name = "_Z6waiterPN7cutlass10bfloat16_tE"
        script = f"""kernel {name} {ADDING} waits polls; kernel setter {ADDING} signals
            kernel gemm {ADDING} polls; launch gemm stream=1 from=library; sync
            launch {name} stream=1; launch setter stream=2; show"""
        run = self.simulate(script)
        self.assertEqual(run.stdout, "device 3\n")
        self.assert_adds(run.row("gemm"), launches=1)

    def test_a_library_loses_its_trust_where_it_reaches_the_host(self):
        script = f"""{WAITER}; set-flag 0 memory=pinned
            launch waiter memory=pinned stream=1 from=library; set-flag 1 memory=pinned; sync"""
        self.assert_timed_only(self.simulate(script).row(), "waits", time_ns=40000)

    def test_counting_resumes_after_many_waits_at_once_and_after_a_failed_event(self):
        waits = "repeat 150; wait-for-flag stream=1+1i; end; set-flag 1; sync"
        for failing in (0, 1, 150):
            script = f"{ADD}; set-flag 0; {waits}; repeat 30; launch add; end"
            self.assert_adds(self.simulate(script, SIM_FAILING_EVENT=failing).row())

    def test_work_whose_event_failed_is_not_taken_to_have_ended(self):
        script = f"{WAITER}; launch waiter stream=1; launch setter stream=2; show"
        self.assertEqual(self.simulate(script, SIM_FAILING_EVENT=1).stdout, "device 2\n")

    def test_after_a_time_unseen_nothing_is_taken_to_be_safe(self):
        lines = self.launch([HERE / "sim_reopen"]).finish().stdout.splitlines()
        rows = {kernel: rest for kernel, *rest in map(str.split, lines)}
        self.assertEqual(set(rows), {"before", "unsure", "once", "after"})
        self.assertEqual([rows["before"], rows["after"]], [["30", "1000000"]] * 2)
        self.assertEqual(rows["unsure"], ["30", "nan", "waits"])
        self.assertIn("host-memory", rows["once"])

    def test_collectives_are_timed_and_never_counted(self):
        for name in ("ncclDevKernel_AllReduce_Sum_f32_RING_LL", "nvshmemi_barrier_kernel"):

            def check(name=name, **options):
                script = f"{ADD}; kernel {name} {ADDING}; repeat 60; launch {name}; launch add; end"
                run = self.simulate(script, log=True, **options)
                self.assertEqual(set(run.events("counted") + run.events("replayed")), {"add"})
                self.assert_timed_only(run.row(name), "waits", launches=60, time_ns=40000)
                self.assertTrue(is_complete(run.row("add")))

            self.each(check)

    def test_large_grids_are_timed_alone_only_while_that_is_safe(self):
        large = "grid=65536 stream=1"
        later = f"launch waiter {large}; launch setter grid=65536 stream=2; show"
        script = f"{WAITER}; {ADD}; repeat 30; launch add {large}; end; {later}"

        def check(**options):
            run = self.simulate(script, log=True, **options)
            self.assertEqual(run.stdout, "device 32\n")
            self.assertEqual(set(run.events("serialised")), {"add"})
            self.assertEqual([row["time_ns"] for row in run.rows], [40000] * 3)

        self.each(check, MODES)

    def test_a_launch_in_a_constructor_does_not_wait_for_ever_for_the_plan(self):
        run = self.simulate(
            f"loading; {ADD}; launch add; launch add; end; repeat 20; launch add; end; show",
            SIM_SETUP_SECONDS=0.1,
        )
        self.assertEqual(run.stdout, "device 22\n")
        self.assert_adds(run.row(), launches=22)
        self.assertEqual(run.stderr.count("launches are only timed until"), 1)

    def test_an_autotuner_is_warned_of(self):
        script = f"{ADD}; repeat 5; launch add n={N}+{N}i; read-timer; end"
        self.assertIn("can mislead an autotuner", self.simulate(script).stderr)
        self.assertNotIn("autotuner", self.simulate(script, ROOF_MODE="time").stderr)

    def test_the_program_may_end_while_a_kernel_waits(self):
        def check(**options):
            run = self.simulate(
                f"{WAITER}; {ADD}; repeat 3; launch add; end; launch waiter stream=1; exit 4",
                4,
                **options,
            )
            self.assert_cells(run.row("add"), launches=3, time_ns=40000)
            self.assert_timed_only(run.row("waiter"), launches=1, time_ns="")

        self.each(check)

    def test_the_watchdog_names_a_stuck_kernel_and_its_advice_works(self):
        script = f"""kernel sly {ADDING} waits; kernel setter {ADDING} signals
            launch sly stream=1; launch setter stream=2; show"""
        stuck = self.start(script, SIM_HANG=1).process
        self.assertIn(b"sim: hang: ", stuck.stderr.readline())
        self.assertRegex(stuck.stderr.readline().decode(), r"^roof: sly .* ROOF_EXCLUDE='\^sly' ")
        stuck.kill()
        stuck.wait()
        self.assertEqual(self.simulate(script, ROOF_EXCLUDE="^sly").stdout, "device 2\n")


if __name__ == "__main__":
    harness.main()
