// As much of CMake's language as it takes to find a command, and to write an argument.

export { type CMakeCommand, readCommands } from '@cuguard/catalog';

/** An argument that stands for exactly this text. */
export function cmakeArgument(text: string): string {
  return /^[\w./+-]+$/.test(text) ? text : `"${text.replace(/["$;\\]/g, '\\$&')}"`;
}
