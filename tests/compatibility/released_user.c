/* A user of the first release: its header's functions, and the hooks behind them. */
#include <roof/roof.h>

#include <cuda.h>
#include <dlfcn.h>

struct interface {
    void (*region_begin)(const char *);
    void (*region_end)(void);
    void (*declare_work)(double, double);
};

static int launch_in_region(struct interface roof, const char *name, CUfunction kernel,
                            CUdeviceptr data)
{
    uint64_t elements = 1000;
    void *parameters[] = {&data, &elements, &elements};
    if (!roof.region_begin || !roof.region_end || !roof.declare_work)
        return 1;
    roof.region_begin(name);
    roof.declare_work(2000, 12000);
    CUresult result = cuLaunchKernel(kernel, 4, 1, 1, 250, 1, 1, 0, 0, parameters, 0);
    roof.region_end();
    return result != CUDA_SUCCESS;
}

int main(void)
{
    struct interface header = {roof_region_begin, roof_region_end, roof_declare_work};
    /* A program that was built with that release's header binds these by name. */
    struct interface hooks = {dlsym(RTLD_DEFAULT, "roof_hook_region_begin"),
                              dlsym(RTLD_DEFAULT, "roof_hook_region_end"),
                              dlsym(RTLD_DEFAULT, "roof_hook_declare_work")};
    CUcontext context;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr data;
    return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
           cuModuleLoadData(&module, "ffma=1 read=8 write=4 ns=1\nsaxpy") ||
           cuModuleGetFunction(&kernel, module, "saxpy") || cuMemAlloc(&data, 4096) ||
           launch_in_region(header, "header", kernel, data) ||
           launch_in_region(hooks, "hooks", kernel, data);
}
