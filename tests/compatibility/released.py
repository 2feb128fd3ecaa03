"""The files of the first release."""

import csv
import io
import json
from pathlib import Path

FILES = Path(__file__).resolve().parent / "0.1.0"


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def rows(name):
    return table((FILES / name).read_text())


def document(name):
    return json.loads((FILES / name).read_text())
