"""A GPU roofline from Python: measure a block or a function, or read the file of a run."""

from roof._chart import Chart
from roof._command import Error, ResultWarning
from roof._measuring import measure, profile, start, stop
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
    "measure",
    "profile",
    "read",
    "region",
    "region_begin",
    "region_end",
    "start",
    "stop",
]
