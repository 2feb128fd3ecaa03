"""The roof command, end to end on the simulated device."""

import json
import shlex

import harness
from simulation import ADD, HERE, OLD_DRIVER, PROGRAM, ROOF, Case, N, read_rows, words_of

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
