const RETIRED =
  'No current runtime returns this status. Check that the value came from a CUDA call, and which library is loaded.';

/** One line for each status: what it usually means, and what to do. Which statuses exist is for the headers to say. */
export const RUNTIME_ADVICE: ReadonlyMap<string, string> = new Map(
  Object.entries({
    cudaErrorInvalidValue:
      'An argument is out of range. Check sizes, pointers and flags; for a launch, its grid, block and shared memory.',
    cudaErrorMemoryAllocation:
      'There is not enough free memory. Ask for less, free what is unused, or see what else runs on this GPU.',
    cudaErrorInitializationError:
      'CUDA could not start in this process. One cause is a fork after CUDA was used: start a fresh process instead.',
    cudaErrorCudartUnloading:
      'The process is exiting and the runtime has shut down. Finish CUDA work before main returns.',
    cudaErrorInvalidConfiguration:
      'The device cannot run a launch of this shape. Check its grid, block and shared memory against the limits.',
    cudaErrorInvalidPitchValue:
      'A pitch is smaller than its row or too large for the device. Pass the pitch, in bytes, that the allocation gave.',
    cudaErrorInvalidSymbol:
      'The symbol is no __device__ or __constant__ variable of this program. Pass the variable, not its name or address.',
    cudaErrorInvalidDevicePointer:
      'The pointer is not to device memory. Check where it was allocated, and that it has not been freed.',
    cudaErrorInvalidChannelDescriptor: 'The channel format is not a supported one. Make it with cudaCreateChannelDesc.',
    cudaErrorInvalidMemcpyDirection:
      'The kind of copy does not suit the pointers. Use cudaMemcpyDefault, which works it out.',
    cudaErrorStubLibrary:
      "The toolkit's stub libcuda was loaded in place of the driver. Take the stubs folder off the library path.",
    cudaErrorInsufficientDriver:
      'The driver is missing or older than this runtime. Compare what nvidia-smi and nvcc --version say.',
    cudaErrorCallRequiresNewerDriver: 'The installed driver lacks this function. Update the driver, or avoid the call.',
    cudaErrorDevicesUnavailable:
      'The GPU accepts no new context. Look for a process that holds it exclusively, or an earlier fault in this one.',
    cudaErrorIncompatibleDriverContext:
      "The runtime cannot work with the context that is current. Use the device's primary context.",
    cudaErrorMissingConfiguration:
      'A kernel was called like an ordinary function. Launch it with chevrons or cuguard::launch.',
    cudaErrorLaunchPendingCountExceeded:
      'Kernels have queued too many child launches. Raise cudaLimitDevRuntimePendingLaunchCount.',
    cudaErrorInvalidDeviceFunction:
      'The runtime has no such kernel for this GPU. Check the architectures built, and launch it from the library that defines it.',
    cudaErrorNoDevice:
      "The driver shows this process no GPU. Check nvidia-smi, CUDA_VISIBLE_DEVICES and a container's access to the GPU.",
    cudaErrorInvalidDevice:
      'No visible GPU has that number. Devices count from 0, below cudaGetDeviceCount, after CUDA_VISIBLE_DEVICES is applied.',
    cudaErrorDeviceNotLicensed: 'This virtual GPU has no licence to compute. Ask its administrator.',
    cudaErrorInvalidKernelImage: 'The compiled GPU code is damaged or from an incompatible toolkit. Rebuild it.',
    cudaErrorDeviceUninitialized: 'This thread has no valid context. Call cudaSetDevice on it first.',
    cudaErrorNoKernelImageForDevice:
      'The program holds no code for this GPU. Add its architecture to -arch or CMAKE_CUDA_ARCHITECTURES.',
    cudaErrorECCUncorrectable:
      "The GPU's memory has an error that could not be corrected. Distrust recent results, and have the GPU checked.",
    cudaErrorUnsupportedLimit: 'This device does not have that limit. Skip the call on it.',
    cudaErrorDeviceAlreadyInUse:
      'Another thread or process has exclusive use of this GPU. Wait for it, or pick another device.',
    cudaErrorPeerAccessUnsupported:
      'These two GPUs cannot address each other. Ask cudaDeviceCanAccessPeer first; cudaMemcpyPeer works regardless.',
    cudaErrorInvalidPtx:
      "The driver could not compile the program's PTX. Build machine code for this GPU to see the compiler's message.",
    cudaErrorNvlinkUncorrectable:
      'A link between GPUs had an error that could not be corrected. Distrust recent results, and have the link checked.',
    cudaErrorJitCompilerNotFound:
      "The driver's PTX compiler library is missing. Install the whole driver, or build machine code for this GPU.",
    cudaErrorUnsupportedPtxVersion:
      "The program's PTX is newer than the driver. Build machine code for this GPU, or update the driver.",
    cudaErrorJitCompilationDisabled:
      'The program has only PTX for this GPU, and compiling it is turned off. Build machine code, or unset CUDA_DISABLE_PTX_JIT.',
    cudaErrorContained:
      "The GPU fenced off a fault, from hardware or from a bad access to a peer's memory. Check peer pointers and the system log.",
    cudaErrorOperatingSystem:
      'The driver was refused a system call. Check limits on locked memory and open files, and access to /dev/nvidia*.',
    cudaErrorInvalidResourceHandle:
      'A stream or event is not usable here. It may be destroyed, never recorded, or belong to another device.',
    cudaErrorIllegalState:
      "The object is in the wrong state for this call. Check the order of calls, such as a capture's begin and end.",
    cudaErrorSymbolNotFound:
      'The loaded GPU code has nothing of that name. Check its spelling and mangling, and the architectures built.',
    cudaErrorNotReady:
      'The work has not finished, which is no failure. Let it pass with CUGUARD_CHECK_ALLOW(cudaErrorNotReady, call).',
    cudaErrorIllegalAddress:
      'A kernel used a bad address: an overrun, a host or freed pointer, or a stack overflow. A cuguard::span finds the line of an overrun, but trusts its pointer.',
    cudaErrorLaunchOutOfResources:
      'The block needs more than the device has, most often registers. Use a smaller block, or add __launch_bounds__.',
    cudaErrorLaunchTimeout:
      'A kernel ran past a time limit. Split the work into shorter launches, and check that its loops end.',
    cudaErrorPeerAccessAlreadyEnabled:
      'Peer access was on already, which does no harm. Let it pass with CUGUARD_CHECK_ALLOW.',
    cudaErrorPeerAccessNotEnabled:
      'Peer access between these devices is off. Turn it on with cudaDeviceEnablePeerAccess.',
    cudaErrorSetOnActiveProcess:
      'This setting cannot change once the device is in use. Set it before any other CUDA call.',
    cudaErrorContextIsDestroyed:
      'The context that this belongs to is gone. Release streams, events and memory before cudaDeviceReset.',
    cudaErrorAssert:
      'An assert failed in a kernel, or a guard did. The driver has printed its file and line on standard error.',
    cudaErrorTooManyPeers: 'This GPU can have no more peers. Turn off peer access that is not needed.',
    cudaErrorHostMemoryAlreadyRegistered: 'Some of this host memory is pinned already. Register each range once.',
    cudaErrorHostMemoryNotRegistered:
      'This host memory is not pinned. Pass the pointer that cudaHostRegister was given.',
    cudaErrorHardwareStackError:
      'A kernel overran or corrupted its call stack. Recurse less, or raise cudaLimitStackSize.',
    cudaErrorIllegalInstruction:
      'A kernel ran an invalid instruction. Look for a bad function pointer, or threads that disagree at a barrier.',
    cudaErrorMisalignedAddress:
      "A kernel used an address that does not suit its type's alignment. Check pointer casts and vector accesses.",
    cudaErrorInvalidAddressSpace:
      'A kernel applied an operation to a kind of memory that lacks it, such as an atomic to a local variable.',
    cudaErrorInvalidPc:
      'A kernel jumped to a bad address. Check function pointers, and virtual calls on objects made by the host.',
    cudaErrorLaunchFailure: 'A kernel trapped or faulted. cuguard run finds its line.',
    cudaErrorCooperativeLaunchTooLarge:
      'The blocks of a cooperative launch must all fit on the GPU at once. Size the grid with the occupancy functions.',
    cudaErrorTensorMemoryLeak: 'A kernel ended with tensor memory still allocated. Free it on every path.',
    cudaErrorNotPermitted:
      "CUDA does not allow this call here. A stream's host callback, for one, may make no CUDA call.",
    cudaErrorNotSupported:
      'This device, driver or platform lacks the feature. Query the matching device attribute first.',
    cudaErrorSystemNotReady:
      'A service that the GPUs need is not up. On an NVSwitch machine, check the fabric manager.',
    cudaErrorSystemDriverMismatch:
      "The driver's library and its kernel module differ in version. Reboot if the driver was just updated.",
    cudaErrorCompatNotSupportedOnDevice:
      'The forward-compatibility libraries do not work with this GPU. Take them off the library path.',
    cudaErrorMpsConnectionFailed:
      'The MPS daemon cannot be reached. Check that it runs, and check CUDA_MPS_PIPE_DIRECTORY.',
    cudaErrorMpsClientTerminated: 'The MPS server ended this client. Its log gives the reason.',
    cudaErrorStreamCaptureUnsupported:
      'This call is not allowed while a stream is being captured. Move it outside the capture.',
    cudaErrorStreamCaptureInvalidated:
      'An earlier failure spoiled this capture. End the capture, and find the first call that failed in it.',
    cudaErrorStreamCaptureMerge: 'This would join two separate captures. Wait only on events from the same capture.',
    cudaErrorStreamCaptureUnmatched: 'The capture began on another stream. End it on that one.',
    cudaErrorStreamCaptureUnjoined:
      'A stream joined the capture and was never waited for. Have the first stream wait on it before the end.',
    cudaErrorStreamCaptureIsolation:
      'Captured work would depend on work outside the capture. Wait only on events recorded inside it.',
    cudaErrorStreamCaptureImplicit:
      'The legacy default stream was used during a capture. Name the captured stream in every launch and copy.',
    cudaErrorCapturedEvent: 'The event was last recorded in a capture, so the host cannot query it or wait for it.',
    cudaErrorStreamCaptureWrongThread: 'The capture began on another thread. End it on that one.',
    cudaErrorTimeout: 'The wait ran out of time. Check that the other side sends its signal.',
    cudaErrorGraphExecUpdateFailure:
      'The new graph differs too much to be applied as an update. Instantiate it afresh.',
    cudaErrorExternalDevice: 'A device outside CUDA signalled a failure while CUDA waited for it. Check that device.',
    cudaErrorInvalidClusterSize:
      "The device cannot run clusters of this shape. It must divide the grid, and be within the device's limit.",
    cudaErrorProfilerDisabled:
      'Another tool is profiling this run, so the program cannot control the profiler. Skip the call under that tool.',
    cudaErrorVersionTranslation:
      "A structure could not be passed between this runtime and the driver's version. Update the driver to match the toolkit.",
    cudaErrorInvalidHostPointer:
      'The pointer is not to host memory that CUDA can use. Check where it was allocated, and that it is still valid.',
    cudaErrorInvalidTexture: 'The texture is not a usable one. Check that it was created, and not yet destroyed.',
    cudaErrorInvalidTextureBinding: 'The texture has no memory behind it. Make it from a valid resource description.',
    cudaErrorInvalidFilterSetting:
      'Linear filtering needs a texture that reads as floats. Use point filtering, or read as normalised floats.',
    cudaErrorInvalidNormSetting:
      'This format cannot be read as normalised floats. Use 8-bit or 16-bit integers, or read the element type.',
    cudaErrorInvalidSurface: 'The surface is not a usable one. Make its array with cudaArraySurfaceLoadStore.',
    cudaErrorDuplicateVariableName:
      'Two files define a device variable of the same name. Rename one, or make it static.',
    cudaErrorDuplicateTextureName: 'Two files define a texture of the same name. Rename one, or make it static.',
    cudaErrorDuplicateSurfaceName: 'Two files define a surface of the same name. Rename one, or make it static.',
    cudaErrorLaunchMaxDepthExceeded:
      'Kernels have launched kernels to a greater depth than the device allows. Bound the recursion.',
    cudaErrorLaunchFileScopedTex:
      'A kernel launched from the device uses a texture declared at file scope. Pass a texture object instead.',
    cudaErrorLaunchFileScopedSurf:
      'A kernel launched from the device uses a surface declared at file scope. Pass a surface object instead.',
    cudaErrorSyncDepthExceeded:
      'A kernel waited for its children from too deep a level. Raise cudaLimitDevRuntimeSyncDepth before the first launch.',
    cudaErrorSoftwareValidityNotEstablished:
      'The runtime or the driver failed its check of its own integrity. Reinstall both from a trusted source.',
    cudaErrorStartupFailure:
      'The runtime failed while starting. Check that nvidia-smi works, and that the program loads one intact cudart.',
    cudaErrorMapBufferObjectFailed:
      'A buffer could not be mapped. Check that it is still registered, and that its graphics context is current.',
    cudaErrorUnmapBufferObjectFailed:
      'A buffer could not be unmapped. Check that it is mapped, and that its graphics context is current.',
    cudaErrorArrayIsMapped: 'The array is still mapped. Unmap it before destroying it.',
    cudaErrorAlreadyMapped: 'The resource is mapped already. Pair each map with one unmap.',
    cudaErrorAlreadyAcquired: 'The resource is held already. Release it before acquiring it again.',
    cudaErrorNotMapped: 'The resource is not mapped. Map it before using or unmapping it.',
    cudaErrorNotMappedAsArray: 'This resource is a buffer, and has no array. Ask for its mapped pointer instead.',
    cudaErrorNotMappedAsPointer: 'This resource is an image, and has no pointer. Ask for its mapped array instead.',
    cudaErrorInvalidGraphicsContext:
      'This thread has no usable graphics context. Make one current, on an NVIDIA GPU, before the call.',
    cudaErrorUnsupportedExecAffinity:
      'The device does not offer this kind of execution affinity. Query its support first; limits on SM count need MPS.',
    cudaErrorUnsupportedDevSideSync:
      'The PTX waits for child kernels on the device, which this GPU cannot do. Use a tail launch instead.',
    cudaErrorInvalidSource:
      'What was given as GPU code is not valid for this device. Check the image, and the architecture that it was built for.',
    cudaErrorFileNotFound: 'The file cannot be opened. Check its path against the working directory.',
    cudaErrorSharedObjectSymbolNotFound:
      'A shared library lacks a symbol that CUDA needs. Look for libraries of mixed versions on the library path.',
    cudaErrorSharedObjectInitFailed:
      "A shared library that CUDA needs did not start. Check that the driver's libraries are all installed, in one version.",
    cudaErrorLossyQuery:
      'This form of the query would drop part of the answer, such as data on edges. Pass every output, or use the newer form.',
    cudaErrorLaunchIncompatibleTexturing:
      'The kernel uses textures in a mode that this launch cannot serve. Rebuild it with texture objects.',
    cudaErrorMpsRpcFailure:
      'A message between this client and the MPS server was lost. Check that the server still runs, and read its log.',
    cudaErrorMpsServerNotReady:
      'The MPS server takes no clients now, perhaps because it is recovering from a fault. Try again shortly.',
    cudaErrorMpsMaxClientsReached:
      'The MPS server has as many clients as it can serve. Wait for one to end, or run fewer at once.',
    cudaErrorMpsMaxConnectionsReached:
      'The GPU has no connection left for this MPS client. Lower CUDA_DEVICE_MAX_CONNECTIONS, or run fewer clients.',
    cudaErrorCdpNotSupported:
      'The code launches kernels from the device, which this MPS set-up does not allow. Run it without MPS.',
    cudaErrorCdpVersionMismatch:
      'The program mixes the old and the new form of device-side launch. Build every file for the same one.',
    cudaErrorFunctionNotLoaded:
      'The function has not been loaded yet. Load it first, or set CUDA_MODULE_LOADING=EAGER.',
    cudaErrorInvalidResourceType:
      "A device resource is not of the kind that this call takes. Check each resource's type field.",
    cudaErrorInvalidResourceConfiguration:
      'The device resources do not suffice, or do not belong together. Take them from one split of one device.',
    cudaErrorStreamDetached:
      'The context that this stream was made in has been destroyed. Destroy the stream, and make another.',
    cudaErrorProfilerNotInitialized: RETIRED,
    cudaErrorProfilerAlreadyStarted: RETIRED,
    cudaErrorProfilerAlreadyStopped: RETIRED,
    cudaErrorAddressOfConstant: RETIRED,
    cudaErrorTextureFetchFailed: RETIRED,
    cudaErrorTextureNotBound: RETIRED,
    cudaErrorSynchronizationError: RETIRED,
    cudaErrorMixedDeviceExecution: RETIRED,
    cudaErrorNotYetImplemented: RETIRED,
    cudaErrorMemoryValueTooLarge: RETIRED,
    cudaErrorPriorLaunchFailure: RETIRED,
    cudaErrorApiFailureBase: RETIRED,
    cudaErrorUnknown: 'The driver failed and gave no reason. Look for Xid messages in the system log.',
  }),
);
