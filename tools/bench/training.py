"""Times the training steps of two models in bfloat16. Prints the GPU, then each model's median step in microseconds.

The first argument is the number of steps. A second names the one model to train.
"""

import os
import statistics
import sys
import time

import torch
import torchvision

steps = int(sys.argv[1])


def time_steps(name, model, *shape):
    if sys.argv[2:] not in ([], [name]):
        return
    model, batch = model.cuda(), torch.randn(shape, device="cuda")
    optimizer = torch.optim.AdamW(model.parameters())
    times = []
    for _ in range(steps):
        start = time.perf_counter()
        with torch.autocast("cuda", torch.bfloat16):
            loss = model(batch).float().square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(f"{name}\t{1e6 * statistics.median(times[steps // 2 :]):.1f}")


print(torch.cuda.get_device_name())
# A step is bound by the host, and its time varies by half as its two threads move between cores. So they share one.
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
torch.set_num_threads(1)
layer = torch.nn.TransformerEncoderLayer(512, 8, 2048, batch_first=True)
time_steps("transformer", torch.nn.TransformerEncoder(layer, 6), 32, 256, 512)
time_steps("ResNet-18", torchvision.models.resnet18(), 64, 3, 224, 224)
