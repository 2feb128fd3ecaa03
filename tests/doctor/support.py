"""What the diagnosis tests share: a scratch folder, and machines made of files."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import harness

HERE = harness.BUILD / "tests" / "doctor"
ROOF = harness.BUILD / "roof"
OPTION = "NVreg_RestrictProfilingToAdminUsers"
SYS_ADMIN, PERFMON = 1 << 21, 1 << 38
ALL = (1 << 41) - 1
DOCKER_DEFAULT = 0xA80425FB
PCI = "sys/bus/pci/devices/0000:01:00.0"


def process(uid=1000, effective=0, bounding=ALL):
    return {
        "proc/self/status": f"Name:\troof\nUid:\t{uid}\t{uid}\t{uid}\t{uid}\n"
        f"CapEff:\t{effective:016x}\nCapBnd:\t{bounding:016x}\n"
    }


def driver(version="580.65.06", restricted=1):
    return {
        "proc/driver/nvidia/version": "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  "
        f"{version}  Release Build  (builder@buildhost)\nGCC version:  gcc version 12.3.0\n",
        "proc/driver/nvidia/params": f"ModifyDeviceFiles: 1\nRmProfilingAdminOnly: {restricted}\n",
    }


# A fresh Ubuntu machine with a working driver, as an ordinary user sees it.
HOST = {
    "etc/os-release": 'PRETTY_NAME="Ubuntu 24.04 LTS"\nID=ubuntu\nID_LIKE=debian\n',
    "proc/sys/kernel/osrelease": "6.8.0-40-generic\n",
    "proc/cpuinfo": "processor\t: 0\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7R32\nprocessor\t: 1\n",
    "proc/meminfo": "MemTotal:       16777216 kB\n",
    "proc/self/uid_map": "         0          0 4294967295\n",
    f"{PCI}/vendor": "0x10de\n",
    f"{PCI}/class": "0x030200\n",
    "dev/nvidiactl": "",
    "dev/nvidia0": "",
    "dev/nvidia-uvm": "",
    **process(),
    **driver(),
}
CONTAINER = {".dockerenv": "", **process(0, DOCKER_DEFAULT, DOCKER_DEFAULT)}
DCGM = {"proc/812/comm": "nv-hostengine\n", "proc/1/comm": "systemd\n"}
WSL_KERNEL = {"proc/sys/kernel/osrelease": "5.15.153.1-microsoft-standard-WSL2\n", "dev/dxg": ""}
V100, P100, K80, T4 = ({f"{PCI}/device": f"0x{id}\n"} for id in ("1db5", "15f8", "102d", "1eb8"))


def without(*starts):
    return {path: None for path in HOST if path.startswith(starts)}


def run(*command, **options):
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, timeout=60, **options)


class Report:
    """The answer of `roof doctor --json`."""

    def __init__(self, result):
        self.status = result.returncode
        self.json = json.loads(result.stdout)
        self.causes = self.json["causes"]
        self.ids = [cause["id"] for cause in self.causes]
        self.evidence = self.causes[0]["evidence"] if self.causes else ""
        self.fix = "\n".join(self.causes[0]["fix"]) if self.causes else ""
        self.answer = (self.json["counters"], self.status, self.ids)


class Case(unittest.TestCase):
    def setUp(self):
        # Every path in these tests holds characters that mean something to a shell or to glob.
        self.folder = harness.scratch_folder(self, prefix="roof [a] {b,c} 'd' ")

    def copy(self, source, name):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, path)
        return path

    def machine(self, *changes):
        """Write HOST with the changes, in which None removes a file, and return its folder."""
        root = Path(tempfile.mkdtemp(dir=self.folder))
        files = dict(HOST)
        for change in changes:
            files.update(change)
        for name, text in files.items():
            if text is not None:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return root

    def examine(self, root):
        return Report(run(ROOF, "doctor", "--json", "--sysroot", root))

    def snapshot(self, root):
        saved = root.with_suffix(".saved")
        result = run(ROOF, "doctor", "--sysroot", root, "--snapshot", saved)
        self.assertEqual(result.returncode, 0, result.stderr)
        return saved

    def diagnose(self, *changes):
        return self.examine(self.machine(*changes))

    def assert_in_order(self, text, *parts):
        places = [text.find(part) for part in parts]
        self.assertNotIn(-1, places, f"{parts} in\n{text}")
        self.assertEqual(places, sorted(places), text)
