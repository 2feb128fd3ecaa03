"""Every way for a process to end, to start others, and to share a GPU."""

import shutil
import signal
import time
import unittest

import harness
from harness import BUILD
from support import CASES, MANY, GpuTest, Run, counts, run_cases, start_cases

ENDINGS = {
    "quick_exit": 3,
    "abort": -signal.SIGABRT,
    "interrupt": -signal.SIGINT,
    "full_disk": 0,
    "exec": 0,
}


def has_complete_rows(run):
    rows = run.read_files().get("roofline.csv")
    return rows and all(map(counts.is_complete, rows))


class Endings(GpuTest):
    """The work is done a little over 2 s before the end."""

    def test_the_file_lacks_at_most_the_last_two_seconds(self):
        runs = {end: start_cases(end, MANY, "plain", "pause", end) for end in ENDINGS}
        for end, run in [(end, run.finish()) for end, run in runs.items()]:
            with self.subTest(end):
                self.check_status(run, ENDINGS[end])
                self.check_unharmed(run, "plain")
                if end == "exec":
                    self.check_unharmed(run, "sizes")
                if end == "full_disk":
                    self.check(run.messages("is stale"), "a message about the file", run)

    def test_exit_and_exec_lose_nothing_without_a_pause(self):
        for end in ("quick_exit", "exec"):
            with self.subTest(end):
                self.check_counted(run_cases(f"{end}-at-once", 30, "plain", end), "plain")

    def test_a_kernel_fault_reaches_the_program(self):
        run = run_cases("fault", MANY, "plain", "pause", "fault")
        self.check_status(run, 4)
        self.check_counted(run, "plain")

    def test_counting_goes_on_after_the_context_is_reset(self):
        self.check_all(self.check_counted, run_cases("reset", MANY, "plain", "reset"), 2)

    def test_a_server_is_read_while_it_runs_and_after_sigkill(self):
        run = start_cases("server", 1, "plain", "serve")
        self.addCleanup(run.kill)
        run.wait_for("serving")
        time.sleep(2.5)
        early = [row for rows in run.read_files().values() for row in rows]
        run.kill()
        run.finish()
        self.check_status(run, -signal.SIGKILL)
        self.check({row["nvtx"] for row in early} == {"plain", "serving"}, "both rows", run, early)
        self.check_complete(run, run.rows)
        self.check(counts.launches(run.rows) >= counts.launches(early), "no launch is lost", run)


class Children(GpuTest):
    def test_fork_and_exec_double_no_row(self):
        run = run_cases("fork", MANY, "plain", "fork")
        self.check_status(run)
        self.check_counted(run, "plain")
        self.check_counted(run, "after-fork")
        self.check_unharmed(run, "sizes")
        child = run.at("sizes")[0]["pid"]
        self.assertEqual(set(run.files), {"roofline.csv", f"roofline.{child}.csv"})


class Sharing(GpuTest):
    def test_processes_take_turns(self):
        runs = [start_cases(f"turns-{i}", 1, "serve") for i in range(3)]
        for run in runs:
            self.addCleanup(run.kill)
            run.wait_for("serving")
        deadline = time.monotonic() + 12
        while time.monotonic() < deadline and not all(map(has_complete_rows, runs)):
            time.sleep(0.2)
        for run in runs:
            run.kill()
        for run in [run.finish() for run in runs]:
            with self.subTest(run.name):
                self.check_status(run, -signal.SIGKILL)
                self.check_complete(run, run.rows)
                self.check_close("FLOPs", counts.mean(run.rows, "flops"), 2**20, 0, run)

    def test_the_holder_dies(self):
        holder = start_cases("holder", 1, "twenty", "serve", ROOF_MODE="replay")
        self.addCleanup(holder.kill)
        holder.wait_for("case")  # It has counted one kernel, and goes on to the next.
        holder.kill()
        holder.finish()
        self.check_counted(run_cases("heir", MANY, "plain"), "plain")


@unittest.skipUnless(shutil.which("mpirun"), "mpirun is not installed")
class Mpirun(GpuTest):
    def test_each_rank_has_its_own_rows_and_the_report_shows_the_imbalance(self):
        ranks = ("-n", 1, CASES, MANY, "plain", ":", "-n", 1, CASES, 2 * MANY, "plain")
        variables = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1}
        command = (BUILD / "roof", "run", "--", "mpirun", *ranks)
        run = Run("mpirun", *command, preload=None, **variables).finish()
        self.check_status(run)
        found = {
            name: [(r["rank"], r["launches"]) for r in rows] for name, rows in run.files.items()
        }
        expected = {f"roofline.rank{i}.csv": [(str(i), str((i + 1) * MANY))] for i in (0, 1)}
        self.assertEqual(found, expected)
        # A rank that ends during the other's turn has had none.
        counted = [row for row in run.rows if "busy" not in counts.flags(row)]
        self.check_complete(run, counted)
        self.check("imbalance" in run.stderr.lower(), "the imbalance", run)


if __name__ == "__main__":
    harness.main()
