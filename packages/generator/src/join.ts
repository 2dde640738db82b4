// Joins the runtime's many source files into the few that users get, by following their includes.
import path from 'node:path/posix';
import type { OutputFile } from '@cuguard/core';

/** A line that names another of our files: `#include "x"`, `#include <cuguard/x>`, or CMake's `include` of a sibling. */
const INCLUDE = /^(?:#include "(.+)"|#include <cuguard\/(.+)>|include\("\$\{CMAKE_CURRENT_LIST_DIR\}\/(.+)"\))\n/gm;

/** The comments and includes that a file starts with. */
const HEAD = /^(?:(?:\/\/.*|#include .*|)\n)*/;

function banner(part: string): string {
  const title = ` ${part.replace('include/cuguard/', '')} `;
  return `${part.endsWith('.cmake') ? '#' : '//'} ====${title.padEnd(112, '=')}\n`;
}

/**
 * `sources` has each file's text under its path in packages/runtime. `outputs` names the sources that users get as
 * files, each with its path there.
 *
 * Every other source is a part. It is copied into the first output that includes it, at that place, and later outputs
 * include that output instead. So `outputs` must be ordered with those that others need first, and a part that is needed
 * in several cases must first be included outside any `#if`.
 */
export function joinSources(sources: Map<string, string>, outputs: Map<string, string>): OutputFile[] {
  const homes = new Map(outputs);

  function textOf(file: string): string {
    const text = sources.get(file);
    if (text === undefined) throw new Error(`the runtime has no file ${file}; reinstall cuguard`);
    return text;
  }

  function render(root: string, output: string): string {
    const included = new Set([output]);

    const expand = (file: string, text: string): string =>
      text.replace(INCLUDE, (_, quoted?: string, angled?: string, sibling?: string) => {
        const target = angled ? `include/cuguard/${angled}` : path.join(path.dirname(file), quoted ?? sibling ?? '');
        const home = homes.get(target);
        if (home === undefined) return inline(target);
        if (home === output || (included.has(home) && file !== root)) return '';
        included.add(home);
        return `#include "${path.relative(path.dirname(output), home)}"\n`;
      });

    // What a part includes at its top goes before its banner, so that the part stays in one piece.
    function inline(part: string): string {
      homes.set(part, output);
      const text = textOf(part).replace('#pragma once\n', '');
      const head = HEAD.exec(text)?.[0] ?? '';
      const before = expand(part, head.match(INCLUDE)?.join('') ?? '');
      return `${before}\n${banner(part)}${head.replace(INCLUDE, '')}${expand(part, text.slice(head.length))}\n`;
    }

    return expand(root, textOf(root)).replace(/\n{3,}/g, '\n\n');
  }

  return [...outputs].map(([root, output]) => ({ path: output, content: render(root, output) }));
}
