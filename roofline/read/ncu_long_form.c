#include "roofline/read/ncu_long_form.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "roofline/support/memory.h"

/* The texts are the table's own copies, so equal ones are at one address. */
struct key {
    const char *host, *pid, *kernel;
    unsigned long id;
};

struct roof_ncu_open_launch {
    struct key key;
    const char *section, *item, *name; /* of its first line */
    struct roof_ncu_launch launch;
    struct roof_ncu_open_launch *next;
};

static int compare_keys(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(struct key));
}

static const char *keep_cell(struct roof_ncu_lines *lines, size_t index)
{
    return roof_reader_keep(lines->reader, roof_ncu_cell(lines, index));
}

static bool repeats_first_line(const struct roof_ncu_open_launch *open,
                               const struct roof_ncu_lines *lines)
{
    return strcmp(open->name, roof_ncu_cell(lines, lines->at.name)) == 0 &&
           strcmp(open->item, roof_ncu_cell(lines, lines->at.item)) == 0 &&
           strcmp(open->section, roof_ncu_cell(lines, lines->at.section)) == 0;
}

static struct roof_ncu_launch *launch_of_line(struct roof_ncu_long_form *form,
                                              struct roof_ncu_lines *lines, bool under_header)
{
    const struct roof_ncu_layout *at = &lines->at;
    struct key key = {keep_cell(lines, at->host), lines->last_pid, keep_cell(lines, at->kernel),
                      strtoul(roof_ncu_line_id(lines), NULL, 10)};
    struct roof_ncu_open_launch **known = tfind(&key, &form->by_key, compare_keys);
    if (known && !under_header && !repeats_first_line(*known, lines))
        return &(*known)->launch;
    /* The IDs start again: this is another run, whose process had the same number. */
    if (known)
        roof_ncu_long_form_finish(form, lines->reader);

    struct roof_ncu_open_launch *open = roof_allocated(malloc(sizeof *open));
    *open = (struct roof_ncu_open_launch){.key = key,
                                          .section = keep_cell(lines, at->section),
                                          .item = keep_cell(lines, at->item),
                                          .name = keep_cell(lines, at->name)};
    roof_allocated(tsearch(open, &form->by_key, compare_keys));
    *(form->last ? &form->last->next : &form->first) = open;
    form->last = open;
    roof_ncu_line_begin_launch(lines, &open->launch);
    return &open->launch;
}

void roof_ncu_long_form_take(struct roof_ncu_long_form *form, struct roof_ncu_lines *lines,
                             bool under_header)
{
    const struct roof_ncu_layout *at = &lines->at;
    struct roof_ncu_launch *launch = launch_of_line(form, lines, under_header);
    const char *name = roof_ncu_cell(lines, at->name);
    struct roof_ncu_column column;
    if (lines->reader->records.failed)
        return;
    if (strcasecmp(name, ROOF_NCU_DEVICE_NAME) == 0)
        launch->row.device = keep_cell(lines, at->value);
    else if (roof_ncu_line_find_metric(lines, name, roof_ncu_cell(lines, at->unit), &column))
        roof_ncu_line_take_value(lines, at->value, &column, launch);
}

void roof_ncu_long_form_finish(struct roof_ncu_long_form *form, struct roof_reader *reader)
{
    for (struct roof_ncu_open_launch *open = form->first; open; open = open->next) {
        roof_ncu_launch_finish(&open->launch);
        roof_reader_add(reader, &open->launch.row);
    }
    tdestroy(form->by_key, free);
    *form = (struct roof_ncu_long_form){0};
}
