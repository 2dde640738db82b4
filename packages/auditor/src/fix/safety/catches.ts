// A program that catches the exceptions of its own checks would not catch ours, which may now come first.
import { callersOf, outerDefinition, searchOfCallers } from './callers.ts';
import { type Spot, placeOf } from './names.ts';

const CATCHES_OURS = /\.\.\.|\b(?:exception|runtime_error)\b/;
const CANNOT_BE_FOR_CUDA = /\bstd::(?!bad_alloc)/;

/** Whether a token is in a try block that may be for the program's own checks, and would miss ours. */
function isInNarrowTry({ unit, index }: Spot): boolean {
  const { tokens, from } = unit.body.outermost;
  for (let brace = tokens.enclosing(index); brace >= from; brace = tokens.enclosing(brace)) {
    if (tokens.at(brace - 1) !== 'try') continue;
    const caught: string[] = [];
    for (let at = tokens.skip(brace); tokens.at(at) === 'catch'; at = tokens.skip(tokens.skip(at + 1)))
      caught.push(tokens.spell(tokens.inside(at + 1)));
    return !caught.some((each) => CATCHES_OURS.test(each)) && caught.some((each) => !CANNOT_BE_FOR_CUDA.test(each));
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
