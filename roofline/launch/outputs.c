#include "roofline/launch/outputs.h"

#include <string.h>

#include "roofline/support/say.h"

#define FILES_NAMED 8

struct roof_outputs roof_outputs_count(const struct roof_watch *watch)
{
    struct roof_outputs outputs = {0};
    for (size_t i = 0; i < watch->process_count; i++) {
        const struct roof_watched_process *process = &watch->processes[i];
        bool launched = process->output || process->unsaved;
        outputs.launched += launched;
        outputs.unfinished += launched && !process->finished;
        outputs.unsaved += process->unsaved != NULL;
    }
    return outputs;
}

static bool is_first_with_its_output(const struct roof_watch *watch, size_t index)
{
    const char *output = watch->processes[index].output;
    for (size_t i = 0; output && i < index; i++) {
        if (watch->processes[i].output && strcmp(watch->processes[i].output, output) == 0)
            return false;
    }
    return output != NULL;
}

bool roof_outputs_read(const struct roof_watch *watch, struct roof_table *table)
{
    bool read_all = true;
    for (size_t i = 0; i < watch->process_count; i++) {
        const struct roof_watched_process *process = &watch->processes[i];
        if (is_first_with_its_output(watch, i))
            read_all &= !process->streamed && roof_table_read(table, process->output);
    }
    return read_all;
}

void roof_outputs_list(const struct roof_watch *watch)
{
    size_t count = 0;
    for (size_t i = 0; i < watch->process_count; i++) {
        const struct roof_watched_process *process = &watch->processes[i];
        if (!process->unsaved && is_first_with_its_output(watch, i) && count++ < FILES_NAMED)
            roof_say("wrote %s%s", process->output,
                     process->streamed ? ", which can't be read back for a report" : "");
    }
    if (count > FILES_NAMED)
        roof_say("and %zu more files", count - FILES_NAMED);
}

void roof_outputs_list_unsaved(const struct roof_watch *watch)
{
    size_t count = 0;
    for (size_t i = 0; i < watch->process_count; i++) {
        if (watch->processes[i].unsaved && count++ < FILES_NAMED)
            roof_say("%s", watch->processes[i].unsaved);
    }
    if (count > FILES_NAMED)
        roof_say("and %zu more files are stale or missing", count - FILES_NAMED);
}
