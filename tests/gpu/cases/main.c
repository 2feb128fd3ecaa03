/* roof-gpu-cases: small programs that check their own results and print what roof must count. */
#include <dlfcn.h>
#include <err.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/common/program.h"
#include "tests/gpu/cases/cases.h"
#include "tests/loading.h"

#define ENTRY(name) {#name, case_##name},
#define WORD(name) " " #name

static const struct entry {
    const char *name;
    void (*run)(int repeats);
} entries[] = {CASES(ENTRY){0}};

static const struct entry *find(const char *name)
{
    for (const struct entry *entry = entries; entry->name; entry++) {
        if (strcmp(entry->name, name) == 0)
            return entry;
    }
    errx(ROOF_EXIT_USAGE, "there is no case %s; there are" CASES(WORD), name);
}

void run_in_constructor(void)
{
    roof_use_device(0);
    find(getenv("CASE_WHILE_LOADING"))->run(1);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    if (argc < 3)
        errx(ROOF_EXIT_USAGE, "usage: roof-gpu-cases REPEATS CASE...\ncases:" CASES(WORD));
    int repeats = (int)roof_parse_count("REPEATS", argv[1], 1, 100000);
    for (int i = 2; i < argc; i++)
        find(argv[i]);
    if (getenv("CASE_WHILE_LOADING") && !dlopen("$ORIGIN/libloading.so", RTLD_NOW))
        errx(ROOF_EXIT_UNAVAILABLE, "%s", dlerror());
    roof_use_device(0);
    for (int i = 2; i < argc; i++)
        find(argv[i])->run(repeats);
    return 0;
}
