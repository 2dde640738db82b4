// From the launchers to the two halves of a Node addon, in node/.
import { type OutputFile, renderFolder, templatePath } from '@cuguard/core';
import { list } from '../cpp.ts';
import { withPrefix } from '../headers.ts';
import type { PlacedLauncher, Warning } from '../kernels/index.ts';
import { type Variant, planVariants } from './variants.ts';

/** It has the parameter's very type, so that it chooses the right overload or instance. */
function argumentFor({ type, madeFrom }: Variant['parameters'][number], index: number): string {
  return madeFrom ? `${type}(call.get<${madeFrom}>(${index}))` : `call.get<${type}>(${index})`;
}

export async function renderNodeBindings(
  launchers: PlacedLauncher[],
  prefix: string,
): Promise<{ files: OutputFile[]; warnings: Warning[] }> {
  const { variants, warnings } = planVariants(launchers, prefix);
  const data = {
    headers: [...new Set(variants.map(({ header }) => header))],
    bindings: variants.map(({ signature, launcher, parameters }) => ({
      signature,
      code: list(`       ${launcher}(`, ['call.config()', ...parameters.map(argumentFor)], ');'),
    })),
  };
  const rest = renderFolder(templatePath('generated/node'), data, (text) => withPrefix(text, prefix));
  const { renderTypeScript } = await import('./typescript.ts');
  return { files: [...rest, ...renderTypeScript(variants)], warnings };
}
