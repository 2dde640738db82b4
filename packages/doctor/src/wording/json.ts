import type { HostCompiler } from '../facts.ts';
import type { Diagnosis } from '../judge/index.ts';
import { capabilityOf } from '../versions.ts';
import { findingOf } from './findings.ts';

const VERSION = 1;

function hostJson(host: HostCompiler | undefined) {
  return host && { command: host.command, path: host.path, version: host.version, chosen_by: host.chosenBy };
}

export function formatJson({ facts, machine, problems }: Diagnosis): string {
  const { driver, toolkit, cmake } = facts;
  const report = {
    format: 'cuguard-doctor',
    version: VERSION,
    driver: {
      release: machine.release,
      cuda_version: machine.cudaVersion,
      library: driver.answer?.library,
      init_status: driver.answer?.status,
    },
    gpus: machine.gpus?.map((gpu) => ({
      index: gpu.index,
      name: gpu.name,
      compute_capability: gpu.architecture === undefined ? undefined : capabilityOf(gpu.architecture),
      memory_bytes: gpu.memoryBytes,
      watchdog: gpu.watchdog,
      compute_mode: gpu.computeMode,
    })),
    gpus_from: machine.gpusFrom,
    toolkit: toolkit && { nvcc: toolkit.nvcc, version: toolkit.version, architectures: toolkit.real },
    host_compiler: hostJson(toolkit?.host),
    host_compiler_outside_cmake: hostJson(toolkit?.hostOutsideCMake),
    cmake: cmake && { path: cmake.path, version: cmake.version },
    architectures: facts.architectures.map(({ source, value, applies }) => ({ source, value, applies })),
    environment: facts.environment,
    findings: problems.map(findingOf),
  };
  // Every key is always there.
  return JSON.stringify(report, (_, value: unknown) => value ?? null, 2);
}
