/* Stands for libroof.so, so that a test can call roof_twins_allowed() from inside its process. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "roofline/model/hidden_child.h"
#include "roofline/model/twin_check.h"

#define EXPORT __attribute__((visibility("default")))

EXPORT int ask(int capability, int driver_version, int may_check, char why[ROOF_TWIN_WHY_BYTES]);
EXPORT int times_out(char *program);

__attribute__((constructor)) static void forbid_forks(void)
{
    pthread_atfork(abort, NULL, NULL);
}

int ask(int capability, int driver_version, int may_check, char why[ROOF_TWIN_WHY_BYTES])
{
    struct roof_twin_gpu gpu = {capability / 10, capability % 10, driver_version, "GPU-1234",
                                "/its/libcupti.so"};
    return roof_twins_allowed(&gpu, may_check, why, ROOF_TWIN_WHY_BYTES);
}

int times_out(char *program)
{
    struct roof_hidden_child child = {(char *[]){program, NULL}, (char *[]){NULL}, .seconds = 1};
    return roof_hidden_child_run(&child) == ETIMEDOUT;
}
