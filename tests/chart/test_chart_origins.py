"""Points are named by their origins, layers fold, and start-up is set apart."""

import re

import harness
from runs import PlotCase, fine_tune, row

UP = "model.layers.*.mlp.up_proj"


class Origins(PlotCase):
    def labels(self, rows, *arguments, **more):
        text = self.plot(rows, "--labels=all", *arguments, COLUMNS="120", **more)
        return re.findall(r"^\w +[\d.]+% .*? (?:tensor bf16|fp32) +(.*)$", text, re.M)

    def test_layers_fold_and_phases_tell_points_apart(self):
        names = [f"{module} aten::mm" for module in ("lm_head", UP)]
        wanted = [f"{name} [{phase}]" for name in names for phase in ("forward", "backward")]
        self.assertCountEqual(self.labels(fine_tune()), wanted)
        self.assertEqual(len(self.labels(fine_tune(), "--by=row")), 18)

    def test_each_grouping(self):
        wanted = {
            "origin": ["lm_head aten::mm", f"{UP} aten::mm"],
            "module": ["lm_head", UP],
            "operator": ["aten::mm"],
            "line": ["train.py:41"],
        }
        for by, labels in wanted.items():
            self.assertEqual(self.labels(fine_tune(), "--by", by), labels)

    def test_a_wrapper_around_the_whole_model_is_left_out(self):
        modules = ["base.model.head", "base.model.body.fc", "base.model"]
        rows = [row("k", module=name) for name in modules]
        self.assertCountEqual(self.labels(rows), ["head", "body.fc", "base.model"])

    def test_a_sweep_of_one_operator_is_named_by_its_shapes(self):
        rows = [
            row(f"gemm{n}", flops=1e6 * n, operator="aten::mm", shapes=f"[{n},8]x[8,8]")
            for n in (16, 512)
        ]
        self.assertCountEqual(self.labels(rows), [f"aten::mm [{n},8]x[8,8]" for n in (16, 512)])

    def test_an_own_kernel_keeps_its_name_and_is_told_apart_by_its_line(self):
        rows = [row("saxpy", operator="main", line=f"a.cu:{n}") for n in (5, 9)]
        self.assertCountEqual(self.labels(rows), ["saxpy [a.cu:5]", "saxpy [a.cu:9]"])

    def test_start_up_is_listed_unless_it_is_asked_for(self):
        text = self.plot(fine_tune())
        self.assertIn("A step takes 20 ms", text)
        self.assertIn("Outside the steps (1 row, 500 ms): aten::normal_", text)
        for words in (["--whole-run"], ["--where", "normal"]):
            self.assertRegex(self.plot(fine_tune(), *words), r"B/s, \S+% aten::normal_")
        self.assertIn("A step takes 20 ms", self.plot(fine_tune(), "--format=svg"))

    def test_a_module_is_paired_although_its_kernel_changed(self):
        text = self.plot(fine_tune(head_us=1400, head="nvjet_{}"), old=fine_tune())
        self.assertIn("lm_head aten::mm", text)
        self.assertNotIn("Only in the old run", text)


if __name__ == "__main__":
    harness.main()
