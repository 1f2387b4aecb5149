import { expect, test } from 'vitest';
import { fails, World } from '../../../test/support/simulation.ts';
import { evidenceOf } from './evidence.ts';
import { forLaterRuns } from './outlook.ts';
import { lackingIn, receiptShape, shapeReceipt } from './receipt-shape.ts';

const LINK = 'https://example.com/1';
const POST = 'id: post, http: { url: "https://example.com", json: {} }';
const reading = (expression: string) => `{ set: { x: "{{ ${expression} }}" } }`;

/** The scene of the first step that acts, whose answer is lost. */
function staged(steps: string, others = {}) {
  const world = new World();
  world.respond = () => fails('504', { doubt: 'lost' });
  const { machine, scenes }: any = world.start(`steps: [${steps}]`, { others }).proceed();
  return { scene: Object.values<any>(scenes)[0], plan: machine.plan, facts: machine.state.facts };
}

function shapeOf(steps: string, others = {}) {
  const { plan, scene } = staged(steps, others);
  return receiptShape(plan, plan.nodes[scene.node]);
}

test.each([
  ['steps.post.json.url', { json: { url: LINK } }, []],
  ['steps.post.json.data.link.trim()', { json: { data: { link: LINK } } }, []],
  ['[steps.post.json.html_url, steps.post.json.url]', { json: { html_url: LINK } }, ['json.url']],
  [
    '[steps.post.json.user.url, steps.post.json.upload_url]',
    { json: { url: LINK } },
    ['json.user.url', 'json.upload_url'],
  ],
  ['[steps.post.?json.id, has(steps.post.status)]', { json: { url: LINK } }, []],
])('a permalink for %s', (expression, receipt, lacking) => {
  const shape = shapeOf(`{ ${POST} }, ${reading(expression)}`);
  expect(shapeReceipt(shape, undefined, LINK)).toEqual(receipt);
  expect(shapeReceipt(shape, LINK)).toEqual(receipt);
  expect(lackingIn(receipt, shape)).toEqual(lacking);
});

test('a permalink reaches the caller that reads it, and stays text where the whole value is one', () => {
  const called = shapeOf(`{ id: it, call: part }, ${reading('steps.it.json.link')}`, { part: `steps: [{ ${POST} }]` });
  expect(shapeReceipt(called, { json: { id: 1 } }, LINK)).toEqual({ json: { id: 1, link: LINK } });
  const whole = shapeOf(`{ ${POST}, once: { receipt: "{{ self.json.url }}" } }, ${reading('steps.post')}`);
  expect([shapeReceipt(whole, undefined, LINK), shapeReceipt(whole, LINK)]).toEqual([LINK, LINK]);
});

test('an email shows its recipients, text and sender', () => {
  const mail = staged('{ email: { to: [ann@example.com, bo@example.com], subject: Hi, html: "<p>Hello</p>" } }');
  expect(evidenceOf(mail, { SMTP_URL: 'smtp://me@example.com:its-password@localhost' })).toEqual({
    action: 'An email',
    account: 'me@example.com',
    sent: [
      { label: 'To', text: 'ann@example.com, bo@example.com' },
      { label: 'Subject', text: 'Hi' },
      { label: 'Text', text: 'Hello' },
    ],
  });
});

test('no secret is shown, in a text or in the link', () => {
  const json = '{ text: "key: the-real-secret", password: hunter2, note: "${API_TOKEN}" }';
  const once = '{ settle: 1ms, proof: "${SITE}/mine?t=${API_TOKEN}" }';
  const request = staged(`{ http: { url: "\${SITE}/posts", json: ${json} }, once: ${once} }`);
  const evidence = evidenceOf(request, { SITE: 'https://example.com', API_TOKEN: 'the-real-secret' });
  expect(JSON.stringify(evidence)).not.toMatch(/real-secret|hunter2/);
  expect(evidence.lookAt).toBe('https://example.com');
});

test.each([
  [{ key: 'w/1@0123abcd', path: 'post' }, 'anew'],
  [{ key: 'w/1-post' }, 'anew'],
  [{ key: 'v1', path: 'post' }, 'for this item'],
  [{ key: 'v1' }, 'under this key'],
])('what later runs do about the key %j', (ref, words) => {
  const hold = { owner: { runId: 'w/1+retry2', chain: '' }, token: '', step: 'post' };
  expect(forLaterRuns({ kind: 'once', store: 's', ...ref }, hold)[0]).toContain(words);
});
