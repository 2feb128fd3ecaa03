"""Many processes, and many GPUs."""

import time

import harness
from simulation import ADD, ADDING, PATIENCE, Case, N, column, is_complete, read_rows

LOOP = f"{ADD}; repeat 30; launch add; end"
TWO_GPUS = {"SIM_CHIPS": "GH100,GA100"}


class Ranks(Case):
    LAUNCHERS = {
        "RANK": "WORLD_SIZE",
        "OMPI_COMM_WORLD_RANK": "OMPI_COMM_WORLD_SIZE",
        "PMI_RANK": "PMI_SIZE",
        "SLURM_PROCID": "SLURM_NTASKS",
    }

    def test_each_rank_has_its_file(self):
        for rank, size in self.LAUNCHERS.items():
            with self.subTest(rank):
                options = {"folder": self.new_folder(), size: 2, **TWO_GPUS}
                script = f"{ADD}; launch add n={N}"
                runs = [
                    self.start(script, CUDA_VISIBLE_DEVICES=i, **{rank: i}, **options)
                    for i in range(2)
                ]
                for i, run in enumerate(runs):
                    run.finish()
                    self.assert_adds(*read_rows(run.folder / f"roofline.rank{i}.csv"), rank=i)
                self.assertEqual(len(runs[0].files), 2)

    def test_the_innermost_launcher_decides(self):
        run = self.simulate(LOOP, RANK=5, WORLD_SIZE=8, SLURM_PROCID=1, SLURM_NTASKS=2)
        self.assertEqual(run.files, ["roofline.rank5.csv"])

    def test_a_world_of_one_keeps_the_plain_name(self):
        self.assertEqual(self.simulate(LOOP, RANK=0, WORLD_SIZE=1).row()["rank"], 0)

    def test_a_rank_that_is_no_number_is_none(self):
        self.assertEqual(self.simulate(LOOP, RANK="../x", WORLD_SIZE=2).row()["rank"], "")

    def test_unrelated_processes_in_one_folder_overwrite_nothing(self):
        first = self.start(f"{LOOP}; await", ROOF_MODE="time").until_ready()
        second = self.simulate(f"{ADD}; launch add", folder=first.folder)
        self.assertEqual(first.finish().row()["launches"], 30)
        self.assertEqual(first.files, [f"roofline.{second.process.pid}.csv", "roofline.csv"])


class Turns(Case):
    """The simulated counters are refused as busy to a second process."""

    HOLD = f"{ADD}; launch add; capture stream=1; await; end"
    STEPS = "repeat 1000; repeat 30; launch add; end; skip 0.01; await; end"

    def until_counted(self, run):
        """Lets the program take steps until its row is complete."""
        deadline = time.monotonic() + PATIENCE
        while not any(map(is_complete, run.until_ready().rows)):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)
            run.resume()
        return run.resume()

    def test_a_process_never_waits_for_its_turn(self):
        holder = self.start(self.HOLD).until_ready()
        run = self.simulate(f"{LOOP}; show")
        self.assertEqual(run.stdout, "device 30\n")
        self.assert_timed_only(run.row(), "busy", launches=30, time_ns=40000)
        self.assertIn("another process or thread had the GPU", run.stderr)
        self.assert_adds(holder.finish().row())

    def test_the_counters_are_free_when_their_holder_is_killed(self):
        holder = self.start(self.HOLD).until_ready()
        other = self.start(f"{LOOP}; await; skip 1; repeat 30; launch add; end").until_ready()
        holder.close()
        self.assert_adds(other.finish().row(), launches=60)

    def test_a_holder_hands_over_when_it_is_asked(self):
        holder = self.start(f"{LOOP}; await").until_ready()
        other = self.until_counted(self.start(f"{ADD}; {self.STEPS}"))
        self.assertNotIn("no counters", other.finish().stderr)
        self.assert_adds(other.row(), launches=30000)
        self.assert_adds(holder.finish().row(), launches=30)

    def test_an_idle_holder_that_gave_way_may_count_again_at_once(self):
        later = f"repeat 30; launch add n={2 * N}; end"
        script = f"{LOOP}; await; skip 0.15; skip 0.1; {later}"
        holder = self.start(script, SIM_TIME="modelled").until_ready()
        self.assertIn("busy", self.simulate(LOOP).row()["flags"])
        self.assertEqual([*map(is_complete, holder.finish().rows)], [True, True])

    def test_three_busy_processes_all_get_their_counts(self):
        runs = [self.start(f"{ADD}; {self.STEPS}") for _ in range(3)]
        for run in [*map(self.until_counted, runs)]:
            self.assert_adds(run.finish().row(), launches=30000)

    def test_processes_on_different_gpus_take_no_turns(self):
        self.start(self.HOLD, CUDA_VISIBLE_DEVICES=0, **TWO_GPUS).until_ready()
        self.assert_adds(self.simulate(LOOP, CUDA_VISIBLE_DEVICES=1, **TWO_GPUS).row())


class Gpus(Case):
    BOTH = f"""gpu 0; {ADD}; gpu 1; kernel mul {ADDING}
        repeat 30; gpu 0; launch add; gpu 1; launch mul n={2 * N}; end"""

    def test_each_has_its_rows(self):
        def check(**options):
            run = self.simulate(self.BOTH, **TWO_GPUS, **options)
            self.assert_adds(run.row("add"), device="Simulated H100", launches=30)
            self.assert_adds(run.row("mul"), 2 * N, device="Simulated A100", launches=30)

        self.each(check)

    def test_they_are_told_apart_by_uuid(self):
        uuid = self.machine.encode().hex()
        start = f"GPU-{uuid[:8]}-{uuid[8:12]}-{uuid[12:16]}-{uuid[16:20]}-{uuid[20:]}00"
        run = self.simulate(self.BOTH, SIM_CHIPS="GH100,GH100,GH100", CUDA_VISIBLE_DEVICES="2,0")
        self.assertEqual(run.row("add")["device_uuid"], start + "02")
        self.assertEqual(run.row("mul")["device_uuid"], start + "00")

    def test_one_kernel_on_two_gpus_is_two_rows(self):
        rows = self.simulate(f"{ADD}; repeat 60; gpu 0+1i%2; launch add; end", **TWO_GPUS).rows
        self.assertEqual(column(rows, "launches"), [30, 30])

    def test_one_that_is_refused_does_not_stop_the_other(self):
        denied = {"SIM_FAIL": "cuptiProfilerBeginSession", "SIM_ERROR": 35, "SIM_FAIL_GPU": 0}
        for refusal in (denied, {"SIM_VGPU": 0}):
            run = self.simulate(self.BOTH, ROOF_QUIET=1, **TWO_GPUS, **refusal)
            self.assert_timed_only(run.row("add"), "refused", launches=30, time_ns=40000)
            self.assert_adds(run.row("mul"), 2 * N, launches=30)
            self.assertEqual(len(run.messages), 1)


if __name__ == "__main__":
    harness.main()
