// The settings, whether they come from cuguard.json, from flags or from a caller.
import * as z from 'zod/mini';
import { InputError } from './errors.ts';
import { whyNotNamespace } from './names/taken.ts';

export const CONFIG_VERSION = 1;
const POLICIES = ['throw', 'abort', 'handler'] as const;

const oneOf = <const Value extends string>(values: readonly Value[]) =>
  z.enum(values, { error: ({ input }) => `must be one of ${values.join(', ')}, and ${JSON.stringify(input)} is not` });
const name = (what: string) =>
  z.string(`must be the name of a ${what}`).check(z.regex(/^[^\0]+$/, `needs the name of a ${what}`));
const listOf = <Item extends z.ZodMiniType>(item: Item) => z.array(item, 'must be a list, in square brackets');
const setting = <Type extends z.ZodMiniType>(type: Type, description: string) =>
  z.optional(type).check(z.describe(description));

function settingsSchema(libraries: readonly string[]) {
  const prefix = z.string('must be a string').check(
    z.regex(
      /^(?!.{65})[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*$/,
      'must be up to 64 letters, digits and single underscores, starting with a letter',
    ),
    z.refine((value) => value !== 'detail' && !whyNotNamespace(value), 'is a name that C++ or CUDA already uses'),
  );
  const centralCheck = z.object(
    {
      function: z.string('must give "function", a name').check(z.minLength(1, 'must give "function", a name')),
      covers: z.array(name('file or folder'), 'must give "covers", a list of patterns'),
    },
    'must hold objects, each with "function" and "covers"',
  );
  return z.strictObject(
    {
      $schema: setting(z.string('must be a string'), 'Where editors find this schema.'),
      version: setting(
        z.literal(CONFIG_VERSION, `must be ${CONFIG_VERSION}; a higher one needs a newer cuguard`),
        'The version of this format.',
      ),
      out: setting(name('folder'), 'The include folder. By default "include".'),
      libraries: setting(listOf(oneOf(libraries)), 'The libraries that get a header in api/. By default all.'),
      kernels: setting(listOf(name('file')), 'Files or glob patterns whose kernels get launchers.'),
      includeDirs: setting(listOf(name('folder')), "Where to look for the headers that the kernels' files include."),
      bindings: setting(listOf(oneOf(['node'])), 'Other languages that get functions to call those kernels.'),
      toolkit: setting(name('folder'), 'A CUDA toolkit whose headers to read in place of the snapshot.'),
      prefix: setting(prefix, 'Replaces "cuguard" in the namespace, the macros and the folder.'),
      onFailure: setting(oneOf(POLICIES), 'What a failed check does. By default "throw".'),
      sourceDir: setting(name('folder'), 'Where `cuguard add` puts a kernel. By default with the CUDA sources.'),
      testDir: setting(name('folder'), "Where `cuguard add` puts a kernel's test. By default with the tests."),
      kernelTemplateDirs: setting(
        listOf(name('folder')),
        'Folders of your own kernel templates for `cuguard add`. The first wins.',
      ),
      centralChecks: setting(
        listOf(centralCheck),
        'Functions that test the last error for the launches in other files, where `cuguard audit` cannot see it.',
      ),
    },
    'must be an object, in braces',
  );
}

export type Settings = z.infer<ReturnType<typeof settingsSchema>>;

const KEYS_OF_OTHERS = { sourceDir: true, testDir: true, kernelTemplateDirs: true, centralChecks: true } as const;

export type GenerateSettings = Omit<Settings, keyof typeof KEYS_OF_OTHERS>;

/** Puts the path to a value into words for the user, such as "--prefix". */
type Place = (path: (string | number)[]) => string;

export function settingsJsonSchema(libraries: readonly string[]): object {
  return {
    title: 'cuguard.json',
    ...z.toJSONSchema(settingsSchema(libraries), { target: 'draft-7' }),
    allowComments: true,
    allowTrailingCommas: true,
  };
}

function check<Schema extends z.ZodMiniObject>(schema: Schema, value: unknown, place: Place): z.infer<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const known = Object.keys(schema.shape).filter((key) => key !== '$schema');
  const lines = result.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `${place([key])} is not a setting. These are: ${known.join(', ')}`)
      : [`${place(issue.path as (string | number)[])} ${issue.message}`],
  );
  throw new InputError(lines.slice(0, 10).join('\n  '));
}

export function checkSettings(value: unknown, libraries: readonly string[], place: Place): Settings {
  return check(settingsSchema(libraries), value, place);
}

/** For flags and a caller's options, which cannot set what only `add` or `audit` reads. */
export function checkGenerateSettings(value: unknown, libraries: readonly string[], place: Place): GenerateSettings {
  return check(z.omit(settingsSchema(libraries), KEYS_OF_OTHERS), value, place);
}
