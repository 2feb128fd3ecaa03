"""The kernels of tests/twins/kernels.cu, by the driver's API. Usage: driver_cases.py [memory]"""

import ctypes
import operator
import random
import struct
import sys
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p

import trials
from harness import BUILD

cuda = ctypes.CDLL("libcuda.so.1")
ROW, THREADS = 65536, 256
BYTES = 4 * 64 * ROW
SM_COUNT, MAJOR, MINOR = 16, 75, 76
MAX_DYNAMIC_SHARED, CLUSTER_SIDES = 8, (11, 12, 13)

ADDITIONS = """.version 6.3\n.target sm_70\n.address_size 64
.entry namesake(.param .u64 from, .param .u64 to, .param .u32 count) {{
  .reg .u64 at; .reg .f32 x; ld.param.u64 at, [from]; ld.global.f32 x, [at];
  {} ld.param.u64 at, [to]; st.global.f32 [at], x; }}"""


def call(name, *arguments):
    error = getattr(cuda, name)(*arguments)
    if error:
        raise RuntimeError(f"{name} gave error {error}")


def get(kind, name, *arguments):
    """For a call whose first parameter takes its result."""
    result = kind()
    call(name, byref(result), *arguments)
    return result


def finish():
    call("cuCtxSynchronize")


def attribute(number):
    return get(c_int, "cuDeviceGetAttribute", number, 0).value


def load():
    capability = 10 * attribute(MAJOR) + attribute(MINOR)
    (path,) = (BUILD / "tests" / "twins").glob(f"kernels-{capability}*.cubin")
    return get(c_void_p, "cuModuleLoad", bytes(path))


def function(name, module=None):
    return get(c_void_p, "cuModuleGetFunction", module or MODULE, name.encode())


def variable(name):
    return get(c_uint64, "cuModuleGetGlobal_v2", None, MODULE, name.encode())


def upload(address, data):
    call("cuMemcpyHtoD_v2", address, data, c_size_t(len(data)))


def download(address, size):
    data = ctypes.create_string_buffer(size)
    call("cuMemcpyDtoH_v2", data, address, c_size_t(size))
    return data.raw


def launch(kernel, count, blocks=ROW // THREADS, threads=THREADS, shared=0, stream=None, way=""):
    values = (INPUT, OUTPUT, c_int(count))
    pointers = (c_void_p * 3)(*map(ctypes.addressof, values))
    geometry = (blocks, 1, 1, threads, 1, 1, shared, stream)
    call(f"cuLaunch{way}Kernel", kernel, *geometry, pointers, *([] if way else [None]))


def try_out(name, launches, **facts):
    def work():
        call("cuMemsetD8_v2", OUTPUT, 0, c_size_t(BYTES))
        finish()
        more = launches()
        finish()
        return download(OUTPUT, BYTES if name == "crowded" else BYTES // 8), more

    trials.Trials(operator.eq, finish)(name, work, **facts)


def simple(name, count, exact, near=None, **geometry):
    def case():
        kernel = function(name)
        try_out(name, lambda: launch(kernel, count, **geometry), exact=exact, near=near or {})

    return name, case


def flops_of_diverge(index):
    word, flops = WORDS[index], 0
    if word % 5 == 0:
        return 0
    for turn in range(word % 23):
        if word >> turn & 1:
            flops += 2
        elif turn == word % 19:
            return flops
    if word % 7:
        return flops + (word % 11 != 0)
    for turn in range(word % 4):
        flops += 1
        if WORDS[index + turn] % 3 == 0:
            break
    return flops


def variables():
    kernel = function("use_variables")
    counters = [variable("calls"), variable("shared_with_host")]

    def launches():
        for counter in counters:
            upload(counter, struct.pack("I", 7))
        for scale in (2, 3):
            upload(variable("scale"), struct.pack("4f", scale, 5, 7, 11 * scale))
            launch(kernel, 0)
            finish()
        return [download(counter, 4) for counter in counters]

    try_out("variables", launches)


def printing():
    kernel = function("print")
    try_out("print", lambda: launch(kernel, 1), no_flops="printf", near={"written": 8 * ROW})


def cooperating():
    kernel, name = function("cooperate"), "cuOccupancyMaxActiveBlocksPerMultiprocessor"
    blocks = attribute(SM_COUNT) * get(c_int, name, kernel, THREADS, c_size_t(0)).value
    count = blocks * THREADS
    facts = {"exact": {"fp32": count}, "near": {"read": 8 * count, "written": 8 * count}}
    try_out("cooperate", lambda: launch(kernel, count, blocks, way="Cooperative"), **facts)


def meeting():
    kernel = function("meet")
    streams = [get(c_void_p, "cuStreamCreate", 1) for _ in range(2)]

    def launches():
        launch(kernel, 0, 1, 1)  # A twin is made here, while nothing waits.
        finish()
        for count, stream in enumerate(streams, 1):
            launch(kernel, count, 1, 1, stream=stream)

    try_out("meet", launches, waits=False, may_refuse=True)


def clustering():
    kernel, count = function("in_cluster"), 16000
    call("cuFuncSetAttribute", kernel, MAX_DYNAMIC_SHARED, 4 * count)
    for side, size in zip(CLUSTER_SIDES, (4, 1, 1) if attribute(MAJOR) >= 9 else ()):
        call("cuFuncSetAttribute", kernel, side, size)
    try_out("in_cluster", lambda: launch(kernel, count, shared=4 * count), exact={"fp32": ROW})


def namesakes():
    def compile_with(count):
        text = ADDITIONS.format("add.rn.f32 x, x, 0f3f800000;" * count)
        return get(c_void_p, "cuModuleLoadData", text.encode())

    def try_one(count):
        kernel = function("namesake", modules[count])
        try_out(f"namesake-{count}", lambda: launch(kernel, 0, 1, 32), exact={"fp32": 32 * count})

    modules = {count: compile_with(count) for count in (1, 2, 3)}
    for count in modules:
        try_one(count)
    call("cuModuleUnload", modules[3])
    modules[4] = compile_with(4)
    try_one(4)


def memory():
    """Many twins, for the library to gauge."""
    trial = trials.Trials(operator.eq, finish)
    kernels = [function(name, load()) for name in ("add", "crowded") * 30]
    for kind in "af":
        trial.run("memory", lambda: [launch(kernel, 1, 1) for kernel in kernels], kind)


def cases():
    few, row = ROW // 4, 4 * ROW
    stays = ROW // THREADS * 77
    return [
        simple("add", ROW - 8, {"fp32": ROW - 8}, {"read": 2 * row, "written": row}),
        simple(
            "diverge", 0, {"fp32": sum(map(flops_of_diverge, range(few)))}, blocks=few // THREADS
        ),
        simple("leave_early", 77, {"fp32": 2 * stays}),
        simple("use_stack", 40, {"fp32": ROW}, {"read": 40 * row, "written": row}),
        simple(
            "crowded", 3, {"fp32": 384 * ROW}, {"read": BYTES}, blocks=ROW // 1024, threads=1024
        ),
        simple("scatter", 3, {}, {"read": 32 * (ROW + 256)}),
        simple("print", 0, {"fp32": ROW}, {"read": 2 * row, "written": 2 * row}),
        simple("call", 0, {"fp32": ROW * 5 // 2}),
        simple(
            "mix", 0, {"fp64": 2 * ROW, "fp32": 2 * ROW, "fp16": 4 * ROW, "tensor_fp16": 64 * ROW}
        ),
        ("variables", variables),
        ("printing", printing),
        ("cooperate", cooperating),
        ("in_cluster", clustering),
        ("namesakes", namesakes),
        ("meet", meeting),
    ]


if __name__ == "__main__":
    call("cuInit", 0)
    call("cuCtxSetCurrent", get(c_void_p, "cuDevicePrimaryCtxRetain", 0))
    MODULE = load()
    INPUT, OUTPUT = (get(c_uint64, "cuMemAlloc_v2", c_size_t(BYTES)) for _ in range(2))
    seeded = random.Random(1)
    # As floats they lie between 0.5 and 1. Rows differ, since the pattern is longer than one.
    WORDS = [0x3F000000 | seeded.getrandbits(23) for _ in range(ROW + 1)]
    upload(INPUT, (struct.pack(f"{len(WORDS)}I", *WORDS) * 64)[:BYTES])
    trials.work_through([("memory", memory)] if sys.argv[1:] else cases(), finish)
