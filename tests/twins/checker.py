"""Holds a twin against its kernel, by what nvdisasm says of both.

A warp goes through each block once, with other threads and predicates each time. The kernel's own
instructions only add to what is expected. So the totals agree only if every path is counted once.
"""

import random
import re
from collections import Counter

from layout import Layout, is_copy, stays_in_place
from listing import ATOMICS, LOADS, STORES, TILES
from warp import LANES, MASK, Warp, as_float, following

BOARD = 0x7F1280200000
COUNTER_BYTES = 16 << 10
KINDS = ["fp64", "fp32", "fp16"]
KINDS += [f"tensor_{kind}" for kind in ("fp64", "tf32", "fp16", "bf16", "fp8", "fp4", "int8")]
RAN, CALLED_OUT, UNSEEN, OVERFLOWS = range(len(KINDS), len(KINDS) + 4)
LINE_SKETCHES, LINE_SKETCH_BYTES, TILE_SKETCH_BYTES = 256 << 10, 4 << 20, 128 << 10
TILE_SKETCHES = LINE_SKETCHES + 2 * LINE_SKETCH_BYTES
NOWHERE = TILE_SKETCHES + 128 * TILE_SKETCH_BYTES
STACK, ARGUMENTS = 0xFFFDC0, 0x7A400210
CONSTANTS = {
    **dict.fromkeys(("c[0x0][0x28]", "c[0x0][0x37c]"), STACK),
    **dict.fromkeys(("c[0x0][0x198]", "c[0x0][0x348]"), ARGUMENTS),
}
ENDS_BLOCK = ("BRA", "BRX", "BRXU", "CALL", "RET", "EXIT")
NOT_FOLLOWED = ("TEX", "TLD", "TLD4", "TXD", "SULD", "SUST", "LDGMC", "UBLKCP", "UBLKRED")
ALWAYS_LATE = re.compile(
    r"(LD|ST|ATOM)[GSLC]?M?|REDG?|REDAS|STAS|LDGSTS|LDGMC|[LS][DT]TM|SHFL|MUFU|[FI]2[FI]|FRND|POPC|FLO"
    r"|BREV|S2R|MATCH|MOVM|TEX|TLD4?|TXD|SULD|SUST|DMMA|QSPC|B2R"
)


def mix(value):
    value = value * 0x9E3779B1 & MASK
    value = (value >> 16 | value << 16) & MASK
    value = (value * value + value) & MASK
    return (value >> 16 | value << 16) * 0x85EBCA6B & MASK


def sector_offset(address):
    return (as_float(mix(address >> 7)) >> 7 & 0xFFFFF) * 4 + (address >> 5 & 3)


def tile_offset(coordinates):
    value = 0
    for coordinate in coordinates:
        value = value * 0x85EBCA6B + coordinate
    return (mix(value).bit_length() - 1 & 15) << 13 | mix(value) & 8191


def described_work(instruction, descriptor):
    """As the PTX manual gives the descriptor of tcgen05.mma."""
    kind, k = {
        "UTCHMMA": [("fp16", 16), ("bf16", 16), ("tf32", 8)][(descriptor >> 7 & 7) % 3],
        "UTCQMMA": ("fp8", 32),
        "UTCIMMA": ("int8", 32),
        "UTCOMMA": ("fp4", 96 if descriptor >> 31 else 64),
    }[instruction.name]
    m, n = 16 * (descriptor >> 24 & 31), 8 * (descriptor >> 17 & 63)
    return f"tensor_{kind}", 2 * m * n * k * (2 if descriptor & 4 else 1)


def check_decoding(instruction, line):
    """`line` is what twin-patch printed for it."""
    name, *rest = line.split()
    said = dict(word.split("=") for word in rest)
    assert re.sub("_ARV|_WAIT|^CGA|(?<=UTC).(?=MMA)", "", instruction.name) == name
    for kind, key in (("UR", "uniforms"), ("P", "predicates")):
        assert all(int(said[key]) >> i & 1 for i in instruction.written(kind) if i < 63), key
    if instruction.written("R") and "256" not in instruction.modifiers:
        texture = instruction.name.startswith(("TEX", "TLD", "TXD"))
        assert int(said["register"]) == min(instruction.written("R")) or texture
    assert said.get("work") == (instruction.work and "{}:{}".format(*instruction.work))
    assert said.get("distance", "None") == str(instruction.distance)
    if instruction.name in LOADS + STORES + ATOMICS:
        low, high, uniform, offset = instruction.address()
        numbers = [255 if register == "RZ" else int(register[1:]) for register in (low, high)]
        condition = instruction.condition() if instruction.name in LOADS else "PT"
        expected = [int(instruction.name not in STORES), int(instruction.name not in LOADS)]
        expected += [*numbers, -1 if uniform == "URZ" else int(uniform[2:]), offset]
        expected.append("0123456T".index(condition[-1]) + 8 * condition.startswith("!"))
        assert said["access"] == ",".join(map(str, expected))


def is_square(instruction):
    return instruction.name == "IMAD" and len(set(instruction.operands)) == 1


class Checker:
    def __init__(self, original, twin, figures, entrances, kind):
        """Both codes are lists of instructions. `figures` is what twin-patch printed."""
        self.original, self.twin, self.figures = original, twin, figures
        self.with_footprint, self.is_census = kind == "footprint", kind == "census"
        self.random = random.Random(len(twin))
        self.warp = Warp(self.random, CONSTANTS)
        self.flops = Counter()
        self.ready_guards = {"PT"}  # which an instruction of this block has used
        self.leaders = {offset // 16 for offset in entrances if offset}
        self.meeting_places = set()
        for i, instruction in enumerate(original):
            if instruction.distance is not None:
                places = self.meeting_places if instruction.name == "BSSY" else self.leaders
                places.add(i + 1 + instruction.distance // 16)
            if instruction.name in ENDS_BLOCK:
                self.leaders.add(i + 1)
        distinct = set(original)
        text = " ".join(instruction.text for instruction in distinct)
        self.owned = set(re.findall(r"\bU?[RP]\d+", text))
        for kind in ("R", "UR"):
            self.owned |= {f"{kind}{i}" for each in distinct for i in each.written(kind)}
        self.counted = {int(number) for number in re.findall(r"DEPBAR.LE SB(\d)", text)}
        sources = (" ".join(each.operands[len(each.results) :]) for each in distinct)
        self.uses_stack = "CALL.ABS" in text or any(re.search(r"\bR1\b", each) for each in sources)
        self.layout = Layout(original, twin, entrances)
        # Only the stubs square a register in place, on the way to a sector's mark.
        self.scratch = {each.operands[0] for each in set(twin) - distinct if is_square(each)}
        self.scratch -= self.owned - {"R1"}
        self.borrows = "R1" in self.scratch
        self.stack_scoreboards, self.waits_for_stack = set(), []

    def check_late(self, instruction):
        """The stubs can wait for it if it uses a register that they overwrite."""
        if not ALWAYS_LATE.fullmatch(instruction.name):
            return
        numbers = {int(number) for number in re.findall(r"\bR(\d+)", instruction.text)}
        scoreboards = {instruction.read_scoreboard, instruction.write_scoreboard} - {7}
        # With a wrong source, an operation on registers alone only spoils a result that is dead.
        if min(numbers, default=6) < 6 and self.layout.shares_sums and "[" in instruction.text:
            assert scoreboards
        if min(instruction.written("R"), default=6) < 6 and self.layout.shares_sums:
            assert instruction.write_scoreboard != 7
        if 1 in numbers and self.borrows:
            if 1 not in instruction.written("R"):
                self.stack_scoreboards.add(instruction.read_scoreboard)
            elif not self.uses_stack:
                self.stack_scoreboards.add(instruction.write_scoreboard)

    def holding(self, *predicates):
        lanes = self.warp.active
        return [lane for lane in lanes if all(self.warp.peek(each, lane) for each in predicates)]

    def expect_tile(self, instruction):
        tensor_map, coordinates = instruction.tile()
        slot = self.random.choice((0, self.random.randrange(1, 64)))
        far = self.random.choice((-128, 4096, 1 << 20))
        address = ARGUMENTS + (64 * slot - 16 if slot else far)
        self.warp.values[f"UR{tensor_map}"] = {None: address}
        offset = tile_offset([self.warp.peek(f"UR{i}", None) for i in coordinates])
        directions = {"UTMALDG": [0], "UTMASTG": [1], "UTMAREDG": [0, 1]}[instruction.name]
        return {TILE_SKETCHES + (2 * slot + way) * TILE_SKETCH_BYTES + offset for way in directions}

    def expect_marks(self, instruction):
        name, peek = instruction.name, self.warp.peek
        if not self.holding(instruction.guard):
            return set()
        if name == "CALL" and "ABS" in instruction.modifiers:
            return {CALLED_OUT * COUNTER_BYTES}
        if not self.with_footprint or name not in LOADS + STORES + ATOMICS + TILES + NOT_FOLLOWED:
            return set()
        if name in TILES and "GATHER4" not in instruction.modifiers:
            return self.expect_tile(instruction)
        if name in TILES + NOT_FOLLOWED or not self.scratch:
            return {UNSEEN * COUNTER_BYTES}
        low, high, uniform, offset = instruction.address()
        condition = instruction.condition() if name in LOADS else "PT"
        directions = [0] * (name not in STORES) + [1] * (name not in LOADS)
        marks = set()
        for lane in self.holding(instruction.guard, condition):
            address = peek(low, lane) + peek(uniform, lane) + offset
            address += peek(high, lane) + peek(following(uniform), lane) << 32
            place = LINE_SKETCHES + sector_offset(address)
            marks |= {place + way * LINE_SKETCH_BYTES for way in directions}
        return marks

    def expect_work(self, instruction):
        lanes = self.holding(instruction.guard)
        if self.is_census:
            counts = len(self.warp.active), 1, instruction.name in ("LDL", "STL")
            self.flops.update(dict(zip(KINDS, counts)))
        elif instruction.work:
            self.flops[instruction.work[0]] += instruction.work[1] * len(lanes)
        elif re.fullmatch("UTC.MMA", instruction.name) and lanes:
            descriptor = self.random.getrandbits(32) & ~0x380 | self.random.randrange(3) << 7
            self.warp.values[re.search(r"idesc\[(\w+)", instruction.text)[1]] = {None: descriptor}
            kind, flops = described_work(instruction, descriptor)
            self.flops[kind] += flops

    def run_stub(self, line):
        """Until all threads are at the next line or have exited. Returns those that have."""
        warp, before = self.warp, self.original[line]
        at, end, exited = self.layout.starts[line], self.layout.starts[line + 1], set()
        while warp.active and at != end:
            instruction = self.twin[at]
            if at == end - 1 and before.name != "EXIT":
                assert is_copy(before, instruction) or stays_in_place(before)
                warp.issue(instruction)
                warp.settle(set(re.findall(r"\bU?[RP]\d+", before.text)) & warp.first_writes.keys())
                warp.cycle += instruction.stall
            elif instruction.name == "BRA":
                lanes = warp.taken_by(instruction)
                assert lanes in ((), warp.active), "the warp diverges"
                at += instruction.distance // 16 if lanes else 0
            elif instruction.name == "EXIT":
                exited.update(warp.taken_by(instruction))
                warp.active = tuple(lane for lane in warp.active if lane not in exited)
            else:
                scoreboards = {instruction.read_scoreboard, instruction.write_scoreboard}
                assert not scoreboards & self.counted
                warp.run(instruction)
            at += 1
        return exited

    def check_stub(self, line, marks):
        warp, before = self.warp, self.original[line]
        leaving = self.holding(before.guard, before.condition()) if before.name == "EXIT" else []
        saved = {register: dict(lanes) for register, lanes in warp.values.items()}
        staying = [lane for lane in warp.active if lane not in leaving]
        warp.enter(self.twin[self.layout.starts[line] - 1])
        warp.marks.clear()
        assert self.run_stub(line) == set(leaving)

        made = {mark - BOARD for mark in warp.marks}
        ran = {mark for mark in made if mark // COUNTER_BYTES == RAN}
        assert made - ran - {NOWHERE, NOWHERE + TILE_SKETCH_BYTES} == marks
        assert ran or staying
        for register, waited in warp.first_writes.items():
            assert not register.startswith("R") or int(register[1:]) < self.figures["registers"] - 2
            if register == "R1" and self.borrows:
                self.waits_for_stack.append(waited)
                if not self.uses_stack:
                    continue
            if register in self.owned and staying:
                keys = [None] if register.startswith("U") else staying
                old, new = saved.get(register, {}), warp.values[register]
                assert all(old.get(key) == new.get(key) for key in keys), f"{register} changes"
            elif register in self.owned:
                assert not register.startswith("U"), "other threads may still need it"
                assert register.startswith("P") or waited == 63
                del warp.values[register]
        if staying:
            warp.settle(warp.first_writes.keys() & self.owned)

    def step(self, line):
        warp, before, layout = self.warp, self.original[line], self.layout
        layout.check_line(line, self.counted)
        if line in self.leaders:
            warp.active = tuple(sorted(self.random.sample(LANES, self.random.randint(1, 4))))
            warp.values = {r: lanes for r, lanes in warp.values.items() if "P" not in r}
            self.ready_guards = {"PT"}
        if not (before.work and before.guard.lstrip("!") in self.ready_guards):
            assert before.wait_mask & ~self.twin[layout.starts[line]].wait_mask == 0
        self.ready_guards.add(before.guard.lstrip("!"))
        self.expect_work(before)
        marks = self.expect_marks(before)
        if layout.starts[line + 1] - layout.starts[line] > 1 or before.name == "EXIT":
            self.check_stub(line, marks)
        else:
            assert not marks
            warp.cycle += before.stall
        self.check_late(self.twin[layout.places[line]])
        for number in before.written("P"):
            warp.values.pop(f"P{number}", None)
            self.ready_guards.discard(f"P{number}")
        if 1 in before.written("R") and self.borrows:
            frame = [int(each, 16) for each in before.operands if re.match("-?0x", each)]
            assert before.guard == "PT" and bool(frame) == (line > 0)
            warp.values["R1"] = dict.fromkeys(LANES, STACK + sum(frame) & MASK)

    def check_totals(self):
        """All threads leave by each exit in turn, so that the last sums are handed in."""
        exits = [i for i, each in enumerate(self.original) if each.name == "EXIT"]
        for line in exits:
            self.warp.active = LANES
            for predicate in (self.original[line].guard, self.original[line].condition()):
                holds = int(not predicate.startswith("!"))
                self.warp.values[predicate.lstrip("!")] = dict.fromkeys(LANES, holds)
            if "!PT" not in self.original[line].text:
                if self.is_census and line in self.leaders | self.meeting_places:
                    self.expect_work(self.original[line])
                self.check_stub(line, set())
        totals = Counter()
        for address, value in self.warp.sums.items():
            assert address % 8 == 0
            totals[(address - BOARD) // COUNTER_BYTES] += value
        assert totals.pop(OVERFLOWS, 0) == 0
        counted = {KINDS[i]: total * self.figures[KINDS[i]] for i, total in totals.items() if total}
        assert counted == dict(+self.flops) or not exits, (counted, self.flops)

    def check(self):
        for line, instruction in enumerate(self.original):
            try:
                self.step(line)
            except (AssertionError, KeyError) as error:
                raise AssertionError(f"at {16 * line:#x}, {instruction.text}: {error!r}") from error
        self.check_totals()
        for waited in self.waits_for_stack:
            assert all(waited >> scoreboard & 1 for scoreboard in self.stack_scoreboards)
