import { CuguardError } from '@cuguard/core';

/** Runs a script's body, and shows an expected failure without a stack trace. */
export async function runTool(body: () => Promise<void> | void): Promise<void> {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof CuguardError)) throw error;
    console.error(error.message);
    process.exitCode = 3;
  }
}
