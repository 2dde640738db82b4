#!/usr/bin/env node
import path from 'node:path';
import v8 from 'node:v8';
import {
  ToolError,
  asCuguardError,
  describeKernelTemplates,
  describeProjectTemplates,
  packageRoot,
  packageVersion,
} from '@cuguard/core';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import type { AddFlags } from './commands/add.ts';
import type { AuditFlags } from './commands/audit.ts';
import type { DoctorFlags } from './commands/doctor.ts';
import type { GenerateFlags } from './commands/generate.ts';
import type { InitFlags } from './commands/init.ts';
import type { NewFlags } from './commands/new.ts';
import type { RunFlags } from './commands/run.ts';
import { ExitCode } from './exit-code.ts';
import { splitList } from './split-list.ts';
import { watchOutput } from './watch-output.ts';

// Optimising the CUDA grammar's WebAssembly takes longer than using it. The flag holds for the whole process, so the
// command sets it, and the API does not.
v8.setFlagsFromString('--liftoff-only');

function addNames(list: string, earlier: string[] = []): string[] {
  return [...earlier, ...splitList(list)];
}

const addOne = (value: string, earlier: string[] = []) => [...earlier, value];

let describeKernels: () => string = describeKernelTemplates;
const kernelHelp = () => `\nKernels:\n${describeKernels()}`;

const program = new Command('cuguard')
  .description('Makes CUDA failures surface with their cause and source line.')
  .version(packageVersion())
  .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage()}` })
  .showHelpAfterError('(add --help for usage)')
  .configureOutput({
    writeOut(text) {
      watchOutput();
      process.stdout.write(text);
    },
  })
  .hook('preAction', (_, command) => {
    if (command.name() !== 'run') watchOutput(); // whose standard output and exit code are its program's
  })
  .enablePositionalOptions()
  .exitOverride();

program
  .command('new')
  .description('scaffold a CUDA project with guarded kernels')
  .usage('[dir] [options]')
  .argument('[dir]', 'a new or empty folder')
  .option('--template <name>', 'the kind of project (default: app)')
  .option('--kernel <kernel...>', 'add these kernels too, each with its test')
  .option('--prefix <name>', 'rename the namespace, the macros and the folder of the headers')
  .option('--run', 'build it and run it too, on the CPU backend if there is no nvcc or no GPU')
  .option('--yes', 'ask nothing, even on a terminal')
  .option('--dry-run', 'list the files, and write nothing')
  .addHelpText('after', `\nTemplates:\n${describeProjectTemplates()}`)
  .addHelpText('after', kernelHelp)
  .action(async (folder: string | undefined, options: NewFlags) => {
    process.exitCode = await (await import('./commands/new.ts')).newCommand(folder, options);
  });

program
  .command('init')
  .description('adopt cuguard in an existing repository, or update it after an upgrade')
  .argument('[dir]', "the repository's root (default: the current folder)")
  .option('--out <dir>', 'the include folder, relative to that root (default: include, or generated if that is in use)')
  .option('--prefix <name>', 'rename the namespace, the macros and the folder')
  .option('--no-edit', 'print the change to the build files, and do not make it')
  .option('--dry-run', 'list the files, show the edits, and write nothing')
  .action(async (folder: string | undefined, options: InitFlags) => {
    process.exitCode = await (await import('./commands/init.ts')).initCommand(folder, options);
  });

// Help cannot wait for a module, so what lists the project's own templates is loaded before it is asked for.
program.hook('preSubcommand', async (_, command) => {
  if (command.name() === 'add') describeKernels = (await import('./commands/add.ts')).describeProjectKernels;
});

program
  .command('add')
  .description('add a guarded kernel and its test to a project')
  .argument('<kernel>', 'the template to start from')
  .argument('<name>', 'the name of its launcher and its files')
  .option('--dry-run', 'list the files, and write nothing')
  .addHelpText('after', kernelHelp)
  .showHelpAfterError()
  .action(async (kernel: string, name: string, options: AddFlags) => {
    process.exitCode = await (await import('./commands/add.ts')).addCommand(kernel, name, options);
  });

program
  .command('generate')
  .description('write the C++ headers under <dir>/cuguard/')
  .option('--config <file>', 'the settings that the flags override (default: cuguard.json, if it exists)')
  .option('--out <dir>', 'the include folder (default: include)')
  .option('--libraries <a,b>', 'the libraries that get a header in api/ (default: all)', addNames)
  .option('--kernels <file...>', 'write launchers for the kernels in these files')
  .option('--include-dirs <dir...>', "where to look for the headers that the kernels' files include")
  .option('--bindings <a,b>', 'also write bindings for those kernels: node', addNames)
  .option('--toolkit <dir>', "read this CUDA toolkit's headers, not the snapshot that cuguard ships")
  .option('--prefix <name>', 'rename the namespace, the macros and the folder')
  .option('--on-failure <policy>', 'throw, abort or handler (default: throw)')
  .option('--depfile <file>', 'write a Make rule that makes this file depend on every input')
  .option('--check', 'write nothing, and exit 1 if the headers are out of date')
  .option('--dry-run', 'list the changes, and write nothing')
  .action(async (options: GenerateFlags) => {
    process.exitCode = await (await import('./commands/generate.ts')).generateCommand(options);
  });

program
  .command('audit')
  .description('find unchecked calls and launches and likely mistakes in kernels, and apply safe fixes')
  .argument('[path...]', 'files or folders (default: the current folder)')
  .addOption(new Option('--format <format>', 'how to report').choices(['text', 'json', 'sarif']).default('text'))
  .option('--fix', 'wrap unchecked calls and launches in checks')
  .option('--macro <[library=]name>', "with --fix, use the repository's own check; may be repeated", addNames)
  .option('--baseline <file>', 'leave out the findings that this file accepts')
  .option('--update-baseline', "make that file accept today's findings")
  .option('--exclude <pattern>', 'leave out what matches, as in .gitignore; may be repeated', addOne)
  .option('--disable <a,b>', 'turn these rules off', addNames)
  .option('--dry-run', 'write nothing; with --fix, print a diff')
  .addHelpText('after', `\nEach rule is explained in ${path.join(packageRoot, 'docs/audit-rules.md')}`)
  .action(async (paths: string[], options: AuditFlags) => {
    process.exitCode = (await import('./commands/audit.ts')).auditCommand(paths, options);
  });

const FENCE_MODES = ['aligned', 'exact', 'start'];

program
  .command('run')
  .description('run any CUDA program, and report its faults and failed launches with their lines')
  .usage('[options] -- <command...>')
  .argument('<command...>', 'the program and its arguments')
  .option('--timeout <seconds>', 'stop it after that long, and say where its kernels were')
  .option('--keep <dir>', 'keep the GPU core dumps in this folder')
  .option('--json <file>', 'also write the report as JSON; - is standard output')
  .option(
    '--tolerate <name>',
    'do not count the failures of this status, call or kernel; may be repeated',
    (name, earlier: string[] | undefined) => [...(earlier ?? []), name],
  )
  .addOption(
    new Option('--fence [mode]', 'put an unmapped page after each allocation; the mode start puts it before')
      .choices(FENCE_MODES)
      .argParser((mode) => {
        if (FENCE_MODES.includes(mode)) return mode;
        throw new InvalidArgumentError(
          `The modes are ${FENCE_MODES.join(', ')}. With none, put -- before the command.`,
        );
      })
      .preset('aligned'),
  )
  .addOption(
    new Option('--sanitize [tool]', 'run compute-sanitizer instead, which is slow but sees more')
      .choices(['memcheck', 'racecheck', 'initcheck', 'synccheck'])
      .preset('memcheck')
      .conflicts(['keep', 'tolerate', 'fence']),
  )
  .passThroughOptions()
  .action(async (command: string[], options: RunFlags) => {
    process.exitCode = await (await import('./commands/run.ts')).runCommand(command, options);
  });

program
  .command('cc')
  .description('build unmodified CUDA for the CPU, in the place of nvcc, and check it as it runs')
  .usage('[options] <file...>')
  .argument('[file...]', "sources, objects and libraries, and nvcc's own flags, such as -c, -o and -I")
  .option('--check <kind>', 'memory finds overruns and bad pointers; races finds races and missing waits')
  .option('--toolchain', 'print the path of a CMake toolchain file that builds a whole project this way')
  .option('--host', 'stand in for g++ or gcc instead, for the files that a build does not give to nvcc')
  .addHelpText(
    'after',
    `
Examples:
  cuguard cc --check races main.cu -o main && ./main
  make NVCC="cuguard cc --check memory"
  cmake -B build-cpu --toolchain "$(cuguard cc --check memory --toolchain)"`,
  )
  .allowUnknownOption()
  .action(async () => {
    // The words are read as nvcc reads them, which differs from the other commands.
    const words = process.argv.slice(process.argv.indexOf('cc', 2) + 1);
    process.exitCode = await (await import('./commands/cc.ts')).ccCommand(words);
  });

program
  .command('explain')
  .description('explain a CUDA status, an error message, a report, a GPU core dump, or which rank failed first')
  .argument(
    '<what...>',
    "a status's name or number, a message, a log, a report, a dump, a folder of them, or - for stdin",
  )
  .allowUnknownOption() // a pasted message may have words that start with a dash
  .action(async (words: string[]) => {
    process.exitCode = await (await import('./commands/explain.ts')).explainCommand(words);
  });

program
  .command('doctor')
  .description('check the driver, the toolkit, the compiler, CMake and the GPUs against each other')
  .addOption(new Option('--format <format>', 'how to report').choices(['text', 'json']).default('text'))
  .action(async (options: DoctorFlags) => {
    process.exitCode = await (await import('./commands/doctor.ts')).doctorCommand(options);
  });

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? ExitCode.fine : ExitCode.badInput;
  const known = asCuguardError(error);
  if (!known) throw error;
  console.error(`cuguard: ${known.message}`);
  return known instanceof ToolError ? ExitCode.toolFailed : ExitCode.badInput;
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitCodeFor(error);
}
