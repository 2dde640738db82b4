import path from 'node:path';
import { listFiles } from '@cuguard/core';
import { contentsOf, cuguard, needProgram, scratch, succeed } from '@cuguard/tools/testing';
import { expect, test } from 'vitest';

test("clang-format leaves the generated headers alone, and formats the user's own in the same folder", (context) => {
  needProgram(context, 'clang-format-19');
  const cwd = scratch({ '.clang-format': 'BasedOnStyle: LLVM\n', 'include/acme/mine.hpp': 'int   mine ;\n' });
  expect(cuguard(['generate', '--prefix', 'acme', '--libraries', 'runtime'], { cwd }).exit).toBe(0);
  const before = contentsOf(cwd);
  const headers = listFiles(cwd).filter((file) => /^\.(h|hpp|cuh|inc)$/.test(path.extname(file)));
  succeed('clang-format-19', ['-i', ...headers], { cwd });
  expect(contentsOf(cwd)).toEqual({ ...before, 'include/acme/mine.hpp': 'int mine;\n' });
});
