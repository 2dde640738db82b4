// broken-check for a macro that nothing here uses, as in a library's header, if it is plainly meant for a status.
import { evaluationIn } from '../analysis/repeats.ts';
import { fatesGivenTo } from '../analysis/wrappers.ts';
import type { Finding } from '../finding.ts';
import { parameterNames } from '../project/declarations.ts';
import type { Unit } from '../project/project.ts';
import type { Definition } from '../project/summary.ts';

/** The findings about a macro or function, were it given a call. `setsLastError` is whether that call does. */
export function flawsOf(project: Unit['project'], definitions: Definition[], setsLastError: boolean): Finding[] {
  const fates = fatesGivenTo(project, definitions, 0).map((fate) =>
    fate.kind === 'lastError' && !setsLastError ? fate.otherwise : fate,
  );
  return [
    ...fates.flatMap((fate) => (fate.kind === 'broken' ? fate.findings : [])),
    ...definitions.flatMap((definition) => evaluationIn(project, definition, 0).findings),
  ];
}

export function unusedCheck({ project, source, body }: Unit): Finding[] {
  if (body.kind !== 'macro' || project.mentioners(body.name).length > 0) return [];
  const [parameter = '', ...others] = parameterNames(body);
  const spelled = body.tokens.spell(body).replaceAll(`(${parameter})`, ` ${parameter} `);
  const name = parameter.replace(/\W/g, '\\$&');
  const meetsSuccess = new RegExp(
    String.raw`\b${name} ?[!=]=cudaSuccess|cudaSuccess[!=]= ?${name}\b|cudaError(?:_t)? \w+= ?${name}\b`,
  );
  const isForCall =
    /check|safe/i.test(body.name) && /^(?:call|expr|stmt|func|fn|ans)/.test(parameter) && /cu|gpu/i.test(body.name);
  const isForStatus = parameter && others.length === 0 && (isForCall || meetsSuccess.test(spelled));
  return isForStatus && !/^(?:e|err\w*|status|code|res\w*)$/.test(parameter)
    ? flawsOf(project, project.visible(body.name, source.path), true)
    : [];
}
