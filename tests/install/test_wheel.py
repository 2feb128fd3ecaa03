"""pip's routes into a fresh environment. It needs the package index, and so .ci/run starts it.

ROOF_WHEEL names the wheel of scripts/wheel, and ROOF_BUILD a build with the simulated device.
"""

import json
import os
import re
import shutil
import sys
import unittest
import zipfile
from pathlib import Path

import harness
import installed
import simulation
from simulation import ADD, HERE, OLD_DRIVER, PROGRAM, words_of

WHEEL = os.environ.get("ROOF_WHEEL")
PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)
SYSTEM_LIBRARIES = r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so|ld-linux"


@unittest.skipUnless(WHEEL, "ROOF_WHEEL is not set")
class Routes(installed.Case, simulation.Case):
    def setUp(self):
        installed.Case.setUp(self)
        simulation.Case.setUp(self)
        self.prefix = self.folder / "my env [1]"

    def pip(self, *words, **variables):
        pip = [sys.executable, "-m", "pip", "--python", self.prefix / "bin/python"]
        return self.run_program(*pip, *words, PYTHONPATH="", **variables)

    def install(self, *words, **variables):
        self.run_program(sys.executable, "-m", "venv", "--without-pip", self.prefix)
        return self.pip("install", *words, **variables)

    def check_simulated_job(self, tree, packages, cuda=13):
        """The loader's path has a driver alone, and CUPTI is where NVIDIA's package puts it."""
        simulated = HERE / ("new" if cuda == 13 else "old")
        cupti = packages / ("nvidia/cu13/lib" if cuda == 13 else "nvidia/cuda_cupti/lib")
        driver = self.new_folder()
        cupti.mkdir(parents=True)
        for library in simulated.iterdir():
            of_cupti = re.match("lib(cupti|nvperf|checkpoint)", library.name)
            shutil.copy(library, cupti if of_cupti else driver)
        machine = {**(OLD_DRIVER if cuda == 12 else {}), "LD_LIBRARY_PATH": driver}

        script = words_of(f"{ADD}; repeat 30; launch add; end")
        run = self.launch([tree / "bin/roof", "run", "--", PROGRAM, *script], **machine).finish()
        self.assert_adds(run.row(), launches=30)
        doctor = self.launch([tree / "bin/roof", "doctor", "--json"], **machine).finish()
        self.assertEqual(json.loads(doctor.stdout)["counters"], "available")
        self.assertIn(str(cupti), doctor.stdout)

        script = "import roof; print(roof.read('roofline.csv').report().totals['flops'])"
        python = [self.prefix / "bin/python", "-c", script]
        read = self.launch(python, folder=run.folder, PYTHONPATH=packages).finish()
        self.assertEqual(read.stdout, f"{30 * simulation.N}\n")

        script = "import roof, simulated_cuda as cuda; roof.start()\n"
        script += "print(roof.measure(cuda.kernel('add')).report(by='row').rows[0]['flops'])"
        python = [self.prefix / "bin/python", "-B", "-c", script]
        path = f"{packages}:{harness.SOURCE / 'tests/python'}"
        measured = self.launch(python, PYTHONPATH=path, **machine).finish()
        self.assertEqual((measured.stdout, measured.files), (f"{simulation.N}\n", []))

    def check_self_contained(self):
        patterns = "bin/roof", "bin/vector_add", "libexec/roof/*", f"{PACKAGES}/roof/libexec/*"
        for program in [path for pattern in patterns for path in self.prefix.glob(pattern)]:
            dynamic = self.run_program("readelf", "--dynamic", program, LC_ALL="C")
            for library in re.findall(r"Shared library: \[(.*)\]", dynamic):
                self.assertRegex(library, SYSTEM_LIBRARIES, program)
            for path in re.findall(r"Library r\w*path: \[(.*)\]", dynamic):
                for folder in path.split(":"):
                    self.assertRegex(folder, r"^\$ORIGIN|^/usr/local/cuda/", program)
            self.assertNotRegex(program.read_bytes(), rb"(pip-build-env|build-wheel)\S*cupti")

    def test_the_wheel_with_cuda_12_and_13(self):
        self.install("--no-index", WHEEL)
        self.check_self_contained()
        for cuda in 13, 12:  # With both there, the older driver must get the older CUPTI.
            self.check_simulated_job(self.prefix, self.prefix / PACKAGES, cuda)
        self.pip("uninstall", "--yes", "gpu-roof")
        self.assertEqual([path for path in self.prefix.rglob("*roof*") if path.is_file()], [])

    def test_the_wheel_in_a_target_folder(self):
        target = self.folder / "target"
        self.install("--no-index", "--target", target, WHEEL)
        self.check_simulated_job(target, target)
        said = self.run_program(target / "bin/roof", "peaks", status=69, CUDA_VISIBLE_DEVICES="")
        self.assertIn(installed.NO_GPU, said)

    def test_without_a_gpu(self):
        self.install("--no-index", WHEEL)
        roof, recorded = self.prefix / "bin/roof", harness.SOURCE / "examples/recorded"
        self.assertIn(
            "75293 launches", self.run_program(roof, "report", recorded / "gpt2-h100.csv")
        )
        self.assertIn("H100", self.run_program(roof, "plot", recorded / "gpt2-h100.csv"))
        # Only the kernels' programs know this, so they are there and start.
        for command in [self.prefix / "bin/vector_add"], [roof, "peaks"], [roof, "selftest"]:
            said = self.run_program(*command, status=69, CUDA_VISIBLE_DEVICES="")
            self.assertIn(installed.NO_GPU, said)

    def test_the_kernels_see_the_environments_libraries(self):
        self.install("--no-index", WHEEL)
        # No GPU makes them load cuBLASLt here, so a library that they always load stands in for it.
        maths = re.search(r"/\S+/libm\.so\.6", self.run_program("ldd", simulation.ROOF)).group()
        for folder in "cu13", "cublas":
            copy = self.prefix / PACKAGES / f"nvidia/{folder}/lib/libm.so.6"
            copy.parent.mkdir(parents=True)
            copy.symlink_to(maths)
            for name in "roof-peaks", "roof-known-work":
                program = self.prefix / PACKAGES / "roof/libexec" / name
                self.assertIn(f"/{folder}/lib/libm.so.6", self.run_program("ldd", program))

    def test_the_extras_bring_a_cupti_that_is_found(self):
        for cuda, folder in (12, "cuda_cupti"), (13, "cu13"):
            self.install(f"{WHEEL}[cu{cuda}]")
            said = self.run_program(self.prefix / "bin/roof", "doctor", "--json", status=None)
            self.assertIn(f"{self.prefix / PACKAGES}/nvidia/{folder}/lib/libcupti.so.{cuda}", said)

    def test_what_the_wheel_says_of_itself(self):
        version = self.run_program(simulation.ROOF, "--version").split()[1]
        self.assertEqual(Path(WHEEL).name, f"gpu_roof-{version}-py3-none-manylinux_2_28_x86_64.whl")
        with zipfile.ZipFile(WHEEL) as wheel:
            names = wheel.namelist()
        self.assertIn("roof/py.typed", names)
        for name in "LICENSE", "NOTICE", "LGPL-2.1", "libcsv", "libjansson", "libiberty":
            self.assertIn(f"gpu_roof-{version}.dist-info/licenses/{name}", names)

    def test_a_git_url_without_a_toolkit(self):
        # Without nvcc, NVIDIA's packages come before the machine's headers. -O0 only saves time.
        options = "-DROOF_NVCC=OFF -DCMAKE_C_FLAGS_RELEASE=-O0"
        url = f"git+{self.commit_source()}"
        said = self.install("--verbose", url, CMAKE_ARGS=options, CUDA_HOME="", CUDA_PATH="")
        self.assertRegex(said, "CUPTI headers: .*pip-build-env.*/nvidia/cu13/include")
        self.check_self_contained()
        self.check_simulated_job(self.prefix, self.prefix / PACKAGES)


if __name__ == "__main__":
    harness.main()
