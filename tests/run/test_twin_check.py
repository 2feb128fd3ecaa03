"""The check that twins need on a new chip: the real command, and a script for the GPU's side."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

import harness

# Checks of one name are shared across the machine, so this run's GPU has a driver of its own.
DRIVER = os.getpid()

KNOWN_WORK = """
import json, os, pathlib, sys, time
call = dict(arguments=sys.argv[1:], environment=dict(os.environ), pid=os.getpid())
call["descriptors"] = [number for number in range(3, 99) if os.path.exists(f"/dev/fd/{{number}}")]
with open(sys.argv[0] + ".calls", "a") as calls:
    print(json.dumps(call), file=calls)
flops, bytes, product, flags = 100, 1000, 1000, "footprint"
def start():
    print("sm86-cuda{driver}\\ncase,column,expected,tolerance_percent", flush=True)
{behaviour}
print("fp32,flops_fp32,100,0\\nfp32,footprint_bytes,1000,3\\ntensor_fp16,flops_tensor_fp16,1000,0")
print("tensor_fp8 is skipped", file=sys.stderr)
pathlib.Path(os.environ["ROOF_OUTPUT"]).write_text(
    "kernel,nvtx,launches,time_ns,flops_fp32,footprint_bytes,flops_tensor_fp16,flags\\n"
    f"k,fp32,3,9,{{flops}},{{bytes}},0,{{flags}}\\nk,tensor_fp16,3,9,0,1,{{product}},\\n"
)
"""

PROGRAM = """
import ctypes, json, os, signal, sys, threading, time
library = ctypes.CDLL(sys.argv[1])
os.chdir("/")
def ask(capability=86, may_check=True, driver={driver}):
    why = ctypes.create_string_buffer(512)
    return bool(library.ask(capability, driver, may_check, why)) or why.value.decode()
{body}
print(json.dumps(answer))
"""


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


class TwinCheck(unittest.TestCase):
    def setUp(self):
        self.folder = harness.scratch_folder(self)
        self.bin, self.scratch = self.folder / "bin", self.folder / "scratch"
        for folder in (self.bin, self.scratch, self.folder / "lib" / "roof"):
            folder.mkdir(parents=True)
        shutil.copy(harness.BUILD / "roof", self.bin)
        self.library = "bin/libroof.so"
        shutil.copy(harness.BUILD / "tests/run/libtwin_asker.so", self.folder / self.library)
        self.env = {"HOME": str(self.folder), "TMPDIR": str(self.scratch)}
        self.behave("start()")

    def behave(self, behaviour):
        script = self.bin / "roof-known-work"
        source = KNOWN_WORK.format(driver=DRIVER, behaviour=behaviour)
        script.write_text(f"#!{sys.executable}\n{source}")
        script.chmod(0o755)

    def calls(self):
        log = self.bin / "roof-known-work.calls"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def kept(self):
        return [path.read_text() for path in self.folder.glob(".cache/roof/twins-sm86-*")]

    def start(self, body="answer = ask()", **variables):
        command = [sys.executable, "-c", PROGRAM.format(driver=DRIVER, body=body), self.library]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, env={**self.env, **variables}, cwd=self.folder, **pipes)

    def finish(self, program):
        output, errors = program.communicate(timeout=60)
        self.assertEqual((program.returncode, errors), (0, b""))
        return json.loads(output)

    def ask(self, *body, **variables):
        answer = self.finish(self.start(*body, **variables))
        self.assertEqual(list(self.scratch.iterdir()), [])
        return answer

    def selftest(self, *words):
        command = [self.bin / "roof", "selftest", "--source=software", *words]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_what_needs_no_child(self):
        hopper, pascal, new = self.ask("answer = ask(90), ask(60), ask(may_check=False)")
        self.assertIs(hopper, True)
        self.assertIn("Volta or later", pascal)
        self.assertIn("Run `roof selftest --source software` once", new)
        self.assertIs(self.ask(ROOF_TWIN_CHECK="1"), True)
        self.assertEqual(self.calls(), [])

    def test_a_pass_is_kept_for_that_chip_and_driver(self):
        self.assertIs(self.ask(), True)
        same, *others = self.ask("answer = ask(), ask(89, False), ask(86, False, 1)")
        self.assertIs(same, True)
        self.assertNotIn(True, others)
        (call,) = self.calls()
        self.assertEqual(call["arguments"][-3:], ["--device", "GPU-1234", "--twins"])

    def test_what_is_kept_and_what_is_said(self):
        for behaviour, kept, message in [
            ("start(); flops = 101", "failed", "flops_fp32 of fp32 was 101, not 100"),
            ("start(); flops = ''; bytes = 1031", "failed", "footprint_bytes of fp32 was 1031"),
            ("start(); product = 2000", "failed", "flops_tensor_fp16 of tensor_fp16 was 2000"),
            ("start(); product = 999", "failed", "flops_tensor_fp16 of tensor_fp16 was 999"),
            ("start(); sys.exit('a wrong result')", "failed", "a wrong result"),
            ("start(); os.abort()", "failed", "Aborted"),
            ("start(); os.kill(os.getpid(), 9)", "", "Killed"),
            ("start(); flops = ''; flags = 'no-counter'", "", "flops_fp32 of fp32 was not meas"),
            ("start(); os.write(2, b'out of memory'); sys.exit(69)", "", "out of memory. Run"),
            ("os.abort()", "", "Aborted"),
            ("start(); bytes = 971; product = ''", "passed", None),
            ("start(); product = 1100", "passed", None),
        ]:
            with self.subTest(behaviour):
                shutil.rmtree(self.folder / ".cache", ignore_errors=True)
                self.behave(behaviour)
                before = len(self.calls())
                first, again = self.ask("answer = ask(), ask()")
                self.assertEqual((first, len(self.calls())), (again, before + 1))
                self.assertEqual("".join(self.kept()).split(":")[0], kept)
                if message:
                    self.assertIn(message, first)
                if kept:
                    self.assertEqual(self.ask("answer = ask(may_check=False)"), first)
                self.assertEqual(first is True, kept == "passed")

    def test_the_command_replaces_a_verdict_but_passes_only_all_cases(self):
        self.behave("start(); flops = 1")
        result = self.selftest("--only=fp32")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"(?s)WRONG.*Don't trust twins.*is kept in .*twins-sm86")
        self.assertIn("tensor_fp8 is skipped", result.stderr)
        self.behave("start()")
        self.assertEqual(self.selftest("--only=fp32").returncode, 0)
        self.assertIn("failed their check", self.ask())
        self.assertEqual(self.selftest().returncode, 0)
        self.assertIs(self.ask(), True)

    def test_a_damaged_verdict_is_checked_again(self):
        self.ask()
        (path,) = self.folder.glob(".cache/roof/twins-*")
        path.write_text("passed: cut sh")
        self.assertIs(self.ask(), True)
        self.assertEqual(len(self.calls()), 2)

    def test_ranks_and_threads_share_one_check_also_without_a_cache(self):
        go = self.folder / "go"
        self.behave(f"while not os.path.exists({str(go)!r}): time.sleep(0.01)\nstart()")
        body = (
            "from concurrent.futures import ThreadPoolExecutor\n"
            "answer = list(ThreadPoolExecutor(3).map(ask, [86] * 3))"
        )
        ranks = [self.start(body, XDG_CACHE_HOME="/dev/null/cache") for _ in range(4)]
        sockets = Path("/proc/net/unix")
        self.wait_until(lambda: sockets.read_text().count(f"-sm86-cuda{DRIVER}") == len(ranks))
        go.touch()
        self.assertEqual([self.finish(rank) for rank in ranks], [[True] * 3] * 4)
        self.assertEqual(len(self.calls()), 1)

    def test_the_program_notices_nothing(self):
        body = """
seen = []
signal.signal(signal.SIGCHLD, lambda *_: seen.append("SIGCHLD"))
os.set_inheritable(os.open("/dev/null", os.O_RDONLY), True)
before = os.listdir("/proc/self/fd")
def look():
    try:
        seen.append(os.waitpid(-1, os.WNOHANG))
    except ChildProcessError:
        time.sleep(0.001)
asker = threading.Thread(target=lambda: seen.append(ask()))
asker.start()
while asker.is_alive():
    look()
look()
answer = seen, os.listdir("/proc/self/fd") == before
"""
        private = {"LD_PRELOAD": "libm.so.6", "ROOF_KERNELS": "x", "RANK": "3", "PMI_RANK": "3"}
        private.update(ROOF_STATUS_FILE="x", ROOF_REQUIRE_COUNTERS="1", SLURM_PROCID="3")
        answer = self.ask(body, CUDA_INJECTION64_PATH="x", CUDA_VISIBLE_DEVICES="2", **private)
        self.assertEqual(answer, [[True], True])
        (call,) = self.calls()
        self.assertEqual((call["descriptors"], call["environment"].keys() & private), ([], set()))
        for name, value in {
            "CUDA_INJECTION64_PATH": str(self.bin / "libroof.so"),
            "CUDA_VISIBLE_DEVICES": "2",
            "ROOF_CUPTI": "/its/libcupti.so",
            "ROOF_SOURCE": "software",
            "ROOF_NVTX": ".",
            "ROOF_TWIN_CHECK": "1",
        }.items():
            self.assertEqual(call["environment"][name], value)

    def test_a_program_without_streams_that_ignores_its_children(self):
        body = "signal.signal(signal.SIGCHLD, signal.SIG_IGN); out = os.dup(1); os.closerange(0, 3)"
        self.assertIs(self.ask(body + "; answer = ask(); os.dup2(out, 1)"), True)

    def test_the_check_ends_with_its_program(self):
        self.behave("start(); time.sleep(60)")
        with self.start() as program:
            self.wait_until(self.calls)
            program.send_signal(signal.SIGKILL)
        (call,) = self.calls()
        self.wait_until(lambda: not is_alive(call["pid"]) and not list(self.scratch.iterdir()))
        self.assertEqual(self.kept(), [])

    def test_the_time_limit_ends_the_whole_process_group(self):
        note = self.folder / "pid"
        (self.bin / "slow").write_text(f"#!/bin/sh\nsleep 60 &\necho $! > '{note}'\nwait\n")
        (self.bin / "slow").chmod(0o755)
        self.assertEqual(self.ask(f"answer = library.times_out(b'{self.bin}/slow')"), 1)
        self.wait_until(lambda: not is_alive(int(note.read_text())))

    def test_the_command_is_found_from_an_installed_and_linked_library(self):
        shutil.copy(self.bin / "libroof.so", self.folder / "lib")
        (self.folder / "link.so").symlink_to("lib/libroof.so")
        self.library = "./link.so"
        (self.bin / "roof").rename(self.bin / "away")
        self.assertIn("the roof command is not installed", self.ask())
        (self.bin / "away").rename(self.bin / "roof")
        (self.bin / "roof-known-work").rename(self.bin / "away")
        self.assertIn("roof-known-work is not installed", self.ask())
        (self.bin / "away").rename(self.bin / "roof-known-work")
        self.assertIs(self.ask(), True)


if __name__ == "__main__":
    harness.main()
