"""roof diff: what moved, and the status for CI."""

import json

import harness
from cases import Case, row, timed


class Diff(Case):
    def gate(self, old, new, status, limit="5"):
        return self.diff(old, new, "--fail-above", limit, status=status)

    def changes(self, old, new, *words):
        lines = json.loads(self.diff(old, new, "--format=json", *words).stdout)["rows"]
        return {line["name"]: line for line in lines}

    def test_what_moved_came_and_went(self):
        changes = self.changes(
            [row("a"), row("b"), row("c"), row("gone")],
            [row("a", time_ns=1.5e6, dram_bytes=1e9), row("b", time_ns=8e5), row("c"), row("new")],
        )
        verdicts = {name: line["verdict"] for name, line in changes.items()}
        self.assertEqual(
            verdicts, {"a": "slower", "b": "faster", "c": "same", "gone": "went", "new": "came"}
        )
        keys = "time_percent", "flops_percent", "dram_bytes_percent", "intensity_percent"
        self.assertEqual([changes["a"][key] for key in keys], [50, 0, 100, -50])
        self.assertEqual(
            [line["effect_ns"] for line in changes.values()], [-1e8, 1e8, 5e7, -2e7, 0]
        )

    def test_a_cause_goes_away(self):
        slow = row("f", time_ns=2e6, cause="bank-conflicts")
        mended = row("f", time_ns=5.5e5)
        line = self.changes([slow], [mended])["f"]
        self.assertEqual((line["old_cause"], line["new_cause"]), ("bank-conflicts", "at-roof"))
        for form in "table", "markdown":
            text = self.diff([slow], [mended], "--format", form).stdout
            self.assertIn("Its cause was bank-conflicts, and is now at-roof.", text)
        self.assertNotIn("cause", self.diff([slow], [{**slow, "cause": ""}]).stdout)

    def test_ranges_pair_when_their_kernels_change(self):
        changes = self.changes(
            [row("a", nvtx="x/1")], [row("b", nvtx="x/2")], "--by=nvtx", "--depth=1"
        )
        self.assertEqual(changes["x"]["verdict"], "same")

    def test_rows_pair_by_range_and_shape(self):
        def run(small_ns, nvtx):
            return [
                row("a", grid="1x1x1", time_ns=small_ns),
                row("a", grid="9x1x1"),
                row("a", grid="9x1x1", block="32x1x1", nvtx=nvtx),
            ]

        old, new = run(1e6, "x"), run(3e6, "y")[::-1]
        lines = json.loads(self.diff(old, new, "--by=row", "--format=json").stdout)["rows"]
        self.assertEqual(
            [(line["grid"], line["nvtx"], line["verdict"]) for line in lines],
            [
                ("1x1x1", None, "slower"),
                ("9x1x1", "x", "went"),
                ("9x1x1", "y", "came"),
                ("9x1x1", None, "same"),
            ],
        )
        self.assertIn("Grid 9x1x1, block 32x1x1, in y.", self.diff(old, new, "--by=row").stdout)

    def test_a_long_range_is_cut_between_characters(self):
        rows = [row("a", grid="9x1x1", nvtx="ab" + "層" * 60)]
        self.assertIn(f"ab{'層' * 52}.", self.diff(rows, rows, "--by=row").stdout)

    def test_other_numbers_of_launches_are_not_the_same(self):
        old = [row(name, launches=1000) for name in "abc"]
        new = [row("a", launches=40), row("b", launches=1100), row("c", launches=1001)]
        verdicts = [line["verdict"] for line in self.changes(old, new).values()]
        self.assertEqual(verdicts, ["fewer", "more", "same"])
        self.assertRegex(self.diff(old[:1], new[:1]).stdout, r"\na +fewer .* -96%\n")

    def test_a_filter_that_leaves_nothing_is_named(self):
        run = [row("a")]
        self.assertIn("passes the filter", self.diff(run, run, "--kernels=z").stdout)
        done = self.diff(run, run, "--kernels=z", "--fail-above=5", status=2)
        self.assertIn("passes the filter", done.stderr)

    def test_names_cannot_drive_the_terminal(self):
        old, new = ([row("a\033", nvtx="\033[2J", grid="\033", device=f"{i}\033")] for i in "12")
        for form in "table", "markdown", "csv", "json":
            done = self.diff(old, new, "--by=row", "--format", form)
            self.assertIn("x1b", done.stdout)
            self.assertNotIn("\033", done.stdout + done.stderr)

    def test_missing_counts_are_no_change(self):
        for other in timed("a"), row("a", flags="partial", flops_fp32=1):
            self.assertIsNone(self.changes([row("a")], [other])["a"]["flops_percent"])

    def test_the_limit(self):
        old, new = (
            [row("a"), row("b", launches=9000)],
            [row("a", time_ns=1.2e6), row("b", launches=9000)],
        )
        self.assertIn("Regression", self.gate(old, new, 1).stdout)
        self.assertIn("No regression", self.gate(old, new, 0, limit="25%").stdout)
        self.gate(new, old, 0)
        self.diff(old, new)

    def test_noise_shrinks_with_more_samples(self):
        for samples, status in (1, 0), (100, 1):
            old, new = row("a", timed_launches=samples), row("a", time_ns=1.03e6)
            self.gate([old], [{**new, "timed_launches": samples}], status, limit="1")

    def test_what_is_too_small_to_fail(self):
        self.gate([row("a", time_ns=1500)], [row("a", time_ns=1900)], 0)
        big = row("big", launches=10000)
        self.gate([big, row("a", time_ns=5000)], [big, row("a", time_ns=9000)], 0)

    def test_waiting_is_no_regression(self):
        self.gate(
            [row("a"), timed("nccl", flags="waits")],
            [row("a"), timed("nccl", flags="waits", time_ns=5e6)],
            0,
        )

    def test_new_or_more_launches_fail_the_total(self):
        old = [row("a"), row("b"), row("c")]
        self.assertIn("GPU time grew", self.gate(old, [*old, row("d")], 1).stdout)
        self.gate(old, [row("a", launches=200), *old[1:]], 1)

    def test_a_longer_run_is_not_slower(self):
        done = self.gate([row("a"), row("b")], [row(name, launches=300) for name in "ab"], 0)
        self.assertIn("3 times as often", done.stderr)

    def test_warns_of_other_gpus_and_clocks(self):
        base = {"device": "A", "device_uuid": "GPU-1", "sm_clock_mhz": 1980}
        self.assertEqual(self.diff([row("a", **base)], [row("a", **base)]).stderr, "")
        for key, value in ("device", "B100"), ("device_uuid", "GPU-2"), ("sm_clock_mhz", 1410):
            done = self.diff([row("a", **base)], [row("a", **{**base, key: value})])
            self.assertRegex(done.stderr, f"Warning.*differ.*{value}")

    def test_an_empty_run_does_not_pass(self):
        self.assertIn("no timed kernel", self.gate([row("a")], "kernel,time_ns\n", 2).stderr)

    def test_bad_usage(self):
        self.assertIn("two files", self.roof("diff", self.save([row("a")]), status=2).stderr)
        self.assertIn("--fail-above", self.gate([row("a")], [row("a")], 2, limit="-1").stderr)


if __name__ == "__main__":
    harness.main()
