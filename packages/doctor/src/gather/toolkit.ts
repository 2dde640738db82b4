import { findToolkit } from '@cuguard/catalog';
import { ToolError } from '@cuguard/core';
import type { Facts, Toolkit } from '../facts.ts';
import { type Ask, versionIn } from './ask.ts';
import { choiceOfCMake, gatherHostCompiler } from './host-compiler.ts';

async function listArchitectures(ask: Ask, nvcc: string, flag: string): Promise<number[] | undefined> {
  const { stdout, failure } = await ask(nvcc, [flag]);
  const numbers = [...stdout.matchAll(/^(?:sm|compute)_(\d+)/gm)].map((match) => Number(match[1]));
  return failure || numbers.length === 0 ? undefined : [...new Set(numbers)].sort((left, right) => left - right);
}

async function describe(ask: Ask, nvcc: string): Promise<Toolkit> {
  const { version, failure } = versionIn(nvcc, await ask(nvcc, ['--version']), /release [\d.]+, V(\d+(?:\.\d+)+)/);
  if (failure) return { nvcc, failure };
  const choice = choiceOfCMake();
  const [real, virtual, host, own] = await Promise.all([
    listArchitectures(ask, nvcc, '--list-gpu-code'),
    listArchitectures(ask, nvcc, '--list-gpu-arch'),
    gatherHostCompiler(ask, nvcc, choice),
    choice && gatherHostCompiler(ask, nvcc),
  ]);
  const isSame = own?.path !== undefined && own.path === host.path;
  return { nvcc, version, real, virtual, host, hostOutsideCMake: isSame ? undefined : own };
}

export async function gatherToolkit(ask: Ask): Promise<Pick<Facts, 'toolkit' | 'whyNoToolkit'>> {
  try {
    return { toolkit: await describe(ask, findToolkit().nvcc) };
  } catch (error) {
    if (error instanceof ToolError) return { whyNoToolkit: error.message };
    throw error;
  }
}
