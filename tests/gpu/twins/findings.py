"""Sums up a batch, and packs what is needed to look into it without a GPU."""

import statistics
import time
import zipfile
from collections import Counter, defaultdict

from notes import variant_of

MOST_BYTES = 15_000_000
PACKING_SECONDS = 3
# These libraries make or unpack such kernels at run time, so only a GPU shows their code.
UNSEEN_ELSEWHERE = ("nvjet", "cudnn_generated", "fft", "xmma", "cutlass")


def events(processes, what):
    return [event for process in processes for event in process.notes.all(what)]


def twins(processes):
    """Pairs of a kernel and the note on a twin that was made in the usual way, or refused."""
    return [
        (process.notes.kernels[twin.kernel], twin)
        for process in processes
        for twin in process.notes.all("twin")
        if twin.habits == 0
    ]


def slowdowns(processes):
    """For each timed case and variant, its kernels' time in ns: the least of its runs for each."""
    times = defaultdict(lambda: defaultdict(list))
    for run in (run for process in processes for run in process.notes.runs if run.is_timed):
        for place, launch in enumerate(run.launches):
            if launch.time:
                variant = "bare" if run.kind == "b" else variant_of(run)
                times[run.name, variant][launch.kernel.symbol, place].append(launch.time.ns)
    found = defaultdict(lambda: defaultdict(Counter))
    for (name, variant), launches in times.items():
        for (symbol, _), each in launches.items():
            found[name][variant][symbol] += min(each)
    return found


def spread(values):
    values = sorted(values) or [0]
    return f"median {statistics.median(values):.2f}, most {values[-1]:.2f}, sum {sum(values):.0f}"


def time_lines(processes):
    for name, variants in sorted(slowdowns(processes).items()):
        bare = variants.pop("bare", None) or Counter({"": 1})
        heavy = bare.most_common(14) if name in ("gpt2", "resnet") else []
        for symbol, ns in [(None, sum(bare.values())), *heavy]:
            ratios = (
                f"{variant} x{(each[symbol] if symbol else sum(each.values())) / ns:.2f}"
                for variant, each in sorted(variants.items())
            )
            title = f"  {symbol[:90]}" if symbol else name
            yield f"{title}: {ns / 1000:.0f} us, {' '.join(ratios)}"


def count_lines(processes):
    shown = set()
    for run in (run for process in processes for run in process.notes.runs):
        if run.has_expectations() and run.habits == 0 and run.kind == "f" and run.name not in shown:
            shown.add(run.name)
            errors = (f"{k} {100 * (run.totals()[k] / v - 1):+.2f} %" for k, v in run.near.items())
            yield f"{run.name}: {dict(run.totals())} {', '.join(errors)}"


def problem_lines(processes):
    seen = Counter()
    for process in processes:
        for problem in process.problems:
            seen[problem[:2]] += 1
            if seen[problem[:2]] <= 2:
                symbols = " ".join(sorted({kernel.symbol[:200] for kernel in problem.kernels})[:4])
                place = f"{process.group} {problem.name} {problem.variant}"
                yield f"{place}: {problem.text} [{symbols}]"


def summary(batch):
    processes = batch.processes
    made = [twin for _, twin in twins(processes) if not twin.refusal]
    gauged = events([each for each in processes if each.group == "memory"], "twin")
    reasons = defaultdict(set)
    for launch in events(processes, "launch"):
        if launch.kind != "b" and launch.habits == 0:
            counts = launch.counts
            unknown = counts and (counts.no_flops or (launch.kind == "f" and counts.no_footprint))
            reasons[launch.kind, launch.refusal or unknown or "counted"].add(launch.kernel.symbol)
    modules = events(processes, "module")
    sections = {
        "Problems": problem_lines(processes),
        "Distinct kernels": (
            f"{kind} {reason}: {len(symbols)}, as {min(symbols, key=len)[:100]}"
            for (kind, reason), symbols in sorted(reasons.items())
        ),
        "Results": [
            str(Counter(f"{variant_of(v)} {v.verdict}" for v in events(processes, "verdict")))
        ],
        "Counts": count_lines(processes),
        "Slowdowns": time_lines(processes),
        "Costs": [
            f"twin_prepare in ms: {spread(twin.prepare_ms for twin in made)}",
            f"twin_load in ms: {spread(twin.load_ms for twin in made)}",
            f"tally in us: {spread(each.ns / 1000 for each in events(processes, 'tally'))}",
            f"{len(modules)} cubins in MB: {spread(each.bytes / 1e6 for each in modules)}",
            f"cubins came in {dict(Counter(each.call for each in modules if each.ms > 0.01))}",
            f"twins_remember in ms: {spread(each.ms for each in modules)}",
            *(
                f"{len(gauged)} twins' {key} in kB: {spread(vars(t)[key] / 1000 for t in gauged)}"
                for key in ("host_told", "host_taken", "device_told", "device_taken")
            ),
        ],
        "Operators": [str(len(events([p for p in processes if p.group == "operators"], "case")))],
        "Ends in s": [" ".join(f"{name}={end:.0f}" for name, end in batch.stages.items())],
    }
    return "\n".join(f"== {title}\n" + "\n".join(lines) for title, lines in sections.items())


def wanted_files(batch):
    """The most useful first."""
    cubins, processes = batch.folder / "cubins", batch.processes
    at_fault = [k for each in processes for problem in each.problems for k in problem.kernels[:3]]
    refused = {}
    for kernel, twin in twins(processes):
        if twin.refusal and "not kept" not in twin.refusal:
            refused.setdefault(twin.refusal, []).append(kernel)
    kernels = {kernel.symbol: kernel for kernel in events(processes, "kernel")}
    unseen = [[k for s, k in kernels.items() if part in s][:12] for part in UNSEEN_ELSEWHERE]

    yield from batch.folder.glob("*.txt")
    yield from (each.notes.path for each in processes if each.group != "operators")
    for kernel in at_fault[:60]:
        yield from cubins.glob(f"twin-{kernel.pid}-{kernel.kernel}-*")
    originals = [each[0] for each in refused.values()] + unseen[0] + unseen[1] + at_fault[:20]
    yield from (cubins / f"{kernel.cubin}.cubin" for kernel in originals)
    yield from (each.notes.path for each in processes if each.problems)
    yield from (each.notes.path for each in processes)
    for kernel in sum(unseen, []):
        yield from cubins.glob(f"twin-{kernel.pid}-{kernel.kernel}-f0*")


def pack(batch, path):
    deadline = time.time() + PACKING_SECONDS
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=2) as archive:
        for file in dict.fromkeys(wanted_files(batch)):
            # These files shrink to less than a half.
            fits = file.exists() and archive.fp.tell() + file.stat().st_size / 2 < MOST_BYTES
            if fits and time.time() < deadline:
                archive.write(file, file.name)
