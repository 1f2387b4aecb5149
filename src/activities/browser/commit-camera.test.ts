import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { browserSteps } from '../../../test/support/browser-steps.ts';
import { findPictures, pictureFile } from '../../project/folder/commit-pictures.ts';

const bench = browserSteps();
const { page, run, fail } = bench;
const FORM = `<body style="background:#f00"><input id=a><input id=b type=password>
  <button onclick="document.body.style.background = '#00f'">Send</button>`;
const COMMIT = { click: 'button', commit: true };
const pictures = () => findPictures(bench.context.project, bench.context.runId, bench.context.step);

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
