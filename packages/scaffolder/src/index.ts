export { NO_GPU_EXIT_CODE, buildSteps, requireBuildTools, testStep } from './build.ts';
export { type Project, findProject } from './find-project.ts';
export { howToTest } from './kernels/how-to-test.ts';
export { planKernel } from './kernels/plan.ts';
export { defaultName } from './kernels/render.ts';
export { planProject } from './project.ts';
