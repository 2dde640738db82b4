import type { Gpu } from '../facts.ts';

export type Words = [message: string, remedy: string];

/** The words for each of some problems. */
export type Wording<Some extends { id: string }> = { [Id in Some['id']]: (problem: Some & { id: Id }) => Words };

/** Such as "GPU 0 (its name)", or "GPUs 0, 1". */
export function nameGpus(gpus: Gpu[]): string {
  const names = [...new Set(gpus.flatMap(({ name }) => name ?? []))];
  const numbers = `${gpus.length === 1 ? 'GPU' : 'GPUs'} ${gpus.map(({ index }) => index).join(', ')}`;
  return names.length > 0 ? `${numbers} (${names.join(', ')})` : numbers;
}

/** Ends a sentence that ends in someone else's words. */
export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** Joins the parts that are there. */
export function joined(separator: string, ...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(separator);
}
