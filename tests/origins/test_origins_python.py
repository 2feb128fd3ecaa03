"""Lines of Python programs, and how origins are learnt and then followed. Any Python runs this."""

import harness
from origins_case import PythonCase, launches_by, lessons, simulation


class Lines(PythonCase):
    def test_the_line_is_the_innermost_outside_installed_packages(self):
        run = self.python("""
            import functools, device
            def rounds():
                yield device.launch("k")  # generator
            def work(*arguments):
                device.launch("k")  # function
                list(rounds())
                functools.singledispatch(device.launch)("k")  # library
                eval("device.launch('k')")  # text
            work()
            device.launch("k")  # top
        """)
        marks = ["generator", "function", "library", "text", "top"]
        self.assertEqual(launches_by(run.rows, "line"), {self.line(mark): 1 for mark in marks})
        for row in run.rows:
            self.assert_cells(row, operator="", shapes="", module="", phase="", nvtx="")

    def test_a_file_may_have_any_name(self):
        for name in ("café.py", "模型/a, b.py", "🚀.py"):
            run = self.python("import device\ndevice.launch('k')  # here", name=name, PYTHONUTF8=1)
            self.assertEqual(run.row()["line"], self.line("here"))

    def test_threads_have_their_own_lines_beside_one_that_keeps_the_gil_busy(self):
        run = self.python("""
            import sys, threading, device
            sys.setswitchinterval(1e-5)
            device.kernel("k")
            def one():
                for _ in range(1500):
                    device.launch("k")  # one
            def other():
                for _ in range(1000):
                    device.launch("k")  # other
            threads = [threading.Thread(target=work) for work in (one, other)]
            for thread in threads:
                thread.start()
            while any(thread.is_alive() for thread in threads):
                pass
        """)
        expected = {self.line("one"): 1500, self.line("other"): 1000}
        self.assertEqual(launches_by(run.rows, "line"), expected)

    def test_nodes_have_the_lines_of_their_capture(self):
        run = self.python("""
            import device
            device.kernel("k")
            def work():
                device.launch("k")  # first
                device.launch("k")  # second
            replay = device.capture(work)
            for _ in range(30):
                replay()
        """)
        expected = {(self.line("first"), ""): 30, (self.line("second"), ""): 30}
        self.assertEqual(launches_by(run.rows, "line", "nvtx"), expected)

    def test_origins_can_be_turned_off(self):
        run = self.python(
            "import device\ndevice.launch('k')\ndevice.launch('k')", ROOF_ORIGINS="off"
        )
        self.assert_cells(run.row(), line="", launches=2)
        self.assertEqual(lessons(run), 0)


class Learning(PythonCase):
    def test_a_step_is_followed_exactly_after_one_lesson(self):
        run = self.python("""
            import device
            for _ in range(7):
                device.launch("k")  # start
            for step in range(300):
                for _ in range(40):
                    device.launch("k")  # inner
                device.launch("k")  # after
                device.launch("random", tag=977 * step)  # noise
                device.launch("growing", 1000 + 250 * step)  # growing
        """)
        counts = {"start": 7, "inner": 12000, "after": 300, "noise": 300, "growing": 300}
        expected = {self.line(mark): count for mark, count in counts.items()}
        self.assertEqual(launches_by(run.rows, "line"), expected)
        self.assertEqual(lessons(run), 1)
        self.assertIn("the program repeats itself", run.stderr)

    def test_a_new_kernel_begins_a_lesson(self):
        run = self.python("""
            import device
            for _ in range(2000):
                device.launch("k")  # early
            for _ in range(2000):
                device.launch("new")  # new
                device.launch("k")  # late
        """)
        expected = {self.line(mark): 2000 for mark in ("early", "new", "late")}
        self.assertEqual(launches_by(run.rows, "line"), expected)
        self.assertEqual(lessons(run), 2)

    def test_new_arguments_from_another_line_are_noticed(self):
        run = self.python("""
            import device
            for step in range(2000):
                device.launch("k", tag=step % 3)  # loop
            device.launch("k", tag=7)  # last
        """)
        expected = {self.line("loop"): 2000, self.line("last"): 1}
        self.assertEqual(launches_by(run.rows, "line"), expected)

    def test_the_same_launches_from_another_line_get_no_wrong_one(self):
        run = self.python("""
            import device
            for _ in range(2000):
                device.launch("k")  # warm
            for _ in range(2000):
                device.launch("k")  # timed
        """)
        found = launches_by(run.rows, "line")
        self.assertEqual(sum(found.values()), 4000)
        self.assertLess(found.get("", 0), 128)
        self.assertLessEqual(max(found[self.line("warm")], found[self.line("timed")]), 2000)

    def test_without_time_for_a_lesson_launches_have_no_origin(self):
        """The simulated clock is set back, which takes away the time that the run had earned."""
        run = self.python(
            """
            import ctypes, device
            def skip(seconds):
                device.cuda.sim_skip_seconds(ctypes.c_double(seconds))
            for _ in range(2000):
                device.launch("k")  # early
            skip(-1000)
            for _ in range(500):
                device.launch("new")
                device.launch("k")
            skip(1000)
            for _ in range(1000):
                device.launch("k")  # late
        """,
            LD_PRELOAD=f"{simulation.COLLECTOR} libcuda.so.1",
        )
        found = launches_by(run.rows, "kernel", "line")
        self.assertEqual(found["k", self.line("early")], 2000)
        self.assertEqual(found["new", ""], 500)
        self.assertIn(found["k", self.line("late")], range(1000 - 127, 1001))
        self.assertEqual(sum(found.values()), 4000)

    def test_a_later_thread_is_not_taken_for_the_first(self):
        run = self.python("""
            import threading, device
            def work():
                for _ in range(50):
                    device.launch("k")  # later
            for _ in range(2000):
                device.launch("k")  # first
            threading.Thread(target=work).start()
        """)
        expected = {self.line("first"): 2000, self.line("later"): 50}
        self.assertEqual(launches_by(run.rows, "line"), expected)


class Captures(PythonCase):
    """A step has four launches, and each capture begins at another of them."""

    SERVER = """
        import concurrent.futures, itertools, device
        def steps():
            while True:
                yield device.launch("k")  # once
                for _ in range(3):
                    yield device.launch("k")  # thrice
        launches, pool = steps(), concurrent.futures.ThreadPoolExecutor(1)
        def advance(count):
            list(itertools.islice(launches, count))
        device.kernel("k")
        for _ in range(4):
            input("ready\\n")
            {captured}
            input("ready\\n")
            advance(2)
        input("ready\\n")
    """

    def assert_captures(self, captured):
        source = self.SERVER.format(captured=captured)
        server = self.start_python(source, ROOF_STANDBY=1).until_ready()
        for once in (501, 500, 500, 500):
            rows = self.capture_next_part(server).rows
            expected = {self.line("once"): once, self.line("thrice"): 2001 - once}
            self.assertEqual(launches_by(rows, "line", kernel="k"), expected)
            server.resume().until_ready()
        server.resume().finish()

    def test_each_has_its_own_launches_wherever_in_a_step_it_begins(self):
        self.assert_captures("advance(2001)")

    def test_a_thread_may_join_after_the_lesson(self):
        self.assert_captures(
            "[device.launch('other') for _ in range(2000)], pool.submit(advance, 2001).result()"
        )


if __name__ == "__main__":
    harness.main()
