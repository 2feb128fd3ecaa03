"""Runs work bare and with twins, in a process that has the library of inject.c.

It adds its own lines to that library's log: each case, each run, and whether results were the same.
"""

import contextlib
import ctypes
import fcntl
import json
import os
import time
import traceback
from pathlib import Path

FOLDER = Path(os.environ["TWINS_FOLDER"])
LOG = Path(os.environ["TWINS_LOG"])
DEADLINE = float(os.environ["TWINS_DEADLINE"])
LIBRARY = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"])
TIMED_RUNS = 3
# An operation that is not deterministic can still repeat itself a few times.
DOUBTING_RUNS = 8


def note(what, **fields):
    with LOG.open("a") as log:
        log.write(json.dumps({"is": what, **fields}) + "\n")


@contextlib.contextmanager
def gate(mode):
    """Timed runs hold it alone, and all others wait at it."""
    with (FOLDER / "gate").open("a") as file:
        fcntl.flock(file, mode)
        yield


def chosen_variants():
    """Pairs of a kind and habits. They may follow from what other processes find."""
    path = FOLDER / os.environ["TWINS_VARIANTS"]
    while not path.exists() and time.time() < DEADLINE:
        time.sleep(0.05)
    return json.loads(path.read_text())


class Trials:
    """`equal` compares two results of `work`, and `finish` waits for the GPU."""

    def __init__(self, equal, finish):
        self.equal, self.finish = equal, finish

    def run(self, name, work, kind="b", habits=0, only=0, waits=True, **facts):
        note("run", name=name, kind=kind, habits=habits, only=only, **facts)
        LIBRARY.twins_check_set(kind.encode(), habits, only, waits)
        try:
            result = work()
            self.finish()
        finally:
            LIBRARY.twins_check_set(b"b", 0, 0, True)
            LIBRARY.twins_check_flush()
            note("ran")
        return result

    def culprits(self, name, work, bare, kind, habits, start):
        """The kernels whose twin alone changes the result."""
        with LOG.open() as log:
            log.seek(start)
            events = [json.loads(line) for line in log if '"launch"' in line]
        return [
            kernel
            for kernel in sorted({event["kernel"] for event in events})
            if time.time() < DEADLINE
            and not self.equal(bare, self.run(name, work, kind, habits, kernel))
        ]

    def __call__(self, name, work, timed=False, may_vary=lambda: False, **facts):
        """The facts are what notes.Run takes, and `waits`."""
        with gate(fcntl.LOCK_SH):
            pass
        bare = self.run(name, work)

        def repeats(times):
            return all(self.equal(bare, self.run(name, work)) for _ in range(times))

        is_stable = True
        variants = chosen_variants()
        for kind, habits in variants:
            start = LOG.stat().st_size
            same = self.equal(bare, self.run(name, work, kind, habits, **facts))
            if not same and is_stable:
                is_stable = not may_vary() and repeats(DOUBTING_RUNS)
            differs = not same and is_stable
            found = self.culprits(name, work, bare, kind, habits, start) if differs else []
            verdict = "differs" if differs else "same" if same else "varies"
            note("verdict", name=name, kind=kind, habits=habits, verdict=verdict, culprits=found)
        if timed:
            with gate(fcntl.LOCK_EX):
                for kind, habits in [("b", 0), *variants] * TIMED_RUNS:
                    self.run(name, work, kind, habits, timed=True)


def work_through(cases, finish):
    """Takes those of the named functions that no process of its group has taken."""
    for name, case in cases:
        if time.time() > DEADLINE:
            note("late")
            break
        try:
            (FOLDER / "taken" / f"{os.environ['TWINS_GROUP']}-{name}").touch(exist_ok=False)
        except FileExistsError:
            continue
        note("case", name=name)
        try:
            case()
        except Exception:
            note("error", name=name, text=traceback.format_exc()[-1500:])
            finish()  # If the context is lost, this ends the process, and another goes on.
    note("done")
    os._exit(0)  # PyTorch takes seconds to end.
