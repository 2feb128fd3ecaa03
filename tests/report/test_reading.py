"""roof's CSV: as written, as spreadsheets save it, and broken."""

import json
import os

import harness
from cases import Case, as_csv, row

HEADER = "kernel,time_ns,flops,dram_bytes,peak_dram_gb_per_s\n"
CLEAN = HEADER + '"f(int, int)",1500,3000000,12000000,3352.5\ng,2000,,0,3352.5\n'


class Spreadsheets(Case):
    def test_the_least_file(self):
        (point,) = self.report("kernel,time_ns,flops,dram_bytes\nf,1000,4000,500\n")["rows"]
        self.assertEqual((point["intensity"], point["gflops_per_s"]), (8, 4))
        self.assertEqual((point["launches"], point["total_time_ns"]), (1, 1000))
        self.assertIsNone(point["roof_percent"])

    def test_saved_forms_read_alike(self):
        german = HEADER.replace(",", ";") + "f(int, int);1.500;3,0E+06;12.000.000;3.352,5\n"
        forms = {
            "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "CR": CLEAN.replace("\n", "\r"),
            "no last line ending": CLEAN.rstrip(),
            "title": 'sep=,\nRun "7, of Monday\n\n' + CLEAN,
            "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
            "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
            "titles": CLEAN.replace("kernel,time_ns", " Kernel ,TIME NS"),
            "decimal commas": german + "g;2.000;;0;3352,5\n",
            "thousands": CLEAN.replace("1500", '"1,500"').replace(
                "12000000", "12\u00a0000\u00a0000"
            ),
            "n/a": CLEAN.replace(",,", ",#N/A,"),
            "joined by cat": CLEAN.replace("\ng,", "\n" + HEADER + "g,"),
            "tabs, reordered": "dram_bytes\tnote\tkernel\tflops\ttime_ns\tpeak_dram_gb_per_s\n"
            "1.2e7\tx\tf(int, int)\t3e6\t1500\t3352.5\n0\t\tg\t\t2000\t3352.5\n",
        }
        expected = self.report(CLEAN)
        self.assertEqual(expected["totals"]["total_time_ns"], 3500)
        for name, text in forms.items():
            with self.subTest(name):
                self.assertEqual(self.report(text), expected)

    def test_roofs_own_words_in_any_case(self):
        shouted = row("f", ceilings="Measured ", flags="PARTIAL", source="Counted")
        self.assertEqual(self.report([shouted]), self.report([row("f", flags="partial")]))
        self.assert_refused([row("f", ceilings="guessed")], "run.csv:2: ", "guessed")

    def test_standard_input(self):
        done = self.roof("report", "-", "--format=json", input=CLEAN)
        self.assertEqual(json.loads(done.stdout), self.report(CLEAN))

    def test_an_empty_cell_is_unknown_and_zero_is_zero(self):
        point = self.report(CLEAN, "--kernels=^g")["rows"][0]
        self.assertEqual((point["flops"], point["dram_bytes"]), (None, 0))

    def test_a_deleted_column_does_not_lower_the_flops(self):
        (point,) = self.report([row("f", flops=900_000_000)])["rows"]
        self.assertEqual(point["flops"], 900_000_000)

    def test_names_may_be_titles(self):
        rows = [row("kernel", nvtx="block"), row("kernel", nvtx="time_ns"), row("schema")]
        self.assertEqual(self.report(rows)["totals"]["launches"], 300)

    def test_joined_files_may_have_other_columns(self):
        joined = "kernel,flops,time_ns\nf,1,20\nkernel,time_ns\ng,3\ntime_ns,kernel\n100,h\n"
        self.assertEqual(self.report(joined)["totals"]["total_time_ns"], 123)

    def test_a_header_alone_is_an_empty_run(self):
        self.assertIn("no kernels", self.roof("report", self.save(HEADER)).stdout)


class Totals(Case):
    ROWS = "kernel,time_ns\na,1000\nb,3000\n"

    def assert_read(self, content, time_ns, message):
        done = self.roof("report", self.save(content), "--format=json")
        self.assertEqual(json.loads(done.stdout)["totals"]["total_time_ns"], time_ns)
        self.assertRegex(done.stderr, message)

    def test_a_row_of_totals_is_left_out(self):
        for name in "Total", "TOTAL:", "Grand Total":
            self.assert_read(f"{self.ROWS}{name},4000\n", 4000, "run.csv:4: .* left out")
        self.assert_read(self.ROWS + "ab Total,4000\nc,7\nc Total,7\nTotal,4007\n", 4007, ":7: ")

    def test_below_roofs_own_rows(self):
        for cells in {"schema": "Total", "kernel": ""}, {"schema": 2, "kernel": "Total"}:
            total = {**row("", launches=200, time_ns=2e6), **cells}
            self.assert_read([row("a"), row("b"), total], 2e8, "run.csv:4: .* left out")

    def test_a_row_in_doubt_counts_and_is_named(self):
        self.assert_read(self.ROWS + "total,5\n", 4005, 'run.csv:4: "total" counts as a kernel')
        self.assert_read(self.ROWS + "Summe,4000\n", 8000, "run.csv:4: .* sum of the rows above")

    def test_kernels_that_only_look_like_totals(self):
        self.assert_read([row("a"), row("Total")], 2e8, "^$")
        self.assert_read(self.ROWS + "c,4000\nd,1\n", 8001, "^$")


class Ranks(Case):
    def messages(self, *processes):
        """Each process is its pid and the second at which it wrote its file, after 2 s of work."""
        files = []
        for rank, (pid, second) in enumerate(processes):
            cells = {"rank": rank, "host": "node", "pid": pid, "run_wall_ns": 2e9}
            files.append(self.save([row("f", **cells)], f"rank{rank}.csv"))
            os.utime(files[-1], (1e9 + second,) * 2)
        said = [self.roof("report", *order).stderr for order in (files, files[::-1])]
        self.assertEqual(*map(bool, said))
        return said[0]

    def test_files_left_by_a_run_of_more_ranks(self):
        said = self.messages((90, 600), (91, 600), (92, 0), (93, 0))
        self.assertRegex(said, r"^[^\n]*rank2.csv was .* 598 s before .*rank0.csv.* different runs")
        self.assertEqual(said.count("\n"), 1)

    def test_soon_after_it_the_older_processes_tell(self):
        self.assertIn("different runs", self.messages((90, 3), (91, 3), (52, 0), (53, 0)))

    def test_ranks_of_one_run(self):
        self.assertEqual(self.messages((90, 3), (91, 3), (92, 0), (93, 0)), "")
        self.assertEqual(self.messages((93, 1), (92, 0), (91, 1), (90, 0)), "")
        self.assertEqual(self.messages((90, 0), (91, 3), (92, 6)), "")

    def test_runs_without_ranks_are_merged_on_purpose(self):
        files = [self.save([row("f")], name) for name in ("old.csv", "new.csv")]
        os.utime(files[0], (1e9, 1e9))
        self.assertEqual(self.roof("report", *files).stderr, "")


class BadFiles(Case):
    def test_each_names_file_line_and_cause(self):
        files = [
            ("", 1, "empty"),
            ("name,age\nAda,36\n", 1, "header"),
            ("title\nkernel,flops\nf,1\n", 2, "time_ns"),
            ("kernel,time_ns,Time_NS\nf,1,2\n", 1, "twice"),
            (CLEAN + "h,20", 4, "truncated"),
            (CLEAN + '"h(int,', 4, "truncated"),
            (CLEAN + "h(int, int),1,2,3,4\n", 4, "needs quotes"),
            (CLEAN + '"two\nlines",1,2,3,4\n\nh,fast,2,3,4\n', 7, 'time_ns is "fast"'),
            (CLEAN + "h,-1,2,3,4\n", 4, '"-1"'),
            (CLEAN + "h,1e999,2,3,4\n", 4, '"1e999"'),
            (CLEAN + ",1,2,3,4\n", 4, "no kernel name"),
            (CLEAN + 'h,"1,5",2,3,4\n', 4, "line 2 has"),
            ("kernel;time_ns\nf;1.500\n", 2, "thousands"),
            ("schema,kernel,duration\n2,f,1\n", 2, "newer"),
            (CLEAN.encode("utf-16"), 1, "UTF-16"),
            (HEADER + "x" * 5_000_000, 2, "4 MiB"),
            (HEADER + '"' + "x\n" * 2_500_000, 2, "4 MiB"),
        ]
        for content, line, cause in files:
            with self.subTest(cause=cause, line=line):
                self.assert_refused(content, f"run.csv:{line}: ", cause)

    def test_no_cut_of_a_row_passes_in_silence(self):
        text = as_csv([row("f"), row("g, h")])
        for end in range(text.index('1,"g') + 1, len(text) - 2):
            with self.subTest(text[:end][-20:]):
                path = self.save(text[:end])
                whole_cells = end > text.rindex(",") + 1
                if end != text.rindex(",") + 1:  # the same bytes as a whole row with an empty cell
                    done = self.roof("report", path, status=0 if whole_cells else 2)
                    self.assertRegex(done.stderr, r"run.csv:3: .*truncated")

    def test_other_tools_files_are_named(self):
        connected = "==PROF== Connected to process 7 (./a)\nkernel,time_ns\nf,1\n"
        none = "==WARNING== No kernels were profiled.\n"
        files = [
            (
                '"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"\n,%,ms,,ms,ms,ms,\n',
                "nvprof",
            ),
            ('"Device","Kernel","Invocations","Metric Name","Min","Max","Avg"\n', "nvprof"),
            ("==7== NVPROF is profiling process 7\n==7== No kernels were profiled.\n", "nvprof"),
            ("Time (%),Total Time (ns),Instances,Name\n100.0,5,1,f\n", "Nsight Systems"),
            (connected + none, "ncu, which profiled no kernels"),
            (connected + "==ERROR== ERR_NVGPUCTRPERM - no permission\n" + none, "roof doctor"),
            (connected + "    Section: Occupancy\n", "run ncu with --csv"),
            (connected + "==PROF== Report: a.ncu-rep\n", "ncu --import"),
            ("ceiling,rate\ndram,4000.0\n", "roof peaks"),
            (self.roof("report", self.save(CLEAN), "--format=json").stdout, "JSON"),
            (self.roof("diff", *[self.save(CLEAN)] * 2, "--format=csv").stdout, "roof diff"),
        ]
        for content, name in files:
            with self.subTest(content[:40]):
                self.assert_refused(content, "run.csv: this ", name)

    def test_what_is_no_file(self):
        self.assertIn("No such file", self.roof("report", self.folder / "none", status=2).stderr)
        self.assertIn("directory", self.roof("report", self.folder, status=2).stderr)
        self.assertIn("binary", self.roof("report", "/dev/zero", status=2).stderr)

    def test_a_pipe_is_not_guessed_at(self):
        done = self.roof("report", "-", input="kernel;time_ns\nf;1.500\ng;2,5\n", status=2)
        self.assertIn("save it to a file", done.stderr)


if __name__ == "__main__":
    harness.main()
