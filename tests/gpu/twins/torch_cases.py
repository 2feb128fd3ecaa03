"""PyTorch's kernels and its libraries'. Usage: torch_cases.py models|operators"""

import functools
import importlib.util
import itertools
import random
import re
import sys
import types
import unittest
import warnings

import torch
import trials
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

M, N, K = 4096, 4096, 2048
SAMPLES = 5
SLOW = re.compile("linalg|special|fft|jiterator|gamma|svd|lowrank|cholesky|^lu|qr|inverse|conv")


def leaves(result):
    """Its tensors as bytes on the GPU, and all else as text."""
    if isinstance(result, (list, tuple)):
        return [leaf for each in result for leaf in leaves(each)]
    if not isinstance(result, torch.Tensor):
        return [repr(result)]
    flat = torch.empty(result.numel(), dtype=result.dtype, device="cuda")
    return [str(result.shape), flat.copy_(result.detach().to_dense().flatten()).view(torch.uint8)]


def equal(a, b):
    """Bit for bit. It waits only once, which takes long while other processes use the GPU."""
    both = leaves(a), leaves(b)
    texts = [[leaf for leaf in each if isinstance(leaf, str)] for each in both]
    data = [[leaf for leaf in each if not isinstance(leaf, str)] for each in both]
    return texts[0] == texts[1] and (not data[0] or torch.equal(*map(torch.cat, data)))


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


class Layer(nn.Module):
    """Of GPT-2."""

    def __init__(self, width):
        super().__init__()
        self.qkv = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.projection = nn.Linear(width, width)
        up, down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), up, nn.GELU(), nn.Dropout(0.1), down)

    def forward(self, x):
        q, k, v = self.qkv(x).unflatten(2, (3, -1, 64)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.projection(attended.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


def gpt2():
    def make_model():
        ends = nn.LayerNorm(768), nn.Linear(768, 50304, bias=False)
        return nn.Sequential(nn.Embedding(50304, 768), Layer(768), Layer(768), *ends)

    tokens = torch.randint(50304, (8, 1024), device="cuda")
    train("gpt2", make_model, tokens, tokens, functools.partial(torch.optim.AdamW, fused=True))


def resnet():
    from torchvision.models import resnet18

    def make_model():
        return resnet18().to(memory_format=torch.channels_last)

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
        samples = list(itertools.islice(info.sample_inputs("cuda", dtype), 3 * SAMPLES))
        samples = list(filter(runs, samples[:: max(1, len(samples) // SAMPLES)]))
        try_out(
            f"{info.name}.{info.variant_test_name}.{dtype}",
            lambda: [run(sample) for sample in samples],
            waits=False,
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
    # Most of these take seconds to compile or load their kernels.
    infos.sort(key=lambda info: bool(SLOW.search(info.name)) and len(info.name) % 8 != 0)
    return [(f"{i.name}.{i.variant_test_name}", functools.partial(try_all, i)) for i in infos]


if __name__ == "__main__":
    models = [(case.__name__, case) for case in (gpt2, resnet, products, triton, attention, fft)]
    trials.work_through(models if sys.argv[1] == "models" else operators(), torch.cuda.synchronize)
