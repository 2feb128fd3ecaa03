"""Lines are named by where they come from in the user's code."""

import json

import harness
from cases import Case, row
from models import HEAD, fine_tune, launched

UP = "model.layers.*.mlp.up_proj"


def in_modules(*modules, shapes="[8,8]"):
    return [row("k", module=name, operator="aten::mm", shapes=shapes) for name in modules]


class Origins(Case):
    def names(self, rows, *words):
        return [line["kernel"] for line in self.report(rows, *words)["rows"]]

    def test_the_first_line_names_the_code(self):
        for columns in (80, 100):
            lines = self.roof("report", self.save(fine_tune()), columns=columns).stdout.splitlines()
            self.assertLessEqual(max(map(len, lines)), columns)
            first = next(at for at, line in enumerate(lines) if line.startswith("origin")) + 1
            self.assertRegex(lines[first], r"^lm_head +7.5 ms +10 ms +56% ")
            origin = "  aten::mm [8192,2048]x[2048,32001], forward and backward, train.py:41"
            self.assertEqual(lines[first + 1], origin)
            self.assertRegex(lines[first + 2], "Kernel2<cutlass.*align1")

    def test_programs_get_the_origin_and_the_kernel(self):
        first, second, *_ = self.report(fine_tune())["rows"]
        wanted = {
            "module": "lm_head",
            "operator": "aten::mm",
            "shapes": "[8192,2048]x[2048,32001]",
            "phase": "forward backward",
            "line": "train.py:41",
            "main_kernel": HEAD.format("tn"),
        }
        self.assertEqual({key: first[key] for key in wanted}, wanted)
        self.assertEqual((second["module"], second["modules"], second["launches"]), (UP, 8, 800))
        markdown = self.roof("report", self.save(fine_tune()), "--format=markdown").stdout
        self.assertRegex(markdown, r"\| lm\\_head \|.*forward and backward, train.py:41 \|")

    def test_each_grouping(self):
        wanted = {
            "module": ["lm_head", UP, "model.layers.*", "(no module)", "(optimizer)"],
            "line": [f"train.py:{number}" for number in (41, 42, 44, 20)],
            "operator": [
                f"aten::{name}"
                for name in ["mm", "add", "_log_softmax", "_fused_adamw_", "normal_"]
            ],
        }
        for by, names in wanted.items():
            self.assertEqual(self.names(fine_tune(), "--by", by), names)
        self.assertEqual(
            self.names(fine_tune(), "--by=module", "--depth=1")[:2], ["lm_head", "model"]
        )
        self.assertEqual(len(self.names(fine_tune(), "--by=row")), len(fine_tune()))
        self.assertEqual(self.names([row("f")], "--by=line"), ["(no line)"])

    def test_only_numbers_that_differ_fold(self):
        rows = in_modules("layer1.0.down.0.conv2", "layer1.1.down.0.conv2", "layer2.0.conv")
        self.assertEqual(
            self.names(rows, "--by=module"), ["layer1.*.down.0.conv2", "layer2.0.conv"]
        )

    def test_members_of_a_sequential_fold_only_if_they_do_the_same(self):
        rows = in_modules("0.mlp.0", "1.mlp.0", "2") + in_modules(
            "0.mlp.2", "1.mlp.2", "3", shapes="[4]"
        )
        self.assertCountEqual(self.names(rows, "--by=module"), ["*.mlp.0", "*.mlp.2", "2", "3"])

    def test_layers_are_one_row_in_the_details_unless_they_take_another_time(self):
        rows = in_modules(*(f"h.{n}.fc" for n in range(9)))
        rows[0]["time_ns"] *= 3
        self.assertIn(
            "each of its 2 rows", self.roof("report", self.save(rows), "--details").stdout
        )

    def test_a_long_path_keeps_its_end(self):
        name = "base_model.model.model.layers.7.self_attn.q_proj.lora_A.default"
        text = self.roof("report", self.save(in_modules(name)), columns=80).stdout
        self.assertRegex(text, r"\n~\.\S*q_proj.lora_A.default ")

    def test_many_inputs_are_cut_and_a_bare_number_gains_its_operator(self):
        rows = in_modules("14", shapes="x".join(["[8,12,1024,64]"] * 6))
        text = self.roof("report", self.save(rows)).stdout
        self.assertRegex(text, r"\n14 aten::mm .*\n  aten::mm (\[8,12,1024,64\]x){3}~\n")

    def test_one_layers_rare_flag_is_not_that_of_all(self):
        rows = in_modules("h.0.fc", "h.1.fc")
        rows[0].update(launches=1, flags="twin-time")
        self.assertIsNone(self.report(rows)["rows"][0]["cautions"])

    def test_where(self):
        self.assertEqual(self.names(fine_tune(), "--where=up_proj"), [f"{UP} aten::mm"])
        (line,) = self.report(fine_tune(), "--where=layers.3.mlp", "--by=row", "--top=1")["rows"]
        self.assertEqual(line["module"], "model.layers.3.mlp.up_proj")
        refusal = self.roof("report", self.save(fine_tune()), "--where=(", status=2).stderr
        self.assertIn("--where takes", refusal)

    def test_own_kernels_keep_their_names(self):
        rows = [row(name, operator="solve", line=f"a.cu:{len(name)}") for name in ("dot", "axpy")]
        self.assertEqual(self.names(rows), ["axpy", "dot"])
        self.assertEqual(
            self.names([row("fused", operator="CompiledFunction", phase="forward")]), ["fused"]
        )
        self.assertIn("\n  solve, a.cu:4\n", self.roof("report", self.save(rows)).stdout)

    def test_the_cause_is_that_of_the_part_with_most_to_win(self):
        cells = {
            "cause": "misaligned",
            "registers": 168,
            "shared_bytes": 0,
            "occupancy_percent": 25,
        }
        (line,) = self.report([row("f", **cells), row("f", grid="2x1x1", **cells)])["rows"]
        self.assertEqual({key: line[key] for key in cells}, cells)
        for launches, cause in ((1, "misaligned"), (200, "tail")):
            other = row("f", cause="tail", registers=32, launches=launches)
            (line,) = self.report([row("f", **cells), other])["rows"]
            self.assertEqual((line["cause"], line["registers"]), (cause, None))

    def test_a_report_is_read_back(self):
        for by in ("origin", "module", "operator", "line", "row"):
            with self.subTest(by):
                rows = fine_tune()
                again = self.roof("report", self.save(rows), "--format=csv", "--by", by).stdout
                first, second = self.report(rows, "--by", by), self.report(again, "--by", by)
                self.assertEqual(first["rows"], second["rows"])
                self.assertEqual(first["totals"], second["totals"])
        again = self.roof("report", self.save(fine_tune()), "--format=csv").stdout
        self.assertEqual(*(self.roof("report", self.save(x)).stdout for x in (fine_tune(), again)))

    def verdicts(self, old, new, *words, status=0):
        done = self.diff(old, new, "--format=json", *words, status=status)
        return {line["name"]: line["verdict"] for line in json.loads(done.stdout)["rows"]}

    def test_a_diff_pairs_origins_whose_kernels_and_lines_changed(self):
        verdicts = self.verdicts(
            fine_tune(), fine_tune(head_us=1400, head="nvjet_{}", line="new.py:9")
        )
        self.assertEqual(verdicts.pop("lm_head aten::mm"), "faster")
        self.assertEqual(set(verdicts.values()), {"same"})
        self.assertEqual(
            self.verdicts(fine_tune(), fine_tune(head_us=6000), "--by=module")["lm_head"], "slower"
        )

    def test_a_diff_with_a_run_without_origins_pairs_kernels(self):
        bare = fine_tune(**dict.fromkeys(["module", "operator", "shapes", "phase", "line"], ""))
        self.assertEqual(set(self.verdicts(bare, fine_tune()).values()), {"same"})

    def test_fusing_an_operators_kernels_is_no_regression(self):
        def run(*microseconds):
            norm = {"module": "norm", "operator": "aten::native_layer_norm"}
            return fine_tune() + [launched(f"k{time}", time, **norm) for time in microseconds]

        self.verdicts(run(300, 400), run(500), "--fail-above=5")
        self.verdicts(run(300, 400), run(900), "--fail-above=5", status=1)
        self.verdicts(run(500), run(300, 400), "--fail-above=5", status=1)


if __name__ == "__main__":
    harness.main()
