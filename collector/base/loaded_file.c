#include "collector/base/loaded_file.h"

#include <link.h>
#include <stdio.h>

struct search {
    uintptr_t address;
    struct loaded_file *found;
};

static int find_file(struct dl_phdr_info *file, size_t size, void *argument)
{
    (void)size;
    const struct search *search = argument;
    struct loaded_file *found = search->found;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++) {
        uintptr_t start = file->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && search->address - start < part->p_memsz) {
            snprintf(found->path, sizeof found->path, "%s", file->dlpi_name);
            found->base = file->dlpi_addr;
            found->segment = start;
            found->segment_size = part->p_memsz;
            return true;
        }
    }
    return false;
}

bool loaded_file_at(uintptr_t address, struct loaded_file *found)
{
    return dl_iterate_phdr(find_file, &(struct search){address, found});
}
