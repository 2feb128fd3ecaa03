#include "collector/launches/executables.h"

#include <stdlib.h>
#include <string.h>

#include "collector/base/clock.h"
#include "collector/launches/eager.h"

/* A destroyed graph's records may still be on their way. */
#define RETIREMENT_SECONDS 5.0
#define MAX_VERSIONS 4096

/* What a node does from one launch on. The latest comes first. */
struct node_groups {
    struct node_groups *older;
    struct group *group;
    uint32_t since;
    unsigned depth;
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

static bool drop_node(struct node *node, void *unused)
{
    (void)unused;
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
    map_put(&by_serial, executable->serial, executable);
    graph_each(graph, index_node, NULL);
}

struct executable *executables_find(CUgraphExec handle)
{
    return map_get(&by_handle, (uintptr_t)handle);
}

static void retire(void *value)
{
    struct executable *executable = *end_of_retired = value;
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

struct group *executables_group_now(struct gpu *gpu, struct node *node, uint32_t correlation)
{
    const struct operation *operation = &node->operation;
    struct node_groups *latest = node->groups, *newer;
    if (latest && !node->updated)
        return latest->group;
    struct group *group =
        operation->launch ? group_of_launch(gpu, operation->kernel, operation->launch) : NULL;
    node->updated = false;
    if (latest && latest->depth >= MAX_VERSIONS)
        forget_older(latest);
    if ((!latest || latest->group != group) && (newer = malloc(sizeof *newer))) {
        *newer = (struct node_groups){latest, group, correlation, latest ? latest->depth + 1 : 0};
        node->groups = newer;
    }
    return group;
}

struct search {
    const char *symbol;
    const struct geometry *geometry;
    struct node *found;
};

static bool differs(struct node *node, void *argument)
{
    struct search *search = argument;
    const struct group *group =
        node->groups && !node->run_id && !node->disabled ? node->groups->group : NULL;
    if (group &&
        memcmp(group->geometry.grid, search->geometry->grid, sizeof group->geometry.grid) == 0 &&
        strcmp(kernel_of(group)->symbol, search->symbol) == 0)
        search->found = node;
    return !search->found;
}

/* The nodes of child graphs run under ids that no callback announces. Their first records come in
 * the order in which they run. */
static struct node *node_of_record(uint64_t serial, uint64_t id, struct search search)
{
    search.found = map_get(&nodes_by_id, id);
    const struct executable *executable = search.found ? NULL : map_get(&by_serial, serial);
    if (executable && !graph_each(executable->graph, differs, &search)) {
        search.found->run_id = id;
        index_node(search.found, NULL);
    }
    return search.found;
}

struct group *executables_group_of_record(uint64_t serial, uint64_t node_id, uint32_t correlation,
                                          const char *symbol, const struct geometry *geometry)
{
    const struct node *node =
        node_id ? node_of_record(serial, node_id, (struct search){symbol, geometry, NULL}) : NULL;
    struct node_groups *groups = node ? node->groups : NULL;
    while (groups && groups->older && (int32_t)(correlation - groups->since) < 0)
        groups = groups->older;
    /* Records come in the order of their launches, so nothing older will be asked for. */
    if (groups)
        forget_older(groups);
    return groups ? groups->group : NULL;
}
