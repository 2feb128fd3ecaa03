"""Reads the log of one process, and finds what went wrong in it."""

import json
from collections import Counter, namedtuple
from types import SimpleNamespace

# `kernels` are those at fault, if they are known.
Problem = namedtuple("Problem", "name variant text kernels")
FOOTPRINT = ("read", "written")


def variant_of(event):
    return f"{event.kind}{event.habits}"


class Run:
    """Launches that belong together, and what they must count.

    `exact` gives all their FLOPs, and `tensor` those on the tensor cores. What is in `near` may be
    off by `percent`. `no_flops` is part of the reason that they must give for having none.
    """

    def __init__(self, name, kind, habits, exact=None, tensor=None, near=None, percent=3, **flags):
        self.name, self.kind, self.habits, self.launches = name, kind, habits, []
        self.exact, self.tensor, self.near, self.percent = exact, tensor, near or {}, percent
        self.no_flops, self.is_timed = flags.get("no_flops"), flags.get("timed")
        # A way that is forced on a kernel may not fit it.
        self.may_refuse = flags.get("may_refuse") or habits != 0

    def has_expectations(self):
        return self.kind != "b" and bool(self.exact is not None or self.tensor or self.near)

    def totals(self):
        return sum(
            (Counter(each.counts.counts) for each in self.launches if each.counts), Counter()
        )

    def faults(self):
        refusals = {launch.refusal for launch in self.launches if launch.refusal}
        if refusals:
            return [] if self.may_refuse else [f"refused: {reason}" for reason in refusals]
        if not self.launches or not all(launch.counts for launch in self.launches):
            return ["no counts arrived"]
        reasons = " ".join(launch.counts.no_flops for launch in self.launches).strip()
        if bool(reasons) != bool(self.no_flops) or (self.no_flops or "") not in reasons:
            return [f"the reason for no FLOPs is {reasons!r}"]
        totals, faults = self.totals(), []
        for wanted, prefix in ((self.exact, ""), (self.tensor, "tensor")):
            got = {k: v for k, v in totals.items() if k.startswith(prefix) and k not in FOOTPRINT}
            if wanted is not None and got != wanted:
                faults.append(f"FLOPs are {got}, not {wanted}")
        reasons = " ".join(launch.counts.no_footprint for launch in self.launches).strip()
        if self.kind == "f" and reasons and self.near:
            return faults + ([] if self.may_refuse else [f"no footprint: {reasons}"])
        for key, wanted in self.near.items():
            is_off = abs(totals[key] / wanted - 1) > self.percent / 100
            if is_off and (self.kind == "f" or key not in FOOTPRINT):
                faults.append(f"{key} is {totals[key]}, not {wanted}")
        return faults


class Notes:
    def __init__(self, path):
        self.path, self.kernels, self.launches, self.run = path, {}, {}, None
        self.events = {}  # by what they are
        self.runs = []
        for line in path.read_text().splitlines() if path.exists() else ():
            try:
                fields = json.loads(line)
            except ValueError:  # The process was ended in the middle of it.
                continue
            self.take(fields.pop("is"), SimpleNamespace(**fields))

    def take(self, what, event):
        self.events.setdefault(what, []).append(event)
        if what == "kernel":
            self.kernels[event.kernel] = event
        elif what == "run":
            self.run = Run(**vars(event))
            self.runs.append(self.run)
        elif what == "ran":
            self.run = None
        elif what == "launch":
            event.kernel = self.kernels[event.kernel]
            event.counts = event.end = event.time = None
            event.run = self.run
            self.launches[event.id] = event
            if self.run:
                self.run.launches.append(event)
        elif what in ("counts", "end", "time") and event.id in self.launches:
            setattr(self.launches[event.id], what, event)

    def all(self, what):
        return self.events.get(what, [])

    def split(self, name, **facts):
        """For a program that does not mark its runs: each launch is one."""
        for launch in self.launches.values():
            launch.run = Run(name, launch.kind, launch.habits, timed=True, **facts)
            launch.run.launches.append(launch)
            self.runs.append(launch.run)

    def problems(self, group, ending):
        """`ending` is None if the process ended well."""
        found = []
        for launch in self.launches.values():
            is_twin = launch.kind != "b" and not launch.refusal
            if is_twin and (launch.end.error if launch.end else ending):
                text = f"error {launch.end.error}" if launch.end else f"it never ended: {ending}"
                name = launch.run.name if launch.run else group
                return [Problem(name, variant_of(launch), text, [launch.kernel])]
            if launch.counts and "did not run" in launch.counts.no_flops:
                text = launch.counts.no_flops
                found.append(Problem(group, variant_of(launch), text, [launch.kernel]))
        for run in filter(Run.has_expectations, self.runs):
            kernels = [launch.kernel for launch in run.launches]
            found += [Problem(run.name, variant_of(run), text, kernels) for text in run.faults()]
        for each in self.all("verdict"):
            if each.verdict == "differs":
                kernels = [self.kernels[number] for number in each.culprits]
                found.append(Problem(each.name, variant_of(each), "the result differs", kernels))
        found += [Problem(error.name, "", error.text, []) for error in self.all("error")]
        if ending:
            name = self.all("case")[-1].name if self.all("case") else group
            last = self.runs[-1] if self.runs else Run(name, "b", 0)
            kernels = [launch.kernel for launch in last.launches]
            found.append(Problem(name, variant_of(last), ending, kernels))
        return found
