// Starts a process, and learns how it ended. Node reports one that a real-time signal killed as having exited with 0.
// So a worker starts it and then sleeps, which keeps Node from collecting it until its true ending has been read.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { fatalSignalOf, isAlive } from './proc.ts';

export interface Ending {
  code: number | null;
  /** One that has no name is given by its number, as SIG34. */
  signal: string | null;
}

export interface Launch {
  command: string[];
  env: NodeJS.ProcessEnv;
  stdio: (number | 'ignore')[];
}

/** It sends the pid, and then the ending. */
const STARTER = `
  const { parentPort, workerData: { command: [program, ...args], env, stdio, gate } } = require('node:worker_threads');
  const child = require('node:child_process').spawn(program, args, { env, stdio });
  child.on('exit', (code, signal) => parentPort.postMessage({ code, signal }));
  if (child.pid !== undefined) {
    parentPort.postMessage(child.pid);
    Atomics.wait(gate, 0, 0);
  }
`;

export async function launch(what: Launch): Promise<{ pid: number; ended: Promise<Ending> }> {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const apart = { execArgv: [], env: {}, stdout: true, stderr: true }; // from Node's options and the command's streams
  const worker = new Worker(STARTER, { ...apart, eval: true, workerData: { ...what, gate } });
  const [pid] = (await once(worker, 'message')) as [number];

  let fatal = 0;
  const ended = once(worker, 'message').then(([told]): Ending => {
    const ending = told as Ending;
    return fatal && !ending.signal ? { code: null, signal: `SIG${fatal}` } : ending;
  });
  const collectIfEnded = () => {
    if (isAlive(pid)) return;
    fatal = fatalSignalOf(pid);
    process.off('SIGCHLD', collectIfEnded);
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  };
  process.on('SIGCHLD', collectIfEnded);
  collectIfEnded();
  return { pid, ended };
}
