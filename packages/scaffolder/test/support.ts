import { realpathSync } from 'node:fs';
import path from 'node:path';
import { applyPlan, changeFor } from '@cuguard/core';
import { contentsOf } from '@cuguard/tools/testing';
import { projectAt } from '../src/find-project.ts';
import { planBuilds } from '../src/init/builds/index.ts';
import { applyInit, planInit } from '../src/init/plan.ts';

export async function init(root, options = {}) {
  const plan = await planInit(root, options);
  await applyInit(plan);
  return plan;
}

/** Edits the builds in a folder, without the cost of the headers. Each piece of advice is given as one string. */
export function editBuilds(root, settings = {}, cudaSources = []) {
  const project = projectAt(realpathSync(root), settings);
  const { systems, edits, steps, notes } = planBuilds(
    project,
    cudaSources.map((file) => path.join(root, file)),
  );
  applyPlan({ root, changes: edits.map((edit) => changeFor(root, edit)) });
  const words = ({ file, line, message, code = [] }) =>
    [`${[file && path.relative(root, file), line].filter(Boolean).join(':')}: ${message}`, ...code].join('\n');
  return {
    systems,
    edited: edits.map(({ file }) => path.relative(root, file)),
    steps: steps.map(words),
    notes: notes.map(words),
    files: contentsOf(root),
  };
}
