"""CUDA for a Python program on the simulated device. Importing it does not start the driver."""

from ctypes import CDLL, addressof, byref, c_size_t, c_uint64, c_void_p

N = 10_000_000
ADDING = "fadd=1 read=8 write=4 l2=13 l1=12 ns=0.004"
cuda = CDLL("libcuda.so.1")
context, data = c_void_p(), c_void_p()


def check(status):
    assert status == 0, status


def init():
    """Also makes the context current in the calling thread."""
    check(cuda.cuInit(0))
    if not context:
        check(cuda.cuDevicePrimaryCtxRetain(byref(context), 0))
    check(cuda.cuCtxSetCurrent(context))
    if not data:
        check(cuda.cuMemAlloc_v2(byref(data), c_size_t(4096)))


def kernel(name, work=ADDING):
    """Returns a function that launches it. Its code is loaded by the first launch."""
    init()
    module, function = c_void_p(), c_void_p()
    check(cuda.cuModuleLoadData(byref(module), f"{work}\n{name}".encode()))
    check(cuda.cuModuleGetFunction(byref(function), module, name.encode()))

    def launch(n=N, times=1, stream=None):
        elements = c_uint64(n)
        words = (c_void_p * 3)(*map(addressof, (data, elements, elements)))
        for _ in range(times):
            check(
                cuda.cuLaunchKernel(
                    function, -(-n // 1000), 1, 1, 250, 1, 1, 0, stream, words, None
                )
            )

    return launch


def new_stream():
    made = c_void_p()
    check(cuda.cuStreamCreate(byref(made), 1))
    return made


def graph(launch):
    """Captures what `launch(stream=...)` launches, and returns a function that replays it."""
    own, captured, executable = new_stream(), c_void_p(), c_void_p()
    check(cuda.cuStreamBeginCapture_v2(own, 0))
    launch(stream=own)
    check(cuda.cuStreamEndCapture(own, byref(captured)))
    check(cuda.cuGraphInstantiateWithFlags(byref(executable), captured, c_uint64(0)))
    return lambda: check(cuda.cuGraphLaunch(executable, own))


def sync():
    check(cuda.cuCtxSynchronize())


def other_profiler_starts():
    cupti = CDLL("libcupti.so.13")
    return cupti.cuptiSubscribe(byref(c_void_p()), None, None) == 0
