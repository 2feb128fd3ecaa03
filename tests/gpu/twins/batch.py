"""Runs all the cases in parallel processes, and starts another where one has crashed."""

import csv
import importlib.util
import json
import os
import subprocess
import sys
import time
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from harness import BUILD, SOURCE
from notes import Notes

HERE = Path(__file__).resolve().parent
LIBRARY = BUILD / "tests" / "gpu" / "libtwins_check.so"
# In seconds: when no more cases begin, and when those that run are ended.
LAST_START, LAST_END = 46, 51
# Beside the usual way: as on Volta, without the stack pointer, and with four uniform registers.
VARIANTS = [("a", 0), ("a", 4), ("a", 1), ("f", 0), ("f", 2), ("f", 4), ("f", 1)]
ELEMENTS, SIDE = 1 << 24, 4096
# The bytes of an element of the operands, and of the product.
GEMM_BYTES = {"fp64": (8, 8), "tf32": (4, 4), "fp16": (2, 2), "bf16": (2, 2), "fp8": (1, 2)}
GEMM_BYTES["int8"] = (1, 4)

Process = namedtuple("Process", "group notes output problems")


class Batch:
    def __init__(self, folder, start):
        """`start` is the time from which its limits count."""
        self.folder, self.start = folder, start
        self.processes, self.stages = [], {}
        for name in ("taken", "cubins"):
            (folder / name).mkdir()

    def run(self, name, group, command, patience, **variables):
        """Returns its notes and output, and how it ended if that was not well."""
        log, output = self.folder / f"{name}.log", self.folder / f"{name}.txt"
        variables = {
            "CUDA_INJECTION64_PATH": LIBRARY,
            "CUBLAS_WORKSPACE_CONFIG": ":4096:8",
            "OMP_NUM_THREADS": 1,
            "PYTHONPATH": os.pathsep.join(
                [str(SOURCE / "tests"), os.environ.get("PYTHONPATH", "")]
            ),
            "ROOF_BUILD": BUILD,
            "TWINS_CUBINS": self.folder / "cubins",
            "TWINS_DEADLINE": self.start + LAST_START,
            "TWINS_FOLDER": self.folder,
            "TWINS_GROUP": group,
            "TWINS_LOG": log,
            "TWINS_PLAN": "b",
            **variables,
        }
        environment = {**os.environ, **{key: str(value) for key, value in variables.items()}}
        log.touch()
        with output.open("w") as file:
            words = [str(word) for word in command]
            process = subprocess.Popen(words, env=environment, stdout=file, stderr=file)
        ending = None
        while process.poll() is None:
            silence = time.time() - log.stat().st_mtime
            is_stuck = silence > (patience if log.stat().st_size else 35)
            if is_stuck or time.time() > self.start + LAST_END:
                ending = f"ended after {silence:.0f} s of silence"
                process.kill()
                break
            time.sleep(0.05)
        if not ending and process.returncode:
            ending = f"status {process.returncode}"
        self.stages[name] = time.time() - self.start
        return Notes(log), output.read_text(errors="replace"), ending

    def keep(self, group, notes, output, ending):
        problems = notes.problems(group, ending and f"{ending}\n{output[-600:]}")
        self.processes.append(Process(group, notes, output, problems))

    def script(self, name, group, arguments, patience, **variables):
        command = [sys.executable, HERE / arguments[0], *arguments[1:]]
        for attempt in range(20):
            notes, output, ending = self.run(
                f"{name}-{attempt}", group, command, patience, **variables
            )
            # An operator that is still loading when the time is up has done nothing wrong.
            is_late = time.time() > self.start + LAST_START
            is_cut_short = group == "operators" and is_late and "silence" in (ending or "")
            self.keep(group, notes, output, None if is_cut_short else ending)
            if not ending or not notes.all("case") or is_late:
                break

    def choose(self, name, variants):
        (self.folder / "choice").write_text(json.dumps(variants))
        (self.folder / "choice").rename(self.folder / name)

    def own_kernels(self, variant):
        name = "own-{}{}".format(*variant)
        self.script(name, name, ["driver_cases.py"], 6, TWINS_VARIANTS=name)

    def program(self, name, command, variant, expect):
        """Each kernel's launches take turns: bare, with arithmetic, and with the footprint."""
        plan = {"TWINS_PLAN": "baf", "TWINS_HABITS": variant}
        notes, output, ending = self.run(f"{name}-{variant}", name, command, 15, **plan)
        notes.split(name, **({} if ending else expect(output)))
        self.keep(name, notes, output, ending)

    def vector_add(self, habits):
        facts = {
            "exact": {"fp32": ELEMENTS},
            "near": {"read": 8 * ELEMENTS, "written": 4 * ELEMENTS},
        }
        command = [BUILD / "vector_add", ELEMENTS, 15]
        self.program("vector_add", command, habits, lambda _: {**facts, "percent": 1})

    def known_work(self, case, habits):
        def expect(output):
            rows = [row for row in csv.reader(output.splitlines()) if row[:1] == [case]]
            counts = {row[1].split("_", 1)[-1]: int(row[2]) for row in rows if int(row[2])}
            if case == "dram":
                return {
                    "exact": {},
                    "near": dict.fromkeys(("read", "written"), counts["read_bytes"]),
                }
            if not case.startswith("tensor"):
                return {"exact": counts}
            operand, product = (size * SIDE**2 for size in GEMM_BYTES[case.split("_")[1]])
            return {"tensor": counts, "near": {"read": 2 * operand, "written": product}}

        command = [BUILD / "roof-known-work", "--repeats", 9, "--only", f"^{case}$"]
        self.program(f"known-{case}", command, habits, expect)

    def best_variants(self):
        """For each kind, the first of those that got through the most cases."""

        def harm(variant):
            tried = [each for each in self.processes if each.group == "own-{}{}".format(*variant)]
            problems = [problem for each in tried for problem in each.problems]
            return len(problems) - sum(len(each.notes.all("verdict")) for each in tried)

        return [min((v for v in VARIANTS if v[0] == kind), key=harm) for kind in "af"]

    def run_all(self):
        for variant in VARIANTS:
            self.choose("own-{}{}".format(*variant), [variant])
        with ThreadPoolExecutor(32) as pool:
            jobs = []
            if importlib.util.find_spec("torch"):
                workers = max(2, (os.cpu_count() or 1) - 7)
                for i, group in enumerate(["models"] * 5 + ["operators"] * workers):
                    variables = {"TWINS_VARIANTS": "best"}
                    if group == "operators":
                        variables["TWINS_MOST"] = 32
                    if group == "operators" and i % 2:
                        variables["TWINS_NO_RECORDS"] = 1
                    script = ["torch_cases.py", group]
                    jobs.append(
                        pool.submit(self.script, f"{group}{i}", group, script, 25, **variables)
                    )
            # While those import PyTorch, these have the GPU to themselves.
            self.script("memory", "memory", ["driver_cases.py", "memory"], 6, TWINS_GAUGE_MEMORY=1)
            self.vector_add(0)
            own = [pool.submit(self.own_kernels, variant) for variant in VARIANTS]
            wait(own, 8)
            best = self.best_variants()
            self.choose("best", best)

            cases = ["fp32", "fp64", "fp16", "dram", *(f"tensor_{kind}" for kind in GEMM_BYTES)]
            with ThreadPoolExecutor(3) as few:
                jobs += [few.submit(self.known_work, case, best[1][1]) for case in cases]
                jobs += [few.submit(self.vector_add, habits) for habits in (1, 2)]
            for job in own + jobs:
                job.result()
        return self
