"""`roof doctor` on this machine, with a driver that answers, refuses, crashes or hangs."""

import os
import signal
import subprocess
import time
import unittest

import harness
from support import HERE, OPTION, ROOF, Case, Report, run

AVAILABLE = ("available", 0, [])


class Probe(Case):
    def setUp(self):
        super().setUp()
        self.roof = self.copy(ROOF, "roof")
        (self.folder / "libroof.so").touch()
        for name in ("libcuda.so.1", "libnvidia-ml.so.1"):
            self.copy(HERE / "libdoctor_fake_driver.so", name)
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.env = {
            "LD_LIBRARY_PATH": str(self.folder),
            "ROOF_CUPTI": str(HERE / "libdoctor_fake_cupti.so"),
            "TMPDIR": str(self.scratch),
        }

    def doctor(self, *words, **settings):
        env = {**self.env, **{name: str(value) for name, value in settings.items()}}
        result = run(self.roof, "doctor", "--json", *words, env=env, cwd=self.scratch)
        self.assertEqual((result.stderr, list(self.scratch.iterdir())), ("", []))
        return Report(result)

    def assert_first(self, report, cause, evidence="."):
        self.assertEqual((report.json["counters"], report.status), ("unavailable", 69))
        self.assertEqual(report.ids[0], cause)
        self.assertRegex(report.evidence, evidence)

    def test_a_count_overrules_every_suspicion(self):
        report = self.doctor(FAKE_CUPTI_VERSION=130001, FAKE_MIG=1, FAKE_UNSUPPORTED=0)
        self.assertEqual(report.answer, AVAILABLE)
        self.assertNotIn("failed", [check["state"] for check in report.json["checks"]])

    def test_the_users_options_stay_out_of_it(self):
        report = self.doctor(ROOF_KERNELS="x", ROOF_DELAY=9, ROOF_MODE="time", ROOF_OUTPUT="my.csv")
        self.assertEqual(report.answer, AVAILABLE)

    def test_the_record(self):
        nvcc = self.folder / "nvcc"
        nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 12.4, V12.4.131'\n")
        nvcc.chmod(0o755)
        machine = self.doctor(PATH=self.folder).json["machine"]
        versions = [machine[key] for key in ("toolkit", "driver_cuda", "cupti")]
        self.assertEqual(versions, ["12.4.131", "12.4", "12.4"])
        gpu = {
            "name": "Fake GPU 0",
            "pci_bus_id": "0000:01:00.0",
            "memory_mib": 81920,
            "compute_capability": "9.0",
            "gencode": "-gencode arch=compute_90,code=sm_90",
            "persistence_mode": False,
            "ecc": True,
            "mig": False,
            "mps": False,
            "sm_clock_mhz": 345,
            "max_sm_clock_mhz": 1980,
            "memory_clock_mhz": 2600,
            "max_memory_clock_mhz": 2619,
            "power_limit_watts": 700,
            "support": "yes",
            "counted": True,
            "twins": "available",
        }
        self.assertEqual(machine["gpus"], [gpu])
        text = run(self.roof, "doctor", env=self.env).stdout
        self.assert_in_order(text, "Fake GPU 0", gpu["gencode"], "700 W", "Counters: available")

    def test_what_the_driver_does_not_tell_is_left_out(self):
        (gpu,) = self.doctor(FAKE_FAIL="nvmlDeviceGetEccMode").json["machine"]["gpus"]
        self.assertEqual(("ecc" in gpu, "mig" in gpu), (False, True))

    def test_refusals(self):
        report = self.doctor(FAKE_COUNT=35)
        self.assertEqual((report.json["counters"], report.status), ("denied", 77))
        busy = self.doctor(FAKE_COUNT=26)
        self.assertEqual(busy.answer, ("unavailable", 69, ["counters-busy"]))
        self.assertNotIn(OPTION, busy.fix)

    def assert_twins(self, state, *parts, **settings):
        report = self.doctor(**settings)
        self.assertEqual(report.json["twins"], state)
        text = run(self.roof, "doctor", env={**self.env, **settings}).stdout
        self.assert_in_order(text, *parts)
        return report

    def test_twins_are_tried_where_counters_are_refused(self):
        parts = "Twins: available", "roofline by twins", "Counters would add the real DRAM"
        self.assertEqual(self.assert_twins("available", *parts, FAKE_COUNT="35").status, 77)
        parts = "GPU 0: a twin gave no counts", "Twins: unavailable", "every kernel's time"
        self.assert_twins("unavailable", *parts, FAKE_COUNT="35", FAKE_NO_TWINS="1")
        self.assert_twins("unavailable", "Twins: unavailable", FAKE_FAIL="cuInit")

    def test_twins_on_a_chip_that_needs_the_check(self):
        settings = {"FAKE_COUNT": "35", "FAKE_MAJOR": "8", "XDG_CACHE_HOME": str(self.folder / "c")}
        parts = "`roof selftest --source software` once", "Twins: unchecked", "first checks them"
        self.assert_twins("unchecked", *parts, **settings)
        self.assertFalse((self.folder / "c").exists())
        self.assert_twins("unknown", "other-subscriber", **{**settings, "FAKE_COUNT": "39"})
        version = run(self.roof, "--version").stdout.split()[1]
        verdict = self.folder / f"c/roof/twins-sm80-cuda12040-roof{version}.txt"
        verdict.parent.mkdir(parents=True)
        verdict.write_text("failed: a twin hangs\n")
        report = self.assert_twins("unavailable", "failed their check", **settings)
        self.assertIn("a twin hangs", report.json["machine"]["gpus"][0]["twins_reason"])
        verdict.write_text("passed: all right\n")
        self.assert_twins("available", "roofline by twins", **settings)

    def test_each_gpu_is_counted(self):
        report = self.doctor(FAKE_GPUS=3, FAKE_BAD_GPU=1, FAKE_COUNT=26)
        self.assert_first(report, "counters-busy", "^GPU 1: ")
        counted = [gpu["counted"] for gpu in report.json["machine"]["gpus"]]
        self.assertEqual(counted, [True, False, True])
        self.assertEqual(self.doctor(FAKE_GPUS=3, FAKE_COUNT=26).ids, ["counters-busy"])

    def test_no_flops_is_no_success(self):
        for count in ("zero", "empty"):
            self.assertEqual(self.doctor(FAKE_COUNT=count).status, 69)
        self.assert_first(self.doctor(FAKE_COUNT="not-injected"), "no-collector")
        (self.folder / "libroof.so").unlink()
        self.assert_first(self.doctor(), "no-collector")

    def test_crashes_and_hangs(self):
        for call, step in {"cuInit": "starting CUDA", "cuLaunchKernel": "counting"}.items():
            with self.subTest(call):
                self.assert_first(
                    self.doctor(FAKE_CRASH=call), "probe-crashed", f"{step}.*signal 6"
                )
                self.assert_first(self.doctor("--timeout=2", FAKE_HANG=call), "probe-hung", step)
        report = self.doctor(FAKE_FAIL="cuModuleLoadData", FAKE_RESULT=221)
        self.assert_first(report, "probe-failed", "cuModuleLoadData returned error 221")

    def test_a_crash_in_nvml_costs_only_its_part_of_the_record(self):
        report = self.doctor(FAKE_CRASH="nvmlInit_v2")
        self.assertEqual(report.answer, AVAILABLE)
        self.assertIn("NVML", report.json["machine"]["survey_error"])

    def test_an_interrupt_ends_the_child_and_tidies_up(self):
        env = {**self.env, "FAKE_HANG": "cuInit"}
        with subprocess.Popen([self.roof, "doctor"], env=env) as doctor:
            while doctor.poll() is None and not list(self.scratch.glob("*/survey")):
                time.sleep(0.01)
            doctor.terminate()
            self.assertEqual(doctor.wait(20), -signal.SIGTERM)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_cupti(self):
        report = self.doctor(FAKE_CUPTI_VERSION=130001, FAKE_COUNT=999)
        self.assert_first(report, "cupti-too-new", r"13\.0.*12\.4")
        report = self.doctor(ROOF_CUPTI="/absent/libcupti.so", FAKE_COUNT=0)
        self.assert_first(report, "cupti-missing", "/absent/libcupti.so")

    def test_unsupported_setups(self):
        for part, cause in enumerate(
            ["chip-unsupported", "sli", "vgpu", "confidential-compute", "cmp"]
        ):
            self.assert_first(self.doctor(FAKE_UNSUPPORTED=part, FAKE_COUNT=0), cause)
        self.assert_first(self.doctor(FAKE_MIG=1, FAKE_COUNT="empty"), "mig")
        self.assert_first(self.doctor(FAKE_MPS=1, FAKE_COUNT=999), "mps")
        self.assertEqual(self.doctor(FAKE_MIG=1, FAKE_COUNT=35).status, 77)

    def test_cuda_does_not_start(self):
        self.assert_first(self.doctor(FAKE_FAIL="cuInit", FAKE_RESULT=803), "driver-mismatch")
        self.assertIn("fabricmanager", self.doctor(FAKE_FAIL="cuInit", FAKE_RESULT=802).fix)
        (self.folder / "libcuda.so.1").write_text("not a library")
        self.assertIn(self.doctor().ids[0], ("no-gpu", "no-driver", "no-libcuda"))

    @unittest.skipUnless(os.getuid() == 0, "only root can give a file away")
    def test_a_setuid_program(self):
        program = self.copy(HERE / "refuse", "program")
        self.assertEqual(self.doctor("--program", program).answer, AVAILABLE)
        os.chown(program, 1, 1)
        program.chmod(0o4755)
        report = self.doctor("--program", program)
        self.assert_first(report, "secure-exec", "setuid")
        self.assert_in_order(report.fix, "chmod ug-s", "setpriv", "--ambient-caps", "run --")


if __name__ == "__main__":
    harness.main()
