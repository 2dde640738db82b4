// PyTorch's load() compiles sources when a package is imported, on its user's machine, and setup.py has no part in that.
import { readIfText } from '../../read-if-text.ts';
import { type BuildChange, type Repository, adviceAt } from './change.ts';
import { codeOf } from './python-syntax.ts';

/** The offset of the first call of load() or load_inline(), under whatever name the module imports it. */
function findLoad(code: string): number {
  const modules = [...code.matchAll(/\bcpp_extension +as +(\w+)/g)].map(([, alias]) => alias);
  const imported = [...code.matchAll(/\bcpp_extension +import *(\([^)]*|.*)/g)].flatMap(([, names = '']) =>
    [...names.matchAll(/\b(load(?:_inline)?)\b(?: +as +(\w+))?/g)].map(([, name, alias]) => alias ?? name),
  );
  const calls = [String.raw`(?:${['cpp_extension', ...modules].join('|')})\.load(?:_inline)?`, ...imported];
  return code.search(new RegExp(String.raw`(?:torch\.utils\.|(?<![\w.]))(?:${calls.join('|')}) *\(`));
}

export function planTorchLoad(repository: Repository): BuildChange | undefined {
  const [first, ...others] = repository.files
    .filter((file) => file.endsWith('.py'))
    .flatMap((file) => {
      const text = readIfText(file) ?? '';
      const at = text.includes('cpp_extension') ? findLoad(codeOf(text) ?? text) : -1;
      return at < 0 ? [] : [{ script: { file, source: { text, encoding: 'utf8' as const } }, at }];
    });
  if (!first) return undefined;
  const more = others.length > 0 ? ` The same goes for ${others.length} more.` : '';
  const message = `PyTorch compiles these sources at run time, where setup.py's include_dirs do not apply.${more}`;
  const code = [
    "To check them with PyTorch's own macros: cuguard audit --fix --macro C10_CUDA_CHECK --macro C10_CUDA_KERNEL_LAUNCH_CHECK",
    `To use cuguard's headers in them, ship the folder ${JSON.stringify(repository.out)} inside the package, and add it to extra_include_paths as CUGUARD_INCLUDE.`,
  ];
  return { edits: [], steps: [], notes: [adviceAt(first.script, first.at, message, code)] };
}
