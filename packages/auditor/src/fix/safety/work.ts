// Tells code that allocates or starts work on the GPU, which clean-up code does not do.
import { opensChevrons } from '@cuguard/cuda-source';
import { meaningsAt } from '../../analysis/meanings.ts';
import { oncePer, remember } from '../../maps.ts';
import type { Project, Unit } from '../../project/project.ts';
import { CHEVRONS, type Definition } from '../../project/summary.ts';
import { kindOf } from './call-kinds.ts';
import { namesLeadingTo } from './names.ts';

const DEEPEST_CALL = 30;

export const isWork = (name: string): boolean => name === CHEVRONS || /^(?:create|compute)$/.test(kindOf(name) ?? '');

const memoryOf = oncePer(
  (project: Project) => project,
  (project) => ({ leads: namesLeadingTo(project, isWork), answers: new Map<Definition, boolean>() }),
);

function calleeDoesWork(project: Project, callee: Definition, depth: number): boolean {
  const { answers } = memoryOf(project);
  return remember(answers, callee, () => {
    answers.set(callee, false); // for one that comes back to itself
    return project.unitsOf(callee).some((unit) => findsWork(unit, depth + 1));
  });
}

function findsWork(unit: Unit, depth: number): boolean {
  const { project, body } = unit;
  const { tokens, from } = body;
  const words = tokens.slice(body);
  if (words.some((word, at) => (word === '<' ? opensChevrons(tokens, from + at) : isWork(word)))) return true;
  return (
    depth < DEEPEST_CALL &&
    words.some((word, at) => {
      if (!memoryOf(project).leads.has(word) || tokens.argumentsOf(from + at) < 0) return false;
      const { definitions, isCertain } = meaningsAt(unit, from + at);
      return isCertain && definitions.some((callee) => calleeDoesWork(project, callee, depth));
    })
  );
}

/** Itself, or through what it is sure to call. */
export const doesWork = oncePer(
  ({ body }: Unit) => body,
  (unit) => findsWork(unit, 0),
);
