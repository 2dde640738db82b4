// The classes and type aliases that a file declares, and the type that a function returns.
import { type Body, type CodeFile, isName } from '@cuguard/cuda-source';

const LONGEST_CLASS_HEAD = 100;

export interface Class {
  name: string;
  /** Every name in its list of bases. */
  bases: string[];
}

/** `keyword` is the position of "class" or "struct". Undefined unless a definition starts there. */
function classAt(words: readonly string[], keyword: number): Class | undefined {
  const head = words.slice(keyword + 1, keyword + LONGEST_CLASS_HEAD);
  const end = head.findIndex((word) => /^[{;=]$/.test(word));
  if (head[end] !== '{' || head[end - 1] === ')') return undefined;
  const colon = head.slice(0, end).includes(':') ? head.indexOf(':') : end;
  const angle = head.slice(0, colon).includes('<') ? head.indexOf('<') : colon;
  const title = head.slice(0, angle);
  const name = title.findLast((word) => isName(word) && word !== 'final');
  const isTemplateParameter = title.includes('>') || title.includes(',');
  return name && !isTemplateParameter ? { name, bases: head.slice(colon, end).filter(isName) } : undefined;
}

export function classesIn({ code: { words } }: CodeFile): Class[] {
  const classes: Class[] = [];
  words.forEach((word, index) => {
    const found = word === 'class' || word === 'struct' ? classAt(words, index) : undefined;
    if (found) classes.push(found);
  });
  return classes;
}

/** Each pair is a new name and the single word that it stands for, by "typedef", "using" or "#define". */
export function aliasesIn({ code: { words }, directives }: CodeFile): [string, string][] {
  const aliases: [string, string][] = [];
  words.forEach((word, index) => {
    if (word !== 'typedef' && word !== 'using') return;
    const [first = '', second = '', third = '', fourth] = words.slice(index + 1, index + 5);
    if (word === 'typedef' && third === ';') aliases.push([second, first]);
    if (word === 'using' && second === '=' && fourth === ';') aliases.push([first, third]);
  });
  for (const { name, words: macro } of directives)
    if (name === 'define' && macro.length === 2) aliases.push(macro as [string, string]);
  return aliases;
}

/** The words that may name what a function or lambda returns by value. None for a pointer, a reference or a template. */
export function returnTypeOf({ tokens, head, nameAt, kind }: Body): string[] {
  const arrow = tokens.outermost(head).find((index) => tokens.at(index) === '->');
  if (arrow !== undefined) return head.to === arrow + 2 ? [tokens.at(arrow + 1)] : [];
  if (kind !== 'function') return kind === 'lambda' ? ['auto'] : [];
  let { from } = head;
  while (tokens.match(from, 'template', '<') && tokens.anglePartner(from + 1) > from)
    from = tokens.anglePartner(from + 1) + 1;
  const words = tokens.outermost({ from, to: nameAt }).map((index) => tokens.at(index));
  const qualifier = words.findIndex((word, index) => word === '<' || (word === '::' && index > 0));
  const type = qualifier < 0 ? words : words.slice(0, qualifier - 1);
  return type.some((word) => word === '*' || word === '&') ? [] : type;
}
