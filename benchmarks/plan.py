"""Which runs the chosen parts need, in which order, and what came of them."""

from __future__ import annotations

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import counts
import ncu
import turns
from processes import Job, Outcome
from workloads import Workload

PARTS = ("cost", "steady", "idle", "accuracy", "ncu", "memory", "checks")
MOST_STEPS_IN_TURNS = 1_000_000
MODE_VARIABLES = {
    "auto": {},
    "software": {"ROOF_SOURCE": "software"},
    "counters": {"ROOF_SOURCE": "counters"},
    "rotate": {"ROOF_MODE": "rotate"},
    "time": {"ROOF_MODE": "time", "ROOF_TIME_ALL": "1"},
    "every": {"ROOF_MODE": "every", "ROOF_COUNTING_BUDGET": "100"},
}


@dataclass(frozen=True)
class Settings:
    build: Path
    parts: frozenset[str]
    rounds: int = 0  # 0 leaves it to each workload.
    sample: int = 13
    flat_launches: int = 2_000_000


def variants(workload: Workload, settings: Settings) -> list[str]:
    """The runs in their order. Every other round is reversed, so that drift favours none.

    "short" is the bare run of ncu's length, "WAY-1" has ncu measure one launch, and "metered" is
    default options under the heap meter.
    """
    parts, repeated, once = settings.parts, [], []
    with_ncu = "ncu" in parts and workload.ncu_steps > 0
    if "cost" in parts or with_ncu:
        repeated += ["bare", *workload.modes]
    if "accuracy" in parts:
        once += ["bare", "auto", "time", "every"]
    if "cost" in parts and workload.name != "vector_add_100":
        once += ["software", "counters"]
    if "memory" in parts and workload.name != "vector_add_100":
        once += ["bare", "auto", "metered"]
    if with_ncu and workload.is_sampled:
        once += ["every", "short", "roofline-1", "roofline", "metrics-1", "metrics", "per-config"]
    elif with_ncu:
        repeated += ["roofline", "metrics"]
    rounds = range(settings.rounds or workload.rounds)
    order = [variant for i in rounds for variant in repeated[:: -1 if i % 2 else 1]]
    return order + [variant for variant in dict.fromkeys(once) if variant not in repeated]


def ncu_way(variant: str) -> str:
    way = variant[:-2] if variant.endswith("-1") else variant
    return way if way in ncu.WAYS else ""


def make_job(workload: Workload, variant: str, settings: Settings, folder: Path) -> Job:
    build, way, steps = settings.build, ncu_way(variant), workload.steps
    prefix, variables = [], {}
    if way or variant == "short":
        steps = workload.ncu_steps
    if way:
        launches = settings.sample if variant == way else 1
        prefix = ncu.command(way, workload.tensor_metric, workload.ncu_skip, launches)
    elif variant in MODE_VARIABLES:
        variables = {"LD_PRELOAD": str(build / "libroof.so"), **MODE_VARIABLES[variant]}
    elif variant == "metered":
        variables = {"LD_PRELOAD": f"{build}/benchmarks/libheap_meter.so:{build}/libroof.so"}
        steps = settings.flat_launches // 1000 if workload.name == "empty" else steps
    return Job(folder, prefix + workload.command(build, steps), variables, workload.is_torch)


def jobs_in_turns(workload: Workload, settings: Settings, folder: Path) -> dict[str, Job]:
    """The bare one, and one for each of roof's states that the chosen parts want."""
    states: dict[str, dict[str, str]] = {}
    if "steady" in settings.parts and workload.turns:
        states["auto"] = {}
    if "idle" in settings.parts and workload.idles:
        states.update(turns.IDLE_VARIABLES)
    command = workload.command(settings.build, MOST_STEPS_IN_TURNS, "step_turns.py")
    preload = {"LD_PRELOAD": str(settings.build / "libroof.so")}
    jobs = {
        state: Job(folder / f"turns-{state}", command, {**preload, **variables})
        for state, variables in states.items()
    }
    return {"bare": Job(folder / "turns-bare", command), **jobs} if jobs else {}


def median(values: list[float]) -> float:
    known = [value for value in values if not math.isnan(value)]
    return statistics.median(known) if known else math.nan


class Results:
    """The runs of one workload that ended well. What none of them gave is NaN, or no rows."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.runs: dict[str, list[tuple[Outcome, counts.Rows]]] = defaultdict(list)
        self.turns: dict[str, list[float]] = {}  # Seconds a step in each block, by state.

    def add(self, variant: str, outcome: Outcome, rows: counts.Rows) -> None:
        self.runs[variant].append((outcome, rows))

    def has(self, *names: str) -> bool:
        return all(self.runs[name] for name in names)

    def seconds(self, variant: str) -> list[float]:
        return [outcome.seconds for outcome, _ in self.runs[variant]]

    def added(self, variant: str, baseline: str = "bare") -> float:
        return median(self.seconds(variant)) - median(self.seconds(baseline))

    def values(self, variant: str, name: str) -> list[float]:
        return [outcome.values.get(name, math.nan) for outcome, _ in self.runs[variant]]

    def value(self, variant: str, name: str) -> float:
        return median(self.values(variant, name))

    def files(self, variant: str) -> list[counts.Rows]:
        return [rows for _, rows in self.runs[variant]]

    def rows(self, variant: str) -> counts.Rows:
        return self.files(variant)[0] if self.has(variant) else []

    def ncu_seconds_a_launch(self, way: str) -> float:
        sample, single = median(self.seconds(way)), median(self.seconds(f"{way}-1"))
        return ncu.seconds_a_launch(sample, counts.launches(self.rows(way)), single)

    def ncu_seconds_a_step(self, way: str) -> float:
        """Without ncu's start-up. Rounding takes off the launches that only set up."""
        steps = self.workload.steps
        shapes = map(counts.launches, counts.by_shape(self.rows("auto")).values())
        in_a_step = sum(round(launches / steps) for launches in shapes)
        return self.ncu_seconds_a_launch(way) * in_a_step if in_a_step else math.nan
