"""The numbers in the CSV, in each mode and with each back end."""

import harness
from simulation import (
    ADD,
    ADDING,
    BACKENDS,
    COLLECTOR,
    OLD_DRIVER,
    WORK_COLUMNS,
    Case,
    N,
    column,
)


class Modes(Case):
    def test_a_single_launch_is_replayed(self):
        def check(**options):
            run = self.simulate(f"{ADD}; launch add; show", **options)
            row = run.row()
            self.assertEqual(run.stdout, "device 1\n")
            self.assertEqual(row["timed_launches"], options["ROOF_MODE"] == "auto")
            self.assert_adds(row, launches=1, source="replayed", bound="memory")
            self.assert_cells(row, flags={"cold"}, sm_clock_mhz=1500)

        self.each(check, ["auto", "replay"])

    def test_a_launch_after_a_copy_is_timed_and_replayed_too(self):
        row = self.simulate(f"{ADD}; set-flag 0; launch add").row()
        self.assert_adds(row, timed_launches=1, source="replayed")

    def test_repeated_launches_are_counted_in_place(self):
        def check(**options):
            run = self.simulate(f"{ADD}; repeat 100; launch add; end; show", **options)
            self.assertEqual(run.stdout, "device 100\n")
            self.assert_adds(run.row(), launches=100, source="counted", flags=set())
            self.assert_cells(run.row(), total_time_ns=4_000_000)

        self.each(check, ["auto", "rotate", "every"])

    def test_derived_cells(self):
        run = self.simulate(f"{ADD}; repeat 100; launch add grid=77 block=64; end")
        row = run.row()
        self.assert_cells(row, schema=1, kernel="add", symbol="add", nvtx="", rank="")
        self.assert_cells(row, grid="77x1x1", block="64x1x1", pid=run.process.pid)
        self.assert_cells(row, flops=N, dram_bytes=12 * N, gflops_per_s=250, dram_gb_per_s=3000)
        self.assert_cells(row, peak_gflops_per_s=38400, peak_dram_gb_per_s=4000, roof_percent=75)
        self.assert_cells(row, device="Simulated H100", ceilings="theoretical")
        self.assertAlmostEqual(row["intensity"], 1 / 12, 5)

    def test_rotate_and_every_never_run_a_kernel_twice(self):
        def check(**options):
            script = f"{ADD}; kernel once {ADDING}; launch once; repeat 30; launch add; end"
            run = self.simulate(script, log=True, **options)
            self.assertEqual(run.events("replayed"), [])
            self.assert_adds(run.row("add"))
            self.assert_cells(run.row("once"), flops_fp32="", dram_read_bytes=8 * N, time_ns=40000)
            self.assertLessEqual({"partial", "rare"}, run.row("once")["flags"])

        self.each(check, ["rotate", "every"])

    def test_replay_counts_each_group_once(self):
        def check(**options):
            run = self.simulate(f"{ADD}; repeat 50; launch add; end", log=True, **options)
            self.assertEqual((run.events("replayed"), run.events("counted")), (["add"], []))
            self.assert_adds(run.row(), launches=50, timed_launches=49, source="replayed")

        self.each(check, ["replay"])

    def test_time_leaves_the_counters_alone(self):
        run = self.simulate(f"{ADD}; repeat 50; launch add; end", log=True, ROOF_MODE="time")
        self.assert_timed_only(run.row(), launches=50, timed_launches=50, time_ns=40000)
        self.assertEqual([call for call in run.events("call") if "Profiler" in call], [])

    def test_counting_goes_quiet(self):
        def check(**options):
            counted = [
                self.simulate(f"{ADD}; repeat {n}; launch add; end", log=True, **options).events(
                    "counted"
                )
                for n in (100, 3000)
            ]
            self.assertLess(max(map(len, counted)), 16)

        self.each(check, ["auto", "rotate"])

    def test_twenty_kernels_launched_once_are_complete(self):
        script = [f"kernel k{i} {ADDING}; launch k{i} n={(i + 1) * N}" for i in range(20)]

        def check(**options):
            run = self.simulate([*script, "show"], **options)
            self.assertEqual(run.stdout, "device 20\n")
            for i in range(20):
                self.assert_adds(run.row(f"k{i}"), (i + 1) * N, launches=1)

        self.each(check, ["auto", "replay"])

    def test_a_training_loop_is_counted_exactly(self):
        kernels = [f"kernel k{i} {ADDING} {'bf16=512' * (i % 5 == 0)}" for i in range(30)]
        step = [f"launch k{i} n={size * N}" for i in range(30) for size in (1, 2)]

        def check(**options):
            run = self.simulate([*kernels, "repeat 100", *step, "end; show"], **options)
            self.assertEqual(run.stdout, "device 6000\n")
            self.assertEqual(column(run.rows, "launches"), [100] * 60)
            for row in run.rows:
                n, tensor = row["time_ns"] * 250, int(row["kernel"][1:]) % 5 == 0
                self.assert_work(row, flops_fp32=n, flops_tensor_bf16=512 * n * tensor)
                self.assert_cells(row, dram_bytes=12 * n)

        self.each(check)


class Launches(Case):
    def test_every_call_with_visible_arguments_is_counted(self):
        calls = ["cuLaunchKernel", "cuLaunchKernelEx", "cuLaunchCooperativeKernel"]
        ways = [f"call={call}{twin}" for call in calls for twin in ("", "_ptsz")]
        ways += [f"call={call} arguments=buffer" for call in calls[:2]]
        for driver in ({}, OLD_DRIVER):
            for way in [*ways, "handle=kernel", "stream=1"]:
                with self.subTest(way=way, old=bool(driver)):
                    launches = f"launch add {way}; launch add {way} n={2 * N}"
                    rows = self.simulate(f"{ADD}; repeat 30; {launches}; end", **driver).rows
                    self.assertEqual(len(rows), 2)
                    self.assert_adds(rows[0], 2 * N, launches=30, grid="1000x1x1")
                    self.assert_adds(rows[1], N, launches=30)

    def test_the_old_calls_are_timed(self):
        calls = ["cuLaunch", "cuLaunchGrid", "cuLaunchGridAsync"]
        for call in [*calls, "cuLaunchCooperativeKernelMultiDevice"]:
            with self.subTest(call):
                run = self.simulate(f"{ADD}; repeat 7; launch add call={call}; end; show")
                self.assertEqual(run.stdout, "device 7\n")
                self.assert_cells(run.row("add"), launches=7, time_ns=40000, block="256x1x1")

    def test_three_sizes_with_one_grid_are_three_rows(self):
        def check(**options):
            script = f"{ADD}; repeat 90; launch add n={N}+{N}i%3 offset=0+64i; end"
            for driver in ({}, OLD_DRIVER)[: 2 if options["ROOF_BACKEND"] == "session" else 1]:
                rows = self.simulate(script, **options, **driver).rows
                self.assertEqual(len(rows), 3)
                for size, row in zip((3, 2, 1), rows):
                    self.assert_adds(row, size * N, launches=30)

        self.each(check)

    def test_a_launch_that_fails_is_in_no_row(self):
        def check(**options):
            body = "try-launch add block=2000; launch add"
            run = self.simulate(f"{ADD}; repeat 30; {body}; end", **options)
            self.assertEqual(run.stdout, "launch 1\n" * 30)
            self.assert_adds(run.row(), launches=30)

        self.each(check)

    def test_a_handle_that_is_used_again_is_another_kernel(self):
        run = self.simulate(
            f"{ADD}; launch add; unload add; kernel other dfma=1 ns=0.01; launch other"
        )
        self.assert_adds(run.row("add"), launches=1)
        self.assert_work(run.row("other"), flops_fp64=2 * N)

    def test_two_kernels_of_one_name_are_two_rows(self):
        loop = "repeat 30; launch add; end"
        rows = self.simulate(f"{ADD}; {loop}; kernel add dfma=1 hadd=1 ns=0.01; {loop}").rows
        self.assert_work(rows[0], flops_fp64=2 * N, flops_fp16=2 * N)
        self.assert_adds(rows[1], launches=30)

    def test_injection_without_a_preload(self):
        run = self.simulate(f"{ADD}; launch add", LD_PRELOAD=None, CUDA_INJECTION64_PATH=COLLECTOR)
        self.assert_adds(run.row())


class KindsOfWork(Case):
    KERNELS = {
        "dadd=1 dmul=2 dfma=4": {"flops_fp64": 11 * N},
        "fadd=1 fmul=2 ffma=4": {"flops_fp32": 11 * N},
        "hadd=1 hmul=2 hfma=4": {"flops_fp16": 22 * N},
        "fp64=64": {"flops_tensor_fp64": 64 * N},
        "tf32=64": {"flops_tensor_tf32": 64 * N},
        "fp16=64": {"flops_tensor_fp16": 64 * N},
        "bf16=64 fadd=1": {"flops_tensor_bf16": 64 * N, "flops_fp32": N},
        "fp8=64 bf16=8": {"flops_tensor_fp8": 64 * N, "flops_tensor_bf16": 8 * N},
        "int8=64": {"ops_tensor_int8": 64 * N},
        "l2=8": {},
    }

    def check_kernels(self, kernels, **options):
        script = [f"kernel k{i} {work} read=1 ns=0.01" for i, work in enumerate(kernels)]
        script += ["repeat 60", *(f"launch k{i}" for i in range(len(kernels))), "end"]
        run = self.simulate(script, **options)
        for i, work in enumerate(kernels.values()):
            self.assert_work(run.row(f"k{i}"), **work)
            flops = sum(count for name, count in work.items() if name.startswith("flops"))
            self.assert_cells(run.row(f"k{i}"), flops=flops, time_ns=100000)

    def test_each_precision_and_tensor_type(self):
        self.each(lambda **options: self.check_kernels(self.KERNELS, **options))

    def test_a_tensor_type_that_takes_two_passes(self):
        kernels = {f"fp64={size}": {"flops_tensor_fp64": size * N} for size in (64, 128, 256)}
        self.each(lambda **options: self.check_kernels(kernels, SIM_CHIPS="GA100", **options))

    def test_blackwell(self):
        kernels = {"ffma2=3": {"flops_fp32": 12 * N}, "fp4=64": {"flops_tensor_fp4": 64 * N}}
        self.each(lambda **options: self.check_kernels(kernels, SIM_CHIPS="GB202", **options))

    def test_bound_and_flags(self):
        run = self.simulate(
            """kernel compute ffma=192 read=1 l2=1 ns=0.0125; kernel idle fadd=1 read=1 ns=1
            kernel cached read=0.1 l2=8 ns=0.001; kernel brief fadd=1 read=1 ns=0.0004
            kernel above read=8 ns=0.001
            repeat 30; launch compute; launch idle; launch cached
            launch brief; launch above; end"""
        )
        self.assert_cells(run.row("compute"), bound="compute", roof_percent=80, intensity=384)
        self.assert_cells(run.row("idle"), bound="latency", flags=set())
        self.assertIn("cached", run.row("cached")["flags"])
        self.assertIn("short", run.row("brief")["flags"])
        self.assertIn("above-roof", run.row("above")["flags"])
        self.assert_cells(run.row("above"), roof_percent=200, flops=0)


class Chips(Case):
    def test_without_dram_counters(self):
        for backend in BACKENDS:
            script = f"{ADD}; repeat 30; launch add; end"
            run = self.simulate(script, SIM_CHIPS="GA10B", ROOF_BACKEND=backend, ROOF_QUIET=1)
            self.assert_cells(run.row(), flops=N, l2_bytes=13 * N, dram_bytes="", intensity="")
            self.assertEqual(run.row()["flags"], {"partial", "no-counter"})
            self.assertEqual(len(run.messages), 1)
            self.assertIn("Simulated Orin has no DRAM counters", run.stderr)

    def test_without_tensor_counters(self):
        for backend in BACKENDS:
            script = f"{ADD}; kernel mma fp16=64 read=1 ns=0.01; launch add; launch mma"
            run = self.simulate(script, SIM_CHIPS="TU116", ROOF_BACKEND=backend, ROOF_QUIET=1)
            self.assert_adds(run.row("add"))
            self.assert_cells(run.row("mma"), **dict.fromkeys(WORK_COLUMNS[3:], ""), dram_bytes=N)
            self.assertLessEqual({"partial", "no-counter"}, run.row("mma")["flags"])
            self.assertEqual(len(run.messages), 1)
            self.assertIn("has no tensor counters", run.stderr)

    def test_a_throttled_clock(self):
        run = self.simulate(f"{ADD}; launch add", ROOF_MODE="time", SIM_THROTTLED_MHZ=900)
        self.assert_cells(run.row(), sm_clock_mhz=900, flags={"throttled"})

    def test_no_clock_without_nvml(self):
        run = self.simulate(f"{ADD}; launch add", ROOF_MODE="time", SIM_FAIL="nvmlInit_v2")
        self.assert_cells(run.row(), sm_clock_mhz="", flags=set())


class Budgets(Case):
    ONE_SHOTS = [f"kernel k{i} {ADDING}; launch k{i}" for i in range(10)]

    def test_replays_stop_at_their_budget(self):
        run = self.simulate(self.ONE_SHOTS, log=True, SIM_REPLAY_SECONDS=2, ROOF_REPLAY_BUDGET=5)
        self.assertEqual(run.events("replayed"), ["k0", "k1", "k2"])
        self.assert_adds(run.row("k2"))
        self.assertLessEqual({"budget", "partial"}, run.row("k3")["flags"])
        self.assertRegex(run.stderr, "7 incomplete rows .* a higher ROOF_REPLAY_BUDGET")

    def test_a_budget_of_zero_replays_nothing(self):
        run = self.simulate(self.ONE_SHOTS, log=True, ROOF_REPLAY_BUDGET=0)
        self.assertEqual(run.events("replayed"), [])

    def test_replay_mode_has_no_budget(self):
        run = self.simulate(self.ONE_SHOTS, log=True, SIM_REPLAY_SECONDS=2, ROOF_MODE="replay")
        self.assertEqual(len(run.events("replayed")), 10)

    def test_counting_stops_at_its_budget_and_goes_on_as_the_run_does(self):
        script = [*self.ONE_SHOTS, f"skip 1000; {ADD}; launch add"]
        run = self.simulate(script, log=True, SIM_COUNT_SECONDS=3, ROOF_MODE="rotate")
        self.assertEqual(run.events("counted"), ["k0", "k1", "k2", "k3", "add"])
        self.assert_timed_only(run.row("k9"), "budget", time_ns=40000)
        self.assertIn("a higher ROOF_COUNTING_BUDGET", run.stderr)


if __name__ == "__main__":
    harness.main()
