"""Options that choose launches and metrics, in every mode, and options that are wrong."""

import harness
from simulation import ADD, ADDING, MODES, Case, N

# The monitor, which a real delay would not pass by, gets two ticks.
WAIT = "skip 1000; tick; tick"


def loop(size):
    return f"repeat 30; launch add n={size * N}; end"


class Selection(Case):
    def check_only(self, script, size, launches=90, **chosen):
        """Of three loops of launches, only that of this size has a row."""

        def check(**options):
            run = self.simulate(f"{ADD}; {script}; show", **chosen, **options)
            self.assertEqual(run.stdout, f"device {launches}\n")
            if options["ROOF_MODE"] == "time":
                self.assert_timed_only(run.row(), launches=30, time_ns=size * 40000)
            else:
                self.assert_adds(run.row(), size * N, launches=30)

        self.each(check, MODES)

    def test_delay(self):
        self.check_only(f"{loop(1)}; {loop(2)}; {WAIT}; {loop(3)}", 3, ROOF_DELAY=1000)

    def test_launches_are_not_followed_during_a_long_delay(self):
        script = f"{ADD}; {loop(1)}; tick; tick; kernel unseen {ADDING}; launch unseen; {WAIT}"
        run = self.simulate(f"{script}; {loop(3)}", log=True, ROOF_DELAY=1000)
        self.assertNotIn("unseen", run.events("followed"))
        self.assert_adds(run.row(), 3 * N, launches=30)

    def test_duration(self):
        self.check_only(f"{loop(1)}; skip 1000; {loop(2)}; {loop(3)}", 1, ROOF_DURATION=1000)

    def test_delay_and_duration(self):
        script = f"{loop(1)}; {WAIT}; {loop(2)}; skip 500; {loop(3)}"
        self.check_only(script, 2, ROOF_DELAY=1000, ROOF_DURATION=500)

    def test_profiler_api(self):
        script = f"{loop(1)}; profiler start; {loop(2)}; profiler stop; {loop(3)}"
        self.check_only(script, 2, ROOF_PROFILER_API=1)
        self.assertEqual(len(self.simulate(f"{ADD}; {script}").rows), 3)

    def test_nothing_is_recorded_outside_the_period(self):
        outside = "repeat 20; set-flag 0; launch other; end"
        inside = "repeat 7; set-flag 0; launch add; end"
        ways = {
            f"{WAIT}; {inside}; skip 10": {"ROOF_DELAY": 1000, "ROOF_DURATION": 10},
            f"profiler start; {inside}; profiler stop": {"ROOF_PROFILER_API": 1},
        }
        for period, options in ways.items():
            script = f"{ADD}; kernel other {ADDING}; {outside}; {period}; {outside}"
            run = self.simulate(script, log=True, ROOF_MODE="time", **options)
            self.assertEqual(len(run.events("recorded")), 14)
            self.assert_cells(run.row(), launches=7, run_copy_ns=7 * 3000)

    def test_nvtx(self):
        script = f"{loop(1)}; push step; push inner; {loop(2)}; pop; pop; push other; {loop(3)}"
        self.check_only(script, 2, ROOF_NVTX="^step$")
        self.check_only(script, 2, ROOF_NVTX="step/inner")

    def test_kernels_and_exclude(self):
        others = f"kernel adder {ADDING}; kernel mul {ADDING}"
        script = f"{others}; repeat 30; launch adder; launch add; launch mul; end"
        self.check_only(script, 1, ROOF_KERNELS="^add$")
        self.check_only(script, 1, ROOF_EXCLUDE="er$|mul")
        self.check_only(script, 1, ROOF_KERNELS="add", ROOF_EXCLUDE="adder")

    def test_patterns_match_the_readable_name(self):
        symbol = "_ZN2ns4gemmIfEEvPT_"
        run = self.simulate(f"kernel {symbol} {ADDING}; launch {symbol}", ROOF_KERNELS="^ns::gemm<")
        self.assert_cells(run.row(), kernel="ns::gemm<float>", symbol=symbol)

    def test_kernels_that_are_left_out_are_not_counted(self):
        script = f"{ADD}; kernel mul {ADDING}; repeat 30; launch mul; launch add; end"
        run = self.simulate(script, log=True, ROOF_KERNELS="add", ROOF_MODE="every")
        self.assertEqual(set(run.events("counted")), {"add"})

    def test_filters_that_nothing_passes(self):
        run = self.simulate(f"{ADD}; launch add", ROOF_KERNELS="absent")
        self.assertEqual(run.rows, [])
        self.assertIn("no launch passed the filters", run.messages)

    def test_filters_apply_to_graphs(self):
        def check(**options):
            run = self.simulate(
                f"""{ADD}; kernel mul {ADDING}; new-graph; node add; node mul; instantiate
                launch-graph; profiler start; repeat 9; launch-graph; end; profiler stop
                launch-graph""",
                ROOF_KERNELS="add",
                ROOF_PROFILER_API=1,
                **options,
            )
            self.assert_cells(run.row(), kernel="add", launches=9, time_ns=40000)

        self.each(check, MODES)


class Metrics(Case):
    def test_each_is_a_column(self):
        patched = "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum"
        names = f"smsp__inst_executed,lts__t_bytes.sum,{patched}"

        def check(**options):
            row = self.simulate(f"{ADD}; {loop(1)}", ROOF_METRICS=names, **options).row()
            self.assert_adds(row, smsp__inst_executed=3 * N, **{"lts__t_bytes.sum": 13 * N})
            self.assertEqual(row[patched], N)

        self.each(check)

    def test_one_that_the_chip_lacks_is_named_and_empty(self):
        def check(**options):
            run = self.simulate(f"{ADD}; {loop(1)}", ROOF_METRICS="nope", ROOF_QUIET=1, **options)
            self.assert_adds(run.row(), nope="")
            self.assertEqual(len(run.messages), 1)
            self.assertIn("has no metric nope", run.stderr)

        self.each(check)

    def test_time_mode_leaves_them_empty(self):
        run = self.simulate(f"{ADD}; launch add", ROOF_METRICS="lts__t_bytes", ROOF_MODE="time")
        self.assert_timed_only(run.row(), lts__t_bytes="", time_ns=40000)


class BadValues(Case):
    BAD = {
        "ROOF_MODE": "fast",
        "ROOF_BACKEND": "both",
        "ROOF_DELAY": "-1",
        "ROOF_DURATION": "1,5",
        "ROOF_REPLAY_BUDGET": "nan",
        "ROOF_COUNTING_BUDGET": "5%",
        "ROOF_KERNELS": "(",
        "ROOF_EXCLUDE": "[",
        "ROOF_NVTX": "a{2,1}",
        "ROOF_METRICS": "a;b",
        "ROOF_OUTPUT": "%z.csv",
        "ROOF_QUIET": "maybe",
        "ROOF_CUPTI": "x" * 100_000,
    }
    SCRIPT = f"{ADD}; push a; region b; declare 1 1; launch add; end; pop; show; exit 3"

    def test_the_program_runs_without_roof(self):
        for variable, value in self.BAD.items():
            with self.subTest(variable):
                run = self.simulate(self.SCRIPT, 3, **{variable: value})
                self.assertEqual((run.stdout, run.files), ("device 1\n", []))
                self.assertEqual(len(run.messages), 1)
                self.assertRegex(
                    run.messages[0], rf"^{variable} \(--[a-z-]+\) takes .* without roof"
                )

    def test_the_program_stops_if_counters_are_required(self):
        for options in ({"ROOF_DELAY": "soon"}, {"ROOF_MODE": "time"}):
            run = self.simulate(self.SCRIPT, 2, ROOF_REQUIRE_COUNTERS=1, **options)
            self.assertEqual(run.stdout, "")
            self.assertIn(next(iter(options)), run.messages[0])


if __name__ == "__main__":
    harness.main()
