"""Runs sim_program on the simulated device, with the real libroof.so."""

import csv
import os
import re
import resource
import secrets
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import harness

HERE = harness.BUILD / "tests" / "sim"
PROGRAM = HERE / "sim_program"
COLLECTOR = harness.BUILD / "libroof.so"
# The same collector, but for simulated twins. With the real one, no simulated kernel has a twin.
WITH_TWINS = {"LD_PRELOAD": HERE / "twins" / "libroof.so"}
LEAKS = harness.SOURCE / "tests" / "sim" / "leaks.supp"
ROOF = harness.BUILD / "roof"

HAS_RANGE_PROFILER = b"cuptiRangeProfilerEnable" in (HERE / "new" / "libcupti.so.13").read_bytes()
BACKENDS = ["session", "range"] if HAS_RANGE_PROFILER else ["session"]
COUNTING_MODES = ["auto", "rotate", "replay", "every"]
MODES = [*COUNTING_MODES, "time"]
SANITIZED = re.search(b"__[at]san_init", PROGRAM.read_bytes()) is not None
OLD_DRIVER = {"LD_LIBRARY_PATH": HERE / "old", "SIM_CUPTI_VERSION": 20}
PATIENCE = int(os.environ.get("SIM_PATIENCE", 90))  # seconds, after which a process is killed

needs_range_profiler = unittest.skipUnless(HAS_RANGE_PROFILER, "built without the Range Profiler")

# A launch has N elements unless it says otherwise. This kernel is vector_add, at 3,000 GB/s.
N = 10_000_000
ADDING = "fadd=1 read=8 write=4 l2=13 l1=12 ns=0.004"
ADD = f"kernel add {ADDING}"
WORK_COLUMNS = [
    *(f"flops_{kind}" for kind in ("fp64", "fp32", "fp16")),
    *(f"flops_tensor_{kind}" for kind in ("fp64", "tf32", "fp16", "bf16", "fp8", "fp4")),
    "ops_tensor_int8",
]
COUNT_COLUMNS = [*WORK_COLUMNS, "flops", "dram_bytes", "l2_bytes", "l1_bytes", "intensity"]


def words_of(script):
    """A script is text with a statement on each line or between semicolons, or a list of such
    texts and of tuples, each of which is one statement's words as they are."""
    words = []
    for part in [script] if isinstance(script, str) else script:
        statements = map(str.split, re.split("[;\n]", part)) if isinstance(part, str) else [part]
        for statement in filter(None, statements):
            words += [*statement, ";"]
    return words


def value_of(cell):
    for kind in (int, float):
        if re.fullmatch(r"-?[0-9][0-9.e+-]*", cell):
            try:
                return kind(cell)
            except ValueError:
                pass
    return cell


def read_rows(path):
    """Numbers become numbers, and `flags` a set. An empty cell stays ""."""
    with open(path, newline="", encoding="utf-8") as file:
        header, *lines = csv.reader(file, strict=True)
    assert all(len(line) == len(header) for line in lines), f"{path} has a ragged row"
    rows = [dict(zip(header, map(value_of, line))) for line in lines]
    return [{**row, "flags": set(row["flags"].split())} for row in rows]


def column(rows, name):
    return sorted(row[name] for row in rows)


def total(rows, name):
    return sum(row[name] * row["launches"] for row in rows)


def share_with_counts(rows):
    timed = [row for row in rows if row["total_time_ns"] != ""]
    complete = sum(row["total_time_ns"] for row in timed if is_complete(row))
    return complete / sum(row["total_time_ns"] for row in timed)


def is_complete(row):
    return all(row[name] != "" for name in [*WORK_COLUMNS, "dram_bytes"])


class Run:
    """A process on the simulated device."""

    def __init__(self, command, folder, environment, file_size_limit):
        def limit():
            signal.alarm(PATIENCE)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            if file_size_limit is not None:
                resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))

        self.folder = folder
        self.log = Path(environment["SIM_LOG"]) if "SIM_LOG" in environment else None
        self.stdout = self.stderr = ""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(
            command, cwd=folder, env=environment, preexec_fn=limit, bufsize=0, **pipes
        )

    def until_ready(self):
        """Reads the program's output up to its next `await`."""
        while (line := self.process.stdout.readline()) != b"ready\n":
            assert line, f"the program ended early: {self.process.stderr.read()}"
            self.stdout += line.decode()
        return self

    def resume(self):
        self.process.stdin.write(b"\n")
        return self

    def until_rows(self, condition, name="roofline.csv"):
        """Watches the file of a program that still runs."""
        deadline = time.monotonic() + PATIENCE
        while not ((self.folder / name).exists() and condition(read_rows(self.folder / name))):
            assert time.monotonic() < deadline, f"{name} never came to hold the rows"
            time.sleep(0.02)
        return self

    def finish(self, status=0):
        """With None, any status will do."""
        stdout, stderr = self.process.communicate(timeout=PATIENCE)
        self.stdout += stdout.decode(errors="replace")
        self.stderr += stderr.decode(errors="replace")
        self.status = self.process.returncode
        assert not re.search("^sim: |Sanitizer:|runtime error:", self.stderr, re.M), self.stderr
        assert status in (None, self.status), f"status {self.status}, not {status}:\n{self.stderr}"
        return self

    def close(self):
        self.process.kill()
        with self.process:
            pass

    @property
    def rows(self):
        return read_rows(self.folder / "roofline.csv")

    def row(self, kernel=None):
        """The only row, or the only one of this kernel."""
        rows = [row for row in self.rows if kernel in (None, row["kernel"])]
        assert len(rows) == 1, f"{len(rows)} rows of {kernel}:\n{self.stderr}"
        return rows[0]

    @property
    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    @property
    def messages(self):
        return re.findall("^roof: (.*)", self.stderr, re.M)

    def events(self, kind):
        """The subjects of the simulation's log: each "call", or each kernel that was "counted" in
        place or "replayed". The run needs log=True."""
        text = self.log.read_text() if self.log.exists() else ""
        return re.findall(f"^{kind} (.*)", text, re.M)


class Case(unittest.TestCase):
    """Each test has a machine of its own, whose GPUs no other test shares."""

    maxDiff = None

    def setUp(self):
        self.scratch = harness.scratch_folder(self)
        self.machine = secrets.token_hex(7)

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def launch(
        self, command, folder=None, log=False, own_gpu=False, file_size_limit=None, **variables
    ):
        """A variable that is None is left out."""
        folder = folder or self.new_folder()
        environment = {
            "PATH": os.defpath,
            "HOME": self.scratch,
            "TMPDIR": self.scratch,
            "LD_LIBRARY_PATH": HERE / "new",
            "ASAN_OPTIONS": "verify_asan_link_order=0",
            "LSAN_OPTIONS": f"print_suppressions=0:suppressions='{LEAKS}'",
            "TSAN_OPTIONS": "atexit_sleep_ms=0",
            "SIM_MACHINE": secrets.token_hex(7) if own_gpu else self.machine,
            "SIM_COUNTERS": None if own_gpu else self.scratch / "counters",
            "SIM_LOG": self.new_folder() / "log" if log else None,
            **variables,
        }
        environment = {name: str(value) for name, value in environment.items() if value is not None}
        run = Run(command, folder, environment, file_size_limit)
        self.addCleanup(run.close)
        return run

    def start(self, script, **options):
        return self.launch([PROGRAM, *words_of(script)], **{"LD_PRELOAD": COLLECTOR, **options})

    def simulate(self, script, status=0, **options):
        return self.start(script, **options).finish(status)

    def begin_capture(self, server, *flags, **options):
        command = [ROOF, "capture", str(server.process.pid), "--duration=0", *flags]
        capture = self.launch(command, **options)
        self.assertRegex(capture.process.stderr.readline(), b"^roof: capturing")
        return capture

    def end_capture(self, capture, status=0):
        capture.process.send_signal(signal.SIGINT)
        return capture.finish(status)

    def capture_next_part(self, server, **options):
        capture = self.begin_capture(server, **options)
        server.resume().until_ready()
        return self.end_capture(capture)

    def each(self, check, modes=COUNTING_MODES, backends=BACKENDS):
        """Calls `check` with the variables for each mode and back end, as a subtest."""
        for mode in modes:
            for backend in backends[:1] if mode == "time" else backends:
                with self.subTest(mode=mode, backend=backend):
                    check(ROOF_MODE=mode, ROOF_BACKEND=backend)

    def assert_cells(self, row, **cells):
        self.assertEqual({name: row[name] for name in cells}, cells)

    def assert_work(self, row, **work):
        """The row has this work, and 0 of each other kind."""
        self.assert_cells(row, **{**dict.fromkeys(WORK_COLUMNS, 0), **work})

    def assert_adds(self, row, n=N, **cells):
        """The row is that of ADDING on n elements."""
        self.assert_work(row, flops_fp32=n)
        self.assert_cells(row, dram_read_bytes=8 * n, dram_write_bytes=4 * n, l2_bytes=13 * n)
        self.assert_cells(row, l1_bytes=12 * n, time_ns=n // 250, **cells)

    def assert_timed_only(self, row, reason=None, **cells):
        self.assert_cells(row, **dict.fromkeys(COUNT_COLUMNS, ""), source="timed", **cells)
        if reason:
            self.assertIn(reason, row["flags"])
