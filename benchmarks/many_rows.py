"""What it costs a running program to keep a CSV of 32,000 rows fresh, beside one of 32 rows.

Usage: python3 benchmarks/many_rows.py [BUILD_FOLDER]

It needs no GPU: the collector runs on the simulated device of tests/sim. The program makes its
rows, and then launches a kernel every millisecond for 40 s. The figures are for those 40 s.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Tuple

LAUNCHES = 40_000


def thread_seconds(pid: int) -> float:
    """The processor time of the collector's own thread."""
    for task in Path(f"/proc/{pid}/task").iterdir():
        if (task / "comm").read_text() == "roof\n":
            return int((task / "schedstat").read_text().split()[0]) / 1e9
    raise RuntimeError("the collector has no thread")


def measure(build: Path, rows: int) -> Tuple[float, float]:
    """The thread's share of a core, and the longest launch in milliseconds."""
    kernels = [f"k{number}" for number in range(rows // 32)]
    script = "".join(f"kernel {kernel} fadd=1 read=8 ns=0.004 ; " for kernel in kernels)
    for name in "abcdefgh":
        launches = "".join(f"launch {kernel} grid=1+1i ; " for kernel in kernels)
        script += f"push {name} ; repeat 4 ; {launches} end ; pop ; "
    script += f"await ; repeat {LAUNCHES} ; time-launch k0 ; sleep 1 ; end ; await ;"
    simulation = build / "tests" / "sim"
    variables = {
        "LD_LIBRARY_PATH": str(simulation / "new"),
        "LD_PRELOAD": str(build / "libroof.so"),
        "ROOF_QUIET": "1",
    }
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(
        [simulation / "sim_program", *script.split()],
        cwd=folder,
        env={**os.environ, **variables},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stdin and process.stdout
        process.stdout.readline()
        start, used = time.monotonic(), thread_seconds(process.pid)
        print(file=process.stdin, flush=True)
        longest = max(map(int, iter(process.stdout.readline, "ready\n")))
        share = (thread_seconds(process.pid) - used) / (time.monotonic() - start)
        process.communicate("\n")
        if len(Path(folder, "roofline.csv").read_text().splitlines()) < rows:
            raise RuntimeError("the run has too few rows")
    return share, longest / 1e6


def main() -> None:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve()
    print("| rows | share of a core | longest launch |\n| --- | --- | --- |")
    few, many = measure(build, 32), measure(build, 32_000)
    for rows, (share, longest) in ((32, few), (32_000, many)):
        print(f"| {rows:,} | {100 * share:.2f} % | {longest:.2f} ms |")
    print(f"| ratio | {many[0] / few[0]:.1f} | {many[1] / few[1]:.1f} |")


if __name__ == "__main__":
    main()
