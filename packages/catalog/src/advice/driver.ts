/** The driver numbers its statuses as the runtime does. These are the ones for which the runtime's line will not do. */
export const DRIVER_ADVICE: ReadonlyMap<string, string> = new Map(
  Object.entries({
    CUDA_ERROR_NOT_INITIALIZED:
      'The driver has not been started in this process. Call cuInit first, and not before a fork.',
    CUDA_ERROR_DEINITIALIZED:
      'The process is exiting and the driver has shut down. Finish CUDA work before main returns.',
    CUDA_ERROR_PROFILER_NOT_INITIALIZED:
      'Only old drivers return this, for a profiler that was not set up. Update the driver.',
    CUDA_ERROR_PROFILER_ALREADY_STARTED:
      'Only old drivers return this, for a profiler started twice. Update the driver.',
    CUDA_ERROR_PROFILER_ALREADY_STOPPED:
      'Only old drivers return this, for a profiler stopped twice. Update the driver.',
    CUDA_ERROR_INVALID_DEVICE:
      'No visible GPU has that number. Devices count from 0, below cuDeviceGetCount, after CUDA_VISIBLE_DEVICES is applied.',
    CUDA_ERROR_INVALID_IMAGE:
      'The module is damaged, or is no GPU code. Check that all of it was read, and that PTX ends with a zero byte.',
    CUDA_ERROR_INVALID_CONTEXT:
      'This thread has no valid context. Make one current with cuCtxSetCurrent, in each thread that uses it.',
    CUDA_ERROR_CONTEXT_ALREADY_CURRENT:
      'Only old drivers return this, for a context that is current already. Skip the call.',
    CUDA_ERROR_MAP_FAILED:
      'Memory could not be mapped. Check that the resource or the other process still exists, and the limit on locked memory.',
    CUDA_ERROR_PEER_ACCESS_UNSUPPORTED:
      'These two GPUs cannot address each other. Ask cuDeviceCanAccessPeer first; cuMemcpyPeer works regardless.',
    CUDA_ERROR_INVALID_PTX:
      "The driver could not compile the PTX. Load it with CU_JIT_ERROR_LOG_BUFFER to see the compiler's message.",
    CUDA_ERROR_INVALID_HANDLE: 'A handle is not usable here. It may be null, destroyed, or belong to another context.',
    CUDA_ERROR_NOT_FOUND:
      'Nothing has that name. Check its spelling; a kernel that is not extern "C" goes by its mangled name.',
    CUDA_ERROR_NOT_READY:
      'The work has not finished, which is no failure. Let it pass with CUGUARD_CHECK_ALLOW(CUDA_ERROR_NOT_READY, call).',
    CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      "The block needs more registers than the device has, or the arguments do not match the kernel's. Check both.",
    CUDA_ERROR_PEER_ACCESS_NOT_ENABLED:
      'Peer access between these contexts is off. Turn it on with cuCtxEnablePeerAccess.',
    CUDA_ERROR_CONTEXT_IS_DESTROYED:
      'The context that this belongs to is gone. Release streams, modules and memory before their context.',
    CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED:
      'This host memory is not pinned. Pass the pointer that cuMemHostRegister was given.',
    CUDA_ERROR_HARDWARE_STACK_ERROR:
      'A kernel overran or corrupted its call stack. Recurse less, or raise CU_LIMIT_STACK_SIZE.',
    CUDA_ERROR_KEY_ROTATION:
      'The keys that protect a confidential session could not be renewed. Restart the process, and check the system log.',
  }),
);
