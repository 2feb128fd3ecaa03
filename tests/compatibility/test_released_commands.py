"""Each flag of the first release does its job, in the commands that need no collector."""

import json
import os
import shutil
import unittest

import harness
from kernels.tree import PRETEND, TreeTest, run
from released import FILES, rows, table
from report.cases import Case

RUN = FILES / "simulated.csv"
GEMM = "ns::gemm<float, 128>"
COMMANDS = "run", "doctor", "report", "plot", "diff", "peaks", "selftest"


class Commands(Case):
    def test_help_and_version(self):
        for flag in "-h", "--help":
            self.assertIn("Usage: roof", self.roof(flag).stdout)
            for command in COMMANDS:
                self.assertIn(f"Usage: roof {command}", self.roof(command, flag).stdout)
        self.assertRegex(self.roof("--version").stdout, r"^roof \d+\.\d+")

    def test_report_and_diff(self):
        cases = [
            (("--by", "kernel", "--exclude", "e"), {"add"}),
            (("--by", "nvtx", "--nvtx", "^step"), {"step", "step/forward"}),
            (("--by", "nvtx", "--nvtx", "^step", "--depth", "1"), {"step"}),
            (("--by", "rank"), {"rank 0"}),
            (("--kernels", "gemm"), {GEMM}),
            (("--kernels", "add|once", "--top", "1"), {"add"}),
        ]
        for command, key in (("report", RUN), "kernel"), (("diff", RUN, RUN), "name"):
            for flags, names in cases:
                with self.subTest(command[0], flags=flags):
                    lines = table(self.roof(*command, *flags, "--format", "csv").stdout)
                    self.assertEqual({line[key] for line in lines}, names)
            for form, mark in ("table", "\nadd  "), ("markdown", "\n| add |"), ("json", '"add"'):
                self.assertIn(mark, self.roof(*command, "--format", form).stdout)
            narrow = self.roof(*command, columns=50).stdout
            self.assertLessEqual(max(map(len, narrow.splitlines())), 50)
        piped = self.roof("report", "-", "--by", "row", "--format", "csv", input=RUN.read_text())
        self.assertEqual(len(table(piped.stdout)), len(rows(RUN.name)))

    def test_diff_fails_above_its_limit(self):
        slower = self.save([{**row, "time_ns": 2 * int(row["time_ns"])} for row in rows(RUN.name)])
        self.roof("diff", RUN, slower, "--fail-above", "50", status=1)
        self.roof("diff", RUN, slower, "--fail-above", "150")

    def test_plot(self):
        def chart(*flags):
            return self.roof("plot", RUN, "--format", "svg", *flags).stdout

        cases = [
            *(("--levels", levels) for levels in ("dram", "l2", "l1", "dram,l2", "all")),
            *(("--by", by) for by in ("kernel", "nvtx", "rank")),
            ("--old", FILES / "gpt2-h200.csv"),
            ("--kernels", "gemm"),
            ("--exclude", "gemm"),
            ("--nvtx", "^step"),
            ("--labels", "1"),
            ("--list", "1"),
            ("--x-range", "0.001:1e5"),
            ("--y-range", "1:1e7"),
            ("--title", "A title"),
        ]
        charts = [chart(*flags) for flags in cases]
        for flags, drawn in zip(cases, charts):
            self.assertEqual(charts.count(drawn), 1, f"{flags} changes nothing")
        self.assertEqual(chart("--by", "row", "--labels", "all", "--list", "all"), charts[0])

    def test_plots_formats(self):
        marks = {"svg": b"<svg", "html": b"<html", "htm": b"<html", "txt": b"Roofline"}
        marks.update({"png": b"PNG"} if shutil.which("rsvg-convert") else {})
        for form, mark in marks.items():
            self.roof("plot", RUN, "-o", self.folder / f"a.{form}")
            self.roof("plot", RUN, "--output", self.folder / "b", "--format", form)
            for name in f"a.{form}", "b":
                self.assertIn(mark, (self.folder / name).read_bytes())

    def test_doctor_diagnoses_its_snapshot(self):
        self.roof("doctor", "--snapshot", self.folder / "saved")
        done = run(harness.BUILD / "roof", "doctor", "--sysroot", self.folder / "saved", "--json")
        statuses = {"available": 0, "unknown": 0, "unavailable": 69, "denied": 77}
        self.assertEqual(done.returncode, statuses[json.loads(done.stdout)["counters"]])


# In the place of roof-known-work and the collector: its one case is named after what it was given.
KNOWN_WORK = """
import os, pathlib, sys
given = [*sys.argv[1:], *(os.environ[f"ROOF_{name}"] for name in ("MODE", "BACKEND", "CUPTI"))]
case = "/".join(given)
counts = f"kernel,nvtx,launches,time_ns,flops_fp32,flops_fp16\\nk,{case},3,10,100,0\\n"
pathlib.Path(os.environ["ROOF_OUTPUT"]).write_text(counts)
print(f"case,column,expected,tolerance_percent\\n{case},flops_fp32,100,0\\n{case},flops_fp16,0,0")
"""


class CommandsWithHelpers(TreeTest):
    @unittest.skipUnless((PRETEND / "roof-peaks").exists(), "it needs the kernels' host code")
    def test_peaks(self):
        shutil.copy(PRETEND / "roof-peaks", self.bin)
        names = {row["ceiling"] for row in rows("peaks.csv")}
        for device, flags in (0, ("-v", "-o")), (1, ("--verbose", "--output")):
            output = self.folder / f"{device}.csv"
            command = self.bin / "roof", "peaks", "--device", str(device), *flags, output
            done = run(*command, XDG_CACHE_HOME=self.folder)
            self.assertRegex(done.stdout, r"GB/s +copy")
            self.assertLessEqual(names, {row["ceiling"] for row in table(output.read_text())})
        self.assertEqual(len(os.listdir(self.folder / "roof")), 2)

    def test_selftest(self):
        (self.bin / "libroof.so").touch()
        self.write_helper("roof-known-work", KNOWN_WORK)
        flags = "--backend", "session", "--cupti", "mine", "--repeats", "3", "--only", "fp"
        modes = "auto", "rotate", "every", "replay"
        for mode, verbose in zip(modes, ("-v", "--verbose") * 2):
            done = run(
                self.bin / "roof", "selftest", *flags, "--device", "1", "--mode", mode, verbose
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            case = f"--repeats/3/--only/fp/--device/1/{mode}/session/[^ ]*mine"
            self.assertRegex(done.stdout, f"{case} +flops_fp16 .* ok")


if __name__ == "__main__":
    harness.main()
