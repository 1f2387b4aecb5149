import assert from 'node:assert/strict';
import { startChrome } from '../support/chrome.ts';
import type { Stage, Takes } from './stage.ts';

/** One commit on a real Chromium: as planned, after a repair, after a login, and cut off. Then a command's visit. */
export async function playBrowserScenes(stage: Stage): Promise<Takes> {
  const { project, site, pawl, launch, run, succeeds, itemOf, oneOf } = stage;
  const start = (input: string) => pawl.start('browsed', { ...launch, input });
  const notes = () => site.received('POST /notes').map(({ body }) => new URLSearchParams(body).get('text'));
  const showForm = (button: string) =>
    site.on('GET /notes', { html: `<b id=me>Ada</b><form method=post><input name=text>${button}</form>` });
  const newButton = '<button id=store>Save note</button>';
  site.on('POST /notes', { html: '<p id=sent>Sent</p>' });
  site.on('/saved', () => ({ html: `<h1>Notes</h1><p>${notes().join('<p>')}` }));

  const browser = [
    { open: `${site.url}/notes` },
    { fill: 'input', text: '{{ input }}' },
    { click: '#save', commit: true, timeout: '3s' },
    { waitFor: '#sent' },
  ];
  project.define({ id: 'browsed', platform: 'web', steps: [{ browser, once: { proof: `${site.url}/saved` } }] });

  const chrome = await startChrome();
  try {
    const login = { url: `${site.url}/notes`, loggedIn: '#me', loggedOut: ['/login'] };
    const web = { cdpPort: chrome.cdpPort, profile: chrome.profile, login };
    project.write('config/browser-targets.json', { targets: { web } });

    showForm('<button id=save>Save</button>');
    const committed = await run('browsed', { input: 'All goes well' });

    showForm(newButton);
    const repaired = await start('The button has changed');
    await pawl.approve(await itemOf(repaired.runId));
    await succeeds(repaired);

    site.on('GET /notes', { status: 302, headers: { location: '/login' } });
    const loggedOut = await start('The login has expired');
    assert.equal((await itemOf(loggedOut.runId)).kind, 'login');
    showForm(newButton);
    await project.pawl(['login', 'web']);
    await succeeds(loggedOut);

    site.on('POST /notes', 'hold');
    const cutOff = await start('Its worker was killed');
    await site.arrived('POST /notes', 4);
    await project.kill('worker');
    await succeeds(cutOff);
    assert.equal(notes().length, 4);

    await pawl.inspect(`${site.url}/notes`);
    return {
      'run-browser': committed,
      'run-repaired': repaired.runId,
      'run-login': loggedOut.runId,
      'run-cut-off': cutOff.runId,
      visit: await oneOf('pawl:visit'),
    };
  } finally {
    await chrome.close();
  }
}
