import { findProgram } from '@cuguard/core';
import type { Gpu, SmiAnswer } from '../facts.ts';
import type { Ask } from './ask.ts';

const COMPUTE_MODES: Record<string, Gpu['computeMode']> = {
  Default: 'default',
  Prohibited: 'prohibited',
  Exclusive_Process: 'exclusive',
};

// The name is last, since it may hold a comma.
const FIELDS = ['index', 'driver_version', 'compute_cap', 'memory.total', 'compute_mode', 'name'];
const OLD_FIELDS = FIELDS.filter((field) => field !== 'compute_cap');

async function query(ask: Ask, smi: string, fields: string[]): Promise<SmiAnswer> {
  const { stdout, failure } = await ask(smi, [`--query-gpu=${fields.join(',')}`, '--format=csv,noheader,nounits']);
  if (stdout.includes('No devices were found')) return { gpus: [] };
  const rows = stdout
    .split('\n')
    .filter((line) => /^\d+, /.test(line))
    .map((line) => line.trim().split(', '));
  if (rows.length === 0) return { failure: failure ?? { program: smi, reason: 'it printed no list of GPUs' } };

  // What it does not know, it gives as [N/A] or the like.
  const numberAt = (row: string[] | undefined, field: string) =>
    /^\d[\d.]*$/.exec(row?.[fields.indexOf(field)] ?? '')?.[0];
  const gpus = rows.map((row): Gpu => {
    const [capability, mebibytes] = [numberAt(row, 'compute_cap'), numberAt(row, 'memory.total')];
    return {
      index: Number(row[0]),
      name: row.slice(fields.indexOf('name')).join(', ') || undefined,
      architecture: capability ? Math.round(10 * Number(capability)) : undefined,
      memoryBytes: mebibytes ? Number(mebibytes) * 2 ** 20 : undefined,
      computeMode: COMPUTE_MODES[row[fields.indexOf('compute_mode')] ?? ''],
    };
  });
  return { release: numberAt(rows[0], 'driver_version'), gpus, failure };
}

/** Undefined if there is no nvidia-smi. */
export async function askSmi(ask: Ask): Promise<SmiAnswer | undefined> {
  const smi = findProgram('nvidia-smi');
  if (!smi) return undefined;
  const answer = await query(ask, smi, FIELDS);
  return answer.failure?.reason.includes('compute_cap') ? query(ask, smi, OLD_FIELDS) : answer;
}

/** No query gives it, so it is read from the heading of the usual table. */
export async function askSmiForCudaVersion(ask: Ask): Promise<string | undefined> {
  const { stdout } = await ask('nvidia-smi', []);
  return /CUDA (?:\w+ )?Version *: *(\d+\.\d+)/.exec(stdout)?.[1];
}
