"""roof selftest, with a script in the place of roof-known-work and the collector."""

import json
import os
import signal
import subprocess

import harness
from tree import PRETEND, TreeTest, rows, run

EXPECTED = """case,column,expected,tolerance_percent
fp32,flops_fp32,1000000000000,0
fp32,flops_fp16,0,0
dram,dram_bytes,1000,5
"""
HEADER = "kernel,nvtx,launches,time_ns,flops_fp32,flops_fp16,dram_bytes,flags\n"
FP32 = "k,fp32,1,10,1000000000000,0,7,\n"
DRAM = "k,dram,1,10,0,0,1000,\n"

HELPER = """
import json, os, pathlib, sys
call = {{"arguments": sys.argv[1:], "environment": dict(os.environ)}}
pathlib.Path(sys.argv[0] + ".json").write_text(json.dumps(call))
pathlib.Path(os.environ["ROOF_OUTPUT"] % ()).write_text({counts!r})
print({expected!r}, end="")
sys.exit({status})
"""


class Selftest(TreeTest):
    def setUp(self):
        super().setUp()
        (self.bin / "libroof.so").touch()
        self.scratch = self.folder / "100%p sure"
        self.scratch.mkdir()

    def selftest(self, *arguments, **variables):
        result = run(self.bin / "roof", "selftest", *arguments, TMPDIR=self.scratch, **variables)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return result

    def script(self, counts=HEADER + FP32 + DRAM, expected=EXPECTED, status=0):
        self.write_helper(
            "roof-known-work", HELPER.format(counts=counts, expected=expected, status=status)
        )

    def call(self):
        return json.loads((self.bin / "roof-known-work.json").read_text())

    def test_verdicts(self):
        for counts, status, line in [
            (FP32 + DRAM, 0, r"flops_fp32 +1000000000000 +1000000000000 +\+0.00% +exact +ok"),
            (FP32 + "k,dram,1,10,0,0,1050,\n", 0, r"1050 +\+5.00% +5% +ok"),
            (FP32 + "k,dram,1,10,0,0,949,\n", 1, r"949 +-5.10% +5% +WRONG"),
            (DRAM + "k,fp32,1,10,1000000000001,0,7,\n", 1, r"1000000000001 .* WRONG"),
            (DRAM + "k,fp32,1,10,1000000000000,4,7,\n", 1, r"flops_fp16 +0 +4 .* WRONG"),
            (DRAM + "k,fp32,1,10,1000000000000,,7,\n", 1, r"flops_fp16 +0 +- .* NOT MEASURED"),
            (FP32 + "k,,1,10,0,0,1000,\n", 1, r"dram_bytes .* NOT MEASURED"),
            (FP32 + DRAM + "j,dram,1,10,0,0,,partial\n", 1, r"dram_bytes .* NOT MEASURED"),
            (FP32 + "k,dram,1,10,0,0,,partial no-counter\n", 0, r"dram_bytes .* no counter"),
            (FP32 + "k,dram,1,10,0,0,5,no-counter\n", 1, r"dram_bytes .* WRONG"),
            ("k,fp32,1,10,,,,no-counter\nk,dram,1,10,,,,no-counter\n", 69, "Nothing could be"),
        ]:
            with self.subTest(counts):
                self.script(HEADER + counts)
                result = self.selftest()
                self.assertEqual(result.returncode, status, result.stderr)
                self.assertRegex(result.stdout, line)

    def test_rows_of_a_case_add_up_over_the_repeats(self):
        counts = "k,dram,3,10,0,0,600,\nj,dram,6,10,0,0,200,\nk,dram2,1,10,0,0,999,\n"
        self.script(HEADER + FP32.replace(",1,", ",3,") + counts)
        self.assertIn("3 right, 0 wrong", self.selftest("--repeats", "3").stdout)

    def test_right_zeros_are_listed_on_request(self):
        self.script()
        self.assertNotIn("flops_fp16", self.selftest().stdout)
        self.assertIn("flops_fp16", self.selftest("-v").stdout)

    def test_it_understands_all_that_roof_known_work_prints(self):
        expected = run(PRETEND / "roof-known-work").stdout
        checks = rows(expected)
        columns = sorted({check["column"] for check in checks})
        cases = {check["case"]: dict.fromkeys(columns, "") for check in checks}
        for check in checks:
            cases[check["case"]][check["column"]] = check["expected"]
        lines = [["kernel", "nvtx", "launches", "time_ns", *columns]]
        lines += [["k", case, "1", "10", *counts.values()] for case, counts in cases.items()]
        self.script("".join(",".join(line) + "\n" for line in lines), expected)
        self.assertIn(f"{len(checks)} right, 0 wrong, 0 not", self.selftest().stdout)

    def test_the_users_options_cannot_hide_a_case(self):
        self.script()
        hiding = {"ROOF_KERNELS": "(", "ROOF_NVTX": "x", "ROOF_DELAY": 9, "ROOF_STATUS_FILE": "x"}
        self.selftest(ROOF_MODE="time", ROOF_CUPTI="mine.so", **hiding)
        environment = self.call()["environment"]
        self.assertEqual(hiding.keys() & environment.keys(), set())
        for name, value in {
            "ROOF_MODE": "replay",
            "ROOF_CUPTI": "mine.so",
            "ROOF_REQUIRE_COUNTERS": "1",
            "ROOF_QUIET": "1",
            "CUDA_INJECTION64_PATH": str(self.bin / "libroof.so"),
            "NVTX_INJECTION64_PATH": str(self.bin / "libroof.so"),
        }.items():
            self.assertEqual(environment[name], value)

    def test_options_reach_the_collector_and_the_helper(self):
        self.script()
        self.selftest("--mode=rotate", "--backend=session", "--cupti=x", "--only=l2", "--device=1")
        call = self.call()
        self.assertEqual(call["arguments"], ["--repeats", "40", "--only", "l2", "--device", "1"])
        values = [call["environment"][f"ROOF_{name}"] for name in ("MODE", "BACKEND", "CUPTI")]
        self.assertEqual(values, ["rotate", "session", "x"])

    def test_refusals_pass_through(self):
        for status in (69, 77):
            self.script(status=status)
            result = self.selftest()
            self.assertEqual((result.returncode, result.stdout), (status, ""))
            self.assertIn("`roof selftest --source software`", result.stderr)
        self.script(expected="", status=69)
        self.assertEqual(self.selftest().stderr, "")

    def test_only_software_does_without_counters(self):
        for source, mode, required in ("counters", "replay", "1"), ("software", None, None):
            self.script()
            self.selftest("--source", source, ROOF_REQUIRE_COUNTERS=1, XDG_CACHE_HOME=self.folder)
            environment = self.call()["environment"]
            values = [environment.get(f"ROOF_{n}") for n in ("SOURCE", "MODE", "REQUIRE_COUNTERS")]
            self.assertEqual(values, [source, mode, required])

    def test_missing_or_foreign_parts(self):
        self.assert_fails(self.selftest(), 69, "roof-known-work is not installed")
        self.write_helper("roof-known-work", "")
        self.assert_fails(self.selftest(), 69, "wrote no counts")
        self.script(expected=EXPECTED + "fp32,kernel,1,0\n")
        self.assert_fails(self.selftest(), 2, "another version")
        self.script(expected="")
        self.assertEqual(self.selftest().returncode, 69)
        (self.bin / "libroof.so").unlink()
        self.assert_fails(self.selftest(), 69, "libroof.so is not installed")

    def test_a_signal_ends_the_helper_and_leaves_no_files(self):
        self.write_helper(
            "roof-known-work", "import os, time\nos.write(2, b'up\\n')\ntime.sleep(60)"
        )
        environment = {**os.environ, "TMPDIR": str(self.scratch)}
        command = [self.bin / "roof", "selftest"]
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as process:
            process.stderr.readline()
            process.terminate()
            self.assertEqual(process.wait(timeout=30), 128 + signal.SIGTERM)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_usage(self):
        self.assertIn("--repeats", self.selftest("--help").stdout)
        self.assert_fails(self.selftest("--mode", "fast"), 2, "--mode")
        self.assert_fails(self.selftest("--mode", "time"), 2, "counts nothing")
        self.assert_fails(self.selftest("fp32"), 2, "no argument")


if __name__ == "__main__":
    harness.main()
