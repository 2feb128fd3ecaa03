"""Finds each of a kernel's instructions in its twin, and checks that all paths lead as they did."""

CONTROL = (1 << 128) - (1 << 105)
REUSE = 15 << 122


def stays_in_place(instruction):
    is_indirect_call = instruction.text.count("CALL.REL") and instruction.distance is None
    return instruction.name in ("BRX", "BRXU", "RET", "LEPC") or is_indirect_call


def is_copy(before, after):
    if before.distance is None:
        return (before.word ^ after.word) & ~CONTROL == 0
    return before.text.rsplit(" ", 1)[0] == after.text.rsplit(" ", 1)[0]


class Layout:
    """For line i, the twin has the stub and the copy from starts[i] up to starts[i + 1]."""

    def __init__(self, original, twin, entrances):
        self.original, self.twin = original, twin
        self.shares_sums = any("SR_LTMASK" in each.text for each in twin[-100:])
        self.has_table = any(entrances) or any(
            stays_in_place(each) or "CALL.ABS" in each.text for each in set(original)
        )
        self.starts, self.places = [len(original) if self.has_table else 0], []
        for line, before in enumerate(original):
            at = self.starts[-1]
            while not self.ends(before, twin[at]):
                at += 1
            self.starts.append(at + 1)
            self.places.append(line if stays_in_place(before) else at)

    def leads_to_finish(self, before):
        return before.name == "EXIT" and self.shares_sums and "!PT" not in before.text

    def ends(self, before, after):
        if stays_in_place(before) or self.leads_to_finish(before):
            return after.name == "BRA"
        return is_copy(before, after)

    def target(self, at):
        return at + 1 + self.twin[at].distance // 16

    def check_jump(self, at, target):
        assert self.twin[at].text.startswith(("BRA 0x", "BRA -0x")) and self.target(at) == target

    def check_line(self, line, counted):
        """`counted` are the scoreboards whose counts the kernel depends on."""
        before, after = self.original[line], self.twin[self.places[line]]
        start, last = self.starts[line], self.starts[line + 1] - 1
        if stays_in_place(before):
            self.check_jump(last, line)
        elif self.has_table:
            self.check_jump(line, start)
        if self.leads_to_finish(before):
            assert self.target(last) == self.starts[-1]
        else:
            check_copy(before, after, counted)
        if before.distance is not None:
            assert self.target(last) == self.starts[line + 1 + before.distance // 16]
        if line and start != self.places[line]:
            assert not self.twin[start - 1].word & REUSE


def check_copy(before, after, counted):
    """It only waits for more, holds one more scoreboard, or has lost its reuse flags."""
    assert is_copy(before, after) and after.word >> 109 & 1 == before.word >> 109 & 1
    assert after.stall >= before.stall and before.wait_mask & ~after.wait_mask == 0
    assert after.word & REUSE in (0, before.word & REUSE)
    for field in ("read_scoreboard", "write_scoreboard"):
        old, new = getattr(before, field), getattr(after, field)
        assert old == new or (old == 7 and new not in counted and after.stall != 1)
