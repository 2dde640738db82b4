import { docsPages, isGuide, readPage, sectionOf, skipWithoutGpu } from '@cuguard/tools/testing';
import { describe, expect, test } from 'vitest';
import { follow, stepsFor } from './follow.ts';

describe.for(docsPages.filter(isGuide))('%s', (page) => {
  const [onCpu, onGpu] = ['cpu', 'gpu'].map((reader) => stepsFor(reader, readPage(page)));

  if (onCpu.some(({ language }) => language === 'sh')) test('works with no GPU', () => follow(onCpu));

  if (onGpu.some(({ usesGpu }) => usesGpu)) {
    test('works on a GPU', async (context) => {
      skipWithoutGpu(context);
      await follow(onGpu);
    });
  }
});

test("the README's commands for an existing repository work", () =>
  follow(stepsFor('cpu', sectionOf('README.md', 'An existing repository'))));

describe('following a page', () => {
  const pageOf = (...blocks) => blocks.map((block) => `\`\`\`${block}\n\`\`\`\n`).join('\n');
  const HEALTHY = pageOf(
    'sh\nmkdir work && cd work\nexport WORD=pears',
    'python\n# src/list.py\napples\nplums',
    'diff\n# src/list.py\n-apples\n+figs\n plums',
    'sh fails\ncat src/list.py; echo "$$ $WORD in $(basename "$PWD")"\nfalse',
    'sh gpu\nexit 1',
    'text\nonly on a GPU',
    'text both\nfigs\n...\n... pears in work',
  );

  test('passes if it is right', () => follow(stepsFor('cpu', HEALTHY)));

  test.for([
    ['a command fails', 'mkdir work', 'false\nmkdir work', /false/],
    ['a command fails before the one that should', 'cat src', 'cat lib', /No such file/],
    ['a command should fail, and does not', '\nfalse', '\ntrue', /It did not fail/],
    ['the output differs', 'both\nfigs', 'both\nfig', /The page shows/],
    ['an edit does not apply', '-apples', '-limes', /how often/],
    ['a tag is misspelt', 'sh gpu', 'sh gpus', /unknown tag/],
  ])('fails if %s', async ([, right, wrong, message]) => {
    const page = HEALTHY.replace(right, wrong);
    await expect(async () => follow(stepsFor('cpu', page))).rejects.toThrow(message);
  });
});
