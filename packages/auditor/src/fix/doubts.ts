// The reasons to leave a site alone, whichever macro would wrap it. Each completes "not fixed: ...".
import { type Body, lastUpTo, looksLikeMacro } from '@cuguard/cuda-source';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import { whyHandled } from './handling.ts';
import { whyMustNotThrow } from './no-throw.ts';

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

const doubtAboutBody = oncePer(
  ({ body }: Unit) => body,
  (unit): string | undefined => {
    const { source, body } = unit;
    const { lineage, outermost } = body;
    if (outermost.kind === 'macro') return 'it is in a #define, which may be used where a check cannot be';
    if (body.kind === 'block') return "it is in a macro's argument";
    if (lineage.some((each) => isDeviceCode(unit, each))) return 'it is in device code';
    if (exitHandlersIn(source).has(outermost.name)) return 'it runs at exit, when CUDA may have shut down';
    return whyMustNotThrow(unit);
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
  const hasDirective = (directives[lastUpTo(directives, to, (each) => each.from)]?.from ?? -1) > from;
  return hasDirective ? 'it has a directive inside it' : undefined;
}

function doubtAboutCall({ project, source }: Unit, call: Call): string | undefined {
  const macros = project.resolve(call.name, source.path).filter(({ kind }) => kind === 'macro');
  if (macros.length > (call.name === call.target ? 0 : 1))
    return `${call.name} is a macro that may stand for something else`;
  return ROUTINE_FAILURES.find(([names]) => names.test(call.target))?.[1];
}

function doubtAboutLaunch({ hasArguments, kernel }: LaunchSite): string | undefined {
  return hasArguments && kernel.to > kernel.from ? undefined : 'a macro supplies part of it';
}

export function doubtAbout(unit: Unit, site: Call | LaunchSite): string | undefined {
  return (
    doubtAboutBody(unit) ??
    doubtAboutStatement(unit, site) ??
    whyHandled(unit.body, site) ??
    ('chevrons' in site ? doubtAboutLaunch(site) : doubtAboutCall(unit, site))
  );
}
