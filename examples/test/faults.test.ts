// Runs every entry of every cases.json, each in a process of its own. README.md gives the format.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { contentsOf, needGpu, run, skipOrFail, succeed, whyNoGpu } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { build, whyNotBuilt } from './programs.ts';

const faults = path.resolve(import.meta.dirname, '../faults');
const casesOf = (example) => JSON.parse(readFileSync(path.join(faults, example, 'cases.json'), 'utf8'));
const cases = readdirSync(faults).flatMap((example) => casesOf(example).map((entry) => ({ example, ...entry })));

function placeOf(folder, marker) {
  const places = Object.entries(contentsOf(folder)).flatMap(([file, text]) =>
    text
      .split('\n')
      .flatMap((line, index) => (line.endsWith(`// @${marker}`) ? [`${folder}/${file}:${index + 1}`] : [])),
  );
  expect(places, `lines marked @${marker}`).toHaveLength(1);
  return places[0];
}

function matcherFor(folder, line) {
  const literal = line.replace(/\{([a-z_]+)\}/g, (_, marker) => placeOf(folder, marker));
  const pattern = literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll('…', '.*');
  return literal.includes('…') ? expect.stringMatching(new RegExp(`^${pattern}$`)) : literal;
}

describe.for(readdirSync(faults))('%s', (example) => {
  const built = path.join(build, 'faults', example);
  const matchers = (lines = []) => [...lines.map((line) => matcherFor(path.join(faults, example), line)), ''];

  for (const { title, gpu = true, driver, env = {}, exit = 0, stdout, stderr, ...entry } of casesOf(example)) {
    test(title, (context) => {
      if (gpu) needGpu(context);
      const [program, scenario] = entry.run;
      skipOrFail(context, whyNotBuilt(example, program));
      if (driver) env.LD_LIBRARY_PATH = path.join(built, driver);
      const result = run(path.join(built, program), [scenario], { cwd: built, env, timeout: 60_000 });
      expect({ exit: result.exit, stdout: result.stdout.split('\n'), stderr: result.stderr.split('\n') }).toEqual({
        exit,
        stdout: matchers(stdout),
        stderr: matchers(stderr),
      });
    });
  }
});

test('plain CTest runs the same cases, and skips the same ones', { timeout: 900_000 }, (context) => {
  if (!whyNoGpu()) needGpu(context);
  const { stdout } = succeed('ctest', ['--test-dir', build, '--output-on-failure', '--parallel', '4']);
  const skipped = cases.filter(
    ({ example, run, gpu = true }) => (gpu && whyNoGpu()) || whyNotBuilt(example, run[0]),
  ).length;
  expect(stdout.match(/ Passed /g)).toHaveLength(cases.length - skipped);
  expect(stdout.match(/\*\*\*Skipped/g) ?? []).toHaveLength(skipped);
});

test('CTest gives the GPU to one case at a time', () => {
  const { tests } = JSON.parse(succeed('ctest', ['--test-dir', build, '--show-only=json-v1']).stdout);
  const locked = tests.filter(({ properties }) => properties.some(({ name }) => name === 'RESOURCE_LOCK'));
  const onGpu = cases.filter(({ gpu = true }) => gpu).map(({ example, title }) => `${example}: ${title}`);
  expect(locked.map(({ name }) => name).sort()).toEqual(onGpu.sort());
});

// A library that exported one of these could have it replaced by a copy that calls another cudart.
test('a shared library keeps to itself the functions that depend on its own cudart', () => {
  const library = path.join(build, 'faults/across-libraries/liblinked.so');
  const bound =
    /::(launch[<[]|submit\(|own_recorder|attached_record|settle\(|add_kernel_name\(|require_nothing_pending|check_chevrons|chevron_launch::|latest_token)/;
  expect(succeed('nm', ['-C', library]).stdout).toMatch(bound);
  expect(succeed('nm', ['-C', '--dynamic', library]).stdout).not.toMatch(bound);
});
