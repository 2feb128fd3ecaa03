"""Launch traces from a real GPU: packs what record.c wrote, and turns it into a simulator's script.

Usage: python3 traces.py RECORDING TRACE.json.xz [SYMBOL...]

The work of the named kernels depends on data, so it follows each launch's duration. For the others
it follows the median duration of the launches with the same arguments.
"""

import itertools
import json
import lzma
import math
import statistics
import sys
from collections import Counter, defaultdict

GEOMETRY_WORDS = 5  # blocks in three dimensions, threads, shared memory
STEPS_IN_E = 50  # Durations are kept to 2 %.
LONG_GAP_US = 2000  # Shorter times between two launches are replaced by their mean.
SYNC = -1
POLLS, TENSOR = 1, 4


def read_recording(path):
    kernels, shapes, events, durations = {}, {}, [], {}
    with open(path) as file:
        for kind, *words in map(str.split, file):
            if kind == "kernel":
                kernels[words[0]] = (int(words[1]), words[2] == "library", words[3])
            elif kind == "shape":
                shapes[words[0]] = (words[1], [int(word, 16) for word in words[2:]])
            elif kind == "launch":
                events.append((words[2], int(words[1]), words[0], words[3]))
            elif kind == "sync":
                events.append((None, int(words[0]), None, None))
            elif kind == "ran":
                durations[words[0]] = int(words[1])
    return kernels, shapes, [e for e in events if not e[0] or durations.get(e[2])], durations


def telling_words(shapes):
    """A column for each word of the geometry, and for each argument word that ever changes."""
    columns = list(itertools.zip_longest(*shapes, fillvalue=0))
    changing = [column for column in columns[GEOMETRY_WORDS:] if len(set(column)) > 1]
    return columns[:GEOMETRY_WORDS] + list(dict.fromkeys(changing))


def pack(path, data_dependent):
    """Like values are kept together, which is what makes the file small."""
    kernels, shapes, events, durations = read_recording(path)
    numbers, streams = {name: i for i, name in enumerate(kernels)}, {"(nil)": 0}
    known, chosen, codes = defaultdict(dict), defaultdict(list), defaultdict(list)
    order, on_stream, gaps = [], [], []
    for (shape, at, correlation, stream), before in zip(events, [events[0], *events]):
        gaps.append((at - before[1]) // 1000 if shape else 0)
        if not shape:
            order.append(SYNC)
            continue
        kernel = shapes[shape][0]
        order.append(numbers[kernel])
        on_stream.append(streams.setdefault(stream, len(streams)))
        chosen[kernel].append(known[kernel].get(shape, -1))
        known[kernel].setdefault(shape, len(known[kernel]))
        codes[kernel].append(round(STEPS_IN_E * math.log(durations[correlation])))
    return {
        "kernels": [
            {
                "traits": traits,
                "library": library,
                "data_dependent": symbol in data_dependent,
                "words": telling_words([shapes[shape][1] for shape in known[name]]),
                "shapes": chosen[name],
                "durations": codes[name],
            }
            for name, (traits, library, symbol) in kernels.items()
        ],
        "order": order,
        "streams": on_stream,
        "gap_us": statistics.mean(gap for gap in gaps if 0 < gap < LONG_GAP_US),
        "long_gaps_us": {i: gap for i, gap in enumerate(gaps) if gap >= LONG_GAP_US},
    }


def launches_of(kernel):
    """Each launch as its words, its work and its duration. Work is in nanoseconds too."""
    shapes, new = list(zip(*kernel["words"])), itertools.count()
    chosen = [next(new) if shape < 0 else shape for shape in kernel["shapes"]]
    durations = [round(math.exp(code / STEPS_IN_E)) for code in kernel["durations"]]
    by_shape = defaultdict(list)
    for shape, duration in zip(chosen, durations):
        by_shape[shape].append(duration)
    usual = {shape: statistics.median_low(all_ns) for shape, all_ns in by_shape.items()}
    for shape, duration in zip(chosen, durations):
        yield shapes[shape], duration if kernel["data_dependent"] else usual[shape], duration


def write_script(path, out, most_launches=None):
    """Returns each kernel's work. A unit of it is 1 FLOP in fp32 and 1,000 bytes read."""
    with lzma.open(path) as file:
        trace = json.load(file)
    for number, kernel in enumerate(trace["kernels"]):
        traits = " polls" * bool(kernel["traits"] & POLLS)
        traits += " bf16=4096" * bool(kernel["traits"] & TENSOR)
        print(f"kernel k{number} fadd=1 read=1000 l2=1000{traits}", file=out)
    launches = list(map(launches_of, trace["kernels"]))
    streams, work = iter(trace["streams"]), Counter()
    for place, number in enumerate(trace["order"][:most_launches]):
        if number == SYNC:
            print("sync", file=out)
            continue
        (x, y, z, threads, shared, *words), units, duration = next(launches[number])
        work[f"k{number}"] += units
        gap = trace["long_gaps_us"].get(str(place), trace["gap_us"]) / 1e6
        print(
            f"skip {gap:.7f}\nlaunch k{number} grid={x} rows={y} layers={z} block={threads}",
            f"shared={shared} words={','.join(map(str, words))} work={units} ns={duration}",
            f"stream={next(streams)}{' from=library' * trace['kernels'][number]['library']}",
            file=out,
        )
    print("sync", file=out)
    return work


if __name__ == "__main__":
    with lzma.open(sys.argv[2], "wt", preset=9 | lzma.PRESET_EXTREME) as packed:
        json.dump(pack(sys.argv[1], sys.argv[3:]), packed, separators=(",", ":"))
