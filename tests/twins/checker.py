"""Holds a twin against its kernel, by what nvdisasm says of both.

A warp goes through each block once, with other threads and predicates each time. The kernel's own
instructions only add to what is expected. So the totals agree only if every path is counted once.
"""

import random
import re
from collections import Counter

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
CONTROL = (1 << 128) - (1 << 105)
REUSE = 15 << 122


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


class Checker:
    def __init__(self, original, twin, figures, entrances, with_footprint):
        """Both codes are lists of instructions. `figures` is what twin-patch printed."""
        self.original, self.twin, self.figures = original, twin, figures
        self.with_footprint = with_footprint
        self.random = random.Random(len(twin))
        self.warp = Warp(self.random, CONSTANTS)
        self.flops = Counter()
        self.leaders = {offset // 16 for offset in entrances if offset}
        for i, instruction in enumerate(original):
            if instruction.distance is not None:
                self.leaders.add(i + 1 + instruction.distance // 16)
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
        self.moved = {}  # where each line with a detour is now
        self.stack_scoreboards = set()

    def check_copy(self, before, after):
        """Only a scoreboard is added, and a reuse flag lost."""
        assert before.word & ~CONTROL == after.word & ~CONTROL
        assert after.stall >= before.stall and before.wait_mask & ~after.wait_mask == 0
        assert after.word >> 109 & 1 == before.word >> 109 & 1
        assert after.word & REUSE in (0, before.word & REUSE)
        for field in ("read_scoreboard", "write_scoreboard"):
            old, new = getattr(before, field), getattr(after, field)
            assert old == new or (old == 7 and new not in self.counted and after.stall != 1)

    def check_late(self, instruction):
        """The stubs can wait for it if it uses a register that they overwrite."""
        if not ALWAYS_LATE.fullmatch(instruction.name):
            return
        numbers = {int(number) for number in re.findall(r"\bR(\d+)", instruction.text)}
        scoreboards = {instruction.read_scoreboard, instruction.write_scoreboard} - {7}
        # With a wrong source, an operation on registers alone only spoils a result that is dead.
        if min(numbers, default=6) < 6 and self.figures["shares_sums"] and "[" in instruction.text:
            assert scoreboards
        if min(instruction.written("R"), default=6) < 6 and self.figures["shares_sums"]:
            assert instruction.write_scoreboard != 7
        if 1 in numbers and self.figures["borrows"]:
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
        if name in TILES + NOT_FOLLOWED or not self.figures["has_scratch"]:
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
        if instruction.work:
            self.flops[instruction.work[0]] += instruction.work[1] * len(lanes)
        elif re.fullmatch("UTC.MMA", instruction.name) and lanes:
            descriptor = self.random.getrandbits(32) & ~0x380 | self.random.randrange(3) << 7
            self.warp.values[re.search(r"idesc\[(\w+)", instruction.text)[1]] = {None: descriptor}
            kind, flops = described_work(instruction, descriptor)
            self.flops[kind] += flops

    def run_stub(self, line):
        """Follows the branch in the line's place, until all threads are back or have exited."""
        warp, before = self.warp, self.original[line]
        at, exited, has_run = line, set(), False
        assert self.twin[line].wait_mask == before.wait_mask
        assert line == 0 or not self.twin[line - 1].word & REUSE
        while warp.active and at != line + 1:
            instruction = self.twin[at]
            assert at == line or at >= len(self.original)
            is_own = instruction.word & ~CONTROL == before.word & ~CONTROL
            if instruction.name == "BRA":
                lanes = warp.taken_by(instruction)
                assert lanes in ((), warp.active), "the warp diverges"
                at += instruction.distance // 16 if lanes else 0
            elif instruction.name == "EXIT":
                exited.update(warp.taken_by(instruction))
                warp.active = tuple(lane for lane in warp.active if lane not in exited)
            elif is_own and self.twin[at + 1].distance == 16 * (line - at - 1):
                self.check_copy(before, instruction)
                assert not instruction.word & REUSE
                warp.issue(instruction)
                warp.settle(set(re.findall(r"\bU?[RP]\d+", before.text)) & warp.first_writes.keys())
                warp.cycle += instruction.stall
                self.moved[line], has_run = at, True
            else:
                assert (
                    not {instruction.read_scoreboard, instruction.write_scoreboard} & self.counted
                )
                warp.run(instruction)
            at += 1
        assert has_run or before.name == "EXIT"
        return exited

    def check_detour(self, line, marks):
        warp, before = self.warp, self.original[line]
        leaving = self.holding(before.guard, before.condition()) if before.name == "EXIT" else []
        saved = {register: dict(lanes) for register, lanes in warp.values.items()}
        staying = [lane for lane in warp.active if lane not in leaving]
        warp.enter()
        warp.marks.clear()
        assert self.run_stub(line) == set(leaving)

        made = {mark - BOARD for mark in warp.marks}
        ran = {mark for mark in made if mark // COUNTER_BYTES == RAN}
        assert made - ran - {NOWHERE, NOWHERE + TILE_SKETCH_BYTES} == marks
        assert ran or staying
        for register, waited in warp.first_writes.items():
            assert not register.startswith("R") or int(register[1:]) < self.figures["registers"] - 2
            if register == "R1" and self.figures["borrows"]:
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
        warp, before, after = self.warp, self.original[line], self.twin[line]
        if line in self.leaders:
            warp.active = tuple(sorted(self.random.sample(LANES, self.random.randint(1, 4))))
            warp.values = {r: lanes for r, lanes in warp.values.items() if "P" not in r}
        self.expect_work(before)
        marks = self.expect_marks(before)
        if before.word & ~CONTROL == after.word & ~CONTROL:
            assert not marks and (before.name != "EXIT" or "!PT" in before.text)
            self.check_copy(before, after)
        else:
            self.check_detour(line, marks)
        self.check_late(self.twin[self.moved.get(line, line)])
        for number in before.written("P"):
            warp.values.pop(f"P{number}", None)
        if 1 in before.written("R") and self.figures["borrows"]:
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
                self.check_detour(line, set())
        totals = Counter()
        for address, value in self.warp.sums.items():
            assert address % 8 == 0
            totals[(address - BOARD) // COUNTER_BYTES] += value
        assert totals.pop(OVERFLOWS, 0) == 0
        counted = {KINDS[i]: total * self.figures[KINDS[i]] for i, total in totals.items() if total}
        assert counted == dict(+self.flops) or not exits, (counted, self.flops)

    def check(self):
        stubs = self.twin[len(self.original) :]
        self.figures["shares_sums"] = any("SR_LTMASK" in each.text for each in stubs)
        converted = {each.operands[0] for each in stubs if each.text.startswith("I2F.U32.RP")}
        self.figures["has_scratch"] = bool(converted)
        self.figures["borrows"] = "R1" in converted
        self.waits_for_stack = []
        for line, instruction in enumerate(self.original):
            try:
                self.step(line)
            except (AssertionError, KeyError) as error:
                raise AssertionError(f"at {16 * line:#x}, {instruction.text}: {error!r}") from error
        self.check_totals()
        for waited in self.waits_for_stack:
            assert all(waited >> scoreboard & 1 for scoreboard in self.stack_scoreboards)
