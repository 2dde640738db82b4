// What `cuguard run` and its fence cost a training step. A machine's speed drifts by more than they do, so each way of
// running has one lasting process, and the processes take short turns.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { ToolError, findProgram } from '@cuguard/core';
import { SOURCES, skippedWithoutGpu } from './native.ts';
import { type Series, inTurn, quartileRatios, ratioTable } from './statistics.ts';
import { RUN, fenceTotalsIn } from './workloads.ts';

const MODELS = ['transformer', 'ResNet-18'];
const [WARM_UP_STEPS, ROUNDS, STEPS_IN_TURN] = [40, 25, 6];
const MEMORY_TARGET = 2.5;

const WAYS = [
  { name: 'alone', prefix: [] },
  { name: 'alone again (control)', prefix: [] },
  { name: 'cuguard run', prefix: [...RUN, '--'], target: 1.05 },
  { name: 'cuguard run --fence', prefix: [...RUN, '--fence', '--'], target: 1.5 },
  { name: 'CUDA_LAUNCH_BLOCKING=1', prefix: ['env', 'CUDA_LAUNCH_BLOCKING=1'] },
];

function startTrainer(prefix: string[]) {
  const [program, ...args] = [...prefix, 'python3', path.join(SOURCES, 'training.py')];
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const closed = once(child, 'close');
  return {
    async time(model: string, steps: number): Promise<number> {
      child.stdin.write(`${model} ${steps}\n`);
      const answer = await answers.next();
      if (answer.done) throw new ToolError(`training ended early under: ${prefix.join(' ')}`);
      return Number(answer.value);
    },
    async end(): Promise<void> {
      child.stdin.end();
      await closed;
    },
  };
}

async function timeWays(): Promise<Map<string, Series[]>> {
  const ways = WAYS.map((way) => ({ ...way, trainer: startTrainer(way.prefix) }));
  const tables = new Map<string, Series[]>();
  try {
    for (const model of MODELS) {
      const series = ways.map(({ name, target, trainer }) => ({ name, target, trainer, samples: [] as number[] }));
      for (const { trainer } of series) await trainer.time(model, WARM_UP_STEPS);
      for (const { trainer, samples } of inTurn(series, ROUNDS)) samples.push(await trainer.time(model, STEPS_IN_TURN));
      tables.set(model, series);
    }
  } finally {
    await Promise.all(ways.map(({ trainer }) => trainer.end()));
  }
  return tables;
}

/** compute-sanitizer is so slow that one time stands for every round. PyTorch's pool would hide the tensors from it. */
async function addSanitizer(tables: Map<string, Series[]>): Promise<void> {
  const trainer = startTrainer([...RUN, '--sanitize', '--', 'env', 'PYTORCH_NO_CUDA_MEMORY_CACHING=1']);
  for (const [model, series] of tables) {
    const time = await trainer.time(model, 2);
    series.push({ name: 'compute-sanitizer', target: undefined, samples: Array<number>(ROUNDS).fill(time) });
  }
  await trainer.end();
}

async function memoryOf(work: string, model: string): Promise<string> {
  const file = path.join(work, 'training.json');
  const trainer = startTrainer([...RUN, '--fence', '--json', file, '--']);
  await trainer.time(model, WARM_UP_STEPS);
  await trainer.end();
  const totals = fenceTotalsIn(file);
  const [asked, held] = [totals.most_asked?.bytes ?? NaN, totals.most_held?.bytes ?? NaN];
  return (
    `  ${model}: ${(held / 2 ** 20).toFixed(0)} MiB for ${(asked / 2 ** 20).toFixed(0)} MiB, ${(held / asked).toFixed(2)}x  ` +
    `target ${MEMORY_TARGET}x ${held / asked <= MEMORY_TARGET ? 'met' : 'MISSED'}`
  );
}

function spreadOf(all: Series[]): string {
  const lines = all.slice(1, WAYS.length).map(({ name, samples }) => {
    const quartiles = quartileRatios(samples, all[0]?.samples ?? []);
    return `    ${name.padEnd(32)}${quartiles.map((ratio) => ratio.toFixed(2)).join(' to ')}`;
  });
  return ['  The middle half of the rounds', ...lines].join('\n');
}

export async function trainingCost(work: string): Promise<string> {
  const title = 'Training steps';
  const ask = 'import torch, torchvision; print(torch.cuda.get_device_name())';
  const { status, stdout } = spawnSync('python3', ['-c', ask], { encoding: 'utf8' });
  const gpu = status === 0 ? stdout.trim() : 'no usable GPU for PyTorch and torchvision in python3';
  const skipped = skippedWithoutGpu(title, gpu);
  if (skipped) return skipped;
  const tables = await timeWays();
  if (findProgram('compute-sanitizer')) await addSanitizer(tables);
  const lines = [...tables].map(([model, series]) => `${model}\n${ratioTable(series, 'µs')}\n${spreadOf(series)}`);
  lines.push('\nThe most memory that the fence held, against the most that was asked for');
  for (const model of MODELS) lines.push(await memoryOf(work, model));
  return `${title} on ${gpu}\n\n${lines.join('\n')}`;
}
