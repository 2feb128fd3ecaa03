#include "roofline/read/other_formats.h"

#include <string.h>

#define INSTEAD ", which roof does not read; use `roof run -- PROGRAM` or `ncu --csv`"
#define NVPROF "this is nvprof's output" INSTEAD
#define NSYS "this is a table of Nsight Systems (nsys)" INSTEAD

/* Where several marks are found, the first in this list says most. */
static const struct roof_other_format formats[] = {
    {"== NVPROF is profiling", NVPROF},
    {"== Profiling result:", NVPROF},
    {"\"Time(%)\",\"Time\",\"Calls\"", NVPROF},
    {"\"Kernel\",\"Invocations\",", NVPROF},
    {"\"Start\",\"Duration\",\"Grid X\"", NVPROF},
    {"Total Time (ns)", NSYS},
    {"Start (ns),Duration (ns)", NSYS},
    {"ERR_NVGPUCTRPERM", "this is a log of ncu, which was refused the GPU's counters and profiled "
                         "no kernels; `roof doctor` says why"},
    {"== No kernels were profiled", "this is a log of ncu, which profiled no kernels"},
    {"    Section: ", "this is ncu's output as text; run ncu with --csv"},
    {"==PROF== ", "this is a log of ncu with no table; for a report that it saved, use "
                  "`ncu --import FILE --csv --page raw`"},
    {"ceiling,rate", "this file has the ceilings of `roof peaks`, and no kernels"},
    {"name,verdict,regression,", "this is the output of `roof diff`, not a run"},
    {"  \"heading\": ", "this is a report in JSON; only one with --format csv can be read again"},
};

const struct roof_other_format *roof_other_format_of(const char *line, size_t length,
                                                     const struct roof_other_format *so_far)
{
    const struct roof_other_format *end =
        so_far ? so_far : formats + sizeof formats / sizeof *formats;
    for (const struct roof_other_format *format = formats; format < end; format++) {
        if (memmem(line, length, format->mark, strlen(format->mark)))
            return format;
    }
    return so_far;
}
