// The library builds and loads, and keeps a process's last fault however that ends.
import { readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { cuguard, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';
import { compileLibrary, compileStarter } from '../src/build.ts';
import { FAULTY, HEALTHY, NAMED, SILENT, STRICT, build, machine } from './stand-in.ts';

const program = build('program', 'a "program"');

test.for([compileLibrary, compileStarter])('$name gives no warning', (compile) => {
  expect(() => compile(path.join(scratch(), 'built'), STRICT)).not.toThrow();
});

const EXECS = ['execl', 'execle', 'execlp', 'execv', 'execve', 'execvp', 'execvpe', 'fexecve'];

test.for([...EXECS, 'return', '_exit', 'quick_exit', 'exit-handler', 'linked-reset', 'loaded-reset'])(
  'a last fault is reported when the program ends by %s',
  (ending) => {
    expect(cuguard(['run', '--', program, ending], FAULTY)).toMatchObject({ exit: 134, stdout: '', stderr: NAMED });
    expect(cuguard(['run', '--', program, ending], HEALTHY)).toMatchObject(SILENT);
  },
);

test('a signal handler that ends the program while a lock is held does not hang it', () => {
  const result = cuguard(['run', '--timeout', '20', program, 'locked'], HEALTHY);
  expect(result).toMatchObject({ exit: 15, stderr: expect.stringContaining('ended in a signal handler') });
});

test('a program that asks whether there is a driver finds no hook in its place', () => {
  const code = '#include <dlfcn.h>\nint main(void) { return dlsym(0, "cuLaunchKernel") != 0; }';
  const cwd = scratch({ 'probe.c': code });
  succeed('gcc', ['probe.c', '-ldl', '-o', 'probe'], { cwd });
  expect(cuguard(['run', './probe'], { ...HEALTHY, cwd })).toMatchObject(SILENT);
});

test('a program with AddressSanitizer still starts', () => {
  const sanitized = build('program', 'sanitized', '-fsanitize=address');
  expect(cuguard(['run', sanitized], FAULTY)).toMatchObject({ exit: 134, stderr: NAMED });
  expect(cuguard(['run', sanitized], machine({ HEALTHY: '1', ASAN_OPTIONS: 'detect_leaks=0' }))).toMatchObject(SILENT);
});

test('a cache folder that cannot be made is done without', () => {
  expect(cuguard(['run', program], machine({ XDG_CACHE_HOME: '/proc/none' })).stderr).toEqual(NAMED);
});

test('a cache with a space in its path works, and a damaged library in it is built again', () => {
  const XDG_CACHE_HOME = path.join(scratch(), 'my: cache');
  const options = machine({ XDG_CACHE_HOME });
  expect(cuguard(['run', program], options).stderr).toEqual(NAMED);
  const folder = path.join(XDG_CACHE_HOME, 'cuguard/preload');
  const [library] = readdirSync(folder);
  writeFileSync(path.join(folder, library), 'damaged');
  expect(cuguard(['run', program], options).stderr).toEqual(NAMED);
  expect(cuguard(['run', program], machine({ XDG_CACHE_HOME, PATH: '', CC: '' })).stderr).toEqual(NAMED);
});
