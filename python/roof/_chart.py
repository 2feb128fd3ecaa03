"""A roofline, in each of the forms that `roof plot` draws."""

from __future__ import annotations

import os
from pathlib import Path

from roof._command import Request


class Chart:
    """A notebook shows it as a picture, and it prints as text."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self.svg: str = request.run(format="svg").warn(depth=2).text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the format that the extension names: .svg, .png, .html or .txt."""
        self._request.run(output=Path(path).absolute())

    def __repr__(self) -> str:
        return self._request.run(format="txt").text.rstrip("\n")

    def _repr_svg_(self) -> str:
        return self.svg
