import type * as Public from './public.d.ts';

/** Without the contents. To a caller, an edit of one of its own files is an update like any other. */
export function publicChanges(
  changes: { action: Public.FileChange['action'] | 'edit'; path: string }[],
): Public.FileChange[] {
  return changes.map(({ action, path }) => ({ action: action === 'edit' ? 'update' : action, path }));
}

export function messagesOf(...messages: (string | undefined)[]): Public.Warning[] {
  return messages.flatMap((message) => (message === undefined ? [] : [{ message }]));
}
