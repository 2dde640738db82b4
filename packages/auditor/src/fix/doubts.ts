// The reasons to leave a site alone, whichever macro would wrap it. Each completes "not fixed: ...".
import { type Body, lastUpTo, looksLikeMacro } from '@cuguard/cuda-source';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';
import { CHEVRONS } from '../project/summary.ts';
import { hasNonBlockingNccl, kindOf } from './safety/call-kinds.ts';
import { whyMustNotFail } from './safety/contexts.ts';
import { whyFollowsFailure } from './safety/earlier-failures.ts';
import { whyMayRunWithoutGpu } from './safety/gpu-use.ts';
import { whyHandledLater } from './safety/later-tests.ts';
import { renamesForPort } from './other-builds.ts';
import { whyOutputIsTested } from './safety/outputs.ts';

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

const doubtAboutBody = oncePer(
  ({ body }: Unit) => body,
  (unit): string | undefined => {
    const { body } = unit;
    const { lineage, outermost } = body;
    if (outermost.kind === 'macro') return 'it is in a #define, which may be used where a check cannot be';
    if (body.kind === 'block') return "it is in a macro's argument";
    return lineage.some((each) => isDeviceCode(unit, each)) ? 'it is in device code' : undefined;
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
  const macros = project
    .resolve(call.name, source.path)
    .filter((each) => each.kind === 'macro' && !renamesForPort(each));
  if (macros.length > (call.name === call.target ? 0 : 1))
    return `${call.name} is a macro that may stand for something else`;
  if (call.library === 'nccl' && hasNonBlockingNccl(project))
    return 'its communicator may be one that does not block, whose calls answer ncclInProgress';
  return kindOf(call.target) ? undefined : `${call.name} can fail in normal use, so the program may expect that`;
}

function doubtAboutLaunch({ hasArguments, kernel }: LaunchSite): string | undefined {
  return hasArguments && kernel.to > kernel.from ? undefined : 'a macro supplies part of it';
}

/** Whether the site is written so that a check can be put around it. */
export function doubtAboutForm(unit: Unit, site: Call | LaunchSite): string | undefined {
  return (
    doubtAboutBody(unit) ??
    doubtAboutStatement(unit, site) ??
    ('chevrons' in site ? doubtAboutLaunch(site) : doubtAboutCall(unit, site))
  );
}

/** A program that discards a status can still ignore the failure on purpose, or see it in an output or a later test. */
export function whyMayBeHandled(unit: Unit, site: Call | LaunchSite): string | undefined {
  const spot = { unit, index: site.from };
  if ('chevrons' in site)
    return whyMustNotFail(spot, CHEVRONS) ?? whyHandledLater(unit, site) ?? whyFollowsFailure(unit, site);
  return (
    whyMustNotFail(spot, site.target) ??
    whyOutputIsTested(unit, site) ??
    whyHandledLater(unit, site) ??
    whyFollowsFailure(unit, site) ??
    whyMayRunWithoutGpu(unit, site)
  );
}
