"""Points of one kernel are named by what differs among them."""

import harness
from picture import Picture
from runs import PlotCase, row


def sweep(*variants, kernel="f"):
    """Far apart on the chart, the longest-running first."""
    return [row(kernel, **{"time_ns": 1e7 / 4**i, **cells}) for i, cells in enumerate(variants)]


class Sweeps(PlotCase):
    def labels(self, rows, *arguments):
        picture = Picture(self.plot(rows, "--format", "svg", *arguments))
        return [text.text for text in picture.of_class("name")]

    def test_what_differs(self):
        for rows, names in (
            (
                sweep({"nvtx": "run/n=8", "grid": "8x1x1"}, {"nvtx": "run/n=4", "grid": "4x1x1"}),
                ["n=8", "n=4"],
            ),
            (
                sweep({"grid": "64x2x1"}, {"grid": "8x1x1"}, {}),
                ["grid 64x2", "grid 8", "various grids"],
            ),
            (
                sweep(
                    {"nvtx": "a", "block": "64x1x1"},
                    {"nvtx": "b"},
                    {"nvtx": "a", "block": "32x1x1"},
                ),
                ["a, block 64", "b", "a, block 32"],
            ),
            (sweep({"rank": 1}, {"rank": 0}), ["rank 1", "rank 0"]),
            (sweep({"flops": 8e9}, {"flops": 1e9, "dram_bytes": 5e7}), ["8 GFLOP", "1 GFLOP"]),
            (sweep({"dram_bytes": 2e8}, {"flops": 1.01e9}), ["200 MB", "100 MB"]),
            (sweep({}, {}), ["10 ms", "2.5 ms"]),
        ):
            with self.subTest(names):
                self.assertEqual(self.labels(rows), [f"f [{name}]" for name in names])

    def test_rows_that_are_alone_or_alike_keep_their_names(self):
        rows = [row("a", time_ns=1e7, grid="8x1x1"), row("b"), row("b", time_ns=1.05e5)]
        self.assertEqual(self.labels([*rows, row("a", device="Other GPU")]), ["a", "b", "a"])
        self.assertEqual(self.labels(sweep({"nvtx": "x"}, {"nvtx": "y"}), "--by=kernel"), ["f"])

    def test_near_points_each_get_a_label_unless_one_covers_the_other(self):
        for time_ns, names in (6e4, ["f [x]", "f [y]"]), (9.9e4, ["f [x]"]):
            rows = [row("f", nvtx="x"), row("f", nvtx="y", time_ns=time_ns)]
            self.assertEqual(self.labels(rows), names)

    def test_a_long_name_makes_room_in_the_terminal(self):
        rows = sweep({"grid": "4096x1x1"}, {"grid": "512x1x1", "flops": 0}, kernel="k" * 99)
        text = self.plot(rows, COLUMNS="80")
        for line in "k" * 25 + "~ [grid 4096]\n", "k" * 26 + "~ [grid 512]\n":
            self.assertIn(" " + line, text)

    def test_a_range_can_not_drive_the_terminal(self):
        self.assertIn(r"f [\x1b[2J]", self.plot(sweep({"nvtx": "\x1b[2J"}, {})))


if __name__ == "__main__":
    harness.main()
