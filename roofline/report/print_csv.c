#include "roofline/model/csv_writer.h"
#include "roofline/report/printer.h"

/* The header if `item` is NULL. */
static void print_line(FILE *out, const struct roof_sheet *sheet, const union roof_item *item)
{
    const char *separator = "";
    for (size_t i = 0; i < sheet->field_count; i++) {
        const struct roof_field *field = &sheet->fields[i];
        if (!field->key)
            continue;
        fputs(separator, out);
        separator = ",";
        struct roof_short_text number;
        if (!item)
            fputs(field->key, out);
        else if (roof_field_is_text(field))
            roof_csv_write_text(out, roof_field_text(field, item));
        else if (roof_plain(field->style, roof_field_number(field, item), &number))
            fputs(number.text, out);
    }
    fputs("\r\n", out);
}

void roof_print_csv(FILE *out, const struct roof_document *document)
{
    const struct roof_sheet *sheet = &document->sheets[0];
    print_line(out, sheet, NULL);
    for (size_t i = 0; i < roof_sheet_shown(document, sheet); i++) {
        union roof_item item;
        sheet->fill(document->context, i, &item);
        print_line(out, sheet, &item);
    }
}
