"""The right counts in each mode, for each way to launch."""

import functools
import os
import subprocess

import harness
from harness import BUILD
from support import MANY, MODES, REASONS, GpuTest, Run, counts, run_cases, show, words

FLOPS, BYTES = 2**24, 201_326_592


def vector_add(name, repeats, **variables):
    return Run(name, BUILD / "vector_add", FLOPS, repeats, **variables).finish()


class VectorAdd(GpuTest):
    def check_row(self, run, launches, percent):
        self.check_status(run)
        self.check("vector_add: correct" in run.stdout, "a correct sum", run)
        row = self.only_row(run)
        self.check(int(row["launches"]) == launches, f"{launches} launches", run)
        self.check_complete(run, [row])
        self.check_close("FLOPs", counts.number(row, "flops"), FLOPS, 0, run)
        self.check_close("DRAM bytes", counts.number(row, "dram_bytes"), BYTES, percent, run)
        self.check(row["bound"] == "memory", "bound is memory", run)
        return row

    def test_launched_once_as_the_readme_types_it(self):
        run = Run("once", BUILD / "vector_add", preload="libroof.so").finish()
        row = self.check_row(run, 1, 8)
        self.assertEqual((row["grid"], row["block"]), ("65536x1x1", "256x1x1"))
        self.check(row["timed_launches"] == "1", "the time of the launch as it ran", run)
        self.assertEqual(list(run.files), ["roofline.csv"])
        self.assertEqual(len(run.stdout.splitlines()), 1)
        for text in ("vector_add", "roofline.csv"):
            self.check(text in run.stderr, f"{text} in the summary", run)

    def test_launched_once_without_twins(self):
        run = vector_add("once-counters", 1, ROOF_SOURCE="counters")
        self.assertEqual(self.check_row(run, 1, 8)["source"], "replayed")

    def test_launched_100_times(self):
        bare = vector_add("bare", 100, preload=None)
        run = vector_add("auto", 100)
        row = self.check_row(run, 100, 1)
        self.check_close("intensity", counts.number(row, "intensity"), 1 / 12, 1, run)
        self.check(row["source"] == "counted", "counts made in place replace the replay's", run)
        # The benchmark holds this figure to its target.
        show(f"time_ns: {row['time_ns']}, bare {1e3 * float(words(bare.stdout)['warm_us']):.0f}")

    def test_rotate(self):
        run = vector_add("rotate", 100, ROOF_MODE="rotate")
        self.assertEqual(self.check_row(run, 100, 1)["source"], "counted")

    def test_rotate_never_replays(self):
        run = vector_add("rotate-once", 1, ROOF_MODE="rotate", ROOF_SOURCE="counters")
        row = self.only_row(run)
        self.check(not counts.is_complete(row) and "rare" in counts.flags(row), "rare", run)
        self.check(run.messages("--mode|ROOF_MODE"), "the option that completes the row", run)

    def test_replay(self):
        run = vector_add("replay", 100, ROOF_MODE="replay")
        self.assertEqual(self.check_row(run, 100, 8)["source"], "replayed")

    def test_every(self):
        run = vector_add("every", 100, ROOF_MODE="every")
        self.assertEqual(self.check_row(run, 100, 3)["source"], "counted")

    def test_time(self):
        run = vector_add("time", 100, ROOF_MODE="time", ROOF_QUIET=1)
        row = self.only_row(run)
        self.check_timed(run, [row])
        self.check((row["launches"], row["source"]) == ("100", "timed"), "100 timed launches", run)
        self.check(not any(row[column] for column in counts.COUNT_COLUMNS), "empty counts", run)
        self.assertEqual(run.stderr, "")

    def test_injected_by_the_driver_on_a_gpu_chosen_by_uuid(self):
        query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        if "CUDA_VISIBLE_DEVICES" in os.environ:
            query.append("--id=" + os.environ["CUDA_VISIBLE_DEVICES"].split(",")[0])
        uuid = subprocess.check_output(query, text=True).split()[-1]
        run = vector_add(
            "injected",
            1,
            preload=None,
            CUDA_INJECTION64_PATH=BUILD / "libroof.so",
            CUDA_VISIBLE_DEVICES=uuid,
        )
        self.assertEqual(self.check_row(run, 1, 8)["device_uuid"], uuid)


class Grouping(GpuTest):
    def check_sizes(self, run):
        rows = self.check_counted(run, "sizes")
        self.check(len(rows) == 3 and len(counts.by_shape(rows)) == 1, "3 rows of one shape", run)
        for size, row in zip((2, 3, 4), sorted(rows, key=lambda row: int(row["flops"]))):
            self.check_close("FLOPs", int(row["flops"]), size << 25, 0, run)
            self.check_close("DRAM bytes", int(row["dram_bytes"]), 8 * size << 25, 8, run)

    def test_three_sizes_launched_once(self):
        self.check_sizes(run_cases("sizes-once", 1, "sizes"))

    def test_three_sizes_in_turn(self):
        self.check_sizes(run_cases("sizes-rotate", MANY, "sizes", ROOF_MODE="rotate"))

    def test_twenty_kernels_launched_once(self):
        self.check_all(self.check_counted, run_cases("twenty", 1, "twenty"), 20)

    def test_no_replay_without_a_budget(self):
        run = run_cases("no-budget", 1, "twenty", ROOF_REPLAY_BUDGET=0, ROOF_SOURCE="counters")
        self.check_all(self.check_unharmed, run, 20)
        replayed = [row for row in run.rows if row["source"] == "replayed"]
        self.check(not replayed, "no replay", run, replayed)

    def test_memory_nearly_full(self):
        run = run_cases("full-memory", MANY, "full_memory")
        used = int(words(run.stdout).get("used_percent", 0))
        self.check_figure(used >= 95, f"device memory in use: {used} %, target 95 %", run)
        self.check_counted(run, "full-memory")

    def test_work_that_depends_on_data(self):
        run = run_cases("data-dependent", 400, "data_dependent")
        rows = self.check_unharmed(run, "data-dependent")
        expected = int(run.cases["data-dependent"]["flops"])
        self.check_close("FLOPs", counts.total(rows, "flops"), expected, 5, run)

    def test_launches_that_look_alike_keep_their_own_counts(self):
        run = run_cases("look-alikes", MANY, "warmed_up", "clusters", "same_name")
        self.check_status(run)
        for case in sorted({"warmed-up", "same-name", *run.cases}):
            with self.subTest(case):
                self.check_counted(run, case)

    def test_16_threads_on_their_own_streams(self):
        run = run_cases("threads", 5000, "threads")
        self.check_all(functools.partial(self.check_counted_or_excused, reasons=REASONS), run, 16)


class WaysToLaunch(GpuTest):
    WAYS = ("runtime_ways", "driver_ways", "second_context")

    def test_replayed(self):
        run = run_cases("ways-replay", 1, *self.WAYS, ROOF_MODE="replay")
        self.check_all(self.check_counted, run, 12)

    def test_counted_in_place(self):
        run = run_cases("ways-rotate", MANY, *self.WAYS, ROOF_MODE="rotate")
        self.check_all(self.check_counted, run, 12)

    def test_the_legacy_launch_has_a_row(self):
        run = run_cases("legacy", 10, "legacy_way")
        self.check_all(self.check_unharmed, run, 1)


class FurtherMetrics(GpuTest):
    # One from the hardware and one from patched code, for 2^20 values in 1024 blocks.
    EXPECTED = {"sm__ctas_launched.sum": 1024, "smsp__sass_inst_executed_op_global_ld.sum": 2**15}

    def test_in_every_mode(self):
        for mode in MODES:
            with self.subTest(mode):
                metrics = ",".join(self.EXPECTED)
                run = run_cases(
                    f"metrics-{mode}", MANY, "plain", ROOF_MODE=mode, ROOF_METRICS=metrics
                )
                row = self.only_row(run)
                if mode == "time":
                    self.check(not any(map(row.get, self.EXPECTED)), "empty cells", run)
                    continue
                self.check_counted(run, "plain")
                for metric, expected in self.EXPECTED.items():
                    self.check_close(metric, counts.number(row, metric), expected, 1, run)

    def test_an_unknown_metric_is_named_and_costs_no_count(self):
        run = run_cases("unknown-metric", 1, "plain", ROOF_METRICS="sm__no_such_thing.sum")
        self.check(len(run.messages("sm__no_such_thing")) == 1, "one message", run)
        self.check_counted(run, "plain")


if __name__ == "__main__":
    harness.main()
