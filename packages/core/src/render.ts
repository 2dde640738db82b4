import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type Handlebars from 'handlebars';
import type { OutputFile } from './file-plan.ts';
import { listFiles } from './list-files.ts';

/** A C++ string literal with these contents. Octal escapes end after three digits, which hexadecimal ones do not. */
function cppString(text: string): string {
  const escaped = text.replace(/[^ -~]|["\\?]/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
  );
  return `"${escaped}"`;
}

const compiled = new Map<string, Handlebars.TemplateDelegate>();

function render(template: string, data: object): string {
  // Loaded here, so that commands which render nothing do not wait for it.
  const handlebars = createRequire(import.meta.url)('handlebars') as typeof Handlebars;
  const run = compiled.get(template) ?? handlebars.compile(template, { strict: true, noEscape: true });
  compiled.set(template, run);
  return run(data, { helpers: { cppString } });
}

/**
 * The files of a template folder. Those named *.hbs are rendered and lose that ending; the rest are copied. `adapt`
 * changes each text before any data is in it.
 */
export function renderFolder(folder: string, data: object = {}, adapt = (text: string) => text): OutputFile[] {
  return listFiles(folder).map((file) => {
    const text = adapt(readFileSync(path.join(folder, file), 'utf8'));
    return file.endsWith('.hbs')
      ? { path: file.slice(0, -'.hbs'.length), content: render(text, data) }
      : { path: file, content: text };
  });
}
