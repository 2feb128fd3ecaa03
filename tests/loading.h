/* What libloading.so calls from its constructor. The program that opens it exports this. */
#ifndef ROOF_TESTS_LOADING_H
#define ROOF_TESTS_LOADING_H

__attribute__((visibility("default"))) void run_in_constructor(void);

#endif
