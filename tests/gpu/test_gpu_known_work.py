"""Kernels of known work, with each back end and each CUPTI in ROOF_TEST_CUPTIS."""

import os

import harness
from harness import BUILD
from support import GpuTest, Run, counts, show

REPEATS_IN_PLACE = 40


class KnownWork(GpuTest):
    def count(self, name, mode, **variables):
        repeats = 1 if mode in ("auto", "replay") else REPEATS_IN_PLACE
        command = (BUILD / "roof-known-work", "--repeats", repeats)
        variables = {"ROOF_SOURCE": "counters", **variables}
        # The small default budgets are for a program's sake; here every case is wanted.
        budgets = {"ROOF_COUNTING_BUDGET": 100, "ROOF_REPLAY_BUDGET": 60}
        run = Run(name, *command, ROOF_MODE=mode, **budgets, **variables).finish(60)
        if variables.get("ROOF_BACKEND") == "range" and run.messages("lacks the interface"):
            self.skipTest("this CUPTI has no Range Profiler")
        self.check_status(run)
        expectations = counts.parse(run.stdout)
        cases = {line["case"] for line in expectations}
        self.check(cases >= {"dram", "l2", "l1", "fp64", "fp32"}, "the basic cases", run)

        wrong, figures = [], []
        for line in expectations:
            rows, column = run.at(line["case"]), line["column"]
            missing = [row for row in rows if not row[column]]
            if missing and all("no-counter" in counts.flags(row) for row in missing):
                continue
            expected, allowed = float(line["expected"]), float(line["tolerance_percent"])
            measured = counts.total(rows, column) / repeats
            error = counts.error(measured, expected)
            label = f"{line['case']} {column}"
            if missing or not rows:
                wrong.append((f"{label} is not measured", rows))
            elif abs(error) > allowed:
                wrong.append((f"{label} is {measured:.0f}, not {expected:.0f}", rows))
            if expected:
                figures.append(f"{label} {error:+.2f} % (within {allowed:g})")
        show("; ".join(figures))
        rows = {id(row): row for _, rows in wrong for row in rows}
        claim = "right counts, but " + "; ".join(text for text, _ in wrong[:12])
        self.check(not wrong, claim, run, rows.values())

    def test_auto(self):
        self.count("auto", "auto")

    def test_twins(self):
        self.count("twins", "rotate", ROOF_SOURCE="auto")

    def test_every(self):
        self.count("every", "every")

    def test_session_replay(self):
        self.count("session-replay", "replay", ROOF_BACKEND="session")

    def test_session_rotate(self):
        self.count("session-rotate", "rotate", ROOF_BACKEND="session")

    def test_range_replay(self):
        self.count("range-replay", "replay", ROOF_BACKEND="range")

    def test_range_rotate(self):
        self.count("range-rotate", "rotate", ROOF_BACKEND="range")

    def test_further_cuptis(self):
        libraries = [path for path in os.environ.get("ROOF_TEST_CUPTIS", "").split(":") if path]
        if not libraries:
            self.skipTest("ROOF_TEST_CUPTIS names no library")
        for index, library in enumerate(libraries):
            for mode in ("replay", "rotate"):
                with self.subTest(library=library, mode=mode):
                    self.count(f"cupti{index}-{mode}", mode, ROOF_CUPTI=os.path.abspath(library))


if __name__ == "__main__":
    harness.main()
