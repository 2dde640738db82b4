export { renderHeaders } from './headers.ts';
export { planHeaders } from './plan.ts';
