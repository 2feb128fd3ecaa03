/* A library whose constructor uses the GPU, as one with a static device vector does. */
#include "tests/loading.h"

__attribute__((constructor)) static void on_load(void)
{
    run_in_constructor();
}
