import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findProgram } from '@cuguard/core';
import { type CMake, type Facts, VARIABLES } from '../facts.ts';
import { gatherArchitectures } from './architectures.ts';
import { type Ask, askWithin, versionIn } from './ask.ts';
import { gatherDriver } from './driver.ts';
import { type Surroundings, USUAL_SURROUNDINGS } from './surroundings.ts';
import { gatherToolkit } from './toolkit.ts';

async function gatherCMake(ask: Ask): Promise<CMake | undefined> {
  const cmake = findProgram('cmake');
  if (!cmake) return undefined;
  return { path: cmake, ...versionIn(cmake, await ask(cmake, ['--version']), /^cmake\d* version (\d+(?:\.\d+)+)/m) };
}

function makeFolder(): string | undefined {
  try {
    return mkdtempSync(path.resolve(tmpdir(), 'cuguard-doctor-'));
  } catch {
    return undefined;
  }
}

/** Whatever is missing, broken or hanging becomes a fact, and is never thrown. */
export async function gatherFacts(surroundings: Partial<Surroundings> = {}): Promise<Facts> {
  const within = { ...USUAL_SURROUNDINGS, ...surroundings };
  const folder = makeFolder();
  try {
    const ask = askWithin(within, folder);
    const [driver, { toolkit, whyNoToolkit }, cmake] = await Promise.all([
      gatherDriver(ask, folder, within),
      gatherToolkit(ask),
      gatherCMake(ask),
    ]);
    const architectures = gatherArchitectures(within.project, toolkit?.nvcc);
    const names = VARIABLES.filter((name) => process.env[name] !== undefined);
    const environment = Object.fromEntries(names.map((name) => [name, process.env[name]]));
    return { driver, toolkit, whyNoToolkit, cmake, architectures, environment };
  } finally {
    if (folder) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
