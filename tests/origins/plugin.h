#ifndef TESTS_ORIGINS_PLUGIN_H
#define TESTS_ORIGINS_PLUGIN_H

#include <cuda.h>
#include <stdbool.h>

__attribute__((visibility("default"))) bool plugin_launch(const CUlaunchConfig *config,
                                                          CUfunction kernel, void **parameters);

#endif
