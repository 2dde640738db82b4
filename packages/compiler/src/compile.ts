// Turns one source into an object.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { runtimePath } from '@cuguard/core';
import { ARITHMETIC_FLAGS, checkFlags, lockStepFlags } from './checks.ts';
import { type Compiler, StepFailed, type Steps, backendFlags } from './host.ts';
import { markSource } from './marks.ts';
import {
  cpathFlags,
  inclusions,
  requireNoToolkitHeader,
  requireSupportedHeaders,
  withToolkitLast,
} from './real-toolkit.ts';
import type { Language, Request } from './request.ts';

export interface Build {
  request: Request;
  compiler: Compiler;
  steps: Steps;
}

/** A source that has been through the preprocessor. */
export interface Unit {
  /** What the preprocessor wrote, after translation if it is CUDA. */
  text: string;
  /** The Make rules that list what it read, if the request asks for them. */
  rules: string;
  compileTo(object: string): Promise<void>;
}

/** Once macros and comments are gone, these warnings come from code that is right. */
const MISLEADING_WARNINGS = {
  gcc: ['-Wno-implicit-fallthrough'],
  clang: ['-Wno-parentheses-equality', '-Wno-unused-value', '-Wno-gnu-line-marker', '-Wno-pass-failed'],
};

const OLD_STANDARD = /^(-std=\w+\+\+)(?:98|03|0x|11|1y|14)$/;

/** The backend needs C++17. A file that does not use it keeps an older standard. */
function flagsFor(language: Language, { request, compiler }: Build, usesBackend = true): string[] {
  const isCpp = language === 'cu' || language.startsWith('c++');
  const own = request.flags
    .filter((flag) => !flag.startsWith('-std=') || flag.includes('++') === isCpp)
    .map((flag) => (usesBackend ? flag.replace(OLD_STANDARD, (_, dialect: string) => `${dialect}17`) : flag));
  return [
    ...(isCpp ? ['-std=gnu++17'] : []),
    ...(compiler.family === 'clang' ? ['-Qunused-arguments'] : []),
    ...withToolkitLast([...own, ...cpathFlags()]),
    ...backendFlags(),
    ...checkFlags(request.check, compiler.family).compile,
  ];
}

/** `target` is the file that the rules are for, unless the request names another. */
export async function prepare(source: string, language: Language, target: string, build: Build): Promise<Unit> {
  const { request, compiler, steps } = build;
  const rules = new Set<string>();
  const warnings = new Set<string>();

  async function preprocess(flags: string[]): Promise<string> {
    const { dependencyFlags } = request;
    const ruleFile = dependencyFlags.some((flag) => /^-MM?D$/.test(flag)) && steps.temporary('rule.d');
    const hasTarget = dependencyFlags.some((flag) => /^-M[TQ]/.test(flag));
    const ruleFlags = ruleFile ? [...dependencyFlags, '-MF', ruleFile, ...(hasTarget ? [] : ['-MQ', target])] : [];
    const { exitCode, output, messages } = await steps.capture(compiler.program, ['-E', ...ruleFlags, ...flags]);
    requireNoToolkitHeader(output);
    if (exitCode !== 0) requireSupportedHeaders(messages, output);
    // Other languages are compiled from their sources, which gives the warnings again.
    if ((exitCode !== 0 || language === 'cu') && !warnings.has(messages)) steps.terminal.writeError(messages);
    warnings.add(messages);
    if (exitCode !== 0) throw new StepFailed(exitCode);
    if (ruleFile) rules.add(readFileSync(ruleFile, 'latin1'));
    return output;
  }

  const compile = (args: string[], object: string, input?: string) =>
    steps.run(compiler.program, ['-c', ...args, '-o', object], input);
  const unit = (text: string, compileTo: Unit['compileTo']) => ({ text, rules: [...rules].join(''), compileTo });
  const mark = markSource(request.check);

  if (language === 'cu') {
    const { translate } = await import('./translate/index.ts');
    const flags = [...ARITHMETIC_FLAGS, ...flagsFor(language, build)];
    const { text, needsLockStep } = await translate(
      (more) => preprocess(['-include', 'cc/translated.h', ...flags, ...more, '-x', 'c++', source]),
      { checksMemory: request.check === 'memory' },
    );
    const lockStep = needsLockStep ? lockStepFlags(request.check, compiler.family) : [];
    const args = [...flags, ...lockStep, ...MISLEADING_WARNINGS[compiler.family], '-x', 'c++-cpp-output', '-'];
    return unit(text, (object) => compile(args, object, text + mark));
  }

  const isOlder = language === 'c' || request.flags.some((flag) => OLD_STANDARD.test(flag));
  const cudaHeaders = isOlder ? await cudaHeadersOf(source, language, build) : [];
  if (language === 'c' && cudaHeaders.length > 0) {
    const args = [...flagsFor('c++', build), ...asCpp(source, cudaHeaders)];
    const text = await preprocess(args);
    return unit(text, (object) =>
      compile(
        [...flagsFor('c++', build), '-fpermissive', '-w', '-x', 'c++-cpp-output', '-'],
        object,
        `${text}}${mark}`,
      ),
    );
  }

  const args = [...flagsFor(language, build, cudaHeaders.length > 0), '-x', language, source];
  return unit(await preprocess(args), (object) => {
    if (language !== 'c' && language !== 'c++') return compile(args, object);
    const header = steps.temporary('mark.h');
    writeFileSync(header, mark);
    return compile([...args, '-include', header], object);
  });
}

/** The backend's headers that a file includes. They may refuse its language, but the preprocessor still shows that it read them. */
async function cudaHeadersOf(source: string, language: Language, build: Build): Promise<string[]> {
  const args = ['-E', ...flagsFor(language, build, false), '-x', language, source];
  const { output } = await build.steps.capture(build.compiler.program, args);
  const folders = [runtimePath('cpu'), runtimePath('cpu/cc')];
  return inclusions(output)
    .map(({ file }) => file)
    .filter((file) => folders.includes(path.dirname(file)) && file.endsWith('.h'));
}

/** The flags that read C as C++, after the backend's headers. The caller closes the block that c_prelude.h opens. */
function asCpp(source: string, headers: string[]): string[] {
  const included = [...headers.map((file) => path.basename(file)), 'cc/c_prelude.h'];
  return [...included.flatMap((name) => ['-include', name]), '-x', 'c++', source];
}
