/** @module-tag soak */
// The ways to install pawl that test/install.test.ts leaves out. The git URL installs and builds the last commit.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'vitest';
import { packageRoot } from '../../src/project/folder/build.ts';
import { emptyFolder, installAndUse, shell } from '../support/install.ts';

test('from a packed file, as a dependency', async () => {
  const project = emptyFolder();
  const file = await shell(packageRoot, 'npm pack', { npm_config_pack_destination: project.home });
  await installAndUse(project, join(project.home, file));
});

test('from a git URL', async () => {
  const commit = await shell(packageRoot, 'git rev-parse HEAD');
  await installAndUse(emptyFolder(), `git+${pathToFileURL(packageRoot)}#${commit}`);
});
