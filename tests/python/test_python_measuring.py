"""roof.profile() and roof.measure() in a Python program, on the simulated device."""

import os
import sys
import textwrap
import unittest
from pathlib import Path

import harness
import roof
from simulation import (
    COLLECTOR,
    OLD_DRIVER,
    ROOF,
    SANITIZED,
    WITH_TWINS,
    Case,
    N,
    is_complete,
    read_rows,
)

PACKAGES = Path(roof.__file__).absolute().parent.parent
START = """
import os, signal, subprocess, sys, threading, time
import roof
from simulated_cuda import *

def error_of(function):
    try:
        function()
    except (roof.Error, TypeError, ValueError) as error:
        print(type(error).__name__, error, flush=True)

def block(name, *calls):
    with roof.profile() as run:
        for call in calls:
            call()
    run.save(name)
"""


@unittest.skipIf(SANITIZED, "Python has no sanitizer")
class Python(Case):
    def python(self, script, under=(), twins=False, **variables):
        """With `twins`, the package lies beside the collector that has simulated twins."""
        packages = PACKAGES
        if twins:
            packages = self.new_folder()
            (packages / "libexec/roof").mkdir(parents=True)
            (packages / "libexec/roof/libroof.so").symlink_to(WITH_TWINS["LD_PRELOAD"])
            for name in "roof", "bin":
                (packages / name).symlink_to(PACKAGES / name)
        command = [*under, sys.executable, "-B", "-c", START + textwrap.dedent(script)]
        path = os.pathsep.join(map(str, [packages, Path(__file__).absolute().parent]))
        return self.launch(command, PYTHONPATH=path, **variables)

    def quiet(self, script, **options):
        run = self.python(script, **options).finish()
        self.assertEqual(run.stderr, "")
        return run

    def saved(self, run, name="a"):
        return read_rows(run.folder / name)

    def launches(self, run, name="a"):
        return {(row["kernel"], row["nvtx"]): row["launches"] for row in self.saved(run, name)}


class Blocks(Python):
    SEVERAL = """
        roof.start()
        add, other = kernel("add"), kernel("other")
        for index, name in enumerate("abc"):
            other(times=7)
            add(times=5)
            block(name, lambda: add(times=30 + index))
        other()
        """

    def check_several(self, run):
        for index, name in enumerate("abc"):
            (row,) = self.saved(run, name)
            self.assert_adds(row, kernel="add", launches=30 + index, nvtx="")

    def test_each_has_exactly_its_own_launches(self):
        for options in {}, OLD_DRIVER, {"ROOF_DELAY": 50, "ROOF_PROFILER_API": 1}:
            run = self.quiet(self.SEVERAL, **options)
            self.check_several(run)
            self.assertEqual(run.files, ["a", "b", "c"])
            self.assertGreaterEqual(self.saved(run)[0]["run_wall_ns"], N // 250)

    def test_under_roof_run_the_run_stays_whole(self):
        ways = [{"under": (ROOF, "run", "-q", "--")}, {"CUDA_INJECTION64_PATH": COLLECTOR}]
        for way in ways:
            run = self.python(self.SEVERAL, **way).finish()
            self.check_several(run)
            self.assertEqual(sum(row["launches"] for row in run.rows), 3 * 12 + 93 + 1)
            self.assert_cells(self.saved(run)[0], run_wall_ns="")

    def test_under_roof_run_a_block_past_the_limit_of_ranges_says_so(self):
        script = """
            for number in range(1024):
                with roof.region(chr(0x4E00 + number)):
                    pass
            block("a", kernel("add"))
            """
        run = self.python(script, LD_PRELOAD=COLLECTOR).finish()
        self.assertIn("ResultWarning: launches may be missing", run.stderr)

    def test_under_roof_run_a_child_that_is_forked_after_start_is_collected(self):
        script = "roof.start(); os.wait() if os.fork() else kernel('add')(times=30)"
        self.assert_adds(self.python(script, LD_PRELOAD=COLLECTOR).finish().row(), launches=30)

    def test_in_standby_a_block_and_a_capture_take_turns(self):
        script = f"""
            roof.start()
            capture = [{str(ROOF)!r}, "capture", str(os.getpid()), "--duration=0.1"]
            def ask():
                print(subprocess.run(capture, capture_output=True, text=True).stderr)
            block("a", ask, lambda: kernel("add")(times=30))
            """
        run = self.quiet(script, LD_PRELOAD=COLLECTOR, ROOF_STANDBY=1)
        self.assertIn("is being captured already", run.stdout)
        self.assert_adds(*self.saved(run), launches=30)

    def test_cuda_may_start_inside(self):
        run = self.quiet("block('a', lambda: kernel('add')())")
        self.assert_cells(*self.saved(run), launches=1, flops=N, dram_read_bytes=8 * N)

    def test_outside_no_launch_is_followed(self):
        script = """
            block("a", lambda: kernel("add")(times=30))
            kernel("after")(times=30)
            """
        run = self.quiet(script, log=True)
        self.assertEqual({*run.events("followed"), *run.events("recorded")} - {"WaitNs"}, {"add"})

    def test_a_small_block_after_a_large_one_gets_counts(self):
        script = """
            roof.start()
            large = [kernel(f"k{i}", "fadd=1 read=8 ns=0.1") for i in range(60)]
            block("a", *large * 12)
            block("b", kernel("add"))
            """
        self.assertTrue(is_complete(*self.saved(self.quiet(script), "b")))

    def test_the_same_block_again_is_not_counted_again(self):
        script = """
            roof.start()
            add = kernel("add")
            for _ in range(40):
                with roof.profile():
                    add(times=4)
                print(open(os.environ["SIM_LOG"]).read().count("counted add"))
            """
        counted = self.quiet(script, log=True, twins=True).stdout.split()
        self.assertEqual(counted[3], counted[-1])

    def test_threads_regions_graphs_and_declared_work(self):
        script = """
            roof.start()
            add, replay = kernel("add"), graph(kernel("node"))
            def work():
                with roof.region("mine"):
                    roof.declare_work(5, 6)
                    add()
            work()
            replay()
            thread = threading.Thread(target=lambda: (init(), add(times=20)))
            block("a", thread.start, thread.join, work, *[replay] * 20)
            """
        run = self.quiet(script)
        self.assertEqual(
            self.launches(run), {("add", ""): 20, ("add", "mine"): 1, ("node", ""): 20}
        )
        self.assertTrue(all(map(is_complete, self.saved(run))))
        self.assertEqual({row["useful_flops"] for row in self.saved(run)}, {"", 5})

    def test_an_exception_keeps_the_rows_and_the_next_block_works(self):
        script = """
            roof.start()
            add = kernel("add")
            signal.signal(2, signal.default_int_handler)  # A shell's background job ignores it.
            for name, fail in ("a", lambda: 1 / 0), ("b", lambda: signal.raise_signal(2)):
                try:
                    with roof.profile() as run:
                        add(times=3)
                        fail()
                except (ZeroDivisionError, KeyboardInterrupt) as error:
                    print(type(error).__name__)
                run.save(name)
            block("c", add)
            """
        run = self.quiet(script)
        self.assertEqual(run.stdout, "ZeroDivisionError\nKeyboardInterrupt\n")
        for name, launches in ("a", 3), ("b", 3), ("c", 1):
            self.assertEqual(self.launches(run, name), {("add", ""): launches})

    def test_a_kernel_that_outlasts_the_block_does_not_hang_it(self):
        script = """
            roof._measuring._PATIENCE = 0.1
            roof.start()
            waiter = kernel("waiter", "waits polls ns=1")
            signaller = kernel("signaller", "signals ns=1")
            block("a", lambda: waiter(n=10, stream=new_stream()))
            signaller(n=10, stream=new_stream())
            sync()
            """
        run = self.python(script).finish()
        self.assertIn("ResultWarning: the GPU was still at work after 0.1 s", run.stderr)
        self.assert_cells(*self.saved(run), kernel="waiter", launches=1, time_ns="")

    def test_misuse_is_refused_and_the_block_goes_on(self):
        script = """
            with roof.profile() as run:
                for wrong in run.report, roof.stop, lambda: block("b"), lambda: roof.measure(print):
                    error_of(wrong)
                kernel("add")(times=2)
            run.save("a")
            """
        run = self.quiet(script)
        self.assertRegex(run.stdout, r"^Error .*block has ended\n(Error .*one at a time\n){3}$")
        self.assertEqual(self.launches(run), {("add", ""): 2})

    def test_an_empty_block_says_so_at_the_users_line(self):
        run = self.python("with roof.profile() as run: pass\nprint(run)").finish()
        self.assertRegex(run.stderr, r"^<string>:\d+: ResultWarning: no kernel was launched")


class Measuring(Python):
    def test_until_the_rows_are_complete(self):
        script = """
            calls = []
            def step(kernels=[]):
                kernels[:] = kernels or [kernel("add"), kernel("tuning")]
                kernels[0 if calls else 1]()
                calls.append(1)
            roof.measure(step).save("a")
            print(len(calls) - 1)
            """
        for options in {}, OLD_DRIVER, {"under": (ROOF, "run", "-q", "--")}:
            run = self.quiet(script, **options)
            self.assert_adds(*self.saved(run), launches=int(run.stdout), run_wall_ns="")
            self.assertLess(int(run.stdout), 130)

    def test_a_sweep_names_each_size_however_many_there_are(self):
        script = """
            roof.start()
            add, fill = kernel("add"), kernel("fill")
            def prepare(n):
                fill(n)
                return lambda: add(n)
            roof.measure(prepare, sizes=(N + 1000 * i for i in range(70))).save("a")
            """
        rows = self.saved(self.quiet(script, twins=True, ROOF_SOURCE="software"))
        self.assertEqual(sorted(row["nvtx"] for row in rows), [N + 1000 * i for i in range(70)])
        for row in rows:
            self.assert_cells(row, kernel="add", source="instrumented", flops=row["nvtx"])

    def test_it_ends_early_where_no_counts_can_come(self):
        script = "roof.start(); roof.measure(kernel('%s'), seconds=1000).save('a')"
        self.assert_timed_only(*self.saved(self.quiet(script % "add", ROOF_MODE="time")))
        self.assert_timed_only(*self.saved(self.quiet(script % "ncclAllReduce")), "waits")

    def test_one_stray_slow_launch_does_not_keep_it_going(self):
        script = """
            roof.start()
            add, calls = kernel("add"), iter(range(10**9))
            def step():
                slowdown = 9 if next(calls) == 2 else 1
                cuda.sim_dictate_work(c_uint64(N), c_uint64(slowdown * N // 250))
                add()
            roof.measure(step, seconds=5).save("a")
            """
        rows = self.saved(self.quiet(script, twins=True, ROOF_SOURCE="software"))
        self.assertEqual(sorted(map(is_complete, rows)), [False, True])

    def test_the_time_limit(self):
        script = """
            roof.start()
            add = kernel("add")
            slow = lambda n: lambda: (add(n), time.sleep(0.02))
            roof.measure(slow, sizes=[N], seconds=0.01).save("a")
            """
        run = self.python(script, ROOF_MODE="rotate").finish()
        self.assertIn(f"some rows of size {N} still lacked counts after 0.01 s", run.stderr)
        self.assert_cells(*self.saved(run), launches=1)

    def test_bad_arguments_and_exceptions(self):
        script = """
            error_of(lambda: roof.measure(None))
            error_of(lambda: roof.measure(print, seconds=float("nan")))
            error_of(lambda: roof.measure(print, sizes=[]))
            error_of(lambda: roof.measure(abs, sizes=[1]))
            add, texts = kernel("add"), iter("11x")
            error_of(lambda: roof.measure(lambda n: lambda: (add(), int(next(texts))), sizes=[7]))
            block("a", add)
            """
        run = self.quiet(script)
        kinds = [line.split()[0] for line in run.stdout.splitlines()]
        self.assertEqual(
            kinds, ["TypeError", "ValueError", "ValueError", "TypeError", "ValueError"]
        )
        self.assertEqual(self.launches(run), {("add", ""): 1})


class Starting(Python):
    LATE = """
        old = kernel("old")
        old()
        replay, new = graph(kernel("node")), kernel("new")
        block("a", *[old, new] * 60)
        block("b", *[replay] * 5)
        """

    def test_late_the_counters_still_count_but_nothing_is_replayed(self):
        run = self.python(self.LATE, log=True).finish()
        self.assertEqual(self.launches(run), {("old", ""): 60, ("new", ""): 60})
        for row in self.saved(run):
            self.assert_cells(row, flops_fp32=N, dram_bytes=12 * N)
        self.assertIn("Of 2 rows, 1 may overstate fp16 FLOPs.", run.stderr)
        self.assertEqual(run.events("replayed"), [])
        self.assert_timed_only(*self.saved(run, "b"), launches=5, time_ns=N // 250)
        self.assertIn("Of 1 rows, 1 lack counts. In a new process, call roof.start()", run.stderr)

    def test_without_counters_only_start_gives_every_kernel_a_twin(self):
        script = "old = kernel('old'); old(); block('a', lambda: old(times=9))"
        late = self.python(script, ROOF_SOURCE="software").finish()
        self.assertIn("1 lack counts", late.stderr)
        early = self.quiet(f"roof.start(); {script}", twins=True, ROOF_SOURCE="software")
        self.assert_cells(*self.saved(early), source="instrumented", flops=N)

    def test_the_import_does_nothing(self):
        script = """
            kernel("add")()
            print(other_profiler_starts(), "libroof" in open("/proc/self/maps").read(), flush=True)
            os.system("env | grep -c -e ROOF -e INJECTION")
            """
        run = self.quiet(script)
        self.assertEqual((run.stdout, run.files), ("True False\n0\n", []))

    def test_children_are_not_profiled_even_if_nvtx_loads_the_library(self):
        child = "import ctypes, os; ctypes.CDLL(os.environ['NVTX_INJECTION64_PATH'])\n"
        child += "from simulated_cuda import *; kernel('child')(times=9)"
        script = f"""
            def start_child():
                subprocess.run([sys.executable, "-B", "-c", {child!r}], check=True)
            block("a", start_child, lambda: kernel("add")())
            """
        run = self.quiet(script)
        self.assertEqual((self.launches(run), run.files), ({("add", ""): 1}, ["a"]))

    def test_a_forked_child_leaves_the_block_to_its_parent(self):
        script = """
            with roof.profile() as run:
                kernel("add")(times=4)
                child = os.fork()
            if not child:
                error_of(lambda: block("b"))
                sys.exit()
            assert os.wait()[1] == 0
            run.save("a")
            """
        run = self.python(script).finish()
        self.assertRegex(run.stdout, "^Error this process was forked")
        self.assertEqual((self.launches(run), run.files), ({("add", ""): 4}, ["a"]))

    def test_stop_makes_way_for_another_profiler(self):
        script = """
            block("a", lambda: kernel("add")(times=30))
            print(other_profiler_starts())
            roof.stop()
            block("b", lambda: kernel("later")(times=30))
            roof.stop()
            print(other_profiler_starts())
            error_of(roof.start)
            """
        run = self.quiet(script)
        self.assertRegex(run.stdout, "^False\nTrue\nError another profiler holds CUPTI")
        self.assert_adds(*self.saved(run, "b"), kernel="later", launches=30)

    def test_what_is_in_the_way_is_an_error(self):
        script = "error_of(lambda: block('a', lambda: kernel('add')(times=9))); print('goes on')"
        refused = {"SIM_FAIL": "cuptiProfilerInitialize", "SIM_ERROR": 35}
        for said, variables in (
            ("ROOF_MODE", {"ROOF_MODE": "fast"}),
            ("/nowhere", {"ROOF_CUPTI": "/nowhere/libcupti.so"}),
            ("another tool", {"CUDA_INJECTION64_PATH": "/nowhere/tool.so"}),
            ("ROOF_REQUIRE_COUNTERS", {"ROOF_REQUIRE_COUNTERS": 1, **refused}),
        ):
            run = self.python(script, **variables).finish()
            self.assertRegex(run.stdout, f"(?s)^Error .*{said}.*\ngoes on\n$")

    def test_a_wrong_variable_can_be_put_right(self):
        script = """
            error_of(roof.start)
            os.environ["ROOF_MODE"] = "time"
            block("a", lambda: kernel("add")())
            """
        self.assert_timed_only(*self.saved(self.quiet(script, ROOF_MODE="fast")))

    def test_without_a_driver(self):
        folder = self.new_folder()
        (folder / "libcuda.so.1").touch()
        command = [sys.executable, "-B", "-c", "import roof; roof.measure(print)"]
        run = self.launch(command, PYTHONPATH=PACKAGES, LD_LIBRARY_PATH=folder).finish(1)
        self.assertRegex(run.stderr, r"Error: there is no NVIDIA driver .*libcuda.*\n$")


if __name__ == "__main__":
    harness.main()
