// Runs every entry of every cases.json, through the script that CTest uses too. README.md gives the format.
import { readFileSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { needGpu, run, scratch, skipOrFail, succeed, whyNoGpu } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { build, whyNotBuilt } from './programs.ts';

const faults = path.resolve(import.meta.dirname, '../faults');
const casesOf = (example) => JSON.parse(readFileSync(path.join(faults, example, 'cases.json'), 'utf8'));
const cases = readdirSync(faults).flatMap((example) => casesOf(example).map((entry) => ({ example, ...entry })));

const RUNNER = path.resolve(import.meta.dirname, '../support/run_case.cmake');
const runCase = (folder, built, index) =>
  run('cmake', [`-DFOLDER=${folder}`, `-DBUILT=${built}`, `-DINDEX=${index}`, '-P', RUNNER]);

describe.for(readdirSync(faults))('%s', (example) => {
  for (const [index, { title, gpu = true, run }] of casesOf(example).entries()) {
    test(title, (context) => {
      if (gpu) needGpu(context);
      skipOrFail(context, whyNotBuilt(example, run[0]));
      const { exit, output } = runCase(path.join(faults, example), path.join(build, 'faults', example), index);
      expect(exit, output).toBe(0);
    });
  }
});

describe('the runner', () => {
  const good = { run: ['program', 'x'], exit: 3, stdout: ['one; (two)', 'at {mark}', 'a … z'], stderr: ['warning'] };
  const runWith = (change) => {
    const folder = scratch({
      'cases.json': JSON.stringify([{ ...good, ...change }]),
      'main.cu': '\nmain();  // @mark\nf();  // @twice\nf();  // @twice\n',
      program: '#!/bin/sh\nprintf "one; (two)\\nat $PWD/main.cu:2\\na to z\\n"; echo warning >&2; exit 3',
    });
    return runCase(folder, folder, 0);
  };

  test('passes a program that does as its case says', () => {
    expect(runWith({}).exit).toBe(0);
  });

  test.for([
    [{ exit: 0 }, 'ended with 3, not 0'],
    [{ stdout: ['one; (two)', 'at {mark}'] }, 'stdout should end after 2 lines'],
    [{ stdout: ['one; .two.', 'at {mark}', 'a … z'] }, 'line 1 of stdout'],
    [{ stdout: ['one…z'] }, 'line 1 of stdout'],
    [{ stdout: ['…', 'at {twice}', '…'] }, 'have the marker @twice'],
    [{ stderr: ['warning', 'more'] }, 'line 2 of stderr'],
  ])('fails it with %j', ([change, message]) => {
    const { exit, stderr } = runWith(change);
    expect(stderr.replace(/\s+/g, ' ')).toContain(message);
    expect(exit).toBe(1);
  });
});

test('plain CTest has every case, and runs them', (context) => {
  const { tests } = JSON.parse(succeed('ctest', ['--test-dir', build, '--show-only=json-v1']).stdout);
  expect(tests.map(({ name }) => name).sort()).toEqual(
    cases.map(({ example, title }) => `${example}: ${title}`).sort(),
  );

  const hasGpu = !whyNoGpu();
  if (hasGpu) needGpu(context);
  const { stdout } = succeed('ctest', ['--test-dir', build, '--output-on-failure', '--tests-regex', '^c99: ']);
  const runnable = casesOf('c99').filter(({ gpu = true }) => hasGpu || !gpu);
  expect(stdout.match(/ Passed /g)).toHaveLength(runnable.length);
  expect(stdout.match(/\*\*\*Skipped/g) ?? []).toHaveLength(casesOf('c99').length - runnable.length);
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
    /::(launch[<[]|run_launch\(|module_recorder|attached_record|clear_pending_error\(|add_kernel_name\(|check_\w+\(|chevron_launch::|latest_token)/;
  expect(succeed('nm', ['-C', library]).stdout).toMatch(bound);
  expect(succeed('nm', ['-C', '--dynamic', library]).stdout).not.toMatch(bound);
});
