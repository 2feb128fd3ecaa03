/* The command line that `roof report` and `roof diff` share. */
#ifndef ROOF_REPORT_REQUEST_H
#define ROOF_REPORT_REQUEST_H

#include "roofline/analysis/filter.h"
#include "roofline/analysis/group.h"
#include "roofline/report/printer.h"

struct roof_request {
    struct roof_filter filter;
    enum roof_grouping by;
    size_t depth; /* of NVTX ranges; 0 for any */
    roof_printer *print;
    size_t top;        /* 0 for all */
    double fail_above; /* NaN if not given */
    bool details, whole_run;
    char **files;
    size_t file_count;
};

static inline bool roof_request_is_for_people(const struct roof_request *request)
{
    return request->print == roof_print_table || request->print == roof_print_markdown;
}

/* The command's exit status if that is all there was to do, else ROOF_REQUEST_READY. */
#define ROOF_REQUEST_READY (-1)
int roof_request_parse(int argc, char **argv, const char *usage, struct roof_request *request);

/* A CSV has no place for notes, so standard error says if its DRAM cells hold footprints. */
void roof_request_note_caveats(const struct roof_request *request, struct roof_document *document,
                               unsigned caveats);

#endif
