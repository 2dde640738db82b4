// Tells the files that a C compiler must read from those that it cannot.
import { oncePer } from '../maps.ts';
import type { Project } from '../project/project.ts';
import type { Source } from '../project/source.ts';
import { withIncluders } from './other-builds.ts';

const CPP_HEADER = /^[^.]*$|\.(?:cuh|hu|hh|hpp|hxx)$/;
const CPP_WORDS =
  /^(?:std ::|template <|using namespace|namespace [\w{]|extern "C"|(?:static|reinterpret|const)_cast <|constexpr |throw \w)/;

/** Whether it is a C file, or one includes it. */
export function isCompiledAsC(project: Project, file: string): boolean {
  return [...withIncluders(project, file)].some((each) => each.endsWith('.c'));
}

/** Whether a condition keeps a C++ compiler from the text at this offset. */
export function isOnlyForC({ code }: Source, offset: number): boolean {
  return code.branches
    .conditionsAt(offset)
    .some(({ expression, holds }) =>
      holds
        ? /^(?:[^|]*&&)?!defined\(__cplusplus\)(?:&&[^|]*)?$/.test(expression)
        : /^(?:defined\()?__cplusplus\)?$/.test(expression),
    );
}

/** Whether a condition keeps a C compiler from the text at this offset. */
export function isOnlyForCpp({ code }: Source, offset: number): boolean {
  return code.branches
    .conditionsAt(offset)
    .some(
      ({ expression, holds }) =>
        /__cplusplus|__CUDACC__|__NVCC__/.test(expression) && holds !== expression.startsWith('!'),
    );
}

const signIn = oncePer(
  (source: Source) => source,
  (source): string | undefined => {
    const { code, directives, includes } = source.code;
    const include = includes.find(({ path, from }) => CPP_HEADER.test(path) && !isOnlyForCpp(source, from));
    if (include) return `includes ${include.quoted ? `"${include.path}"` : `<${include.path}>`}`;
    for (const { words, starts } of [code, ...directives.filter(({ name }) => name === 'define')]) {
      const found = words.find(
        (word, index) => CPP_WORDS.test(`${word} ${words[index + 1]}`) && !isOnlyForCpp(source, starts[index] ?? 0),
      );
      if (found) return `uses ${found === 'extern' ? 'extern "C"' : found}`;
    }
    return undefined;
  },
);

/** What shows that a header, or one that it includes, is not C. It completes "it ...". */
export function signOfCpp(project: Project, header: string): string | undefined {
  const files = new Set([header]);
  for (const each of files) {
    const source = project.source(each);
    const sign = signIn(source);
    if (sign) return each === header ? sign : `has a header that ${sign}`;
    for (const { file, offset } of project.includes.from(each))
      if (file && !isOnlyForCpp(source, offset)) files.add(file);
  }
  return undefined;
}
