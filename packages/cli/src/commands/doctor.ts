import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';
import { diagnose, formatJson, formatText, gatherFacts, hasErrors } from '@cuguard/doctor';
import { ExitCode } from '../exit-code.ts';

export interface DoctorFlags {
  format: 'text' | 'json';
}

const INTERRUPTS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
type Interrupt = (typeof INTERRUPTS)[number];

export async function doctorCommand({ format }: DoctorFlags): Promise<number> {
  // The programs that are asked have process groups of their own, so Ctrl-C has to be passed on.
  const controller = new AbortController();
  const { signal } = controller;
  const interrupt = (name: Interrupt) => {
    controller.abort(name);
  };
  setMaxListeners(0, signal);
  for (const name of INTERRUPTS) process.on(name, interrupt);
  const facts = await gatherFacts({ signal });
  for (const name of INTERRUPTS) process.off(name, interrupt);
  if (signal.aborted) return 128 + constants.signals[signal.reason as Interrupt];

  const diagnosis = diagnose(facts);
  console.log(format === 'json' ? formatJson(diagnosis) : formatText(diagnosis));
  return hasErrors(diagnosis) ? ExitCode.findings : ExitCode.fine;
}
