"""The programs that overhead.py measures."""

from __future__ import annotations

import importlib.util
import sys
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
PROGRAMS = SOURCE / "benchmarks" / "programs"


@dataclass(frozen=True)
class Workload:
    name: str
    title: str
    program: str  # A script in the source tree, or a program and its first arguments in the build.
    steps: int  # Its last argument.
    rounds: int
    modes: tuple[str, ...] = ("auto",)  # Those that are run in every round.
    # ncu gets a run of this many steps, and its sample starts after this many launches.
    ncu_steps: int = 0
    ncu_skip: int = 0
    tensor_metric: str = ""
    turns: int = 0  # Steps that it takes in turn with a bare run, after its own.
    most_slowdown: float = 3  # Percent, for a step once counting is over.
    idles: bool = False  # Its steps are also measured while roof collects nothing.

    @property
    def is_torch(self) -> bool:
        return self.program.endswith(".py")

    @property
    def is_sampled(self) -> bool:
        """Whether the whole run would take ncu too long."""
        return 0 < self.ncu_steps < self.steps

    def command(self, build: Path, steps: int, wrapper: str = "after_import.py") -> list[str]:
        if self.is_torch:
            scripts = [PROGRAMS / wrapper, SOURCE / self.program]
            return [sys.executable, *map(str, scripts), str(steps)]
        program, *arguments = self.program.split()
        return [str(build / program), *arguments, str(steps)]

    def lacks(self, build: Path) -> str:
        """Why it can't run here, if it can't."""
        if self.is_torch:
            return "" if importlib.util.find_spec("torch") else "PyTorch is not installed"
        program = self.command(build, 1)[0]
        return "" if Path(program).exists() else f"{program} is not built"


BF16 = "sm__ops_path_tensor_src_bf16_dst_fp32.sum"
VECTOR_ADD = "vector_add 16777216"

WORKLOADS = (
    Workload("vector_add", "vector_add, one launch", VECTOR_ADD, 1, rounds=3, ncu_steps=1),
    Workload("vector_add_100", "vector_add, 100 launches", VECTOR_ADD, 100, rounds=3),
    Workload(
        "gpt2",
        "GPT-2, 100 steps",
        "examples/gpt2_train.py",
        100,
        rounds=2,
        modes=("auto", "software"),
        ncu_steps=3,
        ncu_skip=1500,
        tensor_metric=BF16,
        turns=120,
        idles=True,
    ),
    Workload(
        "graph",
        "A graph of 50 kernels, 3,000 steps",
        "benchmarks/graph-steps",
        3000,
        rounds=2,
        turns=800,
        most_slowdown=2,
        idles=True,
    ),
    Workload(
        "empty",
        "400,000 empty launches",
        "benchmarks/empty-launches",
        400,
        rounds=3,
        ncu_steps=1,
        turns=400,
    ),
    Workload(
        "libraries",
        "cuFFT and cuSPARSE, 200 steps",
        "benchmarks/fft-and-sparse",
        200,
        rounds=2,
        ncu_steps=10,
        ncu_skip=16,
        turns=400,
    ),
    Workload(
        "convnet",
        "ResNet-18, 100 steps",
        "benchmarks/programs/convnet_train.py",
        100,
        rounds=2,
        ncu_steps=3,
        ncu_skip=500,
        tensor_metric=BF16,
        turns=200,
    ),
)
