"""roof report --details."""

import csv
import re

import harness
from cases import Case, row, timed

GPT2 = harness.SOURCE / "examples/recorded/gpt2-h100.csv"
RUN = [
    row("f", grid="64x1x1", launches=2, host="node7", a__b=5),
    row("f", grid="4x1x1", launches=30, host="node7", l2_bytes=1234567),
    row("nvjet_g", launches=1),
]


class Details(Case):
    def details(self, rows, *words, **options):
        return self.roof("report", self.save(rows), "--details", *words, **options).stdout

    def test_what_rows_share_is_said_once_and_the_most_to_win_comes_first(self):
        common, first, second = re.split(r"\nRow \d: ", self.details(RUN))
        self.assertRegex(common, r"(?s)In each of its 2 rows.*dram_bytes +500,000,000.*host +node7")
        self.assertRegex(first, r"(?s)^15 ms to win of 30 ms\n  A grid of 4 .*l2_bytes +1,234,567")
        self.assertRegex(second, r"(?s)grid +64x1x1.*a__b +5\n")
        self.assertNotRegex(first + second, "host")
        self.assertNotRegex(common + second, "l2_bytes|flops_fp64")

    def test_every_cell_of_a_real_row_is_there(self):
        with open(GPT2, newline="") as file:
            (cells,) = (line for line in csv.DictReader(file) if "coopB_NTN" in line["kernel"])
        text = self.details(GPT2.read_text(), "--kernels=coopB_NTN", "--by=kernel")
        _, text = text.split(f"\n{cells.pop('kernel')}\n")
        for name, cell in cells.items():
            with self.subTest(name):
                shown = re.search(rf"\s{name}\s+(\S+(?: \S+)*)", text)
                self.assertEqual(bool(shown), bool(cell))
                if cell[:1].isdigit() and "x" not in cell:
                    self.assert_near(float(shown[1].replace(",", "")), float(cell))
                elif cell:
                    self.assertEqual(shown[1], cell)

    def test_it_shows_one_line_unless_asked_for_more(self):
        self.assertNotIn("nvjet_g", self.details(RUN))
        self.assertIn("... and 1 more", self.details(RUN))
        self.assertIn("\nnvjet_g\n", self.details(RUN, "--top=2"))
        self.assertIn("No kernel passes", self.details(RUN, "--kernels=zzz"))

    def test_any_kernel_has_its_ncu_command(self):
        self.assertIn("-k 'nvjet_g' PROGRAM", self.details(RUN, "--kernels=nvjet"))
        self.assertIn("-k 'f' PROGRAM", self.details(RUN, "--by=nvtx"))
        self.assertNotIn("PROGRAM", self.details([timed("while", flags="unseen")]))
        self.assertIn("--details", self.roof("report", self.save(RUN)).stdout)

    def test_it_fits_and_names_stay_text(self):
        rows = [row("k" * 300, nvtx="\033[2J" * 9, host="\u6838" * 4), row("k" * 300, nvtx="b")]
        for columns in 40, 80, 81, 200:
            for run in rows, GPT2.read_text():
                text = self.details(run, "--top=3", columns=columns)
                self.assertLessEqual(max(map(len, text.splitlines())), columns)
                self.assertNotIn("\033", text)

    def test_it_is_for_the_reports_table(self):
        path = self.save(RUN)
        for words in ("report", path, "--format=json"), ("diff", path, path):
            self.assertIn("--details", self.roof(*words, "--details", status=2).stderr)


if __name__ == "__main__":
    harness.main()
