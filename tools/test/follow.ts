// Follows a page of the manual as its reader would, in an empty folder, one block of code after another.
//
//   ```sh     is run by bash. The current folder and exported variables carry over to the next block.
//   ```text   must be among the lines that the last commands printed. "..." stands for whatever varies.
//   ```diff   edits the file that its first line names. A line of "@@" separates two edits.
//   Any other block is saved, if its first line is a comment that names a file.
//
// A page is followed with no GPU, and again on a GPU. Tags after the language, as in "```sh gpu fails", change that:
//
//   gpu         is only for a GPU, and has it alone. No other block can see the GPU.
//   gpu-build   is only for a GPU, but does not use it.
//   cpu         is only for a reader with no GPU.
//   fails       ends with a command that must fail.
//   both        is for both readers after all: "gpu both" uses a GPU if the reader has one. Without this tag, output
//               is only for the readers of the block before it.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { CUGUARD, codeBlocks, runLater, runOnGpu, scratch } from '@cuguard/tools/testing';
import { expect } from 'vitest';

const cache = scratch(); // shared, so that `cuguard cc` builds its checks only once

const READER_OF_TAG = { gpu: 'gpu', 'gpu-build': 'gpu', cpu: 'cpu', fails: undefined, both: undefined };

/** The blocks for a reader who has a 'gpu', or only a 'cpu'. */
export function stepsFor(reader, markdown) {
  let onlyFor;
  return codeBlocks(markdown).flatMap(({ tags, ...block }) => {
    expect(Object.keys(READER_OF_TAG), 'a block has an unknown tag').toEqual(expect.arrayContaining(tags));
    if (tags.includes('both')) onlyFor = undefined;
    else if (block.language !== 'text') onlyFor = tags.map((tag) => READER_OF_TAG[tag]).find(Boolean);
    if (onlyFor && onlyFor !== reader) return [];
    return { ...block, usesGpu: reader === 'gpu' && tags.includes('gpu'), mustFail: tags.includes('fails') };
  });
}

function patternOf(shown) {
  const literal = (text) => text.replace(/[^\w\s]/g, '\\$&');
  const lines = shown.trimEnd().split('\n');
  const patterns = lines.map((line) =>
    line.trim() === '...' ? '(?:.*\\n)*?' : `${line.split('...').map(literal).join('.*')}\\n`,
  );
  return new RegExp(`^${patterns.join('')}`, 'm');
}

function applyDiff(file, diff) {
  let text = readFileSync(file, 'utf8');
  for (const edit of diff.slice(diff.indexOf('\n') + 1).split(/^@@.*\n/m)) {
    const before = edit.replace(/^\+.*\n/gm, '').replace(/^[- ]/gm, '');
    const after = edit.replace(/^-.*\n/gm, '').replace(/^[+ ]/gm, '');
    const parts = text.split(before);
    expect(parts.length - 1, `how often ${file} has:\n${before}`).toBe(1);
    text = parts.join(after);
  }
  writeFileSync(file, text);
}

/** Runs a block of commands. The folder `shell` keeps what carries over from one block to the next. */
async function runCommands({ code, usesGpu, mustFail }, shell, cwd) {
  const commands = code.trimEnd().split(/(?<!\\)\n/);
  if (mustFail) commands.push(`if {\n${commands.pop()}\n}; then echo 'It did not fail.'; exit 1; fi`);
  const script = [
    'exec 2>&1; set -e',
    `. '${shell}/exports'`,
    usesGpu ? '' : 'export CUDA_VISIBLE_DEVICES=',
    ...commands,
    `export -n CUDA_VISIBLE_DEVICES; export -p > '${shell}/exports'; printf %s "$PWD" > '${shell}/cwd'`,
  ];
  const args = ['-c', script.join('\n')];
  const env = {
    ...process.env,
    FORCE_COLOR: undefined,
    XDG_CACHE_HOME: cache,
    PATH: `${shell}:${process.env.PATH}`,
  };
  const { exit, output } = await (usesGpu
    ? runOnGpu('exclusive', ['bash', ...args], { cwd, env })
    : runLater('bash', args, { cwd, env }));
  expect(exit, `${code}\n${output}`).toBe(0);
  return output;
}

export async function follow(steps) {
  const cuguard = `#!/bin/sh\nexec '${process.execPath}' '${CUGUARD}' "$@"\n`;
  const shell = scratch({ cuguard, exports: '', cwd: scratch() });
  let output = '';
  for (const step of steps) {
    const cwd = readFileSync(path.join(shell, 'cwd'), 'utf8');
    const { language, code, file } = step;
    if (language === 'sh') {
      output = await runCommands(step, shell, cwd);
    } else if (language === 'text') {
      expect(patternOf(code).test(`${output}\n`), `The page shows:\n${code}\nThe output is:\n${output}`).toBe(true);
    } else if (language === 'diff') {
      applyDiff(path.join(cwd, file), code);
    } else if (file) {
      mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
      writeFileSync(path.join(cwd, file), code);
    }
  }
}
