// An addon has to leave Node's own symbols undefined, so the linker cannot say that one of ours is missing.
import { constants } from 'node:os';

try {
  process.dlopen({ exports: {} }, process.argv[2], constants.dlopen.RTLD_NOW);
} catch (error) {
  console.error(`${error.message}\nIf a kernel's signature has changed, run \`cuguard generate\` and build again.`);
  process.exitCode = 1;
}
