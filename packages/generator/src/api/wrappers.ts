// The functions of cuguard::checked.
import { type ApiFunction, type Library, isCreator, isDestroyer } from '@cuguard/catalog';
import type { Parameter } from '@cuguard/cuda-source';
import { declare, freeName, isPack, list, templateHead, typeOf, withNames } from '../cpp.ts';
import { answerOf } from './answers.ts';
import { deprecation, onlyIn } from './conditions.ts';

// Other strings may be long or unterminated, so only their address is shown.
const HOLDS_A_NAME = /name|path|symbol|serial|uuid|busid/i;

// These tell the launch record what has finished. The wait is made before the call, which is its member's argument.
const WAITS = new Map([
  ['cudaDeviceSynchronize', () => 'detail::context_wait()'],
  ['cudaStreamSynchronize', (stream: string) => `detail::stream_wait(${stream})`],
  ['cudaStreamQuery', (stream: string) => `detail::stream_wait(${stream})`],
]);

export function callerParameter(name: string): string {
  return `source_location ${name} = source_location::current()`;
}

function shown({ type, name }: Parameter, library: Library): string {
  if (type === 'const char* @' && HOLDS_A_NAME.test(name)) return `{"${name}", detail::as_name{${name}}}`;
  return type === `${library.addressType} @` ? `{"${name}", detail::as_address{${name}}}` : `{"${name}", ${name}}`;
}

export function renderWrapper(library: Library, api: ApiFunction): string {
  const parameters = withNames(api.parameters, 'argument');
  const status = freeName('status', parameters);
  const declared = parameters.map(declare);
  const passed = parameters.map((each) =>
    isPack(each) ? `static_cast<decltype(${each.name})>(${each.name})...` : each.name,
  );
  const values = parameters.filter(({ type }) => !/&|\.\.\. @/.test(type)).map((each) => shown(each, library));

  let caller = freeName('caller', parameters);
  const [first] = parameters;
  if (first && parameters.some(isPack)) {
    declared[0] = `detail::located<${typeOf(first)}> ${first.name}`;
    passed[0] = `${first.name}.value`;
    values[0] = `{"${first.name}", ${first.name}.value}`;
    caller = `${first.name}.where`;
  } else {
    declared.push(callerParameter(caller));
  }

  const { subject } = library.explain ?? {};
  const about =
    subject && !isDestroyer(api, library)
      ? parameters.find((each) => typeOf(each).replace('const ', '') === subject)
      : undefined;
  const answer = answerOf(library, api.name, parameters);
  const asks = freeName('asks', parameters);
  const isNoAnswer = answer?.onlyIf ? `!(${asks} && ${status} == ${answer.status})` : `${status} != ${answer?.status}`;
  const symbol = api.symbol ?? api.name;
  const wait = WAITS.get(api.name)?.(passed[0] ?? '');
  const code = [
    templateHead(api.templateParameters) +
      deprecation(library, api) +
      list(`CUGUARD_DETAIL_MAY_FAIL ${answer ? library.statusType : 'void'} ${symbol}(`, declared, ') {'),
    ...(answer?.onlyIf ? [`  const bool ${asks} = ${answer.onlyIf};`] : []),
    list(`  const auto ${status} = ${wait ? `${wait}.ended(` : ''}::${symbol}(`, passed, wait ? '));' : ');'),
    `  if (${answer ? `${status} && ${isNoAnswer}` : status}) {`,
    list(
      `    detail::raise_failed_wrapper(${status}, "${api.name}", ${caller}, {`,
      values,
      about ? `}, ${about.name});` : '});',
    ),
    '  }',
    // Any call may have waited for a kernel. One that makes a handle is left out, since throwing would leak that.
    ...(isCreator(api, library) ? [] : [`  detail::require_nothing_skipped("${api.name}", ${caller});`]),
    ...(answer ? [`  return ${status};`] : []),
    '}',
  ];
  return onlyIn(library, api, code.join('\n'));
}
