"""Which cause a row's evidence singles out, and what its advice then says."""

import harness
from cases import Case, row

# A kernel at a fifth of its roof that fills the GPU, and in which nothing stands out.
QUIET = {
    "dram_bytes": 2e8,
    "l1_bytes": 2e8,
    "grid": "8000x1x1",
    "block": "256x1x1",
    "sm_count": 100,
    "registers": 32,
    "possible_occupancy_percent": 100,
    "waves": 10,
    "active_sm_percent": 99,
    "active_lanes": 32,
    "issue_percent": 20,
    "l1_percent": 20,
    "shared_percent": 0,
    "conflict_percent": 0,
    "l2_percent": 20,
    "local_percent": 0,
    "excess_sectors_percent": 0,
    "widest_load_bytes": 4,
    "widest_store_bytes": 4,
    "sectors_per_load": 4,
    "sectors_per_store": 4,
    "peak_fp64_gflops_per_s": 5000,
}
SCATTERED = {"excess_sectors_percent": 78, "sectors_per_store": 32}
FEW_WARPS = {"possible_occupancy_percent": 12.5, "waves": 80}
AT_ROOF = {"dram_bytes": 9e8, "l1_bytes": 9e8}
# Each 5e7 FLOPs of fp64 are 1 % of their peak.
BUSY_ISSUE = {"issue_percent": 75, "l1_percent": "", "flops_fp32": 0}

NAMED = [
    ("at-roof", "only fewer bytes", AT_ROOF),
    ("uncoalesced", "Each store fills 4 of a sector's 32 bytes", {**SCATTERED, "l2_percent": 90}),
    ("uncoalesced", "Each store fills 4", {**SCATTERED, "l1_percent": 40}),
    ("uncoalesced", "Each store fills 4", {**SCATTERED, **AT_ROOF}),
    (
        "uncoalesced",
        "Each load uses 8 of",
        {"excess_sectors_percent": 60, "sectors_per_load": 16, "l1_percent": 90},
    ),
    (
        "bank-conflicts",
        "take 8.0 times as long: pad its rows",
        {"l1_percent": 90, "shared_percent": 80, "conflict_percent": 70},
    ),
    (
        "bank-conflicts",
        "take 1.5 times as long",
        {"l1_percent": 85, "shared_percent": 81, "conflict_percent": 27},
    ),
    ("divergence", "Only 4 of a warp's 32 lanes", {"issue_percent": 80, "active_lanes": 4}),
    ("occupancy", "at 255 registers a thread", {**FEW_WARPS, "registers": 255}),
    ("occupancy", "at 200 kB of shared memory", {**FEW_WARPS, "shared_bytes": 2e5}),
    (
        "occupancy",
        "use larger blocks",
        {"possible_occupancy_percent": 25, "waves": 5, "block": "32x1x1"},
    ),
    ("small-grid", "A grid of 10 leaves 90 of the 100 SMs idle", {"grid": "10x1x1"}),
    ("small-grid", "25600 threads fill only 12%", {"grid": "100x1x1", "waves": 0.125}),
    ("tail", "101 blocks leave the SMs idle for 50%", {"grid": "101x1x1", "active_sm_percent": ""}),
    ("tail", "works only 30% as long as the busiest", {"active_sm_percent": 30}),
    ("atomics", "a slice of L2 busy for 95%", {"atomic_percent": 95}),
    ("atomics", "a slice of L2 busy for 33%", {"atomic_percent": 33}),
    ("atomics", "shared memory busy for 70%", {"l1_percent": 90, "shared_atomic_percent": 70}),
    ("local-memory", "30% of its instructions", {"local_percent": 30}),
    ("fp64", "fp32 has 2 times the rate", {"fp64_percent": 90}),
    ("fp64", "write constants as 0.5f", {"special_percent": 90, "flops_fp64": 1e6}),
    ("fp64", "write constants", {"issue_percent": 67, "fp64_percent": 37, "special_percent": 43}),
    ("fp64", "fp32 has 2 times the rate", {"issue_percent": 67, "fp64_percent": 37}),
    ("fp64", "fp32 has 2 times the rate", {**BUSY_ISSUE, "flops_fp64": 31 * 5e7}),
    ("instructions", "takes 75%", {**BUSY_ISSUE, "flops_fp64": 14 * 5e7}),
    ("instructions", "takes 75%", {**BUSY_ISSUE, "flops_fp64": 16 * 5e7, "fp64_percent": 20}),
    ("l1", "L1 is busy for 90%", {"l1_percent": 90}),
    ("l1", "Shared memory is busy", {**SCATTERED, "l1_percent": 90, "shared_percent": 80}),
    ("l2", "L2 runs at 85%", {"l2_percent": 85}),
    ("instructions", "Issuing instructions takes 85%", {"issue_percent": 85, "l1_percent": 70}),
    ("instructions", "Issuing instructions takes 85%", {"issue_percent": 85, "l1_percent": ""}),
    ("instructions", "avoid divisions", {"integer_percent": 90}),
    ("instructions", "reuse the results of exp", {"special_percent": 90}),
    ("launch", "capture a graph", {"time_ns": 3000, "dram_bytes": 10, "flops_fp32": 10}),
]
OPEN = {
    "nothing stands out": {},
    "a waste in a unit with time to spare": SCATTERED,
    "conflicts in a unit with time to spare": {"shared_percent": 20, "conflict_percent": 18},
    "few lanes, while instructions are not the limit": {"active_lanes": 4},
    "a unit that is less busy than DRAM": {"dram_bytes": 7.5e8, "l2_percent": 70},
    "a busy L1 without the figures of its waste": {"l1_percent": 90, "conflict_percent": ""},
    "fairly busy issue, where L1 may be busier": {"issue_percent": 67, "l1_percent": ""},
    "busy issue, where doubles may be behind it": {**BUSY_ISSUE, "flops_fp64": 16 * 5e7},
    "atomics beside a busier cache": {"atomic_percent": 33, "l2_percent": 50},
    "few threads, and no room for more": {"possible_occupancy_percent": 25, "waves": 0.97},
    "few warps on the tensor cores": {
        **FEW_WARPS,
        "flops_tensor_bf16": 1e9,
        "peak_tensor_bf16_gflops_per_s": 1e5,
    },
}


class Causes(Case):
    def line(self, cells, kernel="f"):
        return self.report([row(kernel, **{**QUIET, **cells})])["rows"][0]

    def test_each_has_its_figure_and_its_cure(self):
        for cause, advice, cells in NAMED:
            with self.subTest(cause, cells=cells):
                line = self.line(cells)
                self.assertEqual(line["cause"], cause)
                self.assertIn(advice, line["advice"])

    def test_an_open_case_gets_the_ncu_command(self):
        for title, cells in OPEN.items():
            with self.subTest(title):
                line = self.line(cells)
                self.assertIsNone(line["cause"])
                self.assertIn("-k 'f'", line["ncu_command"])

    def test_scattered_accesses_that_the_caches_put_to_use_are_at_the_roof(self):
        self.assertEqual(self.line({**SCATTERED, **AT_ROOF, "l1_bytes": 4e9})["cause"], "at-roof")

    def test_a_librarys_caller_is_not_told_to_rewrite_it(self):
        for cause, _, cells in NAMED:
            with self.subTest(cause, cells=cells):
                line = self.line(cells, "at::native::index_kernel<4>")
                self.assertEqual(line["cause"], cause)
                cure = line["advice"].split(": ")[-1]
                self.assertNotRegex(cure, "thread|warp|block|register|shared memory|wider|pad")


if __name__ == "__main__":
    harness.main()
