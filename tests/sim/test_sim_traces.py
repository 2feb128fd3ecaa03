"""The real collector on launches that were recorded on a GPU: its coverage, error and cost.

The costs are those of model/costs.h on a clock of the simulation's own, so every run is the same.
"""

import io
import re
import sys

import harness
from simulation import ADD, HERE, WITH_TWINS, Case, N, is_complete, share_with_counts

TRACES = harness.SOURCE / "tests" / "traces"
sys.path.append(str(TRACES))
import traces  # noqa: E402


def errors(rows, work):
    """Of the FLOPs and of the bytes in the complete rows, summed over kernels, as shares."""
    flops = reads = whole = 0
    for kernel, units in work.items():
        own = [row for row in rows if row["kernel"] == kernel and row["total_time_ns"] != ""]
        complete = list(filter(is_complete, own))
        time = sum(row["total_time_ns"] for row in complete)
        expected = units * share_with_counts(own) if complete else 0
        flops += abs(sum(row["flops_fp32"] * row["launches"] for row in complete) - expected)
        reads += abs(sum(r["dram_read_bytes"] * r["launches"] for r in complete) / 1000 - time)
        whole += time
    return flops / whole, reads / whole


# A trace, its launches, the GPU's gigabytes in use; and for each source of counts the least
# coverage, the largest error and the most seconds.
CASES = {
    "a short program": ("short", None, 0.3, (1, 0.01, 0.5), (1, 0.01, 0.4), (1, 0.01, 0.02)),
    "the same on a full GPU": ("short", None, 75, (1, 0.01, 0.6), (1, 0.01, 0.35), (1, 0.01, 0.02)),
    "GPT-2": ("gpt2", None, 0.3, (0.999, 0.01, 2.5), (0.999, 0.01, 2.1), (0.999, 0.015, 0.4)),
    "three steps of it": (
        "gpt2",
        2400,
        0.3,
        (0.2, 0.03, 1.6),
        (0.99, 0.02, 1.7),
        (0.99, 0.06, 0.4),
    ),
    "ResNet": ("resnet", None, 0.3, (0.99, 0.01, 3.2), (0.999, 0.01, 2.2), (0.999, 0.015, 0.4)),
    "decoding": (
        "decoding",
        None,
        0.3,
        (0.985, 0.02, 7.7),
        (0.998, 0.015, 2.8),
        (0.998, 0.015, 0.3),
    ),
    "serving": ("serving", None, 75, (0.99, 0.02, 5.5), (0.999, 0.02, 2.8), (0.999, 0.02, 0.2)),
}
SOURCES = ("counters", "auto", "software")


class Traces(Case):
    def check(self, script, work, limits, source):
        rows = self.simulate(script, SIM_TIME="modelled", ROOF_SOURCE=source, **WITH_TWINS).rows
        found = share_with_counts(rows), max(errors(rows, work)), rows[0]["run_counting_ns"] / 1e9
        print("  {}: coverage {:.4f}, error {:.4f}, {:.2f} s".format(source, *found))
        self.assertGreaterEqual(found[0], limits[0])
        self.assertLessEqual(found[1], limits[1])
        self.assertLessEqual(found[2], limits[2])

    def test_each_trace_with_each_source(self):
        path = self.new_folder() / "script"
        for title, (name, launches, gigabytes, *all_limits) in CASES.items():
            print(title)
            with open(path, "w") as file:
                work = traces.write_script(TRACES / f"{name}.json.xz", file, launches)
            for source, limits in zip(SOURCES, all_limits):
                with self.subTest(title, source=source):
                    self.check([f"allocate {gigabytes}", ("run", str(path))], work, limits, source)

    def test_groups_that_rest_take_their_turn_once_the_counters_open_again(self):
        text, path = io.StringIO(), self.new_folder() / "script"
        traces.write_script(TRACES / "gpt2.json.xz", text)
        lines = text.getvalue().splitlines()
        path.write_text("\n".join(lines + (["skip 8"] + lines[len(lines) // 2 :]) * 8) + "\n")
        run = self.simulate([("run", str(path))], SIM_TIME="modelled", ROOF_VERBOSE=1, **WITH_TWINS)
        late = run.stderr.split("released the counters", 1)[1]
        traffic_windows = re.findall(r"closed passes 0x1 .* (\d+) launches", late)
        self.assertEqual(len(traffic_windows), 1)
        self.assertGreater(int(traffic_windows[0]), 30)

    def test_a_recording_gives_its_launches_back(self):
        folder = self.new_folder()
        script = f"{ADD}; repeat 6; launch add n={N}+{N}i%2; skip 0.001; end; sync"
        recorder = {"CUDA_INJECTION64_PATH": HERE / "librecord_trace.so", "TRACE": folder / "lines"}
        self.simulate(script, LD_PRELOAD=None, SIM_TIME="modelled", **recorder)
        (kernel,) = traces.pack(folder / "lines", [])["kernels"]
        launches = list(traces.launches_of(kernel))
        self.assertEqual([words[-1] for words, _, _ in launches], [N, 2 * N] * 3)
        self.assertEqual([round(ns / 40000) for _, _, ns in launches], [1, 2] * 3)


if __name__ == "__main__":
    harness.main()
