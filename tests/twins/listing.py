"""Instructions as nvdisasm prints them, and what that text says they do."""

import functools
import os
import re
import subprocess
import tempfile

NVDISASM = os.environ.get("ROOF_NVDISASM", "")
LOADS = ("LD", "LDG", "LDGSTS")
STORES = ("ST", "STG")
ATOMICS = ("RED", "REDG", "ATOM", "ATOMG")
TILES = ("UTMALDG", "UTMASTG", "UTMAREDG")
# Their first register is a source.
WITHOUT_RESULT = re.compile(
    "BRA|BRXU?|BSSY|BSYNC|BREAK|CALL|RET|EXIT|YIELD|WARPSYNC|ENDCOLLECTIVE|NANOSLEEP|BAR|PMTRIG"
    "|UCGABAR.*|WARPGROUPSET|USETSHMSZ|UVIRTCOUNT"
)
PLAIN_WORK = {
    **dict.fromkeys(("FADD", "FMUL"), ("fp32", 1)),
    **dict.fromkeys(("FFMA", "FADD2", "FMUL2"), ("fp32", 2)),
    **dict.fromkeys(("DADD", "DMUL"), ("fp64", 1)),
    **dict.fromkeys(("HADD2", "HMUL2"), ("fp16", 2)),
    **{"FFMA2": ("fp32", 4), "DFMA": ("fp64", 2), "HFMA2": ("fp16", 4)},
}
TENSOR_TYPES = {"H": "fp16", "I": "int8", "D": "fp64", "Q": "fp8", "O": "fp4"}


def is_predicate(operand):
    return re.fullmatch(r"!?U?P([0-9T]|R)", operand) is not None


class Instruction:
    def __init__(self, word, address, text):
        self.word, self.text = word, text
        guard, mnemonic, rest = re.fullmatch(r"(?:@(\S+) )?(\S+) ?(.*)", text).groups()
        self.guard = guard or "PT"
        self.name, *self.modifiers = mnemonic.split(".")
        self.operands = rest.replace(".reuse", "").split(", ") if rest else []
        self.stall, self.wait_mask = word >> 105 & 15, word >> 116 & 63
        self.write_scoreboard, self.read_scoreboard = word >> 110 & 7, word >> 113 & 7
        self.distance = None
        names_line = self.name in ("BRA", "BSSY") or "COLLECTIVE" in self.modifiers
        if names_line or (mnemonic.startswith("CALL.REL") and "R" not in rest):
            self.distance = int(self.operands[-1], 16) - address - 16
        self.results = self.find_results()
        self.work = self.find_work()

    def find_results(self):
        """The leading operands that it writes."""
        operands = self.operands
        if WITHOUT_RESULT.fullmatch(self.name) or not operands or "[" in operands[0]:
            return []
        if self.name in ("VOTE", "VOTEU"):
            return operands[:-1]
        if self.name in ("P2R", "UP2UR"):
            return operands[:1]
        count = 0
        while count < min(2, len(operands)) and is_predicate(operands[count]):
            count += 1
        if count and re.search("SETP|PLOP3|FCHK|R2P|R2UP|SYNCS|USETMAXREG", self.name):
            return operands[: 2 if re.search("SETP|PLOP3", self.name) else 1]
        count += count < len(operands) and "[" not in operands[count]
        while count < min(3, len(operands) - 1) and is_predicate(operands[count]):
            count += 1
        return operands[: 2 if self.name == "B2R" else count]

    def width(self):
        """How many registers its result or its data takes, at least."""
        if "128" in self.modifiers or "256" in self.modifiers:
            return 4
        return 2 if "64" in self.modifiers or "WIDE" in self.modifiers else 1

    def written(self, kind):
        """The numbers of the registers R, UR or P that it writes."""
        if kind == "P" and "PR" in self.results:
            return set(range(7))
        found = [re.fullmatch(rf"{kind}(\d+)", result) for result in self.results]
        width = 1 if kind == "P" else self.width()
        return {int(match[1]) + i for match in found if match for i in range(width)}

    def find_work(self):
        """Its kind, and the FLOPs for each thread."""
        zeros = [re.match(r"-?\|?RZ", source) is not None for source in self.operands[1:]]
        if (self.name == "HADD2" and any(zeros)) or (self.name == "HFMA2" and zeros[0]):
            return None
        if self.name in PLAIN_WORK:
            return PLAIN_WORK[self.name]
        tensor = re.fullmatch("([HIDQO])(G?)MMA", self.name)
        if not tensor or {"S4", "U4", "STEP1", "STEP2", "STEP3"} & set(self.modifiers):
            return None
        if self.operands[0] == "RZ" and tensor[2]:
            return None
        shape = next(word for word in self.modifiers if word[0].isdigit())
        m, n, k = map(int, re.fullmatch(r"(64|16|8)x?(\d+(?=x)|8)x?(\d+)", shape).groups())
        kinds = [word.lower() for word in self.modifiers if word in ("BF16", "TF32")]
        products = 4 if "STEP0" in self.modifiers else 1
        threads = 128 if tensor[2] else 32
        kind = kinds[0] if kinds else TENSOR_TYPES[tensor[1]]
        return f"tensor_{kind}", products * 2 * m * n * k // threads

    def address(self):
        """For global memory: the registers of both halves, the uniform one, and the offset."""
        place = re.findall(r"\[([^]]*)\]", ", ".join(self.operands))[-1]
        low = high = "RZ"
        uniform, offset = "URZ", 0
        for term in place.split("+"):
            if term.startswith("UR"):
                uniform = term
            elif term.startswith("R"):
                low = term.split(".")[0]
                high = "RZ" if low == "RZ" or "U32" in term else f"R{int(low[1:]) + 1}"
            else:
                offset = int(term, 16)
        return low, high, uniform, offset

    def condition(self):
        """The predicate that a load or an exit has beside its guard."""
        return self.operands[-1] if self.operands and is_predicate(self.operands[-1]) else "PT"

    def tile(self):
        """The register with the tensor map's address, and those with the coordinates."""
        first, tensor_map = (int(re.search(r"\d+", operand)[0]) for operand in self.operands[:2])
        rank = int(next(word for word in self.modifiers if re.fullmatch(r"\dD", word))[0])
        first += 2 if self.name == "UTMALDG" else 1
        return tensor_map, list(range(first, first + rank))


def disassemble(words, capability):
    """An Instruction for each distinct word. nvdisasm refuses one that is illegal."""
    words = sorted(set(words))
    target = f"SM{capability}{'a' if capability >= 90 else ''}"
    with tempfile.NamedTemporaryFile() as raw:
        raw.write(b"".join(word.to_bytes(16, "little") for word in words))
        raw.flush()
        command = [NVDISASM, "--binary", target, "--no-dataflow", raw.name]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    texts = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(.*?)\s*;", result.stdout)
    assert len(texts) == len(words), f"{target}: {result.stderr[:500]}"
    return {
        word: Instruction(word, 16 * i, " ".join(text.split()))
        for i, (word, text) in enumerate(zip(words, texts))
    }


@functools.lru_cache(maxsize=None)
def usage():
    return subprocess.run([NVDISASM, "--help"], capture_output=True, text=True, check=True).stdout


def knows(capability):
    return f"'SM{capability}'" in usage()
