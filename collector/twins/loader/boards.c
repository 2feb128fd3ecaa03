#include "collector/twins/loader/boards.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "collector/twins/loader/cubins.h"
#include "collector/twins/loader/tally.h"

#define MOST_DEVICE_BYTES 64000000
/* The driver takes the GPU's memory in pages of this size. */
#define PAGE_BYTES ((size_t)2 << 20)
#define LARGE_BYTES ((LARGE_BOARD_BYTES + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES)

#define NOT_YET UINT64_MAX

enum {
    SMALL_BOARDS = PAGE_BYTES / SMALL_BOARD_BYTES,
    MOST_RUNS = 512,
    TOTALS_BYTES = MOST_RUNS * MOST_TOTALS * sizeof(uint64_t),
};

struct board {
    struct site *site;
    CUdeviceptr address;
    size_t size;
    bool is_filled, is_broken;
    bool is_kept; /* a launch is being made */
    unsigned long long stream_id;
    const struct twin_run *last; /* NULL once its counts were taken */
};

/* A context. It outlives that until its last twin is freed. */
struct site {
    struct site *next;
    CUcontext context; /* NULL once it has ended */
    size_t twins, device_bytes;
    CUfunction tally;
    uint64_t (*totals)[MOST_TOTALS]; /* pinned, a row for each run */
    CUdeviceptr totals_on_device;
    bool is_row_taken[MOST_RUNS];
    struct board small[SMALL_BOARDS], large;
    size_t assigned;
};

struct twin_run {
    struct board *board;
    CUstream stream;
    size_t row;
    bool has_failed;
    struct legend legend;
    size_t argument_bytes;
    uint8_t arguments[];
};

/* It is never held during a call to the driver, whose callbacks take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct site *sites;

static struct site *site_of(CUcontext context)
{
    struct site *site = sites;
    while (site && site->context != context)
        site = site->next;
    return site;
}

static size_t cost_of(const struct site *site, bool is_large)
{
    bool is_there = site && (is_large ? site->large.address : site->small[0].address);
    return is_there ? 0 : is_large ? LARGE_BYTES : PAGE_BYTES;
}

size_t boards_cost(CUcontext context, bool is_large)
{
    pthread_mutex_lock(&lock);
    size_t cost = cost_of(site_of(context), is_large);
    pthread_mutex_unlock(&lock);
    return cost;
}

static void free_if_unused(struct site *site)
{
    if (site->context || site->twins)
        return;
    struct site **link = &sites;
    while (*link != site)
        link = &(*link)->next;
    *link = site->next;
    cubins_release(TOTALS_BYTES);
    free(site);
}

/* Counts one more twin there. */
static struct site *enter_site(CUcontext context, bool is_large, size_t bytes, struct why *why)
{
    struct site *site = site_of(context);
    if (!site && cubins_reserve(TOTALS_BYTES)) {
        site = malloc(sizeof *site);
        if (site) {
            *site = (struct site){.next = sites, .context = context};
            sites = site;
        } else {
            cubins_release(TOTALS_BYTES);
        }
    }
    if (!site || site->device_bytes + cost_of(site, is_large) + bytes > MOST_DEVICE_BYTES) {
        (void)REFUSE(why, AT_THE_LIMIT);
        return NULL;
    }
    site->twins++;
    site->device_bytes += bytes;
    return site;
}

/* What succeeded before a failure is kept for the next try. */
static bool equip(struct site *site, struct why *why)
{
    CUmodule module;
    if (!site->tally && !(DRIVER(why, cuModuleLoadData, &module, tally_source) &&
                          DRIVER(why, cuModuleGetFunction, &site->tally, module, TALLY_NAME)))
        return false;
    int registers; /* asking loads it now, where the driver would wait for its first launch */
    return DRIVER(why, cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, site->tally) &&
           (site->totals || DRIVER(why, cuMemHostAlloc, (void **)&site->totals, TOTALS_BYTES,
                                   CU_MEMHOSTALLOC_DEVICEMAP)) &&
           (site->totals_on_device ||
            DRIVER(why, cuMemHostGetDevicePointer_v2, &site->totals_on_device, site->totals, 0));
}

static bool has_one_upper_half(CUdeviceptr address, size_t size)
{
    return address >> 32 == (address + size - 1) >> 32;
}

static bool allocate(size_t size, CUdeviceptr *address, struct why *why)
{
    if (!DRIVER(why, cuMemAlloc_v2, address, size))
        return false;
    if (has_one_upper_half(*address, size))
        return true;
    CUdeviceptr first = *address;
    bool has_second = DRIVER(why, cuMemAlloc_v2, address, size);
    twin_driver.cuMemFree_v2(first);
    if (!has_second || has_one_upper_half(*address, size))
        return has_second;
    twin_driver.cuMemFree_v2(*address);
    return REFUSE(why, NO_MEMORY);
}

static bool add_boards(struct site *site, bool is_large, struct why *why)
{
    size_t bytes = cost_of(site, is_large);
    CUdeviceptr address;
    if (!bytes || !allocate(bytes, &address, why))
        return !bytes;
    pthread_mutex_lock(&lock);
    site->device_bytes += bytes;
    if (is_large)
        site->large = (struct board){.site = site, .address = address, .size = LARGE_BOARD_BYTES};
    for (size_t i = 0; !is_large && i < SMALL_BOARDS; i++)
        site->small[i] = (struct board){
            .site = site, .address = address + i * SMALL_BOARD_BYTES, .size = SMALL_BOARD_BYTES};
    pthread_mutex_unlock(&lock);
    return true;
}

static void leave_site(struct site *site, size_t bytes)
{
    pthread_mutex_lock(&lock);
    site->twins--;
    site->device_bytes -= bytes;
    free_if_unused(site);
    pthread_mutex_unlock(&lock);
}

struct board *boards_assign(CUcontext context, bool is_large, size_t bytes, struct why *why)
{
    pthread_mutex_lock(&lock);
    struct site *site = enter_site(context, is_large, bytes, why);
    pthread_mutex_unlock(&lock);
    if (!site)
        return NULL;
    if (equip(site, why) && add_boards(site, is_large, why))
        return is_large ? &site->large : &site->small[site->assigned++ % SMALL_BOARDS];
    leave_site(site, bytes);
    return NULL;
}

void board_unassign(struct board *board, size_t bytes)
{
    leave_site(board->site, bytes);
}

void boards_forget_context(CUcontext context)
{
    pthread_mutex_lock(&lock);
    struct site *site = context ? site_of(context) : NULL;
    if (site) {
        site->context = NULL;
        free_if_unused(site);
    }
    pthread_mutex_unlock(&lock);
}

void boards_note_restore(void)
{
    pthread_mutex_lock(&lock);
    for (struct site *site = sites; site; site = site->next) {
        site->large.is_filled = false;
        for (size_t i = 0; i < SMALL_BOARDS; i++)
            site->small[i].is_filled = false;
    }
    pthread_mutex_unlock(&lock);
}

CUdeviceptr board_address(const struct board *board)
{
    return board->address;
}

static bool has_arrived(const struct twin_run *run)
{
    const uint64_t *totals = run->board->site->totals[run->row];
    for (size_t i = 0; i < run->legend.totals; i++) {
        if (__atomic_load_n(&totals[i], __ATOMIC_ACQUIRE) == NOT_YET)
            return false;
    }
    return true;
}

static bool keep_board(struct twin_run *run, unsigned long long stream_id, struct why *why)
{
    struct board *board = run->board;
    struct site *site = board->site;
    if (!site->context || board->is_broken)
        return REFUSE(why, "its context has ended or failed");
    if (board->is_kept ||
        (board->last && board->stream_id != stream_id && !has_arrived(board->last)))
        return REFUSE(why, IN_USE);
    const bool *row = memchr(site->is_row_taken, false, MOST_RUNS);
    if (!row)
        return REFUSE(why, IN_USE);
    run->row = (size_t)(row - site->is_row_taken);
    site->is_row_taken[run->row] = board->is_kept = true;
    board->stream_id = stream_id;
    memset(site->totals[run->row], 0xff, sizeof *site->totals);
    return true;
}

struct twin_run *run_begin(struct board *board, CUstream stream, const struct legend *legend,
                           struct bytes arguments, struct why *why)
{
    unsigned long long stream_id;
    if (!DRIVER(why, cuStreamGetId, stream, &stream_id))
        return NULL;
    /* Only tensor maps are read from them. */
    size_t size = legend->totals > FIRST_TILE_TOTAL ? arguments.size : 0;
    struct twin_run *run = malloc(sizeof *run + size);
    if (!run) {
        (void)REFUSE(why, NO_MEMORY);
        return NULL;
    }
    *run = (struct twin_run){
        .board = board, .stream = stream, .legend = *legend, .argument_bytes = size};
    bytes_read(arguments, 0, run->arguments, size);
    pthread_mutex_lock(&lock);
    bool is_kept = keep_board(run, stream_id, why);
    pthread_mutex_unlock(&lock);
    if (is_kept)
        return run;
    free(run);
    return NULL;
}

bool run_ready(struct twin_run *run, struct why *why)
{
    struct board *board = run->board;
    board->is_filled = board->is_filled ||
                       DRIVER(why, cuMemsetD8Async, board->address, 0xff, board->size, run->stream);
    return board->is_filled;
}

static void free_run(struct twin_run *run)
{
    run->board->site->is_row_taken[run->row] = false;
    if (run->board->last == run)
        run->board->last = NULL;
    free(run);
}

void run_cancel(struct twin_run *run)
{
    pthread_mutex_lock(&lock);
    run->board->is_kept = false;
    free_run(run);
    pthread_mutex_unlock(&lock);
}

void run_end(struct twin_run *run)
{
    struct board *board = run->board;
    const struct site *site = board->site;
    CUdeviceptr totals = site->totals_on_device + run->row * sizeof *site->totals;
    void *arguments[] = {&board->address, &totals};
    CUresult result =
        twin_driver.cuLaunchKernel(site->tally, run->legend.totals, 1, 1, TALLY_THREADS, 1, 1, 0,
                                   run->stream, arguments, NULL);
    pthread_mutex_lock(&lock);
    board->is_broken = run->has_failed = result != CUDA_SUCCESS;
    board->is_kept = false;
    board->last = run;
    pthread_mutex_unlock(&lock);
}

bool run_poll(struct twin_run *run, struct twin_counts *counts)
{
    pthread_mutex_lock(&lock);
    const struct site *site = run->board->site;
    bool is_lost = run->has_failed || !site->context, is_over = is_lost || has_arrived(run);
    if (is_over) {
        *counts = is_lost ? counts_unknown("its context has ended or failed")
                          : counts_from_totals(&run->legend, site->totals[run->row],
                                               (struct bytes){run->arguments, run->argument_bytes});
        free_run(run);
    }
    pthread_mutex_unlock(&lock);
    return is_over;
}
