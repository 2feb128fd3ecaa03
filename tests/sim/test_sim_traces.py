"""The real collector on launches that were recorded on a GPU: its coverage, error and cost.

The costs are those of model/costs.h on a clock of the simulation's own, so every run is the same.
"""

import sys

import harness
from simulation import ADD, HERE, Case, N, is_complete, share_with_counts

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


class Traces(Case):
    def check(self, name, coverage, error, seconds, most_launches=None, gigabytes=0.3):
        script = self.new_folder() / "script"
        with open(script, "w") as file:
            work = traces.write_script(TRACES / f"{name}.json.xz", file, most_launches)
        run = self.simulate([f"allocate {gigabytes}", ("run", str(script))], SIM_TIME="modelled")
        rows = run.rows
        found = share_with_counts(rows), max(errors(rows, work)), rows[0]["run_counting_ns"] / 1e9
        print("{}: coverage {:.4f}, error {:.4f}, {:.2f} s".format(self.id(), *found))
        self.assertGreaterEqual(found[0], coverage)
        self.assertLessEqual(found[1], error)
        self.assertLessEqual(found[2], seconds)

    def test_a_recording_gives_its_launches_back(self):
        folder = self.new_folder()
        script = f"{ADD}; repeat 6; launch add n={N}+{N}i%2; skip 0.001; end; sync"
        recorder = {"CUDA_INJECTION64_PATH": HERE / "librecord_trace.so", "TRACE": folder / "lines"}
        self.simulate(script, LD_PRELOAD=None, SIM_TIME="modelled", **recorder)
        (kernel,) = traces.pack(folder / "lines", [])["kernels"]
        launches = list(traces.launches_of(kernel))
        self.assertEqual([words[-1] for words, _, _ in launches], [N, 2 * N] * 3)
        self.assertEqual([round(ns / 40000) for _, _, ns in launches], [1, 2] * 3)

    def test_a_short_program(self):
        self.check("short", coverage=1, error=0.01, seconds=0.35)

    def test_a_short_program_on_a_full_gpu(self):
        self.check("short", coverage=1, error=0.01, seconds=0.5, gigabytes=75)

    def test_gpt2(self):
        self.check("gpt2", coverage=0.999, error=0.01, seconds=2.2)

    def test_seven_steps_of_gpt2(self):
        self.check("gpt2", coverage=0.985, error=0.01, seconds=2.1, most_launches=5500)

    def test_resnet(self):
        self.check("resnet", coverage=0.999, error=0.01, seconds=2.9)

    def test_decoding(self):
        self.check("decoding", coverage=0.99, error=0.025, seconds=7.3)

    def test_serving(self):
        self.check("serving", coverage=0.995, error=0.025, seconds=4.6, gigabytes=75)


if __name__ == "__main__":
    harness.main()
