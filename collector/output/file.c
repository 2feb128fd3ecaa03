#include "collector/output/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/base/claim.h"
#include "collector/base/job.h"
#include "collector/base/log.h"
#include "collector/base/settings.h"
#include "collector/output/path.h"
#include "roofline/model/csv_writer.h"
#include "roofline/model/status.h"
#include "roofline/model/write_signals.h"

#define MAX_ATTEMPTS 1000
#define MAX_SENTENCE (PATH_MAX + 256)

struct place {
    char wanted[PATH_MAX];
    char path[PATH_MAX]; /* the variant of it that this process holds, or "" */
    char kept[PATH_MAX + 8];
    struct claim name;
    bool is_stream, has_written;
    double launches; /* in the last write that succeeded */
    int error;       /* of the last write */
};

/* The user's place, and one in the temporary folder. Once the rows have moved there, they stay. */
static struct place chosen, spare, *current = &chosen;
static double launches_so_far;

static const char *name_of(const struct place *place)
{
    return *place->path ? place->path : *place->wanted ? place->wanted : settings.options.output;
}

static void move_to_spare(void)
{
    log_message(
        "can't write %s: %s. Writing %s instead; ROOF_OUTPUT (--output) names another place.",
        name_of(&chosen), strerror(chosen.error), name_of(&spare));
    current = &spare;
}

/* 0, or the reason why the wanted path can't be written. */
static int check_wanted(struct place *place)
{
    struct stat status;
    char other[PATH_MAX];
    int descriptor = roof_output_descriptor(place->wanted);
    if (descriptor >= 0) {
        place->is_stream = true;
        return fstat(descriptor, &status) == 0 ? 0 : errno;
    }
    bool exists = stat(place->wanted, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return EISDIR;
    if (exists ? access(place->wanted, W_OK) != 0 : errno != ENOENT)
        return errno;
    place->is_stream = exists && !S_ISREG(status.st_mode);
    if (place->is_stream)
        return 0;
    if (realpath(place->wanted, other))
        memcpy(place->wanted, other, sizeof other);
    memcpy(other, place->wanted, sizeof other);
    return access(dirname(other), W_OK | X_OK) == 0 ? 0 : errno;
}

void file_prepare(void)
{
    const char *folder = getenv("TMPDIR");
    snprintf(spare.wanted, sizeof spare.wanted, "%s/roofline.%ld.csv",
             folder && *folder == '/' ? folder : P_tmpdir, (long)getpid());
    chosen.error =
        path_expand(settings.options.output, chosen.wanted) ? check_wanted(&chosen) : ENAMETOOLONG;
    if (chosen.error)
        move_to_spare();
}

static bool written_by_this_job(const char *candidate)
{
    struct stat status;
    return lstat(candidate, &status) == 0 &&
           (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec >= job.started_ns;
}

static bool claim_path(struct place *place)
{
    for (unsigned attempt = 0;
         attempt < MAX_ATTEMPTS && path_variant(place->wanted, attempt, place->path); attempt++) {
        if (claim_take(&place->name, place->path) && !written_by_this_job(place->path))
            return true;
        claim_release(&place->name);
    }
    *place->path = '\0';
    errno = EEXIST;
    return false;
}

bool file_print(FILE *out, const struct rows *rows)
{
    roof_csv_write_header(out, settings.metrics, settings.metric_count);
    for (size_t i = 0; i < rows->count && !ferror(out); i++)
        roof_csv_write_row(out, &rows->at[i]->csv, rows->at[i]->extras, settings.metric_count);
    return fflush(out) == 0 && !ferror(out);
}

static bool write_rows(const struct place *place, int file, const struct rows *rows)
{
    FILE *out = file >= 0 ? fdopen(file, "w") : NULL;
    if (!out)
        return false;
    bool written = file_print(out, rows);
    /* The file system's clock may lag behind the one that dates the job. */
    int64_t now = job_now_ns();
    if (written && !place->is_stream)
        futimens(file, (struct timespec[]){{.tv_nsec = UTIME_OMIT},
                                           {now / 1000000000, now % 1000000000}});
    return fclose(out) == 0 && written;
}

static bool keep_earlier_file(struct place *place)
{
    snprintf(place->kept, sizeof place->kept, "%s.old", place->path);
    if (rename(place->path, place->kept) == 0)
        return true;
    *place->kept = '\0';
    return errno == ENOENT;
}

static bool replace(struct place *place, const struct rows *rows)
{
    if (!*place->path && !claim_path(place))
        return false;
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.tmp", place->path, (long)getpid());
    unlink(draft);
    if (write_rows(place, open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), rows) &&
        (place->has_written || keep_earlier_file(place)) && rename(draft, place->path) == 0)
        return true;
    int error = errno;
    unlink(draft);
    errno = error;
    return false;
}

/*
 * A copy of the program's descriptor shares its position in a file, and needs no permission. But a
 * pipe or terminal that the program has made non-blocking must be opened anew.
 */
static int open_stream(const char *path)
{
    int descriptor = roof_output_descriptor(path), file = -1;
    if (descriptor < 0 || fcntl(descriptor, F_GETFL) & O_NONBLOCK)
        file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return file < 0 && descriptor >= 0 ? fcntl(descriptor, F_DUPFD_CLOEXEC, 0) : file;
}

static bool write_to(struct place *place, const struct rows *rows)
{
    bool is_news = !place->has_written || place->error;
    sigset_t signals = roof_write_signals_hold();
    bool written = place->is_stream ? write_rows(place, open_stream(place->wanted), rows)
                                    : replace(place, rows);
    place->error = written ? 0 : errno;
    roof_write_signals_drop(&signals);
    if (!written)
        return false;
    place->has_written = true;
    place->launches = launches_so_far;
    if (is_news)
        roof_status_send(place->is_stream ? ROOF_EVENT_STREAMED : ROOF_EVENT_OUTPUT, "%s",
                         name_of(place));
    return true;
}

/* What is at a place whose last write failed. */
static const char *describe_failure(const struct place *place, char text[MAX_SENTENCE])
{
    const char *path = name_of(place), *cause = strerror(place->error);
    if (place->has_written)
        snprintf(text, MAX_SENTENCE, "%s is stale, with %.0f of %.0f launches: %s", path,
                 place->launches, launches_so_far, cause);
    else if (place->is_stream)
        snprintf(text, MAX_SENTENCE, "the CSV in %s is missing or cut short: %s", path, cause);
    else if (access(path, F_OK) == 0)
        snprintf(text, MAX_SENTENCE, "the CSV is missing, and %s is an earlier run's: %s", path,
                 cause);
    else
        snprintf(text, MAX_SENTENCE, "%s is missing: %s", path, cause);
    return text;
}

bool file_write(const struct rows *rows, bool final)
{
    launches_so_far = 0;
    for (size_t i = 0; i < rows->count; i++)
        launches_so_far += fmax(rows->at[i]->csv.launches, 0);
    if (current->is_stream && !final) {
        static bool said;
        if (!said)
            roof_status_send(ROOF_EVENT_UNSAVED,
                             "the CSV is missing: %s gets it only when a process ends normally",
                             name_of(current));
        said = true;
        return true;
    }
    bool was_failing = current->error;
    if (write_to(current, rows)) {
        if (was_failing)
            log_message("%s is up to date again", name_of(current));
        return true;
    }
    if (current == &chosen && write_to(&spare, rows)) {
        move_to_spare();
        return true;
    }
    char text[MAX_SENTENCE];
    roof_status_send(ROOF_EVENT_UNSAVED, "%s", describe_failure(current, text));
    if (!was_failing && current == &chosen)
        log_message("%s. Writing %s fails too: %s", text, name_of(&spare), strerror(spare.error));
    else if (!was_failing)
        log_message("%s", text);
    return false;
}

const char *file_path(void)
{
    return current->has_written ? name_of(current) : NULL;
}

void file_describe(FILE *out)
{
    char text[MAX_SENTENCE];
    if (current != &chosen && chosen.has_written)
        fprintf(out, "roof: %s\n", describe_failure(&chosen, text));
    if (current->error)
        fprintf(out, "roof: %s\n", describe_failure(current, text));
    else if (current->has_written)
        fprintf(out, "roof: wrote %s\n", name_of(current));
    const char *kept = *chosen.kept ? chosen.kept : spare.kept;
    if (*kept)
        fprintf(out, "roof: the previous run's file is now %s\n", kept);
}

void file_forget(void)
{
    claim_release(&chosen.name);
    claim_release(&spare.name);
}
