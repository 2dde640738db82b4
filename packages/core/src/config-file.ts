import {
  type Node,
  type ParseError,
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { describeFile } from './describe-file.ts';
import { InputError } from './errors.ts';
import { readUtf8 } from './read-text.ts';
import { CONFIG_VERSION, type Settings, checkSettings } from './settings.ts';

export const CONFIG_FILE = 'cuguard.json';

const MOST_BRACKETS = 1000; // the parser recurses into each

function parse(file: string, text: string, at: (offset: number) => string): Node | undefined {
  if ((text.match(/[[{]/g)?.length ?? 0) > MOST_BRACKETS)
    throw new InputError(`${file} has more than ${MOST_BRACKETS} opening brackets`);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const words = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new InputError(`${at(first.offset)} this is not JSON: ${words}`);
  }
  const seen = new Set<unknown>();
  for (const property of tree?.type === 'object' ? (tree.children ?? []) : []) {
    const key: unknown = property.children?.[0]?.value;
    if (seen.has(key)) throw new InputError(`${at(property.offset)} ${JSON.stringify(key)} is given twice`);
    seen.add(key);
  }
  return tree;
}

/** The settings in a cuguard.json, which may have comments. Its paths are relative to its folder. */
export function readConfigFile(file: string, libraries: readonly string[]): Settings {
  const text = readUtf8(file, 1);
  const at = (offset: number) => `${describeFile(file)}:${text.slice(0, offset).split(/\r\n?|\n/).length}:`;
  const tree = parse(describeFile(file), text, at);
  if (!tree) return {};

  const version = findNodeAtLocation(tree, ['version']);
  if (version?.type === 'number' && version.value > CONFIG_VERSION) {
    throw new InputError(
      `${at(version.offset)} "version" is ${String(version.value)}, so this file needs a newer cuguard`,
    );
  }
  return checkSettings(getNodeValue(tree), libraries, (keys) => {
    const where = at(findNodeAtLocation(tree, keys)?.offset ?? 0);
    return `${where} ${keys.length === 0 ? 'the whole file' : JSON.stringify(keys[0])}`;
  });
}
