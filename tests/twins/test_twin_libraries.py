"""Twins of a sample of the toolkit's own kernels, for each architecture, against nvdisasm.

ROOF_TWIN_SAMPLE multiplies the sample. ROOF_TWIN_LIBRARIES names further files, split by colons.
"""

import mmap
import os
import random
import re
import struct
import subprocess
import sys
import unittest
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import harness
import listing
import samples
from cubins import Cubin

CUOBJDUMP = os.environ.get("ROOF_CUOBJDUMP", "")
SCALE = int(os.environ.get("ROOF_TWIN_SAMPLE", "1"))
NAMES = ("cublasLt", "cudnn_engines_precompiled", "cusparse", "cublas", "cudnn_ops", "cufft")
# The cubins are taken whose numbers end like this.
ENDINGS = random.Random(1).sample(range(100), min(100, 3 * SCALE))
BYTES_TO_CHECK = 200_000 * SCALE
LARGEST_TO_CHECK = 60_000 * SCALE
WAYS = [("arithmetic", 0), ("arithmetic", samples.FEW_UNIFORMS), ("footprint", samples.AS_ON_VOLTA)]


def carve(library, path):
    """cuFFT keeps its fatbins among its data. Joins some of those that start with machine code."""
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as image:
        starts = [m.start() for m in re.finditer(b"\x50\xed\x55\xba\x01\x00\x10\x00", image)]
        starts = [start for start in starts if image[start + 16] == 2]
        with path.open("wb") as joined:
            for start in starts[:: max(1, 50 // SCALE)]:
                joined.write(
                    image[start : start + 16 + struct.unpack_from("<Q", image, start + 8)[0]]
                )
    return path


def extract(library, folder):
    wanted = ",".join(f"{ending:02}.sm_" for ending in ENDINGS)
    if library.name.startswith("libcufft"):
        library, wanted = carve(library, folder / "cufft.fatbin"), "all"
    command = [CUOBJDUMP, "--extract-elf", wanted, library]
    subprocess.run(command, cwd=folder, capture_output=True, check=False)


def check(capability, paths):
    """All kernels are patched, and some of each cubin are checked."""
    verdicts = sum((samples.verdicts(path, "footprint") for path in paths), Counter())
    seeded, twins, size = random.Random(capability), [], 0
    for path in seeded.sample(paths, len(paths)):
        if size > BYTES_TO_CHECK:
            break
        cubin = Cubin(path)
        sizes = {name: size for name, size in cubin.kernels().items() if size < LARGEST_TO_CHECK}
        if sizes:
            names = seeded.sample(sorted(sizes), min(len(sizes), SCALE))
            size += sum(sizes[name] for name in names)
            twins += samples.patch(cubin, names, "footprint")
            twins += samples.patch(cubin, names[:1], *seeded.choice(WAYS))
    return verdicts, samples.check(twins)["made"] if twins else 0


@unittest.skipUnless(listing.NVDISASM and CUOBJDUMP, "nvdisasm or cuobjdump is not installed")
class Libraries(unittest.TestCase):
    def test_a_sample(self):
        toolkit = Path(os.environ.get("ROOF_CUDA_LIBRARIES", "/usr/local/cuda/lib64"))
        libraries = [max(toolkit.glob(f"lib{name}.so*"), default=None) for name in NAMES]
        libraries += map(Path, filter(None, os.environ.get("ROOF_TWIN_LIBRARIES", "").split(":")))
        libraries = list(filter(None, libraries))
        if not libraries:
            self.skipTest(f"{toolkit} has none of the libraries")
        folder, paths = harness.scratch_folder(self), defaultdict(list)
        with ProcessPoolExecutor() as pool:
            list(pool.map(extract, libraries, [folder] * len(libraries)))
            for path in sorted(folder.glob("*.cubin")):
                capability = int(re.search(r"sm_(\d+)", path.name)[1])
                if 70 <= capability <= 121 and listing.knows(capability):
                    paths[capability].append(path)
            results = dict(zip(paths, pool.map(check, paths, paths.values())))
        for capability, (verdicts, checked) in sorted(results.items()):
            print(
                f"\n  sm_{capability}: {dict(verdicts)}, {checked} checked", end="", file=sys.stderr
            )
        self.assertLessEqual({80, 90}, {key for key, (_, checked) in results.items() if checked})
        verdicts = sum((verdicts for verdicts, _ in results.values()), Counter())
        self.assertGreaterEqual(verdicts["made"], 0.98 * sum(verdicts.values()))


if __name__ == "__main__":
    harness.main()
