import { DEFAULT_PREFIX, InputError, whyTaken } from '@cuguard/core';

const LONGEST_NAME = 64;

/** What decides whether a template compiles under a name. */
export interface NameContext {
  prefix: string;
  /** What the template appends to the name to make its other globals, such as "_kernel". */
  endings: string[];
  templateParameters: string[];
}

function whyMalformed(name: string): string | undefined {
  if (name === '') return 'is empty';
  if (name.length > LONGEST_NAME) return `is longer than ${LONGEST_NAME} characters`;
  if (/\W/.test(name)) return 'must be a C++ identifier, of ASCII letters, digits and underscores';
  if (/^\d/.test(name)) return 'must be a C++ identifier, which cannot start with a digit';
  if (/^_|__/.test(name)) return 'is reserved in C++, as is any with a leading or double underscore';
  if (name.endsWith('_')) return 'ends in an underscore, which would give names with two, and C++ reserves those';
  return undefined;
}

function whyOurs(name: string, prefix: string): string | undefined {
  if (['kernel_test', 'run_on_gpu', 'backend_name'].includes(name)) return "is used by the kernels' tests";
  if (name === prefix || name === DEFAULT_PREFIX) return 'is the namespace of the generated headers';
  const isOfC = new RegExp(`^${prefix}_(detail_.*|on_failure|print|result)$`).test(name);
  const isMacro = new RegExp(`^${prefix.toUpperCase()}_[A-Z]{2}`).test(name);
  return isOfC || isMacro ? 'is reserved for the generated headers' : undefined;
}

/** Completes the sentence "NAME ...", or is undefined if the template compiles under that name. */
export function whyUnusable(name: string, { prefix, endings, templateParameters }: NameContext): string | undefined {
  const whyNotGlobal = (global: string) => whyOurs(global, prefix) ?? whyTaken(global);
  const reason = whyMalformed(name) ?? whyNotGlobal(name);
  if (reason) return reason;
  if (templateParameters.includes(name)) return 'is a template parameter of this kernel';
  for (const global of endings.map((ending) => name + ending)) {
    const why = whyNotGlobal(global);
    if (why) return `would give the name ${global}, which ${why}`;
  }
  return undefined;
}

function suggestionFor(name: string, context: NameContext): string | undefined {
  const plain = name
    .replace(/\.(cuh?|[ch]pp|h)$/, '')
    .normalize('NFKD')
    .replace(/\p{M}/gu, '');
  const joined = plain.match(/[A-Za-z0-9]+/g)?.join('_');
  if (!joined) return undefined;
  const lower = joined.toLowerCase();
  return [joined, lower, `my_${lower}`, `${lower}_op`].find((candidate) => !whyUnusable(candidate, context));
}

export function requireUsableName(name: string, context: NameContext): void {
  const reason = whyUnusable(name, context);
  if (!reason) return;
  const shown = JSON.stringify(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}...` : name);
  const suggestion = suggestionFor(name, context);
  throw new InputError(`the name ${shown} ${reason}. ${suggestion ? `Try ${suggestion}.` : 'Choose another.'}`);
}
