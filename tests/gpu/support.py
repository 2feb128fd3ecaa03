"""Runs programs under the collector on a real GPU, and checks the rows that it writes."""

import atexit
import contextlib
import functools
import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

from harness import BUILD, SOURCE

sys.path.append(str(SOURCE / "benchmarks"))
import counts  # noqa: E402

LIBRARY = BUILD / "libroof.so"
CASES = BUILD / "tests" / "gpu" / "roof-gpu-cases"
EXAMPLES = SOURCE / "examples"
MODES = ("auto", "rotate", "replay", "every", "time")
# Enough launches to take every pass in place.
MANY = 100
REASONS = {
    "waits",
    "host-memory",
    "side-effects",
    "rare",
    "budget",
    "refused",
    "busy",
    "no-memory",
    "no-twin",
}
NO_PRIVILEGES = 35
# One call for each back end.
OPENING = "cuptiRangeProfilerEnable cuptiProfilerBeginSession"
SHOWN = ("nvtx", "grid", "launches", "time_ns", "flops", "dram_bytes", "source", "flags")

SCRATCH = Path(tempfile.mkdtemp(prefix="roof-gpu-tests-"))
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)


@functools.lru_cache(maxsize=None)
def has_gpu():
    if not CASES.exists():
        sys.exit(f"{CASES} is not built")
    probe = subprocess.run([CASES, "1", "plain"], capture_output=True, text=True, check=False)
    return "no GPU to run on" not in probe.stderr


@functools.lru_cache(maxsize=None)
def machine_refuses_counters():
    doctor = subprocess.run([BUILD / "roof", "doctor", "--json"], capture_output=True, check=False)
    return json.loads(doctor.stdout)["counters"] in ("denied", "unavailable")


def needs(*modules):
    missing = [name for name in modules if not importlib.util.find_spec(name)]
    return unittest.skipIf(missing, f"{' and '.join(missing)} is not installed")


def words(line):
    """The name=value words of a line."""
    return dict(word.split("=", 1) for word in line.split() if "=" in word)


class Run:
    """A program that starts at once, in a folder of its own. `preload=None` runs it bare."""

    def __init__(self, name, *command, preload=LIBRARY, **variables):
        self.name = name
        self.folder = Path(tempfile.mkdtemp(dir=SCRATCH))
        environment = {**os.environ, **{key: str(value) for key, value in variables.items()}}
        if preload:
            environment["LD_PRELOAD"] = str(preload)
        self.injected = "REFUSED_CALLS" in variables
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            errors="replace",
            start_new_session=True,
        )

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def wait_for(self, text, timeout=30):
        """Reads standard output up to a line with that text, and kills a program that hangs."""
        timer = threading.Timer(timeout, self.kill)
        timer.start()
        any(text in line for line in self.process.stdout)
        timer.cancel()

    def finish(self, timeout=30):
        try:
            self.stdout, self.stderr = self.process.communicate(timeout=timeout)
            self.status = self.process.returncode
        except subprocess.TimeoutExpired:
            # A launcher such as torchrun takes its workers down on SIGTERM.
            self.process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(3)
            self.kill()
            self.stdout, self.stderr = self.process.communicate(timeout=30)
            self.status = f"still running after {timeout} s"
        print(f"\n  [{self.name}: {time.monotonic() - self.started:.1f} s]", file=sys.stderr)
        self.keep()
        if "roof: no counters" in self.stderr and not self.injected and machine_refuses_counters():
            raise unittest.SkipTest("this machine gives no counters")
        self.files = self.read_files()
        self.rows = [row for rows in self.files.values() for row in rows]
        lines = re.findall(r"^case (\S+) (.*)$", self.stdout, re.MULTILINE)
        self.cases = {name: words(rest) for name, rest in lines}
        return self

    def read_files(self):
        return {path.name: counts.parse(path.read_text()) for path in self.folder.glob("*.csv")}

    def keep(self):
        if os.environ.get("ROOF_KEEP_RUNS"):
            folder = Path(os.environ["ROOF_KEEP_RUNS"], Path(sys.argv[0]).stem, self.name)
            shutil.copytree(self.folder, folder, dirs_exist_ok=True)
            (folder / "stdout.txt").write_text(self.stdout)
            (folder / "stderr.txt").write_text(self.stderr)

    def at(self, path):
        return [row for row in self.rows if row["nvtx"] == path]

    def under(self, path):
        return [row for row in self.rows if f"{row['nvtx']}/".startswith(f"{path}/")]

    def messages(self, pattern):
        """The lines of roof's that match."""
        return re.findall(rf"^roof: .*(?:{pattern}).*$", self.stderr, re.MULTILINE | re.IGNORECASE)

    def explain(self, rows=None):
        """Rows, the longest first, and the program's output, which is shown only once."""
        rows = sorted(self.rows if rows is None else rows, key=lambda row: -counts.gpu_time([row]))
        lines = [f"\n{self.name}, status {self.status}, {len(rows)} rows:"]
        for row in rows[:12]:
            cells = " ".join(f"{column}={row[column]}" for column in SHOWN)
            lines.append(f"  {row['kernel'][:60]}: {cells}")
        if not getattr(self, "explained", False):
            lines += ["stdout:", self.stdout[-600:], "stderr:", self.stderr[-2500:]]
        self.explained = True
        return "\n".join(lines)


@functools.lru_cache(maxsize=None)
def refusing_cupti():
    """The collector looks for CUPTI's companions beside the library that it is given."""
    folder = SCRATCH / "cupti"
    folder.mkdir()
    cupti = shutil.copy(BUILD / "tests" / "gpu" / "librefusing_cupti.so", folder)
    listing = subprocess.check_output(["ldd", cupti], text=True)
    real = re.search(r"libcupti\S* => (/\S+)", listing)
    if not real:
        raise AssertionError(f"put CUPTI's folder in LD_LIBRARY_PATH:\n{listing}")
    for pattern in ("libnvperf_*", "libcheckpoint*"):
        for library in Path(real[1]).resolve().parent.glob(pattern):
            (folder / library.name).symlink_to(library)
    return cupti


def refusing(calls=OPENING, result=NO_PRIVILEGES):
    """The variables for a run in which these calls of CUPTI's fail."""
    return {"ROOF_CUPTI": refusing_cupti(), "REFUSED_CALLS": calls, "REFUSED_RESULT": result}


def start_cases(name, repeats, *cases, **variables):
    return Run(name, CASES, repeats, *cases, **variables)


def run_cases(name, repeats, *cases, **variables):
    return start_cases(name, repeats, *cases, **variables).finish()


def run_python(name, script, *arguments, timeout=120, **variables):
    return Run(name, sys.executable, script, *arguments, **variables).finish(timeout)


def show(text):
    print(f"\n  {text}", end=" ", file=sys.stderr, flush=True)


@unittest.skipUnless(has_gpu(), "there is no GPU")
class GpuTest(unittest.TestCase):
    """Each check takes the run, and the rows to show if it fails."""

    def check(self, holds, claim, run, rows=None):
        if not holds:
            self.fail(f"expected: {claim}{run.explain(rows)}")

    def check_figure(self, holds, figure, run, rows=None):
        show(figure)
        self.check(holds, figure, run, rows)

    def check_close(self, what, measured, expected, percent, run, rows=None):
        error = counts.error(measured, expected)
        target = f"within {percent:g} % of" if percent else "exactly"
        figure = f"{what}: {measured:.10g} ({error:+.2f} %), target {target} {expected:.10g}"
        self.check_figure(abs(error) <= percent, figure, run, rows)

    def check_status(self, run, status=0):
        self.check(run.status == status, f"status {status}", run)

    def only_row(self, run, rows=None):
        rows = run.rows if rows is None else rows
        self.check(len(rows) == 1, "one row", run, rows or None)
        return rows[0]

    def check_complete(self, run, rows):
        incomplete = [row for row in rows if not counts.is_complete(row)]
        self.check(rows and not incomplete, "complete rows", run, incomplete or None)

    def check_timed(self, run, rows):
        untimed = [row for row in rows if not counts.number(row, "time_ns") > 0]
        self.check(rows and not untimed, "a time in each row", run, untimed or None)

    def check_coverage(self, run, rows, least):
        share = counts.coverage(rows)
        figure = f"GPU time with complete counts: {share:.2f} %, target at least {least} %"
        self.check_figure(
            share >= least, figure, run, [row for row in rows if not counts.is_complete(row)]
        )

    def check_unharmed(self, run, case, rows=None):
        """The program found its results right, and its launches are timed and counted exactly."""
        self.check(case in run.cases, f"the program gets through {case}", run)
        rows = run.at(case) if rows is None else rows
        self.check(run.cases[case]["result"] == "right", f"right results in {case}", run, rows)
        launches = int(run.cases[case]["launches"])
        self.check(counts.launches(rows) == launches, f"{launches} launches in {case}", run, rows)
        self.check_timed(run, rows)
        return rows

    def check_counted(self, run, case, rows=None):
        """The same, and the rows are complete, with exactly the program's FLOPs."""
        rows = self.check_unharmed(run, case, rows)
        self.check_complete(run, rows)
        flops = int(run.cases[case]["flops"])
        counted = counts.total(rows, "flops")
        self.check(counted == flops, f"{flops} FLOPs in {case}, not {counted:.0f}", run, rows)
        return rows

    def check_counted_or_excused(self, run, case, reasons):
        rows = self.check_unharmed(run, case)
        if all(map(counts.is_complete, rows)):
            self.check_counted(run, case)
        else:
            show(f"{case} is incomplete: " + ", ".join(row["flags"] for row in rows))
        for row in rows:
            excused = counts.is_complete(row) or counts.flags(row) & reasons
            self.check(excused, f"counts, or a flag of {sorted(reasons)}", run, [row])

    def check_all(self, check, run, number):
        """Applies a check to each of the program's cases, of which there must be that many."""
        for case in run.cases:
            with self.subTest(case):
                check(run, case)
        self.check_status(run)
        self.check(len(run.cases) == number, f"{number} cases", run)
