#!/usr/bin/env node
import { CuguardError, ToolError, describeSystemError, packageVersion } from '@cuguard/core';
import { Command, CommanderError } from 'commander';
import type { GenerateOptions } from './commands/generate.ts';
import type { NewOptions } from './commands/new.ts';
import { ExitCode } from './exit-code.ts';

const program = new Command('cuguard')
  .description('Makes CUDA failures surface with their cause and source line.')
  .version(packageVersion())
  .showHelpAfterError('(add --help for usage)')
  .exitOverride();

program
  .command('new')
  .description('scaffold a CUDA project with guarded kernels')
  .argument('<dir>', 'a new or empty folder')
  .option('--template <name>', 'the kind of project', 'app')
  .option('--run', 'build it and run it too')
  .option('--yes', 'never ask a question')
  .option('--dry-run', 'list the files, and write nothing')
  .action(async (folder: string, options: NewOptions) => {
    process.exitCode = await (await import('./commands/new.ts')).newCommand(folder, options);
  });

program
  .command('generate')
  .description('write the C++ headers under <dir>/cuguard/')
  .option('--out <dir>', 'the include folder', 'include')
  .option('--toolkit <dir>', 'the CUDA toolkit to read (default: that of CUDACXX, or of nvcc on PATH)')
  .option('--check', 'write nothing, and exit 1 if the headers are out of date')
  .option('--dry-run', 'list the changes, and write nothing')
  .action(async (options: GenerateOptions) => {
    process.exitCode = await (await import('./commands/generate.ts')).generateCommand(options);
  });

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.fine : ExitCode.badInput;
  if (error instanceof CuguardError) {
    console.error(`cuguard: ${error.message}`);
    return error instanceof ToolError ? ExitCode.toolFailed : ExitCode.badInput;
  }
  const cause = describeSystemError(error);
  if (!cause) throw error; // a bug of ours, for which the stack trace is wanted
  console.error(`cuguard: cannot use ${(error as NodeJS.ErrnoException).path ?? 'the current folder'}: ${cause}`);
  return ExitCode.badInput;
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
