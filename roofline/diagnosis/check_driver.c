/* The links before CUDA starts: the PCI device, the kernel module, its nodes and libcuda. */
#include <stdlib.h>
#include <string.h>

#include "roofline/diagnosis/checks.h"
#include "roofline/diagnosis/host_fix.h"
#include "roofline/model/status.h"

#define UNAVAILABLE ROOF_EXIT_UNAVAILABLE
#define CREATE_UVM_NODE "sudo nvidia-modprobe -u -c 0"

enum cuda_result {
    CUDA_STUB_LIBRARY = 34,
    CUDA_NO_DEVICE = 100,
    CUDA_SYSTEM_NOT_READY = 802,
    CUDA_DRIVER_MISMATCH = 803,
    CUDA_COMPAT_NOT_SUPPORTED = 804,
    CUDA_UNKNOWN = 999,
};

static void pass_gpu_in(struct roof_diagnosis *diagnosis)
{
    unsigned traits = diagnosis->machine->traits;
    roof_fix_say(diagnosis, "If the host has a GPU, start the container with it:");
    if (traits & ROOF_IN_KUBERNETES)
        roof_fix_say(diagnosis, "  resources: {limits: {nvidia.com/gpu: 1}}");
    else if (traits & ROOF_IN_APPTAINER)
        roof_fix_run(diagnosis, "apptainer exec --nv IMAGE roof doctor");
    else if (traits & ROOF_IN_PODMAN)
        roof_fix_run(diagnosis, "podman run --device nvidia.com/gpu=all IMAGE");
    else
        roof_fix_run(diagnosis, "docker run --gpus all IMAGE");
}

static void add_no_gpu(struct roof_diagnosis *diagnosis, const char *evidence)
{
    unsigned traits = diagnosis->machine->traits;
    roof_cause_add(diagnosis, "no-gpu", UNAVAILABLE, "%s", evidence);
    if (traits & ROOF_IN_CONTAINER)
        pass_gpu_in(diagnosis);
    if (traits & ROOF_ON_SLURM) {
        roof_fix_say(diagnosis, "A login node has no GPU. Ask a GPU node:");
        roof_fix_run(diagnosis, "srun --gpus=1 roof doctor");
    }
    roof_fix_say(diagnosis,
                 "Without an NVIDIA GPU, choose a machine or cloud instance that has one.");
}

static void install_driver(struct roof_diagnosis *diagnosis)
{
    bool legacy = roof_machine_is_legacy(diagnosis->machine);
    if (legacy)
        roof_fix_say(
            diagnosis,
            "A GPU before Turing needs the proprietary modules, of release 580 at the latest.");
    switch (diagnosis->machine->family) {
    case ROOF_FAMILY_UBUNTU:
        roof_fix_run(diagnosis, "sudo apt-get update && sudo apt-get install "
                                "linux-headers-\"$(uname -r)\" ubuntu-drivers-common");
        roof_fix_run(diagnosis, "sudo ubuntu-drivers install%s", legacy ? " nvidia:580" : "");
        break;
    case ROOF_FAMILY_DEBIAN:
        roof_fix_say(diagnosis, "With contrib, non-free and non-free-firmware in APT's sources:");
        roof_fix_run(diagnosis, "sudo apt-get update && sudo apt-get install "
                                "linux-headers-\"$(uname -r)\" nvidia-driver libcuda1");
        break;
    case ROOF_FAMILY_RED_HAT:
        roof_fix_say(diagnosis, "With NVIDIA's CUDA repository added:");
        if (legacy)
            roof_fix_run(diagnosis, "sudo dnf module enable nvidia-driver:580-dkms");
        roof_fix_run(diagnosis, "sudo dnf install kernel-devel-\"$(uname -r)\" %s",
                     legacy ? "cuda-drivers" : "nvidia-open");
        break;
    case ROOF_FAMILY_ARCH:
        roof_fix_run(diagnosis, "sudo pacman -S linux-headers%s",
                     legacy ? "" : " nvidia-open-dkms");
        if (legacy)
            roof_fix_say(diagnosis, "Then build nvidia-580xx-dkms from the AUR.");
        break;
    case ROOF_FAMILY_NIXOS:
        roof_fix_say(diagnosis,
                     "In configuration.nix: services.xserver.videoDrivers = [ \"nvidia\" ];%s",
                     legacy ? " hardware.nvidia.open = false;" : "");
        break;
    default:
        roof_fix_say(diagnosis, "Use this distribution's packages for both.");
    }
}

static void add_no_driver(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    bool nouveau = machine->traits & ROOF_HAS_NOUVEAU, locked = machine->traits & ROOF_HAS_LOCKDOWN;
    roof_cause_add(
        diagnosis, "no-driver", UNAVAILABLE,
        "there is an NVIDIA GPU, but its driver is not loaded (no /proc/driver/nvidia)%s%s",
        nouveau ? "; nouveau holds the GPU" : "",
        locked ? "; Secure Boot lets only signed modules load" : "");
    if (machine->traits & ROOF_IN_CONTAINER) {
        roof_fix_say(diagnosis, "The driver belongs on the host: run `roof doctor` there.");
        pass_gpu_in(diagnosis);
        return;
    }
    if (!nouveau) {
        roof_fix_say(diagnosis, "If the driver is installed, this loads it or says why not:");
        roof_fix_run(diagnosis, "sudo modprobe nvidia");
    }
    roof_fix_say(diagnosis, "Install the kernel's headers and the driver:");
    install_driver(diagnosis);
    if (nouveau)
        roof_fix_run(diagnosis,
                     "echo 'blacklist nouveau' | sudo tee /etc/modprobe.d/no-nouveau.conf");
    if (locked) {
        roof_fix_say(diagnosis,
                     "Enrol the key that signs the module, and confirm it on the console "
                     "as the machine starts:");
        roof_fix_run(diagnosis, "sudo mokutil --import %s",
                     machine->family == ROOF_FAMILY_UBUNTU ? "/var/lib/shim-signed/mok/MOK.der"
                                                           : "/var/lib/dkms/mok.pub");
    }
    roof_fix_rebuild_and_reboot(diagnosis);
}

static void add_mismatch(struct roof_diagnosis *diagnosis)
{
    const struct roof_machine *machine = diagnosis->machine;
    roof_cause_add(diagnosis, "driver-mismatch", UNAVAILABLE,
                   "the loaded kernel module (%s) and libcuda (%s) are of different releases",
                   *machine->driver ? machine->driver : "version unknown",
                   *machine->libcuda ? machine->libcuda : "version unknown");
    if (machine->traits & ROOF_IN_CONTAINER) {
        roof_fix_say(diagnosis,
                     "The container must use the host's libcuda: take driver packages out "
                     "of the image, and cuda/compat out of LD_LIBRARY_PATH.");
        roof_fix_say(diagnosis, "If the host's driver was just upgraded, reboot the host.");
    } else {
        roof_fix_say(diagnosis, "After an upgrade the old module stays loaded until:");
        roof_fix_run(diagnosis, "sudo reboot");
    }
}

static void add_device_nodes(struct roof_diagnosis *diagnosis)
{
    const char *closed = diagnosis->machine->closed_node;
    roof_cause_add(diagnosis, "device-nodes", UNAVAILABLE, "the driver is loaded, but %s%s",
                   *closed ? "this user may not open " : "its nodes are missing from /dev", closed);
    if (*closed) {
        roof_fix_say(diagnosis, "Join the node's group, usually video, and log in again:");
        roof_fix_run(diagnosis, "ls -l %s", closed);
        roof_fix_run(diagnosis, "sudo usermod -aG video \"$USER\"");
    } else {
        roof_fix_say(diagnosis, "These create them:");
        roof_fix_run(diagnosis, "sudo nvidia-smi");
        roof_fix_run(diagnosis, CREATE_UVM_NODE);
    }
}

static void add_no_uvm(struct roof_diagnosis *diagnosis)
{
    roof_cause_add(diagnosis, "device-nodes", UNAVAILABLE,
                   "the driver is loaded, but /dev/nvidia-uvm, which CUDA needs, is missing");
    bool inside = diagnosis->machine->traits & ROOF_IN_CONTAINER;
    roof_fix_say(diagnosis,
                 "This loads its module and creates it%s:", inside ? ", on the host" : "");
    roof_fix_run(diagnosis, CREATE_UVM_NODE);
    if (inside)
        pass_gpu_in(diagnosis);
}

/* On a host the node appears only when CUDA first starts, so its absence alone is no cause. */
static void hint_at_uvm(struct roof_diagnosis *diagnosis)
{
    diagnosis->hint =
        diagnosis->machine->traits & ROOF_IN_CONTAINER
            ? "/dev/nvidia-uvm is missing, and CUDA can't create it in a container. Run "
              "`" CREATE_UVM_NODE "` on the host, and start the container again with the GPU."
            : "/dev/nvidia-uvm is missing. CUDA creates it as it starts if nvidia-modprobe is "
              "installed; if CUDA fails, run `" CREATE_UVM_NODE "`.";
}

static void add_no_libcuda(struct roof_diagnosis *diagnosis, const char *detail)
{
    const struct roof_machine *machine = diagnosis->machine;
    roof_cause_add(diagnosis, "no-libcuda", UNAVAILABLE, "the driver's library does not load: %s",
                   detail ? detail : "libcuda.so.1");
    if (machine->traits & ROOF_IN_CONTAINER) {
        pass_gpu_in(diagnosis);
        roof_fix_say(diagnosis, "NVIDIA_DRIVER_CAPABILITIES must include compute.");
    } else if (machine->traits & ROOF_ON_WSL) {
        roof_fix_say(diagnosis, "Install the NVIDIA driver in Windows, and none in Linux. Then:");
        roof_fix_run(diagnosis, "export LD_LIBRARY_PATH=/usr/lib/wsl/lib");
    } else {
        roof_fix_say(diagnosis, "It comes with the driver, not the toolkit:");
        install_driver(diagnosis);
    }
}

static void add_cuda_failed(struct roof_diagnosis *diagnosis, int result)
{
    const char *visible = diagnosis->machine->live ? getenv("CUDA_VISIBLE_DEVICES") : NULL;
    if (result)
        roof_cause_add(diagnosis, "cuda-failed", UNAVAILABLE, "cuInit returned error %d", result);
    else
        roof_cause_add(diagnosis, "cuda-failed", UNAVAILABLE, "CUDA did not start");
    if (result == CUDA_STUB_LIBRARY) {
        roof_fix_say(diagnosis,
                     "That libcuda is the toolkit's stub, which is only for linking. Take "
                     "its stubs folder out of LD_LIBRARY_PATH.");
    } else if (result == CUDA_SYSTEM_NOT_READY) {
        roof_fix_say(diagnosis, "GPUs on an NVSwitch wait for the fabric manager:");
        roof_fix_run(diagnosis, "sudo systemctl start nvidia-fabricmanager");
    } else if (visible && (!result || result == CUDA_NO_DEVICE)) {
        roof_fix_say(diagnosis,
                     "CUDA_VISIBLE_DEVICES is \"%s\", which may hide every GPU:", visible);
        roof_fix_run(diagnosis, "unset CUDA_VISIBLE_DEVICES");
    } else {
        roof_fix_say(diagnosis, "The driver tells more:");
        roof_fix_run(diagnosis, "nvidia-smi; sudo dmesg | grep NVRM");
    }
}

/* True if it added a cause. WSL, Jetson and gVisor have neither the PCI device nor the module. */
static bool check_module(struct roof_diagnosis *diagnosis, bool failed)
{
    const struct roof_machine *machine = diagnosis->machine;
    bool has_nodes = machine->gpu_nodes || machine->has_control_node;
    bool inside = machine->traits & ROOF_IN_CONTAINER;
    if (machine->traits & (ROOF_ON_WSL | ROOF_ON_JETSON) ||
        (machine->traits & ROOF_IN_GVISOR && (has_nodes || !failed)))
        return false;
    if (!machine->pci_gpus && !has_nodes && !machine->has_driver)
        add_no_gpu(diagnosis,
                   "there is no NVIDIA display device on the PCI bus, and no /dev/nvidia*");
    else if (!machine->has_driver && !(inside && has_nodes))
        add_no_driver(diagnosis);
    else if (inside && machine->has_dev && !has_nodes)
        add_no_gpu(diagnosis, "the host has the driver, but this container has no /dev/nvidia*");
    else if (failed && (!has_nodes || *machine->closed_node)) /* cuInit tries to make them */
        add_device_nodes(diagnosis);
    else
        return false;
    return true;
}

static bool lacks_uvm(const struct roof_machine *machine)
{
    return machine->has_control_node && !machine->has_uvm_node &&
           !(machine->traits & (ROOF_ON_WSL | ROOF_ON_JETSON));
}

void roof_check_driver(struct roof_diagnosis *diagnosis, const struct roof_refusal *refusal)
{
    const struct roof_machine *machine = diagnosis->machine;
    int result = refusal ? refusal->cuda_result : 0;
    bool told = result == CUDA_DRIVER_MISMATCH || result == CUDA_COMPAT_NOT_SUPPORTED;
    bool differ =
        *machine->driver && *machine->libcuda && strcmp(machine->driver, machine->libcuda) != 0;
    bool tried = refusal && refusal->kind == ROOF_REFUSAL_NO_DRIVER;
    /* No driver would help. */
    if (machine->generation == ROOF_GENERATION_KEPLER && roof_check_chip(diagnosis, NULL))
        return;
    if (!told && result != CUDA_SYSTEM_NOT_READY && check_module(diagnosis, tried))
        return;
    if (refusal && refusal->kind == ROOF_REFUSAL_NO_LIBCUDA)
        add_no_libcuda(diagnosis, refusal->detail);
    else if (told || (differ && !result))
        add_mismatch(diagnosis);
    else if (refusal && lacks_uvm(machine) && (!result || result == CUDA_UNKNOWN))
        add_no_uvm(diagnosis);
    else if (refusal)
        add_cuda_failed(diagnosis, result);
    if (!refusal && lacks_uvm(machine))
        hint_at_uvm(diagnosis);
}
