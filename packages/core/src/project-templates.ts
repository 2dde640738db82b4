// This is in core so that the command's help can list them without loading what renders them.

export const PROJECT_TEMPLATES = {
  app: 'A program, built by CMake.',
  library: 'An installable library, whose users need no nvcc.',
  'node-addon': 'A Node addon, with TypeScript bindings for its kernels.',
  'torch-extension': 'Operators for PyTorch.',
} as const;

export type ProjectTemplate = keyof typeof PROJECT_TEMPLATES;

export function describeProjectTemplates(): string {
  const width = Math.max(...Object.keys(PROJECT_TEMPLATES).map(({ length }) => length));
  return Object.entries(PROJECT_TEMPLATES)
    .map(([name, summary]) => `  ${name.padEnd(width)}  ${summary}`)
    .join('\n');
}
