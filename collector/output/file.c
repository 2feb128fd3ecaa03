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

static char wanted[PATH_MAX], path[PATH_MAX], kept[PATH_MAX + 8];
static bool is_stream, has_moved, has_written;
static struct claim name;

static bool move_to_temporary_folder(int error)
{
    if (has_moved) {
        log_once("can't write %s either: %s", wanted, strerror(error));
        return false;
    }
    const char *folder = getenv("TMPDIR");
    char fallback[PATH_MAX];
    snprintf(fallback, sizeof fallback, "%s/roofline.%ld.csv",
             folder && *folder == '/' ? folder : P_tmpdir, (long)getpid());
    log_message(
        "can't write %s: %s. Writing %s instead; ROOF_OUTPUT (--output) names another place.",
        *path     ? path
        : *wanted ? wanted
                  : settings.options.output,
        strerror(error), fallback);
    memcpy(wanted, fallback, sizeof wanted);
    claim_release(&name);
    *path = '\0';
    is_stream = has_written = false;
    has_moved = true;
    return true;
}

/* 0, or the reason why the wanted path can't be written. */
static int check_wanted(void)
{
    struct stat status;
    char other[PATH_MAX];
    bool exists = stat(wanted, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return EISDIR;
    if (exists ? access(wanted, W_OK) != 0 : errno != ENOENT)
        return errno;
    is_stream = exists &&
                (!S_ISREG(status.st_mode) || strncmp(wanted, "/dev/std", strlen("/dev/std")) == 0);
    if (is_stream)
        return 0;
    if (realpath(wanted, other))
        memcpy(wanted, other, sizeof wanted);
    memcpy(other, wanted, sizeof other);
    return access(dirname(other), W_OK | X_OK) == 0 ? 0 : errno;
}

void file_prepare(void)
{
    int error = ENAMETOOLONG;
    if (path_expand(settings.options.output, wanted))
        error = check_wanted();
    if (error)
        move_to_temporary_folder(error);
}

static bool written_by_this_job(const char *candidate)
{
    struct stat status;
    return lstat(candidate, &status) == 0 &&
           (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec >= job.started_ns;
}

static bool claim_path(void)
{
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS && path_variant(wanted, attempt, path);
         attempt++) {
        if (claim_take(&name, path) && !written_by_this_job(path))
            return true;
        claim_release(&name);
    }
    *path = '\0';
    errno = EEXIST;
    return false;
}

static bool write_rows(int file, const struct rows *rows)
{
    FILE *out = file >= 0 ? fdopen(file, "w") : NULL;
    if (!out)
        return false;
    roof_csv_write_header(out, settings.metrics, settings.metric_count);
    for (size_t i = 0; i < rows->count; i++)
        roof_csv_write_row(out, &rows->at[i]->csv, rows->at[i]->extras, settings.metric_count);
    bool written = fflush(out) == 0 && !ferror(out);
    /* The file system's clock may lag behind the one that dates the job. */
    int64_t now = job_now_ns();
    if (written && !is_stream)
        futimens(file, (struct timespec[]){{.tv_nsec = UTIME_OMIT},
                                           {now / 1000000000, now % 1000000000}});
    return fclose(out) == 0 && written;
}

static bool keep_earlier_file(void)
{
    snprintf(kept, sizeof kept, "%s.old", path);
    if (rename(path, kept) == 0)
        return true;
    *kept = '\0';
    return errno == ENOENT;
}

static bool replace(const struct rows *rows)
{
    if (!*path && !claim_path())
        return false;
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%ld.tmp", path, (long)getpid());
    unlink(draft);
    if (write_rows(open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), rows) &&
        (has_written || keep_earlier_file()) && rename(draft, path) == 0)
        return true;
    int error = errno;
    unlink(draft);
    errno = error;
    return false;
}

static bool write_once(const struct rows *rows)
{
    if (!is_stream)
        return replace(rows);
    memcpy(path, wanted, sizeof path);
    return write_rows(open(path, O_WRONLY | O_APPEND | O_CLOEXEC), rows);
}

bool file_write(const struct rows *rows, bool final)
{
    if (is_stream && !final)
        return true;
    sigset_t signals = roof_write_signals_hold();
    bool written = write_once(rows) || (move_to_temporary_folder(errno) && write_once(rows));
    roof_write_signals_drop(&signals);
    if (written && !has_written && !is_stream)
        roof_status_send(ROOF_EVENT_OUTPUT, "%s", path);
    has_written |= written;
    return written;
}

const char *file_path(void)
{
    return has_written ? path : NULL;
}

const char *file_kept_path(void)
{
    return *kept ? kept : NULL;
}

void file_forget(void)
{
    claim_release(&name);
}
