import { randomUUID } from 'node:crypto';
import {
  accessSync,
  appendFileSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  realpathSync,
  renameSync,
  rmSync,
  rmdirSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { describeFile } from './describe-file.ts';
import { InputError, describeSystemError } from './errors.ts';
import { makeFolder } from './make-folder.ts';

/** A file that a command wants to exist. Its path is relative to the plan's root. */
export interface OutputFile {
  path: string;
  content: string;
}

export type FileChange =
  | ({ action: 'create' | 'update' } & OutputFile)
  | { action: 'edit'; path: string; content: Uint8Array } // of a user's file, which keeps its mode, owner and links to it
  | { action: 'remove'; path: string }
  | { action: 'conflict'; path: string; reason: string };

/** What a command would do to the disk. Files that are already right are not in it. */
export interface Plan {
  root: string;
  changes: FileChange[];
}

export function requireNoConflicts({ root, changes }: Plan): void {
  const lines = changes.flatMap((change) =>
    change.action === 'conflict' ? [`  ${describeFile(path.join(root, change.path))} ${change.reason}`] : [],
  );
  if (lines.length === 0) return;
  throw new InputError(
    ['these files would be lost, so nothing was written:', ...lines, 'Move or delete them, and run again.'].join('\n'),
  );
}

function copyPermissions(from: string, to: string): void {
  accessSync(from, constants.W_OK); // a rename would replace a read-only file
  const { mode, uid, gid } = statSync(from);
  if (process.getuid?.() === 0) chownSync(to, uid, gid); // as in a container, on files that are the user's
  chmodSync(to, mode);
}

/** A file with other hard links, which a rename would part from it. */
interface LinkedFile {
  file: string;
  content: Uint8Array;
  oldSize: number;
}

/** Pads the file to its new size, so that the write which follows needs no more of the disk. */
function reserveSpace({ file, content }: LinkedFile): void {
  appendFileSync(file, ' '.repeat(Math.max(0, content.length - statSync(file).size)));
}

function overwrite({ file, content }: LinkedFile): void {
  writeFileSync(file, content, { flag: 'r+' });
  truncateSync(file, content.length);
}

/**
 * Carries out a plan. Every new content is written beside its destination before the first file is replaced, so a full
 * disk or a missing permission leaves things as they were, and no reader ever sees half a file. The exception is an
 * edited file with several hard links: it is written in place, so a reader may see that happen.
 */
export function applyPlan(plan: Plan): void {
  requireNoConflicts(plan);
  const folders: string[] = [];
  const staged: { temporary: string; destination: string }[] = [];
  const linked: LinkedFile[] = [];
  let current = plan.root;
  try {
    for (const change of plan.changes) {
      if (!('content' in change)) continue;
      current = path.resolve(plan.root, change.path);
      if (change.action === 'edit') {
        current = realpathSync(current);
        const { nlink, size } = statSync(current);
        if (nlink > 1) {
          accessSync(current, constants.W_OK);
          const target = { file: current, content: change.content, oldSize: size };
          linked.push(target);
          reserveSpace(target);
          continue;
        }
      }
      makeFolder(path.dirname(current), folders);
      const temporary = path.join(path.dirname(current), `.cuguard-${randomUUID()}.tmp`);
      staged.push({ temporary, destination: current });
      writeFileSync(temporary, change.content, { flag: 'wx' });
      if (change.action === 'edit') copyPermissions(current, temporary);
    }
  } catch (error) {
    for (const { temporary } of staged) if (existsSync(temporary)) rmSync(temporary);
    for (const { file, oldSize } of linked.reverse()) truncateSync(file, oldSize);
    for (const folder of folders.reverse()) rmdirSync(folder);
    const cause = describeSystemError(error);
    throw cause ? new InputError(`cannot write ${current}: ${cause}. Nothing was changed.`) : error;
  }
  linked.forEach(overwrite);
  for (const { temporary, destination } of staged) renameSync(temporary, destination);
  for (const change of plan.changes) if (change.action === 'remove') rmSync(path.join(plan.root, change.path));
}
