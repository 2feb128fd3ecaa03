"""The steady state: which launches make the repeating step, and how long it takes."""

import random
import sys

import harness
from simulation import ADDING, WITH_TWINS, Case, N

TRACES = harness.SOURCE / "tests" / "traces"
sys.path.append(str(TRACES))
import traces  # noqa: E402


def launches(names):
    return "; ".join(f"launch {name}" for name in names.split())


def loop(count, *body):
    return "; ".join([f"repeat {count}", *body, "end"])


def wait(milliseconds):
    return f"sync; skip {milliseconds / 1000}"


OPTIMIZER = "multi_tensor_apply_kernel"
NAMES = f"init add embed norm gemm gelu head loss dhead dgemm dgelu dnorm log argmax {OPTIMIZER}"
KERNELS = "; ".join(f"kernel {name} {ADDING}" for name in NAMES.split())
KERNEL_MS = 0.04
START = loop(30, "launch init")
FORWARD = "; ".join(
    ["launch embed", loop(6, launches("norm gemm gelu add")), launches("norm head loss")]
)
PASS = "; ".join([FORWARD, "launch dhead", loop(6, launches("dgelu dgemm dnorm add"))])
STEP = f"{PASS}; {loop(3, f'launch {OPTIMIZER}')}"
FORWARD_MS, PASS_MS, STEP_MS = 28 * KERNEL_MS, 53 * KERNEL_MS, 56 * KERNEL_MS


class Steps(Case):
    def rows(self, *script, **options):
        return self.simulate([KERNELS, *script], SIM_TIME="modelled", **WITH_TWINS, **options).rows

    def assert_steps(self, rows, steps, milliseconds, **launches_in_step):
        """The first step and the unfinished last one are not in the steady state."""
        self.assertEqual({row["run_steps"] for row in rows}, {steps})
        self.assertAlmostEqual(rows[0]["run_step_ns"] / 1e6 / milliseconds, 1, delta=0.03)
        for kernel, count in launches_in_step.items():
            found = sum(row["steady_launches"] for row in rows if row["kernel"] == kernel)
            self.assertEqual(found, count * steps, kernel)

    def assert_no_steps(self, rows):
        for row in rows:
            self.assert_cells(row, steady_launches="", run_steps="", run_step_ns="")

    def test_training(self):
        rows = self.rows(START, loop(60, STEP, wait(20)))
        self.assert_steps(rows, 58, 20 + STEP_MS, init=0, gemm=6, head=1)

    def test_a_pass_of_inference_is_the_step_and_not_a_layer(self):
        self.assert_steps(self.rows(loop(60, FORWARD, wait(20))), 58, 20 + FORWARD_MS, gemm=6)

    def test_an_optimizer_ends_the_step_of_several_passes(self):
        rows = self.rows(loop(30, loop(3, PASS, wait(10)), STEP, wait(10)))
        self.assert_steps(rows, 28, 40 + 3 * PASS_MS + STEP_MS, head=4)

    def test_logging_does_not(self):
        rows = self.rows(loop(12, loop(5, PASS, wait(20)), "launch log"))
        self.assert_steps(rows, 58, 20 + PASS_MS, head=1)

    def test_evaluations_are_left_out(self):
        evaluation = loop(8, FORWARD, "launch argmax", wait(3))
        rows = self.rows(loop(5, loop(20, STEP, wait(20)), evaluation))
        self.assert_steps(rows, 99, 20 + STEP_MS, argmax=0, head=1)

    def test_autotuning_is_left_out(self):
        tuning = [loop(300, launches(f"init {name}")) for name in ("gemm", "gelu", "norm")]
        rows = self.rows(*tuning, loop(60, STEP, wait(20)))
        self.assert_steps(rows, 58, 20 + STEP_MS, init=0, gemm=6)

    def test_the_longest_loop_holds_when_the_log_has_been_emptied(self):
        tuning = loop(70000, launches("init gemm"))
        evaluation = loop(4500, FORWARD, "launch argmax")
        rows = self.rows(tuning, loop(7000, STEP), evaluation)
        self.assertAlmostEqual(rows[0]["run_steps"], 7000, delta=2)
        self.assert_steps(rows, rows[0]["run_steps"], STEP_MS, init=0, argmax=0, gemm=6)

    def test_a_wait_in_every_fourth_step_counts_and_a_single_one_does_not(self):
        steps = loop(25, loop(4, STEP, wait(10)), wait(40))
        rows = self.rows(steps, loop(10, steps.replace("repeat 25", "repeat 1")), wait(9000), steps)
        self.assert_steps(rows, 238, 20 + STEP_MS)

    def test_a_host_that_runs_ahead(self):
        self.assert_steps(self.rows(loop(60, STEP), "sync", ROOF_MODE="time"), 58, STEP_MS)

    def test_graphs(self):
        graph = f"new-graph; {STEP.replace('launch', 'node')}; instantiate"
        rows = self.rows(START, graph, loop(60, "launch-graph", wait(20)))
        self.assert_steps(rows, 58, 20 + STEP_MS, init=0, gemm=6)

    def test_steps_that_counting_slowed_give_no_time(self):
        rows = self.rows(loop(6, STEP, wait(20)), ROOF_MODE="every")
        self.assert_cells(rows[0], run_steps=4, run_step_ns="")

    def test_a_wait_that_may_be_roofs_own_needs_a_longer_run(self):
        """Origins are learnt over the first 1,000 launches, and the counters stay open for more."""
        for options in {"ROOF_SOURCE": "software"}, {"ROOF_ORIGINS": "off"}:
            with self.subTest(**options):
                rows = self.rows(loop(18, STEP, wait(1)), **options)
                self.assert_cells(rows[0], run_steps=16, run_step_ns="")

    def test_steps_after_the_learning_give_the_time(self):
        slowed, later = loop(22, STEP, wait(1.5)), loop(6, STEP, wait(1))
        self.assert_steps(self.rows(slowed, later, ROOF_SOURCE="software"), 26, 1 + STEP_MS)

    def test_programs_without_a_step(self):
        chance = random.Random(1)
        programs = {
            "one pass": PASS,
            "benchmarks": [loop(100, f"launch {name}") for name in ("gemm", "gelu", "norm")],
            "a sweep": [loop(50, f"launch gemm n={size * N}") for size in (1, 3, 9)],
            "no order": launches(" ".join(chance.choices(NAMES.split(), k=1500))),
        }
        for title, script in programs.items():
            with self.subTest(title):
                self.assert_no_steps(self.rows(*([script] if isinstance(script, str) else script)))

    def test_a_filter_hides_a_part_of_the_step(self):
        self.assert_no_steps(self.rows(loop(60, STEP, wait(20)), ROOF_EXCLUDE="gemm"))

    def test_real_programs(self):
        path = self.new_folder() / "script"
        for name, steps in {"gpt2": 100, "resnet": 100, "decoding": 1000, "serving": 3000}.items():
            with self.subTest(name):
                with open(path, "w") as file:
                    traces.write_script(TRACES / f"{name}.json.xz", file)
                self.assertEqual(self.rows(("run", str(path)))[0]["run_steps"], steps - 2)


if __name__ == "__main__":
    harness.main()
