"""Captures of a server that is under load."""

import harness
from harness import BUILD
from support import GpuTest, Run, counts, start_cases

LAYERS = 8
# Of the graph's kernel and of the eager one.
FLOPS = {16 << 20, 3 << 20}


class Standby(GpuTest):
    def check_captures(self, number, **variables):
        server = start_cases("server", LAYERS, "server", ROOF_STANDBY=1, **variables)
        self.addCleanup(server.kill)
        server.wait_for("serving")
        for index in range(number):
            command = [BUILD / "roof", "capture", server.process.pid]
            seconds = 0.05 if index else 1.5
            run = Run(f"capture-{index}", *command, f"--duration={seconds}", preload=None).finish()
            self.check_status(run)
            self.check_coverage(run, run.rows, 99)
            self.check({int(row["flops"]) for row in run.rows} == FLOPS, "exact FLOPs", run)
            steps = [counts.launches(run.at(f"layer{layer}")) for layer in range(LAYERS)]
            eager = counts.launches(run.at(""))
            self.check(all(abs(n - eager) <= 1 for n in steps), "each layer once a step", run)
        (server.folder / "stop").touch()
        server.finish()
        self.check_status(server)
        results = [case["result"] for case in server.cases.values()]
        self.check(results == ["right"] * 2 and not server.files, "its results, no file", server)
        self.check(not server.stderr, "no message", server)

    def test_twenty_captures_in_a_row(self):
        self.check_captures(20)

    def test_without_counters(self):
        self.check_captures(2, ROOF_SOURCE="software")


if __name__ == "__main__":
    harness.main()
