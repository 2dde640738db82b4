// The C++ of one file's launchers.
import type { Namespace, Parameter } from '@cuguard/cuda-source';
import { declare, freeName, isPack, list, templateHead, typeOf } from '../cpp.ts';
import type { Launcher } from './launcher.ts';
import { NUMBER_TYPE } from './known-names.ts';
import { pathOf } from './resolver.ts';

function inside(namespaces: Namespace[], code: string): string {
  const open = namespaces.map(({ name, inline }) => `${inline ? 'inline ' : ''}namespace ${name} {`);
  return [...open, code, ...namespaces.map(({ name }) => `}  // namespace ${name}`).reverse()].join('\n');
}

const pointerTo = (parameters: Parameter[]) => `void (*)(${parameters.map(typeOf).join(', ')})`;
const spread = (each: Parameter) => each.name + (isPack(each) ? '...' : '');
const templateArguments = ({ templateParameters }: Launcher) =>
  templateParameters ? `<${templateParameters.map(spread).join(', ')}>` : '';

function addressOf(launcher: Launcher, prefix: string): string {
  const kernel = ['', ...pathOf(launcher.namespaces), launcher.name].join('::') + templateArguments(launcher);
  return `::${prefix}::detail::address_of<void(${launcher.parameters.map(typeOf).join(', ')})>(${kernel})`;
}

/** The classes that are only pointed to, and the kernels that any file may name. */
export function renderDeclarations(launchers: Launcher[]): string {
  const records = launchers
    .flatMap(({ needs }) => needs.records)
    .map((each) => inside(each.namespaces, each.declaration));
  const kernels = launchers
    .filter(({ linkage }) => linkage !== 'own-file')
    .map(({ name, namespaces, parameters, gridConstant, linkage }) => {
      const declared = parameters.map((each, index) =>
        declare({
          name: each.name,
          type: gridConstant[index] ? `__grid_constant__ ${each.type.replace('@', 'const @')}` : each.type,
        }),
      );
      return inside(
        namespaces,
        list(`${linkage === 'c' ? 'extern "C" ' : ''}__global__ void ${name}(`, declared, ');'),
      );
    });
  return [...new Set([...records, ...kernels])].join('\n');
}

const VIEW_OR_POINTER =
  /^::\w+::(?:span\w*|strided|ptr|restrict_ptr)<(?:const )?(\w+)(?:, ?\d+)?> @$|^(?:const )?(\w+)\* @$/;

/** "float" for a pointer to floats or a view of them. Undefined unless the elements are plain numbers. */
function elementOf({ type }: Parameter): string | undefined {
  const [, viewed, pointed] = VIEW_OR_POINTER.exec(type) ?? [];
  return /^(?:__)?(?:nv_)?(char|short|int|unsigned|long|float|double|half|bfloat16)$/.exec(
    viewed ?? pointed ?? '',
  )?.[1];
}

/** Whether the number of arguments, or the elements of one, rule out that a call could mean either launcher. */
function areToldApart(one: Parameter[], other: Parameter[]): boolean {
  const needsMore = (longer: Parameter[], shorter: Parameter[]) =>
    !shorter.some(isPack) &&
    longer.filter((each) => each.defaultValue === undefined && !isPack(each)).length > shorter.length;
  const differ = (each: Parameter, index: number) => {
    const [own, its] = [each, other[index]].map((side) => side && side.defaultValue === undefined && elementOf(side));
    return own && its && own !== its;
  };
  return needsMore(one, other) || needsMore(other, one) || one.some(differ);
}

/** An integer is range-checked, unless its type has to choose between this launcher and one of its `namesakes`. */
export function renderLauncher(launcher: Launcher, prefix: string, namesakes: Launcher[], stem: string): string {
  const { name, parameters, templateParameters, linkage } = launcher;
  const [detail, macro] = [`::${prefix}::detail`, `${prefix.toUpperCase()}_DETAIL`];
  const file = freeName('file', [...parameters, ...(templateParameters ?? [])]);
  const config = freeName('config', [...parameters, ...(templateParameters ?? [])]);
  const rivals = namesakes.filter((other) => !areToldApart(parameters, other.parameters));
  const declared = parameters.map((each, index) => {
    const chooses = rivals.some(
      (other) => (other.parameters[index] ?? other.parameters.find(isPack) ?? each).type !== each.type,
    );
    const wrapper = NUMBER_TYPE.test(each.type)
      ? 'checked_integer'
      : /^::[\w:]+ @$/.test(each.type)
        ? 'checked_if_integer'
        : '';
    return declare(wrapper && !chooses ? { ...each, type: `${detail}::${wrapper}<${typeOf(each)}> @` } : each);
  });
  const passed = parameters.map((each) => `${detail}::named{"${each.name}", ${each.name}}${isPack(each) ? '...' : ''}`);
  const isHandedOver = linkage === 'own-file';
  const address = isHandedOver
    ? `${prefix}_detail::${name}${templateArguments(launcher)}(static_cast<${pointerTo(parameters)}>(nullptr))`
    : addressOf(launcher, prefix);

  const promise = `${templateHead(templateParameters)}const void* ${name}(${pointerTo(parameters)});`;
  const code = [
    ...(isHandedOver ? [inside([{ name: `${prefix}_detail`, inline: false }], promise)] : []),
    templateHead(templateParameters) +
      list(`${macro}_MAY_FAIL void ${name}(`, [`const ::${prefix}::launch_config& ${config}`, ...declared], ') {'),
    `  static auto* const ${file} = ${detail}::find_file("${stem}.cu");`,
    list(
      `  ${detail}::launch_named(`,
      [address, `"${[...pathOf(launcher.namespaces), name].join('::')}"`, file, config, ...passed],
      ');',
    ),
    '}',
  ];
  return inside(launcher.namespaces, code.join('\n'));
}

/** The function that gives a launcher the address of a kernel which only its own file can name. */
export function renderHandOver(launcher: Launcher, prefix: string): string {
  const { name, parameters, templateParameters, instantiations } = launcher;
  const code = [
    `${templateHead(templateParameters?.map(({ type, name }) => ({ type, name })))}const void* ${name}(${pointerTo(parameters)}) {`,
    `  return ${addressOf(launcher, prefix)};`,
    '}',
    ...new Set(
      instantiations.map(
        (each) => `template const void* ${name}${each.templateArguments}(${pointerTo(each.parameters)});`,
      ),
    ),
  ];
  return inside([...launcher.namespaces, { name: `${prefix}_detail`, inline: false }], code.join('\n'));
}
