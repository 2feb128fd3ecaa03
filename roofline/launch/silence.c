#include "roofline/launch/silence.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/diagnosis/program.h"
#include "roofline/diagnosis/refusal.h"
#include "roofline/support/say.h"

static bool names_loader(FILE *file, const Elf64_Ehdr *header)
{
    Elf64_Phdr segment;
    bool found = fseek(file, (long)header->e_phoff, SEEK_SET) != 0;
    for (int i = 0; !found && i < header->e_phnum && fread(&segment, sizeof segment, 1, file); i++)
        found = segment.p_type == PT_INTERP;
    return found;
}

/* What about the file keeps a preloaded library out, or NULL. */
static const char *obstacle_in(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return NULL;
    const char *obstacle = NULL;
    Elf64_Ehdr header;
    if (fread(&header, sizeof header, 1, file) && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
        if (header.e_ident[EI_CLASS] != ELFCLASS64)
            obstacle = "is a 32-bit program, which can't load the collector";
        else if (!names_loader(file, &header))
            obstacle = "is statically linked, so nothing can be preloaded, and it never started a "
                       "CUDA driver that would load the collector";
    }
    fclose(file);
    return obstacle;
}

static bool all_finished(const struct roof_watch *watch)
{
    for (size_t i = 0; i < watch->process_count; i++) {
        if (!watch->processes[i].finished)
            return false;
    }
    return true;
}

void roof_silence_explain(const struct roof_watch *watch, const char *program)
{
    if (watch->seen[ROOF_EVENT_STARTED]) {
        roof_say("CUDA started, but no CSV was written: %s",
                 all_finished(watch) ? "no kernel ran."
                 : watch->seen[ROOF_EVENT_REFUSED]
                     ? "the collector failed as said above. `roof doctor` checks this machine."
                     : "the program ended abruptly or still runs, and roof saw no launch.");
    } else if (watch->seen[ROOF_EVENT_NO_DRIVER]) {
        roof_say("nothing was recorded: CUDA did not start, for lack of a driver or a GPU. "
                 "`roof doctor` finds the cause.");
    } else if (watch->seen[ROOF_EVENT_LOADED]) {
        roof_say("nothing was recorded: %s never used CUDA. If it starts the real program with a "
                 "cleared environment or elsewhere (env -i, sudo, ssh, srun, a container), put "
                 "`roof run` after that step.",
                 program);
    } else if (!roof_secure_exec_explain(program, stderr)) {
        char *path = roof_program_find(program);
        const char *obstacle = path ? obstacle_in(path) : NULL;
        roof_say("the collector never reported in: %s %s.", program,
                 obstacle ? obstacle : "did not load it; look for a message from ld.so above");
        free(path);
    }
}
