"""Times PyTorch's softmax and rms_norm, in the way that templates.cu times the templates.

Each argument names a workload, such as softmax/bf16/32768x1024. The first line printed is PyTorch's version, or why it
cannot be used. Each later line has a workload's name, and each round's nanoseconds per call.
"""

import sys
import time

WARM_UP_ROUNDS, ROUNDS, BATCH = 5, 30, 20

try:
    import torch
except ImportError as error:
    print(f"skipped, {error}")
    sys.exit()
if not torch.cuda.is_available():
    print(f"skipped, version {torch.__version__} finds no usable GPU")
    sys.exit()


def prepare(name):
    operation, element, shape = name.split("/")
    rows, columns = map(int, shape.split("x"))
    dtype = {"half": torch.float16, "bf16": torch.bfloat16}[element]
    x = (torch.rand(rows, columns, device="cuda") * 8 - 4).to(dtype)
    weight = x[0].clone()
    return {
        "softmax": lambda: torch.softmax(x, -1),
        "rmsnorm": lambda: torch.nn.functional.rms_norm(x, (columns,), weight, 1e-5),
    }[operation]


def time_batch(call):
    start = time.perf_counter_ns()
    for _ in range(BATCH):
        call()
    torch.cuda.synchronize()
    return (time.perf_counter_ns() - start) / BATCH


print(torch.__version__)
with torch.inference_mode():
    for name in sys.argv[1:]:
        call = prepare(name)
        times = [time_batch(call) for _ in range(WARM_UP_ROUNDS + ROUNDS)]
        print(name, *times[WARM_UP_ROUNDS:], sep="\t")
