"""Makes twins of kernels with twin-patch, and checks them."""

import re
import struct
import subprocess
import tempfile
from collections import Counter, namedtuple
from pathlib import Path

from checker import Checker, check_decoding
from cubins import NO_BITS, Cubin
from harness import BUILD
from layout import is_copy
from listing import disassemble

TOOL = BUILD / "tests" / "twins" / "twin-patch"
AS_ON_VOLTA, NO_BORROWING, FEW_UNIFORMS = 1, 2, 4
EXIT_OFFSETS, REGISTER_COUNT, JUMP_TABLES, ANNOTATIONS = 0x1C, 0x2F, 0x34, 0x55
# The attributes that list instructions, with the words in each record.
OFFSETS = {0x28: 1, 0x2E: 2, 0x31: 1, 0x39: 4, 0x44: 2, 0x46: 1}

Twin = namedtuple("Twin", "original kernel kind habits cubin figures decoded refusal")


def patch(original, kernels, kind, habits=0, folder=None):
    """The folder, if any, keeps the twins' cubins."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = folder or Path(scratch)
        command = [TOOL, original.path, kind, str(habits), folder, *kernels]
        lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        twins = []
        for number, line in enumerate(lines.splitlines()):
            kernel, verdict, rest = line.split(None, 2)
            decoded = (folder / f"{number}.decoded").read_text().splitlines()
            cubin = figures = None
            if verdict == "made":
                cubin, words = Cubin(folder / f"{number}.cubin"), rest.split()
                figures = {key: int(value) for key, value in (word.split("=") for word in words)}
            refusal = None if cubin else rest
            twins.append(Twin(original, kernel, kind, habits, cubin, figures, decoded, refusal))
        return twins


def entrances(cubin, kernel):
    text = cubin.sections.index(cubin.named[f".text.{kernel}"])
    found = [s.value for s in cubin.symbols if s.section == text and s.info & 15 == 2]
    for number, words in cubin.attributes(f".nv.info.{kernel}"):
        while number == JUMP_TABLES and words:
            found += words[3 : 3 + words[2]]
            words = words[3 + words[2] :]
    return found


def bound(cubin, section):
    """Its contents with the addresses of fixtures.c, and the other relocations' symbols."""
    contents, left = bytearray(cubin.named[section].data), []
    for at, kind, symbol, addend in cubin.relocations(section):
        if cubin.sections[symbol.section].name.startswith(".nv.global") and symbol.name[0] != "$":
            address = 0x7E0000000000 + 4096 * sum(symbol.name.encode()) + addend
            start, half = {56: (at + 4, slice(4)), 57: (at + 4, slice(4, 8))}.get(
                kind, (at, slice(8))
            )
            value = address.to_bytes(8, "little")[half]
            contents[start : start + len(value)] = value
        else:
            left.append((symbol.name, kind, addend))
    return contents, left


def words_of(cubin, kernel):
    pairs = struct.iter_unpack("<QQ", bound(cubin, f".text.{kernel}")[0])
    return [low | high << 64 for low, high in pairs]


def check_code(twin, before, after):
    starts = entrances(twin.original, twin.kernel)
    Checker(before, after, twin.figures, starts, twin.kind).check()


def check_module(twin, before, after):
    """It has the one kernel, with the same sections, and attributes that are true of it."""
    kernel, cubin = twin.kernel, twin.cubin
    assert cubin.kernels() == {kernel: 16 * len(after)}
    symbols = cubin.symbols
    text = cubin.named[f".text.{kernel}"]
    assert symbols[text.info & 0xFFFFFF].name == kernel
    assert text.info >> 24 in (0, twin.figures["registers"])
    counts = [words for number, words in cubin.attributes(".nv.info") if number == REGISTER_COUNT]
    assert {(symbols[symbol].name, count) for symbol, count in counts} <= {
        (kernel, twin.figures["registers"])
    }
    for prefix in (".nv.shared.", ".nv.constant0.", ".nv.constant2.", ".nv.local."):
        old, new = twin.original.named.get(prefix + kernel), cubin.named.get(prefix + kernel)
        assert not old or (old.size == new.size and cubin.sections[new.info] is text)
        assert not old or old.type == NO_BITS or old.data == new.data
    if any("c[0x4]" in each.text.replace(" ", "") for each in set(before)):
        assert bound(cubin, ".nv.constant4") == bound(twin.original, ".nv.constant4")
    assert bound(cubin, text.name)[1] == bound(twin.original, text.name)[1]

    lists = (each.attributes(f".nv.info.{kernel}") for each in (twin.original, cubin))
    kept = ([each for each in attributes if each[0] != ANNOTATIONS] for attributes in lists)
    for (number, old), (same, new) in zip(*kept):
        assert number == same
        if number == EXIT_OFFSETS:
            assert list(new) == [16 * i for i, each in enumerate(after) if each.name == "EXIT"]
        elif number in OFFSETS:
            for i, (was, now) in enumerate(zip(old, new)):
                if i % OFFSETS[number] or was >= 16 * len(before):
                    assert was == now
                else:
                    assert is_copy(before[was // 16], after[now // 16])
        elif number in (0x0A, 0x0F):
            assert symbols[new[0]].name == twin.original.symbols[old[0]].name
        else:
            assert old == new


def verdicts(path, kind):
    """For all of a cubin's kernels, without a check."""
    command = [TOOL, path, kind, "0", "-"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Counter(re.sub(r"^\S+\t|(?<=\tmade) .*", "", line) for line in lines.splitlines())


def check(twins):
    """They are of one architecture. Returns how often each reason, or "made", came up."""
    codes = [
        (
            words_of(twin.original, twin.kernel),
            words_of(twin.cubin, twin.kernel) if twin.cubin else [],
        )
        for twin in twins
    ]
    words = [word for pair in codes for code in pair for word in code]
    known = disassemble(words, twins[0].original.capability)
    decoded = set()
    for twin, pair in zip(twins, codes):
        before, after = ([known[word] for word in code] for code in pair)
        place = f"{twin.original.path.name} {twin.kernel} {twin.kind} {twin.habits}"
        for instruction, line in zip(before, twin.decoded):
            if line and instruction not in decoded:
                decoded.add(instruction)
                try:
                    check_decoding(instruction, line)
                except (AssertionError, KeyError) as error:
                    raise AssertionError(f"{place}: {instruction.text}: {line}") from error
        if twin.cubin:
            try:
                check_code(twin, before, after)
                check_module(twin, before, after)
            except AssertionError as error:
                raise AssertionError(f"{place}: {error}") from error
    return Counter(twin.refusal or "made" for twin in twins)
