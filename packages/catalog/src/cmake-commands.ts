// As much of CMake's language as it takes to find a command.

export interface CMakeCommand {
  /** In lower case. */
  name: string;
  /** What is between its brackets, with spaces for the comments. */
  body: string;
  start: number;
  bodyStart: number;
  end: number;
  /** How many blocks, such as if() and function(), are open after it. */
  depth: number;
}

const COMMENT = String.raw`#\[(?<outer>=*)\[[^]*?\]\k<outer>\]|#.*`;
const LITERAL = String.raw`(?<=[\s(])\[(?<inner>=*)\[[^]*?\]\k<inner>\]|"[^"\\]*(?:\\[^][^"\\]*)*"|\\[^]`;
const TOKEN = new RegExp(String.raw`${COMMENT}|${LITERAL}|\w+|[()"]`, 'g');
const BLOCK = /^(end)?(?:if|foreach|while|function|macro|block)$/;

/** Undefined if a quote, a bracket or a block is not closed. */
export function readCommands(text: string): CMakeCommand[] | undefined {
  const code = text.replace(TOKEN, (token) => (token.startsWith('#') ? token.replace(/[^\n]/g, ' ') : token));
  const commands: CMakeCommand[] = [];
  let [name, start, bodyStart, brackets, depth] = ['', 0, 0, 0, 0];
  for (const { 0: token, index } of code.matchAll(TOKEN)) {
    if (token === '"') return undefined;
    if (token === '(') {
      if (brackets++ === 0) bodyStart = index + 1;
    } else if (brackets === 0) {
      if (token === ')') return undefined;
      [name, start] = [token.toLowerCase(), index];
    } else if (token === ')' && --brackets === 0) {
      const block = BLOCK.exec(name);
      if (block) depth += block[1] ? -1 : 1;
      commands.push({ name, body: code.slice(bodyStart, index), start, bodyStart, end: index + 1, depth });
    }
  }
  return brackets === 0 && depth === 0 ? commands : undefined;
}
