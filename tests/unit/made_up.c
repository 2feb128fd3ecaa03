#include "tests/unit/made_up.h"

#include <stdlib.h>
#include <string.h>

#include "tests/unit/unit.h"

#define MAX_PLANS 64

struct grouping made_up_grouping;
struct function *made_up_functions;

static bool is_address(uint64_t word)
{
    return word >> 32 == DEVICE_MEMORY >> 32;
}

static bool is_in_heap(uint64_t word)
{
    return word >= HEAP_START && word < HEAP_END;
}

void made_up_reset(void)
{
    for (struct group *group = made_up_grouping.groups, *next; group; group = next) {
        for (struct cell *cell = group->cells, *next_cell; cell; cell = next_cell) {
            next_cell = cell->next;
            free(cell);
        }
        next = group->next;
        free(group->tally);
        free(group);
    }
    map_clear(&made_up_grouping.groups_by_key);
    map_clear(&made_up_grouping.cells_by_key);
    made_up_grouping = (struct grouping){.is_address = is_address, .is_in_heap = is_in_heap};
    if (!made_up_functions)
        made_up_functions = calloc(MADE_UP_FUNCTIONS, sizeof *made_up_functions);
    assert_non_null(made_up_functions);
    for (size_t i = 0; i < MADE_UP_FUNCTIONS; i++) {
        free(made_up_functions[i].history);
        made_up_functions[i] = (struct function){.selected = true};
    }
}

/* NaN for a metric that the chip does not have. */
static double value_of(const char *metric, struct work work)
{
    double tensor_instructions = (work.bf16 + work.fp16 + work.tf32) / 4096;
    const struct {
        const char *name;
        double value;
    } values[] = {
        {HARDWARE_SENTINEL, work.ns},
        {PATCHED_SENTINEL, 1000},
        {"dram__bytes_read.sum", work.read},
        {"dram__bytes_write.sum", work.written + work.dirty_before},
        {"lts__t_bytes.sum", work.read + work.written},
        {"l1tex__t_bytes.sum", work.read + work.written},
        {"l1tex__m_l1tex2xbar_write_bytes.sum", work.written},
        {"sm__inst_executed_pipe_tensor.sum", tensor_instructions + work.hfma / 32},
        {"sm__inst_executed_pipe_tensor_op_hmma_type_hfma2.sum", work.hfma / 32},
        {"sm__ops_path_tensor_src_bf16_dst_fp32.sum", work.bf16},
        {"sm__ops_path_tensor_src_fp16_dst_fp32.sum", work.fp16},
        {"sm__ops_path_tensor_src_tf32_dst_fp32.sum", work.tf32},
        {"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", 0},
        {"smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", work.ffma},
        {"smsp__sass_thread_inst_executed_op_hfma_pred_on.sum", work.hfma},
    };
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        if (strcmp(metric, values[i].name) == 0)
            return values[i].value;
    }
    return NAN;
}

static void *host_open(const char *lacks)
{
    return (void *)lacks;
}

static bool host_knows(void *lacks, const char *metric)
{
    return !strstr(metric, lacks) && !isnan(value_of(metric, (struct work){0}));
}

static bool host_configure(void *lacks, struct metric_set *set)
{
    (void)lacks;
    bool traffic = false;
    set->hardware_passes = set->patches_code;
    for (size_t i = 0; i < set->count; i++) {
        set->hardware_passes += strstr(set->names[i], "ops_path") != NULL;
        traffic |= strstr(set->names[i], "bytes") != NULL;
    }
    set->hardware_passes += traffic || !set->hardware_passes;
    return true;
}

const struct plan *made_up_plan(const char *lacks)
{
    static const struct backend backend = {.name = "made up",
                                           .host_open = host_open,
                                           .host_knows = host_knows,
                                           .host_configure = host_configure};
    /* A plan is never freed. */
    static const struct plan *volatile plans[MAX_PLANS];
    static size_t count;
    assert_true(count < MAX_PLANS);
    plans[count] = plan_make(&backend, lacks ? lacks : "nothing", NULL, 0);
    assert_non_null(plans[count]);
    return plans[count++];
}

struct group *made_up_group(size_t function, uint32_t blocks, uint64_t argument)
{
    static struct arguments arguments = {.count = 1};
    arguments.words[0] = argument;
    struct group *group =
        grouping_find(&made_up_grouping, &made_up_functions[function],
                      &(struct geometry){{blocks, 1, 1}, {256, 1, 1}, 0}, &arguments);
    assert_non_null(group);
    return group;
}

void made_up_values(const struct recipe *recipe, struct work work, double *values)
{
    for (size_t i = 0; i < recipe->set.count; i++)
        values[i] = value_of(recipe->set.names[i], work);
}

void made_up_count(const struct plan *plan, struct group *group, const struct recipe *recipe,
                   struct work work, enum quality quality)
{
    double values[MAX_METRICS];
    made_up_values(recipe, work, values);
    assert_true(tally_prepare(plan, group));
    tally_add(plan, group, recipe, values, quality);
}

void made_up_time(struct group *group, double nanoseconds)
{
    durations_add(&group->durations, nanoseconds);
    made_up_grouping.timed_ns += nanoseconds;
}
