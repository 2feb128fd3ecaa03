"""What an SVG says and where it puts things, PNG, and the care taken with files and options."""

import itertools
import math
import shutil
import struct
import unittest

import harness
from picture import Picture
from runs import HOSTILE, PlotCase, crowd, row, with_other_ceilings, write

BLUE, VERMILION = "#0072b2", "#d55e00"


class Svg(PlotCase):
    def svg(self, rows, *arguments, **more):
        return Picture(self.plot(rows, "--format", "svg", *arguments, **more))

    def assert_at(self, picture, pixel, intensity, gflops):
        for got, wanted in zip(picture.value_at(*pixel), (intensity, gflops)):
            self.assertAlmostEqual(got / wanted, 1, delta=0.01)

    def test_points_and_roofs_lie_where_the_axes_say(self):
        picture = self.svg([row("a", 2e8, 4e8, 4e5), row("b", 5e10, 1e8, 1e5, "tensor_bf16")])
        a, b = picture.points
        self.assert_at(picture, (a.get("cx"), a.get("cy")), 0.5, 500)
        self.assert_at(picture, (b.get("cx"), b.get("cy")), 500, 5e5)
        self.assertEqual((a.get("fill"), b.get("fill")), (BLUE, VERMILION))
        self.assertAlmostEqual(float(a.get("r")) / float(b.get("r")), 2, delta=0.05)
        dram, fp32, bf16 = picture.roofs
        self.assert_at(picture, (dram.get("x2"), dram.get("y2")), 270, 81e4)
        self.assert_at(picture, (fp32.get("x1"), fp32.get("y1")), 20, 6e4)
        self.assert_at(picture, (bf16.get("x1"), bf16.get("y1")), 270, 81e4)
        for text in ("DRAM 3 TB/s", "60 TFLOP/s", "810 TFLOP/s", "ridge 20", "ridge 270", "a", "b"):
            self.assertIn(text, picture.texts)

    def test_only_precisions_that_matter_get_a_roof(self):
        picture = self.svg([row("a"), row("blip", 1e3, 1e3, 10, "fp16")])
        self.assertEqual([roof.get("stroke") for roof in picture.roofs[1:]], [BLUE])
        limited_by_fp64 = row("a", flops_fp64=1e8, peak_fp64_gflops_per_s=900)
        self.assertIn("900 GFLOP/s", self.svg([limited_by_fp64]).texts)

    def test_integer_work_is_drawn_in_operations(self):
        cells = row("q", flops=0, ops_tensor_int8=1e11, peak_tensor_int8_gops_per_s=1.5e6)
        picture = self.svg([cells])
        self.assertIn("1.5 POP/s", picture.texts)
        self.assertIn("1 POP/s", picture.tips()[0])

    def test_levels(self):
        rows = [row("a", l2_bytes=2e8, l1_bytes=1e9)]
        picture = self.svg(rows, "--levels", "all")
        for tip, text in zip(
            picture.tips(), ("10 FLOP per DRAM", "5 FLOP per L2", "1 FLOP per L1")
        ):
            self.assertIn(text, tip)
        self.assertEqual((len(picture.points), len(picture.roofs)), (3, 4))
        self.assertIn("FLOP per L2 byte", self.svg(rows, "--levels", "L2").words)

    def test_a_bypassed_cache_does_not_stretch_the_axis(self):
        picture = self.svg([row("a", l2_bytes=2e8, l1_bytes=10)], "--levels", "all")
        self.assertEqual(len(picture.points), 2)
        self.assertIn("The L1 point is outside the axes for 1 row.", picture.words)
        self.assertNotIn("1e6", picture.texts)
        alone = self.svg([row("a", l1_bytes=10)], "--levels", "l1")
        self.assertEqual(len(alone.points), 1)

    def test_a_missing_l2_roof_is_explained(self):
        rows = [{**row("a", l2_bytes=2e8), "ceilings": "theoretical", "peak_l2_gb_per_s": ""}]
        self.assertIn("L2 has no theoretical roof", self.svg(rows, "--levels", "all").words)
        self.assertNotIn("L2", self.svg(rows).words)

    def test_a_speck_does_not_stretch_the_axes_of_a_large_run(self):
        speck = row("speck", flops=1, dram_bytes=1e4, time_ns=1e3)
        rows = [speck] + [row(f"k{i}") for i in range(30)]
        picture = self.svg(rows)
        self.assertIn("30 of 31 rows drawn", picture.words)
        self.assertIn("Outside the axes (1 row, <0.1% of GPU time): speck", picture.words)
        self.assertEqual(len(self.svg(rows[:20]).points), 20)
        wide = self.svg(rows, "--x-range", "1e-5:1e3", "--y-range", "1e-4:1e6")
        self.assertEqual(len(wide.points), 31)

    def test_l2_stands_in_where_dram_was_not_counted(self):
        picture = self.svg([row("a", dram_bytes="", l2_bytes=2e8)])
        self.assertIn("5 FLOP per L2 byte", picture.tips()[0])
        self.assertIn("L2 6 TB/s", picture.texts)
        self.assertNotIn("DRAM 3 TB/s", picture.texts)
        self.assertIn("L2 stands in for DRAM in 1 row", picture.words)

    def test_four_columns_are_enough(self):
        picture = self.svg([{"kernel": "a", "time_ns": 100, "flops": 5e3, "dram_bytes": 1e3}])
        self.assertEqual((len(picture.points), len(picture.roofs)), (1, 0))
        self.assertIn("no ceilings in the input", picture.words)

    def test_one_ceiling_for_the_whole_mix_is_a_roof(self):
        cells = {"kernel": "a", "time_ns": 100, "flops": 5e3, "dram_bytes": 1e3}
        picture = self.svg([{**cells, "peak_gflops_per_s": 900, "peak_dram_gb_per_s": 100}])
        self.assertIn("ridge 9", picture.texts)
        self.assertIn("ceilings of unstated origin", picture.words)

    def test_every_row_is_drawn_or_listed(self):
        reasons = {
            "No time": row("untimed", time_ns="", total_time_ns=1e5, launches=0),
            "No DRAM traffic": row("cached", dram_bytes=0),
            "Times only": row("timed", flops="", dram_bytes=""),
            "FLOPs not counted": row("half", flops=0, flags="partial"),
            "DRAM traffic not counted": row("blind", dram_bytes=""),
            "Outside the axes": row("far", flops=1e13),
        }
        rows = [*reasons.values(), row("a"), row("b", flags="partial")]
        for form in ("svg", "txt"):
            text = self.plot(rows, "--format", form, "--x-range", "0.1:100")
            for reason, cells in reasons.items():
                self.assertIn(f"{reason} (1 row, 12.5% of GPU time): {cells['kernel']}", text)
            self.assertIn("Counts are partial in 1 row", text)

    def test_a_long_list_is_counted_or_given_in_full(self):
        rows = [row(f"copy{i % 50}", dram_bytes=0) for i in range(100)]
        self.assertRegex(self.svg(rows).words, r"No DRAM traffic \(100 rows.*and 44 more")
        self.assertEqual(self.svg(rows, "--list", "all").words.count("copy"), 50)

    def test_arrows_run_from_old_to_new(self):
        old = [row("a", 1e8, 4e8, 1e6), row("same"), row("went")]
        picture = self.svg([row("a", 1e8, 1e8, 1e5), row("same"), row("came")], old=old)
        (arrow,) = picture.arrows
        x, y, _, angle = arrow.get("transform").replace("(", " ").replace(")", " ").split()[1:]
        self.assert_at(picture, (x, y), 0.25, 100)
        new = picture.points[0]
        way = math.atan2(float(new.get("cy")) - float(y), float(new.get("cx")) - float(x))
        self.assertAlmostEqual(float(angle), math.degrees(way), delta=0.3)
        self.assertIn("Only in the old run (1 row): went", picture.words)

    def test_an_old_run_on_another_gpu(self):
        picture = self.svg([row("a")], old=[row("a", time_ns=1e6, device="Old GPU")])
        self.assertEqual(len(picture.arrows), 1)
        self.assertIn("The old run was on Old GPU", picture.words)

    def test_each_model_of_gpu_gets_its_own_roofs(self):
        other = row("a", device="Other GPU", ceilings="theoretical", peak_dram_gb_per_s=900)
        for by in ("row", "kernel"):
            words = self.svg([row("a"), other], "--by", by).words
            self.assertRegex(words, "on Other GPU[^R]*theoretical ceilings((?!Roofline).)*900 GB/s")
            self.assertRegex(words, "on Test GPU[^R]*measured ceilings((?!Roofline).)*DRAM 3 TB/s")

    def test_measured_ceilings_win_over_theoretical_ones(self):
        words = self.svg(
            [row("b", ceilings="theoretical", peak_dram_gb_per_s=3350), row("a")]
        ).words
        self.assertRegex(words, "measured ceilings.*DRAM 3 TB/s")

    def test_the_roof_is_that_of_most_of_the_time_and_other_rows_get_their_own(self):
        rows = [*with_other_ceilings(), row("stream", flops=1e7)]
        picture = self.svg(rows)
        self.assertIn("810 TFLOP/s", picture.texts)
        self.assertIn("Other ceilings apply to 2 rows", picture.words)
        self.assertIn("a row's own roof", picture.texts)
        for bar, wanted in zip(picture.own_roofs, ((1500, 2e5), (3000, 16e5))):
            self.assert_at(picture, (float(bar.get("x1")) + 7, bar.get("y1")), *wanted)
        self.assertEqual(len(picture.own_roofs), 2)
        rows[1]["launches"] = 20
        self.assertIn("1.6 PFLOP/s", self.svg(rows).texts)

    def test_gpus_that_measure_a_little_differently_share_the_highest_roof(self):
        picture = self.svg([row("a", launches=9), row("b", peak_dram_gb_per_s=3100)])
        self.assertIn("DRAM 3.1 TB/s", picture.texts)
        self.assertNotRegex(picture.words, "own roof|Other ceilings")

    def test_a_guessed_roof_is_called_one(self):
        for form in ("svg", "txt", "html"):
            guessed = self.plot([row("a", flags="cold guessed-roof")], "--format", form)
            self.assertIn("roofs are a guess", guessed)
            self.assertNotIn("a guess", self.plot([row("a")], "--format", form))

    def test_groups_and_filters(self):
        rows = [row("a", 1e8, nvtx="x"), row("b", 3e8, nvtx="x"), row("a", 9e8, nvtx="y")]
        for arguments, wanted in (
            (["--by", "nvtx"], ["x\n2", "y\n9"]),
            (["--by", "kernel"], ["a\n5", "b\n3"]),
            (["--kernels", "^b"], ["b\n3"]),
            (["--exclude", "b", "--nvtx", "x"], ["a\n1"]),
        ):
            tips = self.svg(rows, *arguments).tips()
            self.assertEqual([tip.split(" ")[0] for tip in tips], wanted)

    def test_hostile_names_stay_text(self):
        rows = [row(name, flops, device=HOSTILE[0]) for name in HOSTILE for flops in (0, 1e9)]
        picture = self.svg(rows, "--title", HOSTILE[3], "--list", "all")
        tags = {node.tag.split("}")[1] for node in picture.root.iter()}
        self.assertEqual(tags, {"svg", "g", "rect", "line", "path", "circle", "text", "title"})
        self.assertEqual(picture.texts[0], HOSTILE[3])
        names = [tip.split("\n")[0] for tip in picture.tips()]
        for name in (*HOSTILE[:5], r"\x1b[2Jred\x07"):
            self.assertIn(name, names)


class Files(PlotCase):
    def refused(self, cause, *arguments, **environment):
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        result = self.roof(*arguments, **environment)
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn(cause, result.stderr)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    @unittest.skipUnless(shutil.which("rsvg-convert"), "rsvg-convert is not installed")
    def test_png_under_any_name(self):
        name = "-a $(b) 'c'.PNG"
        self.plot(crowd(30), f"--output={name}")
        header = (self.folder / name).read_bytes()[:20]
        self.assertEqual((header[1:4], *struct.unpack(">I", header[16:])), (b"PNG", 2400))

    def test_a_failure_leaves_the_old_file(self):
        write(self.folder / "run.csv", [row("a")])
        (self.folder / "old.png").write_text("kept")
        self.refused("librsvg2-bin", "run.csv", "-o", "old.png", PATH=str(self.folder))
        self.refused("absent.csv", "absent.csv", "-o", "old.png")

    def test_bad_usage(self):
        write(self.folder / "run.csv", [row("a")])
        write(self.folder / "many.csv", [row("a", device=f"GPU {i}") for i in range(17)])
        for cause, *arguments in (
            ("must end in", "-o", "chart.pdf"),
            ("replace an input", "--format", "svg", "-o", "./run.csv"),
            ("can't write", "-o", "absent/chart.svg"),
            ("No space left", "--format", "html", "-o", "/dev/full"),
            ("--format", "--format", "gif"),
            ("--levels", "--levels", "dram,"),
            ("--by", "--by", "colour"),
            ("--labels", "--labels", "-1"),
            ("--x-range", "--x-range", "0:10"),
            ("--y-range", "--y-range", "10"),
            ("--kernels", "--kernels", "("),
            ("no row passes", "--kernels", "b"),
            ("--old pairs", "--old", "run.csv", "--by", "row"),
            ("at most 16", "many.csv"),
            ("at most 16", "many.csv", "--by", "kernel"),
            ("--help", "--frobnicate"),
        ):
            with self.subTest(arguments=arguments):
                self.refused(cause, "run.csv", *arguments)
        self.refused("needs a file")

    def test_extreme_numbers_give_finite_coordinates(self):
        sizes = (1e-300, 1, 1e30)
        rows = [row("k", *cells) for cells in itertools.product((0, *sizes), sizes, sizes)]
        for form in ("svg", "txt"):
            self.assertNotRegex(self.plot(rows, "--format", form), r'="[^"]*\b(nan|inf)')


if __name__ == "__main__":
    harness.main()
