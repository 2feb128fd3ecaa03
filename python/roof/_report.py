"""A report or a diff, as text for people and as data."""

from __future__ import annotations

import json
import math
from typing import TYPE_CHECKING, Any

from roof._command import Request

if TYPE_CHECKING:
    import pandas


class Report:
    """What `roof report` says. It prints as the table, and has the parts of the JSON."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._answer = request.run(format="json").warn(depth=2)
        self._document: dict[str, Any] = json.loads(self._answer.text)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The lines in the report's order. A value that was not measured is None."""
        return list(self._document["rows"])

    @property
    def totals(self) -> dict[str, Any]:
        return dict(self._document["totals"])

    @property
    def notes(self) -> list[str]:
        return list(self._document["notes"])

    def dataframe(self, part: str = "rows") -> pandas.DataFrame:
        """The `rows`, or a report's `useful` or `processes`. A value not measured is NaN."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("a DataFrame needs pandas: pip install pandas") from error
        parts = [name for name in ("rows", "useful", "processes") if name in self._document]
        if part not in parts:
            raise ValueError(f"there is no table {part!r}, only {', '.join(parts)}")
        return pandas.DataFrame(
            {name: math.nan if value is None else value for name, value in line.items()}
            for line in self._document[part]
        )

    def __repr__(self) -> str:
        return self._request.run(format="table").text.rstrip("\n")


class Diff(Report):
    """What `roof diff` says."""

    @property
    def failed(self) -> bool:
        """Whether a kernel or the whole run slowed by more than `fail_above`."""
        return self._answer.regression
