"""Regions and declared work, through the hooks that roof.h uses."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Callable, Iterator


def _hook(name: str, *parameters: type) -> Callable[..., None] | None:
    """The function of a preloaded libroof.so, or None without one."""
    hook = getattr(ctypes.CDLL(None), f"roof_hook_{name}", None)
    if hook is not None:
        hook.argtypes, hook.restype = parameters, None
    return hook


_begin = _hook("region_begin", ctypes.c_char_p)
_end = _hook("region_end")
_declare = _hook("declare_work", ctypes.c_double, ctypes.c_double)

# Arguments are checked with and without the hooks, so that no program fails only under roof.


def region_begin(name: str) -> None:
    """Opens a region of the calling thread. Its launches have `name` in the `nvtx` column."""
    if not isinstance(name, str):
        raise TypeError(f"a region's name must be a str, not {type(name).__name__}")
    if _begin is not None:
        _begin(name.replace("\0", "\\x00").encode(errors="backslashreplace"))


def region_end() -> None:
    """Closes the calling thread's innermost region."""
    if _end is not None:
        _end()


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
    if _declare is not None:
        _declare(*work)
