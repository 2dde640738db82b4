// The types of cuguard::owned, and the functions that fill them.
import { type Creator, type Library, type Owner, findOwners } from '@cuguard/catalog';
import type { Parameter } from '@cuguard/cuda-source';
import { declare, freeName, list, withNames } from '../cpp.ts';
import { deprecation, onlyIn } from './conditions.ts';
import { callerParameter } from './wrappers.ts';

const KEYWORD = /^(const|volatile|struct|enum|union|unsigned|signed|void|bool|char|short|int|long|float|double)$/;

/** Inside `owned`, a handle's name means its owner. */
function inGlobalScope(parameter: Parameter): Parameter {
  return {
    ...parameter,
    type: parameter.type.replace(/\b[A-Za-z_]\w*/g, (word) => (KEYWORD.test(word) ? word : `::${word}`)),
  };
}

function renderResource(library: Library, { handle, destroyer, byAddress }: Owner): string {
  if (library.hasOwnerHeader) return '';
  return [
    `struct ${handle}_resource {`,
    `  using handle = ::${handle};`,
    `  static constexpr const char* release_call = "${destroyer}";`,
    `  CUGUARD_DETAIL_LOCAL static ${library.statusType} release(handle held) noexcept {`,
    `    return ::${destroyer}(${byAddress ? '&' : ''}held);`,
    '  }',
    '};',
  ].join('\n');
}

function renderCreator(library: Library, { handle }: Owner, creator: Creator): string {
  const parameters = withNames(creator.parameters, 'argument');
  const result = parameters[creator.parameters.indexOf(creator.result)] as Parameter;
  const caller = freeName('caller', parameters);
  const declared = parameters.filter((each) => each !== result).map((each) => declare(inGlobalScope(each)));
  const passed = parameters.map((each) => (each === result ? `&${each.name}` : each.name));
  return [
    deprecation(library, creator) +
      list(
        `[[nodiscard]] CUGUARD_DETAIL_MAY_FAIL owned::${handle} ${creator.name}(`,
        [...declared, callerParameter(caller)],
        ') {',
      ),
    library.hasOwnerHeader
      ? `  ::${handle}& ${result.name} = detail::${handle}_resource::new_storage();`
      : `  ::${handle} ${result.name}{};`,
    list(`  checked::${creator.name}(`, [...passed, caller], ');'),
    `  return owned::${handle}(${result.name}, ${caller});`,
    '}',
  ].join('\n');
}

export function renderOwners(library: Library): Record<'resources' | 'owners' | 'creators', string> {
  const owners = findOwners(library, library.functions);
  const alias = ({ handle }: Owner) => `using ${handle} = detail::unique_handle<detail::${handle}_resource>;`;
  return {
    resources: owners.map((owner) => onlyIn(library, owner, renderResource(library, owner))).join('\n\n'),
    owners: owners.map((owner) => onlyIn(library, owner, alias(owner))).join('\n'),
    creators: owners
      .flatMap((owner) =>
        owner.creators.map((creator) => onlyIn(library, creator, renderCreator(library, owner, creator))),
      )
      .join('\n\n'),
  };
}
