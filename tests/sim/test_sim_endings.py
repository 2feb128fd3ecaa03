"""However the program ends, a valid CSV is there."""

import signal

import harness
from simulation import ADD, ADDING, COLLECTOR, Case, N, is_complete, read_rows

LOOP = f"{ADD}; repeat 30; launch add; end"


def has_all(rows):
    return len(rows) == 1 and rows[0]["launches"] == 30 and rows[0]["source"] == "counted"


class Endings(Case):
    def test_a_running_program_can_be_read_and_then_end_in_any_way(self):
        statements = {"_exit 9": 9, "abort": -signal.SIGABRT}
        signals = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
        endings = [*statements, *signals]
        runs = [
            self.start(f"{LOOP}; await; {statement}", own_gpu=True)
            for statement in [*statements, *[""] * len(signals)]
        ]
        for ending, run in zip(endings, runs):
            with self.subTest(ending):
                run.until_ready().until_rows(has_all)
                if ending in signals:
                    run.process.send_signal(ending)
                run.finish(statements.get(ending) or -ending)
                self.assert_adds(run.row(), launches=30)

    def test_a_young_process_that_a_signal_ends_loses_at_most_two_ticks(self):
        run = self.simulate(f"{LOOP}; skip 0.21; abort", -signal.SIGABRT, SIM_TIME="modelled")
        self.assert_cells(run.row(), launches=30, time_ns=40000, flops=N)

    def test_an_older_one_loses_at_most_a_second(self):
        script = f"{ADD}; repeat 200; launch add; skip 0.1; end; repeat 10; skip 0.1; end; abort"
        run = self.simulate(script, -signal.SIGABRT, SIM_TIME="modelled")
        self.assert_adds(run.row(), launches=200)

    def test_exit_without_handlers_and_exec_lose_nothing(self):
        for script in (
            f"{LOOP}; _exit 0",
            f"{LOOP}; exec say again ,",
            f"fork; {LOOP}; _exit 0; end",
        ):
            with self.subTest(script):
                self.assert_adds(self.simulate(script).row(), launches=30, source="counted")

    def test_a_replay_holds_back_no_later_time(self):
        script = f"{ADD}; launch add; launch add; tick; skip 1; tick; tick; abort"
        row = self.simulate(script, -signal.SIGABRT, ROOF_MODE="replay").row()
        self.assert_cells(row, launches=2, timed_launches=1)

    def test_a_death_at_the_first_launch_leaves_a_valid_file(self):
        run = self.simulate(f"{ADD}; launch add; abort", -signal.SIGABRT)
        self.assertLessEqual(len(run.rows), 1)

    def test_exit_from_another_thread(self):
        self.assert_adds(self.simulate(f"{LOOP}; threads 1; exit 8; end", 8).row(), launches=30)

    def test_a_kernel_fault(self):
        script = f"{LOOP}; kernel bad {ADDING} faults; launch bad; try-launch add; sync"

        def check(**options):
            run = self.simulate(script, 99, **options)
            self.assertEqual(run.stdout, "launch 700\n")
            self.assertNotIn("no counters", run.stderr)
            self.assert_cells(run.row("add"), launches=30, time_ns=40000)
            self.assertEqual(run.row("bad")["launches"], 1)
            self.simulate(script, 99, ROOF_REQUIRE_COUNTERS=1, **options)

        self.each(check)

    def test_a_device_reset(self):
        polling = f"kernel scan {ADDING} polls; repeat 2; launch scan stream=1; end"

        def check(**options):
            run = self.simulate(
                f"""{polling}; {LOOP}; reset; {polling}
                kernel other dfma=1 ns=0.01; repeat 30; launch other; end; reset""",
                **options,
            )
            self.assert_adds(run.row("add"), launches=30)
            self.assert_work(run.row("other"), flops_fp64=2 * N)

        self.each(check)


class Children(Case):
    def test_a_forked_child_doubles_no_row(self):
        def check(**options):
            script = f"{LOOP}; repeat 20; fork; push child; pop; end; launch add; end"
            # A child lacks the thread that writes the rows, whose memory would count as leaked.
            run = self.simulate(script, LSAN_OPTIONS="detect_leaks=0", **options)
            self.assertEqual(run.files, ["roofline.csv"])
            self.assert_adds(run.row(), launches=50)
            self.assertEqual(run.stderr.count("roof: wrote"), 1)

        self.each(check, ["auto"])

    def test_workers_forked_before_cuda_get_a_file_each(self):
        run = self.simulate(f"repeat 3; fork; {ADD}; launch add n={N}+{N}i; end; end; _exit 0")
        self.assertEqual(len(run.files), 3)
        self.assert_adds(run.row(), N)
        for name in set(run.files) - {"roofline.csv"}:
            (row,) = read_rows(run.folder / name)
            self.assertEqual(name, f"roofline.{row['pid']}.csv")
            self.assertTrue(is_complete(row))

    def test_a_child_that_runs_another_program(self):
        child = f"exec {ADD} , launch add n={2 * N} ,"
        run = self.start(f"{LOOP}; await; fork; {child}; end").until_ready()
        run.until_rows(has_all).resume().finish()
        self.assert_adds(run.row(), launches=30)
        (other,) = set(run.files) - {"roofline.csv"}
        self.assert_cells(*read_rows(run.folder / other), launches=1, time_ns=80000)

    def test_a_relative_preload_reaches_a_child_in_another_folder(self):
        folder, elsewhere = self.new_folder(), self.new_folder()
        (folder / "libroof.so").symlink_to(COLLECTOR)
        script = [("cd", str(elsewhere)), f"exec {ADD} , launch add ,"]
        run = self.simulate(script, folder=folder, LD_PRELOAD="./libroof.so", ROOF_QUIET=1)
        self.assertEqual(run.stderr, "")
        self.assert_adds(*read_rows(elsewhere / "roofline.csv"))

    def test_exec_overwrites_nothing(self):
        run = self.start(f"{LOOP}; await; exec {ADD} , launch add n={2 * N} ,").until_ready()
        run.until_rows(has_all).resume().finish()
        self.assert_adds(run.row(), launches=30)
        self.assert_adds(*read_rows(run.folder / f"roofline.{run.process.pid}.csv"), 2 * N)


if __name__ == "__main__":
    harness.main()
