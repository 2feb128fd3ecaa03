#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/job.h"
#include "collector/output/path.h"
#include "tests/unit/unit.h"

static char path[PATH_MAX];

/* Variables and values in turn, ended by NULL. */
static void launch_with(const char *const *variables)
{
    clearenv();
    for (; *variables; variables += 2)
        setenv(variables[0], variables[1], 1);
    job = (struct job){.rank = -1};
    job_find_rank();
    snprintf(job.host, sizeof job.host, "node7");
}

#define LAUNCH_WITH(...) launch_with((const char *[]){__VA_ARGS__, NULL})

static const char *expanded(const char *pattern)
{
    return path_expand(pattern, path) ? path : "too long";
}

static const char *with_pid(const char *before, const char *after)
{
    static char text[128];
    snprintf(text, sizeof text, "%s%ld%s", before, (long)getpid(), after);
    return text;
}

static void marks_are_filled_in(void **state)
{
    (void)state;
    LAUNCH_WITH("OTHER", "1");
    assert_string_equal(expanded("/no/%h-%r-100%%p-%p.csv"),
                        with_pid("/no/node7-0-100%p-", ".csv"));
}

static void a_relative_path_starts_where_the_program_did(void **state)
{
    (void)state;
    LAUNCH_WITH("OTHER", "1");
    assert_int_equal(chdir("/dev"), 0);
    path_remember_folder();
    assert_int_equal(chdir("/"), 0);
    assert_string_equal(expanded("out.csv"), "/dev/out.csv");
    path_remember_folder();
    assert_string_equal(expanded("out.csv"), "/out.csv");
}

static void ranks_get_files_of_their_own(void **state)
{
    (void)state;
    LAUNCH_WITH("RANK", "3");
    assert_string_equal(expanded("/no/a.b.csv"), "/no/a.b.rank3.csv");
    assert_string_equal(expanded("/no.such/out"), "/no.such/out.rank3");
    assert_string_equal(expanded("/no/.hidden"), "/no/.hidden.rank3");
    assert_string_equal(expanded("/no/%h.csv"), "/no/node7.rank3.csv");
    assert_string_equal(expanded("/no/%r.csv"), "/no/3.csv");
    assert_string_equal(expanded("/no/%p.csv"), with_pid("/no/", ".csv"));
    assert_string_equal(expanded("/dev/null"), "/dev/null");
    assert_string_equal(expanded("/dev/fd/900"), "/dev/fd/900");
}

static void rank_0_is_tagged_only_in_company(void **state)
{
    (void)state;
    LAUNCH_WITH("SLURM_PROCID", "0", "SLURM_NTASKS", "1");
    assert_string_equal(expanded("/no/r.csv"), "/no/r.csv");
    LAUNCH_WITH("PMI_RANK", "0", "PMI_SIZE", "2");
    assert_string_equal(expanded("/no/r.csv"), "/no/r.rank0.csv");
}

static void the_innermost_launcher_with_a_number_decides(void **state)
{
    (void)state;
    LAUNCH_WITH("RANK", "5", "OMPI_COMM_WORLD_RANK", "1", "SLURM_PROCID", "2");
    assert_int_equal(job.rank, 5);
    LAUNCH_WITH("RANK", "5th", "OMPI_COMM_WORLD_RANK", "", "PMI_RANK", "-2", "SLURM_PROCID", "2");
    assert_int_equal(job.rank, 2);
}

static void later_attempts_add_the_pid_and_then_a_number(void **state)
{
    (void)state;
    assert_true(path_variant("/no/r.csv", 0, path));
    assert_string_equal(path, "/no/r.csv");
    assert_true(path_variant("/no/r.csv", 1, path));
    assert_string_equal(path, with_pid("/no/r.", ".csv"));
    assert_true(path_variant("/no/r.csv", 2, path));
    assert_string_equal(path, with_pid("/no/r.", "-2.csv"));
}

static void a_path_is_never_cut_short(void **state)
{
    (void)state;
    LAUNCH_WITH("OTHER", "1");
    char pattern[PATH_MAX + 64] = "";
    memset(pattern, '/', PATH_MAX - 1);
    assert_string_equal(expanded(pattern), pattern);
    assert_false(path_variant(pattern, 1, path));
    for (size_t length = PATH_MAX; length < sizeof pattern; length++) {
        memset(pattern, '/', length);
        assert_string_equal(expanded(pattern), "too long");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(marks_are_filled_in),
        cmocka_unit_test(a_relative_path_starts_where_the_program_did),
        cmocka_unit_test(ranks_get_files_of_their_own),
        cmocka_unit_test(rank_0_is_tagged_only_in_company),
        cmocka_unit_test(the_innermost_launcher_with_a_number_decides),
        cmocka_unit_test(later_attempts_add_the_pid_and_then_a_number),
        cmocka_unit_test(a_path_is_never_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
