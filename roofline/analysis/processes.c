#include "roofline/analysis/processes.h"

#include <stdlib.h>
#include <string.h>

#include "roofline/analysis/group.h"
#include "roofline/analysis/order.h"
#include "roofline/support/memory.h"

/* The wall time tells apart runs in containers, which reuse a host name and a pid. */
int roof_processes_order(const struct roof_row *a, const struct roof_row *b)
{
    int order = roof_order_falling(-a->rank, -b->rank);
    order = order ? order : roof_order_falling(-a->pid, -b->pid);
    order = order ? order : roof_order_falling(a->run_wall_ns, b->run_wall_ns);
    order = order ? order : strcmp(a->host, b->host);
    return order ? order : strcmp(a->device_uuid, b->device_uuid);
}

int roof_processes_compare(const void *left, const void *right)
{
    return roof_processes_order(*(const struct roof_row *const *)left,
                                *(const struct roof_row *const *)right);
}

static int compare_work(const void *left, const void *right)
{
    const struct roof_process *a = left, *b = right;
    int order = roof_order_falling(a->work_ns, b->work_ns);
    return order ? order : strverscmp(a->name, b->name);
}

/* Takes as much of `wanted_ns` as is left. An unknown time stays unknown, and takes nothing. */
static double take_share(double *left_ns, double wanted_ns)
{
    double share_ns = wanted_ns > *left_ns ? *left_ns : wanted_ns;
    *left_ns -= fmax(share_ns, 0);
    return share_ns;
}

static struct roof_time_split split_time(const struct roof_row *row)
{
    struct roof_time_split split = {.wall_ns = row->run_wall_ns,
                                    .kernel_ns = row->run_kernel_ns,
                                    .copy_ns = row->run_copy_ns,
                                    .counting_ns = row->run_counting_ns,
                                    .idle_ns =
                                        roof_known(row->run_kernel_ns) ? row->run_wall_ns : NAN};
    split.kernel_share_ns = take_share(&split.idle_ns, split.kernel_ns);
    split.copy_share_ns = take_share(&split.idle_ns, split.copy_ns);
    split.counting_share_ns = take_share(&split.idle_ns, split.counting_ns);
    return split;
}

static struct roof_process process_of(const struct roof_row *row, struct roof_pool *texts)
{
    return (struct roof_process){.name = roof_group_name(row, ROOF_BY_RANK, texts),
                                 .host = row->host,
                                 .device_uuid = row->device_uuid,
                                 .rank = row->rank,
                                 .pid = row->pid,
                                 .split = split_time(row)};
}

static void add_up(struct roof_processes *all)
{
    double work_ns = 0, working = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct roof_process *process = &all->items[i];
        work_ns += process->work_ns;
        working += process->work_ns > 0;
        if (!roof_known(process->split.idle_ns))
            continue;
        roof_add_known(&all->split.wall_ns, process->split.wall_ns);
        roof_add_known(&all->split.kernel_ns, process->split.kernel_ns);
        roof_add_known(&all->split.copy_ns, process->split.copy_ns);
        roof_add_known(&all->split.counting_ns, process->split.counting_ns);
        roof_add_known(&all->split.idle_ns, process->split.idle_ns);
        roof_add_known(&all->split.kernel_share_ns, process->split.kernel_share_ns);
        roof_add_known(&all->split.copy_share_ns, process->split.copy_share_ns);
        roof_add_known(&all->split.counting_share_ns, process->split.counting_share_ns);
    }
    all->mean_work_ns = work_ns / working;
    all->imbalance_percent =
        working > 1 ? 100 * (all->items[0].work_ns / all->mean_work_ns - 1) : NAN;
}

struct roof_processes roof_processes_find(const struct roof_row *rows, size_t count,
                                          struct roof_pool *texts)
{
    const struct roof_row **sorted = roof_array(count, sizeof(const struct roof_row *));
    bool in_order = true; /* as the rows of one process are */
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &rows[i];
        in_order = in_order && (i == 0 || roof_processes_compare(&sorted[i - 1], &sorted[i]) <= 0);
    }
    if (!in_order)
        qsort(sorted, count, sizeof(const struct roof_row *), roof_processes_compare);

    struct roof_processes all = {.items = roof_array(count, sizeof *all.items),
                                 .split = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN}};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || roof_processes_compare(&sorted[i - 1], &sorted[i]) != 0)
            all.items[all.count++] = process_of(sorted[i], texts);
        struct roof_process *process = &all.items[all.count - 1];
        bool waits = roof_row_has_flag(sorted[i], "waits");
        roof_add_known(waits ? &process->waiting_ns : &process->work_ns, sorted[i]->total_time_ns);
    }
    free(sorted);
    qsort(all.items, all.count, sizeof *all.items, compare_work);
    add_up(&all);
    return all;
}
