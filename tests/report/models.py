"""A made-up fine-tune, with origins and a steady state."""

STEPS = 48
RUN = {
    "schema": 1,
    "device": "Test GPU",
    "ceilings": "measured",
    "source": "counted",
    "peak_dram_gb_per_s": 3000,
    "peak_fp32_gflops_per_s": 60_000,
    "peak_tensor_bf16_gflops_per_s": 800_000,
    "pid": 7,
    "run_wall_ns": 20e9,
    "run_copy_ns": 0,
    "run_steps": STEPS,
}
HEAD = "void cutlass::Kernel2<cutlass_75_tensorop_bf16_s1688gemm_bf16_256x128_32x2_{}_align1>()"
FILL = "void at::native::elementwise_kernel<normal_>()"


def launched(kernel, microseconds, tera=0.0, **cells):
    """Once in each step, and in two more at the ends."""
    work = {"flops_tensor_bf16": tera * 1e12, "dram_bytes": 60e6, "time_ns": 1000 * microseconds}
    counts = {"launches": STEPS + 2, "steady_launches": STEPS}
    return {"kernel": kernel, **RUN, **work, **counts, "line": "train.py:41", **cells}


def product(kernel, module, phase, shapes, microseconds, tera):
    origin = {"module": module, "operator": "aten::mm", "phase": phase, "shapes": shapes}
    return launched(kernel, microseconds, tera, **origin)


def fine_tune(step_ms=20, head_us=5000, head=HEAD, **cells):
    """A step has 2 x head_us + 8 ms of kernels and 6 TFLOP. Start-up takes 500 ms."""
    rows = [
        product(head.format("tn"), "lm_head", "forward", "[8192,2048]x[2048,32001]", head_us, 1),
        product(head.format("nn"), "lm_head", "backward", "[8192,32001]x[32001,2048]", head_us, 1),
        launched(
            "softmax", 600, operator="aten::_log_softmax", phase="forward", line="train.py:42"
        ),
        launched(
            "adam", 200, operator="aten::_fused_adamw_", phase="optimizer", line="train.py:44"
        ),
        launched(FILL, 500_000, operator="aten::normal_", line="train.py:20", launches=1),
    ]
    rows[-1]["steady_launches"] = 0
    for layer in range(8):
        name = f"model.layers.{layer}"
        for phase in ("forward", "backward"):
            shapes = "[8192,2048]x[2048,5632]" if phase == "forward" else "[8192,5632]x[5632,2048]"
            rows.append(product("nvjet_a", f"{name}.mlp.up_proj", phase, shapes, 400, 0.25))
        rows.append(launched("add", 100, module=name, operator="aten::add", phase="forward"))
    return [{**row, "run_step_ns": step_ms and 1e6 * step_ms, **cells} for row in rows]
