import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { Pawl } from '../../dist/client/index.js';
import { packageRoot } from '../../src/project/folder/build.ts';
import { findOnPath } from '../../src/project/system/find-program.ts';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';
import { Page } from './page.ts';

/**
 * The project of someone who has installed pawl, for one test file. Yields a way to open pages in it.
 * @param shipped What to copy from `definitions/`.
 */
export async function useReader(shipped: string[]) {
  // Whatever an example asks of a real site ends here.
  const proxy = await startSite();
  const project = new TestProject({ env: { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url } });
  const pawl = new Pawl({ project: project.root });

  beforeAll(async () => {
    symlinkSync(join(packageRoot, 'bin/pawl.js'), join(project.bin, 'pawl'));
    symlinkSync(process.env.PAWL_TEMPORAL_BIN!, join(project.bin, 'temporal'));
    const curl = findOnPath('curl', process.env);
    if (curl) symlinkSync(curl, join(project.bin, 'curl'));
    mkdirSync(project.path('node_modules'));
    symlinkSync(packageRoot, project.path('node_modules/pawl'));
    symlinkSync(join(packageRoot, 'node_modules/@types'), project.path('node_modules/@types'));

    // Not the shipped targets, whose ports may be a developer's own Chrome.
    const nowhere = { cdpPort: Number(new URL(proxy.url).port) };
    project.write('config/browser-targets.json', { targets: { x: nowhere, linkedin: nowhere, web: nowhere } });
    project.write('notes.txt', 'Something to read.');
    for (const name of shipped) {
      cpSync(join(packageRoot, 'definitions', name), project.path(`definitions/${name}`), { recursive: true });
    }
    // Several pages speak of it.
    project.define({
      id: 'digest',
      config: { max: 3 },
      steps: [{ id: 'fetch', read: { path: 'notes.txt' } }],
      result: { added: '{{ config.max }}' },
    });
    await project.up();
  });
  afterAll(async () => {
    await pawl.close();
    await Promise.all([project.close(), proxy.close()]);
  });

  return (name: string) => new Page(name, project, pawl);
}
