"""The one message that the collector gives when it gets no counters."""

import itertools
import os
import re

import harness
from support import (
    ALL,
    CONTAINER,
    DCGM,
    HERE,
    OPTION,
    P100,
    T4,
    V100,
    WSL_KERNEL,
    Case,
    driver,
    process,
    run,
    without,
)

CALL_FAILED, SILENT, NO_CUPTI, NO_DRIVER, UNSUPPORTED = range(5)


class Refusal(Case):
    def refuse(self, result, *changes, kind=CALL_FAILED, versions="22 12040", detail=""):
        """The status, the cause's id and the message."""
        env = {
            "REFUSAL": f"{kind} {result} {versions} {detail}".strip(),
            "SYSROOT": str(self.machine(*changes)),
        }
        done = run(HERE / "refuse", env=env)
        (cause,) = re.findall(r"^roof: no counters \(([a-z-]+)\)", done.stderr, re.M)
        self.assertEqual(done.stdout, "")
        self.assertIn("`roof doctor`", done.stderr)
        self.assertLessEqual(len(done.stderr.splitlines()), 12)
        return done.returncode, cause, done.stderr

    def test_each_result_that_names_its_cause(self):
        for result, expected in {
            26: (69, "counters-busy"),
            33: (69, "vgpu"),
            35: (77, "admin-only"),
            39: (69, "other-subscriber"),
            40: (77, "vgpu"),
            41: (69, "confidential-compute"),
            42: (69, "cmp"),
            43: (69, "mig"),
            44: (69, "sli"),
            45: (69, "wsl"),
            7: (69, "counters-failed"),
            -1: (69, "counters-failed"),
        }.items():
            with self.subTest(result):
                status, cause, message = self.refuse(result)
                self.assertEqual((status, cause), expected)
                self.assertEqual(OPTION in message, result == 35)

    def test_35_always_has_the_host_fix(self):
        for change in (
            without("proc"),
            without(""),
            process(0, ALL),
            driver(restricted=0),
            CONTAINER,
            DCGM,
        ):
            with self.subTest(change):
                status, _, message = self.refuse(35, change)
                self.assertEqual(status, 77)
                self.assertIn(f"{OPTION}=0", message)
        self.assertEqual(run(HERE / "refuse", env={"REFUSAL": "0 35 0 0"}).returncode, 77)

    def test_twins_are_named_where_only_the_counters_lack(self):
        for result, change in (35, CONTAINER), (35, {}), (26, DCGM):
            message = self.refuse(result, change)[2]
            self.assertRegex(message, "goes on with twins.*FLOPs.*Counters would add")
            self.assertNotIn("times", message)
        self.assertNotIn("twins", self.refuse(39)[2] + self.refuse(0, kind=NO_CUPTI)[2])

    def test_but_not_on_wsl(self):
        status, cause, message = self.refuse(35, WSL_KERNEL)
        self.assertEqual((status, cause), (77, "wsl"))
        self.assertNotIn("modprobe", message)

    def test_999_takes_the_machines_evidence(self):
        unrestricted = driver(restricted=0)
        self.assertEqual(self.refuse(999)[:2], (77, "admin-only"))
        self.assertEqual(self.refuse(999, unrestricted, DCGM)[:2], (69, "counters-busy"))
        self.assertEqual(self.refuse(999, unrestricted)[:2], (69, "counters-failed"))
        self.assertEqual(self.refuse(999, without("proc/driver"))[:2], (69, "counters-failed"))

    def test_cupti_newer_than_the_driver(self):
        for versions, names in {
            "130001 12040": r"13\.0.*12\.4",
            "26 12020": r"12\.8.*12\.2",
        }.items():
            status, cause, message = self.refuse(15, versions=versions)
            self.assertEqual((status, cause), (69, "cupti-too-new"))
            self.assertRegex(message, names)
        self.assertEqual(self.refuse(15, versions="130001 13000")[1], "counters-failed")

    def test_cupti_of_an_older_major_release_than_the_driver(self):
        unrestricted = driver(restricted=0)
        status, cause, message = self.refuse(999, unrestricted, versions="22 13000")
        self.assertEqual((status, cause), (69, "cupti-too-old"))
        self.assertRegex(message, r"12\.4.*13\.0")
        self.assertIn("pip install --upgrade nvidia-cuda-cupti-cu12", message)
        self.assertEqual(self.refuse(999, unrestricted, versions="22 12080")[1], "counters-failed")
        self.assertEqual(self.refuse(15, versions="22 13000")[1], "counters-failed")
        self.assertEqual(self.refuse(999, versions="22 13000")[:2], (77, "admin-only"))

    def test_a_volta_is_only_ever_sent_to_cupti_12(self):
        by_name = {"proc/driver/nvidia/gpus/0/information": "Model: \t\t Tesla V100-SXM2-16GB\n"}
        for gpu, (result, kind, versions, wanted) in itertools.product(
            (V100, by_name),
            (
                (0, NO_CUPTI, "0 13000", "cupti-missing"),
                (46, CALL_FAILED, "130001 13000", "chip-unsupported"),
                (999, CALL_FAILED, "130001 13000", "chip-unsupported"),
                (15, CALL_FAILED, "130001 12090", "chip-unsupported"),
                (999, CALL_FAILED, "22 13000", "cupti-too-old"),
            ),
        ):
            with self.subTest(gpu=gpu, result=result, versions=versions):
                _, cause, message = self.refuse(
                    result, gpu, driver(restricted=0), kind=kind, versions=versions
                )
                self.assertEqual(cause, wanted)
                self.assertIn("'nvidia-cuda-cupti-cu12<12.10'", message)
                self.assertIn("cuda-cupti-12-9", message)
                self.assertNotRegex(message, r"so\.13|upgrade the driver")
        _, cause, message = self.refuse(999, V100, driver(restricted=0), versions="28 13000")
        self.assertEqual(cause, "counters-failed")
        self.assertIn("the last CUPTI 12", message)
        self.assertIn("libcupti.so.13", self.refuse(0, T4, kind=NO_CUPTI, versions="0 13000")[2])

    def test_nothing_is_installed_for_a_pascal(self):
        for result, kind in ((0, NO_CUPTI), (35, CALL_FAILED), (46, CALL_FAILED)):
            _, cause, message = self.refuse(result, P100, kind=kind)
            self.assertEqual(cause, "chip-unsupported")
            self.assertIn("use a Volta or later GPU", message)

    def test_cuda_failing_without_the_uvm_node(self):
        _, cause, message = self.refuse(0, without("dev/nvidia-uvm"), kind=NO_DRIVER)
        self.assertEqual(cause, "device-nodes")
        self.assert_in_order(message, "/dev/nvidia-uvm", "nvidia-modprobe -u")

    def test_the_other_kinds(self):
        self.assertIn("Nsight Systems came first", self.refuse(39, detail="Nsight Systems")[2])
        self.assertEqual(self.refuse(0, kind=SILENT)[:2], (69, "counters-silent"))
        self.assertEqual(self.refuse(0, kind=UNSUPPORTED, detail="mps")[:2], (69, "mps"))
        self.assertEqual(self.refuse(0, kind=UNSUPPORTED)[:2], (69, "counters-failed"))
        self.assertIn("'nvidia-cuda-cupti-cu12<12.5'", self.refuse(0, kind=NO_CUPTI)[2])
        self.assertEqual(self.refuse(0, kind=NO_DRIVER)[:2], (69, "cuda-failed"))
        self.assertEqual(self.refuse(0, without("dev"), kind=NO_DRIVER)[1], "device-nodes")
        self.assertEqual(self.refuse(0, without("proc/driver"), kind=NO_DRIVER)[1], "no-driver")

    def test_the_sudo_command_works_as_pasted_in_a_virtual_environment(self):
        python = self.folder / "my venv=1/bin/python"
        python.parent.mkdir(parents=True)
        python.symlink_to(self.copy(HERE / "refuse", "base/python3.11"))
        # Like the real one, this sudo drops the environment.
        sudo = python.with_name("sudo")
        lenient = "ASAN_OPTIONS=verify_asan_link_order=0"
        sudo.write_text(f'#!/bin/sh\nexec env -i PATH=/usr/bin:/bin SHOW_SELF=1 {lenient} "$@"\n')
        sudo.chmod(0o755)

        arguments = [
            "train.py",
            "a b",
            "it's",
            '"$HOME" `id` *',
            "",
            "x\ny\\n",
            "é",
            "\udcff!",
            "~",
        ]
        kept = {
            "PATH": f"{python.parent}:{os.defpath}",
            "LD_PRELOAD": "libm.so.6",
            "ROOF_KERNELS": "gemm|it's $x",
            "VIRTUAL_ENV": str(python.parent.parent),
        }
        env = {
            **kept,
            "REFUSAL": "0 35 0 0",
            "SYSROOT": str(self.machine()),
            "PWD": str(self.folder),
        }
        env.update([lenient.split("=", 1)], ROOF_STATUS_FILE="/gone", TOKEN="secret")
        for name in ("python", "./my venv=1/bin/python", python):
            with self.subTest(name):
                message = run(name, *arguments, env=env, cwd=self.folder).stderr
                self.assertNotRegex(message, "ROOF_STATUS_FILE|secret")
                (command,) = re.findall(r"^ +(sudo env .*)$", message, re.M)
                again = run(
                    "bash", "-c", command, env={"PATH": kept["PATH"]}, errors="surrogateescape"
                )
                self.assertEqual(again.stdout.split("\0")[:-1], [str(python), *arguments])
                for variable, value in kept.items():
                    self.assertIn(f"{variable}={value}", again.stderr.split("\0"))


if __name__ == "__main__":
    harness.main()
