import { expect, test } from 'vitest';
import { World } from '../../../test/support/simulation.ts';
import { operationsSpent } from '../expressions/cel/operations.ts';
import { faultOfText } from './foresight.ts';

const TOO_LONG = `{ if: "{{ size(config.text) > 30 }}", fail: "Too long: {{ size(config.text) }}." }`;
const others = { send: `{ config: { text: "" }, steps: [${TOO_LONG}, { exec: [post] }] }` };
const SEND = 'call: send, with: { text: "{{ steps.ok.text }}" }';
const LONG = 'x'.repeat(31);

function faultOf(later: string, edit: string | undefined, draft = 'short') {
  const steps = `[{ id: ok, approve: { text: ${draft} } }, ${later}]`;
  const run: any = new World()
    .start(`steps: [{ each: [a], dedup: { store: s, key: "{{ item }}" }, steps: ${steps} }]`, { others })
    .proceed();
  // A replay tries no text, and must still come to the same state and the same count of operations.
  const traces = () => [JSON.stringify(run.machine), operationsSpent()];
  const before = traces();
  const fault = faultOfText(run.machine, run.inbox[0].id, edit);
  expect(traces()).toEqual(before);
  return fault;
}

test('a text that a later step turns down is at fault, whether it is an edit or the draft', () => {
  expect(faultOf(`{ ${SEND} }`, LONG)).toBe('Too long: 31.');
  expect(faultOf(`{ ${SEND} }`, undefined, LONG)).toBe('Too long: 31.');
  expect(faultOf(`{ ${SEND} }`, 'fine')).toBeUndefined();
});

test('a failure that is handled, or that any text would meet, is not the text’s', () => {
  expect(faultOf(`{ ${SEND}, onError: continue }`, LONG)).toBeUndefined();
  expect(faultOf('{ fail: always }', LONG)).toBeUndefined();
});
