export { NO_GPU_EXIT_CODE, buildSteps, requireBuildTools } from './build.ts';
export { planProject } from './project.ts';
