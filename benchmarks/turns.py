"""The cost of a step once counting is over, and while roof collects nothing.

A host's speed drifts by more than that from one run to the next. So a bare process and those under
roof live side by side, and take single steps in turn. With STEP_TURNS set, a workload prints each
step's time as step_seconds=NUMBER, and reads a line before the next.
"""

from __future__ import annotations

import contextlib
import os
import statistics
import subprocess
import threading
import time
from pathlib import Path

from processes import MOST_SECONDS, Job, printed_values

BLOCKS = 8
DURATION_SECONDS = 6
IDLE_VARIABLES = {
    "standby": {"ROOF_STANDBY": "1"},
    "captured": {"ROOF_STANDBY": "1"},
    "ended": {"ROOF_DURATION": str(DURATION_SECONDS)},
}
# They let a process that is not counted reach its steady state.
FEW_STEPS = 10


class Stopped(Exception):
    """A program ended before its last step."""


class Stepper:
    def __init__(self, job: Job) -> None:
        job.folder.mkdir(parents=True)
        self.errors = job.folder / "stderr.txt"
        with open(self.errors, "w") as errors:
            self.child = subprocess.Popen(
                job.command,
                cwd=job.folder,
                env={**os.environ, **job.variables, "STEP_TURNS": "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                bufsize=0,
            )
        self.timer = threading.Timer(2 * MOST_SECONDS, self.child.kill)
        self.timer.start()

    def wait_for_step(self) -> float:
        for line in self.child.stdout or ():
            values = printed_values(line.decode(errors="replace"))
            if "step_seconds" in values:
                return values["step_seconds"]
        raise Stopped(f"status {self.child.wait()}\n{self.errors.read_text()[-1500:]}")

    def step(self) -> float:
        assert self.child.stdin
        with contextlib.suppress(BrokenPipeError):
            self.child.stdin.write(b"\n")
        return self.wait_for_step()

    def close(self) -> None:
        self.timer.cancel()
        with self.child:
            self.child.kill()


def capture(stepper: Stepper, roof: Path) -> None:
    command = [str(roof), "capture", str(stepper.child.pid), "--duration", "2"]
    with subprocess.Popen(
        command, cwd=stepper.errors.parent, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as asker:
        while asker.poll() is None:
            stepper.step()
    if asker.returncode:
        raise Stopped(f"`roof capture` ended with status {asker.returncode}")


def in_turns(jobs: dict[str, Job], warm_up: int, steps: int, roof: Path) -> dict[str, list[float]]:
    """Each job's mean seconds a step, for each of several blocks of the steps after the warm-up."""
    with contextlib.ExitStack() as cleanup:
        steppers = {
            state: cleanup.enter_context(contextlib.closing(Stepper(job)))
            for state, job in jobs.items()
        }
        for stepper in steppers.values():
            stepper.wait_for_step()
        duration_is_over = time.monotonic() + DURATION_SECONDS + 1
        for state, stepper in steppers.items():
            if state == "captured":
                capture(stepper, roof)
            while state == "ended" and time.monotonic() < duration_is_over:
                stepper.step()
            for _ in range(warm_up - 1 if state == "auto" else FEW_STEPS):
                stepper.step()
        blocks: dict[str, list[float]] = {state: [] for state in steppers}
        for _ in range(BLOCKS):
            rounds = [[each.step() for each in steppers.values()] for _ in range(steps // BLOCKS)]
            for state, seconds in zip(steppers, zip(*rounds)):
                blocks[state].append(statistics.mean(seconds))
        return blocks
