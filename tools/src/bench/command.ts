// The time and memory that `cuguard generate` takes.
import { mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { toolkitHeaders } from '../toolkit-headers.ts';
import { runMeasured } from './run-measured.ts';
import { median, timeInTurn } from './statistics.ts';

export function commandCost(work: string, nvcc: string): string {
  const cwd = path.join(work, 'project');
  mkdirSync(cwd);

  const fresh = (name: string, ...flags: string[]) => {
    const task = {
      name,
      megabytes: 0,
      run: () => {
        task.megabytes = Math.max(task.megabytes, runMeasured(cwd, ['generate', '--out', 'fresh', ...flags]));
        rmSync(path.join(cwd, 'fresh'), { recursive: true });
      },
    };
    const milliseconds = median(timeInTurn([task], 3)[0]?.samples ?? []);
    const verdict = milliseconds <= 5000 && task.megabytes <= 500 ? 'met' : 'MISSED';
    return `  ${name.padEnd(34)}${milliseconds.toFixed(0).padStart(6)} ms  ${task.megabytes.toFixed(0)} MB  target 5 s and 500 MB ${verdict}`;
  };

  return [
    'cuguard generate',
    fresh('all libraries'),
    fresh('all libraries, with --toolkit', '--toolkit', path.resolve(toolkitHeaders(nvcc), '..')),
  ].join('\n');
}
