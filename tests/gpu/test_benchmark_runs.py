"""How benchmarks/overhead.py runs programs, with stand-ins for all that needs a GPU."""

import os
import subprocess
import sys
import unittest

import harness
from harness import BUILD, SOURCE

sys.path.append(str(SOURCE / "benchmarks"))
from processes import Job, printed_values, run_in_turn  # noqa: E402

METERED = BUILD / "tests" / "gpu" / "metered" / "libroof.so"
SAMPLE = SOURCE / "tests" / "report" / "ncu" / "raw.csv"
PROGRAM = f"""
case $LD_PRELOAD in *libroof*) seconds=0.0043;; *) seconds=0.004;; esac
while [ "$STEP_TURNS" ] && [ "$FAILING_MODE" != turns ]; do
    echo step_seconds=$seconds
    read -r _ || exit
done
case $LD_PRELOAD in *libroof*)
    [ "$ROOF_MODE" = "$FAILING_MODE" ] && echo "out of luck" >&2 && exit 3
    LD_PRELOAD= "{BUILD}/roof" report --by row --format csv "{SAMPLE}" > roofline.csv
esac
echo warm_us=57.6 steady_launch_us=3.5 steady_step_ms=2 early_mb=100 final_mb=101
"""


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = harness.scratch_folder(self)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return str(path)


class Processes(InFolder):
    def test_only_whole_words_are_values(self):
        self.assertEqual(printed_values('a=1.5 b=x "c=2" d=-3\ne=4,5'), {"a": 1.5, "d": -3})

    def test_a_failure_or_a_hang_gives_no_time(self):
        jobs = [
            Job(self.folder / "fails", ["sh", "-c", "echo why >&2; exit 3"]),
            Job(self.folder / "hangs", ["sleep", "60"]),
        ]
        problems = [outcome.problem for outcome in run_in_turn(jobs, 2, most_seconds=1)]
        self.assertEqual(problems, ["status 3\nwhy\n", "status -9\n"])

    def test_all_import_before_the_first_has_its_turn(self):
        log = self.folder / "log"
        self.write("torch/__init__.py", f"print('import', file=open({str(log)!r}, 'a'))")
        self.write("torch/_dynamo.py", "")
        script = self.write(
            "main.py", f"import sys; print(sys.argv[1], file=open({str(log)!r}, 'a'))"
        )
        gate = [sys.executable, str(SOURCE / "benchmarks" / "programs" / "after_import.py"), script]
        variables = {"PYTHONPATH": str(self.folder)}
        jobs = [Job(self.folder / name, [*gate, name], variables, gated=True) for name in "abc"]
        for outcome in run_in_turn(jobs, 2):
            self.assertIn("started_at", outcome.values)
        self.assertEqual(log.read_text().split(), ["import", "import", "a", "b", "import", "c"])


class HeapMeter(unittest.TestCase):
    def test_it_charges_roofs_peak_and_nobody_elses(self):
        script = f"""
import ctypes
roof, libc = ctypes.CDLL({str(METERED)!r}), ctypes.CDLL(None)
others = bytearray(90_000_000)
for _ in range(3):
    block = ctypes.c_void_p()
    for size in (10_000_000, 20_000_000):
        roof.grow(ctypes.byref(block), ctypes.c_size_t(size))
    libc.free(block)
"""
        preload = f"{BUILD}/benchmarks/libheap_meter.so:{METERED}"
        result = subprocess.run(
            [sys.executable, "-c", script],
            env={**os.environ, "LD_PRELOAD": preload},
            capture_output=True,
            text=True,
            check=True,
        )
        self.assertAlmostEqual(printed_values(result.stderr)["roof_bytes"], 20.5e6, delta=0.5e6)


class Command(InFolder):
    def setUp(self):
        super().setUp()
        for name in ("vector_add", "benchmarks/empty-launches"):
            self.write(name, f"#!/bin/sh{PROGRAM}")
        self.write("bin/nvidia-smi", "#!/bin/sh\necho 'Pretend GPU, 1.2'")
        self.write("bin/ncu", f"#!/bin/sh\ncat '{SAMPLE}'")
        (self.folder / "roof").symlink_to(BUILD / "roof")
        (self.folder / "libroof.so").symlink_to(METERED)
        meter = "benchmarks/libheap_meter.so"
        (self.folder / meter).symlink_to(BUILD / meter)

    def benchmark(self, *arguments, failing="none"):
        command = [sys.executable, SOURCE / "benchmarks" / "overhead.py", "--build", self.folder]
        path = f"{self.folder}/bin:{os.environ['PATH']}"
        environment = {**os.environ, "PATH": path, "FAILING_MODE": failing}
        return subprocess.run(
            [*command, *arguments], env=environment, capture_output=True, text=True, check=False
        )

    def test_every_table_is_printed(self):
        workloads = ("--workloads", "vector_add", "vector_add_100", "empty", "libraries")
        result = self.benchmark(
            *workloads, "--parts", "cost", "steady", "accuracy", "ncu", "memory"
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        for text in (
            "# Overhead and accuracy on Pretend GPU, driver 1.2",
            "| roof, `auto` | 3 |",
            "| the whole run, n = 3 |",
            "extrapolated from 3 launches",
            "against 4.00 µs bare | +0.30 µs | at most 0.5 µs | met |",
            "launches | +1.0 MB | at most 4 MB | met |",
            "| exact | **missed** |",
            "fft-and-sparse is not built",
        ):
            self.assertIn(text, result.stdout)

    def test_a_failed_run_is_shown_and_the_rest_go_on(self):
        result = self.benchmark("--workloads", "empty", "--parts", "accuracy", failing="time")
        self.assertEqual(result.returncode, 1)
        self.assertIn("out of luck", result.stderr)
        self.assertIn("| the run `time` | failed |", result.stdout)
        self.assertIn("| roof, `every` | 1 |", result.stdout)

    def test_a_program_that_misses_its_turn_is_a_failure(self):
        result = self.benchmark("--workloads", "empty", "--parts", "steady", failing="turns")
        self.assertEqual(result.returncode, 1)
        self.assertIn("| the runs in turns | failed |", result.stdout)

    def test_without_a_gpu_it_prints_no_figure(self):
        self.write("vector_add", "#!/bin/sh\nexit 69")
        result = self.benchmark()
        self.assertEqual((result.returncode, result.stdout), (69, ""))

    def test_bad_options(self):
        for arguments in (("--rounds", "0"), ("--sample", "1"), ("--parts", "all")):
            self.assertEqual(self.benchmark(*arguments).returncode, 2)


if __name__ == "__main__":
    harness.main()
