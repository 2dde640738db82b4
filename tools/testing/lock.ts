// A lock between processes. The system releases it when its holder ends, however that happens.
import { execFileSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';

/** A mode is 'exclusive' or 'shared'. */
export function lockOn(file) {
  let held;
  return {
    /** Waits for the lock, and keeps it until the test ends. A second call changes its mode. */
    hold({ task, onTestFinished }, mode) {
      // Waiting stops this whole process, so a test beside this one could never give the lock back.
      if (task.concurrent) throw new Error('A concurrent test cannot hold the lock. Lock each program that it runs.');
      if (held === undefined) {
        held = openSync(file, 'a');
        onTestFinished(() => {
          closeSync(held);
          held = undefined;
        });
      }
      // The lock belongs to the open file, so it outlives the program that takes it.
      execFileSync('flock', [`--${mode}`, '3'], { stdio: ['ignore', 'ignore', 'inherit', held] });
    },

    /** The program and arguments that run a command while holding the lock. */
    around: (mode, command) => ['flock', [`--${mode}`, file, ...command]],
  };
}
