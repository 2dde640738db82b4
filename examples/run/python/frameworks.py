"""A small job for each framework, named by the first argument. Each prints a result that is the same on every run.

A second argument moves the stores of those that launch kernels of their own by that many elements. Comments mark a
job's launch and its array.
"""

import sys

offset = int(sys.argv[2]) if len(sys.argv) > 2 else 0


def model_and_batch():
    import torch

    torch.manual_seed(0)
    torch.backends.cudnn.deterministic = True
    nn = torch.nn
    layers = [nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(), nn.Linear(8 * 14 * 14, 4)]
    return nn.Sequential(*layers).cuda(), torch.randn(16, 3, 16, 16, device="cuda")


def train(model, batch):
    import torch

    optimizer = torch.optim.SGD(model.parameters(), lr=0.001)
    for _ in range(5):
        loss = model(batch).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    return f"{loss.item():.4f}"


def torch_eager():
    import torch

    model, batch = model_and_batch()
    # Its workers are forked from a process that has used CUDA.
    loader = torch.utils.data.DataLoader(batch.cpu(), batch_size=16, num_workers=2, pin_memory=True)
    return train(model, next(iter(loader)).cuda(non_blocking=True))


def torch_compiled():
    import torch

    compiled = torch.compile(lambda x: (x.sin() * 2).relu().sum(), mode="reduce-overhead")
    x = torch.arange(1024.0, device="cuda")
    return [round(compiled(x).item()) for _ in range(4)]


def torch_graphed():
    import torch

    model, batch = model_and_batch()
    return train(torch.cuda.make_graphed_callables(model, (batch,)), batch)


def torch_nccl():
    import torch
    import torch.distributed as distributed

    distributed.init_process_group("nccl", store=distributed.HashStore(), rank=0, world_size=1)
    model, batch = model_and_batch()
    result = train(torch.nn.parallel.DistributedDataParallel(model), batch)
    distributed.all_reduce(batch, distributed.ReduceOp.AVG)
    distributed.destroy_process_group()
    return result


def torch_streams():
    import torch

    side, total = torch.cuda.Stream(), torch.zeros(1 << 20, device="cuda")
    for i in range(2000):
        made = torch.full((1 << 20,), float(i % 7), device="cuda")
        if i % 100 < 50:
            total += made
            continue
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            torch.cuda._sleep(100_000)
            total += made * 2
        made.record_stream(side)
        if i % 100 == 99:
            torch.cuda.current_stream().wait_stream(side)
    return total.double().sum().item()


def add_one(_, tensor):
    tensor += 1
    tensor.sum().item()


def torch_shared():
    import torch

    tensor = torch.arange(1000.0, device="cuda")
    torch.multiprocessing.spawn(add_one, (tensor,))
    return tensor.sum().item()


def triton_job():
    global tl
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def fill(out, offset):
        tl.store(out + offset + tl.arange(0, 32), 2.0)

    out = torch.zeros(32, device="cuda")  # triton-array
    fill[(1,)](out, offset)  # triton
    return out.sum().item()


def cupy_job():
    import cupy

    fill = cupy.RawKernel('extern "C" __global__ void fill(float* out, long at) { out[at + threadIdx.x] = 2; }', "fill")
    out = cupy.zeros(32, cupy.float32)  # cupy-array
    fill((1,), (32,), (out, cupy.int64(offset)))  # cupy
    return float(out @ out)


def cupy_graphed():
    import cupy

    x, out = cupy.arange(1000, dtype=cupy.float32), cupy.zeros(1000, cupy.float32)
    out += x * 2 + 1
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        out += x * 2 + 1
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
        return float(out.sum())


def jax_job():
    import os

    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    import jax

    x = jax.device_put(jax.numpy.ones((64, 64)), jax.devices("gpu")[0])
    step = jax.jit(jax.grad(lambda w: jax.nn.relu(w @ w).sum()))
    return [float(step(x).sum()) for _ in range(3)]


def numba_job():
    global cuda
    import numpy

    numpy.row_stack = numpy.vstack  # Numba still looks for this name, which NumPy 2.5 dropped
    from numba import cuda

    @cuda.jit
    def fill(out, offset):
        out[offset + cuda.threadIdx.x] = 2

    out = cuda.to_device(numpy.zeros(32, numpy.float32))  # numba-array
    fill[1, 32](out, offset)  # numba
    return float(out.copy_to_host().sum())


def mpi_job():
    import cupy
    from mpi4py import MPI

    total = MPI.COMM_WORLD.allreduce(float(cupy.ones(32).sum()))
    return total / MPI.COMM_WORLD.size


jobs = {
    "torch-eager": torch_eager,
    "torch-compiled": torch_compiled,
    "torch-graphed": torch_graphed,
    "torch-streams": torch_streams,
    "torch-shared": torch_shared,
    "nccl": torch_nccl,
    "triton": triton_job,
    "cupy": cupy_job,
    "cupy-graphed": cupy_graphed,
    "jax": jax_job,
    "numba": numba_job,
    "mpi": mpi_job,
}
if __name__ == "__main__":
    sys.stdout.write(f"{jobs[sys.argv[1]]()}\n")
