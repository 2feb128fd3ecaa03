"""roof.read and its result, against what the command says of the same files."""

import importlib.util
import json
import os
import pickle
import shutil
import subprocess
import sys
import unittest
import warnings
from unittest import mock
from xml.etree import ElementTree

import harness
import roof

RECORDED = harness.SOURCE / "examples/recorded/gpt2-h100.csv"
HEADER = "kernel,nvtx,launches,time_ns,flops,dram_bytes,peak_gflops_per_s,peak_dram_gb_per_s,device"
SAXPY = "saxpy,step/a,100,40000,2e7,1.2e8,60000,4000,A"
TIMED = "timed,step/b,10,9000,,,,,A"

needs_pandas = unittest.skipUnless(importlib.util.find_spec("pandas"), "it needs pandas")


def command(*words):
    done = subprocess.run([harness.BUILD / "roof", *words], capture_output=True, check=True)
    return done.stdout.decode()


def texts_of(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = harness.scratch_folder(self)

    def write(self, *rows, name="roofline.csv"):
        (self.folder / name).write_text("\n".join([HEADER, *rows, ""]), encoding="utf-8")
        return self.folder / name

    def read(self, *rows):
        return roof.read(self.write(*rows))


class Reading(Case):
    def test_the_rows_are_the_commands(self):
        for path in RECORDED, harness.SOURCE / "tests/report/ncu/raw.csv":
            expected = json.loads(command("report", "--by=row", "--format=json", path))["rows"]
            self.assertEqual(roof.read(str(path)).report(by="row").rows, expected)

    def test_several_files_are_one_run(self):
        run = roof.read(self.write(SAXPY, name="0.csv"), self.write(SAXPY, TIMED, name="1.csv"))
        launches = {row["kernel"]: row["launches"] for row in run.report().rows}
        self.assertEqual(launches, {"saxpy": 200, "timed": 10})

    def test_a_further_metric_keeps_its_column(self):
        path = self.folder / "metrics.csv"
        path.write_text(f"{HEADER},sm__ctas_launched.sum\n{SAXPY},1024\n")
        (row,) = roof.read(path).report(by="row").rows
        self.assertEqual(row["sm__ctas_launched.sum"], 1024)

    def test_a_result_outlasts_its_file(self):
        run = self.read(SAXPY, TIMED)
        (self.folder / "roofline.csv").unlink()
        pickle.loads(pickle.dumps(run)).save(self.folder / "kept.csv")
        self.assertEqual(roof.read(self.folder / "kept.csv").report().rows, run.report().rows)
        self.assertEqual(run.report().totals["launches"], 110)

    def test_a_files_name_is_never_a_flag_or_a_command(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        for name in "--help", "a b;$(c)'\n.csv", os.fsdecode(b"\xff.csv"):
            self.write(SAXPY, name=name)
            self.assertEqual(roof.read(name).report().totals["launches"], 100)

    def test_a_bad_file_is_named_with_its_cause(self):
        with self.assertRaisesRegex(roof.Error, "absent.csv: No such file"):
            roof.read(self.folder / "absent.csv")
        with self.assertRaisesRegex(roof.Error, r"roofline.csv\D+3\b.*many"):
            self.read(SAXPY, SAXPY.replace("100", "many"))
        with self.assertRaises(TypeError):
            roof.read(None)

    def test_a_warning_comes_once_and_from_the_callers_line(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            run = self.read(SAXPY, "Total,,1,5,,,,,A")
            self.assertIn("saxpy", str(run))
        self.assertEqual(
            [(w.category, w.filename) for w in caught], [(roof.ResultWarning, __file__)]
        )
        self.assertIn("Total", str(caught[0].message))

    def test_a_package_without_its_command_says_so(self):
        shutil.copytree(harness.SOURCE / "python/roof", self.folder / "a/b/c/roof")
        script = "import roof, sys; sys.prefix = '.'; roof.read('x')"
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=self.folder / "a/b/c", capture_output=True
        )
        self.assertIn(b"the roof command is missing", done.stderr)


class Reports(Case):
    def test_it_prints_as_the_command_does(self):
        path = self.write(SAXPY, TIMED)
        run = roof.read(path)
        self.assertEqual(f"{run}\n", command("report", path))
        self.assertEqual(f"{run.report(by='nvtx')}\n", command("report", "--by=nvtx", path))
        notes = json.loads(command("report", "--format=json", path))["notes"]
        self.assertEqual(run.report().notes, notes)

    def test_options(self):
        run = self.read(SAXPY, TIMED)
        for options, names in [
            ({"by": "nvtx", "depth": 1}, ["step"]),
            ({"kernels": "^t"}, ["timed"]),
            ({"exclude": "^t"}, ["saxpy"]),
            ({"nvtx": "b$"}, ["timed"]),
            ({"top": 1}, ["saxpy"]),
            ({"kernels": "--help"}, []),
        ]:
            self.assertEqual([row["kernel"] for row in run.report(**options).rows], names, options)

    def test_choosing_by_origin(self):
        run = roof.read(RECORDED)
        (line,) = run.report(by="module", where="lm_head").rows
        (change,) = run.diff(run, by="module", where="lm_head").rows
        self.assertEqual((line["module"], change["name"]), ("lm_head", "lm_head"))
        expected = command("plot", "--format=svg", "--where=lm_head", RECORDED)
        self.assertEqual(run.chart(where="lm_head").svg, expected)

    def test_the_whole_run(self):
        run, path = roof.read(RECORDED), self.folder / "saved.csv"
        run.save(path)
        for name, ask in ("report", run.report), ("plot", run.chart):
            self.assertEqual(f"{ask(whole_run=True)}\n", command(name, "--whole-run", path))
            self.assertNotEqual(str(ask(whole_run=True)), str(ask()))

    def test_a_bad_option_fails_at_once(self):
        run = self.read(SAXPY)
        for ask in run.report, run.chart, lambda **options: run.diff(run, **options):
            with self.assertRaisesRegex(roof.Error, "--by"):
                ask(by="colour")

    def test_what_was_not_measured_is_none(self):
        (row,) = self.read(TIMED).report().rows
        self.assertEqual((row["time_ns"], row["flops"], row["intensity"]), (9000, None, None))

    def test_diff(self):
        old, new = self.read(SAXPY), self.read(SAXPY.replace("40000", "60000"))
        (row,) = new.diff(old).rows
        self.assertEqual((row["verdict"], row["time_percent"]), ("slower", 50))
        self.assertIn("slower", str(new.diff(old, fail_above=10)))
        failed = [new.diff(old, fail_above=limit).failed for limit in (None, 0, 10, 60)]
        self.assertEqual(failed, [False, True, True, False])
        self.assertFalse(old.diff(new, fail_above=10).failed)
        with self.assertRaisesRegex(TypeError, r"roof\.read"):
            new.diff("old.csv")

    def test_a_diff_warns_of_another_gpu(self):
        with self.assertWarnsRegex(roof.ResultWarning, "GPU") as caught:
            self.read(SAXPY).diff(self.read(SAXPY.replace(",A", ",B")))
        self.assertEqual(caught.filename, __file__)


class Frames(Case):
    @needs_pandas
    def test_it_has_the_files_values(self):
        import pandas

        frame, file = roof.read(RECORDED).dataframe(), pandas.read_csv(RECORDED)
        self.assertEqual(len(frame), len(file))
        self.assertLessEqual(set(file.columns), set(frame.columns))
        for name in "launches", "time_ns", "flops", "dram_bytes":
            ours, theirs = (sorted(table[name][table[name] > 0]) for table in (frame, file))
            self.assertEqual(ours, theirs, name)

    @needs_pandas
    def test_what_was_not_measured_is_nan(self):
        frame = self.read(SAXPY, TIMED.replace("timed", "nan")).dataframe().set_index("kernel")
        self.assertEqual(frame.flops.isna().to_dict(), {"saxpy": False, "nan": True})
        self.assertEqual((frame.l2_bytes.dtype, frame.l2_bytes.count()), (float, 0))

    @needs_pandas
    def test_other_tables(self):
        run = roof.read(RECORDED)
        self.assertTrue(run.dataframe(by="kernel").kernel.is_unique)
        self.assertEqual(list(run.report().dataframe("processes").pid), [838])
        self.assertEqual(set(run.diff(run).dataframe().verdict), {"same"})
        with self.assertRaisesRegex(ValueError, "only rows$"):
            run.diff(run).dataframe("useful")

    def test_without_pandas(self):
        with mock.patch.dict(sys.modules, pandas=None):
            run = self.read(SAXPY)
            self.assertEqual(len(run.report().rows), 1)
            with self.assertRaisesRegex(ImportError, "pip install pandas"):
                run.dataframe()


class Charts(Case):
    def test_it_is_the_commands(self):
        run = roof.read(RECORDED)
        self.assertEqual(run.chart().svg, command("plot", "--format=svg", RECORDED))
        flags = ["--by=kernel", "--levels=all", "--labels=3", "--exclude=nvjet", "--format=svg"]
        chart = run.chart(by="kernel", levels="all", labels=3, exclude="nvjet")
        self.assertEqual(chart.svg, command("plot", *flags, RECORDED))
        self.assertEqual(f"{run.chart()}\n", command("plot", RECORDED))

    def test_arrows_from_an_older_run(self):
        old = self.write(SAXPY.replace("40000", "90000"), name="old.csv")
        new = self.write(SAXPY)
        expected = command("plot", "--format=svg", "--old", old, new)
        self.assertEqual(roof.read(new).chart(old=roof.read(old)).svg, expected)

    def test_text_stays_text(self):
        text = "--<script>$(x)&ü"
        svg = self.read(SAXPY.replace("saxpy", "<b>&x")).chart(title=text).svg
        self.assertLessEqual({text, "<b>&x"}, set(texts_of(svg)))

    def test_saving(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        chart = self.read(SAXPY).chart()
        chart.save("-.svg")
        self.assertEqual((self.folder / "-.svg").read_text(encoding="utf-8"), chart.svg)
        chart.save(self.folder / "page.html")
        self.assertRegex(
            (self.folder / "page.html").read_text(encoding="utf-8"), "(?is)<html.*saxpy"
        )
        with self.assertRaisesRegex(roof.Error, "No such file"):
            chart.save("absent/chart.svg")


if __name__ == "__main__":
    harness.main()
