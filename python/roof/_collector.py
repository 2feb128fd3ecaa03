"""libroof.so in this process, and the calls of its collector/attach/block.c."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path
from typing import Any

from roof._command import Error, find_prefix


class Progress(ctypes.Structure):
    _fields_ = [
        (name, ctypes.c_uint64)
        for name in (
            "rows",
            "pending",
            "unknown",
            "inflated",
            "samples",
            "overflowed",
            "lacks_counters",
        )
    ]


_TEXT, _BOOL, _NUMBER = ctypes.c_char_p, ctypes.c_bool, ctypes.c_double
# The result, and then the parameters.
_FUNCTIONS: dict[str, tuple[Any, ...]] = {
    "hook_region_begin": (None, _TEXT),
    "hook_region_end": (None,),
    "hook_declare_work": (None, _NUMBER, _NUMBER),
    "block_attach": (_TEXT,),
    "block_detach": (_TEXT,),
    "block_begin": (_TEXT, _BOOL),
    "block_turn_to": (None, _TEXT),
    "block_resume": (None,),
    "block_pause": (None,),
    "block_wait": (_BOOL, _NUMBER),
    "block_rows": (_TEXT, ctypes.POINTER(Progress)),
    "block_end": (None,),
}


def _bind(library: ctypes.CDLL) -> dict[str, Any]:
    found = {}
    for name, (result, *parameters) in _FUNCTIONS.items():
        if (function := getattr(library, f"roof_{name}", None)) is not None:
            function.restype, function.argtypes = result, parameters
            found[name] = function
    return found


# Those of a preloaded library, or else none until one is loaded.
functions = _bind(ctypes.CDLL(None))


def load() -> None:
    """Loading alone starts nothing. A process must have only one copy of the library."""
    if not functions:
        path = Path(os.environ.get("CUDA_INJECTION64_PATH", ""))
        if not path.name.startswith("libroof"):
            path = find_prefix() / "libexec/roof/libroof.so"
        try:
            functions.update(_bind(ctypes.CDLL(str(path))))
        except OSError as error:
            raise Error(f"the collector can't be loaded: {error}") from None
    if len(functions) < len(_FUNCTIONS):
        raise Error("this process has an older libroof.so: run it with this package's `roof run`")


def call(name: str, *arguments: object) -> Any:  # noqa: ANN401
    return functions[f"block_{name}"](*arguments)


def insist(name: str, *arguments: object) -> None:
    """Makes a call that returns why it failed."""
    if (problem := call(name, *arguments)) is not None:
        raise Error(problem.decode(errors="replace").removeprefix("roof: ").rstrip())


def encode(name: str) -> bytes:
    return name.replace("\0", "\\x00").encode(errors="backslashreplace")
