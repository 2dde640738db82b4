// Has g++ list the functions in a unit, so that the count owes nothing to our own reader. It names every overload
// when it rejects a call, so each word that could be a function is called with an argument that none can take.
import path from 'node:path';
import { run } from '@cuguard/tools/testing';

/** `unit` is preprocessed C++. Gives the global functions, and those in cuguard::checked. */
export function countOverloads(unit) {
  const words = [...new Set(unit.match(/\b_*p?(cu|nv|nccl)\w+(?=\s*\()/gi))];
  const probe = (side, scope) =>
    words.map(
      (word) =>
        `namespace ${side} { using ${scope}::${word}; void ${word}(junk*); void call_${word}() { ${side}::${word}(junk{}); } }`,
    );
  const input = [
    unit,
    '# 1 "probe"',
    'struct junk {};',
    ...probe('theirs', ''),
    ...probe('ours', '::cuguard::checked'),
  ].join('\n');
  const flags = ['-std=c++17', '-fsyntax-only', '-w', '-fno-diagnostics-show-caret', '-xc++-cpp-output', '-'];
  const { stderr } = run('g++', flags, { input, env: { LC_ALL: 'C' }, maxBuffer: 1e9 });

  const candidates = [
    ...stderr.matchAll(/^(.*?):\d+:\d+: note: candidate(?: \d+)?: '(?:template<.*?> )?(\w+) ([\w:]*?)(\w+)\(/gm),
  ].map(([, file, returns, scope, name]) => ({ file: path.basename(file), returns, scope, name }));
  return {
    theirs: candidates.filter(({ scope }) => scope === ''),
    ours: candidates.filter(({ scope }) => scope.includes('checked::')),
  };
}
