"""Time and memory of `roof report` as the file grows, beside Python's csv module.

Usage: python3 benchmarks/report_scale.py [BUILD_FOLDER]

The rows are made up, with all of roof's columns and names as long as PyTorch's. The peer does less
than roof: it reads the file and adds up each kernel's time. Each figure is the best of five runs,
which the commands take in turn. The largest file needs 600 MB in the temporary folder.
"""

import csv
import io
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import List, Tuple

# Rows, kernels and formats.
CASES = (
    (50_000, 1000, ("table",)),
    (200_000, 1000, ("table",)),
    (1_000_000, 1000, ("table", "json")),
    (1_000_000, 1_000_000, ("table", "csv", "json")),
)
REPEATS = 5
NAME = (
    "void at::native::vectorized_elementwise_kernel<4, at::native::Functor{0}<float>, "
    "std::array<char*, 3ul> >(int, at::native::Functor{0}<float>, std::array<char*, 3ul>)"
)
PEER = """
import collections, csv, sys
time = collections.Counter()
for row in csv.DictReader(open(sys.argv[1], newline="")):
    time[row["kernel"]] += float(row["total_time_ns"])
print(time.most_common(20))
"""


def list_columns(roof: Path) -> List[str]:
    command = [str(roof), "report", "--format=csv", "-"]
    header = subprocess.check_output(command, input="kernel,time_ns\n", text=True)
    columns = next(csv.reader(io.StringIO(header)))
    return columns[: columns.index("saving_ns")]


def write_rows(path: Path, columns: List[str], count: int, kernels: int) -> None:
    chance = random.Random(1)
    common = {name: "0" for name in columns if name.startswith(("flops_", "ops_"))}
    common.update({name: "66908.16" for name in columns if name.startswith("peak_")})
    common.update({name: "9000000000" for name in columns if name.startswith("run_")})
    common.update(schema="1", block="128x1x1", source="counted", ceilings="theoretical")
    common.update(device="NVIDIA H100", device_uuid="GPU-" + "0" * 36, host="node", pid="7")
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        for index in range(count):
            time, flops, traffic = (chance.randrange(10**3, 10**n) for n in (6, 9, 9))
            cells = {
                "kernel": NAME.format(index % kernels),
                "nvtx": f"step/layer{index % 48}",
                "grid": f"{index + 1}x1x1",
                "launches": 10,
                "time_ns": time,
                "total_time_ns": 10 * time,
                "intensity": f"{flops / traffic:.8g}",
                "gflops_per_s": f"{flops / time:.8g}",
                "dram_gb_per_s": f"{traffic / time:.8g}",
                "roof_percent": f"{chance.uniform(1, 100):.8g}",
                **dict.fromkeys(("flops", "flops_fp32"), flops),
                **dict.fromkeys(("dram_bytes", "l2_bytes", "l1_bytes"), traffic),
            }
            writer.writerow({**common, **cells})


def measure_once(command: List[str]) -> Tuple[float, float]:
    """Processor seconds and peak megabytes."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def measure(commands: List[List[str]]) -> List[Tuple[float, float]]:
    rounds = [[measure_once(command) for command in commands] for _ in range(REPEATS)]
    return [min(runs) for runs in zip(*rounds)]


def main() -> None:
    roof = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve() / "roof"
    columns = list_columns(roof)
    print("   rows  kernels  format  file MB  roof s  roof MB  peer s  to peer  to table")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        for count, kernels, forms in CASES:
            write_rows(path, columns, count, kernels)
            commands = [[str(roof), "report", "--format", form, str(path)] for form in forms]
            *ours, (peer_seconds, _) = measure([*commands, [sys.executable, "-c", PEER, str(path)]])
            for form, (seconds, megabytes) in zip(forms, ours):
                print(
                    f"{count:7} {kernels:8} {form:>7} {path.stat().st_size / 1e6:8.0f}"
                    f" {seconds:7.2f} {megabytes:8.0f} {peer_seconds:7.2f}"
                    f" {seconds / peer_seconds:8.2f} {seconds / ours[0][0]:9.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
