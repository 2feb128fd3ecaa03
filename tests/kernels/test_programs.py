"""The host side of vector_add and roof-known-work."""

import shutil
import tempfile
import unittest
from pathlib import Path

import harness
from tree import PRETEND, fields, rows, run

BUILD = harness.BUILD


class RealPrograms(unittest.TestCase):
    def test_no_gpu_is_said(self):
        for name in ("vector_add", "roof-known-work", "roof-peaks"):
            result = run(BUILD / name, CUDA_VISIBLE_DEVICES="")
            self.assertEqual((result.returncode, result.stdout), (69, ""))
            self.assertIn("no GPU to run on", result.stderr)

    def test_bad_arguments_are_named(self):
        for command, message in [
            (["vector_add", "0"], "ELEMENTS"),
            (["vector_add", "-5"], "ELEMENTS"),
            (["vector_add", "1e6"], "ELEMENTS"),
            (["vector_add", "9" * 30], "ELEMENTS"),
            (["vector_add", "8", ""], "REPEATS"),
            (["vector_add", "8", "1", "1"], "Usage"),
            (["roof-known-work", "--repeats", "0"], "--repeats"),
            (["roof-known-work", "--only", "("], "regular expression"),
            (["roof-known-work", "--only", "fp128"], "matches no case"),
            (["roof-known-work", "fp32"], "Usage"),
            (["roof-peaks", "first"], "--device"),
        ]:
            with self.subTest(command):
                result = run(BUILD / command[0], *command[1:])
                self.assertEqual(result.returncode, 2)
                self.assertIn(message, result.stderr)

    def test_they_start_without_cublaslt(self):
        for name in ("roof-known-work", "roof-peaks"):
            self.assertNotIn("cublas", run(BUILD / name, LD_TRACE_LOADED_OBJECTS=1).stdout)

    def test_a_bare_preload_is_sought_beside_vector_add(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            program = shutil.copy(BUILD / "vector_add", folder)
            result = run(program, "--help", LD_PRELOAD="libabsent.so", LD_DEBUG="libs")
        self.assertIn(f"trying file={folder}/libabsent.so", result.stderr)


class VectorAdd(unittest.TestCase):
    def test_default_is_one_cold_launch(self):
        report = fields(run(PRETEND / "vector_add").stdout)
        self.assertEqual(report, {"elements": 2**24, "launches": 1, "cold_us": 903})

    def test_warm_time_leaves_out_cold_launch_hiccup_and_events(self):
        for repeats in (11, 12, 90, 100, 1000):
            report = fields(run(PRETEND / "vector_add", "1000", str(repeats)).stdout)
            self.assertAlmostEqual(report["warm_us"], 70, delta=0.7, msg=repeats)

    def test_a_wrong_sum_fails(self):
        result = run(PRETEND / "vector_add", "1000", PRETEND_BAD_SUM=1)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn("element 999", result.stderr)

    def test_too_large_a_vector_fails(self):
        result = run(PRETEND / "vector_add", PRETEND_FREE_MIB=100)
        self.assertEqual(result.returncode, 69)
        self.assertIn("out of memory", result.stderr)


class KnownWork(unittest.TestCase):
    def expectations(self, *arguments, **variables):
        result = run(PRETEND / "roof-known-work", *arguments, **variables)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.messages = result.stderr
        return {
            (row["case"], row["column"]): (int(row["expected"]), float(row["tolerance_percent"]))
            for row in rows(result.stdout)
        }

    def test_counts_are_for_one_repeat(self):
        expected = self.expectations("--repeats", "7")
        self.assertEqual(expected, self.expectations())
        self.assertEqual(expected["fp32", "flops_fp32"], (4 * 132 * 256 * 200 * 64, 0))
        self.assertEqual(expected["fp32", "flops_fp16"], (0, 0))
        self.assertEqual(expected["tensor_bf16", "flops_tensor_bf16"], (2 * 4096**3, 0.5))
        self.assertEqual(expected["dram", "dram_read_bytes"], (1000 << 20, 7))

    def test_a_small_gpu_gets_less_and_skips_what_it_lacks(self):
        expected = self.expectations(PRETEND_AMPERE=1, PRETEND_FREE_MIB=200)
        self.assertEqual(expected["dram", "dram_bytes"], (100 << 20, 4))
        self.assertNotIn(("tensor_fp64", "flops_tensor_fp64"), expected)
        self.assertIn("tensor_fp64 is skipped: this GPU has no such unit", self.messages)

    def test_only(self):
        cases = {case for case, _ in self.expectations("--only", "^l|^fp64")}
        self.assertEqual(cases, {"l1", "l2", "fp64"})

    def test_a_gpu_is_found_by_its_uuid(self):
        second = "01122334-4556-6778-899a-abbccddeef00"
        for start in ("GPU-", "MIG-"):
            self.assertTrue(self.expectations("--only", "^fp32", "--device", start + second))
        result = run(PRETEND / "roof-known-work", "--device", "GPU-0")
        self.assertEqual(result.returncode, 2)
        self.assertIn("no visible GPU has the UUID GPU-0", result.stderr)

    def test_twins_must_count_exactly_and_find_the_footprint(self):
        result = run(PRETEND / "roof-known-work", "--twins", PRETEND_AMPERE=1, PRETEND_FREE_MIB=70)
        self.assertEqual(result.returncode, 0, result.stderr)
        name, table = result.stdout.split("\n", 1)
        self.assertRegex(name, r"^sm86-cuda\d{5}$")
        expected = {(row["case"], row["column"]): row for row in rows(table)}
        own = {"dram", "fp64", "fp32", "fp16", "sparse_fp16", "dense_fp16", "branches"}
        self.assertEqual({case for case, _ in expected}, own | {"tensor_fp16", "tensor_bf16"})
        for (_, column), row in expected.items():
            self.assertEqual(row["tolerance_percent"], "3" if "bytes" in column else "0")
        self.assertEqual(expected["dram", "footprint_bytes"]["expected"], str(64 << 20))

    def test_every_launch_of_a_twin_is_verified(self):
        for case, fault, status, message in [
            ("fp32", "result", 1, "the twin of fp32 gave a wrong result"),
            ("dram", "result", 1, "the twin of dram gave a wrong result"),
            ("tensor_bf16", "result", 1, "the twin of tensor_bf16 gave a wrong result"),
            ("branches", "error", 1, "the twin of branches failed"),
            ("branches", "hang", 1, "a twin hangs"),
            ("branches", "memory", 69, "out of memory"),
        ]:
            with self.subTest(case=case, fault=fault):
                words = "--twins", "--repeats=3", f"--only=^{case}"
                result = run(PRETEND / "roof-known-work", *words, PRETEND_FAULT=fault)
                self.assertEqual(result.returncode, status)
                self.assertIn(message, result.stderr)

    def test_sparse_work_is_expected_as_the_dense_product_where_it_runs(self):
        count, _ = self.expectations("--only", "sparse")["sparse_fp16", "flops_tensor_fp16"]
        self.assertEqual(count, 4 * 132 * 8 * 200 * 2 * 16 * 8 * 32)
        self.assertEqual(self.expectations("--only", "sparse", PRETEND_NO_SPARSE=1), {})
        self.assertIn("sparse_fp16 is skipped", self.messages)


if __name__ == "__main__":
    harness.main()
