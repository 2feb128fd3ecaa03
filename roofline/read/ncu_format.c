#include "roofline/read/ncu_format.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "roofline/read/ncu_long_form.h"
#include "roofline/support/memory.h"

struct ncu_reader {
    struct roof_ncu_lines lines;
    bool under_header; /* the table has had no row yet, nor its units if it is a raw page */
    struct roof_ncu_long_form long_form;
    /* The raw page has a column for each metric. One that is of no use has no name. */
    struct roof_ncu_column *columns;
};

bool roof_ncu_is_header(const struct roof_records *records)
{
    if (roof_records_find(records, "Kernel Name") == SIZE_MAX)
        return false;
    for (size_t i = 0; i < records->count; i++) {
        if (strstr(roof_records_cell(records, i), "__"))
            return true;
    }
    return roof_records_find(records, "Metric Name") != SIZE_MAX;
}

static bool is_raw_page(const struct ncu_reader *ncu)
{
    return ncu->lines.at.name == SIZE_MAX;
}

static void read_header(struct ncu_reader *ncu)
{
    struct roof_reader *reader = ncu->lines.reader;
    const struct roof_ncu_layout *at = &ncu->lines.at;
    roof_ncu_line_read_header(&ncu->lines);
    ncu->under_header = true;
    free(ncu->columns);
    ncu->columns = roof_array(at->width, sizeof *ncu->columns);
    for (size_t i = 0; i < at->width; i++)
        ncu->columns[i].name = roof_reader_keep(reader, roof_ncu_cell(&ncu->lines, i));
    if (!is_raw_page(ncu) && (at->id == SIZE_MAX || at->unit == SIZE_MAX || at->value == SIZE_MAX))
        (void)roof_records_fail(&reader->records, "ID, Metric Unit or Metric Value is missing; "
                                                  "export each launch, without --print-summary");
}

static void read_units(struct ncu_reader *ncu)
{
    struct roof_ncu_lines *lines = &ncu->lines;
    struct roof_records *records = &lines->reader->records;
    if (records->count < lines->at.width || *roof_ncu_cell(lines, lines->at.kernel)) {
        if (roof_ncu_line_is_row(lines))
            (void)roof_records_fail(records, "the row of units under the header is missing");
        return;
    }
    for (size_t i = 0; i < lines->at.width && !records->failed; i++) {
        struct roof_ncu_column *column = &ncu->columns[i];
        if (!roof_ncu_line_find_metric(lines, column->name, roof_ncu_cell(lines, i), column))
            column->name = NULL;
    }
    ncu->under_header = false;
}

static void read_raw_row(struct ncu_reader *ncu)
{
    struct roof_reader *reader = ncu->lines.reader;
    struct roof_ncu_launch launch;
    roof_ncu_line_begin_launch(&ncu->lines, &launch);
    for (size_t i = 0; i < ncu->lines.at.width && !reader->records.failed; i++) {
        if (ncu->columns[i].name)
            roof_ncu_line_take_value(&ncu->lines, i, &ncu->columns[i], &launch);
    }
    roof_ncu_launch_finish(&launch);
    roof_reader_add(reader, &launch.row);
}

static void read_row(struct ncu_reader *ncu)
{
    if (is_raw_page(ncu))
        read_raw_row(ncu);
    else
        roof_ncu_long_form_take(&ncu->long_form, &ncu->lines, ncu->under_header);
    ncu->under_header = false;
}

bool roof_ncu_read(struct roof_reader *reader)
{
    struct roof_records *records = &reader->records;
    struct ncu_reader ncu = {.lines = {.reader = reader}};
    read_header(&ncu);
    while (!records->failed && roof_records_next_among_text(records)) {
        if (roof_ncu_is_header(records))
            read_header(&ncu);
        else if (is_raw_page(&ncu) && ncu.under_header)
            read_units(&ncu);
        else if (roof_ncu_line_is_row(&ncu.lines))
            read_row(&ncu);
    }
    roof_ncu_long_form_finish(&ncu.long_form, reader);
    free(ncu.columns);
    return !records->failed;
}

void roof_ncu_advise(const struct roof_reader *reader, size_t first)
{
    for (size_t i = first; i < reader->table->count; i++) {
        const struct roof_row *row = &reader->table->rows[i];
        const char *lack = NULL;
        if (!roof_known(row->time_ns))
            lack = "time (gpu__time_duration.sum)";
        else if (!roof_known(row->work[ROOF_FP32]))
            lack = "FLOPs (smsp__sass_thread_inst_executed_op_{f,d,h}{add,mul,fma}_pred_on.sum)";
        else if (!roof_known(row->bytes[ROOF_DRAM]))
            lack = "DRAM bytes (dram__bytes.sum)";
        else if (!roof_known(row->peak.gb_per_s[ROOF_DRAM]))
            lack = "ceilings (dram__bytes.sum.peak_sustained, dram__cycles_elapsed.avg.per_second)";
        else if (roof_row_has_flag(row, "partial"))
            lack = "count of some kinds of work (sm__ops_path_tensor_src_*.sum, or instructions "
                   "such as hfma and ffma2)";
        if (lack) {
            roof_records_say(&reader->records, 0,
                             "launch %zu has no %s; `ncu --set roofline --csv --page raw` collects "
                             "all that a roofline needs",
                             i - first, lack);
            return;
        }
    }
}
