"""What a notebook gets from a real IPython kernel."""

import importlib.util
import os
import secrets
import unittest
from pathlib import Path

import harness

RECORDED = harness.SOURCE / "examples/recorded/gpt2-h100.csv"
SIMULATED = harness.BUILD / "tests/sim"
PATIENCE = 120  # seconds


def has_plain_simulation():
    """A sanitizer's libraries don't load into Python."""
    driver = SIMULATED / "new/libcuda.so.1"
    return driver.exists() and b"san_init" not in driver.read_bytes()


@unittest.skipUnless(all(map(importlib.util.find_spec, ("ipykernel", "pandas"))), "no ipykernel")
class Notebook(unittest.TestCase):
    def setUp(self):
        from jupyter_client import KernelManager
        from jupyter_client.kernelspec import KernelSpecManager

        self.folder = harness.scratch_folder(self)
        # With no kernel specification to find, the kernel is this interpreter's.
        manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            transport="ipc",
            ip=str(self.folder / "kernel"),
        )
        variables = {
            "IPYTHONDIR": self.folder,
            "LD_LIBRARY_PATH": f"{SIMULATED / 'new'}:{os.environ.get('LD_LIBRARY_PATH', '')}",
            "SIM_MACHINE": secrets.token_hex(7),
        }
        manager.start_kernel(env={**os.environ, **{k: str(v) for k, v in variables.items()}})
        self.manager = manager
        self.addCleanup(manager.shutdown_kernel, now=True)
        self.client = manager.client()
        self.client.start_channels()
        self.addCleanup(self.client.stop_channels)
        self.client.wait_for_ready(timeout=PATIENCE)

    def cell(self, code):
        """The forms of the cell's value by their media types. It may show nothing else."""
        messages = []
        self.client.execute_interactive(code, output_hook=messages.append, timeout=PATIENCE)
        shown = [each for each in messages if each["msg_type"] not in ("status", "execute_input")]
        contents = [each["content"] for each in shown]
        self.assertEqual([each["msg_type"] for each in shown], ["execute_result"], contents)
        return contents[0]["data"]

    def test_each_kind_of_value(self):
        result = self.cell(f"import roof; run = roof.read({str(RECORDED)!r}); run")
        self.assertIn("Roofline on NVIDIA H100", result["image/svg+xml"])
        self.assertIn("75293 launches", result["text/plain"])
        self.assertIn(">Mine<", self.cell("run.chart(title='Mine')")["image/svg+xml"])
        self.assertIn("to win", self.cell("run.report()")["text/plain"])
        self.assertIn("0 slower", self.cell("run.diff(run)")["text/plain"])
        self.assertIn("<table", self.cell("run.dataframe()")["text/html"])

        (self.folder / "empty.csv").write_text("kernel,time_ns\n")
        empty = self.cell(f"roof.read({str(self.folder / 'empty.csv')!r})")
        self.assertEqual(list(empty), ["text/plain"])

    @unittest.skipUnless(has_plain_simulation(), "no simulated device")
    def test_measuring_in_cells_also_after_an_interrupt(self):
        self.cell(
            f"import sys; sys.path.append({str(Path(__file__).absolute().parent)!r})\n"
            "import roof, time, simulated_cuda\n"
            "roof.start(); add = simulated_cuda.kernel('add'); add"
        )
        block = "with roof.profile() as run:\n    add(times={})\n"
        for times in 30, 31:
            result = self.cell(block.format(times) + "run")
            self.assertIn(f"{times} launches", result["text/plain"])
            self.assertIn("Roofline on", result["image/svg+xml"])

        def interrupt(message):
            if message["msg_type"] == "stream":
                self.manager.interrupt_kernel()

        code = block.format(5) + f"    print(flush=True); time.sleep({PATIENCE})"
        reply = self.client.execute_interactive(
            code, output_hook=interrupt, timeout=PATIENCE, stop_on_error=False
        )
        self.assertEqual(reply["content"]["ename"], "KeyboardInterrupt")
        self.assertIn("5 launches", self.cell("run")["text/plain"])
        sweep = "roof.measure(lambda n: lambda: add(n), sizes=[10**7, 10**8]).dataframe()"
        flops = self.cell(f"sorted(map(int, {sweep}.flops))")
        self.assertEqual(flops["text/plain"], "[10000000, 100000000]")


if __name__ == "__main__":
    harness.main()
