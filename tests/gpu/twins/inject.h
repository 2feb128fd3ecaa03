/* The parts of the library that inject.c describes. */
#ifndef ROOF_TESTS_INJECT_H
#define ROOF_TESTS_INJECT_H

#include "collector/twins/twins.h"

/* callbacks.c */
extern struct calls {
    CUresult (*cuCtxSynchronize)(void);
    CUresult (*cuStreamSynchronize)(CUstream);
    CUresult (*cuKernelGetFunction)(CUfunction *, CUkernel);
    CUresult (*cuFuncGetParamInfo)(CUfunction, size_t, size_t *, size_t *);
    CUresult (*cuMemGetInfo_v2)(size_t *, size_t *);
    CUresult (*cuDriverGetVersion)(int *);
} calls;

struct call {
    uint32_t id;
    CUcontext context;
    CUfunction *function;
    const char *symbol;
    void **parameters, **extra;
    struct twin_launch launch;
};

void callbacks_subscribe(void);
void records_flush(void);
/* Loads a function or a CUkernel, and returns the function. */
CUfunction name_module_of(CUfunction handle);

/* inject.c */
struct twin_run *before_launch(struct call *call);
void after_launch(const struct call *call, struct twin_run *run, CUresult result);
void after_unload(void);

/* notes.c */
struct gauges {
    double ms;
    long long host_bytes, /* not those of files */ free_device_bytes;
};

double now_ms(void);
struct gauges gauges_read(void);
void notes_open(void);
void note_module(struct bytes cubin, double ms, const char *call);
void note_kernel(unsigned number, const char *symbol);
/* The gauges are from before twin_prepare(), before twin_load(), and after it. */
void note_twin(unsigned kernel, char kind, unsigned habits, const char *refusal,
               struct twin_cost cost, const struct gauges gauges[3]);
void note_launch(const struct call *call, unsigned kernel, char kind, unsigned habits,
                 const char *refusal, bool with_arguments);
void note_end(uint32_t id, CUresult result);
void note_counts(uint32_t id, const struct twin_counts *counts);
void note_time(uint32_t id, uint64_t ns, bool is_tally);
void save_twins_as(unsigned kernel, char kind, unsigned habits);

#endif
