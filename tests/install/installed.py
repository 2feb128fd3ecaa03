"""What any installed tree must do, however it got there."""

import csv
import os
import re
import subprocess
import unittest

from harness import BUILD, SOURCE, scratch_folder

CMAKE = os.environ.get("ROOF_CMAKE", "cmake")
HAVE_COLLECTOR = (BUILD / "libroof.so").exists()
HAVE_KERNELS = (BUILD / "vector_add").exists()
NO_GPU = "no GPU to run on"


def cached(name, build=BUILD):
    """The value of a variable in a build folder's CMake cache, or ""."""
    found = re.search(rf"^{name}:\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.M)
    return found.group(1) if found else ""


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = scratch_folder(self)

    def run_program(self, *command, status=0, **variables):
        """Runs a command in the test's folder. Returns both of its outputs as one text."""
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env={**os.environ, "XDG_CACHE_HOME": str(self.folder / "cache"), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}")
        return done.stdout

    def commit_source(self):
        """The git URL of the files as they are now, committed or not."""
        git = ["git", f"--git-dir={self.folder}/origin", f"--work-tree={SOURCE}"]
        settings = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=0"]
        self.run_program("git", "init", "--bare", "origin")
        self.run_program(*git, "add", "--all")
        self.run_program(*git, *settings, "commit", "-nqm", "All")
        return (self.folder / "origin").as_uri()

    def check_tree(self, tree):
        roof = tree / "bin/roof"
        self.assertRegex(self.run_program(roof, "--version"), r"^roof \d")
        (self.folder / "own.csv").write_text("kernel,time_ns,flops,dram_bytes\nsaxpy,9,2,12\n")
        self.assertIn("saxpy", self.run_program(roof, "report", "own.csv"))
        self.run_program(roof, "plot", "own.csv", "-o", "own.html")
        self.assertIn("saxpy", (self.folder / "own.html").read_text())
        for name in [
            "include/roof/roof.h",
            "share/man/man1/roof.1",
            "share/man/man1/roof-run.1",
            "share/man/man7/libroof.7",
            "share/bash-completion/completions/roof",
            "share/zsh/site-functions/_roof",
            "share/doc/roof/LICENSE",
            "share/doc/roof/docs/install.md",
        ]:
            self.assertTrue((tree / name).is_file(), name)
        if HAVE_COLLECTOR:
            maps = self.run_program(roof, "run", "--", "cat", "/proc/self/maps")
            self.assertRegex(maps, re.escape(str(tree)) + r"/lib[^\n]*/libroof\.so")
        if HAVE_COLLECTOR and HAVE_KERNELS:
            self.check_main_job(tree)

    def check_main_job(self, tree):
        result = self.folder / "roofline.csv"
        said = self.run_program(tree / "bin/vector_add", status=None, LD_PRELOAD="libroof.so")
        self.assertNotIn("ld.so", said)
        if NO_GPU in said:
            self.assertIn("roof: ", said)
            # Only the helper program knows this, so the command has found it.
            self.assertIn(NO_GPU, self.run_program(tree / "bin/roof", "peaks", status=69))
            return
        self.assertIn("vector_add: correct", said)
        with open(result, newline="") as file:
            (row,) = csv.DictReader(file)
        result.unlink()
        if row["source"] == "timed":
            self.assertIn("roof: ", said)
            self.assertGreater(float(row["time_ns"]), 0)
        else:
            self.assertEqual((float(row["flops"]), row["bound"]), (2**24, "memory"))
        print(f"The main job ran on {row['device']}: {row['source']}")
