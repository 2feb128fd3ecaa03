#include "collector/attach/no_driver.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/settings.h"
#include "collector/sources/refusal.h"
#include "roofline/model/status.h"

static int is_cuda_library(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return strstr(library->dlpi_name, "libcudart.") || strstr(library->dlpi_name, "libcuda.");
}

/* With a static runtime, only the section that holds its kernels gives a program away. */
static bool program_has_kernels(void)
{
    static const char section[] = ".nv_fatbin";
    int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    Elf64_Ehdr header;
    Elf64_Shdr table;
    char names[8192];
    ssize_t size = 0;
    if (pread(file, &header, sizeof header, 0) == sizeof header &&
        pread(file, &table, sizeof table,
              (off_t)(header.e_shoff + header.e_shstrndx * sizeof table)) == sizeof table)
        size = pread(file, names, table.sh_size < sizeof names ? table.sh_size : sizeof names,
                     (off_t)table.sh_offset);
    close(file);
    return size > 0 && memmem(names, (size_t)size, section, sizeof section);
}

void no_driver_check(void)
{
    if (access("/dev/nvidiactl", R_OK | W_OK) == 0 || access("/dev/dxg", F_OK) == 0 ||
        !(dl_iterate_phdr(is_cuda_library, NULL) || program_has_kernels()))
        return;
    settings_load();
    roof_status_send(ROOF_EVENT_NO_DRIVER, "%s", "");
    refusal_report((struct roof_refusal){.kind = ROOF_REFUSAL_NO_DRIVER});
    refusal_exit_if_required();
}
