"""Rows from twins, whose DRAM cells hold the footprint, and the flags that reports explain."""

import csv
import io
import json

import harness
from cases import Case, row, timed

MEANING = "distinct bytes touched"
KINDS = [
    "fp64",
    "fp16",
    "tensor_fp64",
    "tensor_tf32",
    "tensor_fp16",
    "tensor_bf16",
    "tensor_fp8",
    "tensor_fp4",
]
ALL_TYPES = {**{f"flops_{kind}": 0 for kind in KINDS}, "ops_tensor_int8": 0}


def twin(kernel, size=500_000_000, flags="footprint", **cells):
    cells.update(dram_bytes=size, footprint_bytes=size, source="instrumented", flags=flags)
    return row(kernel, **ALL_TYPES, **cells)


def words(done):
    return " ".join((done.stdout + done.stderr).split())


class Footprint(Case):
    def test_it_is_merged_written_and_read_back(self):
        run = [twin("k", 1000, launches=1), twin("k", 5000, launches=3), row("counted")]
        text = self.roof("report", self.save(run), "--format=csv").stdout
        lines = {
            line["kernel"]: line["footprint_bytes"] for line in csv.DictReader(io.StringIO(text))
        }
        self.assertEqual(lines, {"k": "4000", "counted": ""})
        again, first = self.report(text), self.report(run)
        self.assertEqual((again["rows"], again["notes"]), (first["rows"], first["notes"]))

    def test_every_format_says_once_what_it_is(self):
        twins, counted = self.save([twin("a"), twin("b")]), self.save([row("a")], "counted.csv")
        formats = "table", "markdown", "csv", "json"
        commands = [("report", form) for form in formats] + [("diff", form) for form in formats]
        for command, form in commands + [("plot", "txt"), ("plot", "svg"), ("plot", "html")]:
            for path, times in (twins, 1), (counted, 0):
                with self.subTest(command=command, form=form, times=times):
                    files = [path] * (2 if command == "diff" else 1)
                    done = self.roof(command, *files, "--format", form)
                    self.assertEqual(words(done).count(MEANING), times)

    def test_a_filter_takes_the_note_with_the_rows(self):
        notes = self.report([twin("a"), row("b")], "--kernels=b")["notes"]
        self.assertNotIn(MEANING, " ".join(notes))

    def test_above_the_memory_roof_the_ceilings_are_not_blamed(self):
        run = [twin("cached", 2e9), row("counted", dram_bytes=2e9), twin("fast", flops_fp32=2e10)]
        advice = {line["kernel"]: line["advice"] for line in self.report(run)["rows"]}
        self.assertIn("L2 already held", advice.pop("cached"))
        for text in advice.values():
            self.assertIn("`roof peaks`", text)

    def test_a_refusal_is_not_blamed_for_a_complete_row(self):
        run = [twin("k", flags="footprint refused", peak_fp32_gflops_per_s="")]
        self.assertIn("no ceiling", self.report(run)["rows"][0]["advice"])

    def test_its_bytes_are_not_compared_with_a_counter(self):
        old = self.save([row("a"), twin("b")], "old.csv")
        new = self.save([twin("a", 1e9), twin("b", 1e9)], "new.csv")
        for files, change in ((old, new), 100), ((new, old), -50):
            done = self.roof("diff", *files, "--format=json")
            self.assertRegex(done.stderr, "Warning: .*footprint.*not comparable")
            lines = {line["name"]: line for line in json.loads(done.stdout)["rows"]}
            keys = "dram_bytes_percent", "intensity_percent", "flops_percent"
            self.assertEqual([lines["a"][key] for key in keys], [None, None, 0])
            self.assertEqual(lines["b"]["dram_bytes_percent"], change)
        self.assertIn("not comparable", words(self.roof("plot", new, "--old", old)))
        for other in new, self.save([timed("a")]):
            self.assertEqual(self.roof("diff", other, new).stderr, "")

    def test_a_diff_warns_of_a_twins_time_in_one_run(self):
        old, new = self.save([twin("a")], "old.csv"), self.save([twin("a", flags="twin-time")])
        self.assertIn("`twin-time`", self.roof("diff", old, new).stderr)
        self.assertEqual(self.roof("diff", new, new).stderr, "")

    def test_other_flags_are_explained_once(self):
        meanings = {
            "twin-time": "time is somewhat too long",
            "guessed-roof": "roofs are a guess; `roof peaks` measures them",
            "changed": "may have done other work",
            "no-memory": "too little memory was free",
            "unseen": "whose kernels roof can't see",
        }
        for flag in meanings:
            notes = " ".join(self.report([row(name, flags=flag) for name in "ab"])["notes"])
            counts = {other: notes.count(meaning) for other, meaning in meanings.items()}
            self.assertEqual(counts, {**dict.fromkeys(meanings, 0), flag: 1})


if __name__ == "__main__":
    harness.main()
