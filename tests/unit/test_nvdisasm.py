"""traits.c against nvdisasm, which is given every operation code of each architecture."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest

import harness

NVDISASM = shutil.which(os.environ.get("ROOF_NVDISASM", "nvdisasm"))
PRINT_TRAITS = os.environ.get("PRINT_TRAITS", harness.BUILD / "tests/unit/print_traits")

# No predicate, the registers R4, R2 and R4, and no barriers.
BLANK = 0x000FC000_00000000_00000004_02047000
# Some operations exist only as system-wide loads, others only with a uniform register.
SYSTEM_LOAD, UNIFORM = 0x141FF << 64, 1 << 91
ORDERING, NO_RESULT = 77, 0xFF << 16
READS_NOTHING = r"U?ST|SUST|(U|SU|UBLK)?RED|UBLKCP\.\w\.S\b|MEMBAR"
GLOBAL_ATOMIC = r"(ATOMG?|SUATOM)\b"


def raw(words):
    return b"".join(word.to_bytes(16, "little") for word in words)


def disassemble(architecture, words):
    """The text of each word that is an instruction. One that is none fails a whole run."""
    words = sorted(set(words))
    while True:
        with tempfile.NamedTemporaryFile() as file:
            file.write(raw(words))
            file.flush()
            command = [NVDISASM, "--binary", f"SM{architecture}", "--no-dataflow", file.name]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s*(.*?)\s*;", result.stdout)
            return {words[int(address, 16) // 16]: text for address, text in lines}
        bad = {int(at, 16) // 16 for at in re.findall(r"at address 0x(\w+)", result.stderr)}
        assert bad, result.stderr
        words = [word for at, word in enumerate(words) if at not in bad]


def variants(word, text):
    yield word
    if "MMA" in text.split()[0]:
        for first in (0, 1 << 76, 1 << 77):
            yield from (word ^ first ^ 1 << bit for bit in range(72, 87))
    elif "[" in text:
        yield from (word & ~(15 << ORDERING) | ordering << ORDERING for ordering in range(16))
        yield from (word ^ 1 << bit for bit in (73, 74))  # A bulk copy's two memories.
        yield word | NO_RESULT


def polls(text):
    """None where traits.c may be cautious: for read-only loads that state a scope."""
    name = text.split()[0]
    if re.match(GLOBAL_ATOMIC, name):
        return not re.match(r"\S+ (!?P\w, )?RZ,", text)
    if re.match(READS_NOTHING, name):
        return False
    if re.search(r"\.(STRONG|MMIO)", name):
        return True
    return None if re.search(r"\.(PRIVATE|CONSTANT\.(CTA|SM|VC|GPU))", name) else False


def tensor_traits(text):
    name, *modifiers = text.split()[0].split(".")
    if not name.endswith("MMA"):
        return set()
    sums = next((each for each in modifiers if each in ("F16", "F32")), None)
    narrow = name in ("HMMA", "QMMA") and not {"BF16", "TF32"} & set(modifiers)
    fast = narrow and (sums == "F16" or "SF" in modifiers)
    return {"tensor", *["sparse"] * ("SP" in modifiers), *["fast"] * fast}


@unittest.skipUnless(NVDISASM, "nvdisasm is not installed; the wheel nvidia-cuda-nvdisasm has it")
class Architectures(unittest.TestCase):
    def check(self, architecture, *readers):
        """`readers` must be among the instructions that were found to poll."""
        if f"'SM{architecture}'" not in subprocess.check_output([NVDISASM, "--help"], text=True):
            self.skipTest("this nvdisasm is older than the architecture")
        starts = (BLANK, BLANK | UNIFORM, BLANK | UNIFORM | SYSTEM_LOAD)
        found = disassemble(architecture, (at | code for at in starts for code in range(1 << 12)))
        texts = disassemble(architecture, (w for each in found.items() for w in variants(*each)))
        command = [PRINT_TRAITS, architecture.rstrip("a")]
        lines = subprocess.check_output(command, input=raw(texts)).decode().splitlines()
        self.assertEqual(len(lines), len(texts))
        wrong, polling = [], set()
        for (word, text), line in zip(texts.items(), lines):
            traits, name = set(line.split()), text.split()[0]
            if "polls" in traits:
                polling.add(name.split(".")[0])
            if polls(text) not in (None, "polls" in traits) or (
                "INVALID" not in name and traits - {"polls"} != tensor_traits(text)
            ):
                wrong.append(f"{word:032x} {text}: {sorted(traits)}")
        self.assertEqual(wrong, [])
        self.assertLessEqual({"LD", "LDG", "ATOM", "ATOMG", "SULD", "SUATOM", *readers}, polling)

    def test_sm_75(self):
        self.check("75")

    def test_sm_80(self):
        self.check("80", "LDGSTS")

    def test_sm_86(self):
        self.check("86", "LDGSTS")

    def test_sm_89(self):
        self.check("89", "LDGSTS")

    def test_sm_90(self):
        self.check("90a", "LDGSTS", "LDGMC", "UBLKCP")

    def test_sm_100(self):
        self.check("100a", "LDGSTS", "LDGMC", "UBLKCP")

    def test_sm_120(self):
        self.check("120a", "LDGSTS", "LDGMC", "UBLKCP")


if __name__ == "__main__":
    harness.main()
