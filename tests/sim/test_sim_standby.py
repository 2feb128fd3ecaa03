"""`roof run --standby` and `roof capture` on the simulated device."""

import os
import shlex
import socket
import time
import unittest

import harness
from simulation import (
    ADD,
    ADDING,
    COLLECTOR,
    OLD_DRIVER,
    PROGRAM,
    ROOF,
    WITH_TWINS,
    Case,
    N,
    column,
    words_of,
)

LOOP = "repeat 30; launch add; end"
# Each `await` lets the test begin or end a capture.
SERVER = f"{ADD}; {LOOP}; tick; tick; await; {LOOP}; await; show"
NOBODY = 65534


class Standby(Case):
    def serve(self, script, **options):
        return self.start(script, ROOF_STANDBY=1, **options).until_ready()

    def test_the_first_launch_of_a_capture_can_be_replayed(self):
        script = f"{ADD}; kernel late {ADDING}; launch add; tick; tick; await; launch late; await"
        server = self.serve(script)
        self.assert_cells(self.capture_next_part(server).row(), source="replayed", flops=N)

    def test_a_capture_has_the_launches_of_its_own_time(self):
        sizes = [f"repeat {20 + i}; launch add n={(1 + i % 2) * N}; end; await" for i in range(4)]
        server = self.serve([ADD, LOOP, "tick; tick; await", *sizes, "show"])
        for i in range(4):
            if i == 1:
                server.resume().until_ready()
                continue
            capture = self.capture_next_part(server)
            size = (1 + i % 2) * N
            total = (20 + i) * size // 250
            self.assert_adds(capture.row(), size, launches=20 + i, total_time_ns=total)
            self.assertRegex(capture.stdout, r"\badd\b")
        server.resume().finish()
        self.assertEqual((server.stdout, server.stderr, server.files), ("device 116\n", "", []))

    def test_nothing_is_followed_or_recorded_outside_a_capture(self):
        idle = "tick; tick; repeat 30; launch idle; end"
        script = f"{ADD}; kernel idle {ADDING}; {LOOP}; {idle}; await; {LOOP}; await; {idle}"
        server = self.serve(script, log=True)
        self.assertEqual(server.events("recorded") + server.events("counted"), [])
        self.capture_next_part(server)
        server.resume().finish()
        self.assertNotIn("idle", server.events("followed") + server.events("recorded"))

    def test_graphs_from_before_the_capture_are_counted(self):
        script = f"""{ADD}; kernel scan {ADDING} polls; launch add; tick; tick
            capture stream=1; tick; tick; push layer; launch scan stream=1 from=library; pop; end
            instantiate; destroy-graph; tick; tick; launch-graph stream=1; await
            repeat 30; launch-graph stream=1; end; await; show"""
        for source in ("auto", "software"):
            server = self.serve(script, ROOF_SOURCE=source, own_gpu=True, **WITH_TWINS)
            row = self.capture_next_part(server).row()
            self.assert_cells(row, nvtx="layer", launches=30, flops=N, dram_bytes=12 * N)
            self.assertEqual(server.resume().finish().stdout, "device 32\n")

    def test_a_kernel_that_began_to_wait_unseen_is_not_hung(self):
        script = f"""{ADD}; kernel waiter {ADDING} polls waits; launch add; tick; tick
            launch waiter stream=1; await; repeat 30; launch add stream=2; end; await
            set-flag 1; sync; skip 10; repeat 30; launch add stream=2; end; await"""
        for driver in ({}, OLD_DRIVER):
            server = self.serve(script, own_gpu=True, **driver)
            capture = self.begin_capture(server)
            server.resume().until_ready().resume().until_ready()
            self.assert_adds(self.end_capture(capture).row(), launches=60)
            server.resume().finish()

    def test_launches_are_followed_for_as_long_as_a_pass_is_open(self):
        script = f"""{ADD}; new-graph; node add; instantiate; launch add; await
            repeat 2; launch add stream=1; end; wait-for-flag stream=2; await
            tick; tick; set-flag 1; launch-graph; show"""
        server = self.serve(script, ROOF_MODE="rotate", **WITH_TWINS)
        self.capture_next_part(server)
        self.assertEqual(server.resume().finish().stdout, "device 4\n")

    def test_late_records_do_not_reach_the_next_capture(self):
        script = f"""{ADD}; kernel waiter {ADDING} polls waits; await
            launch waiter stream=1; repeat 9; launch add stream=1; end; await
            set-flag 1; launch add stream=1; sync; await"""
        server = self.serve(script, ROOF_MODE="time")
        self.capture_next_part(server)
        row = self.capture_next_part(server).row()
        self.assert_cells(row, launches=1, timed_launches=1, run_kernel_ns=40000)

    def test_declared_work_starts_anew(self):
        part = "repeat 10; region r; declare 5 7; launch add; end; end; await"
        server = self.serve(f"{ADD}; {part}; {part}; {part}")
        for _ in range(2):
            self.assert_cells(self.capture_next_part(server).row(), useful_flops=5, launches=10)

    def test_all_processes_of_a_job_come_into_one_file(self):
        worker = shlex.join(map(str, [PROGRAM, *words_of(f"{ADD}; await; {LOOP}; await")]))
        shell = f"exec 3<&0; RANK=0 {worker} <&3 & RANK=1 {worker} <&3 & wait"
        job = self.launch([ROOF, "run", "--standby", "--", "sh", "-c", shell], ROOF_MODE="time")
        capture = self.begin_capture(job.until_ready().until_ready())
        job.resume().until_ready().resume()
        # Either of them may have taken the second line.
        job.resume().resume().finish()
        rows = capture.finish().rows
        self.assertEqual((column(rows, "rank"), column(rows, "launches")), ([0, 1], [30, 30]))
        self.assertRegex(job.stderr, r"^roof: standing by. `roof capture \d+`[^\n]*\n$")

    def test_a_duration_ends_it_and_the_earlier_file_is_kept(self):
        server = self.serve(SERVER)
        first = self.capture_next_part(server)
        second = self.begin_capture(server, "--duration=0.1", folder=first.folder).finish()
        self.assertEqual((second.rows, second.files), ([], ["roofline.csv", "roofline.csv.old"]))
        self.assertIn("launched no kernel", second.stderr)
        self.assertIn("add", (second.folder / "roofline.csv.old").read_text())

    def test_the_csv_can_go_to_standard_output(self):
        server = self.serve(SERVER)
        capture = self.begin_capture(server, "-o", "-")
        server.resume().until_ready()
        header, row = self.end_capture(capture).stdout.splitlines()
        self.assertEqual((header.count(","), capture.files), (row.count(","), []))

    def test_one_capture_at_a_time_and_a_killed_one_ends(self):
        server = self.serve(SERVER)
        first = self.begin_capture(server)
        command = [ROOF, "capture", str(server.process.pid), "--duration=0.1"]
        self.assertIn("being captured already", self.launch(command).finish(69).stderr)
        first.close()
        while self.launch(command).finish(None).status:
            time.sleep(0.1)
        self.assertEqual(server.resume().until_ready().resume().finish().stdout, "device 60\n")

    def test_a_job_that_is_killed_is_named(self):
        server = self.serve(SERVER)
        capture = self.begin_capture(server)
        server.close()
        self.assertIn("its rows are missing", capture.finish(69).stderr)
        self.assertEqual(capture.files, [])

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
    def test_another_user_is_refused(self):
        server = self.serve(SERVER, log=True)
        with socket.socket(socket.AF_UNIX) as connection:
            os.seteuid(NOBODY)
            try:
                connection.connect(f"\0roof-standby-{server.process.pid}".ljust(108, "\0"))
            finally:
                os.seteuid(0)
            server.resume().until_ready()
            self.assertEqual(connection.makefile("rb").read(), b"n")
        self.assertEqual(server.events("recorded"), [])

    def test_bad_requests(self):
        plain = self.start(SERVER, LD_PRELOAD=COLLECTOR).until_ready()
        pid = str(plain.process.pid)
        for arguments, status, message in [
            ([pid], 69, "roof run --standby"),
            (["2147483647"], 69, "there is no process"),
            ([], 2, "needs the id"),
            (["12x"], 2, "needs the id"),
            ([pid, "--duration=1,5"], 2, "a number of seconds"),
            ([pid, "-o", "missing/out.csv"], 2, "can't write"),
        ]:
            with self.subTest(arguments):
                run = self.launch([ROOF, "capture", *arguments]).finish(status)
                self.assertIn(message, run.stderr)
        run = self.launch([ROOF, "run", "--standby", "--delay=1", "--", "true"]).finish(2)
        self.assertIn("does not go with", run.stderr)


if __name__ == "__main__":
    harness.main()
