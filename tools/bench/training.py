"""Times the training steps of two models in bfloat16.

Each line of input, such as "transformer 10", names a model and a number of steps. The answer is a line with the median
time of the later half of those steps, in microseconds.
"""

import functools
import os
import statistics
import sys
import time

import torch
import torchvision


@functools.cache
def prepare(name):
    if name == "transformer":
        layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
        model, shape = torch.nn.TransformerEncoder(layer, 6), (32, 256, 512)
    else:
        model, shape = torchvision.models.resnet18(), (64, 3, 224, 224)
    return model.cuda(), torch.randn(shape, device="cuda"), torch.optim.AdamW(model.parameters())


def time_step(model, batch, optimizer):
    start = time.perf_counter()
    with torch.autocast("cuda", torch.bfloat16):
        loss = model(batch).float().square().mean()
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    torch.cuda.synchronize()
    return time.perf_counter() - start


torch.cuda.init()
# The host limits a step, and cores differ in speed from moment to moment. So every process uses the same one.
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
torch.set_num_threads(1)
for line in sys.stdin:
    name, steps = line.split()
    times = [time_step(*prepare(name)) for _ in range(int(steps))]
    print(1e6 * statistics.median(times[len(times) // 2 :]), flush=True)
