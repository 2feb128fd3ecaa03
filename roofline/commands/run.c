#include <stdlib.h>
#include <unistd.h>

#include "roofline/commands/commands.h"
#include "roofline/commands/companion.h"
#include "roofline/commands/overview.h"
#include "roofline/launch/child.h"
#include "roofline/launch/environment.h"
#include "roofline/launch/flags.h"
#include "roofline/launch/outputs.h"
#include "roofline/launch/progress.h"
#include "roofline/launch/silence.h"
#include "roofline/support/output.h"
#include "roofline/support/say.h"

static int print_help(void)
{
    fputs("Usage: roof run [options] -- PROGRAM [ARGS...]\n\n"
          "Runs the program with the collector, then shows the report and the chart on standard\n"
          "error. The exit status is the program's.\n\n",
          stdout);
    roof_flags_list(stdout);
    return roof_output_finish() ? 0 : ROOF_EXIT_USAGE;
}

static void print_results(const struct roof_watch *watch, struct roof_outputs outputs)
{
    struct roof_table table = {0};
    bool is_empty = roof_outputs_read(watch, &table) && table.count == 0;
    if (table.count > 0) {
        roof_overview_print(stderr, &table);
    } else if (is_empty && !outputs.unfinished && !outputs.unsaved) {
        roof_say("no kernel was recorded: the filters, --delay or --duration left none, or the "
                 "collector failed as said above");
    }
    if (outputs.unfinished)
        roof_say("%zu of %zu processes ended abruptly or still run, %s", outputs.unfinished,
                 outputs.launched,
                 is_empty ? "and none of their launches was saved"
                          : "so their last launches may be missing");
    roof_outputs_list(watch);
    roof_table_free(&table);
}

/* A launcher may hide that its workers stopped for lack of counters. */
static int status_if_required(const struct roof_watch *watch, struct roof_outputs outputs)
{
    if (watch->denied)
        return ROOF_EXIT_DENIED;
    if (watch->seen[ROOF_EVENT_REFUSED] || !outputs.launched)
        return ROOF_EXIT_UNAVAILABLE;
    return outputs.unsaved ? ROOF_EXIT_USAGE : 0;
}

/* Returns roof's own exit status, or 0 where the program's, in `wait_status`, is to be used. */
static int supervise(char **program, const struct roof_options *options, struct roof_inbox *inbox,
                     int *wait_status)
{
    pid_t child;
    int status = roof_child_start(program, &child);
    if (status)
        return status;
    if (options->standby && !options->quiet)
        roof_say("standing by. `roof capture %ld` collects a few seconds of this job", (long)child);
    struct roof_watch watch = {0};
    struct roof_progress progress = {0};
    while (!roof_child_wait(child, wait_status)) {
        roof_watch_update(&watch, inbox);
        if (!options->quiet && !options->standby)
            roof_progress_show(&progress, &watch);
    }
    roof_progress_erase(&progress);
    roof_watch_update(&watch, inbox);
    roof_inbox_close(inbox); /* Processes that still run must not wait for this one. */
    struct roof_outputs outputs = roof_outputs_count(&watch);
    /* In standby no process writes a file. */
    outputs.launched += options->standby && watch.seen[ROOF_EVENT_STARTED];
    if (!outputs.launched)
        roof_silence_explain(&watch, program[0]);
    else if (!options->quiet && !options->standby)
        print_results(&watch, outputs);
    roof_outputs_list_unsaved(&watch);
    if (options->require_counters && *wait_status == 0)
        status = status_if_required(&watch, outputs);
    roof_watch_free(&watch);
    return status;
}

int roof_command_run(int argc, char **argv)
{
    struct roof_options options;
    enum roof_flags_result parsed = roof_flags_export(argc, argv, &options);
    if (parsed != ROOF_FLAGS_GOOD)
        return parsed == ROOF_FLAGS_HELP ? print_help() : ROOF_EXIT_USAGE;
    if (optind == argc) {
        roof_say("run needs a program, as in `roof run -- python train.py`");
        return ROOF_EXIT_USAGE;
    }
    char *library = roof_companion_path("libroof.so");
    if (!library) {
        roof_say(
            "libroof.so is neither beside this command nor in its lib folder; it is built only "
            "where there is a CUDA toolkit with CUPTI");
        return ROOF_EXIT_UNAVAILABLE;
    }
    struct roof_environment environment;
    struct roof_inbox inbox;
    int status = ROOF_EXIT_USAGE, wait_status = 0;
    if (roof_environment_prepare(&environment, library, options.output, options.cupti)) {
        if (roof_inbox_open(&inbox, environment.folder))
            status = supervise(argv + optind, &options, &inbox, &wait_status);
        roof_inbox_close(&inbox);
    }
    roof_environment_remove(&environment);
    free(library);
    return status ? status : roof_child_mirror(wait_status);
}
