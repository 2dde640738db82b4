// The runtime's functions that the CPU backend lacks. inline constexpr gpu_only cudaArrayGetInfo{}; inline constexpr
gpu_only cudaArrayGetMemoryRequirements{}; inline constexpr gpu_only cudaArrayGetPlane{}; inline constexpr gpu_only
cudaArrayGetSparseProperties{}; inline constexpr gpu_only cudaChooseDevice{}; inline constexpr gpu_only
cudaCreateSurfaceObject{}; inline constexpr gpu_only cudaCreateTextureObject{}; inline constexpr gpu_only
cudaCtxResetPersistingL2Cache{}; inline constexpr gpu_only cudaDestroyExternalMemory{}; inline constexpr gpu_only
cudaDestroyExternalSemaphore{}; inline constexpr gpu_only cudaDestroySurfaceObject{}; inline constexpr gpu_only
cudaDestroyTextureObject{}; inline constexpr gpu_only cudaDevResourceGenerateDesc{}; inline constexpr gpu_only
cudaDevSmResourceSplit{}; inline constexpr gpu_only cudaDevSmResourceSplitByCount{}; inline constexpr gpu_only
cudaDeviceCanAccessPeer{}; inline constexpr gpu_only cudaDeviceDisablePeerAccess{}; inline constexpr gpu_only
cudaDeviceEnablePeerAccess{}; inline constexpr gpu_only cudaDeviceFlushGPUDirectRDMAWrites{}; inline constexpr gpu_only
cudaDeviceGetByPCIBusId{}; inline constexpr gpu_only cudaDeviceGetCacheConfig{}; inline constexpr gpu_only
cudaDeviceGetDefaultMemPool{}; inline constexpr gpu_only cudaDeviceGetDevResource{}; inline constexpr gpu_only
cudaDeviceGetExecutionCtx{}; inline constexpr gpu_only cudaDeviceGetGraphMemAttribute{}; inline constexpr gpu_only
cudaDeviceGetHostAtomicCapabilities{}; inline constexpr gpu_only cudaDeviceGetLimit{}; inline constexpr gpu_only
cudaDeviceGetMemPool{}; inline constexpr gpu_only cudaDeviceGetNvSciSyncAttributes{}; inline constexpr gpu_only
cudaDeviceGetP2PAtomicCapabilities{}; inline constexpr gpu_only cudaDeviceGetP2PAttribute{}; inline constexpr gpu_only
cudaDeviceGetPCIBusId{}; inline constexpr gpu_only cudaDeviceGetSharedMemConfig{}; inline constexpr gpu_only
cudaDeviceGetStreamPriorityRange{}; inline constexpr gpu_only cudaDeviceGetTexture1DLinearMaxWidth{}; inline constexpr
gpu_only cudaDeviceGraphMemTrim{}; inline constexpr gpu_only cudaDeviceRegisterAsyncNotification{}; inline constexpr
gpu_only cudaDeviceSetCacheConfig{}; inline constexpr gpu_only cudaDeviceSetGraphMemAttribute{}; inline constexpr
gpu_only cudaDeviceSetLimit{}; inline constexpr gpu_only cudaDeviceSetMemPool{}; inline constexpr gpu_only
cudaDeviceSetSharedMemConfig{}; inline constexpr gpu_only cudaDeviceUnregisterAsyncNotification{}; inline constexpr
gpu_only cudaEventElapsedTime_v2{}; inline constexpr gpu_only cudaEventRecordWithFlags{}; inline constexpr gpu_only
cudaExecutionCtxDestroy{}; inline constexpr gpu_only cudaExecutionCtxGetDevResource{}; inline constexpr gpu_only
cudaExecutionCtxGetDevice{}; inline constexpr gpu_only cudaExecutionCtxGetId{}; inline constexpr gpu_only
cudaExecutionCtxRecordEvent{}; inline constexpr gpu_only cudaExecutionCtxStreamCreate{}; inline constexpr gpu_only
cudaExecutionCtxSynchronize{}; inline constexpr gpu_only cudaExecutionCtxWaitEvent{}; inline constexpr gpu_only
cudaExternalMemoryGetMappedBuffer{}; inline constexpr gpu_only cudaExternalMemoryGetMappedMipmappedArray{}; inline
constexpr gpu_only cudaFreeArray{}; inline constexpr gpu_only cudaFreeMipmappedArray{}; inline constexpr gpu_only
cudaFuncGetName{}; inline constexpr gpu_only cudaFuncGetParamCount{}; inline constexpr gpu_only cudaFuncGetParamInfo{};
inline constexpr gpu_only cudaFuncSetCacheConfig{}; inline constexpr gpu_only cudaFuncSetSharedMemConfig{}; inline
constexpr gpu_only cudaGetChannelDesc{}; inline constexpr gpu_only cudaGetDeviceFlags{}; inline constexpr gpu_only
cudaGetDriverEntryPoint{}; inline constexpr gpu_only cudaGetDriverEntryPointByVersion{}; inline constexpr gpu_only
cudaGetExportTable{}; inline constexpr gpu_only cudaGetFuncBySymbol{}; inline constexpr gpu_only cudaGetKernel{}; inline
constexpr gpu_only cudaGetMipmappedArrayLevel{}; inline constexpr gpu_only cudaGetSurfaceObjectResourceDesc{}; inline
constexpr gpu_only cudaGetSymbolSize{}; inline constexpr gpu_only cudaGetTextureObjectResourceDesc{}; inline constexpr
gpu_only cudaGetTextureObjectResourceViewDesc{}; inline constexpr gpu_only cudaGetTextureObjectTextureDesc{}; inline
constexpr gpu_only cudaGraphAddChildGraphNode{}; inline constexpr gpu_only cudaGraphAddDependencies{}; inline constexpr
gpu_only cudaGraphAddDependencies_v2{}; inline constexpr gpu_only cudaGraphAddEmptyNode{}; inline constexpr gpu_only
cudaGraphAddEventRecordNode{}; inline constexpr gpu_only cudaGraphAddEventWaitNode{}; inline constexpr gpu_only
cudaGraphAddExternalSemaphoresSignalNode{}; inline constexpr gpu_only cudaGraphAddExternalSemaphoresWaitNode{}; inline
constexpr gpu_only cudaGraphAddHostNode{}; inline constexpr gpu_only cudaGraphAddKernelNode{}; inline constexpr gpu_only
cudaGraphAddMemAllocNode{}; inline constexpr gpu_only cudaGraphAddMemFreeNode{}; inline constexpr gpu_only
cudaGraphAddMemcpyNode{}; inline constexpr gpu_only cudaGraphAddMemcpyNode1D{}; inline constexpr gpu_only
cudaGraphAddMemcpyNodeFromSymbol{}; inline constexpr gpu_only cudaGraphAddMemcpyNodeToSymbol{}; inline constexpr
gpu_only cudaGraphAddMemsetNode{}; inline constexpr gpu_only cudaGraphAddNode{}; inline constexpr gpu_only
cudaGraphAddNode_v2{}; inline constexpr gpu_only cudaGraphChildGraphNodeGetGraph{}; inline constexpr gpu_only
cudaGraphClone{}; inline constexpr gpu_only cudaGraphConditionalHandleCreate{}; inline constexpr gpu_only
cudaGraphConditionalHandleCreate_v2{}; inline constexpr gpu_only cudaGraphCreate{}; inline constexpr gpu_only
cudaGraphDebugDotPrint{}; inline constexpr gpu_only cudaGraphDestroy{}; inline constexpr gpu_only
cudaGraphDestroyNode{}; inline constexpr gpu_only cudaGraphEventRecordNodeGetEvent{}; inline constexpr gpu_only
cudaGraphEventRecordNodeSetEvent{}; inline constexpr gpu_only cudaGraphEventWaitNodeGetEvent{}; inline constexpr
gpu_only cudaGraphEventWaitNodeSetEvent{}; inline constexpr gpu_only cudaGraphExecChildGraphNodeSetParams{}; inline
constexpr gpu_only cudaGraphExecDestroy{}; inline constexpr gpu_only cudaGraphExecEventRecordNodeSetEvent{}; inline
constexpr gpu_only cudaGraphExecEventWaitNodeSetEvent{}; inline constexpr gpu_only
cudaGraphExecExternalSemaphoresSignalNodeSetParams{}; inline constexpr gpu_only
cudaGraphExecExternalSemaphoresWaitNodeSetParams{}; inline constexpr gpu_only cudaGraphExecGetFlags{}; inline constexpr
gpu_only cudaGraphExecGetId{}; inline constexpr gpu_only cudaGraphExecHostNodeSetParams{}; inline constexpr gpu_only
cudaGraphExecKernelNodeSetParams{}; inline constexpr gpu_only cudaGraphExecMemcpyNodeSetParams{}; inline constexpr
gpu_only cudaGraphExecMemcpyNodeSetParams1D{}; inline constexpr gpu_only cudaGraphExecMemcpyNodeSetParamsFromSymbol{};
inline constexpr gpu_only cudaGraphExecMemcpyNodeSetParamsToSymbol{}; inline constexpr gpu_only
cudaGraphExecMemsetNodeSetParams{}; inline constexpr gpu_only cudaGraphExecNodeSetParams{}; inline constexpr gpu_only
cudaGraphExecUpdate{}; inline constexpr gpu_only cudaGraphExternalSemaphoresSignalNodeGetParams{}; inline constexpr
gpu_only cudaGraphExternalSemaphoresSignalNodeSetParams{}; inline constexpr gpu_only
cudaGraphExternalSemaphoresWaitNodeGetParams{}; inline constexpr gpu_only
cudaGraphExternalSemaphoresWaitNodeSetParams{}; inline constexpr gpu_only cudaGraphGetEdges{}; inline constexpr gpu_only
cudaGraphGetEdges_v2{}; inline constexpr gpu_only cudaGraphGetId{}; inline constexpr gpu_only cudaGraphGetNodes{};
inline constexpr gpu_only cudaGraphGetRootNodes{}; inline constexpr gpu_only cudaGraphHostNodeGetParams{}; inline
constexpr gpu_only cudaGraphHostNodeSetParams{}; inline constexpr gpu_only cudaGraphInstantiate{}; inline constexpr
gpu_only cudaGraphInstantiateWithFlags{}; inline constexpr gpu_only cudaGraphInstantiateWithParams{}; inline constexpr
gpu_only cudaGraphKernelNodeCopyAttributes{}; inline constexpr gpu_only cudaGraphKernelNodeGetAttribute{}; inline
constexpr gpu_only cudaGraphKernelNodeGetParams{}; inline constexpr gpu_only cudaGraphKernelNodeSetAttribute{}; inline
constexpr gpu_only cudaGraphKernelNodeSetParams{}; inline constexpr gpu_only cudaGraphLaunch{}; inline constexpr
gpu_only cudaGraphMemAllocNodeGetParams{}; inline constexpr gpu_only cudaGraphMemFreeNodeGetParams{}; inline constexpr
gpu_only cudaGraphMemcpyNodeGetParams{}; inline constexpr gpu_only cudaGraphMemcpyNodeSetParams{}; inline constexpr
gpu_only cudaGraphMemcpyNodeSetParams1D{}; inline constexpr gpu_only cudaGraphMemcpyNodeSetParamsFromSymbol{}; inline
constexpr gpu_only cudaGraphMemcpyNodeSetParamsToSymbol{}; inline constexpr gpu_only cudaGraphMemsetNodeGetParams{};
inline constexpr gpu_only cudaGraphMemsetNodeSetParams{}; inline constexpr gpu_only cudaGraphNodeFindInClone{}; inline
constexpr gpu_only cudaGraphNodeGetContainingGraph{}; inline constexpr gpu_only cudaGraphNodeGetDependencies{}; inline
constexpr gpu_only cudaGraphNodeGetDependencies_v2{}; inline constexpr gpu_only cudaGraphNodeGetDependentNodes{}; inline
constexpr gpu_only cudaGraphNodeGetDependentNodes_v2{}; inline constexpr gpu_only cudaGraphNodeGetEnabled{}; inline
constexpr gpu_only cudaGraphNodeGetLocalId{}; inline constexpr gpu_only cudaGraphNodeGetParams{}; inline constexpr
gpu_only cudaGraphNodeGetToolsId{}; inline constexpr gpu_only cudaGraphNodeGetType{}; inline constexpr gpu_only
cudaGraphNodeSetEnabled{}; inline constexpr gpu_only cudaGraphNodeSetParams{}; inline constexpr gpu_only
cudaGraphReleaseUserObject{}; inline constexpr gpu_only cudaGraphRemoveDependencies{}; inline constexpr gpu_only
cudaGraphRemoveDependencies_v2{}; inline constexpr gpu_only cudaGraphRetainUserObject{}; inline constexpr gpu_only
cudaGraphUpload{}; inline constexpr gpu_only cudaGraphicsMapResources{}; inline constexpr gpu_only
cudaGraphicsResourceGetMappedMipmappedArray{}; inline constexpr gpu_only cudaGraphicsResourceGetMappedPointer{}; inline
constexpr gpu_only cudaGraphicsResourceSetMapFlags{}; inline constexpr gpu_only cudaGraphicsSubResourceGetMappedArray{};
inline constexpr gpu_only cudaGraphicsUnmapResources{}; inline constexpr gpu_only cudaGraphicsUnregisterResource{};
inline constexpr gpu_only cudaGreenCtxCreate{}; inline constexpr gpu_only cudaHostGetFlags{}; inline constexpr gpu_only
cudaImportExternalMemory{}; inline constexpr gpu_only cudaImportExternalSemaphore{}; inline constexpr gpu_only
cudaInitDevice{}; inline constexpr gpu_only cudaIpcCloseMemHandle{}; inline constexpr gpu_only cudaIpcGetEventHandle{};
inline constexpr gpu_only cudaIpcGetMemHandle{}; inline constexpr gpu_only cudaIpcOpenEventHandle{}; inline constexpr
gpu_only cudaIpcOpenMemHandle{}; inline constexpr gpu_only cudaKernelSetAttributeForDevice{}; inline constexpr gpu_only
cudaLaunchCooperativeKernel{}; inline constexpr gpu_only cudaLaunchCooperativeKernelMultiDevice{}; inline constexpr
gpu_only cudaLaunchHostFunc{}; inline constexpr gpu_only cudaLaunchHostFunc_v2{}; inline constexpr gpu_only
cudaLaunchKernel{}; inline constexpr gpu_only cudaLaunchKernelEx{}; inline constexpr gpu_only cudaLaunchKernelExC{};
inline constexpr gpu_only cudaLibraryEnumerateKernels{}; inline constexpr gpu_only cudaLibraryGetGlobal{}; inline
constexpr gpu_only cudaLibraryGetKernel{}; inline constexpr gpu_only cudaLibraryGetKernelCount{}; inline constexpr
gpu_only cudaLibraryGetManaged{}; inline constexpr gpu_only cudaLibraryGetUnifiedFunction{}; inline constexpr gpu_only
cudaLibraryLoadData{}; inline constexpr gpu_only cudaLibraryLoadFromFile{}; inline constexpr gpu_only
cudaLibraryUnload{}; inline constexpr gpu_only cudaLogsCurrent{}; inline constexpr gpu_only cudaLogsDumpToFile{}; inline
constexpr gpu_only cudaLogsDumpToMemory{}; inline constexpr gpu_only cudaLogsRegisterCallback{}; inline constexpr
gpu_only cudaLogsUnregisterCallback{}; inline constexpr gpu_only cudaMalloc3D{}; inline constexpr gpu_only
cudaMalloc3DArray{}; inline constexpr gpu_only cudaMallocArray{}; inline constexpr gpu_only cudaMallocFromPoolAsync{};
inline constexpr gpu_only cudaMallocMipmappedArray{}; inline constexpr gpu_only cudaMemAdvise{}; inline constexpr
gpu_only cudaMemAdvise_v2{}; inline constexpr gpu_only cudaMemDiscardAndPrefetchBatchAsync{}; inline constexpr gpu_only
cudaMemDiscardBatchAsync{}; inline constexpr gpu_only cudaMemGetDefaultMemPool{}; inline constexpr gpu_only
cudaMemGetMemPool{}; inline constexpr gpu_only cudaMemPoolCreate{}; inline constexpr gpu_only cudaMemPoolDestroy{};
inline constexpr gpu_only cudaMemPoolExportPointer{}; inline constexpr gpu_only cudaMemPoolExportToShareableHandle{};
inline constexpr gpu_only cudaMemPoolGetAccess{}; inline constexpr gpu_only cudaMemPoolGetAttribute{}; inline constexpr
gpu_only cudaMemPoolImportFromShareableHandle{}; inline constexpr gpu_only cudaMemPoolImportPointer{}; inline constexpr
gpu_only cudaMemPoolSetAccess{}; inline constexpr gpu_only cudaMemPoolSetAttribute{}; inline constexpr gpu_only
cudaMemPoolTrimTo{}; inline constexpr gpu_only cudaMemPrefetchAsync{}; inline constexpr gpu_only
cudaMemPrefetchAsync_v2{}; inline constexpr gpu_only cudaMemPrefetchBatchAsync{}; inline constexpr gpu_only
cudaMemRangeGetAttribute{}; inline constexpr gpu_only cudaMemRangeGetAttributes{}; inline constexpr gpu_only
cudaMemSetMemPool{}; inline constexpr gpu_only cudaMemcpy2DArrayToArray{}; inline constexpr gpu_only
cudaMemcpy2DFromArray{}; inline constexpr gpu_only cudaMemcpy2DFromArrayAsync{}; inline constexpr gpu_only
cudaMemcpy2DToArray{}; inline constexpr gpu_only cudaMemcpy2DToArrayAsync{}; inline constexpr gpu_only cudaMemcpy3D{};
inline constexpr gpu_only cudaMemcpy3DAsync{}; inline constexpr gpu_only cudaMemcpy3DBatchAsync{}; inline constexpr
gpu_only cudaMemcpy3DPeer{}; inline constexpr gpu_only cudaMemcpy3DPeerAsync{}; inline constexpr gpu_only
cudaMemcpy3DWithAttributesAsync{}; inline constexpr gpu_only cudaMemcpyArrayToArray{}; inline constexpr gpu_only
cudaMemcpyBatchAsync{}; inline constexpr gpu_only cudaMemcpyFromArray{}; inline constexpr gpu_only
cudaMemcpyFromArrayAsync{}; inline constexpr gpu_only cudaMemcpyPeer{}; inline constexpr gpu_only cudaMemcpyPeerAsync{};
inline constexpr gpu_only cudaMemcpyToArray{}; inline constexpr gpu_only cudaMemcpyToArrayAsync{}; inline constexpr
gpu_only cudaMemcpyWithAttributesAsync{}; inline constexpr gpu_only cudaMemset3D{}; inline constexpr gpu_only
cudaMemset3DAsync{}; inline constexpr gpu_only cudaMipmappedArrayGetMemoryRequirements{}; inline constexpr gpu_only
cudaMipmappedArrayGetSparseProperties{}; inline constexpr gpu_only cudaOccupancyAvailableDynamicSMemPerBlock{}; inline
constexpr gpu_only cudaOccupancyMaxActiveBlocksPerMultiprocessor{}; inline constexpr gpu_only
cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags{}; inline constexpr gpu_only cudaOccupancyMaxActiveClusters{};
inline constexpr gpu_only cudaOccupancyMaxPotentialBlockSize{}; inline constexpr gpu_only
cudaOccupancyMaxPotentialBlockSizeVariableSMem{}; inline constexpr gpu_only
cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags{}; inline constexpr gpu_only
cudaOccupancyMaxPotentialBlockSizeWithFlags{}; inline constexpr gpu_only cudaOccupancyMaxPotentialClusterSize{}; inline
constexpr gpu_only cudaSetDeviceFlags{}; inline constexpr gpu_only cudaSetDoubleForDevice{}; inline constexpr gpu_only
cudaSetDoubleForHost{}; inline constexpr gpu_only cudaSetValidDevices{}; inline constexpr gpu_only
cudaSignalExternalSemaphoresAsync{}; inline constexpr gpu_only cudaStreamAddCallback{}; inline constexpr gpu_only
cudaStreamAttachMemAsync{}; inline constexpr gpu_only cudaStreamBeginCapture{}; inline constexpr gpu_only
cudaStreamBeginCaptureToGraph{}; inline constexpr gpu_only cudaStreamCopyAttributes{}; inline constexpr gpu_only
cudaStreamEndCapture{}; inline constexpr gpu_only cudaStreamGetAttribute{}; inline constexpr gpu_only
cudaStreamGetCaptureInfo{}; inline constexpr gpu_only cudaStreamGetCaptureInfo_v3{}; inline constexpr gpu_only
cudaStreamGetDevResource{}; inline constexpr gpu_only cudaStreamGetDevice{}; inline constexpr gpu_only
cudaStreamGetFlags{}; inline constexpr gpu_only cudaStreamGetId{}; inline constexpr gpu_only cudaStreamGetPriority{};
inline constexpr gpu_only cudaStreamIsCapturing{}; inline constexpr gpu_only cudaStreamSetAttribute{}; inline constexpr
gpu_only cudaStreamUpdateCaptureDependencies{}; inline constexpr gpu_only cudaStreamUpdateCaptureDependencies_v2{};
inline constexpr gpu_only cudaThreadExchangeStreamCaptureMode{}; inline constexpr gpu_only cudaThreadExit{}; inline
constexpr gpu_only cudaThreadGetCacheConfig{}; inline constexpr gpu_only cudaThreadGetLimit{}; inline constexpr gpu_only
cudaThreadSetCacheConfig{}; inline constexpr gpu_only cudaThreadSetLimit{}; inline constexpr gpu_only
cudaThreadSynchronize{}; inline constexpr gpu_only cudaUserObjectCreate{}; inline constexpr gpu_only
cudaUserObjectRelease{}; inline constexpr gpu_only cudaUserObjectRetain{}; inline constexpr gpu_only
cudaWaitExternalSemaphoresAsync{};
