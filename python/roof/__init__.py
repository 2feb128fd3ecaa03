"""roof's results in Python, and regions and declared work for a program under `roof run`."""

from roof._chart import Chart
from roof._command import Error, ResultWarning
from roof._regions import declare_work, region, region_begin, region_end
from roof._report import Diff, Report
from roof._result import Result, read

__all__ = [
    "Chart",
    "Diff",
    "Error",
    "Report",
    "Result",
    "ResultWarning",
    "declare_work",
    "read",
    "region",
    "region_begin",
    "region_end",
]
