#include "roofline/read/ncu_metrics.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NAME 200
#define SECTOR_BYTES 32

/* What ncu has besides the metrics in roofline/model/metrics.c: labels, totals and attributes. */
static const struct known_name {
    const char *name;
    int counter, form;
    double factor;
} whole_names[] =
    {
        {"gpu__time_duration.avg", ROOF_NCU_TIME, ROOF_NCU_TOTAL, 1},
        {"duration", ROOF_NCU_TIME, ROOF_NCU_TOTAL, 1},
        {"smsp__cycles_elapsed.avg", ROOF_NCU_SM_CYCLES, ROOF_NCU_TOTAL, 1},
        {"sm__cycles_elapsed.avg.per_second", ROOF_NCU_SM_CYCLES, ROOF_NCU_PER_SECOND, 1},
        {"smsp__cycles_elapsed.avg.per_second", ROOF_NCU_SM_CYCLES, ROOF_NCU_PER_SECOND, 1},
        {"gpc__cycles_elapsed.avg.per_second", ROOF_NCU_SM_CYCLES, ROOF_NCU_PER_SECOND, 1},
        {"sm frequency", ROOF_NCU_SM_CYCLES, ROOF_NCU_PER_SECOND, 1},
        {"dram__cycles_elapsed.avg.per_second", ROOF_NCU_DRAM_CYCLES, ROOF_NCU_PER_SECOND, 1},
        {"dram frequency", ROOF_NCU_DRAM_CYCLES, ROOF_NCU_PER_SECOND, 1},
        {"dram bandwidth", ROOF_NCU_DRAM_BYTES, ROOF_NCU_PER_SECOND, 1},
        {"memory throughput", ROOF_NCU_DRAM_BYTES, ROOF_NCU_PER_SECOND, 1},
        {"theoretical dram bytes accessible", ROOF_NCU_DRAM_BYTES, ROOF_NCU_PEAK_PER_CYCLE, 1},
        {"dram throughput", ROOF_NCU_DRAM_BYTES, ROOF_NCU_PERCENT_OF_PEAK, 1},
        {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", ROOF_NCU_DRAM_BYTES,
         ROOF_NCU_PERCENT_OF_PEAK, 1},
        {"device__attribute_multiprocessor_count", ROOF_NCU_SM_COUNT, ROOF_NCU_TOTAL, 1},
        {"# sms", ROOF_NCU_SM_COUNT, ROOF_NCU_TOTAL, 1},
        {"device__attribute_clock_rate", ROOF_NCU_SM_KHZ, ROOF_NCU_TOTAL, 1},
        {"device__attribute_memory_clock_rate", ROOF_NCU_MEMORY_KHZ, ROOF_NCU_TOTAL, 1},
        {"device__attribute_global_memory_bus_width", ROOF_NCU_BUS_BITS, ROOF_NCU_TOTAL, 1},
        {0},
},
  summed_names[] = {
      {"dram__bytes.sum", ROOF_NCU_DRAM_BYTES, 0, 1},
      {"dram__sectors_read.sum", ROOF_NCU_DRAM_READ_BYTES, 0, SECTOR_BYTES},
      {"dram__sectors_write.sum", ROOF_NCU_DRAM_WRITE_BYTES, 0, SECTOR_BYTES},
      {"lts__t_sectors.sum", ROOF_NCU_L2_BYTES, 0, SECTOR_BYTES},
      {"l1tex__t_sectors.sum", ROOF_NCU_L1_BYTES, 0, SECTOR_BYTES},
      {0},
};

/* Without the spaces around it. */
static void copy_lower(char *copy, size_t size, const char *text)
{
    size_t length = 0;
    text += strspn(text, " ");
    for (; text[length] && length < size - 1; length++)
        copy[length] = (char)tolower((unsigned char)text[length]);
    while (length > 0 && copy[length - 1] == ' ')
        length--;
    copy[length] = '\0';
}

static const char *after(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool equals(const char *text, const char *other)
{
    return text && strcmp(text, other) == 0;
}

static bool look_up(const struct known_name *known, const char *name,
                    struct roof_ncu_metric *metric)
{
    for (; known->name; known++) {
        if (strcmp(name, known->name) == 0) {
            metric->counter = known->counter;
            metric->form += known->form;
            metric->factor = known->factor;
            return true;
        }
    }
    return false;
}

static bool find_in_table(const char *name, struct roof_ncu_metric *metric)
{
    static const int counters[][2] = {
        {QUANTITY_DURATION, ROOF_NCU_TIME},
        {QUANTITY_CYCLES, ROOF_NCU_SM_CYCLES},
        {QUANTITY_DRAM_READ, ROOF_NCU_DRAM_READ_BYTES},
        {QUANTITY_DRAM_WRITE, ROOF_NCU_DRAM_WRITE_BYTES},
        {QUANTITY_L2, ROOF_NCU_L2_BYTES},
        {QUANTITY_L1, ROOF_NCU_L1_BYTES},
    };
    const struct metric *entry = metric_named(name);
    for (size_t i = 0; entry && i < sizeof counters / sizeof *counters; i++) {
        if (entry->quantity == counters[i][0]) {
            metric->counter = counters[i][1];
            metric->factor = entry->weight;
            return true;
        }
    }
    return false;
}

/* `text` starts with an instruction such as "ffma". Returns what follows it, or NULL. */
static const char *find_instruction(const char *text, struct roof_ncu_metric *metric)
{
    if (!text)
        return NULL;
    char name[MAX_NAME];
    int length = (int)strcspn(text, "_ ");
    snprintf(name, sizeof name, "smsp__sass_thread_inst_executed_op_%.*s_pred_on.sum", length,
             text);
    const struct metric *entry = metric_named(name);
    if (!entry || entry->quantity >= ROOF_WORK_KINDS)
        return NULL;
    metric->counter = ROOF_NCU_WORK;
    metric->work = (struct roof_ncu_work){.kind = entry->quantity, .instruction = entry};
    return text + length;
}

/* `path` ends like "_op_hmma_src_fp16_dst_fp32", and gets cut up. */
static bool find_tensor_path(char *path, struct roof_ncu_metric *metric)
{
    static const char *const keys[ROOF_NCU_FIELDS] = {"_op_", "_src_", "_dst_", "_sparsity_"};
    struct roof_ncu_work *work = &metric->work;
    if (strstr(path, "realtime"))
        return false;
    for (int field = ROOF_NCU_FIELDS; field-- > 0;) {
        char *key = strstr(path, keys[field]);
        if (key) {
            copy_lower(work->path[field], sizeof work->path[field], key + strlen(keys[field]));
            *key = '\0';
        }
    }
    metric->counter = ROOF_NCU_WORK;
    work->kind = metric_tensor_work(work->path[ROOF_NCU_SOURCE]);
    return *work->path[ROOF_NCU_SOURCE];
}

static bool find_summed(char *name, struct roof_ncu_metric *metric)
{
    static const char *const endings[] = {".sum", ".sum.per_second", ".sum.per_cycle_elapsed",
                                          ".sum.peak_sustained"};
    char *ending = strchrnul(name, '.');
    for (metric->form = 0; !equals(ending, endings[metric->form]); metric->form++) {
        if (metric->form == ROOF_NCU_PEAK_PER_CYCLE)
            return false;
    }
    ending[strlen(".sum")] = '\0';
    if (find_in_table(name, metric) || look_up(summed_names, name, metric))
        return true;
    *ending = '\0';
    const char *counter = after(name, "smsp__") ? after(name, "smsp__") : after(name, "sm__");
    if (after(counter, "ops_path_tensor_"))
        return find_tensor_path(name, metric);
    return equals(find_instruction(after(counter, "sass_thread_inst_executed_op_"), metric),
                  "_pred_on");
}

/* The label's item is like "DRAM Roofline (Op:utcqmma Src:fp4,fp6 Dst:fp32)". */
static bool find_tensor_label(const char *item, struct roof_ncu_metric *metric)
{
    char path[MAX_NAME];
    copy_lower(path, sizeof path, strchrnul(item, '('));
    *strchrnul(path, ')') = '\0';
    for (char *mark = path; (mark = strpbrk(mark, "(:, "));)
        *mark = '_';
    return find_tensor_path(path, metric);
}

/* The roofline sections' labels and derived metrics. */
static bool find_arithmetic(const char *name, const char *item, const char *unit,
                            struct roof_ncu_metric *metric)
{
    bool peak = after(name, "theoretical ") || after(name, "derived__sm__");
    metric->form = peak ? ROOF_NCU_PEAK_PER_CYCLE : ROOF_NCU_PER_CYCLE;
    if (equals(name, peak ? "theoretical tensor operations" : "tensor operations per cycle"))
        return find_tensor_label(item, metric);

    const char *derived = after(name, peak ? "derived__sm__sass_thread_inst_executed_op_"
                                           : "derived__smsp__sass_thread_inst_executed_op_");
    const char *label = after(name, peak ? "theoretical predicated-on " : "predicated-on ");
    const char *rest = find_instruction(derived ? derived : label, metric);
    if (!rest)
        return false;
    /* Without "/cycle" the same label is on a derived metric that counts both halves. */
    if (after(rest, " thread instructions executed"))
        return strchr(unit, '/');
    const char *times = after(rest, "_pred_on_x");
    metric->indirect = true;
    metric->factor = 1 / (times ? strtod(times, NULL) : metric->work.instruction->weight);
    return times ? isfinite(metric->factor) : after(rest, " operations") != NULL;
}

bool roof_ncu_metric_find(const char *name, const char *item, const char *unit,
                          struct roof_ncu_metric *metric)
{
    /* With --print-metric-name label-name it is "Duration (gpu__time_duration.sum)". */
    const char *bracket = strrchr(name, '(');
    char lower[MAX_NAME];
    copy_lower(lower, sizeof lower, bracket && strstr(bracket, "__") ? bracket + 1 : name);
    *strchrnul(lower, ')') = '\0';
    *metric = (struct roof_ncu_metric){.factor = 1};
    /* "Memory Throughput" is a percentage in one section and DRAM's rate in another. */
    if (find_in_table(lower, metric) || look_up(whole_names, lower, metric))
        return equals(unit, "%") == (metric->form == ROOF_NCU_PERCENT_OF_PEAK);
    if (strchr(lower, '.'))
        return find_summed(lower, metric);
    return find_arithmetic(lower, item, unit, metric);
}

static double simple_unit_factor(const char *unit)
{
    static const char *const times[][2] = {
        {"ns", "nsecond"}, {"us", "usecond"}, {"ms", "msecond"}, {"s", "second"}};
    for (int i = 0; i < 4; i++) {
        if (strcmp(unit, times[i][0]) == 0 || strcmp(unit, times[i][1]) == 0)
            return pow(1000, i);
    }
    static const char prefixes[] = "kmgtp";
    static const char *const counts[] = {"",   "%",      "byte", "inst",   "cycle",
                                         "hz", "sector", "sm",   "thread", NULL};
    for (const char *const *count = counts; *count; count++) {
        if (strcmp(unit, *count) == 0)
            return 1;
        if (*unit && strchr(prefixes, *unit) && strcmp(unit + 1, *count) == 0)
            return pow(1000, (double)(strchr(prefixes, *unit) - prefixes + 1));
    }
    return NAN;
}

double roof_ncu_unit_factor(const char *unit)
{
    char lower[MAX_NAME];
    copy_lower(lower, sizeof lower, unit);
    char *divisor = strchr(lower, '/');
    if (!divisor)
        return simple_unit_factor(lower);
    *divisor++ = '\0';
    bool per_cycle = strcmp(divisor, "cycle") == 0;
    return simple_unit_factor(lower) * (per_cycle ? 1 : 1e9 / simple_unit_factor(divisor));
}
