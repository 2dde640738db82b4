import path from 'node:path';
import { contentsOf, cuguard, onlyPrograms, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

const FILES = {
  'my app/Makefile': 'app: gpu/a.cu\n\tnvcc -std=c++11 $< -lcublas\n',
  'my app/gpu/a.cu': '#include <cublas_v2.h>\n',
};

test('--dry-run lists the files and shows the edit, and a run with no toolkit makes it', () => {
  const cwd = scratch(FILES);
  const dry = cuguard(['init', 'my app', '--dry-run'], { cwd });
  expect(dry).toMatchObject({ exit: 0, stderr: '' });
  expect(contentsOf(cwd)).toEqual(FILES);
  expect(dry.stdout).toContain('Build: Make. Libraries in use: runtime, cublas.\n');
  expect(dry.stdout).toContain('\n+CUGUARD_INCLUDE := ');

  const { stdout } = cuguard(['init', 'my app'], { cwd, env: onlyPrograms() });
  const listed = dry.stdout.match(/(?<=^(?:create|edit) +)\S.*/gm);
  expect(Object.keys(contentsOf(cwd))).toEqual([...listed, 'my app/gpu/a.cu'].sort());
  const [, line] = /my app\/Makefile:(\d+): change -std=c\+\+11 to -std=c\+\+17\.\n/.exec(stdout);
  expect(contentsOf(cwd)['my app/Makefile'].split('\n')[line - 1]).toContain('-std=c++11');
  expect(stdout).toMatch(/\n {2}cd 'my app'\n {2}cuguard audit\n$/);
});

test('--no-edit prints a patch in place of the edit', () => {
  const cwd = path.join(scratch(FILES), 'my app');
  const { stdout } = cuguard(['init', '--no-edit', '--out', 'gen', '--prefix', 'acme'], { cwd });
  expect(contentsOf(cwd)).toMatchObject({ Makefile: FILES['my app/Makefile'], 'gen/acme/check.h': expect.any(String) });
  succeed('git', ['apply'], { cwd, input: stdout });
  expect(contentsOf(cwd).Makefile).toContain(')))gen');
});

test.for([
  [['gone'], 'gone does not exist'],
  [[], '`cuguard init .` to give this folder settings of its own'],
])('init %j inside a project is refused', ([args, message]) => {
  const files = { 'cuguard.json': '{}', 'src/a.cu': '' };
  const root = scratch(files);
  const result = cuguard(['init', ...args], { cwd: path.join(root, 'src') });
  expect(result).toMatchObject({ exit: 2, stdout: '', stderr: expect.stringContaining(message) });
  expect(contentsOf(root)).toEqual(files);
});

test("add lists the repository's own templates in its help, and takes one without a test", () => {
  const cwd = scratch({
    'cuguard.json': '{"kernelTemplateDirs": ["ours"]}',
    'ours/blur/NAME.cuh': '// Blurs.\nvoid NAME();',
  });
  expect(cuguard(['add', '--help'], { cwd }).stdout).toMatch(/\n {2}blur +Blurs\. \(ours\/blur\)\n/);
  expect(cuguard(['add', 'blur', 'soft'], { cwd }).stdout).toBe(
    'create   src/soft.cuh\n\nAdded blur as soft. Its template has no test.\n',
  );
});
