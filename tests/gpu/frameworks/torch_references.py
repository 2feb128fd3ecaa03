"""What PyTorch's own tools say about an example's main(STEPS), as JSON.

Usage: python3 torch_references.py SCRIPT STEPS
"""

import collections
import json
import runpy
import sys
from unittest import mock

import torch
from torch.utils.flop_counter import FlopCounterMode


def shapes_of(event):
    """As roof writes them, but without tensors of no dimensions: here they look like scalars."""
    sizes = [each for each in event.input_shapes if each and isinstance(each[0], int)]
    return "x".join(str(each).replace(" ", "") for each in sizes)


def kernel_ns(main, steps):
    with torch.profiler.profile(record_shapes=True) as profile:
        main(steps)
    times = collections.Counter()
    for event in profile.events():
        for kernel in event.kernels:
            if not kernel.name.startswith(("Memcpy", "Memset")):
                times[f"{event.name} {shapes_of(event)}"] += 1e3 * kernel.duration
    return times


def product_flops(main):
    """Of one step: in all, and forward for each module with all that it holds.

    In the backward pass the counter gives a module's FLOPs to all that share its input too.
    """
    products = (torch.ops.aten.mm, torch.ops.aten.addmm)
    counter, forward = FlopCounterMode(display=False), {}

    def counted():
        counts = counter.get_flop_counts().items()
        return {name: sum(flops.get(each, 0) for each in products) for name, flops in counts}

    def backward(loss, original=torch.Tensor.backward):
        forward.update({name.partition(".")[2]: n for name, n in counted().items() if "." in name})
        original(loss)

    with mock.patch.object(torch.Tensor, "backward", backward), counter:
        main(1)
    return {"all": counted()["Global"], "forward": forward}


if __name__ == "__main__":
    main = runpy.run_path(sys.argv[1])["main"]
    flops = product_flops(main)
    print(json.dumps({"flops": flops, "ns": kernel_ns(main, int(sys.argv[2]))}))
