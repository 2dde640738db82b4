// The kinds of exception that a dump can name, by their numbers in it.

export const ASSERTION = 12;

const KINDS: Record<string, { codes: number[]; title: string; advice?: string }> = {
  illegal_address: {
    codes: [3, 10, 14, 30],
    title: 'illegal address',
    advice: 'The kernel may not use that address. Look for a bad index, a freed pointer or a host pointer.',
  },
  out_of_range_address: {
    codes: [5, 17],
    title: 'out-of-range address',
    advice: "The address is outside the block's shared memory, or the thread's local memory or stack.",
  },
  misaligned_address: {
    codes: [6, 11],
    title: 'misaligned address',
    advice: 'The address is no multiple of the size of the access. Look for a cast to a wider type.',
  },
  invalid_address_space: {
    codes: [7],
    title: 'invalid address space',
    advice: 'The instruction cannot reach that kind of memory, as an atomic cannot reach a local variable.',
  },
  stack_overflow: {
    codes: [2, 9, 33, 35],
    title: 'stack overflow',
    advice: 'Recurse less deeply, or raise cudaLimitStackSize.',
  },
  corrupt_stack: { codes: [19], title: 'corrupt stack', advice: 'Look for an overrun of a local array.' },
  invalid_jump: {
    codes: [8, 23, 24],
    title: 'jump to an invalid address',
    advice: 'Look for a bad function pointer, or a virtual call on an object that the host made.',
  },
  illegal_instruction: { codes: [4, 25, 26, 27, 28], title: 'illegal instruction' },
  invalid_constant_address: { codes: [29], title: 'invalid address in constant memory' },
  missing_block: {
    codes: [18, 34],
    title: 'access to a block that is not running',
    advice: 'Synchronise the cluster before its blocks use shared memory of the others, and before they exit.',
  },
  tensor_memory: { codes: [20, 21], title: 'misuse of tensor memory' },
  barrier_arrival: { codes: [31], title: 'invalid arrival at a barrier' },
  assertion: { codes: [ASSERTION], title: 'failed assertion' },
  trap: { codes: [], title: 'trap', advice: 'The kernel stopped itself, as __trap() does.' },
};

export function kindOf(code: number): string {
  return Object.keys(KINDS).find((kind) => KINDS[kind]?.codes.includes(code)) ?? 'other';
}

export const kindTitled = (title: string) => Object.keys(KINDS).find((kind) => KINDS[kind]?.title === title);

export function wordsFor(kind: string, code: number | null): { title: string; advice?: string } {
  return (Object.hasOwn(KINDS, kind) ? KINDS[kind] : undefined) ?? { title: `GPU exception ${code ?? kind}` };
}
