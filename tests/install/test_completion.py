"""Tab completion, typed into real shells."""

import os
import pty
import select
import shlex
import shutil
import subprocess
import unittest

import harness
from installed import Case

COMPLETION = harness.SOURCE / "completion"
TYPED = [
    ("roof self\t", "selftest"),
    ("roof run --require\t", "run --require-counters"),
    ("roof run --mode ro\t", "run --mode rotate"),
    ("roof run --source co\t", "run --source counters"),
    ("roof selftest --source so\t", "selftest --source software"),
    ("roof peaks --out\t", "peaks --output"),
    ("roof report --format m\t", "report --format markdown"),
    ("roof plot --by mod\t", "plot --by module"),
    ("roof plot earl\t", "plot earlier.csv"),
    ("roof run -- cat earl\t", "run -- cat earlier.csv"),
    ("roof run -- cat --require\t", "run -- cat --require"),
]


class Completion(Case):
    def completed(self, shell, setup):
        """The arguments that each line of TYPED came to, as the shell would have passed them."""
        (self.folder / "earlier.csv").touch()
        real = shlex.quote(str(harness.BUILD / "roof"))
        # Asked for help it is roof; otherwise it notes its arguments.
        (self.folder / "roof").write_text(
            f'#!/bin/sh\ncase "$*" in *--help) exec {real} "$@";; esac\necho "$*" >>said\n'
        )
        (self.folder / "roof").chmod(0o755)
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        environment = {"HOME": str(self.folder), "TERM": "dumb", "PS1": "ready>"}
        environment["PATH"] = f"{self.folder}:{os.environ['PATH']}"
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
        with subprocess.Popen(
            ["setsid", "--ctty", *shell], cwd=self.folder, env=environment, **streams
        ) as process:
            os.close(terminal)
            try:
                screen = b""
                for number, line in enumerate([setup] + [line for line, _ in TYPED]):
                    os.write(keyboard, f"{line} ; echo finished$(({number}))\n".encode())
                    while not screen.partition(b"finished%d" % number)[2].count(b"ready>"):
                        self.assertTrue(select.select([keyboard], [], [], 60)[0], screen)
                        screen += os.read(keyboard, 4096)
            finally:
                process.kill()
        return (self.folder / "said").read_text().splitlines()

    def test_bash(self):
        setup = f". {shlex.quote(str(COMPLETION / 'roof.bash'))}"
        self.assertEqual(self.completed(["bash", "--norc"], setup), [want for _, want in TYPED])

    @unittest.skipUnless(shutil.which("zsh"), "zsh is not installed")
    def test_zsh(self):
        shutil.copy(COMPLETION / "roof.zsh", self.folder / "_roof")
        setup = "fpath+=~; autoload compinit; compinit -u"
        self.assertEqual(self.completed(["zsh", "-f"], setup), [want for _, want in TYPED])


if __name__ == "__main__":
    harness.main()
