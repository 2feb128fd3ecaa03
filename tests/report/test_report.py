"""roof report: its numbers, its advice and its formats."""

import csv
import io
import json
import os
import pty

import harness
from cases import Case, row, timed

RUN = [
    row("near", time_ns=2_000_000, dram_bytes=1_900_000_000, nvtx="step/forward"),
    row("half", nvtx="step/backward"),
    row("far", time_ns=800_000, dram_bytes=80_000_000, nvtx="step/forward"),
    timed("nccl", time_ns=6_200_000, flags="waits"),
]


def column(report, key, sheet="rows"):
    return [point[key] for point in report[sheet]]


class Numbers(Case):
    def test_ranked_by_time_to_win(self):
        report = self.report(RUN)
        self.assertEqual(column(report, "kernel"), ["far", "half", "near", "nccl"])
        self.assertEqual(column(report, "saving_ns"), [72e6, 50e6, 10e6, None])
        self.assertEqual(column(report, "share_percent"), [8, 10, 20, 62])
        self.assertEqual(column(report, "bound"), ["latency", "memory", "memory", None])
        self.assertEqual(report["totals"]["uncounted_ns"], 620e6)

    def test_a_long_kernel_below_the_cut_is_named(self):
        self.assertIn("nccl takes 62%", self.roof("report", self.save(RUN), "--top=1").stdout)

    def test_a_tiny_share_is_not_shown_as_none(self):
        said = self.roof("report", self.save([row("a"), timed("b", time_ns=10)])).stdout
        self.assertIn("missing or partial for <0.1% of", said)

    def test_filters_keep_shares_of_the_whole(self):
        report = self.report(RUN, "--nvtx=forward$", "--kernels=ar", "--exclude=^f")
        self.assertEqual(
            (column(report, "kernel"), column(report, "share_percent")), (["near"], [20])
        )

    def test_a_filter_that_leaves_nothing_does_not_deny_the_run(self):
        report = self.report(RUN, "--kernels=zzz")
        self.assertEqual(report["heading"], "1 s of GPU time in 400 launches, measured ceilings")
        self.assertEqual((report["rows"], report["notes"]), ([], ["No kernel passes the filter."]))
        self.assertIn("Unknown GPU time in 100", self.report([timed("f", time_ns="")])["heading"])

    def test_uncounted_flops_are_not_zero(self):
        no_tensor_work = row("f", flops_fp32="", flops_tensor_bf16=0, flops=0, flags="partial")
        for rows in [no_tensor_work], [no_tensor_work] * 2:
            report = self.report(rows)
            (point,) = report["rows"]
            self.assertEqual(
                [point[key] for key in ("flops", "intensity", "gflops_per_s")], [None] * 3
            )
            self.assertEqual((report["totals"]["flops"], point["dram_gb_per_s"]), (None, 500))
        counted = {key: 0 for key in point if key.startswith("flops_")}
        (point,) = self.report([row("f", **counted, dram_bytes="", flags="partial")])["rows"]
        self.assertEqual(point["flops"], 0)

    def test_parts_with_different_ceilings_keep_their_least_times(self):
        dense = row("f", flops_fp32=8e9, dram_bytes=1e8, l2_bytes=0, peak_l2_gb_per_s=3000)
        confined = {**dense, "flops_fp32": 1e9, "launches": 200, "peak_l2_gb_per_s": 6000}
        confined.update(peak_fp32_gflops_per_s=2000, peak_dram_gb_per_s=500)
        (point,) = self.report([dense, confined])["rows"]
        # At their own ceilings the FLOPs take 80 ms and 100 ms, and the bytes 10 ms and 40 ms.
        self.assertEqual((point["roof_percent"], point["saving_ns"]), (60, 120e6))
        for key in "peak_fp32_gflops_per_s", "peak_gflops_per_s":
            self.assert_near(point[key], 1e12 / 180e6)
        self.assertEqual((point["peak_dram_gb_per_s"], point["peak_l2_gb_per_s"]), (600, 5000))

    def test_unseen_time_is_uncounted_and_named(self):
        rows = [row("f", launches=300, nvtx="x"), timed("while", flags="unseen graph", nvtx="x")]
        for by in "kernel", "nvtx":
            report = self.report(rows, "--by", by)
            self.assertEqual(
                [report["totals"][key] for key in ("uncounted_ns", "unseen_ns")], [1e8] * 2
            )
            self.assertIn("25% of the GPU time whose kernels roof can't see", report["notes"][2])
        self.assertIn("50% of the DRAM roof", report["rows"][0]["advice"])

    def test_each_part_of_a_range_has_its_own_roof(self):
        gemm = row("gemm", flops_fp32=10_000_000_000, dram_bytes=0, nvtx="a")
        copy = row("copy", flops_fp32=0, dram_bytes=1_000_000_000, nvtx="a", launches=300)
        (point,) = self.report([gemm, copy], "--by=nvtx")["rows"]
        self.assertEqual((point["roof_percent"], point["saving_ns"]), (100, 0))
        self.assertEqual((point["flops"], point["dram_bytes"]), (2.5e9, 7.5e8))
        self.assertEqual((point["kernel"], point["launches"], point["bound"]), ("a", 400, "memory"))

    def test_depth(self):
        self.assertEqual(len(self.report(RUN, "--by=nvtx")["rows"]), 3)
        report = self.report(RUN, "--by=nvtx", "--depth=1")
        self.assertEqual(column(report, "kernel"), ["step", "(no range)"])
        self.assertEqual(column(report, "total_time_ns"), [380e6, 620e6])

    def test_an_uncounted_part_does_not_dilute_the_rates(self):
        rows = [row("f", flags="short", l2_bytes=5), row("f", source="matched"), timed("f")]
        (point,) = self.report(rows)["rows"]
        self.assertEqual((point["dram_gb_per_s"], point["total_time_ns"]), (500, 300e6))
        self.assertEqual((point["flags"], point["source"]), ("short partial", "matched"))
        self.assertEqual((point["l2_bytes"], point["flops_fp64"]), (None, None))
        self.assertEqual(len(self.report(rows, "--by=row")["rows"]), 3)
        (point,) = self.report([row("f"), row("f", source="instrumented")])["rows"]
        self.assertEqual(point["source"], "instrumented")

    def test_the_rows_of_a_sweep_show_their_ranges(self):
        rows = [row("f", grid="8x1x1", nvtx=size) for size in ("256", "2048")]
        table = self.roof("report", self.save(rows), "--by=row").stdout
        self.assertRegex(table, r"(?s)Grid 8x1x1, in (256|2048)\. .*Grid 8x1x1, in (?!\1)\d+\. ")

    def test_a_long_range_is_cut_between_characters(self):
        rows = [row("f", grid="8x1x1", nvtx="a" + "層" * 60)]
        self.assertIn(f"a{'層' * 31}. ", self.roof("report", self.save(rows), "--by=row").stdout)

    def test_useful_beside_executed(self):
        rows = [
            row("a", nvtx="padded", useful_flops=30e6, useful_bytes=250e6),
            row("b", nvtx="padded", useful_flops=20e6, useful_bytes=250e6),
            row("c", nvtx="refused", useful_flops=100e6, source="declared"),
            row("d", nvtx="undeclared"),
        ]
        padded, refused = self.report(rows)["useful"]
        self.assertEqual((padded["useful_flops"], padded["executed_flops"]), (5e9, 20e9))
        self.assertEqual((padded["useful_flops_percent"], padded["useful_bytes_percent"]), (25, 50))
        self.assertEqual((refused["useful_flops"], refused["executed_flops"]), (10e9, None))

    def test_wall_time_counts_once_for_each_process(self):
        run = {"run_wall_ns": 1e9, "run_kernel_ns": 2e8, "run_copy_ns": 1e8, "pid": 7}
        for counting, idle, host_limited in (1e8, 6e8, True), (6e8, 1e8, False):
            report = self.report([row(name, **run, run_counting_ns=counting) for name in "ab"])
            self.assertEqual(
                (report["totals"]["wall_ns"], report["totals"]["idle_ns"]), (1e9, idle)
            )
            self.assertEqual("The host is the limit" in str(report["notes"]), host_limited)

    def test_shares_of_the_wall_time_add_up(self):
        run = {"run_wall_ns": 1e9, "run_kernel_ns": 6e8, "run_copy_ns": 1e8, "run_counting_ns": 4e8}
        report = self.report([row("f", **run)])
        self.assertEqual(
            report["notes"][1:],
            [
                "Wall time 1 s: kernels 60%, copies 10%, idle 0%, roof's own counting 30%.",
                "Another 100 ms of copies or counting overlapped those.",
            ],
        )
        self.assertEqual(report["totals"]["counting_ns"], 4e8)
        idle = row("f", rank=1, run_wall_ns=1e9, run_kernel_ns=2e8)
        notes = self.report([row("f", rank=0, **run), idle])["notes"]
        self.assertIn("kernels 40%, copies 5.0%, idle 40%, roof's own counting 15%", notes[1])

    def test_collectives_do_not_hide_imbalance(self):
        files = []
        for rank, launches in enumerate([100, 300, 200]):
            waiting = timed("nccl", flags="waits", launches=400 - launches, rank=rank)
            files.append(
                self.save([row("f", launches=launches, rank=rank), waiting], f"{rank}.csv")
            )
        report = json.loads(self.roof("report", *files, "--format=json", "--by=rank").stdout)
        self.assertEqual(column(report, "total_time_ns"), [400e6] * 3)
        self.assertEqual(column(report, "excess_percent", "processes"), [50, 0, -50])
        self.assertIn("rank 1 has 50% more", self.roof("report", *files).stdout)


class Formats(Case):
    NAMES = ["<script>", "=1+1", 'a "b", c', "two\nlines", "red\033[31m", "x|y`z`", "\u6838"]

    def output(self, rows, form, **options):
        return self.roof("report", self.save(rows), "--format", form, **options).stdout

    def test_every_format_names_its_ceilings(self):
        for form in "table", "csv", "json", "markdown":
            self.assertIn("theoretical", self.output([row("f", ceilings="theoretical")], form))
        self.assertIn("mixed", self.output([row("f"), row("g", ceilings="theoretical")], "table"))

    def test_names_stay_text(self):
        rows = [row(name, nvtx=name, device=name, flags=name, bound=name) for name in self.NAMES]
        outputs = {form: self.output(rows, form) for form in ("table", "csv", "json", "markdown")}
        self.assertNotIn("\033", "".join(outputs.values()))
        printable = {name.replace("\033", "\\x1b") for name in self.NAMES}
        self.assertEqual(set(column(json.loads(outputs["json"]), "kernel")), printable)
        cells = {line["kernel"] for line in csv.DictReader(io.StringIO(outputs["csv"]))}
        self.assertEqual(cells, printable - {"=1+1"} | {"'=1+1"})
        self.assertIn("two\\x0alines", outputs["table"])
        self.assertNotIn("<script", outputs["markdown"])
        table = [line for line in outputs["markdown"].splitlines() if line.startswith("|")]
        self.assertEqual([line.replace("\\|", "").count("|") for line in table], [12] * 9)

    def test_long_json_is_whole(self):
        names = ["x" * 100_000, 'y"\\' * 40_000, *(f"k{index}" for index in range(200))]
        report = self.report([row(name, time_ns=1e9 - i) for i, name in enumerate(names)])
        self.assertEqual(column(report, "kernel"), names)
        self.assertEqual(column(report, "time_ns"), [1e9 - i for i in range(len(names))])

    def test_the_table_fits(self):
        cells = {
            "useful_flops": 1e6,
            "useful_bytes": 1e6,
            "nvtx": "range/" * 30,
            "run_wall_ns": 1e9,
        }
        rows = [row(f"void n::{'long' * 40}<Op{i}>(int)", rank=i, **cells) for i in range(30)]
        for columns in 40, 60, 80, 132:
            lines = self.output(rows, "table", columns=columns).splitlines()
            self.assertLessEqual(max(map(len, lines)), columns)
            self.assertEqual(len({line.split()[0] for line in lines if "<Op" in line}), 20)

    def test_colour_only_on_a_terminal_that_wants_it(self):
        for environment, coloured in ({}, True), ({"NO_COLOR": "1"}, False):
            ours, theirs = pty.openpty()
            self.roof("report", self.save([row("f")]), stdout=theirs, env=environment)
            self.assertEqual(b"\033[" in os.read(ours, 4096), coloured)
            os.close(ours)
            os.close(theirs)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "w") as full:
            done = self.roof("report", self.save(RUN), stdout=full, status=2)
        self.assertIn("can't write", done.stderr)

    def test_so_it_is_for_any_commands_help(self):
        for command in "run", "doctor", "report", "plot", "diff", "peaks", "selftest":
            with self.subTest(command), open("/dev/full", "w") as full:
                self.roof(command, "--help", stdout=full, status=2)

    def test_bad_usage_names_the_option(self):
        for flag in "--by=x", "--format=x", "--top=1.5", "--kernels=(", "--fail-above=1", "--what":
            done = self.roof("report", self.save(RUN), flag, status=2)
            self.assertIn(flag.split("=")[0], done.stderr)
        self.assertIn("needs a file", self.roof("report", status=2).stderr)
        self.assertIn("--format", self.roof("report", "--help").stdout)


if __name__ == "__main__":
    harness.main()
