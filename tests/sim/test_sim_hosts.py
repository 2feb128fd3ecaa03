"""libroof.so inside programs that are not plain C: shells and Python."""

import importlib.util
import os
import shutil
import sys
import unittest

import harness
from simulation import COLLECTOR, PROGRAM, ROOF, SANITIZED, Case, column

SHELLS = [shell for shell in ("dash", "bash", "zsh") if shutil.which(shell, path=os.defpath)]
ANNOTATED = """
import ctypes, nvtx
cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel, data = (ctypes.c_void_p() for _ in range(4))
at = ctypes.byref
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(at(context), 0)
cuda.cuCtxSetCurrent(context)
cuda.cuModuleLoadData(at(module), b"ffma=1 read=8 ns=1\\nsaxpy")
cuda.cuModuleGetFunction(at(kernel), module, b"saxpy")
cuda.cuMemAlloc_v2(at(data), ctypes.c_size_t(4096))
elements = ctypes.c_uint64(1000)
arguments = (ctypes.c_void_p * 3)(*map(ctypes.addressof, (data, elements, elements)))
for domain in None, "mine":
    with nvtx.annotate("step", domain=domain):
        assert cuda.cuLaunchKernel(kernel, 4, 1, 1, 250, 1, 1, 0, None, arguments, None) == 0
"""


@unittest.skipIf(SANITIZED, "these programs have no sanitizer")
class Hosts(Case):
    def test_a_relative_preload_holds_after_a_shell_changes_its_folder(self):
        for shell in SHELLS:
            with self.subTest(shell):
                folder = self.new_folder()
                (folder / "libroof.so").symlink_to(COLLECTOR)
                command = [shell, "-c", "cd /; env"]
                run = self.launch(command, folder=folder, LD_PRELOAD="./libroof.so").finish()
                self.assertEqual(run.stderr, "")
                for name in "LD_PRELOAD", "CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH":
                    self.assertIn(f"{name}={COLLECTOR}", run.stdout.splitlines())

    @unittest.skipUnless(ROOF.exists(), "needs the roof command")
    def test_a_shell_reports_to_roof_run(self):
        for shell in SHELLS:
            with self.subTest(shell):
                run = self.launch([ROOF, "run", "--", shell, "-c", "true"]).finish()
                self.assertIn(f"{shell} never used CUDA", run.stderr)

    @unittest.skipUnless(importlib.util.find_spec("nvtx"), "needs the nvtx package")
    def test_the_nvtx_package(self):
        libraries = f"{PROGRAM.parent / 'new'}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        run = self.launch(
            [sys.executable, "-c", ANNOTATED],
            LD_PRELOAD=COLLECTOR,
            LD_LIBRARY_PATH=libraries.rstrip(":"),
            PYTHONPATH=os.pathsep.join(sys.path),
        )
        self.assertEqual(column(run.finish().rows, "nvtx"), ["mine:step", "step"])


if __name__ == "__main__":
    harness.main()
