"""Runs the stubs' instructions, as nvdisasm prints them, on a warp of a few threads.

It fails where the hardware would go wrong unnoticed: a result that is used before its latency has
passed or before its scoreboard was waited for, or a source that is overwritten while in use.
"""

import re
import struct

MASK = 0xFFFFFFFF
LANES = (0, 5, 17, 31)
SM = 131
LATE = ("S2R", "I2F", "LDCU", "STG", "RED", "REDG")
QUICK_UNIFORM = ("UMOV", "VOTEU", "ULDC")


def latency(register, writer, reader):
    """In cycles: the least distance in ptxas's output, on the slowest architecture."""
    if register.startswith("P"):
        return 13
    if register.startswith("R"):
        return 8 if reader in LATE else 6
    if writer in QUICK_UNIFORM:
        return 2
    if reader in LATE:
        return 9
    return 4 if reader.startswith("U") else 6


def as_float(number):
    """The bits of the next float at or above it."""
    step = 1 << max(0, number.bit_length() - 24)
    return struct.unpack("<I", struct.pack("<f", -(-number // step) * step))[0]


def lookup(table, a, b, c):
    rows = ((a if i & 4 else ~a) & (b if i & 2 else ~b) & (c if i & 1 else ~c) for i in range(8))
    return sum(row & MASK for i, row in enumerate(rows) if table >> i & 1)


def shift_right(modifiers, low, count, high):
    if modifiers == ["R", "U32", "HI"]:
        return high >> min(count, 32)
    assert modifiers == ["R", "U64"]
    return (high << 32 | low) >> count


class Warp:
    def __init__(self, random, constants):
        self.random, self.constants = random, constants
        self.values = {}  # for each register, by lane, or under None for a uniform one
        self.active = LANES
        self.marks, self.sums = set(), {}
        self.cycle, self.written, self.last_reads = 0, {}, {}

    def enter(self, previous):
        """Starts a stub. What the kernel's own instruction needs is ready, or being waited for."""
        self.pending, self.waited = [], 0
        self.just_taken = {previous.read_scoreboard, previous.write_scoreboard} - {7}
        self.just_taken = self.just_taken if previous.stall < 2 else set()
        self.first_writes = {}  # the scoreboards that had been waited for

    def peek(self, register, lane):
        if register in ("RZ", "URZ", "PT", "UPT"):
            return int("P" in register)
        if register.startswith("!"):
            return 1 - self.peek(register[1:], lane)
        lanes = self.values.setdefault(register, {})
        key = None if register.startswith("U") else lane
        if key not in lanes:
            # The sum of a few of these doesn't carry.
            lanes[key] = self.random.randrange(*((2,) if "P" in register else (1 << 24, 1 << 30)))
        return lanes[key]

    def read(self, operand, lane):
        if re.match("-?0x", operand):
            return int(operand, 16) & MASK
        if operand.startswith("-"):
            return -self.read(operand[1:], lane) & MASK
        if operand.startswith("c["):
            return self.constants[operand]
        register = operand.lstrip("!")
        assert not any(register in held[1] for held in self.pending), f"{register} is not there yet"
        if register in self.written:
            cycle, writer = self.written[register]
            assert self.cycle - cycle >= latency(register, writer, self.name), f"{register} is late"
        self.sources.add(register)
        return self.peek(operand, lane)

    def read_pair(self, operand, lane):
        return self.read(operand, lane) | self.read(following(operand), lane) << 32

    def write(self, register, lane, value):
        if register not in ("RZ", "URZ", "PT", "UPT"):
            self.results.append((register, lane, value & MASK))

    def address(self, instruction, lane):
        low, high, uniform, offset = instruction.address()
        pair = self.read(low, lane) | self.read(high, lane) << 32
        return pair + self.read_pair(uniform, lane) + offset

    def vote(self, predicate):
        return sum(self.read(predicate, lane) << lane for lane in self.active)

    def compute(self, instruction, lane):
        name, modifiers = instruction.name.lstrip("U"), instruction.modifiers
        d, *rest = instruction.operands
        if name in ("VOTE", "VOTEU"):
            assert modifiers == ["ANY"] and rest[0] in ("PT", "UPT")
            return self.write(d, lane, self.vote(rest[1]))
        if name == "S2R":
            special = {"SR_VIRTUALSMID": SM, "SR_LANEID": lane, "SR_LTMASK": (1 << lane) - 1}
            return self.write(d, lane, special[rest[0]])
        if name == "STG":
            assert modifiers[:2] == ["E", "U8"] and rest == ["RZ"]
            return self.marks.add(self.address(instruction, lane))
        if name in ("RED", "REDG"):
            assert modifiers == ["E", "ADD", "64", "STRONG", "GPU"]
            at = self.address(instruction, lane)
            return self.sums.update({at: self.sums.get(at, 0) + self.read_pair(rest[0], lane)})
        if name == "ISETP":
            a, b, other = (self.read(operand, lane) for operand in rest[1:])
            holds = {"EQ": a == b, "NE": a != b}[modifiers[0]]
            return self.write(d, lane, {"AND": holds & other, "OR": holds | other}[modifiers[1]])
        if name == "LOP3":
            assert rest[-1] in ("!PT", "!UPT")
            a, b, c, table = (self.read(operand, lane) for operand in rest[-5:-1])
            value = lookup(table, a, b, c)
            return self.write(d, lane, value != 0 if d.startswith("P") else value)
        rest = [operand for operand in rest if operand not in ("PT", "UPT")]
        if name == "IMAD" and modifiers == ["WIDE", "U32"]:
            value = self.read(rest[0], lane) * self.read(rest[1], lane)
            value += self.read_pair(rest[2], lane)
            self.write(following(d), lane, value >> 32)
            return self.write(d, lane, value)
        # nvdisasm gives some products other names.
        known = {"IMAD": {"MOV", "SHL", "IADD", "U32"}, "SHF": set(modifiers), "FLO": {"U32"}}
        assert set(modifiers) <= {**known, "I2F": {"U32", "RP"}}.get(name, set())
        operation = {
            **dict.fromkeys(("MOV", "LDC", "LDCU"), lambda a: a),
            "IADD3": lambda a, b, c: a + b + c,
            "IMAD": lambda a, b, c: a * b + c,
            "SHF": lambda *sources: shift_right(modifiers, *sources),
            "I2F": as_float,
            "POPC": lambda a: bin(a).count("1"),
            "FLO": lambda a: a.bit_length() - 1,
        }[name]
        return self.write(d, lane, operation(*(self.read(operand, lane) for operand in rest)))

    def issue(self, instruction):
        self.name, self.sources, self.results = instruction.name, set(), []
        self.waited |= instruction.wait_mask & ~sum(1 << each for each in self.just_taken)
        self.just_taken = set()
        for held in list(self.pending):
            if instruction.wait_mask >> held[0] & 1:
                assert self.cycle - held[3] >= 2, "it waits for a scoreboard that isn't held yet"
                self.pending.remove(held)

    def taken_by(self, instruction):
        """The threads that follow a branch, or exit."""
        self.issue(instruction)
        conditions = [instruction.guard, *(o for o in instruction.operands if "P" in o)]
        lanes = tuple(lane for lane in self.active if all(self.read(c, lane) for c in conditions))
        self.cycle += instruction.stall
        return lanes

    def run(self, instruction):
        self.issue(instruction)
        is_uniform = instruction.name.startswith("U") or instruction.name in ("VOTEU", "LDCU")
        assert instruction.guard == "PT" or is_uniform == ("UP" in instruction.guard)
        lanes = () if instruction.name == "NOP" else self.active[: 1 if is_uniform else None]
        for lane in lanes:
            if self.read(instruction.guard, lane):
                self.compute(instruction, lane)
        for register, lane, value in self.results:
            in_use = any(register in held[1] | held[2] for held in self.pending)
            assert not in_use, f"{register} is in use"
            if instruction.name in QUICK_UNIFORM and register in self.written:
                cycle, writer = self.written[register]
                assert writer in QUICK_UNIFORM or self.cycle - cycle >= 7, "writes may pass"
            if instruction.name in QUICK_UNIFORM and register in self.last_reads:
                assert self.cycle - self.last_reads[register] >= 3, (
                    f"{register} is still being read"
                )
            self.values.setdefault(register, {})[None if is_uniform else lane] = value
            self.first_writes.setdefault(register, self.waited)
        if is_uniform and instruction.name not in QUICK_UNIFORM:
            self.last_reads.update(dict.fromkeys(self.sources, self.cycle))
        results = {register for register, _, _ in self.results}
        if instruction.name in LATE:
            stores = instruction.name in ("STG", "RED", "REDG")
            scoreboard = instruction.read_scoreboard if stores else instruction.write_scoreboard
            assert scoreboard < 6
            sources = {source for source in self.sources if "P" not in source}
            self.pending.append((scoreboard, results, sources, self.cycle))
            self.written = {r: when for r, when in self.written.items() if r not in results}
        else:
            assert instruction.write_scoreboard == instruction.read_scoreboard == 7
            self.written.update(dict.fromkeys(results, (self.cycle, instruction.name)))
        assert instruction.stall >= 1
        self.cycle += instruction.stall

    def settle(self, registers):
        """The kernel goes on, and may use these at once in any way."""
        assert not self.pending, "a stub leaves something pending"
        self.name = "STG"
        for register in registers:
            self.read(register, self.active[0])


def following(register):
    kind, number = re.fullmatch(r"(U?R)(\w+)", register).groups()
    return register if number == "Z" else f"{kind}{int(number) + 1}"
