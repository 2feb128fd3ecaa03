#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "roofline/commands/commands.h"
#include "roofline/commands/companion.h"
#include "roofline/commands/usage.h"
#include "roofline/diagnosis/diagnose.h"
#include "roofline/diagnosis/files.h"
#include "roofline/diagnosis/program.h"
#include "roofline/model/numbers.h"
#include "roofline/model/status.h"
#include "roofline/probe/links.h"
#include "roofline/probe/probe.h"
#include "roofline/probe/record.h"
#include "roofline/probe/snapshot.h"
#include "roofline/support/output.h"

static const char usage[] =
    "Usage: roof doctor [options]\n"
    "\n"
    "Checks each link from the PCI device to a counted kernel, and prints the fix for what is\n"
    "broken. It also says whether twins, which need no counters, can be used. It changes nothing.\n"
    "\n"
    "  --json             Print JSON\n"
    "  --program PROGRAM  Also check that roof can be loaded into this program\n"
    "  --timeout SECONDS  The time limit of each probe (default 30)\n"
    "  --snapshot DIR     Save the files that the diagnosis reads in a new folder, and stop\n"
    "  --sysroot DIR      Diagnose from the files under DIR alone, with no probe\n"
    "  -h, --help         Show this help\n"
    "\n"
    "Exit status: 0 available or unknown, 77 denied, 69 unavailable, 2 bad usage.\n";

struct request {
    bool json, help;
    const char *program, *snapshot, *sysroot;
    double seconds;
};

static int complain(const char *subject, const char *problem)
{
    fprintf(stderr, "roof doctor: %s: %s\n", subject, problem);
    return ROOF_EXIT_USAGE;
}

static int parse(int argc, char **argv, struct request *request)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"program", required_argument, NULL, 'p'},
        {"timeout", required_argument, NULL, 't'},
        {"snapshot", required_argument, NULL, 's'},
        {"sysroot", required_argument, NULL, 'r'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    for (int letter; (letter = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (letter) {
        case 'j':
            request->json = true;
            break;
        case 'h':
            request->help = true;
            break;
        case 'p':
            request->program = optarg;
            break;
        case 's':
            request->snapshot = optarg;
            break;
        case 'r':
            request->sysroot = optarg;
            break;
        case 't':
            if (!roof_parse_number(optarg, &request->seconds) || request->seconds <= 0)
                return complain("--timeout", "it takes a number of seconds above 0");
            break;
        default:
            fputs(usage, stderr);
            return ROOF_EXIT_USAGE;
        }
    }
    if (optind < argc)
        return complain(argv[optind], "unexpected argument; see `roof doctor --help`");
    if (request->program && (request->sysroot || request->snapshot))
        return complain("--program", "a snapshot holds no programs");
    return 0;
}

static const char *verdict(const struct request *request, const struct roof_diagnosis *diagnosis)
{
    if (!diagnosis->count)
        return request->sysroot ? "unknown" : "available";
    return diagnosis->causes[0].status == ROOF_EXIT_DENIED ? "denied" : "unavailable";
}

static void print_json(const char *counters, const struct roof_diagnosis *diagnosis, json_t *record,
                       json_t *links)
{
    json_t *causes = json_array();
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct roof_cause *cause = &diagnosis->causes[i];
        json_t *fix = json_array();
        for (size_t line = 0; line < cause->fix_count; line++)
            json_array_append_new(fix, json_string(cause->fix[line]));
        json_array_append_new(causes, json_pack("{ssssso}", "id", cause->id, "evidence",
                                                cause->evidence, "fix", fix));
    }
    json_t *answer = json_pack("{sssssosOsOss*}", "counters", counters, "twins",
                               roof_links_twins(diagnosis, record), "causes", causes, "machine",
                               record, "checks", links, "hint", diagnosis->hint);
    json_dumpf(answer, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(answer);
}

static void print_text(const char *counters, const struct roof_diagnosis *diagnosis, json_t *record,
                       json_t *links)
{
    puts("Machine");
    roof_record_print(record, stdout);
    puts("\nChecks");
    for (size_t i = 0; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        const char *detail = roof_record_get(link, "detail");
        printf("  %-8s%-*s%s\n", roof_record_get(link, "state"), *detail ? 15 : 0,
               roof_record_get(link, "link"), detail);
    }
    const char *twins = roof_links_twins(diagnosis, record);
    printf("\nCounters: %s\nTwins: %s\n", counters, twins);
    for (size_t i = 0; i < diagnosis->count; i++) {
        printf("\n%s: %s.\n", diagnosis->causes[i].id, diagnosis->causes[i].evidence);
        roof_cause_print_fix(&diagnosis->causes[i], stdout);
    }
    if (diagnosis->hint)
        printf("\nHint: %s\n", diagnosis->hint);
    if (strcmp(counters, "unknown") == 0)
        puts("The files show no cause. Only a count on the machine itself can tell.");
    else if (diagnosis->count && strcmp(twins, "available") == 0)
        puts("\nMeanwhile roof gives a roofline by " ROOF_WHAT_TWINS_GIVE);
    else if (roof_only_counters_lack(diagnosis) && strcmp(twins, "unavailable") == 0)
        puts("\nMeanwhile roof still gives every kernel's time.");
    else if (roof_only_counters_lack(diagnosis))
        puts("\nMeanwhile roof tries " ROOF_WHAT_TWINS_GIVE
             "\nOn any chip but Hopper it first checks them, as `roof selftest --source software` "
             "does.");
}

/* Returns 0, or the status of a failure that it has reported. */
static int examine_live(const struct request *request, json_t *record,
                        struct roof_diagnosis *diagnosis)
{
    char *program = request->program ? roof_program_find(request->program) : NULL;
    if (request->program && !program)
        return complain(request->program, "there is no such program");
    char *command = roof_command_of_run(program ? program : "PROGRAM");
    char *collector = roof_companion_path("libroof.so");
    diagnosis->command = command;
    int status = 0;
    if (!roof_probe_run(collector, request->seconds, record, diagnosis))
        status = complain("no folder for the probe's files (set TMPDIR)", strerror(errno));
    else if (program)
        roof_diagnose_program(diagnosis, program);
    diagnosis->command = NULL;
    free(collector);
    free(command);
    free(program);
    return status;
}

static int examine(const struct request *request, const char *root,
                   const struct roof_machine *machine)
{
    json_t *record = roof_record_from_files(root, machine);
    struct roof_diagnosis diagnosis = {.machine = machine};
    int status = 0;
    if (request->sysroot)
        roof_diagnose_files(&diagnosis);
    else
        status = examine_live(request, record, &diagnosis);
    if (!status) {
        json_t *links = roof_links_check(&diagnosis, record);
        (request->json ? print_json : print_text)(verdict(request, &diagnosis), &diagnosis, record,
                                                  links);
        json_decref(links);
        status = diagnosis.count ? diagnosis.causes[0].status : 0;
    }
    roof_diagnosis_free(&diagnosis);
    json_decref(record);
    return status;
}

static int save(const char *folder, const char *root, const struct roof_machine *machine)
{
    int error = roof_snapshot_save(root, machine, folder);
    if (error)
        return complain(folder, strerror(error));
    char *quoted = roof_shell_quote(folder);
    fprintf(stderr, "Saved. To read it on any machine: roof doctor --sysroot %s\n",
            quoted ? quoted : "DIR");
    free(quoted);
    return 0;
}

int roof_command_doctor(int argc, char **argv)
{
    struct request request = {.seconds = 30};
    int status = parse(argc, argv, &request);
    if (status)
        return status;
    if (request.help)
        return roof_usage_print(usage, 'h');
    char root[PATH_MAX] = "";
    if (request.sysroot) {
        struct stat folder;
        if (!realpath(request.sysroot, root) || stat(root, &folder) != 0)
            return complain(request.sysroot, strerror(errno));
        if (!S_ISDIR(folder.st_mode) || access(root, X_OK) != 0)
            return complain(request.sysroot, "not a folder that can be read");
        if (strcmp(root, "/") == 0)
            *root = '\0';
    }
    struct roof_machine machine;
    roof_machine_read(root, &machine);
    machine.live = !request.sysroot;
    status = request.snapshot ? save(request.snapshot, root, &machine)
                              : examine(&request, root, &machine);
    return roof_output_finish() ? status : ROOF_EXIT_USAGE;
}
