"""roof run, in a tree of its own with a stand-in library. Shell scripts play the collectors."""

import os
import pty
import shutil
import signal
import subprocess
import sys
import unittest

import harness

HELPERS = harness.BUILD / "tests" / "run"
COLLECTOR = r"""
send() { printf '%s\t%s\t%s\n' "${pid:-$$}" "$1" "$2" >> "$ROOF_STATUS_FILE"; }
collect() {
    send started; send output "$PWD/$1.csv"
    echo kernel,time_ns,flops,dram_bytes,peak_dram_gb_per_s,peak_gflops_per_s,rank > "$1.csv"
    echo "$1,${2:-1000},1000,100000,1000,10000,$pid" >> "$1.csv"
}
"""
# Prints the names of the signals that it gets, and ends a moment after the first.
LISTENER = """
import signal, sys
numbers = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1}
signal.pthread_sigmask(signal.SIG_BLOCK, numbers)
print("ready", flush=True)
info = signal.sigtimedwait(numbers, 20)
while info:
    print(signal.Signals(info.si_signo).name, flush=True)
    info = signal.sigtimedwait(numbers, 0.3)
sys.exit(5)
"""
SENDER = r"""
import os, socket
name, key = os.path.basename(os.environ["ROOF_STATUS_FILE"]).split(".")
with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
    channel.connect(f"\0roof-run-{name}".ljust(108, "\0"))
    channel.send(f"{key}1\tunsaved\twith the key\n".encode())
    channel.send(f"{'0' * len(key)}2\tunsaved\twithout it\n".encode())
"""


class RunCase(unittest.TestCase):
    def setUp(self):
        self.folder = harness.scratch_folder(self)
        (self.folder / "tmp").mkdir()
        self.environment = {"PATH": os.environ["PATH"], "TMPDIR": str(self.folder / "tmp")}
        if "LD_LIBRARY_PATH" in os.environ:  # This Python may need it.
            self.environment["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"]
        self.install("tree")

    def install(self, name):
        self.tree = self.folder / name
        self.tree.mkdir()
        shutil.copy(harness.BUILD / "roof", self.tree)
        shutil.copy(HELPERS / "libannouncer.so", self.tree / "libroof.so")

    def start(self, *words, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder}
        command = [self.tree / "roof", "run", *words]
        return subprocess.Popen(command, env=self.environment, text=True, **{**pipes, **options})

    def finish(self, process, status):
        out, err = process.communicate(timeout=60)
        self.assertEqual(process.returncode, status, err)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        return out, err

    def script(self, text, *flags, status=0, **options):
        return self.finish(
            self.start(*flags, "--", "sh", "-c", COLLECTOR + text, **options), status
        )


class Environment(RunCase):
    def test_flags_become_variables(self):
        self.environment.update(ROOF_DELAY="2", ROOF_MODE="every")
        out, _ = self.script("echo $ROOF_MODE $ROOF_DELAY $ROOF_QUIET", "--mode=time", "-q")
        self.assertEqual(out, "time 2 1\n")

    def test_the_programs_words_are_its_own(self):
        out, _ = self.finish(self.start("printf", "%s|", "-q", "--help", "a b"), 0)
        self.assertEqual(out, "-q|--help|a b|")

    def test_the_output_is_absolute(self):
        (self.folder / "100%").mkdir()
        out, _ = self.script("echo $ROOF_OUTPUT", "-o", "r%r.csv", cwd=self.folder / "100%")
        self.assertEqual(out, f"{self.folder}/100%%/r%r.csv\n")

    def test_bad_options_stop_before_the_program(self):
        cases = [("--mode=fast", "--mode"), ("--what", "--what"), ("-onone/r.csv", "none/r.csv")]
        for flag, words in [*cases, ("-otmp", "directory")]:
            out, err = self.script("echo ran", flag, status=2)
            self.assertEqual(out, "")
            self.assertIn(words, err)
        self.assertIn("needs a program", self.finish(self.start(), 2)[1])
        self.environment["ROOF_DELAY"] = "soon"
        self.assertIn("ROOF_DELAY", self.script("echo ran", status=2)[1])

    def test_software_goes_with_nothing_that_needs_counters(self):
        for flag in "--require-counters", "--metrics=dram__bytes.sum":
            out, err = self.script("echo ran", "--source=software", flag, status=2)
            self.assertEqual(out, "")
            self.assertRegex(err, f"software.*does not go with.*{flag.split('=')[0]}")

    def test_help_lists_the_option_table(self):
        self.assertRegex(self.finish(self.start("--help"), 0)[0], "--replay-budget.*ROOF_REPLAY")

    def test_preload_is_kept_and_injection_set(self):
        self.environment.update(LD_PRELOAD="libm.so.6", ASAN_OPTIONS="verify_asan_link_order=0")
        out, _ = self.script("echo $LD_PRELOAD $CUDA_INJECTION64_PATH $NVTX_INJECTION64_PATH")
        library = str(self.tree / "libroof.so")
        self.assertEqual(out.split(), [f"libm.so.6:{library}", library, library])

    def test_a_tree_whose_path_the_loader_would_split(self):
        for name in "my tools", "a:b":
            self.install(name)
            out, err = self.script("cat /proc/$$/maps")
            self.assertIn(f"{name}/libroof.so", out)
            self.assertNotIn("ld.so", err)

    def test_a_temporary_folder_that_cannot_be_used(self):
        self.environment["TMPDIR"] = str(self.folder / "absent")
        self.assertIn("1 us of GPU time", self.script("collect f")[1])

    def test_without_the_library(self):
        (self.tree / "libroof.so").unlink()
        self.assertIn("libroof.so", self.script("", status=69)[1])


class Ending(RunCase):
    def test_status_and_fatal_signal_are_the_programs(self):
        self.script("exit 42", status=42)
        for number in signal.SIGSEGV, signal.SIGKILL, signal.SIGINT, signal.SIGPIPE:
            _, err = self.script(
                f"ulimit -c 0; collect saxpy; kill -{int(number)} $$", status=-number
            )
            self.assertIn("saxpy", err)
            self.assertIn("ended abruptly", err)

    def test_programs_that_cannot_start(self):
        self.assertIn("can't run ./none", self.finish(self.start("./none"), 127)[1])
        self.assertIn("can't run ./tmp", self.finish(self.start("./tmp"), 126)[1])

    def test_signals_are_passed_on(self):
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1:
            process = self.start(sys.executable, "-c", LISTENER)
            process.stdout.readline()
            process.send_signal(number)
            self.assertEqual(self.finish(process, 5)[0].split(), [number.name])

    def test_control_c_arrives_once(self):
        ours, theirs = pty.openpty()
        process = self.start(
            *(sys.executable, "-c", LISTENER),
            start_new_session=True,
            preexec_fn=lambda: os.close(os.open(os.ttyname(theirs), os.O_RDWR)),
        )
        process.stdout.readline()
        os.write(ours, b"\x03")
        self.assertEqual(self.finish(process, 5)[0], "SIGINT\n")
        os.close(ours)
        os.close(theirs)

    def test_the_program_does_not_outlive_a_killed_roof(self):
        process = self.start("sh", "-c", "echo ready; exec sleep 100")
        process.stdout.readline()
        process.kill()
        self.assertEqual(process.communicate(timeout=30)[0], "")

    def test_an_ignored_sigchld_or_closed_stderr_keeps_the_status(self):
        self.script(
            "exit 3", status=3, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        )
        reader, writer = os.pipe()
        os.close(reader)
        self.script("collect f; exit 3", status=3, stderr=writer)
        os.close(writer)

    def test_required_counters(self):
        for text, status in [
            ("collect f", 0),
            ("collect f; send refused '35 call'", 77),
            ("collect f; send refused '3 call'", 69),
            ("", 69),
            ("collect f; send unsaved 'f.csv is stale'", 2),
            ("collect f; send unsaved 'f.csv is stale'; send output $PWD/f.csv", 0),
            ("exit 4", 4),
        ]:
            self.script(text, "--require-counters", status=status)


class Results(RunCase):
    def test_all_processes_are_merged_on_standard_error(self):
        out, err = self.script(
            "pid=1; collect first 3000; send output $PWD/first.csv; send finished; "
            "pid=2; collect second; send finished; echo mine"
        )
        self.assertEqual(out, "mine\n")
        for words in "4 us of GPU time", "rank 1 has 50% more", "FLOP per DRAM byte", "second.csv":
            self.assertIn(words, err)
        self.assertNotIn("abruptly", err)

    def test_rows_from_twins_after_a_refusal(self):
        text = (
            "collect f; sed -i '1s/$/,flags/; 2s/$/,footprint refused/' f.csv; "
            "send refused '35 call'; send finished"
        )
        said = " ".join(self.script(text)[1].split())
        self.assertEqual(said.count("distinct bytes touched"), 1)
        self.assertIn("FLOP per DRAM byte", said)
        self.assertNotRegex(said, "failed|were refused|missing")

    def test_one_bad_file_does_not_hide_the_rest(self):
        _, err = self.script("collect bad; echo x > bad.csv; collect good; collect x; rm x.csv")
        self.assertIn("bad.csv:1:", err)
        self.assertIn("x.csv: No such file", err)
        self.assertIn("1 us of GPU time", err)

    def test_a_file_that_the_program_removed_is_not_called_empty(self):
        self.assertNotIn("no kernel", self.script("collect f; rm f.csv; send finished")[1])

    def test_only_who_knows_the_key_can_report(self):
        _, err = self.finish(self.start(sys.executable, "-c", SENDER), 0)
        self.assertIn("roof: with the key", err)
        self.assertNotIn("without", err)

    def test_progress_is_summed_and_quiet_is_quiet(self):
        text = (
            "collect f; send progress '0 0'; pid=1; send progress '2 2'; pid=2; send progress '1 7'"
        )
        self.assertIn("counted 3 of 9", self.script(text + "; sleep 1")[1])
        self.assertEqual(self.script(text + "; sleep 0.3", "-q")[1], "")

    def test_says_why_nothing_was_recorded(self):
        for text, words in [
            ("", "never used CUDA"),
            ("env -i true", "cleared environment"),
            ("send no-driver", "driver"),
            ("send started; send finished", "no kernel ran"),
            ("send started; send refused '35 call'; send finished", "no kernel ran"),
            ("send started; send refused '0 '", "the collector failed"),
            ("send started", "ended abruptly"),
            ("collect f; echo kernel,time_ns > f.csv; send finished", "no kernel was recorded"),
        ]:
            self.assertIn(words, self.script(text)[1])
        (self.tree / "libroof.so").write_text("damaged")
        self.assertIn("did not load it", self.script("")[1])

    @unittest.skipUnless((HELPERS / "static_program").exists(), "no static C library")
    def test_static_program(self):
        self.assertIn(
            "statically linked", self.finish(self.start(HELPERS / "static_program"), 0)[1]
        )

    @unittest.skipUnless(os.getuid() == 0, "only root can give a file away")
    def test_setgid_program(self):
        program = shutil.copy(shutil.which("true"), self.folder)
        os.chown(program, -1, os.getgid() + 1)
        os.chmod(program, 0o2700 | 0o010)
        if os.statvfs(program).f_flag & os.ST_NOSUID:
            self.skipTest("the temporary folder is mounted nosuid")
        message = self.finish(self.start(program), 0)[1]
        self.assertIn("is setuid or setgid", message)
        self.assertIn(f"sudo chmod ug-s {os.path.realpath(program)}", message)
        self.assertRegex(message, r"setpriv .* run ")
        self.assertNotIn("never reported in", message)

        launcher = os.path.join(self.folder, "sudo")
        os.rename(program, launcher)
        message = self.finish(self.start(launcher), 0)[1]
        self.assertIn("after it", message)
        self.assertNotIn("chmod", message)


if __name__ == "__main__":
    harness.main()
