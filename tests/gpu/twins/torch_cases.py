"""PyTorch's kernels and its libraries'. Usage: torch_cases.py models|operators"""

import functools
import importlib.util
import random
import sys
import types
import unittest
import warnings

import torch
import trials
from harness import SOURCE
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

sys.path += [str(SOURCE / "examples"), str(SOURCE / "benchmarks" / "programs")]
M, N, K = 4096, 4096, 2048
SAMPLES = 5


def equal(a, b):
    """Bit for bit."""
    if isinstance(a, (list, tuple)):
        return len(a) == len(b) and all(map(equal, a, b))
    if not isinstance(a, torch.Tensor):
        return repr(a) == repr(b)
    dense = (each.detach().to_dense().resolve_conj().resolve_neg() for each in (a, b))
    flat = (
        torch.empty(each.numel(), dtype=each.dtype, device=each.device).copy_(each.flatten())
        for each in dense
    )
    return torch.equal(*(each.view(torch.uint8) for each in flat))


try_out = trials.Trials(equal, torch.cuda.synchronize)


def train(name, make_model, inputs, labels, make_optimizer):
    """Two steps from the same weights."""
    torch.use_deterministic_algorithms(True)
    with torch.device("cuda"):
        model = make_model()
    start = {key: value.clone() for key, value in model.state_dict().items()}

    def work():
        torch.manual_seed(0)
        model.load_state_dict(start)
        optimizer = make_optimizer(model.parameters())
        for _ in range(2):
            optimizer.zero_grad()
            with torch.autocast("cuda", torch.bfloat16):
                loss = functional.cross_entropy(model(inputs).flatten(0, -2), labels.flatten())
            loss.backward()
            optimizer.step()
        return [loss, *(value.clone() for value in model.state_dict().values())]

    try:
        try_out(name, work, timed=True)
    finally:
        torch.use_deterministic_algorithms(False)


def gpt2():
    from gpt2_train import BATCH, TOKENS, VOCABULARY, WIDTH, Block

    def make_model():
        ends = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY, bias=False)
        return nn.Sequential(nn.Embedding(VOCABULARY, WIDTH), Block(), Block(), *ends)

    tokens = torch.randint(VOCABULARY, (BATCH, TOKENS), device="cuda")
    train("gpt2", make_model, tokens, tokens, functools.partial(torch.optim.AdamW, fused=True))


def resnet():
    from convnet_train import Block, convolution

    def make_model():
        widths = (64, 64, 128, 256, 512)
        stem = convolution(3, widths[0], 7, 2), nn.ReLU(), nn.MaxPool2d(3, 2, 1)
        head = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(widths[-1], 1000)
        model = nn.Sequential(*stem, *map(Block, widths, widths[1:]), *head)
        return model.to(memory_format=torch.channels_last)

    images = torch.randn(64, 224, 224, 3, device="cuda").permute(0, 3, 1, 2)
    labels = torch.randint(1000, (64,), device="cuda")
    train("resnet", make_model, images, labels, functools.partial(torch.optim.SGD, lr=0.01))


def fft():
    for length in (4096, 1000, 1031):
        x = torch.randn(1024, length, dtype=torch.complex64, device="cuda")
        try_out(f"fft-{length}", functools.partial(torch.fft.fft, x), timed=True)


def try_product(name, multiply, dtype, kind):
    a, b = ((8 * torch.randn(rows, K, device="cuda")).to(dtype) for rows in (M, N))
    sizes = {"read": a.nbytes + b.nbytes, "written": multiply(a, b).nbytes}
    # On the ordinary pipes, scaling the product adds to it.
    work = {kind: 2 * M * N * K}
    facts = {"tensor": work, "near": sizes} if "tensor" in kind else {"near": {**sizes, **work}}
    try_out(name, functools.partial(multiply, a, b), timed=True, **facts)


def products():
    def scaled(a, b):
        return torch._scaled_mm(a, b.T, one, one, out_dtype=torch.bfloat16)

    one = torch.ones((), device="cuda")
    for dtype, kind, multiply in (
        (torch.bfloat16, "tensor_bf16", functional.linear),
        (torch.float16, "tensor_fp16", functional.linear),
        (torch.float32, "tensor_tf32", functional.linear),
        (torch.float32, "fp32", functional.linear),
        (torch.float64, "tensor_fp64", functional.linear),
        (torch.int8, "tensor_int8", lambda a, b: torch._int_mm(a, b.T)),
        (torch.float8_e4m3fn, "tensor_fp8", scaled),
    ):
        torch.backends.cuda.matmul.allow_tf32 = kind == "tensor_tf32"
        try_product(f"gemm-{kind}", multiply, dtype, kind)


def attention():
    """Also products with a bias, and with tiles that stick out."""
    x, weight = (
        torch.randn(rows, 776, dtype=torch.bfloat16, device="cuda") for rows in (1000, 3000)
    )
    bias = weight[:, 0].contiguous()
    near = {"read": x.nbytes + weight.nbytes, "written": 2 * 1000 * 3000}
    try_out("gemm-bias", lambda: functional.linear(x, weight, bias), near=near)

    qkv = [torch.randn(8, 12, 1024, 64, dtype=torch.bfloat16, device="cuda") for _ in range(3)]
    for name in ("FLASH", "EFFICIENT", "CUDNN"):
        with sdpa_kernel(getattr(SDPBackend, f"{name}_ATTENTION")):
            work = functools.partial(functional.scaled_dot_product_attention, *qkv, is_causal=True)
            near = {"read": 3 * qkv[0].nbytes}
            try_out(f"attention-{name.lower()}", work, timed=True, near=near)


def triton():
    import triton_kernels

    for name in ("by_pointers", "by_tensor_maps"):
        multiply = getattr(triton_kernels, f"multiply_{name}")
        try_product(f"triton-{name}", multiply, torch.float16, "tensor_fp16")


def try_operator(info, dtype):
    def run(sample):
        torch.cuda.manual_seed(0)
        return info(sample.input, *sample.args, **sample.kwargs)

    def runs(sample):
        try:
            run(sample)
        except Exception:
            torch.cuda.synchronize()
            return False
        return True

    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        samples = list(info.sample_inputs("cuda", dtype))
        samples = list(filter(runs, samples[:: max(1, len(samples) // SAMPLES)]))
        try_out(
            f"{info.name}.{info.variant_test_name}.{dtype}",
            lambda: [run(sample) for sample in samples],
            may_vary=lambda: any("deterministic" in str(each.message) for each in warned),
        )


def operators():
    if not importlib.util.find_spec("expecttest"):
        sys.modules["expecttest"] = types.SimpleNamespace(TestCase=unittest.TestCase)
    from torch.testing._internal.common_methods_invocations import op_db

    def try_all(info):
        for dtype in (torch.float32, torch.float16, torch.float64):
            if info.supports_dtype(dtype, "cuda"):
                try_operator(info, dtype)

    # This also fills what would be left unwritten.
    torch.use_deterministic_algorithms(True, warn_only=True)
    infos = list(op_db)
    random.Random(1).shuffle(infos)
    # Linear algebra takes seconds to load, in each process that gets some.
    infos.sort(key=lambda info: info.name.startswith("linalg."))
    return [(f"{i.name}.{i.variant_test_name}", functools.partial(try_all, i)) for i in infos]


if __name__ == "__main__":
    models = [(case.__name__, case) for case in (gpt2, resnet, products, triton, attention, fft)]
    trials.work_through(models if sys.argv[1] == "models" else operators(), torch.cuda.synchronize)
