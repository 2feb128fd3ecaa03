#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>

#include "roofline/commands/commands.h"
#include "roofline/model/status.h"

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* NULL for a command that only roof itself starts */
} commands[] = {
    {"run", roof_command_run, "Run a program and show its roofline"},
    {"capture", roof_command_capture, "Collect a few seconds of a job that stands by"},
    {"doctor", roof_command_doctor, "Find out why counters are refused, and the fix"},
    {"report", roof_command_report, "Rank the kernels of a run by the time to win"},
    {"plot", roof_command_plot, "Draw the roofline: terminal, SVG, PNG or HTML"},
    {"diff", roof_command_diff, "Show what changed between two runs"},
    {"peaks", roof_command_peaks, "Measure this GPU's ceilings"},
    {"selftest", roof_command_selftest, "Count kernels of known work"},
    {"probe", roof_command_probe, NULL},
    {NULL, NULL, NULL},
};

static void print_usage(FILE *out)
{
    fputs("Usage: roof COMMAND [options]\n\nA GPU roofline for any CUDA program.\n\n", out);
    for (const struct command *command = commands; command->name; command++) {
        if (command->summary)
            fprintf(out, "  %-9s %s\n", command->name, command->summary);
    }
    fputs("\n`roof COMMAND --help` lists a command's options.\n", out);
}

int main(int argc, char **argv)
{
    __fsetlocking(stdout, FSETLOCKING_BYCALLER); /* One thread writes it, in many small pieces. */
    const char *name = argc > 1 ? argv[1] : "";
    for (const struct command *command = commands; command->name; command++) {
        if (strcmp(name, command->name) == 0)
            return command->run(argc - 1, argv + 1);
    }
    if (strcmp(name, "--version") == 0) {
        puts("roof " ROOF_VERSION);
        return 0;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return 0;
    }
    if (*name)
        fprintf(stderr, "roof: there is no command \"%s\"\n", name);
    print_usage(stderr);
    return ROOF_EXIT_USAGE;
}
