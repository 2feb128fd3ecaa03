/* The log, and the copies of cubins. Each line is written at once, since the program may crash. */
#include <err.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "collector/base/map.h"
#include "tests/gpu/twins/inject.h"

static FILE *notes;
static const char *folder;
static bool gauges_memory;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map cubin_by_symbol; /* the latest, as the number in its file's name */
static char twin_name[64];
static CUresult (*load_module)(CUmodule *, const void *);

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

struct gauges gauges_read(void)
{
    struct gauges gauges = {.ms = now_ms()};
    FILE *memory = gauges_memory ? fopen("/proc/self/statm", "r") : NULL;
    if (memory) {
        char line[128] = "";
        size_t free_bytes = 0, total;
        long long pages[3] = {0}; /* all, those that are resident, and those of files */
        char *next = fgets(line, sizeof line, memory);
        for (size_t i = 0; next && i < 3; i++)
            pages[i] = strtoll(next, &next, 10);
        fclose(memory);
        calls.cuMemGetInfo_v2(&free_bytes, &total);
        gauges.host_bytes = (pages[1] - pages[2]) * sysconf(_SC_PAGESIZE);
        gauges.free_device_bytes = (long long)free_bytes;
    }
    return gauges;
}

/* Processes that load the same cubin write it once. */
static void save(const char *name, struct bytes cubin)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.cubin", folder, name);
    FILE *file = folder ? fopen(path, "wx") : NULL;
    if (file) {
        fwrite(cubin.data, 1, cubin.size, file);
        fclose(file);
    }
}

/* A twin's cubin ends with its tables. */
static CUresult save_and_load(CUmodule *module, const void *image)
{
    const Elf64_Ehdr *header = image;
    if (memcmp(image, ELFMAG, SELFMAG) == 0)
        save(twin_name,
             (struct bytes){image, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) +
                                       header->e_phnum * sizeof(Elf64_Phdr)});
    return load_module(module, image);
}

void save_twins_as(unsigned kernel, char kind, unsigned habits)
{
    snprintf(twin_name, sizeof twin_name, "twin-%d-%u-%c%u", getpid(), kernel, kind, habits);
}

void notes_open(void)
{
    const char *path = getenv("TWINS_LOG");
    notes = path ? fopen(path, "ae") : stderr;
    if (!notes)
        err(1, "%s", path);
    setvbuf(notes, NULL, _IOLBF, 1 << 17);
    folder = getenv("TWINS_CUBINS");
    gauges_memory = getenv("TWINS_GAUGE_MEMORY");
    load_module = twin_driver.cuModuleLoadData;
    twin_driver.cuModuleLoadData = save_and_load;
}

void note_module(struct bytes cubin, double ms, const char *call)
{
    struct elf elf;
    bool is_cubin = elf_open(&elf, cubin.data, cubin.size);
    uint64_t number = cubin.size;
    for (size_t at = 0; at < cubin.size; at += cubin.size < 1 << 20 ? 4 : 404)
        number = hash_add(number, bytes_word(cubin, at));
    number |= 1;
    char name[32];
    snprintf(name, sizeof name, "%016llx", (unsigned long long)number);
    save(name, cubin);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; is_cubin && i < elf.symbol_count; i++) {
        if (elf_is_kernel(elf_symbol(&elf, i)))
            map_put(&cubin_by_symbol, hash_text(0, elf_symbol_name(&elf, elf_symbol(&elf, i))),
                    (void *)(uintptr_t)number);
    }
    pthread_mutex_unlock(&lock);
    fprintf(notes,
            "{\"is\":\"module\",\"bytes\":%zu,\"ms\":%.3f,\"cubin\":\"%s\",\"call\":\"%s\"}\n",
            cubin.size, ms, name, call);
}

void note_kernel(unsigned number, const char *symbol)
{
    pthread_mutex_lock(&lock);
    uintptr_t cubin = (uintptr_t)map_get(&cubin_by_symbol, hash_text(0, symbol));
    pthread_mutex_unlock(&lock);
    fprintf(
        notes,
        "{\"is\":\"kernel\",\"kernel\":%u,\"pid\":%d,\"symbol\":\"%s\",\"cubin\":\"%016llx\"}\n",
        number, getpid(), symbol, (unsigned long long)cubin);
}

void note_twin(unsigned kernel, char kind, unsigned habits, const char *refusal,
               struct twin_cost cost, const struct gauges gauges[3])
{
    fprintf(notes,
            "{\"is\":\"twin\",\"kernel\":%u,\"kind\":\"%c\",\"habits\":%u,\"refusal\":\"%s\","
            "\"prepare_ms\":%.3f,\"load_ms\":%.3f,\"more_registers\":%d,\"host_told\":%zu,"
            "\"host_taken\":%lld,\"device_told\":%zu,\"device_taken\":%lld}\n",
            kernel, kind, habits, refusal, gauges[1].ms - gauges[0].ms, gauges[2].ms - gauges[1].ms,
            cost.has_more_registers, cost.host_bytes, gauges[2].host_bytes - gauges[0].host_bytes,
            cost.device_bytes, gauges[0].free_device_bytes - gauges[2].free_device_bytes);
}

void note_launch(const struct call *call, unsigned kernel, char kind, unsigned habits,
                 const char *refusal, bool with_arguments)
{
    flockfile(notes);
    fprintf(notes,
            "{\"is\":\"launch\",\"id\":%u,\"kernel\":%u,\"kind\":\"%c\",\"habits\":%u,"
            "\"refusal\":\"%s\",\"blocks\":%llu,\"threads\":%u,\"arguments\":\"",
            call->id, kernel, kind, habits, refusal, (unsigned long long)call->launch.blocks,
            call->launch.threads);
    for (size_t i = 0; with_arguments && i < call->launch.arguments.size; i++)
        fprintf(notes, "%02x", call->launch.arguments.data[i]);
    fputs("\"}\n", notes);
    funlockfile(notes);
}

void note_end(uint32_t id, CUresult result)
{
    fprintf(notes, "{\"is\":\"end\",\"id\":%u,\"error\":%d}\n", id, (int)result);
}

void note_counts(uint32_t id, const struct twin_counts *counts)
{
    flockfile(notes);
    fprintf(notes, "{\"is\":\"counts\",\"id\":%u,\"counts\":{", id);
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (counts->flops[kind] > 0)
            fprintf(notes, "\"%s\":%.0f,", roof_work_names[kind], counts->flops[kind]);
    }
    fprintf(notes, "\"read\":%.0f,\"written\":%.0f},\"no_flops\":\"%s\",\"no_footprint\":\"%s\"}\n",
            fmax(counts->read_bytes, 0), fmax(counts->written_bytes, 0),
            counts->why_no_flops ? counts->why_no_flops : "",
            counts->why_no_footprint ? counts->why_no_footprint : "");
    funlockfile(notes);
}

void note_time(uint32_t id, uint64_t ns, bool is_tally)
{
    fprintf(notes, "{\"is\":\"%s\",\"id\":%u,\"ns\":%llu}\n", is_tally ? "tally" : "time", id,
            (unsigned long long)ns);
}
