import { count, printable } from '@cuguard/core';
import type { ArchitectureSetting, Gpu, HostCompiler, Toolkit } from '../facts.ts';
import type { Diagnosis } from '../judge/index.ts';
import { capabilityOf } from '../versions.ts';
import { type Finding, findingOf } from './findings.ts';
import { joined } from './phrases.ts';
import { nameHost } from './tools.ts';

const LABEL_WIDTH = 15;
const WIDTH = 100;
const UNKNOWN = 'unknown';

function describeDriver({ facts, machine, problems }: Diagnosis): string {
  if (problems.some(({ id }) => id === 'no-driver')) return 'none running';
  const { release, cudaVersion } = machine;
  const known = joined(', ', release, cudaVersion && `for CUDA ${cudaVersion}`, facts.driver.answer?.library);
  return known || UNKNOWN;
}

function describeGpu({ index, name, architecture, memoryBytes, watchdog, computeMode }: Gpu): string {
  return `${index}: ${joined(
    ', ',
    name ?? 'name unknown',
    `compute capability ${architecture === undefined ? UNKNOWN : capabilityOf(architecture)}`,
    memoryBytes !== undefined && `${(memoryBytes / 2 ** 30).toFixed(1)} GiB`,
    watchdog === undefined ? 'watchdog unknown' : watchdog ? 'watchdog on' : 'no watchdog',
    computeMode !== undefined && computeMode !== 'default' && `${computeMode} mode`,
  )}`;
}

function describeGpus({ machine: { gpus, gpusFrom, areHidden } }: Diagnosis): string[] {
  if (!gpus?.length) return [gpus ? 'none' : UNKNOWN];
  const note = joined('; ', areHidden && 'hidden from CUDA', gpusFrom === 'nvidia-smi' && 'as nvidia-smi lists them');
  return [...gpus.map(describeGpu), ...(note ? [`(${note})`] : [])];
}

function describeToolkit(toolkit: Toolkit | undefined): string {
  if (!toolkit) return 'none';
  const { version, nvcc, real } = toolkit;
  return joined(
    ', ',
    version ? `CUDA ${version}` : 'version unknown',
    nvcc,
    real && `for sm_${real[0]} to sm_${real.at(-1)}`,
  );
}

function describeHosts({ host, hostOutsideCMake }: Partial<Toolkit> = {}): string[] {
  const name = (each: HostCompiler | undefined) => (each && nameHost(each)) ?? UNKNOWN;
  return [name(host), ...(hostOutsideCMake ? [`outside CMake: ${name(hostOutsideCMake)}`] : [])];
}

function describeSetting({ source, value, applies }: ArchitectureSetting): string {
  return `${value} in ${source}${applies === 'no' ? ', which CMakeLists.txt overrides' : ''}`;
}

function describeMachine(diagnosis: Diagnosis): string {
  const { toolkit, cmake, architectures, environment } = diagnosis.facts;
  const rows: [string, string[]][] = [
    ['driver', [describeDriver(diagnosis)]],
    ['GPUs', describeGpus(diagnosis)],
    ['toolkit', [describeToolkit(toolkit)]],
    ['host compiler', describeHosts(toolkit)],
    ['CMake', [cmake ? `${cmake.version ?? 'version unknown'}, ${cmake.path}` : 'none']],
    ['architectures', architectures.map(describeSetting)],
    ['environment', Object.entries(environment).map(([name, value]) => `${name}=${value}`)],
  ];
  return rows
    .flatMap(([label, lines]) => lines.map((line, index) => (index === 0 ? label : '').padEnd(LABEL_WIDTH) + line))
    .join('\n');
}

/** Indents a paragraph and breaks it between words, but never inside a command that is to be pasted. */
function paragraph(text: string): string {
  const lines: string[] = [];
  for (const word of text.match(/(?:`[^`]*`|\S)+/g) ?? []) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < WIDTH) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(`  ${word}`);
  }
  return lines.join('\n');
}

function describeFinding({ id, severity, message, remedy }: Finding): string {
  return [`${severity}: ${id}`, paragraph(message), paragraph(`Remedy: ${remedy}`)].join('\n');
}

export function formatText(diagnosis: Diagnosis): string {
  const findings = diagnosis.problems.map(findingOf);
  const totals = ['error', 'warning'].map((each) =>
    count(findings.filter(({ severity }) => severity === each).length, each),
  );
  const summary = findings.length === 0 ? 'No problems found.' : `${totals.join(', ')}.`;
  return printable([describeMachine(diagnosis), ...findings.map(describeFinding), summary].join('\n\n'));
}
