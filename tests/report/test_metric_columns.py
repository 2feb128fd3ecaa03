"""The columns that --metrics adds, in each format and in merged lines."""

import csv
import io
import json

import harness
from cases import Case, row, timed

COUNT = "smsp__inst_executed.sum"
RATIO = "sm__warps_active.avg.pct_of_peak_sustained_active"
MOST = "sm__cycles_active.max"
BARE = "lts__t_sectors"
RUN = [
    row("f", launches=3, time_ns=1e6, **{COUNT: 1000, RATIO: 20, MOST: 7, BARE: 4}),
    row("f", launches=1, time_ns=9e6, **{COUNT: 5000, RATIO: 60, MOST: 5, BARE: 8}),
]
MERGED = {COUNT: 2000, RATIO: 50, MOST: 7, BARE: 5}


def metrics(line):
    return {name: value for name, value in line.items() if "__" in name}


class MetricColumns(Case):
    def output(self, rows, form, **options):
        return self.roof("report", self.save(rows), "--format", form, **options).stdout

    def test_counts_are_means_by_launch_and_ratios_by_time(self):
        self.assertEqual(metrics(self.report(RUN)["rows"][0]), MERGED)

    def test_a_part_without_any_counts_is_left_out(self):
        self.assertEqual(metrics(self.report([timed("f"), *RUN])["rows"][0]), MERGED)

    def test_what_a_counted_part_lacks_is_empty(self):
        (line,) = self.report([*RUN, row("f", launches=4, **{BARE: 0})])["rows"]
        self.assertEqual(metrics(line), {COUNT: None, RATIO: None, MOST: None, BARE: 2.5})

    def test_the_table_and_markdown(self):
        self.assertIn(f"\n  {COUNT} 2 k; {RATIO} 50;", self.output(RUN, "table"))
        narrow = self.output(RUN, "table", columns=40)
        self.assertLessEqual(max(map(len, narrow.splitlines())), 40)
        self.assertIn(f"{MOST} 7", narrow)
        header, _, line = (s for s in self.output(RUN, "markdown").splitlines() if "|" in s)
        self.assertTrue(header.endswith(r"| lts\_\_t\_sectors |"), header)
        self.assertTrue(line.endswith("| 2 k | 50 | 7 | 5 |"), line)

    def test_the_csv_has_them_last_and_can_be_read_again(self):
        text = self.output(RUN, "csv")
        (line,) = csv.DictReader(io.StringIO(text))
        self.assertEqual(list(line)[-4:], list(MERGED))
        self.assertEqual(metrics(self.report(text)["rows"][0]), MERGED)

    def test_files_are_joined_by_name(self):
        first = self.save([row("f", a__x=1, b__y=2)], "first.csv")
        second = self.save([row("g", c__z=-0.5, a__x=3)], "second.csv")
        lines = json.loads(self.roof("report", first, second, "--format=json").stdout)["rows"]
        self.assertEqual(
            list(map(metrics, lines)),
            [{"a__x": 1, "b__y": 2, "c__z": None}, {"a__x": 3, "b__y": None, "c__z": -0.5}],
        )

    def test_a_spreadsheets_numbers(self):
        (line,) = self.report("kernel;time_ns; a__x \nf;5;1.234,5\n")["rows"]
        self.assertEqual(line["a__x"], 1234.5)

    def test_the_users_own_columns_are_no_metrics(self):
        (line,) = self.report([row("f", **{"size": 5, 'a__"b': 1, "=a__b": 1, "__x": 1})])["rows"]
        self.assertEqual((metrics(line), "size" in line), ({}, False))

    def test_text_in_a_cell_is_named_once_and_stops_nothing(self):
        rows = [row(name, a__x="ask") for name in "fg"]
        done = self.roof("report", self.save(rows), "--format=json")
        self.assertEqual(done.stderr.count("a__x is not a number"), 1)
        self.assertIsNone(json.loads(done.stdout)["rows"][0]["a__x"])

    def test_too_many_are_counted(self):
        rows = [row("f", **{f"a__{i}": i for i in range(40)})] * 2
        done = self.roof("report", self.save(rows), "--format=json")
        self.assertIn("leaves out 8 more", done.stderr)
        self.assertEqual(list(metrics(json.loads(done.stdout)["rows"][0]).values()), [*range(32)])


if __name__ == "__main__":
    harness.main()
