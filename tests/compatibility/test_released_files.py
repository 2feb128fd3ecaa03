"""The first release's files open, whole, and its columns and keys are still written."""

import json
import re

import harness
from released import FILES, document, rows, table
from report.cases import Case

RUN = FILES / "simulated.csv"
# A reader works these out again.
DERIVED = "flops", "intensity", "gflops_per_s", "dram_gb_per_s", "peak_gflops_per_s", "roof_percent"


def value(cell):
    return float(cell) if re.fullmatch(r"\d[\d.e+-]*", cell) else cell


class Files(Case):
    def json(self, *words):
        done = self.roof(*words, "--format=json")
        self.assertEqual(done.stderr, "")
        return json.loads(done.stdout)

    def assert_holds(self, new, old):
        """`new` has each key of `old` with its value. It may have more, and say other words."""
        for key, value in old.items():
            with self.subTest(key):
                if key in ("heading", "notes", "advice"):
                    self.assertIs(type(new[key]), type(value))
                elif isinstance(value, dict):
                    self.assert_holds(new[key], value)
                elif isinstance(value, list):
                    self.assertEqual(len(new[key]), len(value))
                    for items in zip(new[key], value):
                        self.assert_holds(*items)
                else:
                    self.assertEqual(new[key], value)

    def test_the_reports_are_those_of_the_release(self):
        for name in "simulated", "gpt2-h200":
            with self.subTest(name):
                report = self.json("report", FILES / f"{name}.csv", "--top=1")
                self.assert_holds(report, document(f"{name}.json"))

    def test_every_row_opens_with_its_cells(self):
        for name in "simulated.csv", "gpt2-h200.csv":
            keys = [key for key in rows(name)[0] if key not in DERIVED]
            again = table(self.roof("report", FILES / name, "--by=row", "--format=csv").stdout)
            old, new = (
                [[value(row[key]) for key in keys] for row in run] for run in (rows(name), again)
            )
            self.assertCountEqual(new, old)

    def test_its_reports_csv_opens(self):
        totals = self.json("report", FILES / "report.csv")["totals"]
        self.assert_holds(totals, document("simulated.json")["totals"])

    def test_columns_keep_their_places(self):
        for name, words in [
            ("report.csv", ("report", RUN, "--by=row")),
            ("diff.csv", ("diff", RUN, RUN, "--top=1")),
        ]:
            old, new = rows(name)[0], table(self.roof(*words, "--format=csv").stdout)[0]
            self.assertEqual(list(new)[: len(old)], list(old))
            self.assert_holds(new, old)

    def test_the_diff_is_that_of_the_release(self):
        self.assert_holds(self.json("diff", RUN, RUN, "--top=1"), document("diff.json"))

    def test_they_can_be_drawn(self):
        for name in "simulated.csv", "gpt2-h200.csv", "report.csv":
            chart = self.roof("plot", FILES / name, "--format=svg").stdout
            self.assertIn(f"of {len(rows(name))} rows drawn", chart)


if __name__ == "__main__":
    harness.main()
