"""Has PyTorch and CuPy allocate each array by itself, so that each gets a fence.

owners.c runs this as Python loads its first extension. Both frameworks keep their pools while they capture a graph,
because a graph's memory has to outlive the arrays that were freed during the capture.
"""

import functools
import sys


class TorchPool:
    """PyTorch's caching allocator, which is on only while some code is inside a `with` of this."""

    def __init__(self, enable):
        import ctypes
        import threading

        self.enable = enable
        self.is_off = ctypes.c_bool.in_dll(ctypes.CDLL(None), "cuguard_torch_pool_is_off")
        self.lock = threading.RLock()
        self.users = 0
        self.count(0)

    def count(self, change):
        with self.lock:
            self.users = max(self.users + change, 0)
            self.is_off.value = self.users == 0
            self.enable(self.users > 0)

    def __enter__(self):
        self.count(1)

    def __exit__(self, *_):
        self.count(-1)

    def begin(self, function, *arguments, **options):
        with self:
            result = function(*arguments, **options)
            self.count(1)
            return result

    def end(self, function, *arguments, **options):
        try:
            return function(*arguments, **options)
        finally:
            self.count(-1)

    def during(self, function, *arguments, **options):
        with self:
            return function(*arguments, **options)

    def share(self, function, storage):
        """PyTorch shares only its pool's memory with other processes, so a storage is moved there first."""
        with self:
            try:
                return function(storage)
            except RuntimeError as error:
                if "invalid device pointer" not in str(error):
                    raise
            storage.resize_(storage.nbytes())
            return function(storage)


def wrap(owner, name, wrapper):
    function = getattr(owner, name, None)
    if function is not None:
        setattr(owner, name, functools.wraps(function)(lambda *given, **named: wrapper(function, *given, **named)))


def open_torch(torch):
    """Runs before torch.cuda takes its own references to the functions of torch._C."""
    enable = getattr(getattr(torch, "_C", None), "_cuda_cudaCachingAllocator_enable", None)
    if enable is None or hasattr(enable, "__wrapped__"):
        return
    pool = TorchPool(enable)
    wrap(torch._C, "_cuda_cudaCachingAllocator_enable", lambda *_: None)
    wrap(torch._C._CUDAGraph, "capture_begin", pool.begin)
    wrap(torch._C._CUDAGraph, "capture_end", pool.end)
    for name in ("ToPool", "CurrentThreadToPool", "CurrentStreamToPool"):
        wrap(torch._C, f"_cuda_beginAllocate{name}", pool.begin)
        wrap(torch._C, f"_cuda_endAllocate{name}", pool.end)
    # torch.compile manages the memory of its graphs with these.
    for name in (
        "_has_Standard_Deleter",
        "_free_And_Remove_DeleterFn",
        "_cuda_setCheckpointPoolState",
        "_cuda_cudaCachingAllocator_raw_alloc",
        "_cuda_cudaCachingAllocator_raw_delete",
    ):
        wrap(torch._C, name, pool.during)
    wrap(getattr(torch, "UntypedStorage", None), "_share_cuda_", pool.share)


def open_cupy(cuda):
    """The first allocator that CuPy sets is its default pool, which is replaced wherever it is set."""
    default = None

    def allocate(size):
        stream = cuda.get_current_stream()
        if not (stream.ptr and stream.is_capturing()):
            try:
                return cuda.MemoryPointer(cuda.Memory(size), 0)
            except cuda.runtime.CUDARuntimeError:
                pass  # the pool raises the error that scripts expect
        return default(size)

    def set_allocator(function, allocator=None):
        nonlocal default
        default = default or allocator
        function(allocate if allocator is not None and allocator == default else allocator)

    wrap(cuda, "set_allocator", set_allocator)


class Finder:
    """Watches for the frameworks' imports, and leaves the finding to the others."""

    is_finding_cupy = False

    def find_spec(self, name, path, target=None):
        if name == "torch.cuda":
            open_torch(sys.modules.get("torch"))
        if name != "cupy.cuda" or name in sys.modules or self.is_finding_cupy:
            return None
        import importlib.util

        self.is_finding_cupy = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.is_finding_cupy = False
        if spec:
            spec.loader = CupyLoader(spec.loader)
        return spec


class CupyLoader:
    def __init__(self, loader):
        self.loader = loader

    def create_module(self, spec):
        return self.loader.create_module(spec)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        open_cupy(module)


sys.meta_path.insert(0, Finder())
