"""The kernels of known work hold exactly the floating-point instructions that they claim."""

import collections
import os
import re
import tempfile
import unittest
from pathlib import Path

import harness
from tree import run


def arithmetic_by_kernel(name):
    source = harness.SOURCE / "kernels" / name
    nvcc = os.environ.get("ROOF_NVCC", "nvcc")
    host = ["-ccbin", os.environ["CUDAHOSTCXX"]] if "CUDAHOSTCXX" in os.environ else []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "kernels.ptx")
        flags = ["-std=c++17", "-arch=sm_80", "-ptx", f"-I{harness.SOURCE}", "-o", output]
        result = run(nvcc, *host, *flags, source)
        assert result.returncode == 0, result.stderr
        ptx = output.read_text()
    return {
        body.split("(")[0]: collections.Counter(
            re.findall(r"\s(?!ld|st|mov)([a-z0-9]+)(?:\.\w+)*\.(f64|f32|f16x2|f16)\s", body)
        )
        for body in ptx.split(".entry ")[1:]
    }


class Instructions(unittest.TestCase):
    def test_arithmetic_kernels(self):
        kernels = arithmetic_by_kernel("work/arithmetic.cu")
        mixed_bits = set()
        for symbol, found in kernels.items():
            bits, steps, form = re.search(r"fp(\d+)ELi\d+ELi(\d+)E.*formE(\d)", symbol).groups()
            kind = "f16x2" if bits == "16" else f"f{bits}"
            operations = ["fma"]
            if form == "2":
                operations += ["fma"] if bits == "16" else ["add", "mul"]
                mixed_bits.add(bits)
            expected = collections.Counter([(name, kind) for name in operations] * int(steps))
            self.assertEqual(found, expected, symbol)
        self.assertEqual(mixed_bits, {"16", "32", "64"})

    def test_branches_has_one_multiply_add_and_one_add(self):
        (found,) = arithmetic_by_kernel("work/branches.cu").values()
        self.assertEqual(found, {("fma", "f32"): 1, ("add", "f32"): 1})

    def test_memory_kernels_have_none(self):
        kernels = arithmetic_by_kernel("work/memory.cu")
        self.assertGreater(len(kernels), 0)
        self.assertEqual([symbol for symbol, found in kernels.items() if found], [])

    def test_vector_add_is_one_kernel_with_one_add(self):
        kernels = arithmetic_by_kernel("vector_add/kernel.cu")
        self.assertEqual(kernels, {"vector_add": {("add", "f32"): 1}})


if __name__ == "__main__":
    harness.main()
