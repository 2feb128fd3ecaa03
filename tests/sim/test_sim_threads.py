"""Many threads at once. CI runs this under ThreadSanitizer."""

import harness
from simulation import ADD, ADDING, MODES, WITH_TWINS, Case, N, column, total


class Threads(Case):
    def test_sixteen_threads_on_their_own_streams(self):
        # NVTX's own start is a race, so the main thread makes the first call. The threads may end
        # before their records are in, and the last loop outlasts any rest of the policy.
        script = f"""{ADD}; push first; pop; threads 16; push t{{i}}
            repeat 300; launch add stream=1 n={N}+{N}i%3; end; pop; end
            skip 1; tick; tick; repeat 1500; launch add n={N}+{N}i%3; end; show"""

        def check(**options):
            run = self.simulate(script, **options)
            self.assertEqual(run.stdout, "device 6300\n")
            self.assertEqual(column(run.rows, "launches"), [100] * 48 + [500] * 3)
            self.assertEqual(sum(column(run.rows, "total_time_ns")), 6300 * 80000)
            if options["ROOF_MODE"] != "time":
                self.assertEqual(total(run.rows, "flops"), 6300 * 2 * N)
                self.assertEqual(total(run.rows, "dram_read_bytes"), 6300 * 16 * N)

        self.each(check, MODES)

    def test_threads_that_run_while_the_file_is_written(self):
        script = f"""{ADD}; kernel scan {ADDING} polls; new-graph; node add n={2 * N}; instantiate
            threads 16; repeat 30; region r; declare 1 1; launch scan stream=1
            end; launch add call=cuLaunchKernel_ptsz; launch-graph stream=2; set-flag 0
            skip 0.005; sleep 10; end; end; show"""
        run = self.simulate(script)
        self.assertEqual(run.stdout, "device 1440\n")
        self.assertEqual(column(run.rows, "launches"), [480] * 3)

    def test_threads_on_two_gpus(self):
        run = self.simulate(
            f"""gpu 1; gpu 0; {ADD}
            threads 8; gpu 0+1i%2; repeat 500; launch add stream=1; end; end""",
            SIM_CHIPS="GH100,GA100",
        )
        self.assertEqual(column(run.rows, "launches"), [2000, 2000])

    def test_launch_counts_stay_exact_while_timing_is_sampled(self):
        run = self.simulate(f"{ADD}; threads 16; repeat 4000; launch add stream=1; end; end")
        self.assert_cells(run.row(), launches=64000, total_time_ns=64000 * 40000)

    def test_one_thread_does_not_turn_records_on_under_anothers_graph(self):
        script = f"""{ADD}; kernel mul {ADDING}; new-graph; repeat 8; node add; end; instantiate
            launch-graph; skip 1; tick; threads 8; repeat 1000; launch-graph stream=1
            launch mul stream=1; end; end; show"""
        run = self.simulate(script, ROOF_SOURCE="software", SIM_GRAPHS="slow", **WITH_TWINS)
        self.assertEqual(run.stdout, "device 72008\n")
        self.assert_cells(run.row("add"), launches=64008, total_time_ns=64008 * 40000)

    def test_one_thread_captures_while_others_launch(self):
        script = f"""{ADD}; kernel mul {ADDING}; capture stream=1; launch add stream=1
            threads 8; repeat 50; launch mul stream=1; end; end; end; instantiate; launch-graph"""
        run = self.simulate(script)
        self.assertEqual(column(run.rows, "launches"), [1, 400])


if __name__ == "__main__":
    harness.main()
