"""The figures that have a target."""

from __future__ import annotations

import math
from typing import Callable, Iterator, NamedTuple

import counts
from counts import Rows
from plan import Results, median

VECTOR_FLOPS, VECTOR_BYTES = 2**24, 201_326_592
NOT_MEASURED = "not measured"


class Figure(NamedTuple):
    what: str
    value: str
    target: str
    verdict: str


def judged(what: str, value: float, shown: str, target: str, met: bool) -> Figure:
    if math.isnan(value):
        return Figure(what, "", target, NOT_MEASURED)
    return Figure(what, shown, target, "met" if met else "**missed**")


def spread(values: list[float], form: str, unit: str = "") -> str:
    """The median, and the range if there is one."""
    known = [value for value in values if not math.isnan(value)]
    if not known:
        return ""
    middle, least, most = (format(v, form) for v in (median(known), min(known), max(known)))
    return f"{middle}{unit}" + (f" ({least} to {most})" if least != most else "")


def within(what: str, errors: list[float], percent: float) -> Figure:
    error, target = median(errors), f"within {percent:g} %" if percent else "exact"
    return judged(what, error, spread(errors, "+.2f", " %"), target, abs(error) <= percent)


def at_most(what: str, values: list[float], limit: float, form: str, unit: str) -> Figure:
    value, target = median(values), f"at most {limit:g}{unit}"
    return judged(what, value, spread(values, form, unit), target, value <= limit)


def fraction(what: str, ours: float, theirs: float, denominator: int) -> Figure:
    share = ours / theirs if theirs > 0 else math.nan
    shown = f"1/{round(1 / share, 1 if share > 0.01 else None)}" if share > 0 else "nothing"
    shown += f" ({ours:.2f} s of {theirs:.4g} s)"
    return judged(what, share, shown, f"at most 1/{denominator}", share <= 1 / denominator)


def of_each(results: Results, measure: Callable[[Rows], float]) -> list[float]:
    """For each run with default options."""
    return [measure(rows) for rows in results.files("auto")]


def column_errors(results: Results, column: str, expected: float) -> list[float]:
    return of_each(results, lambda rows: counts.error(counts.mean(rows, column), expected))


def total_errors(results: Results, *columns: str) -> list[float]:
    reference = counts.total(results.rows("every"), *columns)
    return of_each(results, lambda rows: counts.error(counts.total(rows, *columns), reference))


def one_launch(results: Results) -> Iterator[Figure]:
    if results.has("roofline"):
        ours, theirs = results.added("auto"), results.added("roofline")
        yield fraction("time added, against `ncu --set roofline`", ours, theirs, 6)
    yield within("FLOPs", column_errors(results, "flops", VECTOR_FLOPS), 0)
    errors = column_errors(results, "dram_bytes", VECTOR_BYTES)
    yield within("DRAM bytes against the true 201.3 MB", errors, 2)
    bounds = {row["bound"] for rows in results.files("auto") for row in rows}
    shown = ", ".join(sorted(bounds))
    yield judged("bound", len(bounds) or math.nan, shown, "memory", bounds == {"memory"})


def hundred_launches(results: Results) -> Iterator[Figure]:
    yield within("DRAM bytes", column_errors(results, "dram_bytes", VECTOR_BYTES), 1)
    yield within("intensity against 1/12", column_errors(results, "intensity", 1 / 12), 1)
    errors = column_errors(results, "time_ns", 1e3 * results.value("bare", "warm_us"))
    yield within("`time_ns` against its own warm time, bare", errors, 3)


def gpt2(results: Results) -> Iterator[Figure]:
    if results.has("roofline"):
        step = results.ncu_seconds_a_step("roofline")
        what = "time added, against one step of `ncu --set roofline` (extrapolated)"
        yield fraction(what, results.added("auto"), step, 400)
        yield fraction("the same without counters", results.added("software"), step, 400)
    shares = of_each(results, counts.coverage)
    shown, share = spread(shares, ".2f", " %"), median(shares)
    yield judged("GPU time with complete counts", share, shown, "at least 99 %", share >= 99)
    if results.has("every"):
        yield within(
            "tensor FLOPs against `every`", total_errors(results, *counts.TENSOR_COLUMNS), 1
        )
        every = results.rows("every")
        stray = of_each(results, lambda rows: len(counts.stray_rows(rows, every, 95, 10)))
        what = "unflagged rows over 10 % from `every`, of those with 95 % of the time"
        yield at_most(what, stray, 0, "g", "")


def empty(results: Results) -> Iterator[Figure]:
    if results.has("metered"):
        growth = results.value("metered", "final_mb") - results.value("metered", "early_mb")
        what = (
            f"memory growth from 100,000 to {counts.launches(results.rows('metered')):,} launches"
        )
        yield at_most(what, [growth], 4, "+.1f", " MB")


IDLE_STATES = {
    "standby": "in standby",
    "captured": "after a capture",
    "ended": "after `--duration`",
}


def slower_step(results: Results, state: str, when: str, most: float) -> Figure:
    bare = results.turns["bare"]
    slower = [counts.error(*pair) for pair in zip(results.turns[state], bare)]
    what = f"a step {when}, against {1e3 * median(bare):.3g} ms bare"
    return at_most(what, slower, most, "+.1f", " %")


def once_counting_is_over(results: Results) -> Figure:
    bare = results.turns["bare"]
    if results.workload.name == "empty":  # A step is 1,000 launches.
        added = [1e3 * (ours - theirs) for ours, theirs in zip(results.turns["auto"], bare)]
        what = f"a launch once counting is over, against {1e3 * median(bare):.2f} µs bare"
        return at_most(what, added, 0.5, "+.2f", " µs")
    return slower_step(results, "auto", "once counting is over", results.workload.most_slowdown)


def any_workload(results: Results) -> Iterator[Figure]:
    if "auto" in results.turns:
        yield once_counting_is_over(results)
    for state, when in IDLE_STATES.items():
        if state in results.turns:
            yield slower_step(results, state, when, 0.5)
    # One launch can't give `every` its passes, and an empty kernel's bytes are only noise.
    if results.has("every") and results.workload.name != "vector_add":
        yield within("total FLOPs against `every`", total_errors(results, "flops"), 0.5)
        if results.workload.name != "empty":
            yield within("total DRAM bytes against `every`", total_errors(results, "dram_bytes"), 2)
    if results.has("time"):
        errors = of_each(results, lambda rows: counts.time_error(rows, results.rows("time")))
        yield at_most("kernel times against `time`, weighted by time", errors, 2, ".2f", " %")
    if results.has("metered"):
        own = results.value("metered", "roof_bytes") / 1e6
        yield at_most("host memory beyond CUPTI's", [own], 64, ".1f", " MB")


PARTICULAR = {
    "vector_add": one_launch,
    "vector_add_100": hundred_launches,
    "gpt2": gpt2,
    "empty": empty,
}


def figures(results: Results) -> list[Figure]:
    particular = PARTICULAR.get(results.workload.name)
    return [*(particular(results) if particular else ()), *any_workload(results)]
