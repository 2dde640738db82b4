// What `cuguard new` asks on a terminal.
import { cancel, confirm, isCancel, multiselect, select, text } from '@clack/prompts';
import { PROJECT_TEMPLATES, asCuguardError, findKernelTemplates, summaryOfKernel } from '@cuguard/core';
import { requireUsableFolder } from '@cuguard/scaffolder';

export interface Choices {
  folder: string | undefined;
  template: string | undefined;
  kernels: string[] | undefined;
  run: boolean | undefined;
}

const USUAL_FOLDER = 'my-app';

function whyUnusable(typed: string | undefined): string | undefined {
  const folder = typed?.trim() ?? '';
  if (/^~(\/|$)/.test(folder)) return 'only a shell knows "~". Write the path out.';
  try {
    requireUsableFolder(folder === '' ? USUAL_FOLDER : folder);
    return undefined;
  } catch (error) {
    const known = asCuguardError(error);
    if (!known) throw error;
    return known.message;
  }
}

const QUESTIONS: { [Key in keyof Choices]: () => Promise<Choices[Key] | symbol> } = {
  folder: async () => {
    const typed = await text({ message: 'Folder of the project', placeholder: USUAL_FOLDER, validate: whyUnusable });
    return typeof typed === 'string' ? typed.trim() || USUAL_FOLDER : typed;
  },
  template: () =>
    select({
      message: 'Kind of project',
      options: Object.entries(PROJECT_TEMPLATES).map(([value, hint]) => ({ value, hint })),
    }),
  kernels: () =>
    multiselect({
      message: 'More kernels to start from (Space picks one, Enter goes on)',
      options: [...findKernelTemplates()].map(([value, folder]) => ({ value, hint: summaryOfKernel(folder) })),
      required: false,
    }),
  run: () => confirm({ message: 'Build and run it now?' }),
};

/** Asks for each choice that is undefined. Gives undefined if the user cancels. */
export async function askForTheRest(given: Choices): Promise<Choices | undefined> {
  const choices = { ...given };
  for (const [key, ask] of Object.entries(QUESTIONS)) {
    if (given[key as keyof Choices] !== undefined) continue;
    const answer = await ask();
    if (isCancel(answer)) {
      cancel('Nothing was written.');
      return undefined;
    }
    Object.assign(choices, { [key]: answer });
  }
  return choices;
}
