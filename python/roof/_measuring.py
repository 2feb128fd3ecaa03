"""Measuring in the calling process, with no preload."""

from __future__ import annotations

import contextlib
import math
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar, overload

from roof import _collector
from roof._collector import Progress, call, insist
from roof._command import Error, ResultWarning
from roof._result import Result

Size = TypeVar("Size")

# Seconds to wait for the GPU: for a block's own work, and for other work. A kernel may never end.
_PATIENCE = 10.0
_SHORT_PATIENCE = 1.0
_SLICE = 0.05  # Python sees Ctrl-C only between two calls of the library.
_FIRST_ROUND = 4  # calls

_turn = threading.Lock()


def _free_turn() -> None:
    global _turn
    _turn = threading.Lock()


os.register_at_fork(after_in_child=_free_turn)


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    turn = _turn
    if not turn.acquire(blocking=False):
        raise Error("a roof.profile() or roof.measure() is under way, and there is one at a time")
    try:
        _collector.load()
        yield
    finally:
        turn.release()


def start() -> None:
    """Lets roof see the kernels and graphs that the program loads from now on.

    Call it before the first use of CUDA. Otherwise the first measurement does it, and roof knows
    less about what was loaded before. It measures nothing.
    """
    with _alone():
        insist("attach")


def stop() -> None:
    """Leaves CUPTI to another profiler, such as torch.profiler, until the next measurement."""
    if _collector.functions:
        with _alone():
            insist("detach")


def _wait(seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not call("wait", min(seconds, _SLICE)):
        if time.monotonic() >= deadline:
            return False
    return True


def _late_start(progress: Progress) -> str:
    harms = {"lack counts": progress.unknown, "may overstate fp16 FLOPs": progress.inflated}
    said = " and ".join(f"{count} {harm}" for harm, count in harms.items() if count)
    return (
        "CUDA was in use before roof started, so roof has not seen all kernels and graphs being "
        f"loaded. Of {progress.rows} rows, {said}. In a new process, call roof.start() before the "
        "first use of CUDA."
    )


class _Block:
    """The library's one block. A forked child leaves it alone."""

    def __init__(self) -> None:
        self._process = os.getpid()
        self.csv: bytes | None = None
        self.progress = Progress()
        self.has_ended = True

    @property
    def is_ours(self) -> bool:
        return os.getpid() == self._process

    @contextlib.contextmanager
    def opened(self, *, is_one_stretch: bool) -> Iterator[None]:
        with _alone():
            try:
                insist("begin", is_one_stretch)
                yield
            finally:
                if self.is_ours:
                    call("end")

    def turn_to(self, name: str) -> None:
        call("pause")
        _wait(_SHORT_PATIENCE)
        call("turn_to", _collector.encode(name))

    def take_rows(self, patience: float) -> None:
        call("pause")
        self.has_ended = _wait(patience)
        self.csv = call("rows", self.progress)

    def conclude(self, doubts: Iterable[str], depth: int) -> bytes:
        """The rows, with warnings for the user's code, which is `depth` calls above the caller."""
        progress, doubts = self.progress, list(doubts)
        if self.csv is None:
            raise Error("the rows can't be had: memory ran out, or another thread is stuck in CUDA")
        if progress.lacks_counters:
            raise Error(
                "ROOF_REQUIRE_COUNTERS is set, and there are no counters: see `roof doctor`"
            )
        if progress.overflowed:
            doubts.append(
                "launches may be missing, because each block under `roof run` takes a range and "
                "the run has used them up. Run the program alone, or with `roof run --standby`."
            )
        elif not progress.rows:
            doubts.append("no kernel was launched, or the filters in ROOF_ variables left none")
        if not self.has_ended:
            doubts.append(
                f"the GPU was still at work after {_PATIENCE:g} s, so the last launches have no "
                "times. To wait longer, synchronize in the measured code."
            )
        if progress.unknown or progress.inflated:
            doubts.append(_late_start(progress))
        for doubt in doubts:
            warnings.warn(doubt, ResultWarning, stacklevel=depth + 2)
        return self.csv


@contextlib.contextmanager
def profile() -> Iterator[Result]:
    """Measures the kernels that any thread launches inside a `with` block.

    The result has its rows once the block has ended, also by an exception. It waits for the GPU at
    both ends.
    """
    block, result = _Block(), Result(None)
    with block.opened(is_one_stretch=True):
        block.turn_to("")
        call("resume")
        try:
            yield result
        except BaseException as error:
            if block.is_ours:
                block.take_rows(_SHORT_PATIENCE if isinstance(error, Exception) else 0)
                result._rows = block.csv
            raise
        if not block.is_ours:
            return
        block.take_rows(_PATIENCE)
    result._rows = block.csv
    block.conclude([], depth=2)


def _repeat(block: _Block, name: str, function: Callable[[], object], seconds: float) -> bool:
    """Calls it in ever longer rounds. Returns whether one of them left nothing more to count."""
    function()  # It may compile, tune and allocate, which is not to be measured.
    block.turn_to(name)
    left_by_others, samples = block.progress.pending, None
    began, done, calls = time.monotonic(), 0, _FIRST_ROUND
    while True:
        call("resume")
        for _ in range(calls):
            function()
            done += 1
            if time.monotonic() - began >= seconds:
                break
        block.take_rows(_PATIENCE)
        is_complete: bool = block.progress.pending <= left_by_others
        spent = time.monotonic() - began
        if spent >= seconds or (is_complete and block.progress.samples == samples):
            return is_complete
        samples = block.progress.samples
        # The host runs ahead of the GPU, so the clock alone would not end a round in time.
        calls = math.ceil(min(2 * calls, (seconds - spent) * done / spent))


@overload
def measure(function: Callable[[], object], *, seconds: float = ...) -> Result: ...


@overload
def measure(
    function: Callable[[Size], Callable[[], object]], *, sizes: Iterable[Size], seconds: float = ...
) -> Result: ...


def measure(
    function: Callable[..., object], *, sizes: Iterable[object] | None = None, seconds: float = 10
) -> Result:
    """Calls `function` once to warm up, and then until its kernels' rows are complete.

    With `sizes`, `function(size)` prepares the inputs, unmeasured, and returns what to call. Those
    rows have the size in their `nvtx` column. It gives up on a size after about `seconds`.
    """
    if not callable(function):
        raise TypeError(f"roof.measure() takes a function, not {type(function).__name__}")
    if not seconds > 0:
        raise ValueError(f"seconds must be more than 0, not {seconds}")
    subjects = [("", None)] if sizes is None else [(str(size), size) for size in sizes]
    if not subjects:
        raise ValueError("sizes is empty")
    block, doubts = _Block(), []
    with block.opened(is_one_stretch=False):
        for name, size in subjects:
            subject = function if sizes is None else function(size)
            if not callable(subject):
                raise TypeError(
                    "with sizes, the function must return what to call, as in `return lambda: "
                    f"kernel(x)`, not {type(subject).__name__}"
                )
            if not _repeat(block, name, subject, seconds):
                doubts.append(
                    f"some rows{name and ' of size '}{name} still lacked counts after "
                    f"{seconds:g} s. Their flags say why."
                )
            del subject  # Its inputs would take up GPU memory beside those of the next size.
    return Result(block.conclude(doubts, depth=1))
