"""The HTML page in a real browser, worked with the mouse and the keyboard."""

import json

import harness
from browser import Browser
from runs import HOSTILE, PlotCase, crowd, fine_tune, row, with_other_ceilings

FEW = [
    row("stream", flops=1e7, time_ns=4e5, l2_bytes=2e8, nvtx="load"),
    row("gemm", flops=1e11, time_ns=2e5, kind="tensor_bf16", l2_bytes=4e8, nvtx="solve"),
    row("stencil", flops=4e8, time_ns=3e5, l2_bytes=2e8, nvtx="solve"),
    row("copy", flops=0, time_ns=6e4),
    row("cached", dram_bytes=0, l2_bytes=1e8, time_ns=4e4),
]


class Page(PlotCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.browser.value("0")
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
        log = [event["entry"] for event in self.browser.seen("Log.entryAdded")]
        self.assertEqual([entry for entry in log if entry["level"] == "error"], [])
        self.assertEqual(len(self.browser.seen("Network.requestWillBeSent")), 1)

    def show(self, rows, *arguments, **more):
        self.plot(rows, "-o", "page.html", *arguments, **more)
        self.browser.open(self.folder / "page.html")

    def text(self, name):
        return self.browser.value(f"byId('{name}').textContent")

    def names(self):
        return self.browser.value("[...byId('body').children].map(r => r.firstChild.textContent)")

    def click(self, selector, text):
        box = self.browser.value(
            f"[...document.querySelectorAll('{selector}')]"
            f".find(e => e.textContent.includes({json.dumps(text)}))"
            ".getBoundingClientRect().toJSON()"
        )
        self.browser.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)

    def position(self, intensity, gflops):
        """Where in the window the axes put a point."""
        return self.browser.value(
            f"(box => [box.x + pixelX(Math.log10({intensity})), "
            f"box.y + pixelY(Math.log10({gflops}))])(byId('chart').getBoundingClientRect())"
        )

    def colour(self, intensity, gflops):
        """The strongest channel of the pixel drawn there; "" if it is blank or grey."""
        pixel = self.browser.value(
            f"[...byId('plot').getContext('2d').getImageData(pixelX(Math.log10({intensity})), "
            f"pixelY(Math.log10({gflops})), 1, 1).data].slice(0, 3)"
        )
        return "" if max(pixel) - min(pixel) < 60 else "rgb"[pixel.index(max(pixel))]

    def test_points_are_painted_in_their_places_and_colours(self):
        self.show(FEW)
        self.assertEqual((self.colour(0.1, 25), self.colour(1000, 5e5)), ("b", "r"))
        self.assertEqual(self.colour(300, 300), "")
        self.assertEqual(
            self.text("summary"), "4 of 5 rows drawn, 1 ms of GPU time in all, measured ceilings"
        )

    def test_the_step_opens_the_page_and_start_up_is_listed_on_request(self):
        self.show(fine_tune())
        self.assertRegex(self.text("steps"), "^A step takes 20 ms, and the GPU is busy for 90%")
        self.assertNotIn("aten::normal_", self.names())
        self.click("#absences button", "Outside the steps")
        self.assertEqual(self.names(), ["aten::normal_"])

    def test_the_tree_of_modules_opens_and_chooses_rows(self):
        self.show(fine_tune())
        self.assertEqual(self.text("modules"), "Moduleslm_head55.6%model.layers.*40.0%")
        self.click("#modules summary span", "40.0%")
        self.click("#modules button", "mlp.up_proj")
        name = "model.layers.*.mlp.up_proj aten::mm"
        self.assertEqual(sorted(self.names()), [f"{name} [backward]", f"{name} [forward]"])
        self.click("#modules button", "mlp.up_proj")
        self.assertEqual(len(self.names()), 7)

    def test_origins_are_searched_and_stay_text(self):
        self.show(fine_tune() + [row("k", module=text, line=text) for text in HOSTILE])
        self.browser.value("search('train.py:42')")
        self.assertEqual(self.names(), ["aten::_log_softmax"])
        self.show([row("k", module=text, line=text) for text in HOSTILE])
        self.assertIn("<img src=x onerror=window.broken=1>", self.text("modules"))
        self.assertIsNone(self.browser.value("window.broken"))

    def test_a_run_without_modules_has_no_tree(self):
        self.show(FEW)
        self.assertTrue(self.browser.value("byId('modules').hidden && byId('steps').hidden"))

    def test_hover_shows_details_and_a_click_selects_the_table_row(self):
        self.show(FEW)
        self.browser.mouse("Moved", *self.position(1000, 5e5))
        self.assertEqual(
            self.text("tooltip"), "gemm\n20.0% of GPU time, 500 TFLOP/s, 1000 FLOP per DRAM byte"
        )
        self.assertIn("61.7%, compute bound", self.text("details"))
        self.browser.click(*self.position(4, 1333))
        chosen = "document.querySelector('[aria-selected=true]').firstChild.textContent"
        self.assertEqual(self.browser.value(chosen), "stencil")

    def test_a_table_row_brings_its_point_into_view(self):
        self.show(FEW, "--x-range", "0.01:1")
        self.assertEqual(self.colour(1000, 5e5), "")
        self.click("[role=gridcell]", "gemm")
        self.assertEqual(self.colour(1000, 5e5), "r")

    def test_search_covers_names_and_ranges_and_greys_the_rest(self):
        self.show(FEW)
        self.browser.press("/", *"SOLV")
        self.assertEqual(self.names(), ["stencil", "gemm"])
        self.assertEqual((self.colour(0.1, 25), self.colour(1000, 5e5)), ("", "r"))
        self.browser.press("Escape")
        self.assertEqual(len(self.names()), 5)

    def test_sorting_is_by_value_with_unknowns_last(self):
        self.show(FEW)
        self.assertEqual(self.names(), ["stream", "stencil", "gemm", "copy", "cached"])
        self.click("#head button", "FLOP/B")
        self.assertEqual(self.names(), ["gemm", "stencil", "stream", "copy", "cached"])
        self.click("#head button", "FLOP/B")
        self.assertEqual(self.names(), ["copy", "stream", "stencil", "gemm", "cached"])

    def test_switches(self):
        self.show(FEW)
        self.click("#absences button", "No DRAM traffic: 1 row, 4.0%")
        self.assertEqual(self.names(), ["cached"])
        self.click("#levels button", "L2")
        self.assertEqual(self.text("absences"), "")
        self.assertEqual((self.colour(10, 25000), self.colour(250, 5e5)), ("b", "r"))
        self.click("#kinds button", "tensor bf16")
        self.assertNotIn("gemm", self.names())
        self.assertEqual(self.colour(250, 5e5), "")

    def test_the_wheel_zooms_about_the_pointer_and_a_drag_pans(self):
        self.show(FEW)
        x, y = (round(value) for value in self.position(4, 1333))
        other = self.position(0.1, 25)
        self.browser.mouse("Wheel", x, y, deltaX=0, deltaY=-300)
        self.assertAlmostEqual(self.position(4, 1333)[0], x, delta=3)
        self.assertGreater(x - self.position(0.1, 25)[0], 1.5 * (x - other[0]))
        self.browser.mouse("Pressed", x, y, button="left", clickCount=1)
        self.browser.mouse("Moved", x + 80, y, button="left")
        self.browser.mouse("Released", x + 80, y, button="left")
        self.assertAlmostEqual(self.position(4, 1333)[0], x + 80, delta=3)
        self.click("#zoom button", "Fit")
        self.assertEqual(self.position(0.1, 25), other)

    def tab_to(self, name):
        for _ in range(30):
            self.browser.press("Tab")
            if self.browser.value("document.activeElement.id") == name:
                return
        self.fail(f"Tab never reaches {name}")

    def test_the_keyboard_alone(self):
        self.show(FEW)
        self.tab_to("chart")
        before = self.position(0.1, 25)
        self.browser.press("ArrowRight")
        self.assertAlmostEqual(self.position(0.1, 25)[0], before[0] - 60, delta=1)
        self.browser.press("0", "n", "n")
        self.assertRegex(self.text("details"), "^stencil")
        self.tab_to("table")
        self.browser.press("ArrowDown")
        self.assertRegex(self.text("details"), "^gemm")
        self.browser.press("Tab", "Enter")
        self.assertEqual(self.names(), sorted(self.names()))

    def test_dark_follows_the_system_and_the_button(self):
        def scheme(value):
            features = [{"name": "prefers-color-scheme", "value": value}]
            self.browser.call("Emulation.setEmulatedMedia", features=features)

        scheme("dark")
        self.addCleanup(scheme, "light")
        self.show(FEW)
        paper = "getComputedStyle(document.body).backgroundColor"
        self.assertEqual(self.browser.value(paper), "rgb(15, 19, 24)")
        self.click("#theme", "Dark")
        self.assertEqual(self.browser.value(paper), "rgb(255, 255, 255)")

    def test_hostile_names_stay_text(self):
        rows = [
            row(name, time_ns=1e6 - i, nvtx=name, flags=name, device=HOSTILE[0])
            for i, name in enumerate(HOSTILE)
        ]
        self.show(rows, "--title", HOSTILE[1])
        self.assertEqual(self.browser.value("document.title"), HOSTILE[1])
        self.tab_to("table")
        for name in HOSTILE[:5]:
            self.browser.press("ArrowDown")
            self.assertIn(name, self.text("details"))
        damage = "[window.broken ?? 0, document.images.length, document.scripts.length]"
        self.assertEqual(self.browser.value(damage), [0, 0, 2])

    def test_two_runs(self):
        old = [row("stream", flops=1e7, time_ns=1.6e6), row("dropped")]
        self.show(FEW, old=old)
        self.assertEqual(self.colour(0.1, 11), "b")
        self.click("#layers button", "Arrows")
        self.assertEqual(self.colour(0.1, 11), "")
        self.assertIn("-75.0%", self.text("body"))
        self.assertIn("Only in the old run: 1 row", self.text("absences"))

    def test_each_gpu_has_its_own_chart(self):
        self.show([*FEW, row("elsewhere", device="Other GPU", ceilings="theoretical")])
        self.tab_to("gpu")
        self.browser.press("ArrowDown")
        self.assertEqual(self.names(), ["elsewhere"])
        self.assertIn("theoretical ceilings", self.text("summary"))

    def test_a_row_with_other_ceilings_shows_its_own_roof(self):
        self.show(with_other_ceilings(), "--labels", "0")
        self.assertEqual((self.colour(3050, 16e5), self.colour(6000, 16e5)), ("r", ""))
        self.click("[role=gridcell]", "sparse")
        self.assertIn("Own roof1.6 PFLOP/s", self.text("details"))

    def strip_point(self, gb_per_s, lane):
        return self.browser.value(
            f"(box => [box.x + stripX({gb_per_s}), box.y + laneY({lane})])"
            "(byId('strip').getBoundingClientRect())"
        )

    def test_rows_without_flops_are_in_the_strip(self):
        copies = [row(f"copy{i}", 0, 5e7 * i, launches=9 - i) for i in range(1, 6)]
        self.show([row("a"), *copies])
        ink = "byId('lanes').getContext('2d').getImageData(stripX(%d), laneY(3), 1, 1).data[3] > 0"
        self.assertEqual(
            [self.browser.value(ink % rate) for rate in (2000, 2250, 2500, 3000)],
            [True, False, True, True],
        )
        self.browser.mouse("Moved", *self.strip_point(1000, 1))
        self.assertRegex(self.text("details"), "^copy2.*1 TB/s")
        self.browser.click(*self.strip_point(2500, 3))
        self.assertEqual(self.browser.value("state.selected.name"), "copy5")
        self.browser.press("/", *"y4")
        self.browser.mouse("Moved", *self.strip_point(2000, 0))
        self.assertRegex(self.text("details"), "^copy4")
        self.show([row("a")])
        self.assertTrue(self.browser.value("byId('strip').hidden"))

    def test_the_details_hold_all_of_a_row(self):
        cells = {"symbol": "_Z1f", "dram_read_bytes": 6e7, "host": "node7", "sm__x.sum": 12345}
        self.show([row("first", time_ns=1e6, pid=77, sm_clock_mhz=1980), row("f", pid=77, **cells)])
        self.click("[role=gridcell]", "33.3%")
        details = self.text("details")
        for text in (
            "It reaches 33% of the DRAM roof",
            "sm__x.sum12,345",
            "-k '_Z1f' PROGRAM",
            "dram_read_bytes60,000,000",
            "hostnode7",
            "pid77",
            "peak_l2_gb_per_s6,000",
        ):
            self.assertIn(text, details)
        self.assertNotIn("sm_clock_mhz", details)

    def test_a_merged_point_speaks_of_its_main_part(self):
        rows = [row("f", nvtx="x", a__b=1), row("g", nvtx="x", launches=3, grid="2x1x1", a__b=5)]
        self.show(rows, "--by", "nvtx")
        self.click("[role=gridcell]", "x")
        self.assertRegex(self.text("details"), r"^x\(g\) A grid of 2 .*a__b4.*-k 'g'")

    def test_a_sweep_is_named(self):
        self.show([row("f", 1e6 * n, time_ns=n * 1e4, nvtx=f"sweep/n={n}") for n in (1, 2)])
        self.assertEqual(self.names(), ["f [n=2]", "f [n=1]"])

    def test_times_alone_are_listed(self):
        self.show([{"kernel": "timed", "time_ns": 500, "flops": "", "dram_bytes": ""}])
        self.assertEqual(self.names(), ["timed"])
        self.assertIn("Times only: 1 row, 100.0%", self.text("absences"))

    def test_a_huge_run_keeps_the_document_small(self):
        self.show([*crowd(99_999, names=500), row("needle", time_ns=1)])
        self.assertLess(self.browser.value("document.querySelectorAll('*').length"), 1000)
        self.tab_to("table")
        self.browser.press("End")
        self.assertEqual(self.names()[-1], "needle")
        self.browser.press("/", *"nee")
        self.assertEqual(self.names(), ["needle"])


if __name__ == "__main__":
    harness.main()
