#include "roofline/model/csv_writer.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/model/columns.h"
#include "roofline/model/numbers.h"
#include "roofline/model/text.h"

/* Apostrophes that the text already has are skipped, so that guarding can always be undone. */
static bool needs_guard(const char *text)
{
    text += strspn(text, "' \t\r\n");
    return *text && strchr("=+-@", *text);
}

const char *roof_csv_unguard(const char *cell)
{
    return *cell == '\'' && needs_guard(cell) ? cell + 1 : cell;
}

void roof_csv_write_text(FILE *out, const char *text)
{
    char *printable = roof_text_printable(text, "\n\t");
    if (!printable)
        return;
    /* Readers drop the spaces around a cell that has no quotes. */
    bool padded = *printable && (*printable == ' ' || strchr(printable, '\0')[-1] == ' ');
    bool quoted = padded || strpbrk(printable, ",;\"\n\t");
    if (quoted)
        fputc('"', out);
    if (needs_guard(printable))
        fputc('\'', out);
    for (const char *rest = printable; *rest;) {
        size_t plain = strcspn(rest, "\"");
        fwrite(rest, 1, plain, out);
        rest += plain;
        if (*rest == '"') {
            fputs("\"\"", out);
            rest++;
        }
    }
    if (quoted)
        fputc('"', out);
    free(printable);
}

void roof_csv_write_header(FILE *out, const char *const *extra_names, size_t extra_count)
{
    for (size_t i = 0; i < roof_column_count; i++)
        fprintf(out, "%s%s", i ? "," : "", roof_columns[i].name);
    for (size_t i = 0; i < extra_count; i++) {
        fputc(',', out);
        roof_csv_write_text(out, extra_names[i]);
    }
    fputs("\r\n", out);
}

void roof_csv_write_row(FILE *out, const struct roof_row *row, const double *extra_values,
                        size_t extra_count)
{
    locale_t previous = uselocale(roof_c_locale());
    for (size_t i = 0; i < roof_column_count; i++) {
        const struct roof_column *column = &roof_columns[i];
        if (i)
            fputc(',', out);
        if (column->type == ROOF_COLUMN_TEXT)
            roof_csv_write_text(out, roof_column_text(column, row));
        else if (isfinite(roof_column_number(column, row)))
            fprintf(out, column->type == ROOF_COLUMN_WHOLE ? "%.0f" : "%.8g",
                    roof_column_number(column, row));
    }
    for (size_t i = 0; i < extra_count; i++) {
        fputc(',', out);
        if (isfinite(extra_values[i]))
            fprintf(out, "%.15g", extra_values[i]);
    }
    fputs("\r\n", out);
    uselocale(previous);
}
