"""Launches kernels on the simulated driver. Like Triton and CuPy, it does so without the GIL."""

import ctypes

cuda = ctypes.CDLL("libcuda.so.1")
context, data, stream = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_void_p()
kernels = {}


def call(name, *arguments):
    result = getattr(cuda, name)(*arguments)
    assert result == 0, f"{name} gave {result}"


call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuMemAlloc_v2", ctypes.byref(data), 4096)
call("cuStreamCreate", ctypes.byref(stream), 1)


def kernel(name):
    if name not in kernels:
        module, kernels[name] = ctypes.c_void_p(), ctypes.c_void_p()
        call("cuModuleLoadData", ctypes.byref(module), f"fadd=1 read=8 ns=1\n{name}".encode())
        call("cuModuleGetFunction", ctypes.byref(kernels[name]), module, name.encode())
    return kernels[name]


def launch(name, elements=1000, tag=0):
    values = [data, ctypes.c_uint64(elements), ctypes.c_uint64(tag)]
    parameters = (ctypes.c_void_p * 3)(*map(ctypes.addressof, values))
    call("cuCtxSetCurrent", context)
    blocks = elements // 250 + 1
    call("cuLaunchKernel", kernel(name), blocks, 1, 1, 250, 1, 1, 0, stream, parameters, None)


def capture(work):
    """Returns a function that launches the graph."""
    graph, executable = ctypes.c_void_p(), ctypes.c_void_p()
    call("cuStreamBeginCapture_v2", stream, 0)
    work()
    call("cuStreamEndCapture", stream, ctypes.byref(graph))
    call("cuGraphInstantiateWithFlags", ctypes.byref(executable), graph, ctypes.c_uint64(0))
    return lambda: call("cuGraphLaunch", executable, stream)


def region(name):
    """Begins a region of roof.h, or with None ends it."""
    roof = ctypes.CDLL(None)
    roof.roof_hook_region_begin(name.encode()) if name else roof.roof_hook_region_end()
