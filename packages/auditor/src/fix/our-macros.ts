import { isAssignment } from '../analysis/assignments.ts';
import type { Call, LaunchSite } from '../analysis/sites.ts';
import { oncePer } from '../maps.ts';
import type { Unit } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import { isCompiledAsC } from './languages.ts';
import { companionsOf, whyBuiltElsewhere } from './other-builds.ts';
import { checkHeaders, launchHeader } from './our-headers.ts';
import type { Header, Repair } from './repair.ts';
import type { FixSettings } from './settings.ts';
import { whyNameWouldClash } from './std-names.ts';

const changesSomething = (word: string) => word === '++' || word === '--' || isAssignment(word);

/** The names that a file declares as cudaStream_t, or as an array, a vector or a pointer of those. */
const streamNamesIn = oncePer(
  (source: Source) => source,
  ({ code }) => {
    const spelled = code.code.words.join(' ');
    const lists = spelled.matchAll(
      /\bcudaStream_t (?:(?:const|[*&>]) ){0,4}(\w+(?:(?: \[ \w+ \])? , \w+(?= [,;=[])){0,20})/g,
    );
    return new Set([...lists].flatMap(([, names = '']) => names.replace(/\[.*?\]/g, '').match(/\w+/g) ?? []));
  },
);

/** The launch's stream, if evaluating that twice changes nothing and it is known to be a plain one. */
function streamOf({ source, body: { tokens } }: Unit, launch: LaunchSite): string | undefined {
  const [, , , stream, more] = launch.configuration;
  if (!stream || more || tokens.slice(launch).some(changesSomething)) return undefined;
  const [, name = ''] = /^(?:\w+(?:\[\w+\])?(?:\.|->))*(\w+)(?:\[[\w+\-*%]+\])?$/.exec(tokens.spell(stream)) ?? [];
  const isPlain = streamNamesIn(source).has(name) || /^cudaStream(?:PerThread|Legacy)$/.test(name);
  const { from, to } = tokens.offsets(stream);
  const written = source.code.text.slice(from, to);
  return isPlain ? (/[\r\n/]/.test(written) ? tokens.spell(stream) : written) : undefined;
}

const whyNotInFile = oncePer(
  ([{ source }]: [Unit, FixSettings]) => source,
  ([unit, { layout, prefix }]) => {
    const { project, source } = unit;
    const isC = isCompiledAsC(project, source.path);
    const change = layout.oldStandardOf(source.path, isC);
    return (
      whyBuiltElsewhere(unit, layout, prefix) ??
      (change && `the headers need a later standard: ${change}`) ??
      (isC ? undefined : whyNameWouldClash(unit))
    );
  },
);

function whyNoHeader(unit: Unit, library: string, { libraries }: FixSettings): string | undefined {
  const { includes, summaries } = unit.project;
  if (companionsOf(unit).some((file) => summaries.get(file)?.replacesHeader))
    return "the repository defines CUDA's types itself, which the toolkit's headers would define again";
  if (library.startsWith('cublas') && includes.reaches(unit.source.path, 'cublas.h'))
    return 'it uses cublas.h, and the checks need cublas_v2.h';
  const isMissing = library !== 'runtime' && libraries?.includes(library) === false;
  return isMissing ? `"libraries" in cuguard.json lacks ${library}; cuguard init adds it` : undefined;
}

export function wrapInOurs(unit: Unit, site: Call | LaunchSite, settings: FixSettings): Repair {
  const { prefix } = settings;
  const library = 'chevrons' in site ? 'runtime' : site.library;
  const obstacle = whyNotInFile([unit, settings]) ?? whyNoHeader(unit, library, settings);
  if (obstacle) return obstacle;
  const { from, to } = unit.body.tokens.offsets(site);
  const wrap = (opening: string, headers: Header[]) => ({
    insertions: [
      { at: from, text: `${prefix.toUpperCase()}_${opening}` },
      { at: to, text: ')' },
    ],
    headers,
  });
  if (!('chevrons' in site)) return wrap('CHECK(', checkHeaders(prefix, library, unit.source.path));
  const stream = streamOf(unit, site);
  return wrap(stream ? `CHECK_LAUNCH_ON(${stream}, ` : 'CHECK_LAUNCH(', [launchHeader(prefix)]);
}
