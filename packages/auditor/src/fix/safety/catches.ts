// A program that catches the exceptions of its own checks would not catch ours, which may now come first.
import type { Project } from '../../project/project.ts';
import { callersOf, outerDefinition, searchOfCallers } from './callers.ts';
import { type Spot, filesNaming, placeOf } from './names.ts';

const CATCHES_OURS = /\.\.\.|\b(?:exception|runtime_error)\b/;

/** A standard exception is one for CUDA only if it stands for a lack of memory, or the repository throws it. */
function mayBeForCuda(project: Project, caught: string): boolean {
  const name = /\bstd::(?!bad_alloc)(\w+)/.exec(caught)?.[1];
  const throws = new RegExp(`\\bthrow\\s+(?:std::)?${name}\\b`);
  return !name || filesNaming(project, name).some((file) => throws.test(project.source(file).code.text));
}

/** Whether a token is in a try block that may be for the program's own checks, and would miss ours. */
function isInNarrowTry({ unit, index }: Spot): boolean {
  const { tokens, from } = unit.body.outermost;
  for (let brace = tokens.enclosing(index); brace >= from; brace = tokens.enclosing(brace)) {
    if (tokens.at(brace - 1) !== 'try') continue;
    const caught: string[] = [];
    for (let at = tokens.skip(brace); tokens.at(at) === 'catch'; at = tokens.skip(tokens.skip(at + 1)))
      caught.push(tokens.spell(tokens.inside(at + 1)));
    return !caught.some((each) => CATCHES_OURS.test(each)) && caught.some((each) => mayBeForCuda(unit.project, each));
  }
  return false;
}

const searchCallers = searchOfCallers((project, definition) => {
  const { calls } = callersOf(project, definition);
  const found = calls.find(isInNarrowTry);
  return { found: found && placeOf(found), next: calls.map(({ unit }) => outerDefinition(unit)) };
});

export function whyNotCaught(site: Spot): string | undefined {
  const { unit } = site;
  const place = isInNarrowTry(site) ? placeOf(site) : searchCallers(unit.project, outerDefinition(unit)).next().value;
  return place && `the try block around ${place} catches only other exceptions. Use --macro with a check of your own`;
}
