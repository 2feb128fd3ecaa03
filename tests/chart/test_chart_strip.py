"""Rows without FLOPs, against the bandwidth roof."""

import harness
from picture import Picture
from runs import PlotCase, row


def copy(name, gb_per_s, **cells):
    return row(name, flops=0, dram_bytes=gb_per_s * 1e5, **cells)


COPIES = [copy(f"copy{i}", 300 * i, launches=10 - i) for i in range(1, 10)]


class Strip(Picture):
    def __init__(self, source):
        super().__init__(source)
        self.marks = self.root.findall(".//{*}g[@class='strip-points']/*")
        self.lanes = [text.text for text in self.of_class("lane")]

    def rate_at(self, x):
        """In GB/s, read off the numbers on the axis."""
        texts = {text.text: text for text in self.root.findall(".//{*}g[@class='strip']/{*}text")}
        zero, one = (float(texts[label].get("x")) for label in ("0", "1 TB/s"))
        return round(1000 * (float(x) - zero) / (one - zero), -1)


class Svg(PlotCase):
    def svg(self, rows, *arguments, **more):
        return Strip(self.plot(rows, "--format", "svg", *arguments, **more))

    def test_points_and_the_roof_lie_where_the_axis_says(self):
        strip = self.svg([row("a", launches=5), *COPIES])
        rates = [strip.rate_at(mark.get("cx")) for mark in strip.marks]
        self.assertEqual(rates, list(range(300, 3000, 300)))
        ((roof,),) = strip.of_class("strip-roof")
        self.assertEqual(strip.rate_at(roof.get("x1")), 3000)
        for words in "10 of 10 rows drawn", "9 rows without FLOPs (90.0% of", "600 GB/s, 20%":
            self.assertIn(words, strip.words)
        self.assertNotIn("Not drawn", strip.words)

    def test_the_longest_have_lanes_and_the_rest_share_one(self):
        strip = self.svg(COPIES, "--list", "2")
        self.assertEqual(strip.lanes, ["copy1", "copy2", "7 more rows"])
        self.assertEqual(len({mark.get("cy") for mark in strip.marks}), 3)
        self.assertIn("62.2% 7 more rows", strip.words)
        self.assertEqual(len(self.svg(COPIES, "--list", "all").lanes), 9)
        self.assertEqual(self.svg(COPIES, "--list", "0").lanes, ["9 rows"])

    def test_neither_picture_is_drawn_empty(self):
        self.assertEqual(self.svg(COPIES).of_class("plot"), [])
        self.assertEqual(self.svg([row("a")]).of_class("strip"), [])

    def test_the_axis_holds_what_is_above_the_roof_or_has_none(self):
        strip = self.svg([copy("fast", 5000, flags="footprint")])
        self.assertEqual(strip.rate_at(strip.marks[0].get("cx")), 5000)
        self.assertLess(float(strip.marks[0].get("cx")), 704)
        self.assertIn("distinct bytes", strip.words)
        bare = self.svg([{"kernel": "a", "time_ns": 100, "flops": 0, "dram_bytes": 1e3}])
        self.assertEqual((len(bare.marks), bare.of_class("strip-roof")), (1, []))
        self.assertIn("10 GB/s", bare.texts)

    def test_the_roof_is_that_of_most_of_the_time(self):
        strip = self.svg([copy("a", 500, launches=9, peak_dram_gb_per_s=1000), copy("b", 600)])
        for text in "DRAM 1 TB/s", "500 GB/s, 50%", "600 GB/s, 20%":
            self.assertIn(text, strip.texts)

    def test_levels(self):
        rows = [copy("a", 500, l2_bytes=2e8), copy("cached", 0, l2_bytes=1e8)]
        self.assertIn("No DRAM traffic (1 row, 50.0% of GPU time): cached", self.svg(rows).words)
        strip = self.svg(rows, "--levels", "all")
        self.assertEqual((len(strip.marks), len(strip.of_class("strip-roof"))), (3, 2))
        self.assertIn("L2", strip.texts)
        self.assertIn("L2 stands in", self.svg([{**rows[0], "dram_bytes": ""}]).words)

    def test_a_small_uncounted_part_does_not_hide_its_kernel(self):
        kinds = "fp64 fp16 tensor_fp64 tensor_tf32 tensor_fp16 tensor_bf16 tensor_fp8 tensor_fp4"
        counted = copy("a", 500, **{f"flops_{kind}": 0 for kind in kinds.split()})
        strip = self.svg([counted, row("a", flops="", dram_bytes="", time_ns=1)], "--by=kernel")
        self.assertEqual(strip.lanes, ["a"])

    def test_an_arrow_comes_from_the_old_run(self):
        strip = self.svg([copy("a", 2000)], old=[copy("a", 500)])
        (arrow,) = strip.root.findall(".//{*}g[@class='strip']/{*}g[@class='arrow']")
        self.assertEqual(strip.rate_at(arrow.get("transform").split("(")[1].split()[0]), 500)
        self.assertIn("old to new", strip.texts)


class Terminal(PlotCase):
    def test_a_bar_is_its_share_of_the_way_to_the_roof(self):
        rows = [copy("half", 1500, launches=3), copy("fifth", 600, launches=2), copy("c", 2400)]
        text = self.plot(rows, "--list", "2", "--by", "kernel", old=[copy("half", 300)])
        self.assertIn(
            "Bandwidth of 3 rows without FLOPs (100.0% of GPU time)\n"
            " 50.0%│─○──────●        ┃   1.5 TB/s, 50% half\n"
            " 33.3%│───●             ┃   600 GB/s, 20% fifth\n"
            " 16.7%│             ●   ┃                 1 more row\n"
            "      ┃ DRAM 3 TB/s\n",
            text,
        )

    def test_a_narrow_terminal_has_names_under_the_bars(self):
        self.assertRegex(self.plot(COPIES, COLUMNS="30"), "┃\n +copy1\n")


if __name__ == "__main__":
    harness.main()
