// The calls that --fix may check. A call that is not listed is left alone: its status may be an answer, as that of
// cudaStreamQuery is, or it may be a hint that programs expect to fail, as cudaMemAdvise is.
import { readSnapshot } from '@cuguard/catalog';
import { READERS } from '../../analysis/events.ts';
import { remember } from '../../maps.ts';
import { isCubClass } from '../../project/cub.ts';
import { type Project, libraryOf } from '../../project/project.ts';
import { filesNaming } from './names.ts';

export type CallKind =
  /** Makes a handle or allocates memory. */
  | 'create'
  /** Starts work on the GPU. */
  | 'compute'
  /** Copies, waits, or chooses a device or a stream. */
  | 'control'
  /** Reads a value that any working device has. */
  | 'read'
  | 'release';

const anyOf = (...patterns: string[]) => new RegExp(`^(?:${patterns.join('|')})$`);

/** For the runtime and the driver, without "cuda" or "cu". */
const CORE_KINDS: [CallKind, RegExp][] = [
  ['release', anyOf('(?:Mem)?Free.*', '.*Destroy.*', 'UnbindTexture', 'ModuleUnload', 'DeviceReset', 'ThreadExit')],
  ['release', anyOf('(?:Graphics|GL)Un(?:map|register).*')],
  ['create', anyOf('(?:Malloc|MemAlloc|(?:Mem)?HostAlloc).*', '.*Create.*', 'ModuleLoad.*')],
  ['create', anyOf('Graph(?:Instantiate.*|Add.*Node.*|Clone)', 'GraphicsGLRegister.*')],
  ['compute', anyOf('Launch.*', 'GraphLaunch')],
  ['control', anyOf('Mem(?:cpy|set).*', '.*Synchronize', 'EventRecord.*', 'Stream(?:WaitEvent|AddCallback)')],
  ['control', anyOf('SetDevice', 'Ctx(?:Set|Push|Pop)Current', 'Stream(?:Begin|End)Capture', 'Bind.*')],
  ['control', anyOf('(?:Graphics|GL)Map.*', 'Graph(?:AddDependencies|(?:Exec)?KernelNodeSetParams)')],
  ['read', anyOf('GetDevice(?:Properties)?', 'DeviceGet(?:Attribute|Name)?', 'MemGetInfo', 'EventElapsedTime')],
  ['read', anyOf('GetSymbol(?:Address|Size)', '(?:Mem)?HostGetDevicePointer', 'ModuleGet(?:Function|Global)')],
  ['read', anyOf('Occupancy.*', 'FuncGetAttributes?', '(?:Driver|Runtime)GetVersion', 'Graphics.*GetMapped.*')],
];

/** For the other libraries, without the library's name. */
const LIBRARY_KINDS: [CallKind, RegExp][] = [
  ['release', anyOf('.*Destroy.*')],
  ['create', anyOf('.*Create.*', '(?:Make)?Plan(?:[123]d|Many)', 'CommInit(?:All|Rank)')],
  ['control', anyOf('(?:Dn|Sp)?Set.*', 'Get(?:Vector|Matrix)(?:Async)?', 'Group(?:Start|End)')],
  ['read', anyOf('.*_bufferSize(?:Ext)?', 'Get(?:UniqueId|PTX|CUBIN|ProgramLog)(?:Size)?', 'Get.*WorkspaceSize')],
  // The routines of BLAS and LAPACK, such as Sgemm, Isamax and DnDgetrf.
  ['compute', anyOf('(?:Dn|Sp)?[SDCZHIX][a-z][a-z\\d]*(?:Strided)?(?:Batched)?(?:Ex)?', 'Gemm.*Ex', 'Matmul')],
  [
    'compute',
    anyOf(
      'Exec.*',
      'Generate.*',
      'Sp(?:MV|MM)',
      '.*(?:Forward(?:Training|Inference)?|Backward(?:Data|Filter|Bias)?)',
      'AddTensor',
    ),
  ],
  ['compute', anyOf('All(?:Reduce|Gather)', 'Reduce(?:Scatter)?', 'Broadcast', 'Recv')],
];

/** As "DeviceScan::ExclusiveSum" is, or its class alone. */
export const isCub = (name: string): boolean => isCubClass(name.split('::', 1)[0] ?? '');

/** Undefined for a function that is not listed, or is no library's. */
export function kindOf(name: string): CallKind | undefined {
  if (isCub(name)) return 'compute';
  const library = libraryOf(name);
  if (!library || library === 'nvml') return undefined;
  const kinds = library === 'runtime' || library === 'driver' ? CORE_KINDS : LIBRARY_KINDS;
  const bare = name.replace(/^[a-z]+(?:Lt)?|(?:_v\d|_64)+$/g, '');
  return kinds.find(([, names]) => names.test(bare))?.[0];
}

/** Making one allocates on the GPU, and throws if that fails. */
export const THRUST_VECTOR = 'device_vector';

/** Whether programs call it to learn if there is a GPU at all. */
export const looksForGpu = (name: string): boolean => /^(?:cudaGetDeviceCount|cuDeviceGetCount|cuInit)$/.test(name);

export const readsLastError = (name: string): boolean => READERS.includes(name);

/** Every call on a communicator that does not block answers ncclInProgress. */
export function hasNonBlockingNccl(project: Project): boolean {
  const signs = ['ncclInProgress', 'ncclConfig_t', 'ncclCommGetAsyncError'];
  return signs.some((name) => filesNaming(project, name).length > 0);
}

const inputsByFunction = new Map<string, boolean[]>();

/** Whether each parameter is only read. Empty for a function that the catalog lacks. */
export function readOnlyParameters(name: string): boolean[] {
  return remember(inputsByFunction, name, () => {
    const declared = readSnapshot(libraryOf(name) ?? 'runtime').functions.find((each) => each.name === name);
    return declared?.parameters.map(({ type }) => !type.includes('*') || /^const [^*]*\*[^*]*$/.test(type)) ?? [];
  });
}
