"""Runs Python programs on the simulated device, with this folder's modules as packages."""

import collections
import shutil
import sys
import textwrap
import unittest

import harness

sys.path.append(str(harness.SOURCE / "tests" / "sim"))
import simulation  # noqa: E402

HERE = harness.SOURCE / "tests" / "origins"


def launches_by(rows, *columns, **cells):
    """The launches of the rows that have these cells, by their values in the columns."""
    sums = collections.Counter()
    for row in rows:
        if all(row[name] == value for name, value in cells.items()):
            key = tuple(row[name] for name in columns)
            sums[key if len(key) > 1 else key[0]] += row["launches"]
    return dict(sums)


def lessons(run):
    return run.stderr.count("learning origins")


@unittest.skipIf(simulation.SANITIZED, "Python can't load a sanitized library")
class PythonCase(simulation.Case):
    def start_python(self, source, name="train.py", **variables):
        folder = self.new_folder()
        packages = folder / "site-packages"
        packages.mkdir()
        for module in ("device.py", "cpu_kernels.py"):
            shutil.copy(HERE / module, packages)
        self.name, self.source = name, textwrap.dedent(source)
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(self.source, encoding="utf-8")
        defaults = {"LD_PRELOAD": simulation.COLLECTOR, "ROOF_MODE": "time", "ROOF_VERBOSE": 1}
        return self.launch(
            [sys.executable, folder / name],
            folder,
            PYTHONPATH=packages,
            PYTHONUNBUFFERED=1,
            PYTHONFAULTHANDLER=1,
            OMP_NUM_THREADS=1,
            **{**defaults, **variables},
        )

    def python(self, source, **options):
        return self.start_python(source, **options).finish()

    def line(self, mark):
        """That of the latest program which ends with this comment."""
        return harness.line_ending(self.name, self.source, f"# {mark}")
