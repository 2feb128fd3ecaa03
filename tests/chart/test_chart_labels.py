"""No text touches other text or the picture's edge, whatever the font."""

import base64
import itertools
import random
import shutil
import subprocess
import unittest

import harness
from browser import Browser
from runs import HOSTILE, PlotCase, crowd, row

# Each text's outline in the picture's pixels, less the air that a font leaves between lines.
OUTLINES = """[...document.querySelectorAll("text")].map(text => {
  const {x, y, width, height} = text.getBBox(), air = 0.08 * height;
  const top = y + air, bottom = y + height - air;
  const corners = [[x, top], [x + width, top], [x + width, bottom], [x, bottom]];
  return [text.textContent, text.getAttribute("class"), corners.map(corner => {
    const point = new DOMPoint(...corner).matrixTransform(text.getCTM());
    return [point.x, point.y];
  })];
})"""
LEADERS = """[...document.querySelectorAll(".leader")].map(line => [1, 2].map(end => {
  const point = new DOMPoint(line.getAttribute("x" + end), line.getAttribute("y" + end))
    .matrixTransform(line.getCTM());
  return [point.x, point.y];
}))"""
SIZE = "['width', 'height'].map(side => Number(document.documentElement.getAttribute(side)))"

# Every system has these. The second is far wider than any layout expects for narrow letters.
OTHER_FONTS = ("serif", "monospace")
# The outline of each text that the page paints, from the pen's own state.
PAINTED = """(() => {
  const texts = [], pen = byId("plot").getContext("2d"), paint = pen.fillText;
  pen.fillText = (text, x, y, most = Infinity) => {
    const width = Math.min(most, pen.measureText(text).width);
    const left = x - width * {left: 0, center: 0.5, right: 1}[pen.textAlign], right = left + width;
    const corners = [[left, y - 5], [right, y - 5], [right, y + 5], [left, y + 5]];
    texts.push([text, "", corners.map(corner => {
      const point = new DOMPoint(...corner).matrixTransform(pen.getTransform());
      return [point.x, point.y];
    })]);
  };
  drawPlot();
  pen.fillText = paint;
  return [texts, [pen.canvas.width, pen.canvas.height]];
})()"""


def touch(a, b):
    """Convex outlines are apart exactly if some side's line has them on opposite sides."""
    for outline in (a, b):
        for (x0, y0), (x1, y1) in zip(outline, outline[1:] + outline[:1]):
            first, second = ([(y1 - y0) * x - (x1 - x0) * y for x, y in each] for each in (a, b))
            if max(first) <= min(second) or max(second) <= min(first):
                return False
    return True


class Labels(PlotCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def assert_apart(self, texts, size):
        for (first, _, a), (second, _, b) in itertools.combinations(texts, 2):
            self.assertFalse(touch(a, b), f"{first!r} touches {second!r}")
        for text, _, outline in texts:
            inside = all(0 <= x <= size[0] and 0 <= y <= size[1] for x, y in outline)
            self.assertTrue(inside, f"{text!r} is cut off")

    def check(self, rows, *arguments, font=None, **more):
        """Returns how many points have a name."""
        self.plot(rows, "-o", "chart.svg", *arguments, **more)
        self.browser.open(self.folder / "chart.svg")
        if font:
            self.browser.value(f"document.documentElement.setAttribute('font-family', '{font}')")
        texts = self.browser.value(OUTLINES)
        self.assert_apart(texts, self.browser.value(SIZE))
        for leader, (text, _, outline) in itertools.product(self.browser.value(LEADERS), texts):
            self.assertFalse(touch(leader, outline), f"a leader crosses {text!r}")
        return sum(role == "name" for _, role, _ in texts)

    def test_the_check_itself(self):
        square = [[0, 0], [2, 0], [2, 2], [0, 2]]
        self.assertTrue(touch(square, [[1, 1], [3, 1], [3, 3], [1, 3]]))
        self.assertTrue(touch(square, [[-1, 1], [5, 1.5]]))
        self.assertFalse(touch(square, [[1.5, 3], [3, 1.5], [4, 2.5], [2.5, 4]]))

    def test_300_kernels(self):
        for seed, levels in itertools.product(range(3), ("dram", "all")):
            with self.subTest(seed=seed, levels=levels):
                self.assertGreaterEqual(self.check(crowd(300, seed), "--levels", levels), 8)

    def test_as_many_labels_as_fit(self):
        self.assertGreaterEqual(self.check(crowd(300), "--labels", "all"), 30)

    def test_300_kernels_on_one_spot(self):
        self.assertGreaterEqual(self.check([row(f"k{i}") for i in range(300)], "--labels=all"), 6)

    def test_every_roof_at_once(self):
        rng = random.Random(1)
        tensor = [f"tensor_{kind}" for kind in ("fp64", "tf32", "fp16", "bf16", "fp8", "fp4")]
        kinds = ["fp64", "fp32", "fp16", *tensor]
        peaks = {f"peak_{kind}_gflops_per_s": rng.choice([6e4, 6.1e4, 8e5]) for kind in kinds}
        self.assertEqual(self.check([row(kind, kind=kind, **peaks) for kind in kinds]), 9)

    def test_wide_and_hostile_names_with_arrows_and_two_gpus(self):
        names = [*HOSTILE, "W" * 200, "i" * 200]
        rows = [row(name, flops=10 ** (6 + i / 3)) for i, name in enumerate(names)]
        rows += [row(f"{name}2", flops=0) for name in names] + [row("b", device="M" * 150)]
        old = [{**each, "time_ns": 4e5} for each in rows]
        self.assertGreaterEqual(self.check(rows, "--list", "all", old=old), 10)

    def test_the_strip_at_every_level(self):
        more = {"l2_bytes": 2e8, "l1_bytes": 3e8, "peak_l2_gb_per_s": 3010}
        rows = [row("W" * 99, 0, nvtx=f"{'M' * 40}{i}", **more) for i in range(9)]
        self.assertEqual(self.check([row("a"), *rows], "--levels=all"), 1)

    def test_absurd_ranges(self):
        rows = [row("low", flops=1e-100), row("high", flops=1e30)]
        self.assertEqual(self.check(rows), 2)

    def test_other_fonts(self):
        rows = crowd(100) + [row(f"{'il' * 15}{i}", flops=i % 2 * 1e9) for i in range(12)]
        for font in OTHER_FONTS:
            with self.subTest(font=font):
                self.assertGreaterEqual(self.check(rows, "--labels=all", font=font), 20)

    def test_the_page_in_any_font_and_width(self):
        self.plot(crowd(100), "-o", "page.html", "--levels", "all")
        page = self.folder / "page.html"
        source, own = page.read_text(), '12px Helvetica, Arial, "Liberation Sans", sans-serif'
        self.assertIn(own, source)
        self.addCleanup(self.browser.resize, 1400, 900)
        for font in (own, *(f"12px {name}" for name in OTHER_FONTS)):
            page.write_text(source.replace(own, font))
            self.browser.open(page)
            for width, zoom in itertools.product((1400, 500), (1, 30)):
                with self.subTest(font=font, width=width, zoom=zoom):
                    self.browser.resize(width, 900)
                    self.browser.value(f"fitView(), zoomView({zoom})")
                    texts, size = self.browser.value(PAINTED)
                    self.assertGreater(len(texts), 5)
                    self.assert_apart(texts, size)


@unittest.skipUnless(shutil.which("rsvg-convert"), "rsvg-convert is not installed")
class Png(PlotCase):
    def has_ink(self, left, right):
        """Whether the title's lines show between two of the chart's 800 columns."""

        def strip(content):
            svg = (
                '<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" '
                f'viewBox="{3 * left} 0 {3 * (right - left)} 150">'
                f'<rect width="2400" height="150" fill="#fff"/>{content}</svg>'
            )
            return subprocess.check_output(["rsvg-convert"], input=svg.encode())

        png = (self.folder / "chart.png").read_bytes()
        height = int.from_bytes(png[20:24], "big")
        address = "data:image/png;base64," + base64.b64encode(png).decode()
        return strip(f'<image width="2400" height="{height}" x:href="{address}"/>') != strip("")

    def test_a_line_fills_its_room_and_no_more(self):
        for font in ("sans-serif", "monospace"):
            (self.folder / "fonts.conf").write_text(
                '<fontconfig><match><edit name="family" mode="assign_replace" binding="strong">'
                f"<string>{font}</string></edit></match>"
                "<include>/etc/fonts/fonts.conf</include></fontconfig>"
            )
            fonts = {"FONTCONFIG_FILE": str(self.folder / "fonts.conf")}
            self.plot([row("a")], "-o", "chart.png", "--title", "il" * 200, **fonts)
            with self.subTest(font=font):
                self.assertTrue(self.has_ink(600, 788))
                self.assertFalse(self.has_ink(794, 800))


if __name__ == "__main__":
    harness.main()
