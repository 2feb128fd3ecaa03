"""With default options, counting never hangs a program or changes its results."""

import harness
from support import MANY, REASONS, GpuTest, counts, run_cases


class Waiting(GpuTest):
    def check_flag_from_another_stream(self, repeats):
        run = run_cases(f"wait-for-launch-{repeats}", repeats, "wait_for_launch")
        self.check_counted_or_excused(run, "waiter", {"waits"})
        self.check_counted_or_excused(run, "bystander", REASONS)
        self.check_counted_or_excused(run, "setter", REASONS)
        return run

    def test_for_a_later_launch_once(self):
        run = self.check_flag_from_another_stream(1)
        self.check(run.messages("wait"), "the summary says why a row is incomplete", run)

    def test_for_a_later_launch_again_and_again(self):
        self.check_flag_from_another_stream(MANY)

    def test_for_the_host(self):
        run = run_cases("wait-for-host", MANY, "wait_for_host")
        self.check_counted_or_excused(run, "host-waiter", {"waits", "host-memory"})

    def test_for_the_loader_when_a_constructor_makes_the_first_launch(self):
        run = run_cases("constructor", MANY, "sizes", CASE_WHILE_LOADING="plain")
        self.check_status(run)
        self.check_unharmed(run, "plain")
        self.check_counted(run, "sizes")


class LaunchedOnce(GpuTest):
    """Only a twin or a replay completes these rows. Each has a process, so none shields another."""

    def check_case(self, case, reasons):
        """Returns the run without twins."""
        for source in ("auto", "counters"):
            run = run_cases(f"{case}-{source}", 1, case, ROOF_SOURCE=source)
            self.check_status(run)
            self.check_counted_or_excused(run, case.replace("_", "-"), reasons)
        return run

    def check_incomplete(self, case, reason):
        run = self.check_case(case, {reason})
        self.check(reason in counts.flags(self.only_row(run)), reason, run)
        return run

    def test_mapped_host_memory(self):
        self.check_case("host_memory", {"host-memory"})

    def test_host_memory_that_no_argument_names(self):
        self.check_case("hidden_host_memory", {"host-memory"})

    def test_managed_memory(self):
        self.check_case("managed", {"host-memory"})

    def test_each_kind_of_device_memory_is_restored(self):
        for source in ("auto", "counters"):
            run = run_cases(f"memory-kinds-{source}", 1, "memory_kinds", ROOF_SOURCE=source)
            self.check_all(self.check_counted, run, 3)

    def test_a_full_gpu_is_not_copied(self):
        self.check_incomplete("full_memory", "no-memory")

    def test_a_long_kernel_is_not_replayed(self):
        run = self.check_incomplete("long_thread", "budget")
        self.check(not run.messages("hang"), "no warning of a hang", run)

    def test_printf_prints_once(self):
        run = self.check_case("printf", {"side-effects", "rare"})
        self.check(run.stdout.count("hello from the GPU") == 1, "one greeting", run)


class Repeated(GpuTest):
    """The same kernels can be counted in place."""

    def test_they_get_complete_rows(self):
        run = run_cases("repeated", MANY, "printf", "host_memory", "hidden_host_memory", "managed")
        self.check(run.stdout.count("hello from the GPU") == MANY, f"{MANY} greetings", run)
        self.check_all(self.check_counted, run, 4)


if __name__ == "__main__":
    harness.main()
