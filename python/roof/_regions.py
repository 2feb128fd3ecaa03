"""Regions and declared work, through the hooks that roof.h uses."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from roof._collector import encode, functions

# Arguments are checked with and without the hooks, so that no program fails only under roof.


def region_begin(name: str) -> None:
    """Opens a region of the calling thread. Its launches have `name` in the `nvtx` column."""
    if not isinstance(name, str):
        raise TypeError(f"a region's name must be a str, not {type(name).__name__}")
    if functions:
        functions["hook_region_begin"](encode(name))


def region_end() -> None:
    """Closes the calling thread's innermost region."""
    if functions:
        functions["hook_region_end"]()


@contextlib.contextmanager
def region(name: str) -> Iterator[None]:
    """A region around a `with` block, or around each call of a decorated function."""
    region_begin(name)
    try:
        yield
    finally:
        region_end()


def declare_work(flops: float, bytes: float) -> None:
    """Adds to the useful work of this pass through the innermost region or NVTX push/pop range.

    That is the FLOPs that the algorithm needs, and the bytes that it must move in device memory.
    """
    work = float(flops), float(bytes)
    if functions:
        functions["hook_declare_work"](*work)
