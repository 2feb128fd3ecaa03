"""How the collector uses twins: beside the counters, and without them."""

import harness
from simulation import ADD, ADDING, BACKENDS, WITH_TWINS, Case, N, column, is_complete

LOOP = f"{ADD}; repeat 30; launch add; end; show"
WAITER = f"kernel waiter {ADDING} waits polls; kernel setter {ADDING} signals"
SOFTWARE = {"ROOF_SOURCE": "software"}
REFUSED = {"SIM_FAIL": "cuptiProfilerBeginSession cuptiRangeProfilerEnable", "SIM_ERROR": 35}


class TwinCase(Case):
    def twinned(self, script, status=0, **options):
        return self.simulate(script, status, log=True, **WITH_TWINS, **options)

    def assert_footprint(self, row, n=N, **cells):
        self.assert_work(row, flops_fp32=n)
        self.assert_cells(row, footprint_bytes=12 * n, dram_bytes=12 * n, l2_bytes="", l1_bytes="")
        self.assert_cells(row, source="instrumented", **cells)
        self.assertIn("footprint", row["flags"])


class WithCounters(TwinCase):
    def test_one_launch_gives_a_whole_row_with_the_kernels_own_time(self):
        for backend in BACKENDS:
            run = self.twinned(f"{ADD}; launch add; show", ROOF_BACKEND=backend)
            self.assertEqual((run.stdout, run.events("replayed")), ("device 1\n", []))
            self.assert_adds(run.row(), source="counted", flags={"cold"}, footprint_bytes="")

    def test_a_launch_that_cannot_be_repeated_is_whole_too_and_admits_to_its_time(self):
        ways = [("allocate 78; launch add", "device", "auto"), ("launch add", "device", "rotate")]
        for launch, memory, mode in [*ways, ("launch add memory=pinned", "pinned", "auto")]:
            run = self.twinned(f"{ADD}; {launch}; show memory={memory}", ROOF_MODE=mode)
            self.assertEqual(run.stdout, f"{memory} 1\n")
            self.assert_cells(run.row(), flops=N, dram_bytes=12 * N, time_ns=44000)
            self.assertEqual(run.row()["flags"], {"cold", "twin-time"})

    def test_later_launches_give_the_times_and_warm_traffic(self):
        run = self.twinned(LOOP, ROOF_MODE="rotate")
        self.assert_adds(run.row(), launches=30, total_time_ns=30 * 40000, flags=set())

    def test_a_twin_is_not_timed_by_launches_with_other_arguments(self):
        script = f"{ADD}; repeat 20; launch add; end; tick; launch add n={N * 3 // 2}; launch add"
        _, row = self.twinned(script, ROOF_MODE="rotate").rows
        self.assert_cells(row, flops=1.5 * N, time_ns=66000)
        self.assertIn("twin-time", row["flags"])

    def test_only_a_kernel_without_a_twin_gets_patched_code(self):
        kernels = f"kernel mma {ADDING} bf16=64; kernel odd {ADDING} bf16=64 strange"
        run = self.twinned(f"{kernels}; repeat 30; launch mma; launch odd; end", ROOF_VERBOSE=1)
        for row in run.rows:
            self.assert_work(row, flops_fp32=N, flops_tensor_bf16=64 * N)
        self.assertIn("odd has no twin: it has an unknown instruction", run.stderr)
        self.assertEqual((set(run.events("twin")), run.events("replayed")), ({"mma"}, ["odd"]))
        self.assertNotIn("patched code for mma", run.stderr)

    def test_a_few_launches_with_a_twins_time_do_not_flag_their_row(self):
        script = f"{ADD}; repeat 100; launch add; end; launch add tag=1"
        rows = self.twinned(script, ROOF_MODE="rotate").rows
        self.assertEqual(rows[0]["flags"], set())

    def test_a_new_kernel_gets_the_counters_back_at_once(self):
        loop = [f"kernel k{i} {ADDING}; " for i in range(6)] + [
            "repeat 20",
            *(f"launch k{i}" for i in range(5)),
            "end",
        ]
        run = self.twinned([*loop, "skip 1; skip 10; launch k5"], SIM_TIME="modelled")
        self.assert_cells(run.row("k5"), flops=N, dram_read_bytes=8 * N)

    def test_none_is_launched_during_a_capture(self):
        capture = f"capture stream=1; launch add stream=1; launch add n={2 * N} stream=2; end"
        run = self.twinned(f"{ADD}; launch add from=library; {capture}", **SOFTWARE)
        self.assertEqual(run.events("twin"), ["add"])

    def test_they_are_not_used_unasked(self):
        unasked = [{"ROOF_MODE": mode} for mode in ("replay", "every", "time")]
        for options in [*unasked, {"ROOF_SOURCE": "counters"}, {"SIM_CHIPS": "GA100"}]:
            self.assertEqual(self.twinned(LOOP, **options).events("twin"), [], options)

    def test_a_driver_that_would_launch_the_kernel_itself(self):
        loop = f"{ADD}; repeat 30; launch add; skip 0.1; end; show"
        run = self.twinned(loop, SIM_PARAMETERS="copied", SIM_TIME="modelled", ROOF_MODE="rotate")
        self.assertEqual((run.stdout, run.events("twin")), ("device 30\n", []))
        self.assert_cells(run.row(), flops=N, source="counted")

    def test_each_way_to_launch(self):
        calls = ["cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel"]
        for way in ["handle=kernel", *(f"call={c}{end}" for c in calls for end in ("", "_ptsz"))]:
            run = self.twinned(f"{ADD}; launch add {way}", ROOF_MODE="rotate")
            self.assertEqual((run.row()["flops"], run.events("twin")), (N, ["add"]))

    def test_a_launch_that_fails_gives_no_count(self):
        run = self.twinned(
            f"{ADD}; repeat 5; try-launch add block=2000; end; launch add", ROOF_MODE="rotate"
        )
        self.assert_cells(run.row(), launches=1, flops=N)

    def test_a_second_process_gets_a_whole_row_while_the_first_has_the_counters(self):
        holder = self.start(f"{LOOP}; await", SIM_TIME="modelled", **WITH_TWINS).until_ready()
        row = self.twinned(LOOP).row()
        self.assert_footprint(row)
        holder.resume().finish()

    def test_a_late_burst_is_counted_although_the_host_runs_ahead_of_its_durations(self):
        names = [f"k{i}" for i in range(60)]
        script = [f"kernel {name} {ADDING}" for name in [*names, "add"]]
        script += ["repeat 20", *(f"launch {name}" for name in names), "sync; skip 0.01; end"]
        script += ["allocate 20; repeat 8; skip 1; end", f"repeat 60; launch add n={5 * N}; end"]
        self.assert_adds(self.twinned(script, SIM_TIME="modelled").row("add"), 5 * N)


class Waiting(TwinCase):
    ROUNDS = (
        "repeat 20; set-flag 0; launch waiter stream=1; launch setter stream=2; sync; end; show"
    )

    def test_kernels_that_wait_for_each_other_get_their_flops(self):
        for options in ({}, SOFTWARE):
            run = self.twinned(f"{WAITER}; {self.ROUNDS}", **options)
            self.assertEqual((run.stdout, run.events("counted")), ("device 40\n", []))
            self.assert_footprint(run.row("waiter"), launches=20)
            self.assert_work(run.row("setter"), flops_fp32=N)

    def test_not_if_their_twins_might_not_fit_on_the_gpu_together(self):
        run = self.twinned(f"{WAITER}; {self.ROUNDS}", SIM_TWINS="larger")
        self.assertNotIn("waiter", run.events("twin"))

    def test_collectives_are_left_alone(self):
        name = "ncclDevKernel_AllReduce"
        run = self.twinned(f"kernel {name} {ADDING}; repeat 9; launch {name}; end", **SOFTWARE)
        self.assert_timed_only(run.row(), "waits")


class WithoutCounters(TwinCase):
    def test_a_single_launch(self):
        for options in (SOFTWARE, REFUSED):
            run = self.twinned(f"{ADD}; launch add; show", **options)
            self.assertEqual(run.stdout, "device 1\n")
            self.assert_footprint(run.row(), time_ns=40000, bound="memory", flags={"footprint"})

    def test_data_that_stays_in_l2_is_not_above_the_roof(self):
        row = self.twinned("kernel cached read=8 ns=0.001; launch cached", **SOFTWARE).row()
        self.assert_cells(row, roof_percent=200, flags={"footprint"})

    def test_another_chip_gets_twins_only_after_its_check(self):
        run = self.twinned(LOOP, SIM_CHIPS="GA100", **SOFTWARE)
        self.assertEqual((run.stdout, run.events("twin")), ("device 30\n", []))
        self.assertEqual(len([line for line in run.messages if "twins are not used" in line]), 1)
        self.assert_timed_only(run.row(), "no-twin", launches=30)

    def test_software_makes_no_profiler_call(self):
        for mode in ("auto", "rotate", "replay", "every"):
            run = self.twinned(LOOP, ROOF_MODE=mode, **SOFTWARE)
            self.assertEqual([call for call in run.events("call") if "Profiler" in call], [])
            self.assert_footprint(run.row(), launches=30, time_ns=40000)
            self.assertLess(len(run.events("twin")), 5)

    def test_a_refusal_is_explained_with_what_counters_would_add(self):
        run = self.twinned(LOOP, **REFUSED)
        self.assertEqual(run.stderr.count("no counters ("), 1)
        self.assertEqual(run.stderr.count("Counters would add the real DRAM"), 1)
        self.assertIn("complete counts for 100.0% of GPU time", run.stderr)

    def test_required_counters_are_still_the_hardware(self):
        self.twinned(LOOP, 77, ROOF_REQUIRE_COUNTERS=1, **REFUSED)
        self.assert_timed_only(
            self.twinned(LOOP, ROOF_SOURCE="counters", **REFUSED).row(), "refused"
        )

    def test_a_checkpoint_that_is_refused_costs_only_the_time(self):
        run = self.twinned(
            f"{ADD}; launch add", SIM_FAIL="cuptiCheckpointSave", ROOF_QUIET=1, **SOFTWARE
        )
        self.assert_footprint(run.row(), flags={"footprint", "twin-time", "cold"})
        self.assertEqual(run.stderr, "")

    def test_what_a_twin_cannot_count_is_empty_and_says_why(self):
        kinds = ("strange", "textures", "prints")
        script = [
            f"kernel {kind} {ADDING} {kind}; repeat 40; launch {kind}; skip 0.05; end"
            for kind in kinds
        ]
        run = self.twinned(script, SIM_TIME="modelled", **SOFTWARE)
        self.assertEqual(run.stdout, "prints\n" * 40)
        cells = [(run.row(kind)["flops"], run.row(kind)["dram_bytes"]) for kind in kinds]
        self.assertEqual(cells, [("", ""), (N, ""), ("", 12 * N)])
        self.assertTrue(all("no-twin" in row["flags"] for row in run.rows))
        self.assertLess(len(run.events("twin")), 12)

    def test_a_graph_without_a_warm_up(self):
        graph = f"new-graph; node add; node add n={2 * N}; instantiate"
        run = self.twinned(f"{ADD}; {graph}; repeat 20; launch-graph; end; show", **SOFTWARE)
        self.assertEqual(run.stdout, "device 40\n")
        for row, size in zip(run.rows, (2, 1)):
            self.assert_footprint(row, size * N, launches=20, time_ns=size * 40000)

    def test_twins_make_room_for_others(self):
        script = [f"kernel k{i} {ADDING}; launch k{i}" for i in range(10)]
        rows = self.twinned(script, SIM_MOST_TWINS=3, **SOFTWARE).rows
        self.assertEqual([is_complete(row) for row in rows], [True] * 10)

    def test_a_twin_does_not_outlive_its_module_or_its_context(self):
        for ending in ("unload add", "reset"):
            script = f"{ADD}; launch add; {ending}; {ADD}; repeat 9; launch add n={2 * N}; end"
            self.assertEqual(column(self.twinned(script, **SOFTWARE).rows, "flops"), [N, 2 * N])

    def test_threads(self):
        script = (
            f"{ADD}; launch add; threads 8; repeat 200; launch add n={N}+{N}i%4 stream=1; end; end"
        )
        rows = self.twinned(script, **SOFTWARE).rows
        self.assertEqual(column(rows, "flops"), [N, 2 * N, 3 * N, 4 * N])


if __name__ == "__main__":
    harness.main()
