/** One timing for each round of a benchmark. */
export interface Series {
  name: string;
  samples: number[];
  /** The largest acceptable ratio to the baseline. */
  target: number | undefined;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((left, right) => left - right);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

const ratiosOf = (samples: number[], baseline: number[]) =>
  samples.map((sample, round) => sample / (baseline[round] ?? NaN));

/** The two ratios between which the middle half of the rounds lie. */
export function quartileRatios(samples: number[], baseline: number[]): number[] {
  const ratios = ratiosOf(samples, baseline);
  const middle = median(ratios);
  return [ratios.filter((each) => each <= middle), ratios.filter((each) => each >= middle)].map(median);
}

/** The median of each round's own ratio, which cancels whatever slowed a whole round down. */
export function pairedRatio(samples: number[], baseline: number[]): number {
  return median(ratiosOf(samples, baseline));
}

/** A line for each series, compared with the first. */
export function ratioTable(all: Series[], unit: string): string {
  return all
    .map(({ name, samples, target }) => {
      const ratio = pairedRatio(samples, all[0]?.samples ?? []);
      const verdict = target === undefined ? '' : `  target ${target}x ${ratio <= target ? 'met' : 'MISSED'}`;
      return `  ${name.padEnd(34)}${median(samples)
        .toFixed(median(samples) < 10 ? 2 : 0)
        .padStart(6)} ${unit}  ${ratio.toFixed(3)}x${verdict}`;
    })
    .join('\n');
}

/** Each task once in each round, starting from a different one each time. */
export function* inTurn<Task>(tasks: Task[], rounds: number): Generator<Task> {
  for (let round = 0; round < rounds; round++) {
    const first = round % tasks.length;
    yield* [...tasks.slice(first), ...tasks.slice(0, first)];
  }
}

/** Times each task in turn. */
export function timeInTurn<Task extends { run: () => unknown }>(
  tasks: Task[],
  rounds: number,
): (Task & { samples: number[] })[] {
  const timed = tasks.map((task) => ({ ...task, samples: [] as number[] }));
  for (const each of inTurn(timed, rounds)) {
    const start = performance.now();
    each.run();
    each.samples.push(performance.now() - start);
  }
  return timed;
}
