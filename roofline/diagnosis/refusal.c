#include "roofline/diagnosis/refusal.h"

#include <errno.h>
#include <stdlib.h>

#include "roofline/diagnosis/diagnose.h"
#include "roofline/diagnosis/program.h"
#include "roofline/model/status.h"

/* In one write, so that the messages of a launcher's workers don't interleave. */
static void print_message(const struct roof_diagnosis *diagnosis,
                          const struct roof_refusal *refusal, FILE *out)
{
    const struct roof_cause *cause = diagnosis->causes;
    char *text = NULL;
    size_t size = 0;
    FILE *message = open_memstream(&text, &size);
    if (!message)
        return;
    fprintf(message, "roof: no counters (%s): %s.\n", cause->id, cause->evidence);
    roof_cause_print_fix(cause, message);
    if (roof_only_counters_lack(diagnosis))
        fputs("  Unless told to use only counters, roof goes on with " ROOF_WHAT_TWINS_GIVE "\n",
              message);
    fputs("  ", message);
    if (refusal && refusal->cupti_result && refusal->call)
        fprintf(message, "%s returned %d. ", refusal->call, refusal->cupti_result);
    fputs("`roof doctor` checks the whole machine.\n", message);
    if (fclose(message) == 0)
        fwrite(text, 1, size, out);
    free(text);
}

int roof_refusal_explain(const struct roof_refusal *refusal, FILE *out)
{
    return roof_refusal_explain_under("", refusal, out);
}

int roof_refusal_explain_under(const char *root, const struct roof_refusal *refusal, FILE *out)
{
    int saved_errno = errno, status = ROOF_EXIT_UNAVAILABLE;
    struct roof_machine machine;
    roof_machine_read(root, &machine);
    char *command = roof_command_of_self();
    struct roof_diagnosis diagnosis = {.machine = &machine, .command = command, .brief = true};
    roof_diagnose_refusal(&diagnosis, refusal);
    if (diagnosis.count) {
        print_message(&diagnosis, refusal, out);
        status = diagnosis.causes[0].status;
    }
    roof_diagnosis_free(&diagnosis);
    free(command);
    errno = saved_errno;
    return status;
}

bool roof_secure_exec_explain(const char *program, FILE *out)
{
    char *path = roof_program_find(program);
    if (!path)
        return false;
    struct roof_machine machine;
    roof_machine_read("", &machine);
    char *command = roof_command_of_self();
    struct roof_diagnosis diagnosis = {.machine = &machine, .command = command};
    roof_diagnose_program(&diagnosis, path);
    bool found = diagnosis.count;
    if (found)
        print_message(&diagnosis, NULL, out);
    roof_diagnosis_free(&diagnosis);
    free(command);
    free(path);
    return found;
}
