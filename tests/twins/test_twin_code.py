"""The twins of the kernels beside this file, of each kind and in each way, against nvdisasm."""

import struct
import subprocess
import unittest

import harness
import listing
import samples
from cubins import Cubin
from harness import BUILD
from samples import AS_ON_VOLTA, FEW_UNIFORMS, NO_BORROWING

FOLDER = BUILD / "tests" / "twins"
WAYS = [("arithmetic", 0), ("arithmetic", FEW_UNIFORMS), ("census", 0)]
WAYS += [("footprint", habits) for habits in (0, AS_ON_VOLTA, NO_BORROWING)]


def cubins(pattern):
    found = [Cubin(path) for path in sorted(FOLDER.glob(pattern))]
    return [cubin for cubin in found if listing.knows(cubin.capability)]


@unittest.skipUnless(listing.NVDISASM, "nvdisasm is not installed")
class TwinCode(unittest.TestCase):
    def test_each_architecture(self):
        for own, rare in zip(cubins("kernels-*.cubin"), cubins("rare-*.cubin")):
            with self.subTest(own.capability):
                twins = [
                    twin
                    for cubin in (own, rare)
                    for way in WAYS
                    for twin in samples.patch(cubin, [], *way)
                    if twin.kernel != "crowded" or way == ("footprint", 0)
                ]
                samples.check(twins)
                usual = [twin for twin in twins if twin.habits == 0]
                self.assertEqual([twin.refusal for twin in usual if twin.refusal], [])
                for twin in usual if own.capability >= 75 else ():
                    self.assertEqual(twin.figures["registers"], max(8, twin.figures["before"]))

    def test_linked_code(self):
        (cubin,) = cubins("linked.cubin")
        twins = samples.patch(cubin, [], "footprint")
        samples.check(twins)
        self.assertEqual(
            {twin.kernel: twin.refusal for twin in twins},
            {
                "count_and_print": None,
                "count_hidden": "its variable hidden_counter can't be found",
                "call_directly": "it calls a separately compiled function",
                "call_by_pointer": "it calls a separately compiled function",
            },
        )

    def test_stale_links_to_the_symbols_change_nothing(self):
        """cuBLASLt has such cubins, and the driver loads them."""
        (cubin,) = cubins("kernels-90a.cubin")
        image = bytearray(cubin.path.read_bytes())
        (headers,) = struct.unpack_from("<Q", image, 0x28)
        symbols = cubin.sections.index(cubin.named[".symtab"])
        for index, section in enumerate(cubin.sections):
            if section.link == symbols:
                struct.pack_into("<I", image, headers + 64 * index + 40, symbols + 2)
        stale = harness.scratch_folder(self) / "stale.cubin"
        stale.write_bytes(image)
        twins = [samples.patch(one, ["print"], "footprint")[0] for one in (cubin, Cubin(stale))]
        self.assertIsNone(twins[1].refusal)
        self.assertEqual(twins[1].cubin.sections, twins[0].cubin.sections)

    def test_nvdisasm_takes_a_whole_twin(self):
        for cubin in cubins("kernels-*.cubin"):
            (twin,) = samples.patch(
                cubin, ["print"], "footprint", folder=harness.scratch_folder(self)
            )
            result = subprocess.run(
                [listing.NVDISASM, twin.cubin.path], capture_output=True, text=True, check=True
            )
            self.assertEqual(result.stderr, "")
            self.assertIn("EIATTR_EXTERNS", result.stdout)

    def test_the_checker_finds_faults(self):
        (cubin,) = cubins("kernels-90a.cubin")
        (twin,) = samples.patch(cubin, ["use_stack"], "footprint")
        before, after = (samples.words_of(each, "use_stack") for each in (cubin, twin.cubin))
        faults = {
            "a wait is lost": ("SHF", lambda word: word & ~(63 << 116)),
            "a branch goes astray": ("BRA", lambda word: word ^ 4 << 16),
            "a stall is too short": ("UPOPC", lambda word: word & ~(14 << 105) | 1 << 105),
            "a weight is wrong": ("UIMAD", lambda word: word + (1 << 32)),
            "the stack is lost": ("IADD3", lambda word: word ^ 16 << 32),
            "a live register is taken": ("LOP3", lambda word: word ^ 2 << 16),
        }
        known = listing.disassemble(before + after, 90)
        own = set(before)
        names = [known[word].name for word in after]
        codes = {
            fault: [
                change(word) if word not in own and names[i] == name else word
                for i, word in enumerate(after)
            ]
            for fault, (name, change) in faults.items()
        }
        known = listing.disassemble(sum(codes.values(), before), 90)
        for fault, code in codes.items():
            with self.subTest(fault), self.assertRaises(AssertionError):
                samples.check_code(
                    twin, *([known[word] for word in each] for each in (before, code))
                )


if __name__ == "__main__":
    harness.main()
