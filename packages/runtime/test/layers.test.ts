// The runtime's includes point one way. docs/architecture.md draws the layers.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { listFiles, runtimePath } from '@cuguard/core';
import { expect, test } from 'vitest';
import { sources } from './support.ts';

// A file may include those of its own layer, and those in later rows.
const LAYERS = [
  ['graphs', 'recovery'],
  ['launches'],
  ['owners'],
  ['reporting'],
  ['record'],
  ['views'],
  ['failure'],
  ['os'],
  ['base'],
  ['cpu'],
];

/** The files that gather the layers for users. No layer may include one. */
const isUmbrella = (file) => /^(?:include\/cuguard\/(?:detail\/)?|src\/)[^/]+$/.test(file);

/** These are only lists of macros, so the CPU backend may use them although it lies below. */
const MACROS_ONLY = /\/base\/(?:settings|hide_user_macros|restore_user_macros)\.h$/;

const layerOf = (file) => file.replace(/^(?:include\/cuguard\/(?:detail\/)?|src\/)/, '').split('/')[0];
const rowOf = (file) => LAYERS.findIndex((row) => row.includes(layerOf(file)));

function includesOf(file) {
  const lines = readFileSync(runtimePath(file), 'utf8').matchAll(/^\s*#\s*include (?:"(.+)"|<(cuguard\/.+)>)/gm);
  return [...lines].map(([, quoted, angled]) => (angled ? `include/${angled}` : path.join(path.dirname(file), quoted)));
}

const files = [...sources, ...listFiles(runtimePath('cpu')).map((file) => `cpu/${file}`)];
const layered = files.filter((file) => !isUmbrella(file));
const edges = layered.flatMap((from) => includesOf(from).map((to) => ({ from, to })));

test('every file is in a layer, and every layer has files', () => {
  expect(new Set(layered.map(layerOf))).toEqual(new Set(LAYERS.flat()));
});

test('no include points up, or across to a neighbour', () => {
  const isAllowed = ({ from, to }) => layerOf(from) === layerOf(to) || rowOf(to) > rowOf(from) || MACROS_ONLY.test(to);
  expect(edges.length).toBeGreaterThan(200);
  expect(edges.filter((edge) => !isAllowed(edge))).toEqual([]);
});

test('only an umbrella header includes a source', () => {
  expect(edges.filter(({ from, to }) => !from.startsWith('src/') && to.startsWith('src/'))).toEqual([]);
});

test('no file is in a cycle', () => {
  // Files whose includes have all been removed are removed in turn. Those that stay lead to a cycle.
  const left = new Map(files.map((file) => [file, includesOf(file)]));
  for (let size; size !== left.size;) {
    size = left.size;
    for (const [file, includes] of left) if (!includes.some((each) => left.has(each))) left.delete(file);
  }
  expect([...left.keys()]).toEqual([]);
});

test('every file is included by another, or is for users to include', () => {
  const included = new Set(files.flatMap(includesOf));
  const isForOneLibrary = /nccl|cudnn|nvrtc/; // the generated header of that library includes it
  expect(sources.filter((file) => !included.has(file) && !isUmbrella(file) && !isForOneLibrary.test(file))).toEqual([]);
});
