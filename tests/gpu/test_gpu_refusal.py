"""Refused counters on a real GPU, through a CUPTI that fails the calls named to it."""

import harness
from harness import BUILD
from support import NO_PRIVILEGES, OPENING, GpuTest, Run, counts, refusing, run_cases

HARDWARE_BUSY, UNKNOWN = 26, 999
STARTING = "cuptiRangeProfilerStart cuptiProfilerSetConfig"


class Refused(GpuTest):
    def check_times_alone(self, name, calls):
        run = run_cases(
            name, 20, "plain", "sizes", ROOF_SOURCE="counters", **refusing(calls, NO_PRIVILEGES)
        )
        self.check_all(self.check_unharmed, run, 2)
        self.check(len(run.messages(r"no counters \(")) == 1, "one message with the cause", run)
        self.check("roof doctor" in run.stderr, "the way to the fix", run)
        for row in run.rows:
            empty = not any(row[column] for column in counts.COUNT_COLUMNS)
            honest = empty and row["source"] == "timed" and "refused" in counts.flags(row)
            self.check(honest, "timed, refused and without counts", run, [row])

    def test_nothing_is_lost_while_nothing_is_refused(self):
        self.check_counted(run_cases("unrefused", 1, "plain", **refusing("", 0)), "plain")

    def test_at_the_first_call(self):
        self.check_times_alone("at-initialize", "cuptiProfilerInitialize")

    def test_when_the_counters_are_opened(self):
        self.check_times_alone("at-opening", OPENING)

    def test_when_counting_starts(self):
        self.check_times_alone("at-starting", STARTING)

    def test_required_counters_stop_the_program(self):
        for result, status in ((NO_PRIVILEGES, 77), (HARDWARE_BUSY, 69), (UNKNOWN, 69)):
            with self.subTest(result):
                variables = refusing(OPENING, result)
                run = run_cases(
                    f"required-{result}", 1, "plain", ROOF_REQUIRE_COUNTERS=1, **variables
                )
                self.check_status(run, status)
                self.check(len(run.messages(r"no counters \(")) == 1, "one message", run)

    def test_declared_work_still_gives_points(self):
        variables = refusing("cuptiProfilerInitialize", NO_PRIVILEGES)
        run = Run(
            "declared", BUILD / "examples" / "regions", ROOF_SOURCE="counters", **variables
        ).finish()
        self.check_status(run)
        row = self.only_row(run, run.at("solve/saxpy"))
        self.check(row["source"] == "declared", "source is declared", run)
        self.check_close("intensity", counts.number(row, "intensity"), 1 / 6, 0.1, run)
        self.check(0 < counts.number(row, "roof_percent") <= 100, "a point under the roof", run)


if __name__ == "__main__":
    harness.main()
