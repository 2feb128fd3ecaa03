"""A workload's results as Markdown."""

from __future__ import annotations

import math
import re
from typing import Iterable, Iterator, Sequence

import counts
import ncu
from figures import VECTOR_BYTES, VECTOR_FLOPS, spread
from plan import MODE_VARIABLES, Results, median

COMPARED_KERNELS = 10


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    cells = [header, ["---"] * len(header), *lines]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def shown(value: float, form: str, unit: str = "") -> str:
    return "" if math.isnan(value) else format(value, form) + unit


def as_code(name: str) -> str:
    return "`" + re.sub(r"[`|\s]", " ", re.sub(r"^void |\w+::", "", name))[:48] + "`"


def truth(results: Results, column: str) -> float:
    if results.workload.name.startswith("vector_add"):
        return results.workload.steps * {"flops": VECTOR_FLOPS, "dram_bytes": VECTOR_BYTES}[column]
    if results.workload.name == "empty":  # Its bytes are only noise.
        return math.nan
    return counts.total(results.rows("every"), column) or math.nan


def total_errors(results: Results, files: list[counts.Rows]) -> Iterator[str]:
    for column in ("flops", "dram_bytes"):
        known = [rows for rows in files if any(row[column] for row in rows)]
        errors = [counts.error(counts.total(r, column), truth(results, column)) for r in known]
        yield shown(median(errors), "+.2f", " %")


def roof_line(results: Results, variant: str) -> list[str]:
    bare = variant == "bare"
    steady = spread(results.values(variant, "steady_step_ms"), ".2f", " ms") or spread(
        results.values(variant, "steady_launch_us"), ".2f", " µs"
    )
    return [
        "bare" if bare else f"roof, `{variant}`",
        str(len(results.seconds(variant))),
        spread(results.seconds(variant), ".2f"),
        "" if bare else shown(results.added(variant), ".2f"),
        steady,
        shown(results.value(variant, "peak_mb"), ".0f"),
        shown(median([counts.coverage(rows) for rows in results.files(variant)]), ".1f", " %"),
        *total_errors(results, results.files(variant)),
    ]


def roof_table(results: Results) -> str:
    header = ("run", "n", "seconds", "added", "steady", "peak MB", "counted", "FLOPs", "DRAM bytes")
    variants = [variant for variant in ("bare", *MODE_VARIABLES) if results.has(variant)]
    return table(header, (roof_line(results, v) for v in variants)) if variants else ""


def ncu_line(results: Results, way: str) -> list[str]:
    launches, reference = results.rows(way), results.rows("every")
    if not results.workload.is_sampled:
        added = [seconds - median(results.seconds("bare")) for seconds in results.seconds(way)]
        cost, basis = spread(added, ".2f"), f"the whole run, n = {len(added)}"
        return [ncu.WAYS[way], cost, basis, *total_errors(results, results.files(way))]
    if way == "per-config":
        whole = ncu.spread_over(launches, reference)
        share = counts.percent(counts.gpu_time(whole), counts.gpu_time(reference))
        basis = (
            f"{len(launches)} launches of a {results.workload.ncu_steps}-step run; "
            f"their kernels have {share:.1f} % of the GPU time"
        )
        cost = shown(results.added(way, "short"), ".2f")
        return [ncu.WAYS[way], cost, basis, *total_errors(results, [whole])]
    each, all_launches = results.ncu_seconds_a_launch(way), counts.launches(results.rows("auto"))
    basis = (
        f"extrapolated from {len(launches)} launches to {all_launches:,}: {each:.3f} s a launch, "
        f"{results.ncu_seconds_a_step(way):.4g} s a step"
    )
    errors = (
        math.nan
        if math.isnan(truth(results, column))
        else ncu.sample_error(launches, reference, column)
        for column in ("flops", "dram_bytes")
    )
    cost = shown(each * all_launches, ",.0f")
    return [ncu.WAYS[way], cost, basis, *(shown(error, "+.2f", " %") for error in errors)]


def ncu_table(results: Results) -> str:
    lines = [ncu_line(results, way) for way in ncu.WAYS if results.has(way)]
    return table(("run", "seconds added", "from", "FLOPs", "DRAM bytes"), lines) if lines else ""


def kernel_table(results: Results) -> str:
    """The kernels with the most GPU time that both tools counted."""
    launches = results.rows("per-config") + results.rows("metrics")
    pairs = {id(row): (launch, row) for launch, row in ncu.pairs(launches, results.rows("auto"))}
    if not pairs or results.workload.name == "empty":
        return ""
    lines = []
    for launch, row in sorted(pairs.values(), key=lambda pair: -counts.gpu_time([pair[1]])):
        line = [as_code(row["kernel"]), row["grid"]]
        for column in ("flops", "dram_read_bytes", "dram_write_bytes"):
            line += [f"{counts.number(row, column):.4g} / {counts.number(launch, column):.4g}"]
        lines.append([*line, ", ".join(ncu.differences(launch, row))])
    header = ("kernel", "grid", "FLOPs, roof / ncu", "bytes read", "bytes written", "differs in")
    kinds = [kind for pair in pairs.values() for kind in ncu.differences(*pair)]
    notes = "".join(
        f"- {kind}, in {kinds.count(kind)} of {len(pairs)} rows: {text}\n"
        for kind, text in ncu.DIFFERENCES.items()
        if kind in kinds
    )
    return table(header, lines[:COMPARED_KERNELS]) + (f"\n{notes}" if notes else "")
