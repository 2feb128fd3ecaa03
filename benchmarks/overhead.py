"""roof's cost and accuracy beside Nsight Compute's, on the GPU at hand, as Markdown.

Each run's numbers go to standard error as it ends, and each workload's tables to standard output.
The status is 1 if a run failed, whatever the figures are, and 69 without a GPU.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import counts
import ncu
import plan
import tables
import turns
from figures import NOT_MEASURED, Figure, figures
from processes import Job, run_in_turn
from workloads import SOURCE, WORKLOADS, Workload

METHOD = f"""\
- A figure is the median over the rounds, with the least and the most in brackets. Runs alternate.
- Seconds run from a process's start to its end; for PyTorch from the end of the import, which does
  not start CUDA. "Steady" is the median of the later half of the steps.
- For "once counting is over", a bare process and roof's take single steps in turn, after the
  workload's own. The figure is the median of the means of {turns.BLOCKS} blocks of these steps.
  So it is in standby, after a capture of 2 s, and after a duration of {turns.DURATION_SECONDS} s.
- "Counted" is the share of GPU time with complete counts. The columns "FLOPs" and "DRAM bytes" are
  the errors of the run's totals: against the true counts for vector_add, and else against `every`.
  `every` has no counting budget here, and `time` times all launches. `software` and `counters`
  are values of ROOF_SOURCE.
- ncu's time for a launch is what a sample adds to a run that measures one launch, so its start-up
  is left out. Its error is that of the sample's sum, each launch against the row of its kernel and
  shape that is nearest in work. It is told the workload's tensor type, and leaves the clocks alone.
- "Peak MB" is resident memory, with CUPTI's. Memory beyond CUPTI's is from a run of its own: the
  size of libroof.so, and the most that it and glibc had allocated at once, touched or not.
"""
CHECKS = {
    "kernels of known work and cuBLAS GEMMs": ("known_work", "KnownWork.test_auto"),
    "one kernel and grid, three sizes": ("counts", "Grouping.test_three_sizes_launched_once"),
    "20 kernels, each launched once": ("counts", "Grouping.test_twenty_kernels_launched_once"),
    "a kernel that waits for a later one": ("safety", "Waiting.test_for_a_later_launch_once"),
    "a kernel that adds to host memory": ("safety", "LaunchedOnce.test_mapped_host_memory"),
    "95 % of memory in use": ("counts", "Grouping.test_memory_nearly_full"),
}
FIGURE_HEADER = ("figure", "measured", "target", "result")


def say(text: str) -> None:
    if text:
        print(text, flush=True)


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [workload.name for workload in WORKLOADS]
    add = parser.add_argument
    add("--build", type=Path, default=os.environ.get("ROOF_BUILD", SOURCE / "build"))
    add("--workloads", nargs="+", choices=names, default=names)
    add("--parts", nargs="+", choices=plan.PARTS, default=plan.PARTS)
    add("--rounds", type=positive, help="default: 2 or 3, by workload")
    add("--sample", type=positive, default=plan.Settings.sample, help="launches that ncu measures")
    add(
        "--flat-launches",
        type=positive,
        default=plan.Settings.flat_launches,
        help="empty launches over which memory must stay flat",
    )
    add(
        "--ahead",
        type=positive,
        default=len(os.sched_getaffinity(0)),
        help="PyTorch processes that import side by side; default: one for each core",
    )
    add("--keep", type=Path, help="a folder that gets every run's files")
    arguments = parser.parse_args()
    if arguments.sample < 2 or arguments.flat_launches < 101_000:
        parser.error("--sample takes at least 2, and --flat-launches at least 101000")
    for name in ("roof", "libroof.so", "vector_add"):
        if not (arguments.build / name).exists():
            parser.error(f"{arguments.build / name} is not built")
    return arguments


def read_rows(variant: str, job: Job, build: Path) -> counts.Rows | None:
    """None if the run should have given rows and did not."""
    if plan.ncu_way(variant):
        return ncu.read(build / "roof", job.folder / "stdout.txt") or None
    if "LD_PRELOAD" not in job.variables:
        return []
    path = job.folder / "roofline.csv"
    return counts.parse(path.read_text()) if path.exists() else None


def measure(
    workload: Workload, settings: plan.Settings, folder: Path, ahead: int
) -> tuple[plan.Results, list[Figure]]:
    """Returns the results, and a line for each run that failed."""
    variants = plan.variants(workload, settings)
    jobs = [
        plan.make_job(workload, variant, settings, folder / f"{index:02}-{variant}")
        for index, variant in enumerate(variants)
    ]
    results, failures = plan.Results(workload), []
    with contextlib.closing(run_in_turn(jobs, ahead)) as outcomes:
        for outcome, variant, job in zip(outcomes, variants, jobs):
            rows = None if outcome.problem else read_rows(variant, job, settings.build)
            if rows is None:
                progress(
                    f"{workload.name} {variant} failed: {outcome.problem or 'it gave no rows'}"
                )
                failures.append(Figure(f"the run `{variant}`", "failed", "", NOT_MEASURED))
                continue
            results.add(variant, outcome, rows)
            steady = [f"{v:g}" for name, v in outcome.values.items() if name.startswith("steady")]
            details = [f"steady {value}" for value in steady] + [f"{len(rows)} rows"] * bool(rows)
            progress(", ".join([f"{workload.name} {variant}: {outcome.seconds:.2f} s", *details]))
    in_turns = plan.jobs_in_turns(workload, settings, folder)
    try:
        results.turns = turns.in_turns(
            in_turns, workload.steps, workload.turns, settings.build / "roof"
        )
    except turns.Stopped as problem:
        progress(f"{workload.name} in turns failed: {problem}")
        failures.append(Figure("the runs in turns", "failed", "", NOT_MEASURED))
    return results, failures


def run_checks(build: Path, folder: Path) -> list[Figure]:
    """The cases that are right or wrong, rather than fast or slow, are GPU tests."""
    variables = {"ROOF_BUILD": str(build), "PYTHONPATH": str(SOURCE / "tests")}
    lines = []
    for what, (file, test) in CHECKS.items():
        script = SOURCE / "tests" / "gpu" / f"test_gpu_{file}.py"
        job = Job(folder / test, [sys.executable, str(script), test], variables)
        (outcome,) = run_in_turn([job], 1)
        progress(f"{test}: {outcome.problem or 'passed'}")
        verdict = NOT_MEASURED if outcome.problem.startswith("status 77") else "**missed**"
        lines.append(Figure(what, f"`{test}`", "passes", verdict if outcome.problem else "met"))
    return lines


def describe_gpu(build: Path) -> str:
    """Exits if there is none. The run also takes the first start's cost from the measured ones."""
    probe = subprocess.run([str(build / "vector_add"), "1"], stdout=subprocess.DEVNULL, check=False)
    if probe.returncode:
        sys.exit(probe.returncode)
    query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    return subprocess.check_output(query, text=True).splitlines()[0].replace(", ", ", driver ")


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # Waiting processes are then killed.
    for name in [name for name in os.environ if name.startswith("ROOF_")]:
        if name not in ("ROOF_CUPTI", "ROOF_BACKEND", "ROOF_VERBOSE"):
            del os.environ[name]
    build, parts, started = arguments.build.resolve(), set(arguments.parts), time.monotonic()
    say(f"# Overhead and accuracy on {describe_gpu(build)}\n\n{METHOD}")
    if "ncu" in parts and not shutil.which("ncu"):
        parts.remove("ncu")
        say("ncu is not on the PATH, so its part is left out.\n")
    settings = plan.Settings(
        build, frozenset(parts), arguments.rounds or 0, arguments.sample, arguments.flat_launches
    )

    if arguments.keep:
        arguments.keep.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="overhead-", dir=arguments.keep)).resolve()
    lines: list[Figure] = []
    failed = False
    try:
        for workload in WORKLOADS:
            has_runs = plan.variants(workload, settings) or plan.jobs_in_turns(
                workload, settings, folder
            )
            if workload.name not in arguments.workloads or not has_runs:
                continue
            say(f"## {workload.title}\n")
            if workload.lacks(build):
                say(f"Left out: {workload.lacks(build)}.\n")
                continue
            results, failures = measure(workload, settings, folder / workload.name, arguments.ahead)
            for make in (tables.roof_table, tables.ncu_table, tables.kernel_table):
                say(make(results))
            found = figures(results) + failures
            say(tables.table(FIGURE_HEADER, found) if found else "")
            lines += found
            failed |= bool(failures)
        if "checks" in parts:
            found = run_checks(build, folder / "checks")
            say(f"## Right and harmless\n\n{tables.table(FIGURE_HEADER, found)}")
            lines += found
    finally:
        if not arguments.keep:
            shutil.rmtree(folder, ignore_errors=True)
    met = sum(line.verdict == "met" for line in lines)
    say(f"{met} of {len(lines)} targets are met. This took {time.monotonic() - started:.0f} s.")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
