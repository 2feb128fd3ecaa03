#include "roofline/read/runs.h"

#include <string.h>
#include <sys/stat.h>

#include "roofline/model/numbers.h"
#include "roofline/support/memory.h"
#include "roofline/support/say.h"

/* The ranks of one run may exit, and their files be copied, this far apart. */
#define SKEW_NS 10e9

struct roof_rank_file {
    const char *path, *host;
    double rank, pid;
    double began_ns, written_ns;
};

static bool warn_if_older(const struct roof_rank_file *old, const struct roof_rank_file *later)
{
    double gap_ns = later->began_ns - old->written_ns;
    /* A launcher starts its ranks in order, so in one run a higher rank has a higher pid. */
    bool out_of_order =
        old->rank > later->rank && old->pid < later->pid && strcmp(old->host, later->host) == 0;
    if (gap_ns <= (out_of_order ? 0 : SKEW_NS))
        return false;
    roof_say("Warning: %s was last written %s before the work in %s began, so the files seem to be "
             "of different runs.",
             old->path, roof_format_duration(gap_ns).text, later->path);
    return true;
}

void roof_runs_check(struct roof_runs *runs, FILE *file, const char *path,
                     const struct roof_row *row)
{
    struct stat status;
    if (!roof_known(row->rank) || fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode))
        return;
    double written_ns = 1e9 * (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec;
    struct roof_rank_file added = {
        path, row->host, row->rank, row->pid, written_ns - fmax(row->run_wall_ns, 0), written_ns};
    for (size_t i = 0; i < runs->count && !runs->warned; i++)
        runs->warned =
            warn_if_older(&added, &runs->files[i]) || warn_if_older(&runs->files[i], &added);
    runs->files = roof_array_grow(runs->files, runs->count, &runs->capacity, sizeof *runs->files);
    runs->files[runs->count++] = added;
}
