#include "collector/launches/executables.h"

#include <stdlib.h>
#include <string.h>

#include "collector/base/clock.h"
#include "collector/launches/eager.h"
#include "collector/profile/grouping.h"

/* A destroyed graph's records may still be on their way. */
#define RETIREMENT_SECONDS 5.0
#define MAX_VERSIONS 4096

/* What a node does from one launch on. The latest comes first. */
struct node_groups {
    struct node_groups *older;
    struct group *group;
    uint32_t since;
    unsigned depth;
    /* The cell that was last asked for, if `is_placed`. */
    struct position launched_at;
    struct cell *cell;
    bool is_placed;
};

static struct map by_handle, by_serial, nodes_by_id;
static struct executable *oldest_retired, **end_of_retired = &oldest_retired;

static void forget_older(struct node_groups *groups)
{
    for (struct node_groups *older; (older = groups->older); free(older))
        groups->older = older->older;
    groups->depth = 0;
}

static bool index_node(struct node *node, void *unused)
{
    (void)unused;
    return !node->run_id || map_put(&nodes_by_id, node->run_id, node);
}

static bool index_rebuilt(struct node *node, void *known)
{
    if (!*(bool *)known)
        map_remove(&nodes_by_id, node->rebuilt_id);
    else if (node->rebuilt_id)
        map_put(&nodes_by_id, node->rebuilt_id, node);
    return true;
}

void executables_index_rebuilt(struct executable *executable, bool known)
{
    graph_each(executable->graph, index_rebuilt, &known);
}

static bool drop_node(struct node *node, void *unused)
{
    (void)unused;
    map_remove(&nodes_by_id, node->rebuilt_id);
    if (map_get(&nodes_by_id, node->run_id) == node)
        map_remove(&nodes_by_id, node->run_id);
    if (node->groups)
        forget_older(node->groups);
    free(node->groups);
    return true;
}

void executables_add(CUgraphExec handle, struct graph *graph)
{
    static uint64_t last_serial;
    executables_remove(handle);
    struct executable *executable = handle && graph ? malloc(sizeof *executable) : NULL;
    if (!executable || !map_put(&by_handle, (uintptr_t)handle, executable)) {
        free(executable);
        graph_free(graph);
        return;
    }
    *executable = (struct executable){.graph = graph, .serial = ++last_serial};
    stand_in_begin(executable);
    map_put(&by_serial, executable->serial, executable);
    graph_each(graph, index_node, NULL);
}

struct executable *executables_find(CUgraphExec handle)
{
    return map_get(&by_handle, (uintptr_t)handle);
}

struct executable *executables_change(CUgraphExec handle)
{
    struct executable *executable = executables_find(handle);
    if (executable) {
        executable->is_settled = false;
        executable->stand_in.is_ruled_out = true;
    }
    return executable;
}

static void retire(void *value)
{
    struct executable *executable = *end_of_retired = value;
    stand_in_end(executable);
    executable->retired_at = clock_seconds();
    end_of_retired = &executable->next_retired;
}

void executables_remove(CUgraphExec handle)
{
    while (oldest_retired && clock_seconds() > oldest_retired->retired_at + RETIREMENT_SECONDS) {
        struct executable *old = oldest_retired;
        if (!(oldest_retired = old->next_retired))
            end_of_retired = &oldest_retired;
        map_remove(&by_serial, old->serial);
        graph_each(old->graph, drop_node, NULL);
        graph_free(old->graph);
        free(old);
    }
    struct executable *executable = map_remove(&by_handle, (uintptr_t)handle);
    if (executable)
        retire(executable);
}

void executables_forget(void)
{
    map_clear(&by_handle, retire);
}

static struct cell *place(struct gpu *gpu, const struct node *node, struct node_groups *groups,
                          struct position launched_at)
{
    if (!groups->is_placed || !positions_equal(groups->launched_at, launched_at)) {
        struct position position = ranges_join(launched_at, node->captured_at);
        /* Ranges have the first claim on cells. */
        if (gpu->profile.cells_by_key.count >= MAX_CELLS / 2)
            position.range = ranges_with_origin(position.range, NULL);
        groups->cell =
            groups->group && position.selected && kernel_of(groups->group)->selected
                ? grouping_cell(&gpu->profile, groups->group, position.range, ranges_overflow())
                : NULL;
        groups->launched_at = launched_at;
        groups->is_placed = true;
    }
    return groups->cell;
}

static void follow_update(struct gpu *gpu, struct node *node, uint32_t correlation)
{
    const struct operation *operation = &node->operation;
    struct node_groups *latest = node->groups, *newer;
    struct group *group =
        operation->launch ? group_of_launch(gpu, operation->kernel, operation->launch) : NULL;
    node->updated = false;
    if (latest && latest->depth >= MAX_VERSIONS)
        forget_older(latest);
    if (latest && latest->group == group) {
        latest->is_placed = false;
    } else if ((newer = malloc(sizeof *newer))) {
        *newer = (struct node_groups){latest, group, correlation,
                                      .depth = latest ? latest->depth + 1 : 0};
        node->groups = newer;
    }
}

struct cell *executables_cell_now(struct gpu *gpu, struct node *node, struct position position,
                                  uint32_t correlation)
{
    if (node->operation.type != CU_GRAPH_NODE_TYPE_KERNEL || node->disabled)
        return NULL;
    if (!node->groups || node->updated)
        follow_update(gpu, node, correlation);
    return node->groups ? place(gpu, node, node->groups, position) : NULL;
}

struct search {
    const struct node_record *record;
    struct node *found;
};

static bool differs(struct node *node, void *argument)
{
    struct search *search = argument;
    const struct node_record *record = search->record;
    const struct group *group =
        node->groups && !node->run_id && !node->disabled ? node->groups->group : NULL;
    if (group &&
        memcmp(group->geometry.grid, record->geometry.grid, sizeof group->geometry.grid) == 0 &&
        strcmp(kernel_of(group)->symbol, record->symbol) == 0)
        search->found = node;
    return !search->found;
}

/* The nodes of child graphs run under ids that no callback announces. Their first records come in
 * the order in which they run. */
static struct node *node_of_record(const struct node_record *record)
{
    struct search search = {record, map_get(&nodes_by_id, record->node_id)};
    const struct executable *executable = search.found ? NULL : map_get(&by_serial, record->serial);
    if (executable && !graph_each(executable->graph, differs, &search)) {
        search.found->run_id = record->node_id;
        index_node(search.found, NULL);
    }
    return search.found;
}

bool executables_cell_of_record(struct gpu *gpu, const struct node_record *record,
                                struct position position, struct cell **cell)
{
    const struct node *node = record->node_id ? node_of_record(record) : NULL;
    struct node_groups *groups = node ? node->groups : NULL;
    while (groups && groups->older && (int32_t)(record->correlation - groups->since) < 0)
        groups = groups->older;
    if (!groups || !groups->group)
        return false;
    /* Records come in the order of their launches, so nothing older will be asked for. */
    forget_older(groups);
    *cell = place(gpu, node, groups, position);
    return true;
}
