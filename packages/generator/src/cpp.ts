// Lays out the C++ that depends too closely on a signature for a template.
import type { Parameter } from '@cuguard/cuda-source';

const WIDTH = 120;

/** `head` and `tail` around a list, which goes on over as many lines as it needs. */
export function list(head: string, items: string[], tail: string): string {
  const whole = head + items.join(', ') + tail;
  if (whole.length <= WIDTH || items.length === 0) return whole;
  const indent = ' '.repeat(head.search(/\S/) + 4);
  const lines = [head];
  items.forEach((item, index) => {
    const piece = item + (index === items.length - 1 ? tail : ',');
    const longer = `${lines.at(-1)} ${piece}`;
    if (index > 0 && longer.length <= WIDTH) lines[lines.length - 1] = longer;
    else lines.push(indent + piece);
  });
  return lines.join('\n');
}

export function declare({ type, name, defaultValue }: Parameter): string {
  return type.replace('@', () => name).trim() + (defaultValue === undefined ? '' : ` = ${defaultValue}`);
}

export function typeOf({ type }: Parameter): string {
  return type.replace(/ ?@/, '');
}

export function isPack({ type }: Parameter): boolean {
  return type.includes('... @');
}

/** A line, or nothing for a function that is no template. */
export function templateHead(parameters: Parameter[] | undefined): string {
  return parameters ? `${list('template <', parameters.map(declare), '>')}\n` : '';
}

/** `wanted`, or a variation of it that is none of the parameters' names. */
export function freeName(wanted: string, parameters: Parameter[]): string {
  return parameters.some(({ name }) => name === wanted) ? freeName(`${wanted}1`, parameters) : wanted;
}

/** Gives each unnamed parameter a name with its position. */
export function withNames(parameters: Parameter[], stem: string): Parameter[] {
  return parameters.map((each, index) =>
    each.name ? each : { ...each, name: freeName(`${stem}${index + 1}`, parameters) },
  );
}
