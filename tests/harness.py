"""What script tests share: where the build is, scratch folders, and ctest's status for a skip."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ROOF_BUILD", SOURCE / "build")).resolve()
SKIPPED = 77


def scratch_folder(test, prefix=None):
    """An empty folder, by its real path, that is removed when the test ends."""
    folder = tempfile.TemporaryDirectory(prefix=prefix)
    test.addCleanup(folder.cleanup)
    return Path(folder.name).resolve()


def line_ending(name, source, comment):
    """As NAME:NUMBER, the one line of the source that ends with this comment."""
    (number,) = [i for i, line in enumerate(source.split("\n"), 1) if line.endswith(comment)]
    return f"{name}:{number}"


def main():
    """Run the calling file's tests. A file whose tests were all skipped shows as skipped."""
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) >= result.testsRun else 0)
