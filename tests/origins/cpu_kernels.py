"""Makes some of PyTorch's CPU operators launch a simulated kernel, with their FLOPs as its work."""

import warnings

import device
import torch

aten = torch.ops.aten


def product(a, b):
    device.launch("gemm", 2 * a.shape[0] * a.shape[1] * b.shape[1])
    return a.new_empty(a.shape[0], b.shape[1])


def mm(a, b):
    return aten.mm.out(a, b, out=product(a, b))


def addmm(bias, a, b, **factors):
    return aten.addmm.out(bias, a, b, **factors, out=product(a, b))


def add_(a, b, **factors):
    device.launch("add", a.numel())
    return aten.add.out(a, b, **factors, out=a)


def sin(a):
    device.launch("sin", a.numel())
    return aten.sin.out(a, out=torch.empty_like(a))


library = torch.library.Library("aten", "IMPL")
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    for name, function in {"mm": mm, "addmm": addmm, "add_.Tensor": add_, "sin": sin}.items():
        library.impl(name, function, "CPU")
