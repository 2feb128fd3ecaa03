"""The cost of a step once counting is over.

A host's speed drifts by more than that from one run to the next. So a bare process and one under
roof live side by side, and take single steps in turn. With STEP_TURNS set, a workload prints each
step's time as step_seconds=NUMBER, and reads a line before the next.
"""

from __future__ import annotations

import contextlib
import os
import statistics
import subprocess
import threading
from typing import Sequence

from processes import MOST_SECONDS, Job, printed_values

BLOCKS = 8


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


def in_turns(jobs: Sequence[Job], warm_up: int, steps: int) -> list[list[float]]:
    """Each job's mean seconds a step, for each of several blocks of the steps after the warm-up."""
    with contextlib.ExitStack() as cleanup:
        steppers = [cleanup.enter_context(contextlib.closing(Stepper(job))) for job in jobs]
        for stepper in steppers:
            stepper.wait_for_step()
        for stepper in steppers:
            for _ in range(warm_up - 1):
                stepper.step()
        blocks = []
        for _ in range(BLOCKS):
            rounds = [[stepper.step() for stepper in steppers] for _ in range(steps // BLOCKS)]
            blocks.append([statistics.mean(seconds) for seconds in zip(*rounds)])
        return blocks
