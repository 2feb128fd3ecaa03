"""The arithmetic of benchmarks/overhead.py, on made-up rows and real output of ncu."""

import math
import sys
import unittest

import harness

sys.path.append(str(harness.SOURCE / "benchmarks"))
import counts  # noqa: E402
import figures  # noqa: E402
import ncu  # noqa: E402
import plan  # noqa: E402
import tables  # noqa: E402
from processes import Outcome  # noqa: E402
from workloads import WORKLOADS  # noqa: E402

GPT2 = next(workload for workload in WORKLOADS if workload.name == "gpt2")


def row(symbol="k", launches=1, time=100, flops=10, read=100, write=0, **cells):
    values = dict.fromkeys(counts.COUNT_COLUMNS, 0)
    values.update(kernel=symbol, symbol=symbol, grid="1x1x1", block="32x1x1", flags="")
    values.update(launches=launches, time_ns=time, total_time_ns=time * launches)
    values.update(flops=flops, flops_fp32=flops, dram_bytes=read + write)
    values.update(dram_read_bytes=read, dram_write_bytes=write)
    return {name: str(value) for name, value in {**values, **cells}.items()}


def sample(name):
    return ncu.read(harness.BUILD / "roof", harness.SOURCE / "tests" / "report" / "ncu" / name)


class Counts(unittest.TestCase):
    def test_a_row_that_was_cut_short_is_refused(self):
        self.assertEqual(counts.parse('a,b\r\n"x,\ny",\r\n'), [{"a": "x,\ny", "b": ""}])
        self.assertRaises(ValueError, counts.parse, "a,b\n1\n")

    def test_totals_and_coverage(self):
        rows = [row(launches=3), row(flops="", time=100)]
        self.assertEqual(counts.total(rows, "flops"), 30)
        self.assertEqual(counts.mean(rows, "flops"), 10)
        self.assertEqual(counts.coverage(rows), 75)
        self.assertTrue(math.isnan(counts.coverage([])))

    def test_error(self):
        self.assertAlmostEqual(counts.error(95, 100), -5)
        self.assertEqual((counts.error(0, 0), counts.error(1, 0)), (0, math.inf))
        self.assertTrue(math.isnan(counts.error(math.nan, 0)))

    def test_time_errors_do_not_cancel(self):
        ours = [row("a", 3, time=110), row("b", time=90)]
        self.assertAlmostEqual(counts.time_error(ours, [row("a", 3), row("b")]), 10)
        self.assertAlmostEqual(counts.time_error([row("a", 3)], [row("a", 3), row("b")]), 25)

    def test_stray_rows(self):
        def stray(rows, reference):
            return [
                (r["symbol"], round(off)) for r, off in counts.stray_rows(rows, reference, 95, 10)
            ]

        reference = [row("a", flops=10), row("a", flops=90), row("light", time=1)]
        right = [row("a", flops=90), row("a", flops=10), row("light", time=1, flops=99)]
        self.assertEqual(stray(right, reference), [])
        self.assertEqual(stray([row("a", flops=50)] * 2, reference), [("a", 400), ("a", 44)])
        self.assertEqual(stray([row("a", 2, flops=50, read=120)], reference), [("a", 20)])
        self.assertEqual(stray([row("a", 2, flops=50, read=120, flags="varies")], reference), [])
        self.assertEqual(counts.stray_rows([row("new")], reference, 95, 10)[0][1], math.inf)


class Ncu(unittest.TestCase):
    def test_both_kinds_of_output_are_read(self):
        for name in ("raw.csv", "metrics-long.csv"):
            launches = sample(name)
            self.assertEqual(counts.launches(launches), 3)
            expected = 2**24 + 2 * 2_097_152_000
            self.assertLess(abs(counts.error(counts.total(launches, "flops"), expected)), 0.01)
        self.assertEqual(sample("README.md"), [])

    def test_it_never_touches_the_clocks(self):
        for way in ncu.WAYS:
            self.assertIn("--clock-control none", " ".join(ncu.command(way, "", 0, 1)))

    def test_start_up_cancels(self):
        self.assertEqual(ncu.seconds_a_launch(14, 21, 4), 0.5)
        self.assertTrue(math.isnan(ncu.seconds_a_launch(3, 21, 4)))
        self.assertTrue(math.isnan(ncu.seconds_a_launch(5, 1, 4)))

    def test_the_real_vector_add_lacks_writes(self):
        (launch,) = [r for r in sample("metrics-long.csv") if r["kernel"].startswith("vector_add")]
        shape = {"grid": "65536x1x1", "block": "256x1x1"}
        true = row(launch["symbol"], flops=2**24, read=2**27, write=2**26, **shape)
        other = row(launch["symbol"], flops=2**25, read=2**27, write=55_000_000, **shape)
        self.assertEqual(ncu.pairs([launch], [other, true]), [(launch, true)])
        self.assertEqual(ncu.differences(launch, true), ["writes"])
        self.assertAlmostEqual(ncu.sample_error([launch], [true], "dram_bytes"), -6.01, 2)

    def test_kinds_of_difference(self):
        ours = row(flops=1000)
        self.assertEqual(ncu.differences(ours, ours), [])
        self.assertEqual(ncu.differences(row(flops=1400, flops_fp16=400), ours), ["half"])
        self.assertEqual(ncu.differences(row(flops=1400, read=150), ours), ["flops", "reads"])
        self.assertEqual(ncu.differences(row(flops=1000, read=50), ours), ["bytes"])

    def test_one_launch_stands_for_its_whole_shape(self):
        reference = [row("a", 2, flops=10), row("a", 3, flops=90), row("b", 5)]
        whole = ncu.spread_over([row("a", flops=10)], reference)
        self.assertEqual((counts.total(whole, "flops"), counts.gpu_time(whole)), (50, 500))


class Figures(unittest.TestCase):
    def results(self):
        results = plan.Results(GPT2)
        run = [row("gemm", 70_000, flops_tensor_bf16=10), row("fill", 5_020), row("init", 30)]
        for variant, seconds, step, rows in (
            ("bare", 5, 30, []),
            ("bare", 6, 30, []),
            ("bare", 50, 30, []),
            ("auto", 9, 31.5, run),
            ("software", 6.75, 30, run),
            ("every", 20, 30, run),
            ("short", 2, 30, []),
            ("roofline-1", 4, 30, [row("gemm")]),
            ("roofline", 10, 30, [row("gemm")] * 13),
            ("per-config", 22, 30, [row("gemm", flops=40)]),
        ):
            results.add(variant, Outcome("", seconds, {"steady_step_ms": step}), rows)
        results.turns = {
            "bare": [0.02, 0.04, 0.03],
            "auto": [0.021, 0.042, 0.06],
            "standby": [0.02, 0.0401, 0.0301],
        }
        return results

    def test_cost_against_one_step_of_ncu(self):
        auto, software, *_ = figures.figures(self.results())
        self.assertEqual(auto[1:], ("1/125 (3.00 s of 375 s)", "at most 1/400", "**missed**"))
        self.assertEqual(software[1:], ("1/500 (0.75 s of 375 s)", "at most 1/400", "met"))

    def test_steps_are_compared_block_by_block(self):
        step = figures.once_counting_is_over(self.results())
        self.assertEqual(step[1:], ("+5.0 % (+5.0 to +100.0)", "at most 3 %", "**missed**"))

    def test_an_idle_state_has_its_own_target(self):
        (step,) = (line for line in figures.figures(self.results()) if "standby" in line[0])
        self.assertEqual(step[1:], ("+0.2 % (+0.0 to +0.3)", "at most 0.5 %", "met"))

    def test_tables(self):
        results = self.results()
        self.assertIn("| bare | 3 | 6.00 (5.00 to 50.00) |", tables.roof_table(results))
        self.assertIn("| 37,525 | extrapolated from 13 launches", tables.ncu_table(results))
        self.assertIn("93.3 % of the GPU time | +273.08 % |", tables.ncu_table(results))
        self.assertIn("| `gemm` | 1x1x1 | 10 / 40 |", tables.kernel_table(results))

    def test_an_empty_kernels_bytes_have_no_error(self):
        results = self.results()
        results.workload = next(workload for workload in WORKLOADS if workload.name == "empty")
        self.assertNotRegex(tables.roof_table(results) + tables.ncu_table(results), r"[+-][\d.]+ %")

    def test_a_kernels_name_stays_in_its_cell(self):
        self.assertEqual(tables.as_code("void at::f<`a`|\nb>"), "`f< a   b>`")

    def test_without_runs_no_target_is_met(self):
        for workload in WORKLOADS:
            results = plan.Results(workload)
            self.assertLessEqual({f.verdict for f in figures.figures(results)}, {"not measured"})
            self.assertEqual(tables.ncu_table(results) + tables.kernel_table(results), "")

    def test_rounds_alternate_and_parts_stand_alone(self):
        def variants(*parts):
            return plan.variants(GPT2, plan.Settings(harness.BUILD, frozenset(parts), rounds=2))

        self.assertEqual(
            variants("cost"), ["bare", "auto", "software", "software", "auto", "bare", "counters"]
        )
        self.assertEqual(variants("accuracy"), ["bare", "auto", "time", "every"])
        self.assertEqual(variants(*plan.PARTS).count("every"), 1)
        self.assertEqual(variants("checks"), [])


if __name__ == "__main__":
    harness.main()
