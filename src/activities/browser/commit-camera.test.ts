import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, test } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
import { findPictures, pictureFile } from '../../project/folder/commit-pictures.ts';

const bench = browserSteps();
const { page, run, fail } = bench;
const FORM = `<body style="background:#f00"><input id=a><input id=b type=password>
  <button onclick="document.body.style.background = '#00f'; fetch('/save', { method: 'POST' }).then((answer) => answer.text())">Send</button>`;
const COMMIT = { click: 'button', commit: true };
const pictures = () => findPictures(bench.context.project, bench.context.runId, bench.context.step);

beforeEach(() => void bench.site.on('POST /save', { json: {} }));

/** Has Chrome decode the picture. */
async function colourOf(file = ''): Promise<string> {
  const script = `async () => {
    const image = Object.assign(new Image(), { src: 'data:image/jpeg;base64,${readFileSync(file, 'base64')}' });
    await image.decode();
    const pen = new OffscreenCanvas(300, 300).getContext('2d');
    pen.drawImage(image, 0, 0);
    const [red, green, blue] = pen.getImageData(200, 200, 1, 1).data;
    return green > 99 ? 'neither' : red > blue ? 'red' : 'blue';
  }`;
  return (await run([page('', '/blank'), { eval: script, as: 'colour' }])).colour;
}

test.each([
  ['without a proof', undefined],
  ['with one', async () => {}],
])('%s, the first picture is on disk ahead of the intent, and the second shows the effect', async (_, lookAhead) => {
  let atIntent: unknown;
  const intend = async () => {
    atIntent = pictures();
  };
  await run([page(FORM), COMMIT, page('', '/next')], { once: { key: 'k', intend, lookAhead } });
  const { before, after } = pictures() ?? {};
  expect(atIntent).toEqual({ before });
  expect([await colourOf(before), await colourOf(after)]).toEqual(['red', 'blue']);
});

const SPIN = `document.body.animate({ opacity: [1, 0.9] }, { duration: 500, iterations: Infinity })`;
const SAVE = `await fetch('/save', { method: 'POST' })`;
const onClick = (script: string) =>
  `<body style="background:#f00"><button>Send</button>
  <script>document.querySelector('button').onclick = async () => { ${script} }</script>`;
const TURN_BLUE = `document.body.style.background = '#00f'`;

test.each([
  ['a form that navigates', '<body style="background:#f00"><form method=post action=/form><button>Send</button>'],
  ['a fetch that then redirects', onClick(`${SAVE}; location = '/made'`)],
  ['an app that fetches again and redraws', onClick(`${SAVE}; await fetch('/made'); ${TURN_BLUE}`)],
  [
    'an app that redraws behind a spinner',
    onClick(`const spin = ${SPIN}; ${SAVE}; setTimeout(() => { spin.cancel(); ${TURN_BLUE} }, 300)`),
  ],
])('the second picture shows the outcome of %s', async (_, html) => {
  bench.site.on('POST /form', { status: 303, headers: { location: '/made' } });
  bench.site.on('GET /made', () => sleep(250, { html: '<body style="background:#00f">Made' }));
  await run([page(html), COMMIT]);
  expect(Object.keys(pictures() ?? {})).toEqual(['before', 'after']);
  expect(await colourOf(pictures()?.after)).toBe('blue');
});

test('the picture of a page that stays busy is marked so, whether the step ends well or fails', async () => {
  await run([page(onClick(`${SPIN}; ${SAVE}`)), COMMIT]);
  expect(Object.keys(pictures() ?? {})).toEqual(['before', 'busy']);
  bench.site.on('POST /save', 'hold');
  await fail([page(onClick(SAVE)), COMMIT, { waitFor: '#never', timeout: 300 }]);
  expect(Object.keys(pictures() ?? {})).toEqual(['before', 'busy']);
});

test('an ornament that always moves and a long poll do not make a page busy', async () => {
  bench.site.on('GET /poll', 'hold');
  await run([page(`${FORM}<script>${SPIN}; fetch('/poll')</script>`), COMMIT]);
  expect(Object.keys(pictures() ?? {})).toEqual(['before', 'after']);
});

test('the proof looks while the page comes to rest', async () => {
  const answered = bench.site.on.bind(bench.site, 'GET /state');
  answered({ status: 404 });
  const html = onClick(
    `const spin = ${SPIN}; ${SAVE}; while (!(await fetch('/state')).ok); spin.cancel(); ${TURN_BLUE}`,
  );
  const once = {
    key: 'k',
    intend: async () => {},
    lookAhead: async () => {},
    beginLookAfter: () => void answered({ json: {} }),
  };
  await run([page(html), COMMIT], { once });
  expect(await colourOf(pictures()?.after)).toBe('blue');
});

test('a step that fails after its commit has both, and a dry run only the first', async () => {
  await fail([page(FORM), COMMIT, { waitFor: '#never', timeout: 50 }]);
  expect(await colourOf(pictures()?.after)).toBe('blue');
  await run([page(FORM), COMMIT], { rehearse: true });
  expect(Object.keys(pictures() ?? {})).toEqual(['before']);
});

test('a secret that the page would show keeps the step from taking any, and the next on that page', async () => {
  const mask = (text: string) => text.replace('hunter2', '***');
  await run([page(FORM), { fill: '#a', text: 'key hunter2' }, COMMIT], { mask });
  await run([page(FORM), COMMIT], { logsIn: true });
  await run([page(FORM), { fill: '#a', text: 'hunter2' }], { mask });
  await run([COMMIT], { mask });
  expect(pictures()).toBeUndefined();
  await run([page(FORM), { fill: '#b', text: 'hunter2' }, COMMIT], { mask });
  expect(Object.keys(pictures() ?? {})).toEqual(['before', 'after']);
});

test('a picture that cannot be saved fails no step', async () => {
  const folder = dirname(pictureFile(bench.context.project, bench.context.runId, 'step', 'before'));
  mkdirSync(dirname(folder), { recursive: true });
  writeFileSync(folder, '');
  const read = { eval: '() => document.body.style.background', as: 'colour' };
  expect((await run([page(FORM), COMMIT, read])).colour).toBe('rgb(0, 0, 255)');
});
