// The manual's pages, and the blocks of code in them.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { listFiles, packageRoot } from '@cuguard/core';

/** Every page below docs/, by its path from the repository's root. */
export const docsPages = listFiles(path.join(packageRoot, 'docs'))
  .filter((file) => file.endsWith('.md'))
  .map((file) => `docs/${file}`);

/** Whether a test runs the page's commands. */
export const isGuide = (page) => page === 'docs/tutorial.md' || page.startsWith('docs/guides/');

export const readPage = (page) => readFileSync(path.join(packageRoot, page), 'utf8');

/** The part of a page under the second-level heading that starts with this title. */
export const sectionOf = (page, title) =>
  readPage(page)
    .split(/^## /m)
    .find((each) => each.startsWith(title));

/** A block's `tags` are the words after its language. Its `file` is named by a comment on its first line. */
export function codeBlocks(markdown) {
  return [...markdown.matchAll(/^```(.*)\n([^]*?)^```/gm)].map(([, info, code]) => {
    const [language, ...tags] = info.split(' ');
    return { language, tags, code, file: /^(?:\/\/|#) (\S+\.\w+|Makefile)\n/.exec(code)?.[1] };
  });
}
