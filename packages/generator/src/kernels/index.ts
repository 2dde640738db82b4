// From the user's files to the headers in kernels/.
import path from 'node:path';
import type { OutputFile } from '@cuguard/core';
import { renderNamed } from '../render-named.ts';
import { type Declared, declaredIn, gatherKernels, qualifiedName, typesKey } from './gather.ts';
import { type Group, groupFiles, namespaceOf } from './groups.ts';
import { type Launcher, type Surroundings, planLauncher } from './launcher.ts';
import { compare } from './parts.ts';
import { renderDeclarations, renderHandOver, renderLauncher } from './render.ts';
import { Resolver, Unwrappable, pathOf } from './resolver.ts';
import { type Source, SourceReader } from './sources.ts';
import { Unit } from './unit.ts';

export interface Warning {
  file?: string;
  line?: number;
  message: string;
}

export interface FoundKernel {
  name: string;
  file: string;
  line: number;
  /** What to include for its launcher, if it has one. */
  header?: string;
}

export interface KernelOptions {
  files: string[];
  includeDirs: string[];
  prefix: string;
  /** The folder that the generated files go to, with links resolved. */
  folder: string;
}

/** A launcher, with what other generated code needs to call it. */
export interface PlacedLauncher {
  launcher: Launcher;
  /** Its header's path below kernels/, without the ending. */
  header: string;
  fileNamespace: string;
  /** Where its kernel is. */
  file: string;
  line: number;
  spellOut: (type: string) => string;
}

export interface KernelOutput {
  files: OutputFile[];
  launchers: PlacedLauncher[];
  kernels: FoundKernel[];
  warnings: Warning[];
  /** Every file that was read. */
  inputs: string[];
}

interface PlannedGroup {
  group: Group;
  launchers: Launcher[];
  handsOver: boolean;
}

function findHandOver(roots: Source[], header: string): Surroundings['handOver'] {
  return roots.flatMap((source) =>
    source.includes
      .filter((each) => each.path === header || each.path.endsWith(`/${header}`))
      .map(({ line, scope }) => ({ source, line, branches: scope.branches })),
  )[0];
}

async function planGroup(group: Group, roots: Source[], prefix: string, output: KernelOutput): Promise<PlannedGroup> {
  const unit = await Unit.read(roots);
  const header = `${prefix}/kernels/${group.name}`;
  const warn = (at: Declared, problem: string) =>
    output.warnings.push({ file: at.source.path, line: at.line, message: `kernel ${qualifiedName(at)} ${problem}` });
  const handOver = findHandOver(roots, `${header}.cuh`);
  const surroundings = {
    unit,
    resolver: new Resolver(unit, prefix),
    handOver,
    handOverInclude: `#include <${header}.cuh>`,
    warn,
  };

  const declared: Declared[] = [];
  for (const part of unit.parts) {
    const unreadable = [...part.file.unreadable, ...unit.macros.hiddenKernels(part)];
    const file = part.source.path;
    declared.push(...part.file.kernels.map((kernel) => declaredIn(part, kernel)));
    for (const { line, name, reason } of roots.includes(part.source) ? unreadable : []) {
      if (name) output.kernels.push({ name, file, line });
      output.warnings.push({
        file,
        line,
        message: `${name ? `kernel ${name}` : 'a kernel'} has no launcher: ${reason}`,
      });
    }
  }
  const launchers = new Map<string, Launcher>();
  const kernels = gatherKernels(unit, declared);
  const elsewhere = declared.find(({ form }) => form === 'definition')?.source;
  if (kernels.length === 0 && elsewhere) {
    const message = `this file has no kernel of its own. To get launchers for those in ${path.basename(elsewhere.path)}, list that file too, or instantiate its templates here`;
    output.warnings.push({ file: roots[0]?.path ?? '', line: 1, message });
  }
  for (const kernel of kernels) {
    const { main } = kernel;
    const found: FoundKernel = { name: qualifiedName(main), file: main.source.path, line: main.line };
    output.kernels.push(found);
    try {
      const namesakes = kernels.filter(
        (other) => other.main.bareName === main.bareName && other.declarations.some(({ scope }) => scope.externC),
      );
      if (namesakes.length > 1 && namesakes.includes(kernel))
        throw new Unwrappable('it is extern "C", and has several signatures');
      const launcher = planLauncher(kernel, surroundings);
      found.header = `${header}.hpp`;
      if (launchers.has(signatureOf(launcher))) continue;
      launchers.set(signatureOf(launcher), launcher);
      output.launchers.push({
        launcher,
        header: group.name,
        fileNamespace: namespaceOf(group),
        file: found.file,
        line: found.line,
        spellOut: (type) => surroundings.resolver.spellOut(type),
      });
    } catch (error) {
      if (!(error instanceof Unwrappable)) throw error;
      warn(main, `has no launcher: ${error.message}`);
    }
  }
  return { group, launchers: [...launchers.values()], handsOver: handOver !== undefined };
}

const nameOf = ({ namespaces, name }: Launcher) => [...pathOf(namespaces), name].join('::');
const signatureOf = (launcher: Launcher) => nameOf(launcher) + typesKey(launcher);

function renderGroup(
  { group, launchers, handsOver }: PlannedGroup,
  { prefix, folder }: KernelOptions,
  byName: Map<string, Launcher[]>,
): OutputFile[] {
  const here = path.dirname(path.join(folder, 'kernels', group.name));
  const systemHeaders = new Set(launchers.flatMap(({ needs }) => [...needs.systemHeaders]));
  const userHeaders = new Set(launchers.flatMap(({ needs }) => [...needs.userHeaders]));
  const baseName = path.basename(group.name);
  const files = renderNamed('kernels', `kernels/${group.name}`, {
    macroPrefix: prefix.toUpperCase(),
    fileNamespace: namespaceOf(group),
    baseName,
    up: `${path.relative(here, folder)}/`,
    systemIncludes: [...systemHeaders].filter((header) => header !== 'cuda_runtime.h').sort(),
    userIncludes: [...userHeaders]
      .sort((left, right) => compare(left.position, right.position))
      .map(({ source }) => path.relative(here, source.path)),
    declarations: renderDeclarations(launchers),
    launchers: launchers
      .map((each) => renderLauncher(each, prefix, byName.get(nameOf(each)) ?? [], baseName))
      .join('\n\n'),
    addresses: launchers
      .filter(({ linkage }) => linkage === 'own-file')
      .map((each) => renderHandOver(each, prefix))
      .join('\n\n'),
  });
  return files
    .filter((file) => handsOver || file.path.endsWith('.hpp'))
    .map((file) => ({ ...file, content: file.content.replace(/\n{3,}/g, '\n\n') }));
}

export async function renderKernels(options: KernelOptions): Promise<KernelOutput> {
  const reader = new SourceReader(options.includeDirs, options.folder);
  const output: KernelOutput = { files: [], launchers: [], kernels: [], warnings: [], inputs: [] };
  const planned: PlannedGroup[] = [];
  for (const group of groupFiles(options.files)) {
    const roots: Source[] = [];
    for (const file of group.files) roots.push(await reader.read(file));
    planned.push(await planGroup(group, [...new Set(roots)], options.prefix, output));
  }

  const byName = new Map<string, Launcher[]>();
  for (const each of planned.flatMap(({ launchers }) => launchers))
    byName.set(nameOf(each), [...(byName.get(nameOf(each)) ?? []), each]);
  return {
    ...output,
    files: planned.flatMap((each) => renderGroup(each, options, byName)),
    inputs: reader.paths,
  };
}
