#include "kernels/known_work/trial.h"

#include <err.h>
#include <nvtx3/nvToolsExt.h>
#include <signal.h>
#include <stdint.h>
#include <sys/param.h>
#include <unistd.h>

#include "kernels/common/program.h"

/* An odd number, so that the values don't repeat from one row or tile to the next. */
#define PIECE_WORDS 524287
#define HANG_SECONDS 20

static uint64_t mix(uint64_t bits)
{
    bits *= 0x9e3779b97f4a7c15;
    return bits ^ bits >> 29;
}

/* Bytes from 0x30 to 0x37 make small, positive and normal numbers of every floating-point type. */
static void fill(char *memory, size_t bytes, bool is_input)
{
    static uint64_t values[PIECE_WORDS + 1];
    for (size_t i = 0; !values[PIECE_WORDS] && i <= PIECE_WORDS; i++)
        values[i] = (mix(mix(i)) & 0x0707070707070707) | 0x3030303030303030;
    /* An output starts unlike its input, or a copy that does nothing would pass. */
    for (size_t done = 0, piece = PIECE_WORDS * sizeof *values; done < bytes; done += piece)
        ROOF_CHECK(cudaMemcpy(memory + done, values + is_input, MIN(piece, bytes - done),
                              cudaMemcpyHostToDevice));
}

static uint64_t digest(const char *memory, size_t bytes)
{
    static uint64_t words[PIECE_WORDS];
    uint64_t sum = 0;
    for (size_t done = 0; done < bytes; done += sizeof words) {
        size_t piece = MIN(sizeof words, bytes - done);
        ROOF_CHECK(cudaMemcpy(words, memory + done, piece, cudaMemcpyDeviceToHost));
        for (size_t i = 0; i < piece / sizeof *words; i++)
            sum = mix(sum ^ words[i]);
    }
    return sum;
}

static cudaError_t launch_afresh(const struct roof_trial *trial)
{
    fill(trial->operands.output, trial->operands.output_bytes, false);
    cudaError_t launched = trial->launch(trial->job);
    return launched == cudaSuccess ? cudaDeviceSynchronize() : launched;
}

static void report_hang(int number)
{
    static const char message[] = "roof-known-work: a twin hangs\n";
    (void)number, (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(ROOF_EXIT_FAILED_CHECK);
}

static void verify(const struct roof_case *run, const struct roof_trial *trial, uint64_t right)
{
    signal(SIGALRM, report_hang);
    alarm(HANG_SECONDS);
    cudaError_t error = launch_afresh(trial);
    alarm(0);
    if (error != cudaSuccess)
        errx(error == cudaErrorMemoryAllocation ? ROOF_EXIT_UNAVAILABLE : ROOF_EXIT_FAILED_CHECK,
             "the twin of %s failed: %s", run->name, cudaGetErrorString(error));
    if (digest(trial->operands.output, trial->operands.output_bytes) != right)
        errx(ROOF_EXIT_FAILED_CHECK, "the twin of %s gave a wrong result", run->name);
}

cudaError_t roof_trial_run(const struct roof_case *run, const struct roof_trial *trial)
{
    cudaError_t launched = cudaSuccess;
    uint64_t right = 0;
    if (run->for_twins) {
        fill(trial->operands.input, trial->operands.input_bytes, true);
        launched = launch_afresh(trial);
        right = digest(trial->operands.output, trial->operands.output_bytes);
    }
    nvtxRangePushA(run->name);
    for (int i = 0; launched == cudaSuccess && i < run->repeats; i++) {
        if (run->for_twins)
            verify(run, trial, right);
        else
            launched = trial->launch(trial->job);
    }
    ROOF_CHECK(cudaDeviceSynchronize());
    nvtxRangePop();
    return launched;
}
