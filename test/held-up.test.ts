import { execFileSync } from 'node:child_process';
import { open } from 'node:fs/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startChrome } from './support/chrome.ts';
import { eventually } from './support/eventually.ts';
import { signal, untilGone } from './support/processes.ts';
import { projectAndSite } from './support/project-and-site.ts';

const { project, site, json, posted, start, inboxOf } = projectAndSite();

/** `#go` appears once the site answers the page's GET of `/<name>/go`. */
const page = (
  name: string,
  when: string,
) => `<form method=post action=/${name}><input name=t><button>Post</button></form>
<script>${when} = () => fetch('/${name}/go').then(() => document.body.insertAdjacentHTML('beforeend', '<p id=go>go</p>'))</script>`;

test('the steps of a worker that was held up do not act once another has taken over', async () => {
  const [typed, early] = await Promise.all([startChrome(), startChrome()]);
  onTestFinished(async () => void (await Promise.all([typed.close(), early.close()])));
  const targets = Object.entries({ typed, early }).map(([name, { cdpPort, profile }]) => [name, { cdpPort, profile }]);
  project.write('config/browser-targets.json', { targets: Object.fromEntries(targets) });
  site().on('GET /typed', { html: page('typed', 'oninput') });
  site().on('GET /early', { html: page('early', 'onload') });
  site().on('GET /typed/go', 'hold');
  site().on('GET /early/go', () => (site().received('GET /early/go').length === 1 ? 'hold' : {}));

  const bodyFile = project.path('body');
  execFileSync('mkfifo', [bodyFile]);
  const [fill, wait] = [
    { fill: 'input', text: 'x' },
    { waitFor: '#go', timeout: '3m' },
  ];
  const form = (name: string, ...actions: object[]) => ({
    platform: name,
    browser: [{ open: `${site().url}/${name}`, timeout: '3m' }, ...actions, { click: 'button' }],
  });
  const sends = {
    request: { http: { url: `${site().url}/request`, method: 'POST', bodyFile }, timeout: '3m' },
    typed: form('typed', fill, wait),
    early: form('early', wait, fill),
  };
  for (const [id, send] of Object.entries(sends)) {
    // The second item keeps the run open, as the steps of a closed one are ended anyway.
    const item = { switch: [{ if: '{{ item == 1 }}', steps: [send] }, { steps: [{ approve: { text: 'Go on?' } }] }] };
    project.define({ id, steps: [{ each: [1, 2], steps: [item] }] });
  }

  const first = (await project.status())!.workerPid!;
  const runs = await Promise.all(Object.keys(sends).map((id) => start(id)));
  const [body, ...held] = await Promise.all([
    open(bodyFile, 'w'),
    site().arrived('GET /typed/go'),
    site().arrived('GET /early/go'),
  ]);
  const siteTabs = async () =>
    [...(await typed.tabs()), ...(await early.tabs())]
      .filter(({ url }) => url.startsWith(site().url))
      .map(({ id }) => id);
  const tabs = await siteTabs();
  signal(first, 'SIGSTOP');
  onTestFinished(() => signal(first, 'SIGCONT'));
  await body.writeFile('x').finally(() => body.close());

  project.spawn(['worker']);
  await Promise.all(runs.slice(0, 2).map((runId) => inboxOf(runId)));
  expect(tabs).toHaveLength(2);
  await eventually(async () => expect((await siteTabs()).filter((id) => tabs.includes(id))).toEqual([]));

  for (const visit of held) visit.reply();
  signal(first, 'SIGCONT');
  signal(first, 'SIGTERM');
  await Promise.all([untilGone(first), inboxOf(runs[2]!), site().arrived('POST /early')]);
  const statuses = await Promise.all(Object.keys(sends).map((id) => json('status', id)));
  expect(statuses.map(({ unknownEffects }) => unknownEffects.length)).toEqual([1, 1, 0]);
  expect([posted('/request'), posted('/typed'), posted('/early')]).toEqual([[], [], ['t=x']]);
});
