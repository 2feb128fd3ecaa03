"""The rows of one run, and what can be asked of them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from roof._chart import Chart
from roof._command import Answer, Error, Request, flags, switches
from roof._report import Diff, Report

if TYPE_CHECKING:
    import pandas


class Result:
    """One run. It holds the rows themselves, so it needs no file and outlasts the next run's.

    The methods' options are the flags of `roof report`, `roof diff` and `roof plot`.
    """

    def __init__(self, csv: bytes | None) -> None:
        """`csv` is the content of any file that the command reads. A block has none yet."""
        self._rows = csv

    @property
    def _csv(self) -> bytes:
        if self._rows is None:
            raise Error("this result has no rows until its `with roof.profile()` block has ended")
        return self._rows

    def dataframe(self, *, by: str = "row") -> pandas.DataFrame:
        """The CSV's columns and the report's, with NaN for what was not measured."""
        return self.report(by=by).dataframe()

    def report(
        self,
        *,
        by: str | None = None,
        depth: int | None = None,
        kernels: str | None = None,
        exclude: str | None = None,
        nvtx: str | None = None,
        where: str | None = None,
        whole_run: bool = False,
        top: int | None = None,
    ) -> Report:
        """Ranks the kernels by the time that they would save at their roof."""
        options = flags(by=by, depth=depth, kernels=kernels, exclude=exclude, nvtx=nvtx, top=top)
        options += flags(where=where) + switches(whole_run=whole_run)
        return Report(Request("report", [*options, "result"], {"result": self._csv}))

    def diff(
        self,
        old: Result,
        *,
        fail_above: float | None = None,
        by: str | None = None,
        depth: int | None = None,
        kernels: str | None = None,
        exclude: str | None = None,
        nvtx: str | None = None,
        where: str | None = None,
        top: int | None = None,
    ) -> Diff:
        """Shows what changed from `old` to this run."""
        options = flags(by=by, depth=depth, kernels=kernels, exclude=exclude, nvtx=nvtx, top=top)
        options += flags(where=where, fail_above=fail_above)
        return Diff(Request("diff", [*options, "old", "new"], self._beside(old)))

    def chart(
        self,
        *,
        old: Result | None = None,
        by: str | None = None,
        levels: str | None = None,
        kernels: str | None = None,
        exclude: str | None = None,
        nvtx: str | None = None,
        where: str | None = None,
        whole_run: bool = False,
        labels: int | str | None = None,
        title: str | None = None,
    ) -> Chart:
        """Draws the roofline, with arrows from `old` if that is given."""
        options = flags(by=by, kernels=kernels, exclude=exclude, nvtx=nvtx, where=where)
        options += flags(levels=levels, labels=labels, title=title) + switches(whole_run=whole_run)
        if old is None:
            return Chart(Request("plot", [*options, "result"], {"result": self._csv}))
        return Chart(Request("plot", [*options, "--old=old", "new"], self._beside(old)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the rows as one file that `read` and the command take."""
        Path(path).write_bytes(self._csv)

    def _beside(self, old: Result) -> dict[str, bytes]:
        if not isinstance(old, Result):
            raise TypeError(f"old is a {type(old).__name__}: give a Result, as from roof.read()")
        return {"old": old._csv, "new": self._csv}

    def __repr__(self) -> str:
        return repr(self.report())

    def _repr_svg_(self) -> str | None:
        try:
            return self.chart().svg
        except Error:
            return None  # A notebook then shows the report, which says that there are no rows.


def read(path: str | os.PathLike[str], *more: str | os.PathLike[str]) -> Result:
    """Reads the files of one run: roof's CSV, one for each rank, or that of `ncu --csv`."""
    paths = [os.fspath(each) for each in (path, *more)]
    return Result(Answer("report", ["--by=row", "--format=csv", "--", *paths]).warn().output)
