"""What a notebook gets from a real IPython kernel."""

import importlib.util
import os
import unittest

import harness

RECORDED = harness.SOURCE / "examples/recorded/gpt2-h200.csv"
PATIENCE = 120  # seconds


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
        manager.start_kernel(env={**os.environ, "IPYTHONDIR": str(self.folder)})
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
        self.assertIn("Roofline on NVIDIA H200", result["image/svg+xml"])
        self.assertIn("75293 launches", result["text/plain"])
        self.assertIn(">Mine<", self.cell("run.chart(title='Mine')")["image/svg+xml"])
        self.assertIn("to win", self.cell("run.report()")["text/plain"])
        self.assertIn("0 slower", self.cell("run.diff(run)")["text/plain"])
        self.assertIn("<table", self.cell("run.dataframe()")["text/html"])

        (self.folder / "empty.csv").write_text("kernel,time_ns\n")
        empty = self.cell(f"roof.read({str(self.folder / 'empty.csv')!r})")
        self.assertEqual(list(empty), ["text/plain"])


if __name__ == "__main__":
    harness.main()
