// All that cuguard knows about each library, beyond what its headers say.

export interface LibraryDescription {
  /** Names its generated files, and is what the user asks for. */
  name: string;
  title: string;
  /** What its generated header includes. */
  headers: string[];
  /** Which of the files that those reach hold its own declarations. */
  files: RegExp;
  /** The type that its functions return, and the enum behind it where that has another name. */
  statusType: string;
  statusEnum?: string;
  /** An enumerator that only counts the others. */
  notAStatus?: string;
  /** The library whose statuses it returns, if they are not its own. */
  statusesOf?: string;
  /** A C expression for its version, and how much that grows with each major version. */
  version: string;
  majorStep: number;
  /** Whether some of its functions are declared only for nvcc. */
  hasNvccFunctions?: boolean;
  /** Whether the comments on its statuses say which of them lose the context. */
  hasFatalStatuses?: boolean;
  /** Whether a program can turn off the macros that give versioned functions their plain names. */
  hasOptionalAliases?: boolean;
  /** Functions to leave unwrapped. */
  skip?: RegExp;
  /** A status that these functions return as an answer. */
  routine?: { functions: RegExp; status: string };
  /**
   * The status for a buffer that is too small. It is an answer when the caller passes no room, to ask for the size.
   * `arrays` gives the member that points to the buffer, for each structure that has one.
   */
  sizeQueries?: { status: string; arrays: Record<string, string> };
  /** Set if the runtime has detail/owners/NAME.hpp, which stores and releases its handles. */
  hasOwnerHeader?: boolean;
  /** Functions that give a handle which the caller must destroy, and those that destroy one. */
  creators?: RegExp;
  destroyers?: RegExp;
  /** An integer type that holds addresses. */
  addressType?: string;
  /** A function that gives the name of a status, for one that is newer than the headers. */
  nameFunction?: string;
  /**
   * Set if the runtime has detail/reporting/explain_NAME.hpp, which adds the library's own words to a report.
   * That is given the failed call's argument of type `subject`, if there is one and the call does not destroy it.
   */
  explain?: { subject?: string };
}

// NVRTC's and NVML's headers do not give their version, so that of the runtime beside them stands in.
const TOOLKIT_VERSION = { version: 'CUDART_VERSION', majorStep: 1000 };

export const DEFAULT_CREATORS = /[cC]reate/;
export const DEFAULT_DESTROYERS = /[dD]estroy/;

export const LIBRARIES: readonly LibraryDescription[] = [
  {
    name: 'runtime',
    title: 'the CUDA runtime',
    headers: ['cuda_runtime.h'],
    files: /^(cuda_runtime(_api)?|driver_types)\.h$/,
    statusType: 'cudaError_t',
    statusEnum: 'cudaError',
    ...TOOLKIT_VERSION,
    hasNvccFunctions: true,
    hasFatalStatuses: true,
    routine: { functions: /^cuda(Stream|Event)Query$/, status: 'cudaErrorNotReady' },
    creators: /Create|Malloc.*Array|Import|Instantiate|GraphClone|EndCapture|LibraryLoad|IpcOpenEvent/,
    destroyers: /Destroy(?!Node)|Free.*Array|Unload/,
  },
  {
    name: 'driver',
    title: 'the CUDA driver',
    headers: ['cuda.h'],
    files: /^cuda\.h$/,
    statusType: 'CUresult',
    nameFunction: 'cuGetErrorName',
    version: 'CUDA_VERSION',
    majorStep: 1000,
    hasFatalStatuses: true,
    routine: { functions: /^cu(Stream|Event)Query$/, status: 'CUDA_ERROR_NOT_READY' },
    creators:
      /Create|Import|Instantiate|GraphClone|EndCapture|(Module|Library)Load|IpcOpenEvent|^cuMemAlloc(?!Async|From)/,
    destroyers: /Destroy|Unload|^cuMem(Release|Free)$/,
    addressType: 'CUdeviceptr',
  },
  {
    name: 'cublas',
    title: 'cuBLAS',
    headers: ['cublas_v2.h', 'cublasXt.h'],
    files: /^cublas(?!Lt)/,
    nameFunction: 'cublasGetStatusName',
    statusType: 'cublasStatus_t',
    version: 'CUBLAS_VERSION',
    majorStep: 10000,
  },
  {
    name: 'cublaslt',
    title: 'cuBLASLt',
    headers: ['cublasLt.h'],
    files: /^cublasLt/,
    statusType: 'cublasStatus_t',
    statusesOf: 'cublas',
    version: 'CUBLAS_VERSION',
    majorStep: 10000,
  },
  {
    name: 'cufft',
    title: 'cuFFT',
    headers: ['cufft.h', 'cufftXt.h'],
    files: /^cufft/,
    statusType: 'cufftResult',
    version: 'CUFFT_VERSION',
    majorStep: 1000,
    creators: /^cufft(Create|Plan)/,
  },
  {
    name: 'curand',
    title: 'cuRAND',
    headers: ['curand.h'],
    files: /^curand/,
    statusType: 'curandStatus_t',
    statusEnum: 'curandStatus',
    version: 'CURAND_VERSION',
    majorStep: 1000,
  },
  {
    name: 'cusolver',
    title: 'cuSOLVER',
    headers: ['cusolverDn.h', 'cusolverSp.h', 'cusolverSp_LOWLEVEL_PREVIEW.h', 'cusolverRf.h', 'cusolverMg.h'],
    files: /^cusolver/,
    statusType: 'cusolverStatus_t',
    version: 'CUSOLVER_VERSION',
    majorStep: 1000,
    routine: { functions: /^cusolverRfBatchZeroPivot$/, status: 'CUSOLVER_STATUS_ZERO_PIVOT' },
  },
  {
    name: 'cusparse',
    title: 'cuSPARSE',
    headers: ['cusparse.h'],
    files: /^cusparse/,
    statusType: 'cusparseStatus_t',
    nameFunction: 'cusparseGetErrorName',
    version: 'CUSPARSE_VERSION',
    majorStep: 1000,
    routine: { functions: /_zeroPivot$/, status: 'CUSPARSE_STATUS_ZERO_PIVOT' },
  },
  {
    name: 'nvrtc',
    title: 'NVRTC',
    headers: ['nvrtc.h'],
    files: /^nvrtc/,
    statusType: 'nvrtcResult',
    nameFunction: 'nvrtcGetErrorString',
    ...TOOLKIT_VERSION,
    explain: { subject: 'nvrtcProgram' },
  },
  {
    name: 'nvml',
    title: 'NVML',
    headers: ['nvml.h'],
    files: /^nvml/,
    statusType: 'nvmlReturn_t',
    hasOptionalAliases: true,
    ...TOOLKIT_VERSION,
    routine: { functions: /^nvml(System)?EventSetWait$/, status: 'NVML_ERROR_TIMEOUT' },
    sizeQueries: {
      status: 'NVML_ERROR_INSUFFICIENT_SIZE',
      arrays: {
        nvmlActiveVgpuInstanceInfo_t: 'vgpuInstances',
        nvmlEccSramUniqueUncorrectedErrorCounts_t: 'entries',
        nvmlProcessDetailList_t: 'procArray',
        nvmlProcessesUtilizationInfo_t: 'procUtilArray',
        nvmlVgpuCreatablePlacementInfo_t: 'placementIds',
        nvmlVgpuInstancesUtilizationInfo_t: 'vgpuUtilArray',
        nvmlVgpuPlacementList_t: 'placementIds',
        nvmlVgpuProcessesUtilizationInfo_t: 'vgpuProcUtilArray',
        nvmlVgpuTypeIdInfo_t: 'vgpuTypeIds',
      },
    },
    creators: /Create|SampleAlloc/,
    destroyers: /Destroy|Free/,
  },
  {
    name: 'nvjpeg',
    title: 'nvJPEG',
    headers: ['nvjpeg.h'],
    files: /^nvjpeg/,
    statusType: 'nvjpegStatus_t',
    version: '(NVJPEG_VER_MAJOR * 1000 + NVJPEG_VER_MINOR * 100 + NVJPEG_VER_PATCH)',
    majorStep: 1000,
  },
  {
    name: 'cudnn',
    title: 'cuDNN',
    headers: ['cudnn.h'],
    files: /^cudnn/,
    statusType: 'cudnnStatus_t',
    nameFunction: 'cudnnGetErrorString',
    version: 'CUDNN_VERSION',
    majorStep: 10000,
    explain: {},
  },
  {
    name: 'nccl',
    title: 'NCCL',
    headers: ['nccl.h'],
    files: /^nccl/,
    statusType: 'ncclResult_t',
    notAStatus: 'ncclNumResults',
    version: 'NCCL_VERSION_CODE',
    majorStep: 10000,
    skip: /^pnccl/, // second names for the same functions, meant for profilers
    routine: { functions: /./, status: 'ncclInProgress' },
    creators: /^ncclCommInitRank/, // the others may write the handle after they have returned
    destroyers: /^ncclComm(Destroy|Abort)$/,
    hasOwnerHeader: true,
    explain: { subject: 'ncclComm_t' },
  },
];

export const LIBRARY_NAMES = LIBRARIES.map(({ name }) => name);
