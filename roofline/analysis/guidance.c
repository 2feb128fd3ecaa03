#include "roofline/analysis/guidance.h"

#include <stdio.h>
#include <string.h>

#include "roofline/analysis/lead.h"
#include "roofline/analysis/ncu_command.h"
#include "roofline/support/memory.h"

/* A flag of parts that take less of a line's time says little about the line. */
#define TELLING_SHARE 0.1

/* These say how a row was measured, or why it is incomplete, and leave its figures as they seem. */
static bool is_routine(const char *flag)
{
    static const struct roof_row routine = {
        .flags = "sampled graph mixed scaled cold short apportioned rare budget host-memory "
                 "side-effects busy no-twin refused uncountable no-counter"};
    return roof_row_has_flag(&routine, flag);
}

/* A part without counts makes its line partial. */
static bool has_mark(const struct roof_row *part, const char *mark)
{
    return roof_row_has_flag(part, mark) || strcmp(part->source, mark) == 0 ||
           (strcmp(mark, "partial") == 0 && !roof_known(part->flops + part->bytes[ROOF_DRAM]));
}

static void add_caution(struct roof_guidance *guidance, const struct roof_row *line,
                        const struct roof_group *group, const char *mark)
{
    double marked_ns = 0;
    for (size_t i = 0; i < group->count; i++) {
        if (has_mark(group->parts[i], mark))
            roof_add_known(&marked_ns, group->parts[i]->total_time_ns);
    }
    size_t used = strlen(guidance->cautions);
    if ((has_mark(guidance->lead, mark) || marked_ns >= TELLING_SHARE * line->total_time_ns) &&
        used + strlen(mark) + 2 <= sizeof guidance->cautions)
        stpcpy(stpcpy(guidance->cautions + used, used ? " " : ""), mark);
}

static void find_cautions(struct roof_guidance *guidance, const struct roof_row *line,
                          const struct roof_group *group)
{
    if (strcmp(line->source, "declared") == 0)
        add_caution(guidance, line, group, line->source);
    char *flags = roof_allocated(strdup(line->flags)), *rest = flags;
    for (const char *flag; (flag = strsep(&rest, " "));) {
        if (*flag && !is_routine(flag))
            add_caution(guidance, line, group, flag);
    }
    free(flags);
}

/* The means of a line that was read again can't give the advice of its part. */
static void take_stated(struct roof_guidance *guidance, const struct roof_group *group)
{
    const struct roof_stated_advice *stated = guidance->lead->advice;
    snprintf(guidance->advice.text, sizeof guidance->advice.text, "%s", stated->text);
    if (roof_ncu_command_is_sound(stated->command))
        guidance->command = roof_allocated(strdup(stated->command));
    if (group->count > 1)
        return;
    snprintf(guidance->part.text, sizeof guidance->part.text, "%s", stated->part);
    snprintf(guidance->cautions, sizeof guidance->cautions, "%s", stated->cautions);
}

struct roof_guidance roof_guidance_of(const struct roof_row *line, const struct roof_group *group)
{
    struct roof_guidance guidance = {.lead = roof_lead_of(group->parts, group->count)};
    bool named_otherwise = strcmp(group->name, guidance.lead->kernel) != 0;
    if (group->count > 1 || named_otherwise) {
        guidance.part = roof_variant_of(guidance.lead, group->parts, group->count, named_otherwise);
        if (!*guidance.part.text)
            snprintf(guidance.part.text, sizeof guidance.part.text, "one of %zu like rows",
                     group->count);
    }
    find_cautions(&guidance, line, group);
    if (guidance.lead->advice) {
        take_stated(&guidance, group);
        return guidance;
    }
    guidance.advice = roof_advise(guidance.lead);
    if (guidance.advice.needs_ncu)
        guidance.command = roof_ncu_command(guidance.lead);
    return guidance;
}

char *roof_guidance_any_command(const struct roof_guidance *guidance)
{
    const struct roof_row *lead = guidance->lead;
    if (guidance->command)
        return roof_format("%s", guidance->command);
    /* A line of an earlier report may be named after a range or a rank. */
    bool has_kernel = !roof_row_has_flag(lead, "unseen") && (!lead->advice || *lead->symbol);
    return has_kernel ? roof_ncu_command(lead) : roof_format("%s", "");
}
