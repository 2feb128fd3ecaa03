"""Origins in real PyTorch, whose CPU operators launch simulated kernels."""

import importlib.util
import json
import textwrap
import unittest

import harness
from origins_case import PythonCase, launches_by, lessons

MODEL = """
import json, torch, cpu_kernels, device
from torch import nn

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.mlp = nn.ModuleDict({"up": nn.Linear(8, 8), "down": nn.Linear(8, 8, bias=False)})
    def forward(self, x):
        x = self.mlp["up"](x)  # up
        x = x.sin()  # sin
        return self.mlp["down"](x)  # down

class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(*(Block() for _ in range(3)))
        self.head = nn.Linear(8, 33, bias=False)
    def forward(self, x):  # model
        return self.head(self.layers(x))  # head

torch.manual_seed(0)
model = Model()
x = torch.ones(4, 8, requires_grad=True)
"""
LINEAR = [f"layers.{i}.mlp.{name}" for i in range(3) for name in ("up", "down")] + ["head"]


@unittest.skipUnless(importlib.util.find_spec("torch"), "PyTorch is not installed")
class Torch(PythonCase):
    def torch(self, source, **options):
        return self.python(MODEL + textwrap.dedent(source), **options)

    def assert_products(self, rows, steps):
        expected = {(name, "forward"): steps for name in LINEAR}
        expected.update({(name, "backward"): 2 * steps for name in LINEAR})
        self.assertEqual(launches_by(rows, "module", "phase", kernel="gemm"), expected)

    def test_training(self):
        """The first step runs under PyTorch's FLOP counter, and backward() on another thread."""
        run = self.torch(
            """
            from concurrent.futures import ThreadPoolExecutor
            from torch.utils.flop_counter import FlopCounterMode
            with torch.no_grad():
                x.sin()  # start
                torch.ones(1, 2, 1, 2, 1, 3).sin()  # many
            optimizer = torch.optim.SGD(model.parameters(), 1e-3, foreach=False)
            other = ThreadPoolExecutor(1)
            with FlopCounterMode(display=False) as counter:
                Model().to("meta")(x.to("meta").detach().requires_grad_()).sum().backward()
            for step in range(150):
                loss = model(x).sin().sum()  # loss
                other.submit(loss.backward).result()
                x.grad = None
                optimizer.step()  # step
                optimizer.zero_grad()
            counts = counter.get_flop_counts()
            print(json.dumps({name: sum(each.values()) for name, each in counts.items()}))
            """,
            ROOF_MODE="auto",
        )
        rows = run.rows
        self.assertIn("the program repeats itself", run.stderr)
        self.assert_products(rows, 150)
        self.assertEqual(
            launches_by(rows, "operator", "shapes", "phase", "line", module="head"),
            {
                ("aten::mm", "[4,8]x[8,33]", "forward", self.line("head")): 150,
                ("aten::mm", "[33,4]x[4,8]", "backward", self.line("head")): 150,
                ("aten::mm", "[4,33]x[33,8]", "backward", self.line("head")): 150,
            },
        )
        self.assertEqual(
            launches_by(rows, "operator", "shapes", "line", module=LINEAR[2], phase="forward"),
            {("aten::addmm", "[8]x[4,8]x[8,8]", self.line("up")): 150},
        )
        self.assertEqual(
            launches_by(rows, "module", "shapes", "phase", "line", operator="aten::sin"),
            {
                ("", "[4,8]", "", self.line("start")): 1,
                ("", "[1,2,1,2,1,3]", "", self.line("many")): 1,
                ("", "[4,33]", "forward", self.line("loss")): 150,
                **{(f"layers.{i}", "[4,8]", "forward", self.line("sin")): 150 for i in range(3)},
            },
        )
        self.assertEqual(
            launches_by(rows, "operator", "module", "phase", "line", kernel="add"),
            {("aten::add_", "", "optimizer", self.line("step")): 150 * 10},
        )
        for name in LINEAR:
            flops = sum(row["flops"] * row["launches"] for row in rows if row["module"] == name)
            self.assertEqual(flops, 150 * json.loads(run.stdout)[f"Model.{name}"], name)

    def test_the_programs_own_tools_see_no_change(self):
        source = """
            import os, sys, torch._dynamo
            calls, hooked = [], []
            model.head.register_forward_hook(lambda *_: hooked.append(1))
            sys.setprofile(lambda frame, event, _: calls.append(frame.f_code.co_name))
            model(x)
            sys.setprofile(None)
            with torch.profiler.profile(record_shapes=True) as profile:
                model(x).sum().backward()
            events = [(event.name, event.input_shapes) for event in profile.events()]
            model.head._forward_hooks.clear()
            compiled = torch.compile(model, backend="aot_eager")
            for _ in range(150):
                model.zero_grad()
                x.grad = None
                loss = compiled(x).sum()
                loss.backward()
            if not os.fork():
                os._exit(int(torch.ones(2).cos().sum()))
            counters = torch._dynamo.utils.counters
            print(calls, hooked, events, counters["stats"], counters["frames"], loss, os.wait()[1])
        """
        source = MODEL + textwrap.dedent(source)
        bare = self.start_python(source, LD_PRELOAD=None)
        run = self.python(source)
        self.assertEqual(run.stdout, bare.finish().stdout)
        self.assertEqual(
            launches_by(run.rows, "phase", module="head"), {"forward": 2, "backward": 2}
        )
        found = launches_by(run.rows, "phase", "line", kernel="gemm", module="_orig_mod")
        self.assertAlmostEqual(found["forward", self.line("model")], 150 * 7, delta=7)
        self.assertAlmostEqual(found["backward", self.line("model")], 150 * 14, delta=14)

    def test_arguments_that_differ_during_a_lesson(self):
        """On a GPU, PyTorch's callbacks change the stale bytes in its kernels' arguments."""
        run = self.torch("""
            import ctypes
            is_followed = ctypes.CDLL(torch._C.__file__)._ZN2at18hasGlobalCallbacksEv
            is_followed.restype = ctypes.c_bool
            launch = device.launch
            device.launch = lambda *words: launch(*words, tag=is_followed())
            for _ in range(400):
                model(x)
        """)
        self.assertEqual(lessons(run), 1)
        shapes = launches_by(run.rows, "shapes", module="head")
        self.assertEqual(shapes, {"[4,8]x[8,33]": 400})

    def test_stale_bytes_that_turn_up_anywhere(self):
        """One lesson shows that a kernel has them, for all the places that launch it."""
        run = self.torch("""
            import itertools
            launch, count = device.launch, itertools.count()
            def with_stale_bytes(*words):
                number = next(count)
                launch(*words, tag=number if number > 2000 and number % 1499 == 0 else 0)
            device.launch = with_stale_bytes
            for _ in range(2000):
                model(x)
        """)
        self.assertLessEqual(lessons(run), 1 + len({row["kernel"] for row in run.rows}))
        shapes = launches_by(run.rows, "shapes", module="head")
        self.assertEqual(shapes, {"[4,8]x[8,33]": 2000})

    def test_a_lesson_that_begins_inside_an_operator(self):
        """The operator has many launches, and one of another. A sine's backward pass calls it."""
        for odd_launch in 8 * 1000, 8 * 1001:
            run = self.torch(f"""
                import itertools
                count = itertools.count()
                def cos(a):
                    for _ in range(8):
                        device.launch("part", tag=next(count) == {odd_launch})
                    a.new_ones(1).add_(1)
                    return torch.ops.aten.cos.out(a, out=torch.empty_like(a))
                cpu_kernels.library.impl("cos", cos, "CPU")
                for _ in range(1000):
                    x.grad = None
                    loss = (x.detach().cos() + x.sin()).sum()
                    # As on a GPU's thread, the stack does not show that this is a backward pass.
                    torch.autograd.Variable._execution_engine.run_backward(
                        (loss,), (torch.ones(()),), False, False, (), True, True
                    )
            """)
            self.assertEqual(run.stderr.count("the program repeats itself"), 2)
            self.assertEqual(lessons(run), 2)
            self.assertEqual(
                launches_by(run.rows, "operator", "phase", kernel="part"),
                {("aten::cos", ""): 8000, ("aten::cos", "backward"): 8000},
            )
            self.assertEqual(
                launches_by(run.rows, "phase", kernel="add"), {"": 1000, "backward": 1000}
            )

    def test_a_program_that_changes(self):
        run = self.torch("""
            import functools
            from torch.utils.checkpoint import checkpoint
            def step(work, x):
                model.zero_grad()
                work(x.detach().requires_grad_()).sum().backward()
            def stage(name, steps, work):
                device.region(name)
                for i in range(steps):
                    work(i)
                device.region(None)
            stage("same", 100, lambda i: step(model, x))
            stage("varying", 200, lambda i: step(model, torch.ones(5 + i, 8)))
            again = functools.partial(checkpoint, model.layers[1], use_reentrant=True)
            stage("checkpoint", 5, lambda i: step(again, x))
            device.region("graph")
            replay = device.capture(lambda: step(model, x))
            for _ in range(10):
                replay()
            device.region(None)
            for name in "abcdef":
                other = nn.Sequential()
                other.add_module(name, nn.Linear(8, 8))
                stage("rebuilt", 1, lambda i: other(x))
                del other
        """)

        def at(name):
            return [row for row in run.rows if row["nvtx"] == name]

        self.assert_products(at("same"), 100)
        self.assert_products(at("varying"), 200)
        self.assert_products(at("graph"), 10)
        shapes = launches_by(at("varying"), "shapes", module="head", phase="forward")
        self.assertGreater(shapes.pop(""), 50)
        self.assertEqual(set(shapes.values()), {1})
        self.assertEqual(
            launches_by(at("checkpoint"), "phase", "line", module="layers.1.mlp.up"),
            {("forward", self.line("up")): 5, ("backward", self.line("up")): 15},
        )
        self.assertEqual(launches_by(at("rebuilt"), "module"), dict.fromkeys("abcdef", 1))
        self.assertLessEqual(lessons(run), 4)


if __name__ == "__main__":
    harness.main()
