/** @module-tag soak */
// The ways to install pawl that test/install.test.ts leaves out. Each builds the last commit.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packageRoot } from '../../src/project/folder/build.ts';
import { emptyFolder, expectToWork, installAndUse, shell } from '../support/install.ts';

const gitUrl = async () => `git+${pathToFileURL(packageRoot)}#${await shell(packageRoot, 'git rev-parse HEAD')}`;

test('from a file that a fresh clone has packed, as a dependency', async () => {
  const project = emptyFolder();
  const file = await shell(project.home, 'git clone -q "$SOURCE" clone; cd clone; npm pack', { SOURCE: packageRoot });
  await installAndUse(project, join(project.home, 'clone', file));
});

test('from a git URL', async () => {
  await installAndUse(emptyFolder(), await gitUrl());
});

test('a global install from a git URL fails with a command that works', async () => {
  const project = emptyFolder();
  const env = { URL_OR_FOLDER: await gitUrl(), npm_config_prefix: project.home };
  const refusal = await shell(project.home, '! npm install --global "$URL_OR_FOLDER" 2>&1', env);
  const [, advice] = /Use: (npm .*)/.exec(refusal) ?? [];
  expect(advice, refusal).toBeDefined();
  await shell(project.home, advice!.replace('URL_OR_FOLDER', '$URL_OR_FOLDER'), env);
  await expectToWork(project, join(project.home, 'bin/pawl'));
});
