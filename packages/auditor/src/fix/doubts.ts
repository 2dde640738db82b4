// The reasons to leave a site alone, whichever macro would wrap it. Each completes "not fixed: ...".
import { type Body, guardsOf, lastUpTo, looksLikeMacro } from '@cuguard/cuda-source';
import { stepAfter } from '../analysis/after-call.ts';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { oncePer } from '../maps.ts';
import { mustNotThrow } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import type { Source } from '../project/source.ts';

const FARTHEST_CALLER = 3;
const ROUTINE_FAILURES: [RegExp, string][] = [
  [/(?:Stream|Event)Query$/, 'it also answers "not ready", which is no failure'],
  [/(?:En|Dis)ablePeerAccess$/, 'it also fails if peer access is already as asked'],
  [/^cudaGetDeviceCount$|^cuInit$|^nvmlInit/, 'the program may be meant to go on without a GPU'],
  [/PointerGetAttribute|^nvmlDeviceGet|EventSetWait$/, 'its failure may be an answer that the program expects'],
];

function isDeviceCode({ project, source }: Unit, body: Body): boolean {
  const isQualifier = (word: string) => word === '__device__' || word === '__global__';
  const standsForOne = (word: string, depth: number): boolean => {
    const macros = depth < 3 ? project.resolve(word, source.path).filter(({ kind }) => kind === 'macro') : [];
    if (macros.length === 0)
      return isQualifier(word) || (looksLikeMacro(word) && /DEVICE|KERNEL|(?:^|_)HD(?:_|$)/.test(word));
    return macros.some(({ mentions }) => mentions.some((each) => standsForOne(each, depth + 1)));
  };
  const to = body.kind === 'function' && body.name ? body.nameAt : body.head.to;
  return body.tokens.slice({ from: body.head.from, to }).some((word) => standsForOne(word, 0));
}

const exitHandlersIn = oncePer(
  (source: Source) => source,
  ({ code: { code } }) => new Set(code.words.filter((_, index) => code.words[index - 2] === 'atexit')),
);

/** A function that must not throw, and calls this one. */
function guardedCaller(unit: Unit): string | undefined {
  const definition = unit.project.definitionOf(unit);
  let callers = definition?.name ? [definition] : [];
  for (let depth = 0; depth < FARTHEST_CALLER; depth++) {
    callers = [...new Set(callers.flatMap((each) => unit.project.callersOf(each)))];
    const found = callers.find((each) => each.mustNotThrow);
    if (found) return found.name || 'a function';
  }
  return undefined;
}

const doubtAboutBody = oncePer(
  ({ body }: Unit) => body,
  (unit): string | undefined => {
    const { source, body } = unit;
    const { lineage, outermost } = body;
    if (outermost.kind === 'macro') return 'it is in a #define, which may be used where a check cannot be';
    if (body.kind === 'block') return "it is in a macro's argument";
    if (lineage.some((each) => isDeviceCode(unit, each))) return 'it is in device code';
    if (lineage.some(mustNotThrow)) return 'it is in a destructor or a noexcept function, which must not throw';
    if (exitHandlersIn(source).has(outermost.name)) return 'it runs at exit, when CUDA may have shut down';
    const caller = guardedCaller({ ...unit, body: outermost });
    return caller && `${caller} must not throw, and calls ${outermost.name}`;
  },
);

function doubtAboutStatement({ source, body: { tokens } }: Unit, site: Call | LaunchSite): string | undefined {
  const { step } = site;
  const { from, to } = tokens.offsets({ from: site.from, to: site.to + 1 });
  const { directives } = source.code;
  if (site.from !== step.from || site.to !== step.to) {
    return tokens.at(site.from - 1) === '='
      ? 'its status is stored, so the code may mean to handle it'
      : 'it is part of a larger expression';
  }
  if (tokens.at(tokens.enclosing(site.from)) === '(') return "it is in a loop's head";
  if (tokens.at(site.to) !== ';') return 'its semicolon comes from a macro';
  if ((directives[lastUpTo(directives, to, (each) => each.from)]?.from ?? -1) > from)
    return 'it has a directive inside it';
  return guardsOf(step).some(({ kind }) => kind === 'catch')
    ? 'it is in a catch block, where a new failure would replace the first'
    : undefined;
}

function doubtAboutCall({ project, source, body: { tokens } }: Unit, call: Call): string | undefined {
  const macros = project.resolve(call.name, source.path).filter(({ kind }) => kind === 'macro');
  if (macros.length > (call.name === call.target ? 0 : 1))
    return `${call.name} is a macro that may stand for something else`;
  const [output] = call.arguments;
  const next = stepAfter(call.step);
  const result = output && tokens.slice(output).findLast((word) => /^\w/.test(word));
  if (/alloc|Create/i.test(call.target) && next?.kind === 'if' && result && tokens.slice(next).includes(result))
    return `the next statement tests ${result}, so the program may be meant to go on after a failure`;
  return ROUTINE_FAILURES.find(([names]) => names.test(call.target))?.[1];
}

function doubtAboutLaunch({ hasArguments, kernel }: LaunchSite): string | undefined {
  return hasArguments && kernel.to > kernel.from ? undefined : 'a macro supplies part of it';
}

export function doubtAbout(unit: Unit, site: Call | LaunchSite): string | undefined {
  return (
    doubtAboutBody(unit) ??
    doubtAboutStatement(unit, site) ??
    ('chevrons' in site ? doubtAboutLaunch(site) : doubtAboutCall(unit, site))
  );
}
