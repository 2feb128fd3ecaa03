"""The advice: what a row is told, which part a line speaks of, its flags and its ncu command."""

import csv
import io
import re
import shlex
import subprocess

import harness
from cases import Case, row, timed

GPT2 = harness.SOURCE / "examples/recorded/gpt2-h100.csv"
COMPUTE = {"flops_fp32": 9e9, "dram_bytes": 1e6, "peak_tensor_tf32_gflops_per_s": 8e4}
TINY = {"time_ns": 3000, "dram_bytes": 10, "flops_fp32": 10}
CUTLASS = "cutlass::Kernel2<cutlass_80_tensorop_bf16_s16816gemm_bf16_128x128_tn_align%d>"
ADD = "at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float> >"


def product(name, kind="bf16", percent=20, **cells):
    work = {f"flops_tensor_{kind}": percent * 1e9, f"peak_tensor_{kind}_gflops_per_s": 1e5}
    return row(name, **{"flops_fp32": 0, "dram_bytes": 1e6, **work, **cells})


class AdviceCase(Case):
    def line(self, rows, *words):
        return self.report(rows, *words)["rows"][0]

    def table(self, rows, *words, **options):
        return self.roof("report", self.save(rows), *words, **options).stdout

    def check(self, *cases):
        for cells, pattern in cases:
            with self.subTest(pattern, kernel=cells["kernel"]):
                self.assertRegex(self.line([cells])["advice"], pattern)


class Rows(AdviceCase):
    def test_what_the_numbers_show(self):
        fp64 = {"flops_fp32": 0, "flops_fp64": 9e8, "peak_fp64_gflops_per_s": 1000}
        self.check(
            (row("f", dram_bytes=9e8), "fewer bytes"),
            (row("f", l2_bytes=2e9, peak_l2_gb_per_s=2500), "L2 runs at 80%.*reuse data"),
            (row("f", dram_bytes=2e9), "Above its roof"),
            (row("f", **TINY), "100 launches take only 3 us each: .* capture a graph"),
            (row("f", **TINY, flags="graph"), "batch or fuse them.$"),
            (row("f", **TINY, launches=1), "if there are many like it"),
            (row("f", dram_bytes=10, grid="2x3x1"), "grid of 6 .* use more blocks"),
            (row("f", dram_bytes=10, flags="partial"), "not counted"),
            (row("f", flops_fp32=9e9), "Near the fp32 roof"),
            (row("f", **COMPUTE), "if it multiplies matrices, tensor_tf32 has 8 times"),
            (row("f", **fp64), "fp64 limits it: fp32 has 10 times"),
        )

    def test_why_there_are_no_counts(self):
        self.check(
            (timed("f", flags="refused"), "roof doctor"),
            (timed("f", flags="graph unseen"), "can't see"),
            (timed("f", flags="changed"), "longer run"),
            (timed("f", flags="no-memory"), "memory was free"),
            (timed("f", flags="side-effects"), "printf"),
            (timed("f", flags="uncountable"), "--backend"),
        )

    def test_no_cause_is_named_without_evidence(self):
        for cells, known in (
            (row("f"), "50% of the DRAM roof"),
            (row("f", dram_bytes=1e8, flags="cached"), "10% of the DRAM roof"),
            (row("f", dram_bytes=1e8, flops_fp32=0), "10% of the DRAM roof"),
            (row("f", l2_bytes=2e9), "50% of the DRAM roof"),
            (row("f", time_ns=8000, dram_bytes=4e6, flops_fp32=0), "50% of the DRAM roof"),
            (row("f", grid="30x1x1"), "50% of the DRAM roof"),
            (
                row("f", dram_bytes=7e8, l2_bytes=13e8, peak_l2_gb_per_s=2000),
                "70% of the DRAM roof",
            ),
            (row("f", **{**COMPUTE, "flops_fp32": 4e9}), "40% of the fp32 roof"),
            (row("f", flops_fp32=2e9, dram_bytes=1), "20% of the fp32 roof"),
            (product("f", percent=60), "60% of the tensor_bf16 roof"),
            (
                row("f", l2_bytes=11e8, peak_l2_gb_per_s=2000),
                "50% of the DRAM roof and 55% of L2's bandwidth",
            ),
        ):
            with self.subTest(cells):
                line = self.line([cells])
                self.assertEqual(line["advice"], f"It reaches {known}; the counts show no cause.")
                self.assertIn("-k 'f'", line["ncu_command"])

    def test_a_grid_is_small_for_its_gpu(self):
        self.check((row("f", grid="30x1x1", peak_fp32_gflops_per_s=60000), "grid of 30"))


class Libraries(AdviceCase):
    def test_padding(self):
        tf32 = "cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_nn_align%d>"
        self.check(
            (product(CUTLASS % 1), "align1 kernel: pad .* multiple of 8"),
            (product(CUTLASS % 2), "align2 kernel: pad .* multiple of 8"),
            (timed(CUTLASS % 1), "multiple of 8"),
            (product(tf32 % 1, "tf32"), "multiple of 4"),
            (product(tf32 % 4, "tf32"), "^It reaches"),
            (product(tf32.replace("gemm", "bf16gemm") % 4), "^It reaches"),
            (product(CUTLASS % 8), "^It reaches"),
            (product(CUTLASS % 1, percent=90), "^Near"),
            (product(CUTLASS % 1, percent=0.01, time_ns=3000, dram_bytes=1), "3 us each"),
            (product("cutlass_80_tensorop_d884gemm_64x32_nn_align1", "fp64"), "^It reaches"),
            (product("my_tensorop_bf16_align1"), "^It reaches"),
        )

    def test_fp32_products(self):
        half = {**COMPUTE, "flops_fp32": 5e9}
        simt = "cutlass::Kernel2<cutlass_80_simt_sgemm_128x128_8x4_nn_align1>"
        self.check(
            (row(simt, **half), "no tensor cores: allow TF32, whose roof is 8 times"),
            (row("ampere_sgemm_128x64_nn", **COMPUTE), "allow TF32"),
            (row(simt, **{**half, "peak_tensor_tf32_gflops_per_s": ""}), "^It reaches"),
            (row(simt, **{**half, "dram_bytes": 6e8}), "^It reaches"),
            (row(simt, **half, flops_tensor_tf32=1e6), "^It reaches"),
            (row(simt, **half, flags="partial"), "^It reaches"),
            (row(simt, **half, grid="2x1x1"), "grid of 2"),
            (row(ADD, **COMPUTE), "^Near the fp32 roof"),
        )

    def test_only_what_a_caller_can_change(self):
        self.check(
            (row(ADD), "is elementwise: fuse it"),
            (row(ADD.replace("CUDAFunctor_add", "direct_copy_kernel")), "only copies or casts"),
            (row(ADD, grid="2x1x1"), "batch calls"),
            (row(ADD, l2_bytes=2e9, peak_l2_gb_per_s=2500), "fuse or use narrower types"),
            (row("nvjet_sm90_tst_192x128"), "no cause"),
            (row("void cub::DeviceScanKernel<int>(int)", grid="2x1x1"), "batch calls"),
            (row("my_elementwise_kernel<cutlass::half_t>"), "no cause"),
        )

    def test_a_real_run_is_not_told_to_rewrite_its_libraries(self):
        lines = self.report(GPT2.read_text(), "--by=row")["rows"]
        self.assertGreater(len(lines), 100)
        for line in lines:
            self.assertNotRegex(line["advice"], "occupancy|wider|blocks|coalesce|stalls")
            self.assertIsNone(line["ncu_command"])


class Lines(AdviceCase):
    def test_the_part_with_most_to_win_speaks_and_is_named(self):
        rows = [
            row("f", grid="4096x1x1", dram_bytes=9.5e8, launches=500),
            row("f", grid="2x3x1", dram_bytes=10),
        ]
        line = self.line(rows)
        self.assertEqual((line["advice_part"], line["advice"][:11]), ("grid 2x3", "A grid of 6"))
        self.assertIn("\n  (grid 2x3) A grid of 6", self.table(rows))
        self.assertIsNone(self.line(rows[:1])["advice_part"])

    def test_a_part_is_named_by_what_differs(self):
        for name, lead, *others in (
            ("n=8", {"nvtx": "a/n=8", "grid": "64x1x1"}, {"nvtx": "a/n=9", "grid": "99x1x1"}),
            ("a/x", {"nvtx": "a/x"}, {"nvtx": "a/y"}, {"nvtx": "b"}),
            ("no range", {}, {"nvtx": "b"}),
            ("x, block 32", {"nvtx": "x", "block": "32x1x1"}, {"nvtx": "x"}, {"nvtx": "y"}),
            ("rank 3", {"rank": 3, "pid": 7}, {"rank": 4, "pid": 8}),
            ("pid 7", {"pid": 7}, {"pid": 8}),
            ("200 MFLOP", {"flops_fp32": 2e8}, {}),
            ("400 MB", {"flops_fp32": 1e8 + 5, "dram_bytes": 4e8}, {}),
            ("2 ms", {"time_ns": 2e6}, {}),
            ("one of 3 like rows", {"dram_bytes": 4.9e8}, {}, {"flops_fp32": ""}),
            ("~" + "\u6838" * 21, {"nvtx": "\u6838" * 99}, {}),
        ):
            with self.subTest(name):
                rows = [*(row("f", **cells) for cells in others), row("f", launches=900, **lead)]
                self.assertEqual(self.line(rows)["advice_part"], name)

    def test_a_range_names_its_kernel(self):
        slow = product(CUTLASS % 1, nvtx="head")
        for rows in [slow], [row("f", nvtx="head"), slow]:
            line = self.line(rows, "--by=nvtx")
            self.assertRegex(line["advice_part"], "^Kernel2<cutlass.* align1$")
            self.assertIn("multiple of 8", line["advice"])

    def test_only_flags_that_change_the_reading_are_shown(self):
        cells = row("f", flags="sampled cold throttled graph mixed footprint", source="matched")
        self.assertIn(" [throttled footprint]\n", self.table([cells]))
        self.assertEqual(self.line([cells])["flags"], cells["flags"])
        self.assertNotIn("[", self.table([row("f", flags="sampled short")]))
        self.assertIn("[declared]", self.table([row("f", source="declared")]))

    def test_a_small_parts_flags_are_not_the_lines(self):
        for launches, cautions in (1, None), (50, "partial concurrent"):
            rows = [row("f"), timed("f", flags="concurrent", launches=launches)]
            self.assertEqual(self.line(rows)["cautions"], cautions)
        rows = [row("f", dram_bytes=1e9), row("f", flags="varies", launches=1)]
        self.assertEqual(self.line(rows)["cautions"], "varies")


class Command(AdviceCase):
    def arguments(self, text):
        """What a shell gives ncu when the table's command is pasted into it."""
        command = re.search(r"^  ncu .*?PROGRAM$", text, re.M | re.S)[0]
        script = 'ncu() { printf "%s\\n" "$@"; }\n' + command
        return subprocess.check_output(["sh", "-c", script], cwd=self.folder, text=True).split()

    def test_it_names_the_symbol_or_else_the_function(self):
        start = "ncu --set full --filter-mode per-launch-config -c 1"
        for cells, rest in (
            (
                row("ns::f<int>", symbol="_ZN2ns1fIiEEvv"),
                "--kernel-name-base mangled -k '_ZN2ns1fIiEEvv'",
            ),
            (row("void ns::f<int>(int*)"), "-k 'f'"),
            (row("ns::plain"), "-k 'plain'"),
        ):
            self.assertEqual(self.line([cells])["ncu_command"], f"{start} {rest} PROGRAM")
            markdown = self.table([cells], "--format=markdown")
            self.assertIn(f": `{start} {rest} PROGRAM`\n", markdown)

    def test_it_can_be_pasted_at_any_width(self):
        for columns, length in (40, 30), (40, 31), (40, 300), (41, 70), (80, 9), (120, 500):
            rows = [row("f", symbol="_Z" + "x" * length)]
            text = self.table(rows, columns=columns)
            self.assertLessEqual(max(map(len, text.splitlines())), columns)
            self.assertEqual(self.arguments(text), shlex.split(self.line(rows)["ncu_command"])[1:])

    def test_names_stay_text(self):
        for name in "a'; touch x; '", "$(touch x)`touch x`", "a\nb\\", "regex:.*", "-o x":
            for cells in row(name), row("f", symbol=name):
                *_, flag, pattern, program = self.arguments(self.table([cells]))
                self.assertEqual((flag, pattern[:6], program), ("-k", "regex:", "PROGRAM"))
                self.assertRegex(name, re.compile(pattern[6:], re.S))
        self.assertFalse((self.folder / "x").exists())

    def test_a_file_can_not_supply_another_command(self):
        (line,) = csv.DictReader(io.StringIO(self.table([row("f")] * 2, "--format=csv")))
        sound = line["ncu_command"]
        self.assertEqual(self.line([line])["ncu_command"], sound)
        for command in "touch x", sound + "; touch x", sound.replace("'f'", "'f';x;''"):
            self.assertIsNone(self.line([{**line, "ncu_command": command}])["ncu_command"])


if __name__ == "__main__":
    harness.main()
