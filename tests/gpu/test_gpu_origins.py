"""Operators, modules and lines in real programs, against PyTorch's profiler and FLOP counter."""

import collections
import json

import harness
from support import BUILD, EXAMPLES, SOURCE, GpuTest, Run, counts, needs, run_python

FRAMEWORKS = SOURCE / "tests" / "gpu" / "frameworks"
STEPS, PROFILED_STEPS = 40, 8


def line_of(path, comment):
    return harness.line_ending(path.name, path.read_text(), comment)


def sums(rows, key, value):
    found = collections.Counter()
    for row in rows:
        found[key(row)] += value([row])
    return found


def operator_and_shapes(row):
    return f"{row['operator']} " + "x".join(s for s in row["shapes"].split("x") if s != "[]")


class Training:
    @classmethod
    def setUpClass(cls):
        script = EXAMPLES / cls.example
        cls.job = run_python(script.stem, script, STEPS, ROOF_VERBOSE=1)
        references = FRAMEWORKS / "torch_references.py"
        bare = run_python("references", references, script, PROFILED_STEPS, preload=None)
        cls.reference = json.loads(bare.stdout.splitlines()[-1])

    def test_nearly_all_time_has_an_operator_and_a_line(self):
        known = [row for row in self.job.rows if row["operator"] and row["line"]]
        share = counts.percent(counts.gpu_time(known), counts.gpu_time(self.job.rows))
        self.check_figure(share >= 95, f"with both: {share:.2f} %, target 95 %", self.job)

    def test_learning_ends(self):
        last = self.job.messages("learning origins|origins are no longer")[-1]
        self.check_figure("repeats itself" in last, last, self.job)

    def test_time_by_operator_and_shapes(self):
        ours = sums(self.job.rows, operator_and_shapes, counts.gpu_time)
        theirs = self.reference["ns"]
        heavy = [name for name, time in theirs.items() if time > 0.01 * sum(theirs.values())]
        self.assertGreater(len(heavy), 5)
        for name in heavy:
            with self.subTest(name):
                self.check_close(
                    name, ours[name] / STEPS, theirs[name] / PROFILED_STEPS, 5, self.job
                )

    def test_flops_of_products_by_module(self):
        """A kernel pads its tiles, which adds most to the narrow matrices of LoRA and of a head."""
        rows = [row for row in self.job.rows if row["operator"] in ("aten::mm", "aten::addmm")]
        in_all = counts.total(rows, "flops") / STEPS
        self.check_close("FLOPs of a step", in_all, self.reference["flops"]["all"], 3, self.job)
        rows = [row for row in rows if row["phase"] == "forward"]
        ours = sums(rows, lambda row: row["module"], lambda one: counts.total(one, "flops"))
        theirs = self.reference["flops"]["forward"]
        leaves = [name for name in theirs if not any(o.startswith(f"{name}.") for o in theirs)]
        heavy = [name for name in leaves if theirs[name] > 5e9]
        self.assertGreater(len(heavy), 20)
        ratios = sorted(ours[name] / STEPS / theirs[name] for name in heavy)
        figure = f"{len(heavy)} modules have {ratios[0]:.3f} to {ratios[-1]:.3f} times the FLOPs"
        self.check_figure(ratios[0] > 0.995 and ratios[-1] < 1.1, figure, self.job)


@needs("torch")
class Gpt2(Training, GpuTest):
    example = "gpt2_train.py"


@needs("torch", "timm")
class Vit(Training, GpuTest):
    example = "vit_train.py"


@needs("torch", "transformers", "peft")
class Lora(Training, GpuTest):
    example = "lora_finetune.py"

    def test_the_top_kernel_is_the_heads(self):
        top = self.job.rows[0]
        self.assertEqual((top["module"], top["operator"]), ("base_model.model.lm_head", "aten::mm"))
        self.assertIn("32001", top["shapes"])


class Programs(GpuTest):
    script = FRAMEWORKS / "origin_cases.py"

    def case(self, name):
        run = run_python(name, self.script, name, ROOF_MODE="time")
        self.check_status(run)
        return run

    def launches(self, rows, *columns):
        return sums(rows, lambda row: tuple(row[column] for column in columns), counts.launches)

    def test_cuda_cxx(self):
        source = SOURCE / "tests" / "gpu" / "cases" / "callers.cu"
        run = Run("callers", BUILD / "tests" / "gpu" / "roof-gpu-callers").finish()
        expected = {
            ("solver::relax", line_of(source, "/* relax */")): 6000,
            ("main", line_of(source, "/* main */")): 3000,
        }
        self.assertEqual(self.launches(run.rows, "operator", "line"), expected)

    @needs("torch")
    def test_nodes_of_a_graph(self):
        found = self.launches(self.case("graph").rows, "operator", "module", "phase", "line")
        line = line_of(self.script, "# graph")
        for layer in range(3):
            self.assertEqual(found["aten::gelu", f"{layer}.1", "forward", line], 401)
            self.assertEqual(found["aten::gelu_backward", f"{layer}.1", "backward", line], 401)

    @needs("torch", "triton")
    def test_torch_compile(self):
        run = self.case("compiled")
        self.assertEqual(run.cases["compiled"]["graphs"], "1")
        line = line_of(self.script, "# compiled")
        known = [
            row for row in run.rows if row["operator"] and row["phase"] and row["line"] == line
        ]
        self.assertGreater(counts.gpu_time(known), 0.95 * counts.gpu_time(run.rows))

    @needs("cupy")
    def test_cupy(self):
        found = self.launches(self.case("cupy").rows, "line")
        for mark in ("# cupy first", "# cupy second"):
            self.assertEqual(found[line_of(self.script, mark),], 4000)

    @needs("jax")
    def test_jax(self):
        rows = self.case("jax").rows
        found = self.launches([row for row in rows if "dot_general" in row["operator"]], "operator")
        for layer in range(4):
            self.assertGreaterEqual(found[f"jit(step)/layer{layer}/dot_general",], 400)


if __name__ == "__main__":
    harness.main()
