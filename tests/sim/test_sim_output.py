"""The CSV file and the summary."""

import os
import shlex
import shutil
import socket
import subprocess
import unittest

import harness
from simulation import ADD, ADDING, COLLECTOR, PROGRAM, Case, N, column, read_rows, words_of

ONE = f"{ADD}; launch add"
MANY = [f"kernel k{i} {ADDING}; launch k{i}" for i in range(40)]


class File(Case):
    def test_a_rerun_keeps_the_previous_file(self):
        folder = self.new_folder()
        for size in (1, 2, 3):
            run = self.simulate(f"{ADD}; launch add n={size * N}", folder=folder)
        self.assertEqual(run.files, ["roofline.csv", "roofline.csv.old"])
        self.assert_adds(run.row(), 3 * N)
        self.assert_adds(*read_rows(folder / "roofline.csv.old"), 2 * N)
        self.assertIn(f"the previous run's file is now {folder}/roofline.csv.old", run.messages)

    def test_a_process_that_launches_nothing_writes_nothing(self):
        run = self.simulate("gpu 0; set-flag 1")
        self.assertEqual((run.files, run.stderr), ([], ""))

    def test_marks_in_the_name(self):
        run = self.simulate(ONE, ROOF_OUTPUT="%h-%p-%r-%%.csv", RANK=3, WORLD_SIZE=4)
        self.assertEqual(run.files, [f"{socket.gethostname()}-{run.process.pid}-3-%.csv"])

    def test_the_program_may_change_its_folder(self):
        self.assert_adds(self.simulate(["gpu 0", ("cd", str(self.scratch)), ONE]).row())

    def test_a_link_is_followed(self):
        folder, target = self.new_folder(), self.new_folder() / "target.csv"
        target.touch()
        (folder / "roofline.csv").symlink_to(target)
        self.simulate(ONE, folder=folder)
        self.assertTrue((folder / "roofline.csv").is_symlink())
        self.assert_adds(*read_rows(target))

    def test_standard_output_gets_the_rows_once(self):
        run = self.simulate(f"{ONE}; show", ROOF_OUTPUT="/dev/stdout")
        self.assertRegex(run.stdout, r"\Adevice 1\nschema,.*\n1,add,.*\n\Z")

    def test_every_name_of_standard_output_shares_a_redirected_file_with_the_program(self):
        program = shlex.join([str(PROGRAM), *words_of(f"say before; {ONE}; say after")])
        for output in "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
            with self.subTest(output):
                command = f"(LD_PRELOAD='{COLLECTOR}' {program}; echo later) > log"
                run = self.launch(["sh", "-c", command], ROOF_OUTPUT=output, RANK=1).finish()
                self.assertEqual(run.files, ["log"])
                text = (run.folder / "log").read_text()
                self.assertRegex(text, r"\Abefore\nafter\nschema,.*\n1,add,.*\nlater\n\Z")

    def test_an_unwritable_output_is_named_at_the_start_and_the_rows_are_kept(self):
        (self.scratch / "file").touch()
        for output in ("absent/out.csv", self.scratch, self.scratch / "file/out.csv", "x" * 300):
            with self.subTest(output):
                run = self.start(f"gpu 0; await; {ONE}", ROOF_OUTPUT=output, ROOF_QUIET=1)
                message = run.until_ready().process.stderr.readline().decode()
                self.assertRegex(message, f"^roof: can't write .*{output}: .* ROOF_OUTPUT")
                self.assertEqual(run.resume().finish().stderr, "")
                self.assert_adds(*read_rows(self.scratch / f"roofline.{run.process.pid}.csv"))

    def test_a_full_disk_leaves_the_last_whole_file(self):
        run = self.start([ONE, "await", *MANY, "show; exit 6"], file_size_limit=4096, ROOF_QUIET=1)
        run.until_ready().until_rows(len).resume().finish(6)
        self.assertEqual((run.stdout, run.files), ("device 41\n", ["roofline.csv"]))
        self.assert_adds(run.row("add"))
        (message,) = run.messages
        self.assertRegex(message, "/roofline.csv is stale, .*: File too large")

    def test_the_summary_calls_a_stale_file_stale(self):
        run = self.start([ONE, "await", *MANY], file_size_limit=4096)
        run.until_ready().until_rows(len).resume().finish()
        stale = f"roofline.csv is stale, with {len(run.rows)} of 41 launches: File too large"
        self.assertEqual(run.messages[-1], f"{run.folder}/{stale}")
        self.assertNotIn("wrote", run.stderr)

    def test_the_summary_calls_a_missing_file_missing(self):
        run = self.simulate(ONE, file_size_limit=0)
        self.assertEqual(run.files, [])
        self.assertEqual(run.messages[-1], f"{run.folder}/roofline.csv is missing: File too large")

    def test_rows_that_move_leave_a_stale_file_behind(self):
        run = self.start(f"{ONE}; await; launch add").until_ready().until_rows(len)
        (run.folder / f"roofline.csv.{run.process.pid}.tmp").mkdir()  # It blocks the next write.
        spare = self.scratch / f"roofline.{run.process.pid}.csv"
        stale, wrote = run.resume().finish().messages[-2:]
        self.assertIn("/roofline.csv is stale, with 1 of 2 launches", stale)
        self.assertEqual(wrote, f"wrote {spare}")
        self.assert_adds(*read_rows(spare), launches=2)

    def test_the_file_catches_up_once_it_can_be_written_again(self):
        run = self.start(f"{ONE}; await; launch add; await; launch add", TMPDIR="/dev/null")
        blocker = run.folder / f"roofline.csv.{run.process.pid}.tmp"
        run.until_ready().until_rows(len)
        blocker.mkdir()
        self.assertIn(b"is stale", run.resume().until_ready().process.stderr.readline())
        blocker.rmdir()
        run.resume().finish()
        self.assertEqual(run.messages[0], f"{run.folder}/roofline.csv is up to date again")
        self.assertEqual(run.messages[-1], f"wrote {run.folder}/roofline.csv")
        self.assert_adds(run.row(), launches=3)

    def test_a_disk_that_is_full_from_the_start_keeps_the_previous_file(self):
        folder = self.simulate(ONE).folder
        run = self.simulate(f"{ADD}; launch add n={2 * N}", folder=folder, file_size_limit=0)
        self.assertEqual(run.files, ["roofline.csv"])
        self.assert_adds(run.row(), N)
        self.assertRegex(run.messages[-1], "the CSV is missing, and .* is an earlier run's: File")

    def test_a_closed_standard_error_does_not_kill_the_program(self):
        run = self.start(f"{ONE}; await").until_ready()
        run.process.stderr.close()
        self.assertEqual(run.resume().process.wait(), 0)
        self.assert_adds(run.row())


class Text(Case):
    NAMES = ['a,"b"', "two\nlines\r", "größe<𝛼>", "%s%n%s", "\x1b[2Jclear", " padded "]

    def test_names_come_back_with_only_control_characters_spelt_out(self):
        script = []
        for name in self.NAMES:
            script += [("kernel", name, *ADDING.split()), ("push", name), ("launch", name), "pop"]
        run = self.simulate(script)
        shown = sorted(name.replace("\x1b", r"\x1b").replace("\r", r"\x0d") for name in self.NAMES)
        self.assertEqual(column(run.rows, "symbol"), shown)
        self.assertEqual(column(run.rows, "nvtx"), shown)
        self.assertNotRegex(run.stderr, "[\x1b\r]")

    def test_no_message_can_drive_the_terminal_or_break_its_line(self):
        name = os.fsdecode(b"\x1b[2J\x07\xc2\x9b\xff\rx")
        script = [("kernel", f"{name}\nforged", "ns=1"), ("launch", f"{name}\nforged")]
        for variables in (
            {"ROOF_VERBOSE": 1},
            {"ROOF_OUTPUT": f"{name}.csv"},
            {"ROOF_OUTPUT": f"{name}/absent.csv"},
            {"ROOF_CUPTI": f"/{name}"},
            {"CUDA_INJECTION64_PATH": f"/{name}"},
        ):
            with self.subTest(variables):
                said = self.simulate(script, **variables).stderr
                self.assertRegex(said, r"roof: .*\\x1b\[2J\\x07")
                self.assertNotRegex(said, "[\x1b\x07\x9b\ufffd\r]|\nforged")

    def test_a_formula_stays_text(self):
        run = self.simulate([("kernel", "=1+1", "ns=1"), ("push", "@SUM(A1)"), ("launch", "=1+1")])
        for name in ("kernel", "symbol", "nvtx"):
            self.assertRegex(run.row()[name], "^'[=@]")

    def test_bytes_that_are_not_utf8(self):
        name = os.fsdecode(b"bad\xff\xc3")
        run = self.simulate([("kernel", name, "ns=1"), ("push", "é" * 400), ("launch", name)])
        self.assertTrue(run.row()["kernel"].startswith("bad"))
        self.assertEqual(run.row()["nvtx"], "é" * 128)

    def test_very_long_and_damaged_symbols(self):
        for symbol in ("_Z" + "N1aI" * 1500, "_Z1fI" + "P" * 8000 + "iEvv", "_Z" + "x" * 100_000):
            self.assertEqual(
                self.simulate(f"kernel {symbol} {ADDING}; launch {symbol}").row()["symbol"], symbol
            )

    @unittest.skipUnless(shutil.which("localedef"), "needs localedef")
    def test_a_german_locale_changes_nothing(self):
        made = subprocess.run(
            ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.scratch / "de_DE"],
            capture_output=True,
        )
        if made.returncode:
            self.skipTest("needs the locale sources")
        script = f"{ADD}; region r; declare 5 7; launch add; end"
        # glibc's newlocale leaks when LOCPATH is set.
        options = {
            "LOCPATH": self.scratch,
            "LSAN_OPTIONS": "detect_leaks=0",
            "ROOF_REPLAY_BUDGET": 2.5,
        }
        english = self.simulate(script, **options)
        german = self.simulate(f"locale de_DE; {script}", **options)
        self.assertEqual(german.stdout, "0,5\n")
        same = {"pid": 0, "run_counting_ns": 0}
        self.assertEqual({**german.row(), **same}, {**english.row(), **same})
        self.assertEqual(german.stderr.splitlines()[:-1], english.stderr.splitlines()[:-1])


class Summary(Case):
    def test_it_has_the_top_kernels_the_share_and_the_path(self):
        run = self.simulate(
            f"""{ADD}; kernel ncclKernel {ADDING}
            repeat 30; launch add n={3 * N}; launch ncclKernel; end"""
        )
        lines = [" ".join(line.split()) for line in run.stderr.splitlines()]
        self.assertEqual(run.stdout, "")
        self.assertEqual(
            lines[0], "roof: 2 rows on Simulated H100, against its theoretical ceilings"
        )
        self.assertRegex(lines[2], r"^75\.0% 30 120 .s 250 3000 0\.0833 75% memory add$")
        self.assertRegex(lines[3], r"^25\.0% 30 40(\.0)? .s - - - - - ncclKernel$")
        self.assertEqual(lines[4], "roof: complete counts for 75.0% of GPU time")
        self.assertRegex(lines[5], r"^roof: 1 incomplete row \(25.0% of GPU time\): they may wait")
        self.assertEqual(lines[6:], [f"roof: wrote {run.folder}/roofline.csv"])

    def test_it_stays_short(self):
        run = self.simulate([f"kernel k{i} {ADDING}; launch k{i}" for i in range(100)])
        self.assertLess(len(run.stderr.splitlines()), 15)

    def test_its_advice_completes_the_rows(self):
        self.assertIn("ROOF_MODE=replay", self.simulate(ONE, ROOF_MODE="rotate").stderr)
        self.assertIn("counts for 100.0%", self.simulate(ONE, ROOF_MODE="replay").stderr)

    def test_quiet(self):
        self.assertEqual(self.simulate(ONE, ROOF_QUIET=1).stderr, "")


if __name__ == "__main__":
    harness.main()
