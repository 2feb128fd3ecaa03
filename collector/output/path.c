#include "collector/output/path.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/base/job.h"
#include "roofline/model/options.h"

static char folder[PATH_MAX];

void path_remember_folder(void)
{
    if (!getcwd(folder, sizeof folder))
        folder[0] = '\0';
}

static bool insert_tag(const char *path, const char *tag, char tagged[PATH_MAX])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path,
               *dot = strrchr(name, '.');
    int stem = (int)(dot && dot > name ? (size_t)(dot - path) : strlen(path));
    return snprintf(tagged, PATH_MAX, "%.*s%s%s", stem, path, tag, path + stem) < PATH_MAX;
}

bool path_expand(const char *pattern, char path[PATH_MAX])
{
    char expanded[PATH_MAX + 1] = "", tag[32] = "";
    FILE *out = fmemopen(expanded, sizeof expanded, "w");
    if (!out)
        return false;
    bool distinct = false;
    if (*pattern != '/' && *folder)
        fprintf(out, "%s%s", folder, folder[1] ? "/" : "");
    for (const char *at = pattern; *at; at++) {
        char mark = (char)(*at == '%' ? *++at : 0);
        if (mark == 'p' || mark == 'r')
            fprintf(out, "%ld", mark == 'p' ? (long)getpid() : job.rank > 0 ? job.rank : 0);
        else if (mark == 'h')
            fputs(job.host, out);
        else
            fputc(*at, out);
        distinct |= mark == 'p' || mark == 'r';
    }
    fclose(out);
    expanded[PATH_MAX] = '\0';
    struct stat status;
    if (job.has_several_ranks && !distinct && roof_output_descriptor(expanded) < 0 &&
        (stat(expanded, &status) != 0 || S_ISREG(status.st_mode)))
        snprintf(tag, sizeof tag, ".rank%ld", job.rank);
    return insert_tag(expanded, tag, path);
}

bool path_variant(const char *path, unsigned attempt, char variant[PATH_MAX])
{
    char tag[48] = "";
    if (attempt == 1)
        snprintf(tag, sizeof tag, ".%ld", (long)getpid());
    else if (attempt > 1)
        snprintf(tag, sizeof tag, ".%ld-%u", (long)getpid(), attempt);
    return insert_tag(path, tag, variant);
}
