// Records the histories that test/replay.test.ts replays: npx tsx test/histories/record.ts [FOLDER]
// FOLDER defaults to the package's version. Once that is released its histories stay as they are: a replay that
// fails calls for `patched` in the workflow, not for a new recording.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Client } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { setUpForTests } from '../../scripts/set-up.js';
import { packageRoot } from '../../src/project/folder/build.ts';
import { rawHistories, textsIn } from '../support/histories.ts';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';
import { playBrowserScenes } from './browser-scenes.ts';
import { playDoubtScenes } from './doubt-scenes.ts';
import { playFormatScenes } from './format-scenes.ts';
import { playListScenes } from './list-scenes.ts';
import { playScenes } from './scenes.ts';
import { setStage, type Takes } from './stage.ts';

const { version } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
const folder = join(dirname(fileURLToPath(import.meta.url)), process.argv[2] ?? version);
if (existsSync(folder)) {
  console.error(`${folder} exists, and a recording is never replaced. If it is not yet released, delete it first.`);
  process.exit(1);
}

await setUpForTests();
// Only now can ntfy be found.
const { playEventScenes } = await import('./event-scenes.ts');
const project = new TestProject({ folder: 'project', ownProcesses: true });
const site = await startSite({ '*': {} });
const NEUTRAL = {
  [dirname(project.root)]: '/demo',
  [resolve(packageRoot)]: '/pawl',
  [join(tmpdir(), 'pawl-chrome-')]: '/demo/chrome-',
  // A worker's identity is `pid@host`, and an intent names its process as `host/pid/uuid`.
  [`@${hostname()}`]: '@host',
  [`"${hostname()}/`]: '"host/',
};
const stage = await setStage(project, site);

try {
  const takes: Takes = {};
  const plays = [playScenes, playFormatScenes, playListScenes, playDoubtScenes, playBrowserScenes, playEventScenes];
  for (const play of plays) Object.assign(takes, await play(stage));
  const files = [];
  for (const [name, take] of Object.entries(takes)) {
    const [client, workflowId] = typeof take === 'string' ? [stage.client, take] : take;
    files.push(...(await filesOf(name, client, workflowId)));
  }
  mkdirSync(folder);
  for (const { file, events } of files) {
    writeFileSync(file, gzipSync(historyToJSON({ events }), { level: 9 }));
    console.log(`${file}: ${events.length} events`);
  }
} finally {
  await stage.pawl.close();
  await Promise.all([project.close(), site.close()]);
}

async function filesOf(name: string, client: Client, workflowId: string) {
  const histories = await rawHistories(client, workflowId);
  return histories.map((events, index) => {
    if (textsIn(events).some((text) => text.includes('pawl-files'))) {
      throw new Error(`${name} refers to a stored value, which a replay would not find. Make its values smaller.`);
    }
    neutralise(events);
    return { file: join(folder, `${histories.length > 1 ? `${name}-${index + 1}` : name}.json.gz`), events };
  });
}

/** Takes the recording machine's paths and name out of strings and payloads, in place. */
function neutralise(part: any): void {
  const neutral = (text: string) =>
    Object.entries(NEUTRAL).reduce((text, [from, to]) => text.replaceAll(from, to), text);
  for (const [key, value] of Object.entries(part)) {
    if (typeof value === 'string') part[key] = neutral(value);
    else if (value instanceof Uint8Array)
      part[key] = Buffer.from(neutral(Buffer.from(value).toString('latin1')), 'latin1');
    else if (typeof value === 'object' && value !== null) neutralise(value);
  }
}
