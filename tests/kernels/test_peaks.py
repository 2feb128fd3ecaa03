"""roof peaks, with roof-peaks on a pretend GPU or a script in its place."""

import contextlib
import os
import pty
import re
import shutil
import subprocess

import harness
from tree import PRETEND, TreeTest, rows, run

UUID = "GPU-00112233-4455-6677-8899-aabbccddeeff"
GPU = f"gpu\t{UUID}\t9\t0\t132\t1980\t2619\t5120\tSome GPU\n"
DRAM = "rate\tdram\t3000\t0\tread\n"
PRETEND_RATES = {
    "dram": 3100,
    "l2": 6000,
    "l1": 30000,
    "fp64": 30000,
    "fp32": 60000,
    "fp16": 120000,
    "tensor_fp16": 800000,
    "tensor_bf16": 800000,
}


class Peaks(TreeTest):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "new" / "cache"
        self.stored = self.cache / "roof" / f"peaks-{UUID}.csv"

    def peaks(self, *arguments, **variables):
        return run(
            self.bin / "roof", "peaks", *arguments, **{"XDG_CACHE_HOME": self.cache, **variables}
        )

    def script(self, text, ending=""):
        self.write_helper("roof-peaks", f"import os\nprint({text!r}, end='', flush=True)\n{ending}")

    def test_the_best_variants_are_shown_and_kept(self):
        shutil.copy(PRETEND / "roof-peaks", self.bin)
        output = self.folder / "out.csv"
        result = self.peaks("-o", output, "--verbose")
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        rates = {row["ceiling"]: float(row["rate"]) for row in rows(self.stored.read_text())}
        self.assertEqual(rates.keys(), PRETEND_RATES.keys())
        for name, rate in PRETEND_RATES.items():
            self.assertAlmostEqual(rates[name] / rate, 1, delta=0.002, msg=name)
        self.assertEqual(output.read_text(), self.stored.read_text())
        # 132 SMs of 256 FLOPs a clock, at the 1,800 MHz observed and not the nominal 1,980.
        self.assertRegex(result.stdout, r"fp32 +GFLOP/s +599\d\d\.\d +60825\.6 +98\.\d %")
        self.assertRegex(result.stdout, r"103\.\d % of a device-to-device cudaMemcpy")
        self.assertRegex(result.stdout, r"tensor_fp4 +not measured: this GPU has no such unit")
        self.assertRegex(result.stdout, r"dram +289\d\.\d GB/s +copy")
        self.assertNotIn("algorithm 1", result.stdout)
        self.assertNotIn("Warning", result.stdout)

    def test_another_device_with_little_memory(self):
        shutil.copy(PRETEND / "roof-peaks", self.bin)
        result = self.peaks("--device", "1", PRETEND_AMPERE=1, PRETEND_FREE_MIB=100)
        self.assertEqual(result.returncode, 0, result.stderr)
        names = [path.name for path in self.stored.parent.iterdir()]
        self.assertEqual(names, ["peaks-GPU-01122334-4556-6778-899a-abbccddeef00.csv"])
        self.assert_fails(self.peaks(PRETEND_FREE_MIB=100), 69, "too little GPU memory")
        self.assert_fails(self.peaks("--device", "2"), 2, "no device 2")

    def test_doubtful_figures_get_a_warning(self):
        self.script(GPU + "rate\tdram\t4000\t0\tread\nrate\tfp32\t30000\t1980\tchains\n")
        output = self.peaks().stdout
        self.assertIn("fp32 is low", output)
        self.assertIn("dram is above its theoretical rate", output)

    def test_an_unknown_product_says_that_its_rates_are_a_guess(self):
        self.script(GPU + DRAM)
        self.assertIn("theoretical rates are a guess", self.peaks().stdout)
        self.script(GPU.replace("Some GPU", "NVIDIA H100 80GB HBM3") + DRAM)
        self.assertNotIn("guess", self.peaks().stdout)

    def test_a_geforce_is_held_against_the_rate_of_the_sums_that_it_used(self):
        self.script(
            f"gpu\t{UUID}\t12\t0\t30\t2500\t14001\t128\tNVIDIA GeForce RTX 5060\n"
            "rate\tdram\t400\t0\tx\nrate\ttensor_fp16\t38000\t0\tx\nrate\ttensor_fp8\t150000\t0\tx\n"
        )
        output = self.peaks().stdout
        self.assertRegex(output, r"tensor_fp16 +GFLOP/s +38000\.0 +38400\.0")
        self.assertRegex(output, r"tensor_fp8 +GFLOP/s +150000\.0 +153600\.0")
        self.assertEqual(re.findall(r"(\w+) ran at the full rate", output), ["tensor_fp8"])
        self.assertNotIn("Warning", output)

    def test_foreign_lines_are_passed_over(self):
        noise = "\nhello\nrate\tdram\tinf\t0\tx\nrate\tl3\t1\t0\tx\nrate\tl2\n" + "\t" * 2000 + "\n"
        self.script(noise + GPU + noise + DRAM)
        self.assertEqual(self.peaks().returncode, 0)
        self.assertEqual(self.stored.read_text(), "ceiling,rate\ndram,3000.0\n")

    def test_a_failed_run_keeps_the_old_results(self):
        self.stored.parent.mkdir(parents=True)
        self.stored.write_text("old")
        for text, ending, status in [
            (GPU + DRAM, "os._exit(69)", 69),
            (GPU + DRAM, "os.kill(os.getpid(), 9)", 137),
            (GPU, "", 69),
            (DRAM, "", 69),
        ]:
            self.script(text, ending)
            self.assertEqual(self.peaks("-o", self.stored).returncode, status)
            self.assertEqual(self.stored.read_text(), "old")

    def test_a_bad_output_is_refused_before_measuring(self):
        for path in (self.folder / "absent" / "out.csv", self.folder, ""):
            self.assert_fails(self.peaks("-o", path), 2, "can't write")

    def test_an_output_that_is_a_link_stays_one(self):
        self.script(GPU + DRAM)
        link, target = self.folder / "link", self.folder / "target"
        target.write_text("old")
        link.symlink_to(target)
        self.assertEqual(self.peaks("-o", link).returncode, 0)
        self.assertEqual(target.read_text(), self.stored.read_text())

    def test_an_unwritable_cache_still_gives_table_and_output(self):
        self.script(GPU + DRAM)
        output = self.folder / "out.csv"
        result = self.peaks("-o", output, XDG_CACHE_HOME=self.bin / "roof")
        self.assert_fails(result, 2, "can't write")
        self.assertIn("3000.0", result.stdout)
        self.assertIn("dram,3000.0", output.read_text())

    def test_a_terminal_gets_a_progress_bar(self):
        self.script(GPU + DRAM + "start\tfp32\t0.5\n")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache)}
        command = [self.bin / "roof", "peaks"]
        subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=theirs, check=True)
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # A terminal's end is an error.
            while chunk := os.read(ours, 4096):
                shown += chunk
        self.assertIn(b"[" + b"#" * 15 + b"." * 15 + b"]  50% fp32", shown)

    def test_usage(self):
        self.assertIn("--device", self.peaks("--help").stdout)
        self.assert_fails(self.peaks("--fast"), 2, "Usage")
        self.assert_fails(self.peaks("out.csv"), 2, "no argument")
        self.assert_fails(self.peaks(), 69, "roof-peaks is not installed")


if __name__ == "__main__":
    harness.main()
