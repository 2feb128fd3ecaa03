"""Regions and declared work from a Python program, on the simulated device."""

import sys
import unittest
from pathlib import Path

import harness
import roof
from simulation import ROOF, SANITIZED, Case

PACKAGES = Path(roof.__file__).absolute().parent.parent
START = """
from ctypes import CDLL, addressof, byref, c_size_t, c_uint64, c_void_p
import roof

cuda = CDLL("libcuda.so.1")
context, module, kernel, data = (c_void_p() for _ in range(4))
elements = c_uint64(1000)
parameters = (c_void_p * 3)(*map(addressof, (data, elements, elements)))
assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
            or cuda.cuCtxSetCurrent(context)
            or cuda.cuModuleLoadData(byref(module), b"ffma=1 read=8 write=4 ns=1\\nsaxpy")
            or cuda.cuModuleGetFunction(byref(kernel), module, b"saxpy")
            or cuda.cuMemAlloc_v2(byref(data), c_size_t(4096)))

def launch():
    assert not cuda.cuLaunchKernel(kernel, 4, 1, 1, 250, 1, 1, 0, None, parameters, None)
"""
NESTED = """
@roof.region("inner")
def step():
    roof.declare_work(1500, bytes=9e3)
    launch()
    return "done"

with roof.region("outer"):
    print(step(), step())
roof.region_begin("by hand")
launch()
roof.region_end()
launch()
"""
WRONG = """
for call in (lambda: roof.region_begin(b"x"), lambda: roof.declare_work(None, 1),
             lambda: roof.declare_work(1, [])):
    try:
        call()
    except TypeError:
        print("refused")
roof.region_end()
with roof.region("a"):
    roof.declare_work(-1, float("nan"))
    launch()
"""


@unittest.skipIf(SANITIZED, "Python has no sanitizer")
class Regions(Case):
    def python(self, script, under=(ROOF, "run", "--")):
        command = [*under, sys.executable, "-c", START + script]
        return self.launch(command, PYTHONPATH=PACKAGES).finish()

    def test_regions_nest_and_take_declared_work(self):
        run = self.python(NESTED)
        rows = {row["nvtx"]: row for row in run.rows}
        self.assertEqual(set(rows), {"outer/inner", "by hand", ""})
        self.assert_cells(
            rows["outer/inner"], launches=2, flops=2000, useful_flops=1500, useful_bytes=9000
        )
        self.assert_cells(rows["by hand"], launches=1, useful_flops="")

    def test_without_roof_they_do_nothing(self):
        run = self.python(NESTED, under=())
        self.assertEqual((run.stdout, run.stderr, run.files), ("done done\n", "", []))

    def test_an_exception_closes_the_region(self):
        script = "try:\n with roof.region('a'): 1 / 0\nexcept ZeroDivisionError:\n launch()"
        self.assert_cells(self.python(script).row(), nvtx="")

    def test_any_name_will_do(self):
        run = self.python(r"with roof.region('\xfc,\"%s\0\udcff'): launch()")
        self.assert_cells(run.row(), nvtx='ü,"%s\\x00\\udcff')

    def test_misuse_has_the_same_effect_with_and_without_roof(self):
        run = self.python(WRONG)
        self.assertEqual(run.stdout, "refused\n" * 3)
        self.assertEqual(self.python(WRONG, under=()).stdout, run.stdout)
        self.assert_cells(run.row(), nvtx="a", useful_flops="")
        self.assertIn("this call is ignored", run.stderr)

    def test_a_program_under_roof_can_read_results(self):
        recorded = harness.SOURCE / "examples/recorded/gpt2-h100.csv"
        script = f"launch(); print(roof.read({str(recorded)!r}).report().totals['launches'])"
        run = self.python(script)
        self.assertEqual((run.stdout, run.files), ("75293\n", ["roofline.csv"]))
        self.assertNotIn("Warning", run.stderr)


if __name__ == "__main__":
    harness.main()
