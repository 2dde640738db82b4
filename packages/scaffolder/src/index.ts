export { NO_GPU_EXIT_CODE, type Preset, buildSteps, requireBuildTools, requireCompilers, testStep } from './build.ts';
export { type Project, findProject } from './find-project.ts';
export { howToTest } from './kernels/how-to-test.ts';
export { planKernel } from './kernels/plan.ts';
export { defaultName } from './kernels/render.ts';
export { whyNotGpu } from './machine.ts';
export { planProject } from './project.ts';
