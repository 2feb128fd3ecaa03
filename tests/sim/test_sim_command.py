"""The roof command, end to end on the simulated device."""

import json
import os
import shlex
import shutil
import subprocess
import unittest

import harness
from simulation import (
    ADD,
    ADDING,
    COLLECTOR,
    HERE,
    OLD_DRIVER,
    PROGRAM,
    ROOF,
    SANITIZED,
    Case,
    N,
    column,
    read_rows,
    words_of,
)

LOOP = f"{ADD}; repeat 30; launch add; end; show"
DENIED = {"SIM_FAIL": "cuptiProfilerBeginSession", "SIM_ERROR": 35}


class Command(Case):
    def roof(self, *arguments, status=0, **options):
        return self.launch([ROOF, *arguments], **options).finish(status)

    def test_run_then_report_plot_and_diff(self):
        run = self.roof("run", "--", PROGRAM, *words_of(f"{LOOP}; exit 5"), status=5)
        self.assertEqual(run.stdout, "device 30\n")
        self.assertRegex(run.stderr, r"\badd\b")
        self.assert_adds(run.row(), launches=30)

        here = {"folder": run.folder}
        self.assertRegex(self.roof("report", "roofline.csv", **here).stdout, r"75(\.0)? ?%")
        self.roof("plot", "roofline.csv", "-o", "chart.svg", **here)
        self.assertIn(">add<", (run.folder / "chart.svg").read_text())
        self.roof("run", "--", PROGRAM, *words_of(LOOP.replace("ns=0.004", "ns=0.008")), **here)
        self.roof("diff", "roofline.csv.old", "roofline.csv", "--fail-above=10", status=1, **here)

    def test_flags_reach_the_collector(self):
        flags = ["-q", "-o", "out.csv", "--mode", "replay", "--nvtx", "^in$"]
        run = self.roof("run", *flags, "--", PROGRAM, *words_of(f"{LOOP}; push in; launch add"))
        self.assertEqual(run.stderr, "")
        self.assert_adds(*read_rows(run.folder / "out.csv"), launches=1, source="replayed")

    def test_required_counters(self):
        command = ["run", "--require-counters", "--", PROGRAM, *words_of(LOOP)]
        self.assertEqual(self.roof(*command, status=77, **DENIED).stderr.count("no counters ("), 1)

    def test_ranks_are_merged(self):
        job = "; ".join(
            f"RANK={rank} WORLD_SIZE=2 "
            + shlex.join([str(PROGRAM), *words_of(f"{ADD}; repeat {count}; launch add; end")])
            for rank, count in enumerate((30, 90))
        )
        # The shell is no sanitized program, so the preload starts after it.
        run = self.launch(["sh", "-c", job], CUDA_INJECTION64_PATH=harness.BUILD / "libroof.so")
        files = run.finish().files
        self.assertEqual(files, ["roofline.rank0.csv", "roofline.rank1.csv"])
        report = self.roof("report", *files, "--format=csv", folder=run.folder).stdout
        self.assertRegex(report, rf"add,.*\b120\b.*\b({N}|{120 * N})\b")

    def test_doctor_counts_a_kernel_on_each_gpu(self):
        verdict = json.loads(self.roof("doctor", "--json", SIM_CHIPS="GH100,GA100").stdout)
        self.assertEqual(verdict["counters"], "available")
        self.assertEqual([gpu["counted"] for gpu in verdict["machine"]["gpus"]], [True, True])

    def test_doctor_tells_refusal_from_silence(self):
        verdict = json.loads(self.roof("doctor", "--json", status=77, **DENIED).stdout)
        self.assertEqual(verdict["counters"], "denied")
        verdict = json.loads(self.roof("doctor", "--json", status=69, SIM_SILENT="zero").stdout)
        self.assertEqual(verdict["counters"], "unavailable")
        self.assertEqual(verdict["causes"][0]["id"], "counters-silent")


def needs_namespace(flag):
    command = f"unshare --map-root-user {flag} true"
    works = subprocess.run(command, shell=True, capture_output=True).returncode == 0
    return unittest.skipUnless(works and not SANITIZED, f"needs unshare {flag}, and no sanitizer")


class Outcome(Case):
    """What roof run says about the CSV, and its status with --require-counters."""

    def command(self, script, *flags, through=()):
        return [
            ROOF,
            "run",
            "--require-counters",
            *flags,
            "--",
            *through,
            PROGRAM,
            *words_of(script),
        ]

    def assert_reported(self, run, path):
        self.assertEqual(run.finish().messages[-1], f"wrote {path}")
        self.assertIn("1.2 ms of GPU time", run.stderr)

    def test_standard_output(self):
        for output in "-", "/dev/stdout":
            run = self.launch(self.command(LOOP, "-o", output)).finish()
            self.assertRegex(run.stdout, r"\Adevice 30\nschema,.*\n1,add,.*\n\Z")
            self.assertEqual(run.files, [])
            self.assertRegex(run.messages[-1], "^wrote /dev/stdout")
            self.assertNotIn("no kernel", run.stderr)

    def test_a_program_that_aborts_is_not_told_that_no_kernel_ran(self):
        for script, output, words in [
            (f"{ADD}; launch add; abort", "out.csv", "ended abruptly"),
            (f"{ADD}; launch add; abort", "-", "the CSV is missing: /dev/stdout gets it only"),
            ("gpu 0; abort", "out.csv", "ended abruptly"),
        ]:
            run = self.launch(self.command(script, "-o", output)).finish(-6)
            self.assertIn(words, run.stderr)
            self.assertNotIn("no kernel", run.stderr)

    @unittest.skipUnless(os.getuid() == 0 and shutil.which("setpriv"), "needs root and setpriv")
    @unittest.skipIf(SANITIZED, "setpriv has no sanitizer")
    def test_a_child_that_drops_to_another_user(self):
        tree = shutil.copytree(HERE / "new", self.scratch / "a tree")
        for path in ROOF, COLLECTOR, PROGRAM:
            shutil.copy(path, tree)
        folder = self.new_folder()
        for path in [self.scratch, folder, tree, *tree.iterdir()]:
            path.chmod(0o777)
        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        command = [tree / "roof", "run", "--require-counters", *nobody, tree / PROGRAM.name]
        run = self.launch([*command, *words_of(LOOP)], folder=folder, LD_LIBRARY_PATH=tree)
        self.assert_reported(run, folder / "roofline.csv")
        self.assertEqual((folder / "roofline.csv").stat().st_uid, 65534)
        self.assertNotIn("ld.so", run.stderr)

    def on_a_full_disk(self, *flags):
        full = self.new_folder()
        fill = 'mount -t tmpfs -o size=4k x "$TMPDIR" && fallocate -l 4k "$TMPDIR/x" && exec "$@"'
        shell = ["unshare", "--map-root-user", "--mount", "sh", "-c", fill, "sh"]
        flags = [flag.format(full=full) for flag in flags]
        return self.launch([*shell, *self.command(LOOP, *flags)], TMPDIR=full)

    @needs_namespace("--mount")
    def test_a_full_temporary_folder(self):
        run = self.on_a_full_disk()
        self.assert_reported(run, run.folder / "roofline.csv")

    @needs_namespace("--mount")
    def test_a_full_disk_that_holds_the_temporary_folder_too(self):
        run = self.on_a_full_disk("-q", "-o", "{full}/out.csv").finish(2)
        self.assertRegex(run.messages[-1], "/out.csv is missing: No space left on device$")

    @needs_namespace("--net")
    def test_a_child_in_another_network_namespace(self):
        command = self.command(LOOP, through=["unshare", "--map-root-user", "--net"])
        run = self.launch(command)
        self.assert_reported(run, run.folder / "roofline.csv")
        # Its reports go to a file, which must not get it killed.
        self.assertEqual(self.launch(command, file_size_limit=0).finish(None).stdout, "device 30\n")

    def test_a_file_size_limit(self):
        many = [f"kernel k{i} {ADDING}; launch k{i}" for i in range(40)]
        run = self.launch(self.command([LOOP, "await", *many, "show"]), file_size_limit=4096)
        run.until_ready().until_rows(len).resume().finish(2)
        self.assertEqual(run.stdout, "device 30\ndevice 70\n")
        saved = sum(column(run.rows, "launches"))
        stale = f"{run.folder}/roofline.csv is stale, with {saved} of 70 launches: File too large"
        self.assertEqual(run.messages[-1], stale)
        self.assertNotIn("wrote", run.stderr)

    def test_rows_that_have_moved_are_reported_once(self):
        half = "repeat 15; launch add; end"
        run = self.launch(self.command(f"{ADD}; {half}; await; {half}"))
        pid = run.until_ready().until_rows(len).row()["pid"]
        (run.folder / f"roofline.csv.{pid}.tmp").mkdir()  # It blocks the next write.
        self.assert_reported(run.resume(), self.scratch / f"roofline.{pid}.csv")


class Releases(Case):
    """CUPTI 13.2 crashes in any call that its driver can't serve."""

    def machine_record(self, **variables):
        run = self.launch([ROOF, "doctor", "--json"], **variables).finish(None)
        return json.loads(run.stdout)["machine"]

    def test_cupti_13_is_not_called_on_a_driver_for_cuda_12(self):
        link = self.scratch / "libcupti.so"
        link.symlink_to(HERE / "new/libcupti.so.13")
        run = self.simulate(LOOP, log=True, ROOF_CUPTI=link, **OLD_DRIVER)
        self.assertEqual((run.stdout, run.events("call")), ("device 30\n", []))
        self.assertIn("cupti-too-new", run.stderr)

    def test_the_doctor_asks_cupti_13_for_its_version_only_where_cuda_starts(self):
        cupti = {"ROOF_CUPTI": HERE / "new/libcupti.so.13", "SIM_CUPTI_VERSION": 130202}
        self.assertEqual(self.machine_record(**cupti)["cupti"], "13.2")
        self.assertEqual(self.machine_record(**cupti, CUDA_VISIBLE_DEVICES="9")["cupti"], "13")

    def test_cupti_12_0_gives_the_version_of_11_8(self):
        old = {**OLD_DRIVER, "SIM_CUPTI_VERSION": 18}
        self.assertEqual(self.machine_record(**old)["cupti"], "12.0")


if __name__ == "__main__":
    harness.main()
