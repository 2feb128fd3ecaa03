"""The README's first command in a clone of a git URL, and the tree installed from there."""

import shutil
import unittest

import harness
from installed import HAVE_KERNELS, NO_GPU, Case, cached


class FreshClone(Case):
    @unittest.skipUnless(shutil.which("git") and HAVE_KERNELS, "it needs git and nvcc")
    def test_demo_and_install(self):
        clone = self.folder / "my clone"
        self.run_program("git", "clone", self.commit_source(), clone)
        have_gpu = NO_GPU not in self.run_program(harness.BUILD / "vector_add", "1", status=None)
        options = [f"-D{name}={cached(name)}" for name in ("ROOF_TOOLKIT", "ROOF_STATIC_LIBS")]
        options += [] if have_gpu else ["-DROOF_CUDA_ARCH=80"]
        said = self.run_program(clone / "scripts/demo", *options, ROOF_SETUP="0")
        before, _, shown = said.partition("== roof report")
        self.assertEqual("RECORDED" in before, not have_gpu)
        self.assertEqual("vector_add: correct" in before, have_gpu)
        self.assertIn("vector_add" if have_gpu else "FLOP/s", shown)
        self.assertEqual((clone / "build/roofline.csv").exists(), have_gpu)
        self.assertEqual(self.run_program("git", "-C", clone, "status", "--porcelain"), "")

        self.run_program(clone / "scripts/install", "tree", ROOF_SETUP="0")
        shutil.rmtree(clone)
        self.check_tree(self.folder / "tree")


if __name__ == "__main__":
    harness.main()
