import { statSync } from 'node:fs';
import path from 'node:path';
import { onlyPrograms, scratch, succeed } from '@cuguard/tools/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { symbolise } from '../src/host/symbols.ts';

afterEach(() => vi.unstubAllEnvs());

// Each unit's first function is in a header, and two units have one name.
const FILES = {
  'one.h': '\n\nint one() { return 1; }\ntemplate <int n> __attribute__((noipa)) int shared() { return n; }',
  'main.cpp': '#include "one.h"\nint main() { return one() - shared<1>(); }',
  'other/two.h': '\n\n\n\nint two() { return 2; }',
  'other/main.cpp': '#include "two.h"\n\nint three() { return 3; }',
};
const PLACES = {
  _Z3onev: ['one.h', 3],
  _Z6sharedILi1EEiv: ['one.h', 4],
  main: ['main.cpp', 2],
  _Z3twov: ['other/two.h', 5],
  _Z5threev: ['other/main.cpp', 3],
};

test.for(['-O0', '-O2', '-ffunction-sections', '-gdwarf-4'])(
  "GNU's addr2line gives each function's file: %s",
  (flag) => {
    const cwd = scratch(FILES);
    succeed('g++', ['-g', '-fno-inline', flag, 'main.cpp', 'other/main.cpp'], { cwd });
    const program = path.join(cwd, 'a.out');
    const symbols = succeed('nm', [program]).stdout;
    const offsets = Object.keys(PLACES).map((name) => parseInt(symbols.match(`(\\w+) \\w ${name}\n`)[1], 16));
    vi.stubEnv('PATH', onlyPrograms('addr2line').PATH);
    const answers = symbolise(program, Math.floor(statSync(program).mtimeMs / 1000), offsets);
    expect(offsets.map((offset) => answers.get(offset))).toMatchObject(
      Object.values(PLACES).map(([file, line]) => [{ file: path.join(cwd, file), line }]),
    );
  },
);
