"""Which kernels get the further passes that show a cause, and what their rows then hold."""

import harness
from simulation import WITH_TWINS, Case

SLOW = "fadd=1 read=8 write=4 l2=13 l1=12 ns=0.04 occupancy=90"
CONFLICTING = f"{SLOW} issue=20 banks=90 conflicts=80"
LOOP = "repeat 60; launch slow; end"


class Causes(Case):
    def row_of(self, figures, launches=LOOP, **options):
        script = f"kernel slow {figures}; {launches}"
        return self.simulate(script, SIM_TIME="modelled", **options).row()

    def test_in_a_loop_and_launched_once(self):
        for launches, options in (
            (LOOP, {}),
            (LOOP, WITH_TWINS),
            ("launch slow", WITH_TWINS),
            ("launch slow", {"ROOF_MODE": "replay"}),
        ):
            with self.subTest(launches, **options):
                row = self.row_of(CONFLICTING, launches, **options)
                self.assert_cells(row, cause="bank-conflicts", occupancy_percent=90)
                self.assert_cells(row, l1_percent=90, conflict_percent=80, issue_percent=20)

    def test_the_passes_leave_the_results_alone(self):
        run = self.simulate(f"kernel slow {CONFLICTING}; launch slow; show", **WITH_TWINS)
        self.assertEqual((run.stdout, run.row()["cause"]), ("device 1\n", "bank-conflicts"))

    def test_lanes_come_from_the_counters_or_from_a_twin(self):
        for source in "counters", "software":
            row = self.row_of(f"{SLOW} issue=90 masked=28", ROOF_SOURCE=source, **WITH_TWINS)
            self.assert_cells(row, active_lanes=4)
        self.assert_cells(row, l1_percent="", occupancy_percent=row["possible_occupancy_percent"])

    def test_a_kernel_at_its_roof_is_spared_the_passes_of_the_units(self):
        row = self.row_of("fadd=1 read=8 write=4 l2=13 l1=12 ns=0.0033")
        self.assert_cells(row, cause="at-roof", l1_percent="")

    def test_the_last_of_the_budget_is_kept_for_counts(self):
        row = self.row_of(CONFLICTING, SIM_COUNT_SECONDS=2.5, ROOF_MODE="rotate")
        self.assert_cells(row, dram_read_bytes=8e7, cause="", l1_percent="")

    def library_causes(self, seconds_between):
        """The figures of evidence that 30 kernels have after two stretches of their loop."""
        kernels = [f"kernel at::native::k{i} {CONFLICTING}" for i in range(30)]
        step = "; ".join(f"launch at::native::k{i} from=library" for i in range(30))
        stretch = f"repeat 40; {step}; sync; skip 0.01; end"
        script = [*kernels, stretch, f"skip {seconds_between}", stretch]
        rows = self.simulate(script, SIM_TIME="modelled", SIM_COUNT_SECONDS=0.01, **WITH_TWINS).rows
        return sum(row[name] != "" for row in rows for name in ("l1_percent", "conflict_percent"))

    def test_libraries_get_more_time_only_in_whole_rounds(self):
        at_once, later, in_next_round = map(self.library_causes, (0, 20, 70))
        self.assertEqual(later, at_once)
        self.assertGreater(in_next_round, at_once)

    def test_times_alone_give_no_cause(self):
        self.assert_cells(self.row_of(CONFLICTING, ROOF_MODE="time"), cause="", l1_percent="")


if __name__ == "__main__":
    harness.main()
