// Adds new public names to the listing. It removes none, so a test goes on failing for any that is gone.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { runTool } from '../run-tool.ts';
import { SURFACE_FOLDER, listedSurface, presentSurface } from './listing.ts';

await runTool(async () => {
  for (const [name, lines] of await presentSurface()) {
    const listed = listedSurface(name);
    const all = [...new Set([...listed, ...lines])].sort();
    writeFileSync(path.join(SURFACE_FOLDER, name), `${all.join('\n')}\n`);
    console.log(`${name}: ${all.length - listed.length} added, ${all.length - lines.length} no longer true`);
  }
});
