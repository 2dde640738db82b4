// Names from the standard library and the toolkit that a host compiler can use, with the header that declares each.
const KNOWN: [RegExp, string][] = [
  [/^(std::)?(size_t|ptrdiff_t)$|^std::(byte|nullptr_t)$|^NULL$/, 'cstddef'],
  [/^(std::)?u?int((_fast|_least)?(8|16|32|64)|ptr|max)_t$|^(U?INT(8|16|32|64)|SIZE)_(MAX|MIN)$/, 'cstdint'],
  [/^U?(CHAR|SHRT|INT|L?LONG)_(MAX|MIN)$/, 'climits'],
  [/^(FLT|DBL)_(MAX|MIN|EPSILON)$/, 'cfloat'],
  [/^(INFINITY|NAN|HUGE_VALF?|M_(PI|E|SQRT2|LN2))$/, 'cmath'],
  [/^(uint|ushort|ulong|ssize_t)$/, 'sys/types.h'],
  [/^(std::)?clock_t$/, 'ctime'],
  [/^std::array$/, 'array'],
  [/^std::complex$/, 'complex'],
  [/^std::pair$/, 'utility'],
  [/^std::((enable_if|conditional|remove_const|make_unsigned)(_t)?|is_\w+)$/, 'type_traits'],
  [/^(make_)?(u?(char|short|int|long|longlong)|float|double)[1-4](_(16|32)a)?$|^dim3$/, 'cuda_runtime.h'],
  [
    /^cuda(PitchedPtr|Extent|Pos|GraphConditionalHandle|(TextureObject|SurfaceObject|Stream|Event|Error|GraphExec|GraphDeviceNode)_t)$/,
    'cuda_runtime.h',
  ],
  [/^(__|__nv_|nv_)?half2?$/, 'cuda_fp16.h'],
  [/^(__)?nv_bfloat162?$/, 'cuda_bf16.h'],
  [/^__nv_fp8(x[24])?_(e4m3|e5m2|storage_t)$/, 'cuda_fp8.h'],
  [/^cu(Float|Double)?Complex$/, 'cuComplex.h'],
  [/^cufft(Double)?(Real|Complex)$/, 'cufft.h'],
  [/^curand(State\w*|DirectionVectors(32|64)_t)$/, 'curand_kernel.h'],
  [/^CU(deviceptr|tensorMap|texObject|surfObject)$/, 'cuda.h'],
  [/^cuda::atomic$|^cuda::thread_scope\w*$/, 'cuda/atomic'],
  [/^cuda::std::atomic$/, 'cuda/std/atomic'],
  [/^cuda::std::array$/, 'cuda/std/array'],
  [/^cuda::std::complex$/, 'cuda/std/complex'],
  [/^thrust::complex$/, 'thrust/complex.h'],
];

export function headerOfKnownName(name: string): string | undefined {
  return KNOWN.find(([pattern]) => pattern.test(name))?.[1];
}

/** Whether any host compiler that has the toolkit's headers can include it. */
export function isStandardHeader(header: string): boolean {
  return (
    /^([a-z_]+|(std\w+|math|float|limits|assert|string|time|inttypes)\.h)$/.test(header) ||
    KNOWN.some(([, known]) => known === header && !known.includes('/'))
  );
}

export const KEYWORD =
  /^(const|volatile|struct|class|union|enum|typename|template|auto|signed|unsigned|void|bool|char|char(16|32)_t|wchar_t|short|int|long|float|double|__int128|true|false|nullptr|sizeof|alignof|static_cast|__restrict(__)?)$/;

/** Integer types that hold numbers, as opposed to characters and flags. */
export const NUMBER_TYPE =
  /^(((un)?signed|char|short|int|long) )+@$|^(::std::)?(s?size_t|ptrdiff_t|u?int(8|16|32|64)_t|uint|ushort|ulong) @$/;
