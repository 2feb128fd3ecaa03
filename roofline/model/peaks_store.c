#include "roofline/model/peaks_store.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/model/cache.h"
#include "roofline/model/numbers.h"

char *roof_peaks_path(const char *uuid)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, "peaks-%s.csv", uuid);
    return *uuid ? roof_cache_path(name) : NULL;
}

static void write_rates(FILE *out, const char *const *names, const double *rates, int count)
{
    for (int i = 0; i < count; i++) {
        if (rates[i] > 0)
            fprintf(out, "%s,%.1f\n", names[i], rates[i]);
    }
}

void roof_peaks_write(FILE *out, const struct roof_ceilings *ceilings)
{
    locale_t previous = uselocale(roof_c_locale());
    fputs("ceiling,rate\n", out);
    write_rates(out, roof_level_names, ceilings->gb_per_s, ROOF_LEVELS);
    write_rates(out, roof_work_names, ceilings->gflops_per_s, ROOF_WORK_KINDS);
    uselocale(previous);
}

static double *find_ceiling(struct roof_ceilings *ceilings, const char *name)
{
    for (int level = 0; level < ROOF_LEVELS; level++) {
        if (strcmp(name, roof_level_names[level]) == 0)
            return &ceilings->gb_per_s[level];
    }
    for (int kind = 0; kind < ROOF_WORK_KINDS; kind++) {
        if (strcmp(name, roof_work_names[kind]) == 0)
            return &ceilings->gflops_per_s[kind];
    }
    return NULL;
}

bool roof_peaks_load(const char *uuid, struct roof_ceilings *ceilings)
{
    char *path = roof_peaks_path(uuid);
    FILE *in = path ? fopen(path, "re") : NULL;
    free(path);
    if (!in)
        return false;
    struct roof_ceilings measured = roof_ceilings_unknown();
    bool any = false;
    char name[32], number[32];
    while (fscanf(in, " %31[^,],%31s", name, number) == 2) {
        double *ceiling = find_ceiling(&measured, name);
        double rate;
        if (ceiling && roof_parse_number(number, &rate) && rate > 0) {
            *ceiling = rate;
            any = true;
        }
    }
    fclose(in);
    roof_ceilings_take_measured(ceilings, &measured);
    return any;
}
