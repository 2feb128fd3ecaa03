"""Each cause, on a machine made of files."""

import os
import random
import re

import harness
from support import (
    ALL,
    CONTAINER,
    DCGM,
    DOCKER_DEFAULT,
    HOST,
    K80,
    OPTION,
    P100,
    PCI,
    PERFMON,
    ROOF,
    SYS_ADMIN,
    T4,
    V100,
    WSL_KERNEL,
    Case,
    driver,
    process,
    run,
    without,
)

NO_CAUSE = ("unknown", 0, [])
WRITTEN = {"etc/modprobe.d/prof.conf": f"options nvidia {OPTION}=0\n"}
POD = {**CONTAINER, ".dockerenv": None, "proc/1/cgroup": "0::/kubepods/besteffort/pod1\n"}
CAPABILITY = {"proc/driver/nvidia/capabilities/profiler-device": "DeviceFileMinor: 4324\n"}
NODE = "dev/nvidia-caps/nvidia-cap4324"


def denied(cause):
    return ("denied", 77, [cause])


def unavailable(cause):
    return ("unavailable", 69, [cause])


class Permission(Case):
    def test_an_ordinary_user_on_a_fresh_machine(self):
        report = self.diagnose()
        self.assertEqual(report.answer, denied("admin-only"))
        self.assert_in_order(
            report.fix,
            "sudo env",
            "side channels",
            f"options nvidia {OPTION}=0",
            "update-initramfs -u -k all",
            "reboot",
            "nvidia-persistenced",
            "rmmod",
        )

    def test_who_may_count(self):
        for change in (
            driver(restricted=0),
            process(0, ALL),
            process(effective=PERFMON),
            {**driver("565.57.01"), **process(effective=PERFMON)},
            {**driver("535.104.05"), **process(effective=SYS_ADMIN)},
            {**CONTAINER, **driver(restricted=0)},
            {**CONTAINER, **process(0, SYS_ADMIN, SYS_ADMIN)},
        ):
            with self.subTest(change):
                self.assertEqual(self.diagnose(change).answer, NO_CAUSE)

    def test_each_distribution_has_its_own_commands(self):
        for release, step in {
            "ID=debian": f"options nvidia-current {OPTION}=0",
            'ID="rocky"\nID_LIKE="rhel centos fedora"': "dracut -f --regenerate-all",
            'ID="amzn"': "dracut -f --regenerate-all",
            "ID=manjaro\nID_LIKE=arch": "mkinitcpio -P",
            "ID=nixos": f'boot.kernelParams = [ "nvidia.{OPTION}=0" ]',
        }.items():
            with self.subTest(release):
                fix = self.diagnose({"etc/os-release": release}).fix
                self.assert_in_order(fix, step, "sudo reboot")
                self.assertEqual("update-initramfs" in fix, release == "ID=debian")
                self.assertEqual("modprobe.d" in fix, release != "ID=nixos")

    def test_a_rented_pod(self):
        root = self.machine(CONTAINER)
        report = self.examine(root)
        self.assertEqual(report.answer, denied("container-capability"))
        self.assert_in_order(report.fix, "--cap-add=PERFMON", OPTION, "only the provider")
        self.assertNotIn("sudo env", report.fix)
        self.assertIn("roof tries twins", run(ROOF, "doctor", "--sysroot", root).stdout)
        self.assertIn("securityContext", self.diagnose(POD).fix)
        self.assertNotIn("PERFMON", self.diagnose(CONTAINER, driver("550.54.15")).fix)

    def test_the_option_written_inside_a_container(self):
        report = self.diagnose(CONTAINER, WRITTEN)
        self.assertEqual(report.answer, denied("container-capability"))
        self.assertIn("never reaches the host", report.evidence)

    def test_the_capability_given_to_a_container_that_is_not_root(self):
        report = self.diagnose(CONTAINER, process(1000, 0, DOCKER_DEFAULT | SYS_ADMIN))
        self.assertEqual(report.answer, denied("container-user"))
        self.assertIn("uid 1000", report.evidence)
        self.assertIn("docker exec -it --user 0", report.fix)
        self.assertNotIn("--cap-add", report.fix)

    def test_perfmon_on_an_old_driver(self):
        for change in (process(effective=PERFMON), {**CONTAINER, **process(1000, 0, PERFMON)}):
            report = self.diagnose(driver("560.35.03"), change)
            self.assertEqual(report.answer, denied("perfmon-old-driver"))
            self.assertIn("560.35.03", report.evidence)

    def test_full_capabilities_in_a_user_namespace(self):
        report = self.diagnose(CONTAINER, process(0, ALL), {"proc/self/uid_map": "0 1000 1\n"})
        self.assertEqual(report.answer, denied("user-namespace"))
        self.assertNotIn("--cap-add", report.fix)
        self.assertIn(OPTION, report.fix)

    def test_the_capability_node(self):
        root = self.machine(driver("610.43.02"), CAPABILITY, {NODE: ""})
        (root / NODE).chmod(0o400)
        report = self.examine(root)
        self.assertEqual(report.answer, denied("capability-node"))
        self.assert_in_order(report.fix, f"setfacl -m u:1000:r /{NODE}", OPTION)
        (root / NODE).chmod(0o444)
        self.assertEqual(self.examine(root).answer, NO_CAUSE)

    def test_the_gpu_operator(self):
        mounted = {"proc/mounts": "overlay /run/nvidia/driver overlay rw 0 0\n"}
        for changes in ([mounted], [mounted, WRITTEN], [POD, mounted]):
            fix = self.diagnose(*changes).fix
            self.assert_in_order(fix, "create configmap", f"{OPTION}=0", "kernelModuleConfig")
            self.assertNotIn("modprobe", fix)
        preinstalled = {"run/nvidia/validations/host-driver-ready": ""}
        self.assertNotIn("configmap", self.diagnose(mounted, preinstalled).fix)

    def test_slurm(self):
        job = {"proc/self/environ": "A=1\0SLURM_JOB_ID=7\0"}
        self.assertIn("cluster's administrator", self.diagnose(job).fix)
        self.assertIn("srun", self.diagnose(job, without("sys", "dev", "proc/driver")).fix)

    def test_wsl_gets_no_modprobe_advice(self):
        for changes in ([without("sys", "dev", "proc/driver")], [WRITTEN, CONTAINER]):
            root = self.machine(*changes, WSL_KERNEL)
            report = self.examine(root)
            self.assertEqual(report.answer, denied("wsl"))
            self.assertIn("NVIDIA Control Panel", report.fix)
            self.assertNotRegex(run(ROOF, "doctor", "--sysroot", root).stdout, "modprobe|NVreg")

    def test_gvisor_and_jetson(self):
        version = {"proc/version": "Linux version 4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016\n"}
        report = self.diagnose(without("sys"), version)
        self.assertEqual(report.answer, unavailable("gvisor"))
        self.assertIn("compute,utility,profiling", report.fix)
        jetson = {**without("sys", "dev", "proc/driver"), "etc/nv_tegra_release": "# R36\n"}
        self.assertEqual(self.diagnose(jetson).answer, denied("jetson"))
        self.assertEqual(self.diagnose(jetson, process(0, ALL)).answer, NO_CAUSE)


class OtherLinks(Case):
    def test_no_gpu(self):
        bare = without("dev", "proc/driver")
        for device in ({f"{PCI}/vendor": "0x1002\n"}, {f"{PCI}/class": "0x040300\n"}):
            self.assertEqual(self.diagnose(bare, device).answer, unavailable("no-gpu"))
        report = self.diagnose(CONTAINER, without("dev"), {"dev/null": ""})
        self.assertEqual(report.ids[0], "no-gpu")
        self.assertIn("--gpus all", report.fix)

    def test_a_gpu_before_turing_gets_a_driver_that_runs_it(self):
        for release, step in {
            "ubuntu": "ubuntu-drivers install nvidia:580",
            "debian": "nvidia-driver libcuda1",
            "rocky": "nvidia-driver:580-dkms",
            "arch": "nvidia-580xx-dkms",
            "nixos": "hardware.nvidia.open = false",
            "sles": "proprietary modules, of release 580",
        }.items():
            bare = {**without("dev", "proc/driver"), "etc/os-release": f"ID={release}\n"}
            with self.subTest(release):
                for gpu in (V100, P100):
                    fix = self.diagnose(bare, gpu).fix
                    self.assertIn(step, fix)
                    self.assertNotIn("nvidia-open", fix)
                self.assertNotIn("580", self.diagnose(bare, T4).fix)

    def test_a_gpu_before_volta_is_not_sent_after_permission(self):
        self.assertEqual(self.diagnose(P100).answer, unavailable("chip-unsupported"))
        no_driver = self.diagnose(without("dev", "proc/driver"), K80)
        self.assertEqual(no_driver.answer, unavailable("chip-unsupported"))
        self.assertEqual(self.diagnose(V100).answer, denied("admin-only"))

    def test_the_oldest_gpu_with_counters_decides(self):
        bare = {**without("dev", "proc/driver"), "etc/os-release": "ID=rocky\n"}
        for slot in ("00", "02"):
            other = {f"{PCI}/vendor": "0x10de\n", f"{PCI}/class": "0x030000\n", **T4}
            other = {path.replace(":01:", f":{slot}:"): text for path, text in other.items()}
            self.assertEqual(self.diagnose(K80, other).answer, denied("admin-only"))
            self.assertIn("580-dkms", self.diagnose(bare, V100, other).fix)

    def test_a_missing_uvm_node_gets_a_hint(self):
        allowed = driver(restricted=0)
        self.assertNotIn("hint", self.diagnose(allowed).json)
        root = self.snapshot(self.machine(allowed, without("dev/nvidia-uvm")))
        self.assertEqual(self.examine(root).answer, NO_CAUSE)
        text = run(ROOF, "doctor", "--sysroot", root).stdout
        self.assertRegex(text, "Hint: /dev/nvidia-uvm is missing.*nvidia-modprobe -u")
        inside = self.diagnose(CONTAINER, without("dev/nvidia-uvm"))
        self.assertIn("on the host", inside.json["hint"])

    def test_no_driver(self):
        report = self.diagnose(
            without("dev", "proc/driver"),
            {
                "proc/modules": "video 1 0\nnouveau 2 0\n",
                "sys/kernel/security/lockdown": "none [integrity] confidentiality\n",
            },
        )
        self.assertEqual(report.answer, unavailable("no-driver"))
        self.assertRegex(report.evidence, "nouveau.*Secure Boot")
        self.assert_in_order(
            report.fix, "linux-headers", "blacklist", "mokutil", "initramfs", "reboot"
        )

    def test_driver_mismatch_comes_before_permission(self):
        newer = {"usr/lib/x86_64-linux-gnu/libcuda.so.580.95.05": ""}
        report = self.diagnose(newer)
        self.assertEqual(report.answer, ("unavailable", 69, ["driver-mismatch", "admin-only"]))
        self.assertRegex(report.evidence, "580.65.06.*580.95.05")
        matching = {"usr/lib64/libcuda.so.580.65.06": ""}
        self.assertEqual(self.diagnose(newer, matching).ids, ["admin-only"])

    def test_dcgm_is_busy_and_no_permission_problem(self):
        report = self.diagnose(DCGM, driver(restricted=0))
        self.assertEqual(report.answer, unavailable("counters-busy"))
        self.assertIn("nv-hostengine (pid 812)", report.evidence)
        self.assert_in_order(report.fix, "dcgmi profile --pause", "dcgmi profile --resume")
        self.assertNotIn(OPTION, report.fix)
        self.assertEqual(
            self.diagnose({"proc/9/comm": "ncurses\n"}, process(0, ALL)).answer, NO_CAUSE
        )

    def test_the_record_and_the_chain(self):
        root = self.machine({"proc/driver/nvidia/gpus/0/information": "Model: \t\t NVIDIA L4\n"})
        report = self.examine(root).json
        self.assertEqual(
            {key: value for key, value in report["machine"].items() if value is not None},
            {
                "os": "Ubuntu 24.04 LTS",
                "kernel": "6.8.0-40-generic",
                "cpu": "AMD EPYC 7R32",
                "cpu_threads": 2,
                "memory_mib": 16384,
                "driver": "580.65.06",
                "gpus": [{"name": "NVIDIA L4"}],
            },
        )
        text = run(ROOF, "doctor", "--sysroot", root).stdout
        self.assertEqual(
            re.findall(r"^  (ok|failed) +(\w+)", text, re.M),
            [
                ("ok", "PCI"),
                ("ok", "driver"),
                ("ok", "device"),
                ("failed", "permission"),
                ("ok", "other"),
            ],
        )


class BadInput(Case):
    def test_bad_usage(self):
        for words in (
            ["--sysroot", self.folder / "absent"],
            ["--sysroot", ROOF],
            ["--sysroot", ""],
            ["--timeout", "0"],
            ["--timeout", "soon"],
            ["--program", "no-such-program"],
            ["--nonsense"],
            ["extra"],
        ):
            with self.subTest(words):
                result = run(ROOF, "doctor", *words)
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertTrue(result.stderr)

    def test_links_out_of_the_folder_are_not_followed(self):
        outside = self.machine(driver(restricted=0))
        root = self.machine({"etc/os-release": None})
        (root / "etc").mkdir()
        (root / "etc/os-release").symlink_to(outside / "etc/os-release")
        self.assertIsNone(self.examine(root).json["machine"]["os"])

    def test_odd_files(self):
        chance = random.Random(1)
        files = {**HOST, **WRITTEN, **DCGM, **CAPABILITY, "proc/cmdline": f"nvidia.{OPTION}=1"}
        for _ in range(100):
            root = self.machine(files)
            for name in chance.sample(sorted(files), 4):
                path, text = root / name, files[name].encode()
                cut = chance.randrange(len(text) + 1)
                junk = chance.choice([b"\0", b"\x1b[2J\xff", b"9" * 5000, b'"', b"\\", b"-"])
                path.unlink()
                kind = chance.randrange(6)
                if kind < 3:
                    (path.mkdir, lambda p=path: os.mkfifo(p), lambda p=path: p.symlink_to(p))[
                        kind
                    ]()
                else:
                    path.write_bytes(text[:cut] + junk + text[cut:] * (kind % 2))
            self.assertIn(self.examine(root).status, (0, 69, 77))
            self.assertNotIn("\x1b", run(ROOF, "doctor", "--sysroot", root).stdout)


if __name__ == "__main__":
    harness.main()
