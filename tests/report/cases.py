"""Made-up rows with round numbers, and the roof command on files of them."""

import csv
import io
import json
import os
import subprocess
import unittest

import harness

ROOF = harness.BUILD / "roof"


def row(kernel, **cells):
    """1 ms at half of the memory roof, on a GPU of 1 TB/s and 10 TFLOP/s."""
    return {
        "schema": 1,
        "kernel": kernel,
        "launches": 100,
        "time_ns": 1_000_000,
        "flops_fp32": 100_000_000,
        "dram_bytes": 500_000_000,
        "peak_dram_gb_per_s": 1000,
        "peak_fp32_gflops_per_s": 10000,
        "ceilings": "measured",
        "source": "counted",
        **cells,
    }


def timed(kernel, **cells):
    return row(kernel, flops_fp32="", dram_bytes="", source="timed", **cells)


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: 1 for cells in rows for name in cells}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = harness.scratch_folder(self)

    def save(self, content, name="run.csv"):
        """`content` is rows, text or bytes."""
        content = as_csv(content) if isinstance(content, list) else content
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def roof(self, *words, status=0, columns=120, **options):
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("env", {**os.environ, "COLUMNS": str(columns)})
        done = subprocess.run(
            [ROOF, *words], stderr=subprocess.PIPE, encoding="utf-8", timeout=60, **options
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, content, *words):
        return json.loads(self.roof("report", self.save(content), "--format=json", *words).stdout)

    def diff(self, old, new, *words, status=0):
        files = self.save(old, "old.csv"), self.save(new, "new.csv")
        return self.roof("diff", *files, *words, status=status)

    def assert_refused(self, content, *parts):
        done = self.roof("report", self.save(content), status=2)
        self.assertEqual(done.stdout, "")
        for part in parts:
            self.assertIn(part, done.stderr)

    def assert_near(self, actual, expected, share=1e-6):
        self.assertAlmostEqual(actual, expected, delta=abs(expected) * share)
