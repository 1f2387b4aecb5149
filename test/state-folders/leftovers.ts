import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Pawl } from '../../src/client/index.ts';
import { startChrome } from '../support/chrome.ts';
import { eventually } from '../support/eventually.ts';
import { startNtfy } from '../support/ntfy.ts';
import type { TestProject } from '../support/project.ts';
import { startSite } from '../support/site.ts';
import { DIARY, layOutDiary } from './diary.ts';
import { serveWall, WALL_URL } from './wall.ts';

/* Each of these leaves one kind of state behind, which a test in state-folders.test.ts takes up. */

const launchIn = (project: TestProject) => ({ env: project.env, cwd: project.root });
const forOneItem = (store: string, steps: object[]) => [{ each: ['one'], dedup: { store, key: '{{ item }}' }, steps }];

export async function leaveFinishedItems(project: TestProject, pawl: Pawl) {
  const steps = [{ write: { path: 'rows.txt', text: '{{ item }}\n', append: true } }];
  const dedup = { store: 'rows', key: 'r{{ item }}', firstRun: 'skip' };
  project.define({ id: 'rows', steps: [{ each: '{{ range(input) }}', dedup, steps }] });
  // The first run marks the rows, and the second learns that they are finished.
  for (const input of [51, 51])
    assert.equal((await pawl.run('rows', { ...launchIn(project), input })).status, 'success');
}

/** Its item fails after the append, so a later run comes to that append again. */
export async function leaveAppend(project: TestProject, pawl: Pawl) {
  const append = { write: { path: DIARY, text: 'An entry\n', append: true } };
  project.define({ id: 'diary', steps: forOneItem('diary', [append, { read: { path: 'late.txt' } }]) });
  layOutDiary('');
  assert.notEqual((await pawl.run('diary', launchIn(project))).status, 'success');
  assert.equal(readFileSync(DIARY, 'utf8'), 'An entry\n');
}

export async function leaveProofInDoubt(project: TestProject, pawl: Pawl) {
  const once = { proof: { url: WALL_URL, text: 'Words that show up late' }, settle: '100ms' };
  project.define({
    id: 'proved',
    steps: forOneItem('wall', [{ shell: 'echo sent >> sent.txt; sleep 9', timeout: '2s', once }]),
  });
  const close = await serveWall('Nothing yet');
  assert.equal((await pawl.run('proved', launchIn(project)).finally(close)).reason, 'unknown-effect');
}

export async function leaveBrowserTargets(project: TestProject, pawl: Pawl) {
  const browser = [{ open: '{{ input }}' }, { click: '#save', commit: true, timeout: '3s' }];
  project.define({ id: 'save', platform: 'web', steps: [{ browser }] });
  const site = await startSite({ '/form': { html: '<form method=post><button id=save>Save</button></form>' } });
  const { cdpPort, profile, close } = await startChrome();
  try {
    project.write('config/browser-targets.json', { targets: { web: { cdpPort, profile } } });
    assert.equal((await pawl.run('save', { ...launchIn(project), input: `${site.url}/form` })).status, 'success');
  } finally {
    await Promise.all([close(), site.close()]);
  }
}

export async function leaveOpenNotice(project: TestProject, pawl: Pawl) {
  const topic = 'pawl-a1b2c3d4e5f6g7h8';
  const ntfy = await startNtfy();
  try {
    project.write('config/notify.json', { ntfy: { url: `${ntfy.url}/${topic}` } });
    project.define({ id: 'noticed', steps: [{ approve: { text: 'A draft for the phone' } }] });
    await pawl.start('noticed', { ...launchIn(project), key: 'waiting' });
    await eventually(async () => (await ntfy.messages(topic)).some(({ message }) => message.includes('for the phone')));
  } finally {
    await ntfy.close();
  }
}
