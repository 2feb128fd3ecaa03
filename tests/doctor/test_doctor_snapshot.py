"""A snapshot holds what the diagnosis needs, and nothing private."""

import resource
import signal

import harness
from support import (
    CONTAINER,
    DCGM,
    HOST,
    OPTION,
    ROOF,
    V100,
    WSL_KERNEL,
    Case,
    driver,
    run,
    without,
)

PRIVATE = {
    "etc/os-release": HOST["etc/os-release"] + "HOME_URL=https://secret.example\n",
    "etc/hostname": "secret\n",
    "etc/modprobe.d/secret.conf": "options iscsi password=secret\n",
    "etc/modprobe.d/prof.conf": f"# by secret, for profiling admin\noptions nvidia {OPTION}=0\n",
    "proc/cmdline": f"root=UUID=secret nvidia.{OPTION}=0 token=secret\n",
    "proc/cpuinfo": HOST["proc/cpuinfo"] + "Serial\t: secret\n",
    "proc/self/environ": "TOKEN=secret\0KUBERNETES_SERVICE_HOST=secret\0",
    "proc/self/cgroup": "0::/kubepods/secret\n",
    "proc/self/mountinfo": "1 0 0:1 / /run/nvidia/driver rw - overlay /secret\n",
    "proc/self/status": HOST["proc/self/status"].replace("roof", "secret"),
    "proc/77/comm": "secret\n",
    "proc/driver/nvidia/gpus/0/information": "Model: NVIDIA L4\nGPU UUID: secret\n",
    "proc/driver/nvidia/version": HOST["proc/driver/nvidia/version"].replace("buildhost", "secret"),
}


class Snapshot(Case):
    def test_the_same_answer(self):
        for changes in (
            [],
            [PRIVATE],
            [CONTAINER, {"proc/self/uid_map": "  0 1000 1\n  1 100000 65536\n"}],
            [CONTAINER, without("dev"), {"dev/null": ""}],
            [DCGM, driver(restricted=0)],
            [WSL_KERNEL],
            [V100, without("dev", "proc/driver")],
            [without("dev", "proc/driver"), {"proc/modules": "nouveau 1 0\n"}],
            [{"usr/lib64/libcuda.so.590.48.01": ""}],
            [{"proc/driver/nvidia/capabilities/profiler-device": "DeviceFileMinor: 9\n"}],
        ):
            with self.subTest(changes):
                root = self.machine(*changes)
                self.assertEqual(self.examine(self.snapshot(root)).json, self.examine(root).json)

    def test_nothing_private(self):
        saved = self.snapshot(self.machine(PRIVATE))
        files = [path for path in saved.rglob("*") if path.is_file()]
        self.assertGreater(len(files), 10)
        for path in files:
            self.assertNotIn("secret", f"{path.relative_to(saved)}: {path.read_text()}")

    def test_this_machine(self):
        saved = self.folder / "saved"
        self.assertEqual(run(ROOF, "doctor", "--snapshot", saved).returncode, 0)
        copy, original = self.examine(saved), self.examine("/")
        self.assertEqual(copy.json["machine"], original.json["machine"])
        self.assertEqual(copy.answer, original.answer)

    def test_an_existing_folder_is_left_alone(self):
        (self.folder / "mine").write_text("kept")
        result = run(ROOF, "doctor", "--snapshot", self.folder)
        self.assertEqual(result.returncode, 2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["mine"])

    def test_a_failed_write_leaves_nothing(self):
        def forbid_writes():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

        result = run(ROOF, "doctor", "--snapshot", self.folder / "saved", preexec_fn=forbid_writes)
        self.assertEqual((result.returncode, list(self.folder.iterdir())), (2, []))


if __name__ == "__main__":
    harness.main()
