// Writes files that a command can always make again. Each replaces its old version in one rename, so an interrupted run
// leaves only whole files, and a rerun writes the rest. Runs that overlap write the same bytes, and need no lock.
import { randomUUID } from 'node:crypto';
import { type Stats, chmodSync, chownSync, renameSync, rmSync, rmdirSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describeFile } from './describe-file.ts';
import { InputError, describeSystemError, unlessFailsWith } from './errors.ts';
import { type Plan, requireNoConflicts } from './file-plan.ts';
import { makeFolder } from './make-folder.ts';

/** Whether `updateFolder` is writing this file, or was when it was interrupted. */
export const isUnfinished = (file: string): boolean => /^\.cuguard-[\da-f-]{36}\.part$/.test(path.basename(file));

function givePermissions(file: string, { mode, uid, gid }: Stats): void {
  // Only root may give a file away, and some mounts have no owners or modes.
  unlessFailsWith(['EPERM', 'EINVAL', 'ENOTSUP'], () => {
    chmodSync(file, mode);
    chownSync(file, uid, gid);
  });
}

function writeAtomically(file: string, content: string | Uint8Array): void {
  makeFolder(path.dirname(file));
  const temporary = path.join(path.dirname(file), `.cuguard-${randomUUID()}.part`);
  try {
    const old = statSync(file, { throwIfNoEntry: false });
    writeFileSync(temporary, content, { flag: 'wx' });
    // If the temporary file is gone, another run took it for a leftover. That run has written every file by then.
    unlessFailsWith(['ENOENT'], () => {
      if (old) givePermissions(temporary, old);
      renameSync(temporary, file);
    });
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Also removes the folders below `root` that this leaves empty. */
function remove(root: string, file: string): void {
  rmSync(path.join(root, file), { force: true });
  try {
    for (let folder = path.dirname(file); folder !== '.'; folder = path.dirname(folder))
      rmdirSync(path.join(root, folder));
  } catch {
    // The folder holds something else, or cannot go, as in some overlays. An empty folder does no harm.
  }
}

/** Carries out a plan in its order. The plan should end by removing the files for which `isUnfinished` holds. */
export function updateFolder(plan: Plan): void {
  requireNoConflicts(plan);
  for (const change of plan.changes) {
    const file = path.resolve(plan.root, change.path);
    try {
      if ('content' in change) writeAtomically(file, change.content);
      else remove(plan.root, change.path);
    } catch (error) {
      const cause = describeSystemError(error);
      if (!cause) throw error;
      throw new InputError(`cannot write ${describeFile(file)}: ${cause}. Once that is mended, run the command again.`);
    }
  }
}
