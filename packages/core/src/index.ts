export { CuguardError, InputError, ToolError, describeSystemError } from './errors.ts';
export { type FileChange, type OutputFile, type Plan, applyPlan, requireNoConflicts } from './file-plan.ts';
export { listFiles } from './list-files.ts';
export { packageRoot, packageVersion, templatePath } from './package-root.ts';
export { type Command, captureOutput, findProgram, runCommand } from './programs.ts';
export { renderFolder } from './render.ts';
