"""The first release's variables, flags, symbols and columns, on the simulated device."""

import json
import shutil
import subprocess
import unittest

import harness
from released import FILES, rows
from sim.simulation import (
    ADD,
    ADDING,
    BACKENDS,
    COLLECTOR,
    HERE,
    PROGRAM,
    ROOF,
    Case,
    N,
    read_rows,
    words_of,
)

LOOP = "repeat 30; launch add; end"
# Kernel `add` runs in a range, before 1,000 s have passed. Kernel `mul` runs with the profiler on.
TWO = f"""{ADD}; kernel mul {ADDING}; push step; {LOOP}; pop; skip 1000; tick; tick
    profiler start; repeat 30; launch mul; end; profiler stop"""
DENIED = {"SIM_FAIL": "cuptiProfilerBeginSession", "SIM_ERROR": 35}


class Variables(Case):
    def collect(self, script, name, value=None, status=0, **others):
        """A run with the option whose flag is `name`. A switch has no value."""
        variable = "ROOF_" + name.upper().replace("-", "_")
        return self.simulate(script, status, **{variable: 1 if value is None else value}, **others)

    def test_output(self):
        run = self.collect(f"{ADD}; launch add", "output", "%r-%p-%h-%%.csv", RANK=3, WORLD_SIZE=4)
        (row,) = read_rows(run.folder / run.files[0])
        self.assertEqual(run.files, [f"3-{row['pid']}-{row['host']}-%.csv"])

    def test_mode(self):
        for mode in "auto", "rotate", "replay", "every":
            self.assert_adds(self.collect(f"{ADD}; {LOOP}", "mode", mode).row())
        self.assert_timed_only(self.collect(f"{ADD}; {LOOP}", "mode", "time").row())

    def test_backend(self):
        for backend in ("auto", *BACKENDS):
            self.assert_adds(self.collect(f"{ADD}; {LOOP}", "backend", backend).row())

    def test_those_that_choose_launches(self):
        for name, value, kernel in [
            ("delay", 1000, "mul"),
            ("duration", 1000, "add"),
            ("kernels", "^m", "mul"),
            ("exclude", "^m", "add"),
            ("nvtx", "^step$", "add"),
            ("profiler-api", None, "mul"),
        ]:
            with self.subTest(name):
                self.assert_adds(self.collect(TWO, name, value).row(), kernel=kernel, launches=30)

    def test_budgets(self):
        run = self.collect(f"{ADD}; launch add", "replay-budget", 0, log=True)
        self.assertEqual((run.events("replayed"), run.row()["launches"]), ([], 1))
        script = ["kernel first " + ADDING, "launch first; skip 1000"]
        script += [f"kernel k{i} {ADDING}; launch k{i}" for i in range(10)]
        slow = {"SIM_COUNT_SECONDS": 3, "ROOF_MODE": "rotate"}
        for percent, timed_only in (0, True), (50, False):
            row = self.collect(script, "counting-budget", percent, **slow).row("k9")
            self.assertEqual(row["source"] == "timed", timed_only)

    def test_metrics(self):
        row = self.collect(f"{ADD}; {LOOP}", "metrics", "smsp__inst_executed").row()
        self.assertEqual(row["smsp__inst_executed"], 3 * N)

    def test_time_all(self):
        row = self.collect(f"{ADD}; repeat 40000; launch add; end", "time-all").row()
        self.assertNotIn("sampled", row["flags"])
        self.assertGreater(row["timed_launches"], 39_900)

    def test_require_counters(self):
        self.collect(f"{ADD}; {LOOP}", "require-counters", status=77, **DENIED)

    def test_cupti(self):
        library = self.new_folder() / "libcupti.so.13"
        for name in (library.name, "libnvperf_host.so"):
            shutil.copy(HERE / "new" / name, library.parent)
        run = self.collect(f"{ADD}; {LOOP}", "cupti", library, ROOF_VERBOSE=1)
        self.assert_adds(run.row())
        self.assertIn(str(library), run.stderr)

    def test_quiet_and_verbose(self):
        self.assertEqual(self.collect(f"{ADD}; {LOOP}", "quiet").stderr, "")
        self.assertRegex(self.collect(f"{ADD}; {LOOP}", "verbose").stderr, r"roof: \[\d")


class Flags(Variables):
    def command(self, script, *flags, status=0, **others):
        command = [ROOF, "run", *flags, "--", PROGRAM, *words_of(script)]
        return self.launch(command, **others).finish(status)

    def collect(self, script, name, value=None, status=0, **others):
        flags = [f"--{name}"] if value is None else [f"--{name}", str(value)]
        return self.command(script, *flags, status=status, **others)

    def test_short_flags(self):
        run = self.command(f"{ADD}; launch add", "-q", "-o", "mine.csv")
        self.assertEqual((run.stderr, run.files), ("", ["mine.csv"]))


class Library(Case):
    def test_the_columns_keep_their_places(self):
        old = [name for name in rows("simulated.csv")[0] if "__" not in name]
        row = self.simulate(f"{ADD}; {LOOP}").row()
        self.assertEqual((list(row)[: len(old)], row["schema"]), (old, 1))

    def test_its_peaks_file_gives_the_ceilings(self):
        uuid = self.simulate(f"{ADD}; launch add").row()["device_uuid"]
        old = rows("simulated.csv")[0]
        ceilings = [
            name for name in old if name.startswith("peak_") and name != "peak_gflops_per_s"
        ]
        for folder, variables in (".cache", {}), ("xdg", {"XDG_CACHE_HOME": self.scratch / "xdg"}):
            stored = self.scratch / folder / "roof" / f"peaks-{uuid}.csv"
            stored.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(FILES / "peaks.csv", stored)
            row = self.simulate(f"{ADD}; {LOOP}", **variables).row()
            stored.unlink()
            wanted = {name: old[name] and float(old[name]) for name in ceilings}
            self.assert_cells(row, ceilings="measured", **wanted)

    def test_launchers_variables_give_the_rank(self):
        for rank, size in [
            ("RANK", "WORLD_SIZE"),
            ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
            ("MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"),
            ("PMI_RANK", "PMI_SIZE"),
            ("SLURM_PROCID", "SLURM_NTASKS"),
        ]:
            run = self.simulate(f"{ADD}; launch add", **{rank: 2, size: 3})
            self.assertEqual(read_rows(run.folder / "roofline.rank2.csv")[0]["rank"], 2)

    def test_the_headers_functions_and_their_hooks(self):
        program = harness.BUILD / "tests" / "compatibility" / "released_user"
        run = self.launch([program], LD_PRELOAD=COLLECTOR).finish()
        declared = sorted(
            (row["nvtx"], row["useful_flops"], row["useful_bytes"]) for row in run.rows
        )
        self.assertEqual(declared, [("header", 2000, 12000), ("hooks", 2000, 12000)])

    def test_the_driver_and_nvtx_can_load_it(self):
        loaders = {"CUDA_INJECTION64_PATH": COLLECTOR, "NVTX_INJECTION64_PATH": COLLECTOR}
        run = self.simulate(f"{ADD}; push step; {LOOP}", LD_PRELOAD=None, **loaders)
        self.assert_adds(run.row(), nvtx="step")

    @unittest.skipUnless(shutil.which("nm"), "it needs nm")
    def test_exported_symbols(self):
        listed = subprocess.check_output(["nm", "-D", "--defined-only", COLLECTOR], text=True)
        names = {"InitializeInjection", "InitializeInjectionNvtx2"}
        names |= {"cuptiSubscribe", "cuptiSubscribe_v2"}
        names |= {"roof_hook_region_begin", "roof_hook_region_end", "roof_hook_declare_work"}
        self.assertLessEqual(names, set(listed.split()))

    def test_doctors_flags_and_keys(self):
        command = [ROOF, "doctor", "--json", "--timeout", "60", "--program", PROGRAM]
        verdict = json.loads(self.launch(command, **DENIED).finish(77).stdout)
        self.assertEqual(verdict["counters"], "denied")
        self.assertIn(PROGRAM.name, " ".join(verdict["causes"][0]["fix"]))
        machine = "os kernel environment cpu cpu_threads memory_mib driver driver_cuda toolkit"
        for item, keys in [
            (verdict["causes"][0], "id evidence fix"),
            (verdict["checks"][0], "link state detail"),
            (verdict["machine"], f"{machine} cupti libcuda nvcc cupti_path"),
            (verdict["machine"]["gpus"][0], "name compute_capability gencode mps support counted"),
        ]:
            self.assertLessEqual(set(keys.split()), set(item))


if __name__ == "__main__":
    harness.main()
