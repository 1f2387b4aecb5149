// Records the histories that test/replay.test.ts replays: npx tsx test/histories/record.ts [FOLDER]
// FOLDER defaults to the package's version. Once that is released its histories stay as they are: a replay that
// fails calls for `patched` in the workflow, not for a new recording.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Client } from '@temporalio/client';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { setUpForTests } from '../../scripts/set-up.js';
import { packageRoot } from '../../src/project/folder/build.ts';
import { rawHistories, textsIn } from '../support/histories.ts';
import { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';
import { playFormatScenes } from './format-scenes.ts';
import { playScenes } from './scenes.ts';

const { version } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8'));
const folder = join(dirname(fileURLToPath(import.meta.url)), process.argv[2] ?? version);

await setUpForTests();
// Only now can ntfy be found.
const { playEventScenes } = await import('./event-scenes.ts');
const project = new TestProject({ folder: 'project' });
const site = await startSite({ '*': {} });
const NEUTRAL = { [dirname(project.root)]: '/demo', [join(packageRoot, '.')]: '/pawl', [`@${hostname()}`]: '@host' };

try {
  const recordings = await playScenes(project, site);
  const { client } = await project.connect();
  const more = { ...(await playFormatScenes(project)), ...(await playEventScenes(project, site)) };
  for (const [name, id] of Object.entries(more)) recordings[name] = [client, id];
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  for (const [name, [client, workflowId]] of Object.entries(recordings)) await save(name, client, workflowId);
} finally {
  await Promise.all([project.close(), site.close()]);
}

async function save(name: string, client: Client, workflowId: string) {
  const histories = await rawHistories(client, workflowId);
  for (const [index, events] of histories.entries()) {
    if (textsIn(events).some((text) => text.includes('pawl-files'))) {
      throw new Error(`${name} refers to a stored value, which a replay would not find. Make its values smaller.`);
    }
    neutralise(events);
    const file = join(folder, `${histories.length > 1 ? `${name}-${index + 1}` : name}.json.gz`);
    writeFileSync(file, gzipSync(historyToJSON({ events }), { level: 9 }));
    console.log(`${file}: ${events.length} events`);
  }
}

/** Takes the recording machine's paths and name out of strings and payloads, in place. */
function neutralise(part: any): void {
  const neutral = (text: string) =>
    Object.entries(NEUTRAL).reduce((text, [from, to]) => text.replaceAll(from.replace(/\/$/, ''), to), text);
  for (const [key, value] of Object.entries(part)) {
    if (typeof value === 'string') part[key] = neutral(value);
    else if (value instanceof Uint8Array)
      part[key] = Buffer.from(neutral(Buffer.from(value).toString('latin1')), 'latin1');
    else if (typeof value === 'object' && value !== null) neutralise(value);
  }
}
