"""Nsight Compute's CSV: the real samples in ncu/, and made-up launches for what they lack."""

import csv
import io
from pathlib import Path

import harness
from cases import Case

SAMPLES = Path(__file__).parent / "ncu"
RANGES = "thread Domain:Push/Pop_Range:PL_Type:PL_Value:CLR_Type:Color:Msg_Type:Msg"
TIME = ("gpu__time_duration.sum", "usecond", "10")
BYTES = ("dram__bytes.sum", "byte", "500")
# 10 SMs for 10,000 cycles, with memory to spare.
GPU = [
    TIME,
    BYTES,
    ("device__attribute_multiprocessor_count", "", "10"),
    ("sm__cycles_elapsed.avg.per_second", "Ghz", "1"),
    ("dram__bytes.sum.peak_sustained", "byte/cycle", "100"),
    ("dram__cycles_elapsed.avg.per_second", "Ghz", "1"),
]


def sample(name):
    return (SAMPLES / name).read_text()


def quoted(*lines):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(lines)
    return text.getvalue()


def long_form(*metrics, ranges="", capability="9.0", pid=41, launch=0, item=""):
    titles = ["ID", "Process ID", RANGES, "Kernel Name", "CC", "Body Item Label"]
    return quoted(
        [*titles, "Metric Name", "Metric Unit", "Metric Value"],
        *([launch, pid, ranges, "k", capability, item, *metric] for metric in metrics),
    )


def without_header(table):
    return table.split("\n", 1)[1]


def instructions(**counts):
    """The nine that every chip has, as 0, and these."""
    counts = {**{t + op: 0 for t in "dfh" for op in ("add", "mul", "fma")}, **counts}
    name = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum".format
    return [(name(op), "inst", count) for op, count in counts.items()]


def tensor(path, count, peak=None):
    name = f"sm__ops_path_tensor_{path}.sum"
    return [(name, "", count), *([(f"{name}.peak_sustained", "", peak)] if peak else [])]


class RealSamples(Case):
    def launches(self, text):
        points = {point["kernel"]: point for point in self.report(text)["rows"]}
        return [points[name] for name in sorted(points)]

    def test_every_form_gives_the_known_work(self):
        for name in ("long.csv", "metrics-long.csv", "raw.csv", "raw-scaled.csv"):
            with self.subTest(name):
                add, double, single = self.launches(sample(name))
                self.assert_near(add["flops_fp32"], 2**24, 1e-4)
                self.assert_near(single["flops_fp32"], 2_097_152_000, 1e-4)
                self.assert_near(double["flops_fp64"], 2_097_152_000, 1e-4)
                self.assertEqual(double["flops"], double["flops_fp64"])
                self.assert_near(add["dram_bytes"], 189.2e6, 0.01)
                self.assert_near(add["time_ns"], 58_000, 0.01)
                self.assertEqual((add["grid"], add["source"]), ("65536x1x1", "replayed"))

    def test_the_roofline_set_has_ceilings_and_is_complete(self):
        for name in ("long.csv", "raw.csv", "raw-scaled.csv"):
            with self.subTest(name):
                add, double, _ = self.launches(sample(name))
                self.assertEqual((add["ceilings"], add["flags"]), ("theoretical", None))
                self.assertEqual((add["bound"], double["bound"]), ("memory", "compute"))
                self.assert_near(add["peak_dram_gb_per_s"], 4808, 0.001)
                for kind, per_clock in ("fp32", 256), ("tensor_fp64", 256), ("tensor_bf16", 4096):
                    peak = add[f"peak_{kind}_gflops_per_s"]
                    self.assert_near(peak, 132 * per_clock * add["sm_clock_mhz"] / 1000, 0.001)

    def test_what_was_not_collected_is_unknown_and_named(self):
        add = self.launches(sample("metrics-long.csv"))[0]
        self.assertEqual((add["flops_tensor_bf16"], add["flags"]), (None, "partial"))
        self.assertEqual(add["l2_bytes"], 304_546_848)
        done = self.roof("report", SAMPLES / "metrics-long.csv")
        self.assertIn("dram__bytes.sum.peak_sustained", done.stderr)
        self.assertIn("no ceilings", done.stdout)

    def test_truncated(self):
        self.assert_refused(sample("raw.csv")[:-300], "run.csv:9:", "truncated")
        self.assert_refused(sample("metrics-long.csv")[:-20], "run.csv:47:", "truncated")

    def test_raw_page_without_its_units(self):
        lines = sample("raw-scaled.csv").splitlines(keepends=True)
        self.assert_refused("".join(lines[:5] + lines[6:]), "run.csv:6:", "units")

    def test_padded_titles(self):
        text = sample("metrics-long.csv")
        self.assertEqual(
            self.report(text.replace("Kernel Name", " kernel name ")), self.report(text)
        )

    def test_padded_metric_names(self):
        text = sample("raw.csv")
        padded = text.replace('"gpu__time_duration.sum"', '" gpu__time_duration.sum "')
        self.assertEqual(self.report(padded), self.report(text))

    def test_messages_between_rows(self):
        text = sample("metrics-long.csv")
        self.assertEqual(self.report(text + '==PROF== Report: "a", b\n'), self.report(text))


class AmongOtherText(Case):
    TABLE = long_form(TIME, BYTES)

    def assert_launches(self, text, count):
        totals = self.report(text)["totals"]
        self.assertEqual(
            (totals["launches"], totals["total_time_ns"], totals["dram_bytes"]),
            (count, count * 10_000, count * 500),
        )

    def test_the_programs_output_changes_nothing(self):
        outputs = [
            "Kernel | Grid | Time (ms)\nslow | 64 | 2.5\n",
            "==PROF== Connected to process 41 (./a)\nkernel,time_ns\nf,1\n",
            'a 5" disk, "open\n',
            "1,2,3\n41\n10%\r20%\r\n",
            "No line ending",
        ]
        for name in "metrics-long.csv", "raw.csv":
            table = sample(name)[sample(name).index('"ID"') :]
            expected = self.report(table)
            for output in outputs:
                with self.subTest(name, output=output):
                    self.assertEqual(self.report(output + table + output), expected)

    def test_the_text_and_tables_of_nvlink_and_numa(self):
        other = "    No NVLink connections.\n\n" + quoted(
            ["GPU ID", "GPU Name"], [0, "A"], [1, "B"]
        )
        self.assert_launches(long_form(TIME) + other + without_header(long_form(BYTES)), 1)

    def test_joined_tables_add_up(self):
        later = without_header(long_form(TIME, BYTES, launch=1))
        self.assert_launches(self.TABLE * 3, 3)
        self.assert_launches(self.TABLE + long_form(BYTES, TIME), 2)
        self.assert_launches(self.TABLE + without_header(self.TABLE), 2)
        self.assert_launches((self.TABLE + later) * 2, 4)
        self.assert_launches(self.TABLE + later + without_header(self.TABLE) + later, 4)

    def test_each_table_has_its_own_form_and_units(self):
        names = "raw.csv", "raw-scaled.csv", "metrics-long.csv"
        alone = [self.report(sample(name))["totals"] for name in names]
        joined = self.report("".join(map(sample, names)))["totals"]
        for key in "launches", "total_time_ns", "flops", "dram_bytes":
            self.assertEqual(joined[key], sum(totals[key] for totals in alone))

    def test_ranks_that_write_at_once_under_a_launchers_labels(self):
        ranks = [long_form(TIME, BYTES, pid=pid).splitlines(keepends=True) for pid in (41, 42)]
        lines = [f"{rank}: {line}" for pair in zip(*ranks) for rank, line in enumerate(pair)]
        self.assert_launches("".join(lines), 2)

    def test_a_damaged_row_is_not_taken_for_other_text(self):
        for damaged, cause in [
            ('"0","41","","k"\n', "truncated"),
            ('"0","42","","k"', "truncated"),
            (without_header(long_form(TIME)).replace('"k"', '""'), "no kernel name"),
            (without_header(long_form(TIME, launch="")), "no ID"),
        ]:
            with self.subTest(damaged):
                self.assert_refused(self.TABLE + "Done\n" + damaged, "run.csv:5:", cause)


class MadeUpLaunches(Case):
    def launch(self, *metrics, **options):
        return self.report(long_form(*metrics, **options))["rows"][0]

    def assert_standing(self, point, percent, flags=None):
        self.assert_near(point["roof_percent"], percent)
        self.assertEqual((point["bound"], point["flags"]), ("compute", flags))

    def test_turings_path_for_three_types_is_fp16(self):
        work = tensor("src_fp16_bf16_tf32_dst_fp32", 81_920_000, 10_240)
        idle = tensor("src_fp16_dst_fp16", 0, 10_240) + tensor("src_int8", 0, 20_480)
        point = self.launch(*GPU, *instructions(), *work, *idle, capability="7.5")
        self.assertEqual(point["flops_tensor_fp16"], 81_920_000)
        self.assert_standing(point, 80)

    def test_blackwells_paths_for_mixed_types_are_fp8(self):
        for source in "fp4_fp6_fp8", "fp4_fp6", "fp8":
            work = tensor(f"op_utcqmma_src_{source}_dst_fp32_sparsity_off", 1_310_720_000, 163_840)
            point = self.launch(*GPU, *work, capability="10.0")
            self.assertEqual(point["flops_tensor_fp8"], 1_310_720_000)
            self.assert_standing(point, 80, "partial")
        item = "DRAM Achieved Value (Op:utcqmma Src:fp4,fp6,fp8 Dst:fp32 Sparsity:off)"
        point = self.launch(*GPU, ("Tensor Operations Per Cycle", "", "3"), item=item)
        self.assertEqual(point["flops_tensor_fp8"], 30_000)

    def test_packed_fp32_in_each_spelling(self):
        for metric in [
            ("smsp__sass_thread_inst_executed_op_ffma2_pred_on.sum.per_cycle_elapsed", "", "512"),
            ("Predicated-On FFMA2 Thread Instructions Executed Per Cycle", "inst/cycle", "512"),
            ("Predicated-On FADD2 Operations Per Cycle", "inst", "2,048"),
            ("derived__smsp__sass_thread_inst_executed_op_ffma2_pred_on_x4", "thread", "2048"),
            ("Any label (sm__sass_thread_inst_executed_op_fmul2_pred_on.sum)", "Kinst", "10240"),
        ]:
            with self.subTest(metric[0]):
                point = self.launch(*GPU, metric, capability="10.0")
                self.assert_standing(point, 80, "partial guessed-roof")

    def test_work_that_may_be_missing_is_flagged(self):
        types = "fp64", "tf32", "fp16", "bf16", "fp8", "fp4", "int8"
        idle = [*GPU, *(metric for name in types for metric in tensor(f"src_{name}", 0))]
        for capability, metrics, flags in [
            ("10.0", instructions(), "partial"),
            ("10.0", instructions(fadd2=0, fmul2=0, ffma2=0), None),
            ("8.0", instructions() + tensor("src_int4", 0), None),
            ("8.0", instructions() + tensor("src_int4", 9), "partial"),
        ]:
            self.assertEqual(self.launch(*idle, *metrics, capability=capability)["flags"], flags)

    def test_sparse_work_has_twice_the_ceiling(self):
        dense = tensor("src_bf16_dst_fp32_sparsity_off", 4_000_000, 1000)
        sparse = tensor("src_bf16_dst_fp32_sparsity_on", 8_000_000, 2000)
        self.assert_standing(self.launch(*GPU, *dense, *sparse, capability="8.0"), 80, "partial")

    def test_each_type_of_sum_has_its_own_ceiling(self):
        for slow, fast, peaks in (4, 0, True), (0, 8, True), (2, 4, True), (2, 4, False):
            metrics = [
                ("device__attribute_display_name", "", "NVIDIA GeForce RTX 2080"),
                *tensor("src_fp16", (slow + fast) * 10_240_000, peaks and 10240),
                *tensor("src_fp16_dst_fp32", slow * 10_240_000, peaks and 5120),
                *tensor("src_fp16_dst_fp16", fast * 10_240_000, peaks and 10240),
            ]
            with self.subTest(slow=slow, fast=fast, peaks=peaks):
                self.assert_standing(self.launch(*GPU, *metrics, capability="7.5"), 80, "partial")

    def test_a_slower_instruction_is_not_a_slower_sum(self):
        paths = tensor("op_hgmma_src_fp16", 8_000_000, 2000)
        paths += tensor("op_hmma_src_fp16_dst_fp32", 0, 1000)
        self.assert_standing(self.launch(*GPU, *paths), 80, "partial")

    def test_only_a_ceiling_from_a_similar_product_is_a_guess(self):
        for name, peak, guessed in ("NVIDIA X1", None, 1), ("NVIDIA X1", 9, 0), ("H200", None, 0):
            named = ("device__attribute_display_name", "", name)
            point = self.launch(*GPU, named, *tensor("src_bf16", 1000, peak))
            self.assertEqual(point["flags"].count("guessed-roof"), guessed, name)

    def test_older_units_and_rates(self):
        point = self.launch(
            ("Duration", "msecond", "2"),
            ("SM Frequency", "cycle/nsecond", "1.5"),
            ("Memory Throughput", "Gbyte/second", "400"),
            ("Memory Throughput", "%", "77"),
            ("DRAM Throughput", "%", "50"),
            ("Predicated-On FFMA Operations Per Cycle", "inst", "200"),
        )
        self.assertEqual((point["time_ns"], point["dram_bytes"]), (2e6, 8e8))
        self.assertEqual((point["flops_fp32"], point["peak_dram_gb_per_s"]), (6e8, 800))

    def test_half_precision_is_packed(self):
        name = "sm__sass_thread_inst_executed_op_h{}_pred_on.sum".format
        point = self.launch(TIME, (name("add"), "inst", "1"), (name("fma"), "inst", "10"))
        self.assertEqual(point["flops_fp16"], 42)

    def test_tensor_work_is_counted_once(self):
        name = "sm__ops_path_tensor_{}.sum".format
        parts = [
            (name("op_hgmma_src_bf16_dst_fp32_sparsity_off"), "", "700"),
            (name("op_hmma_src_bf16_dst_fp32_sparsity_off"), "", "300"),
        ]
        whole = (name("src_bf16_dst_fp32"), "", "1,000")
        for metrics in parts, [whole], [whole, *parts, *parts]:
            self.assertEqual(self.launch(TIME, *metrics)["flops_tensor_bf16"], 1000)

    def test_paths_that_are_split_differently_add_up(self):
        paths = tensor("op_hgmma_src_fp16", 700) + tensor("op_hmma_src_fp16_dst_fp32", 300)
        self.assertEqual(self.launch(TIME, *paths)["flops_tensor_fp16"], 1000)

    def test_nanoseconds_and_bytes_are_whole_in_any_locale(self):
        for mark in ".", ",", "'", "\u202f":
            time, traffic = ("Duration", "ns", f"213{mark}504"), (*BYTES[:2], f"8{mark}192")
            point = self.launch(time, traffic)
            self.assertEqual((point["time_ns"], point["dram_bytes"]), (213_504, 8192))
        self.assertEqual(self.launch(("Duration", "ns", "12,13,504"))["time_ns"], 1_213_504)
        self.assertEqual(self.launch(("Duration", "us", "213.504"))["time_ns"], 213_504)

    def test_decimal_commas(self):
        point = self.launch(("dram__bytes.sum", "byte", "1.234"), ("Duration", "us", "10,5"))
        self.assertEqual((point["dram_bytes"], point["time_ns"]), (1234, 10500))

    def test_ranges(self):
        fields = ":none" * 6
        ranges = f'77  "<default domain>:step{fields}"  "<default domain>:aten::mm{fields}" '
        self.assertEqual(self.launch(TIME, ranges=ranges)["nvtx"], "step/aten::mm")

    def test_times_alone_say_what_to_collect(self):
        done = self.roof("report", self.save(long_form(TIME)))
        self.assertIn("smsp__sass_thread_inst_executed_op_", done.stderr)

    def test_refusals(self):
        self.assert_refused(long_form(("Duration", "week", "1")), "run.csv:2:", "week")
        self.assert_refused(long_form(("Duration", "", "1")), "run.csv:2:", "unit")
        self.assert_refused("Kernel Name,Metric Name,Average\n", "run.csv:1:", "--print-summary")


if __name__ == "__main__":
    harness.main()
