"""The causes of kernels that are slow for a known reason, and their figures against ncu's."""

import functools
import shutil
import unittest

import harness
from support import BUILD, GpuTest, Run, counts

PROGRAM = BUILD / "roof-causes"
FOUND_WITHOUT_COUNTERS = {"divergence", "occupancy", "small-grid", "local-memory", "instructions"}
FOUND_WITHOUT_COUNTERS |= {"no-tensor-cores", "misaligned", "launch"}
CAUSES = {"uncoalesced", "bank-conflicts", "tail", "atomics", "fp64", "l1", "l2"}
CAUSES |= FOUND_WITHOUT_COUNTERS
# What a textbook says of each. An empty cause is allowed where no single thing holds it back.
CLASSICS = {
    "naive": {"uncoalesced"},
    "tiled": {"bank-conflicts"},
    "padded": {"at-roof", ""},  # It reaches only 76 % of an H200's bandwidth.
    "product_by_rows": {"uncoalesced"},
    "product_by_columns": {"l1"},
    "product_in_tiles": {"l1"},
    "product_in_registers": {"at-roof", "l1", "instructions", "occupancy", ""},
    "sum_by_atomics": {"atomics"},
    "sum_by_remainders": {"divergence", "instructions"},
    "sum_by_strides": {"bank-conflicts"},
    "sum_by_halves": {"divergence", "instructions", "l1", ""},
    "sum_by_shuffles": {"at-roof", ""},
    "move_particles": {"uncoalesced"},
    "row_sums_by_threads": {"uncoalesced"},
    "sum_by_one_block": {"small-grid"},
    "histogram_in_global": {"atomics"},
    "gather": {"uncoalesced"},
    "keep_largest": {"local-memory"},
    "iterate_until_done": {"divergence"},
    "gelu_with_doubles": {"fp64"},
    "rotate_with_doubles": {"fp64"},
    "add_in_fours": {"at-roof"},
}
# No rule was set by these. Once one is, move that kernel to the classics.
LAYERS = {
    "channels_last": {"uncoalesced"},
    "softmax_by_threads": {"uncoalesced"},
    "squared_error": {"atomics"},
    "norm_of_eight_rows": {"small-grid"},
    "noise_with_doubles": {"fp64"},
    "copy_by_divisions": {"instructions"},
    "pool_ragged_sequences": {"tail"},
    "add_by_single_warps": {"occupancy"},
    "scores_from_columns": {"bank-conflicts"},
    "adam_step": {"at-roof"},
}
ELAPSED = ".avg.pct_of_peak_sustained_elapsed"
# For each column, ncu's metric and the difference that is allowed between the two.
FIGURES = {
    "registers": ("launch__registers_per_thread", 0),
    "possible_occupancy_percent": ("sm__maximum_warps_per_active_cycle_pct", 0.1),
    "waves": ("launch__waves_per_multiprocessor", 0.1),
    "occupancy_percent": ("sm__warps_active.avg.pct_of_peak_sustained_active", 10),
    "active_lanes": ("smsp__thread_inst_executed_pred_on_per_inst_executed.ratio", 0.5),
    "issue_percent": (f"sm__issue_active{ELAPSED}", 5),
    "l1_percent": (f"l1tex__data_pipe_lsu_wavefronts{ELAPSED}", 5),
    "conflict_percent": (f"l1tex__data_bank_conflicts_pipe_lsu_mem_shared{ELAPSED}", 5),
    "sectors_per_load": (
        "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio",
        0.5,
    ),
    "sectors_per_store": (
        "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio",
        0.5,
    ),
}


@functools.lru_cache(maxsize=None)
def run_cases(launches, source="auto"):
    return Run(f"{source}-{launches}", PROGRAM, launches, ROOF_SOURCE=source).finish(60)


def longest_rows(run):
    """For each range that the program ran."""
    ranges = [line.split()[1] for line in run.stdout.splitlines() if line.startswith("ran ")]
    return {path: max(run.at(path), key=lambda row: counts.gpu_time([row])) for path in ranges}


class Planted(GpuTest):
    def check_causes(self, run, may_be_open=()):
        self.check_status(run)
        rows = longest_rows(run)
        self.assertEqual({path.split("/")[0] for path in rows}, CAUSES)
        for path, row in rows.items():
            planted, _, version = path.split("/")
            with self.subTest(path):
                if version == "mended":
                    self.assertIn(row["cause"], ("at-roof", ""))
                elif planted in may_be_open:
                    self.assertIn(row["cause"], (planted, ""))
                else:
                    self.assertEqual(row["cause"], planted)

    def test_in_a_loop(self):
        self.check_causes(run_cases(20))

    def test_launched_once(self):
        """The budget for replays ends before the last of so many kernels."""
        run = run_cases(1)
        self.check_causes(run, CAUSES)
        named = [row for path, row in longest_rows(run).items() if "/slow" in path and row["cause"]]
        self.check_figure(len(named) >= 15, f"{len(named)} slow kernels are named", run)

    def test_without_counters_none_is_wrong(self):
        self.check_causes(run_cases(20, "software"), CAUSES - FOUND_WITHOUT_COUNTERS)

    @unittest.skipUnless(shutil.which("ncu"), "there is no ncu")
    def test_figures_against_ncu(self):
        metrics = ",".join(metric for metric, _ in FIGURES.values())
        options = ["--clock-control=none", "--csv", "--page=raw", "--print-units=base", "--nvtx"]
        options += ["--kernel-id", ":::^([1-9]|10)$", "--metrics", metrics]
        ncu = Run("ncu", "ncu", *options, PROGRAM, 1, preload=None).finish(120)
        launches = counts.parse(ncu.stdout[ncu.stdout.index('"ID"') :])
        compared = set()
        for path, row in longest_rows(run_cases(20)).items():
            theirs = [each for each in launches if any(path in cell for cell in each.values())]
            for column, (metric, allowed) in FIGURES.items():
                is_achieved = column != "occupancy_percent" or row["active_sm_percent"]
                if theirs and row[column] and is_achieved:
                    compared.add(column)
                    ours = float(row[column])
                    ours = max(ours, 16) if column == "registers" else ours  # as a launch has
                    with self.subTest(path=path, column=column):
                        figure = float(theirs[-1][metric].replace(",", ""))
                        self.assertAlmostEqual(ours, figure, delta=allowed)
        self.assertEqual(compared, set(FIGURES))


class Classics(GpuTest):
    PROGRAMS = ("examples/transpose", "tests/gpu/roof-gpu-classics")
    EXPECTED = CLASSICS

    def causes(self, source):
        found = {}
        for program in self.PROGRAMS:
            run = Run(f"{program.split('/')[-1]}-{source}", BUILD / program, ROOF_SOURCE=source)
            self.check_status(run.finish())
            found.update((row["kernel"].split("(")[0], row["cause"]) for row in run.rows)
        self.assertEqual(set(found), set(self.EXPECTED))
        return found.items()

    def test_with_counters(self):
        for kernel, cause in self.causes("auto"):
            with self.subTest(kernel):
                self.assertIn(cause, self.EXPECTED[kernel])

    def test_without_counters_none_is_wrong(self):
        for kernel, cause in self.causes("software"):
            with self.subTest(kernel):
                # A twin does not see how much of the sectors that fill the bus is put to use.
                full_bus = {"at-roof"} if kernel == "move_particles" else set()
                self.assertIn(cause, self.EXPECTED[kernel] | {""} | full_bus)


class Layers(Classics):
    PROGRAMS = ("tests/gpu/roof-gpu-layers",)
    EXPECTED = LAYERS


if __name__ == "__main__":
    harness.main()
