// Every function known to return a status, for reading code that is older than the snapshot or uses other headers.
import { LIBRARIES } from './libraries.ts';
import { readSnapshot } from './snapshot.ts';

const anyOf = (...patterns: string[]) => new RegExp(`^(?:${patterns.join('|')})$`);

const INTEROP = [
  'GL(?:Init|CtxCreate|GetDevices|SetGLDevice|(?:Map|Unmap|Register|Unregister|Set)BufferObject\\w*)',
  'Graphics(?:GL|EGL|VDPAU|D3D\\d+)Register(?:Buffer|Image|Resource|\\w+Surface)|GraphicsResourceGetMappedEglFrame',
  'EGLStream(?:Consumer|Producer)(?:Connect\\w*|Disconnect|\\w+Frame)|EventCreateFromEGLSync',
  '(?:WGL|VDPAU|D3D\\d+)(?:GetDevices?|CtxCreate|Set\\w+Device)',
  'Profiler(?:Start|Stop|Initialize)',
].join('|');

/** Those of the interoperability and profiler headers, and those that were removed before the snapshot begins. */
const BEYOND_SNAPSHOT: Record<string, RegExp> = {
  runtime: anyOf(
    `cuda(?:${INTEROP})`,
    'cudaBindTexture(?:2D|ToArray|ToMipmappedArray)?|cudaUnbindTexture|cudaBindSurfaceToArray',
    'cudaGetTexture(?:Reference|AlignmentOffset)|cudaGetSurfaceReference',
    'cuda(?:ConfigureCall|SetupArgument|Launch)',
  ),
  driver: anyOf(`cu(?:${INTEROP})`, 'cuGraphInstantiate'),
  cusparse: anyOf('cusparse[SDCZX](?:csr|csc|coo|hyb|bsr|dense2|gtsv|axpyi|doti|dotci|gthr|sctr|roti|gemmi)\\w*'),
  cudnn: anyOf(
    'cudnnGetConvolution(?:Forward|BackwardData|BackwardFilter)Algorithm',
    'cudnnRNN(?:Forward(?:Inference|Training)|Backward(?:Data|Weights))(?:Ex)?|cudnnSetRNNDescriptor',
  ),
};

/** Gives the name of the library whose status a function returns, or undefined if it returns none that is known. */
export function statusFunctions(): (name: string) => string | undefined {
  const libraryOf = new Map(
    LIBRARIES.flatMap((library) =>
      readSnapshot(library.name).functions.map(({ name }) => [name, library.name] as const),
    ),
  );
  const beyond = Object.entries(BEYOND_SNAPSHOT);
  return (spelled) => {
    if (spelled.length < 6 || !(spelled.startsWith('cu') || spelled.startsWith('n'))) return undefined;
    const known = libraryOf.get(spelled);
    if (known) return known;
    const name = spelled.replace(/(?:_v\d)?(?:_pt(?:sz|ds))?$/, '');
    return libraryOf.get(name) ?? beyond.find(([, names]) => names.test(name))?.[0];
  };
}
