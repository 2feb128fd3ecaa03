"""Runs the roof command, which does all the reading, analysis and drawing."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

_REGRESSION = 1  # the status of a diff that is whole, and has failed its check


class Error(Exception):
    """roof refused a file or an option. The text is the command's own."""


class ResultWarning(UserWarning):
    """roof gave a result, with a reason to doubt it."""


def find_prefix() -> Path:
    """The folder in which pip has put bin/roof and libexec/roof."""
    packages = Path(__file__).absolute().parent.parent
    # With pip's --target, in PREFIX/lib/pythonX.Y/site-packages, and in an editable installation.
    for prefix in (packages, packages.parent.parent.parent, Path(sys.prefix)):
        if (prefix / "bin/roof").is_file():
            return prefix
    raise Error(f"the roof command is missing beside {packages}: install gpu-roof again")


def flags(**options: object) -> list[str]:
    """One word for each option that is not None, so that no value can pass for a flag."""
    return [
        f"--{name.replace('_', '-')}={value}"
        for name, value in options.items()
        if value is not None
    ]


def switches(**options: bool) -> list[str]:
    """The same for flags that take no value."""
    return [f"--{name.replace('_', '-')}" for name, is_on in options.items() if is_on]


class Answer:
    """What one run of the command gave."""

    def __init__(self, command: str, arguments: Sequence[str], folder: str | None = None) -> None:
        words = [str(find_prefix() / "bin/roof"), command, *arguments]
        done = subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        lines = done.stderr.decode(errors="replace").splitlines()
        self.output = done.stdout
        self.regression = command == "diff" and done.returncode == _REGRESSION
        self._messages = [line.removeprefix("roof: ") for line in lines]
        if done.returncode and not self.regression:
            raise Error("\n".join(self._messages) or f"roof ended with status {done.returncode}")

    @property
    def text(self) -> str:
        return self.output.decode(errors="replace")

    def warn(self, depth: int = 1) -> Answer:
        """Passes the command's warnings to the user's code, `depth` calls above the caller."""
        for message in self._messages:
            warnings.warn(message, ResultWarning, stacklevel=depth + 2)
        return self


class Request:
    """A command with its input files by name, which can be run for each form of its output."""

    def __init__(self, command: str, arguments: Sequence[str], files: Mapping[str, bytes]) -> None:
        self._command = command
        self._arguments = arguments
        self._files = files

    def run(self, **options: object) -> Answer:
        with tempfile.TemporaryDirectory(prefix="roof-") as folder:
            for name, content in self._files.items():
                Path(folder, name).write_bytes(content)
            return Answer(self._command, [*flags(**options), *self._arguments], folder)
