"""When CUPTI refuses, fails or stays silent, the program goes on and the user is told once."""

import os
import re
import shutil
import unittest

import harness
from simulation import (
    ADD,
    ADDING,
    BACKENDS,
    COLLECTOR,
    COUNT_COLUMNS,
    HAS_RANGE_PROFILER,
    HERE,
    OLD_DRIVER,
    SANITIZED,
    Case,
    N,
    is_complete,
    needs_range_profiler,
)

DENIED, BUSY, UNKNOWN = 35, 26, 999
LOOP = f"{ADD}; repeat 30; launch add; end; show"
# roof can do without these, or only tidies up with them.
DISPENSABLE = re.compile(
    "DeviceSupported|Destroy|Deinitialize|GetTimestamp|NumDropped|ActivityDisable|^nvml"
)
# An error from these means that the chip lacks the metric.
LOOKS_UP_NAMES = re.compile("ConvertMetricName|HostConfigAddMetrics")
# Without these there are no times either.
NEEDED_FOR_TIMES = re.compile(
    "cupti(Subscribe|EnableCallback|GetCallbackName|GetDeviceId|Activity)"
)


class EachCall(Case):
    def calls_of(self, backend):
        run = self.simulate(LOOP, log=True, ROOF_BACKEND=backend)
        calls = sorted(set(run.events("call")))
        self.assertGreater(len(calls), 25)
        return calls

    def assert_one_message(self, run, call, error):
        self.assertEqual(len(run.messages), 1, run.stderr)
        self.assertRegex(run.messages[0], "^no counters")
        if not LOOKS_UP_NAMES.search(call):
            self.assertIn(f"{call} returned {error}", run.stderr)

    def check_call(self, call, error, **options):
        options.update(SIM_FAIL=call, SIM_ERROR=error, ROOF_QUIET=1)
        run = self.simulate(f"{LOOP}; exit 7", status=7, **options)
        self.assertEqual(run.stdout, "device 30\n")
        if DISPENSABLE.search(call):
            self.assertEqual(run.stderr, "")
            self.assert_adds(run.row(), launches=30)
            return
        if "Checkpoint" in call:
            self.assertRegex(*run.messages, "^launches are not replayed")
            self.assert_adds(run.row(), launches=30, source="counted")
            return
        self.assert_one_message(run, call, error)
        if not NEEDED_FOR_TIMES.match(call):
            row = run.row()
            self.assert_cells(row, launches=30, time_ns=40000)
            self.assertIn(row["flops"], ("", N))
            self.assertIn(row["dram_bytes"], ("", 12 * N))
            self.assertTrue(is_complete(row) or "refused" in row["flags"])
        status = 77 if error == DENIED and not LOOKS_UP_NAMES.search(call) else 69
        run = self.simulate(LOOP, status=status, ROOF_REQUIRE_COUNTERS=1, **options)
        self.assert_one_message(run, call, error)

    def test_each_call_fails_in_turn(self):
        for backend in BACKENDS:
            for call in self.calls_of(backend):
                for error in (DENIED, BUSY, UNKNOWN):
                    with self.subTest(backend=backend, call=call, error=error):
                        self.check_call(call, error, ROOF_BACKEND=backend)

    def test_each_call_fails_after_it_has_worked(self):
        for backend in BACKENDS:
            for call in self.calls_of(backend):
                if NEEDED_FOR_TIMES.match(call):
                    continue
                with self.subTest(backend=backend, call=call):
                    options = {"SIM_FAIL": call, "SIM_FAIL_AFTER": 1, "ROOF_BACKEND": backend}
                    run = self.simulate(LOOP, ROOF_QUIET=1, **options)
                    row = run.row()
                    self.assertEqual(run.stdout, "device 30\n")
                    self.assertLessEqual(len(run.messages), 1, run.stderr)
                    self.assertTrue(is_complete(row) or run.messages, row)
                    self.assert_cells(row, launches=30, time_ns=40000)
                    self.assertIn(row["flops"], ("", N))
                    self.assertIn(row["dram_bytes"], ("", 12 * N))


class Refused(Case):
    FIRST_CALLS = "cuptiProfilerBeginSession cuptiRangeProfilerEnable"

    def test_times_remain_in_every_mode(self):
        def check(**options):
            run = self.simulate(LOOP, SIM_FAIL=self.FIRST_CALLS, SIM_ERROR=DENIED, **options)
            self.assert_timed_only(run.row(), "refused", launches=30, total_time_ns=1_200_000)
            self.assertEqual(run.stderr.count("no counters ("), 1)
            self.assertIn("complete counts for 0.0% of GPU time", run.stderr)

        self.each(check)

    @needs_range_profiler
    def test_counts_stay_when_the_back_end_changes(self):
        script = f"kernel first {ADDING}; launch first; {LOOP}"
        run = self.simulate(script, SIM_FAIL="cuptiProfilerBeginPass")
        self.assert_adds(run.row("first"), source="replayed")
        self.assert_adds(run.row("add"), source="counted")

    def test_required_counters_stop_the_program_at_once(self):
        for error, status in ((DENIED, 77), (BUSY, 69), (UNKNOWN, 69)):
            options = {"SIM_FAIL": self.FIRST_CALLS, "SIM_ERROR": error, "ROOF_REQUIRE_COUNTERS": 1}
            run = self.simulate(f"say before; {ADD}; launch add; say after", status, **options)
            self.assertEqual(run.stdout, "before\n")

    def test_no_other_thread_outruns_the_stop_for_required_counters(self):
        options = {"SIM_FAIL": self.FIRST_CALLS, "SIM_ERROR": DENIED, "ROOF_REQUIRE_COUNTERS": 1}
        for ending in ("exit 0", "_exit 0", "exec say again ,"):
            with self.subTest(ending):
                threads = f"threads 8; repeat 30; launch add; end; say after; {ending}; end"
                run = self.simulate(f"{ADD}; {threads}", 77, **options)
                self.assertEqual(run.stdout, "")
                # A launch that was still under way has no origin, and so a row of its own.
                self.assertEqual({"refused" in row["flags"] for row in run.rows}, {True})

    def test_required_counters_that_fail_only_at_an_abrupt_end(self):
        for ending in ("_exit 0", "exec say again ,"):
            with self.subTest(ending):
                script = f"{ADD}; launch add; {ending}"
                run = self.simulate(script, 69, SIM_SILENT="zero", ROOF_REQUIRE_COUNTERS=1)
                self.assertEqual(run.stdout, "")

    def test_required_counters_leave_the_status_of_a_good_run(self):
        self.assert_adds(self.simulate(f"{LOOP}; exit 5", 5, ROOF_REQUIRE_COUNTERS=1).row())

    def test_passes_that_silently_give_nothing(self):
        for silence in ("zero", "nan", "no-ranges"):

            def check(silence=silence, **options):
                for script in (LOOP, f"{ADD}; launch add"):
                    run = self.simulate(script, SIM_SILENT=silence, ROOF_QUIET=1, **options)
                    self.assert_timed_only(run.row(), "refused")
                    self.assertEqual(len(run.messages), 1, run.stderr)
                    self.assertIn("counters-silent", run.stderr)
                    self.simulate(
                        script, 69, SIM_SILENT=silence, ROOF_REQUIRE_COUNTERS=1, **options
                    )

            with self.subTest(silence):
                self.each(check, backends=["auto", *BACKENDS])

    def test_silent_arithmetic_is_empty_and_never_zero(self):
        def check(**options):
            run = self.simulate(LOOP, SIM_SILENT="patched", ROOF_QUIET=1, **options)
            self.assert_cells(run.row(), flops_fp32="", flops_fp64="", dram_read_bytes=8 * N)
            self.assertEqual(len(run.messages), 1, run.stderr)

        self.each(check, ["rotate", "every"])

    def test_a_kernel_that_makes_no_range_spoils_no_other(self):
        script = f"""{ADD}; kernel odd {ADDING} uncounted; kernel last dfma=1 read=1 ns=0.01
            repeat 200; launch add; launch odd; launch last; end"""

        def check(**options):
            run = self.simulate(script, **options)
            self.assert_adds(run.row("add"))
            self.assert_work(run.row("last"), flops_fp64=2 * N)
            self.assert_timed_only(run.row("odd"), "uncountable", launches=200)

        self.each(check, backends=["session"])

    def test_a_vgpu(self):
        run = self.simulate(LOOP, SIM_VGPU=0, ROOF_QUIET=1)
        self.assert_timed_only(run.row(), "refused", time_ns=40000)
        self.assertRegex(run.stderr, r"^roof: no counters \(vgpu\)")
        self.simulate(LOOP, 69, SIM_VGPU=0, ROOF_REQUIRE_COUNTERS=1)


class BackEnds(Case):
    def backend_of(self, run):
        return re.findall(r"passes on the (\w+) back end", run.stderr)

    @needs_range_profiler
    def test_the_range_profiler_takes_over_from_a_session_that_fails(self):
        calls = ["NVPW_InitializeHost", "cuptiProfilerBeginSession", "cuptiProfilerSetConfig"]
        for call in [*calls, "cuptiProfilerEnableProfiling"]:
            for script in (LOOP, f"{ADD}; launch add"):
                with self.subTest(call=call, script=script):
                    run = self.simulate(script, SIM_FAIL=call, ROOF_VERBOSE=1)
                    self.assertEqual(self.backend_of(run)[-1], "range")
                    self.assertNotIn("no counters", run.stderr)
                    self.assert_adds(run.row())

    @needs_range_profiler
    def test_the_range_profiler_takes_over_when_counts_cannot_be_read(self):
        for call in ("cuptiProfilerUnsetConfig", "NVPW_MetricsEvaluator_EvaluateToGpuValues"):
            run = self.simulate(LOOP, SIM_FAIL=call, ROOF_VERBOSE=1)
            self.assertEqual(self.backend_of(run), ["session", "range"])
            self.assert_adds(run.row(), launches=30)

    def test_without_the_nvperf_library(self):
        folder = self.new_folder()
        cupti = shutil.copy(HERE / "new" / "libcupti.so.13", folder)
        run = self.simulate(LOOP, ROOF_CUPTI=cupti, ROOF_QUIET=1)
        self.assertEqual(run.row()["flops"], N if HAS_RANGE_PROFILER else "")
        run = self.simulate(LOOP, ROOF_CUPTI=cupti, ROOF_BACKEND="session")
        self.assertIn("libnvperf_host.so", run.stderr)

    def test_cupti_12_8_counts_by_default(self):
        self.assert_adds(self.simulate(LOOP, SIM_CUPTI_VERSION=26).row())

    @needs_range_profiler
    def test_the_range_profiler_of_cupti_12_8_is_found_out(self):
        run = self.simulate(LOOP, SIM_CUPTI_VERSION=26, ROOF_BACKEND="range", ROOF_QUIET=1)
        self.assert_cells(run.row(), flops_fp32="", time_ns=40000)
        self.assertEqual(len(run.messages), 1, run.stderr)

    def test_an_old_cupti_has_only_sessions(self):
        self.each(
            lambda **options: self.assert_adds(self.simulate(LOOP, **OLD_DRIVER, **options).row()),
            backends=["auto"],
        )
        run = self.simulate(LOOP, ROOF_BACKEND="range", **OLD_DRIVER)
        self.assert_timed_only(run.row(), "refused")
        self.assertIn("lacks the interface", run.stderr)


class Neighbours(Case):
    @unittest.skipIf(any(map(os.path.exists, ["/dev/nvidiactl", "/dev/dxg"])), "there is a driver")
    def test_a_cuda_program_that_found_no_driver(self):
        run = self.simulate("say hello; exit 3", 3)
        self.assertEqual((run.stdout, run.files, len(run.messages)), ("hello\n", [], 1))
        self.simulate("say hello", 69, ROOF_REQUIRE_COUNTERS=1)

    @unittest.skipIf(SANITIZED, "a sanitized library needs a sanitized program")
    def test_a_program_without_cuda_hears_nothing(self):
        run = self.launch(["ls"], LD_PRELOAD=COLLECTOR, ROOF_REQUIRE_COUNTERS=1).finish()
        self.assertEqual((run.stdout, run.stderr), ("", ""))

    def test_missing_cupti(self):
        missing = self.scratch / "libcupti.so.13"
        run = self.simulate(f"{LOOP}; exit 3", 3, ROOF_CUPTI=missing)
        self.assertEqual((run.stdout, run.files), ("device 30\n", []))
        self.assertEqual(len(run.messages), 1)
        self.assertIn("cupti-missing", run.stderr)
        self.assertIn(str(missing), run.stderr)
        self.assertEqual(
            self.simulate(LOOP, 69, ROOF_CUPTI=missing, ROOF_REQUIRE_COUNTERS=1).stdout, ""
        )

    def test_another_profiler_that_came_first(self):
        run = self.simulate(f"subscribe; {LOOP}")
        self.assertEqual(run.stdout, "subscribe 0\ndevice 30\n")
        self.assertEqual(len(run.messages), 1)
        self.assertIn("other-subscriber", run.stderr)

    def test_another_profiler_that_comes_later(self):
        run = self.simulate(f"gpu 0; subscribe; subscribe; {LOOP}", ROOF_QUIET=1)
        self.assertEqual(run.stdout, "subscribe 39\nsubscribe 39\ndevice 30\n")
        self.assertEqual(len(run.messages), 1)
        self.assertIn("starts another profiler", run.stderr)
        self.assert_adds(run.row())

    def test_another_injected_tool(self):
        run = self.simulate(LOOP, CUDA_INJECTION64_PATH=self.scratch / "libother.so")
        self.assertEqual((run.stdout, run.files), ("device 30\n", []))
        self.assertIn("names another tool", run.messages[0])

    def test_dropped_records_are_reported(self):
        script = f"{ADD}; repeat 100; launch add; end"
        run = self.simulate(script, ROOF_MODE="time", SIM_DROP_EVERY=10, ROOF_QUIET=1)
        self.assertRegex(run.stderr, "^roof: CUPTI dropped 10 activity records")
        self.assert_cells(run.row(), launches=100, timed_launches=90, total_time_ns=4_000_000)
        self.assert_cells(run.row(), **dict.fromkeys(COUNT_COLUMNS, ""))

    def test_records_that_cannot_go_on_after_a_replay_are_reported(self):
        run = self.simulate(LOOP, SIM_FAIL="cuptiActivityEnable", SIM_FAIL_AFTER=2)
        self.assertEqual(run.stderr.count("later launches have no times"), 1)
        self.assert_cells(run.row(), launches=30, flops=N)

    def test_records_that_are_lost_in_silence_are_reported(self):
        run = self.simulate(
            f"""{ADD}; repeat 100; launch add; end; new-graph; node add; node add; instantiate
            repeat 7; launch-graph; end; sync; tick""",
            ROOF_MODE="time",
            ROOF_ORIGINS="off",
            SIM_POOL=60,
            SIM_POOL_STUCK=1,
        )
        self.assertIn("CUPTI gave no times for 40 launches", run.stderr)
        self.assertIn("CUPTI gave no records for 7 launches of graphs", run.stderr)
        self.assert_cells(run.row(), launches=114, timed_launches=60, total_time_ns=114 * 40000)

    def test_losses_are_told_while_the_program_runs(self):
        graphs = "new-graph; node add; instantiate; repeat 7; launch-graph; end"
        run = self.simulate(
            f"""{ADD}; repeat 100; launch add; end; {graphs}; sync
            repeat 2; skip 31; tick; tick; end; abort""",
            status=None,
            ROOF_MODE="time",
            SIM_DROP_EVERY=50,
            SIM_POOL=60,
            SIM_POOL_STUCK=1,
        )
        for loss in ("dropped", "gave no times", "gave no records for 7"):
            self.assertIn(f"CUPTI {loss}", run.stderr)


if __name__ == "__main__":
    harness.main()
