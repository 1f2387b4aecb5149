import { expect, test } from 'vitest';
import { permalinkOf, summaryOf } from './receipt.ts';
import type { Value } from './value.ts';

const reply = (json: Value, more = {}) => ({ status: 201, headers: {}, text: JSON.stringify(json), json, ...more });
const printed = (stdout: string, json: Value = null) => ({ stdout, stderr: '', exitCode: 0, json });

test.each<[Value, string]>([
  ['https://x.example/1', 'https://x.example/1'],
  [{ image: 'http://x.example/a.png', url: 'http://x.example/1' }, 'http://x.example/1'],
  [{ url: 'javascript:alert(1)', link: 'https://x.example/1' }, 'https://x.example/1'],
  [{ seeAt: 'https://x.example/1' }, 'https://x.example/1'],
  [reply({ id: 1, url: 'https://x.example/1' }), 'https://x.example/1'],
  [reply({ url: 'https://api.x.example/1', html_url: 'https://x.example/1' }), 'https://x.example/1'],
  [reply({ data: { createPost: { post: { url: 'https://x.example/1' } } } }), 'https://x.example/1'],
  [reply(null, { text: '', headers: { location: 'https://x.example/1' } }), 'https://x.example/1'],
  [reply({ url: '/1' }, { url: 'https://x.example/1' }), 'https://x.example/1'],
  [printed('Creating…\nhttps://x.example/1\n'), 'https://x.example/1'],
])('the receipt %j leads to %s', (receipt, address) => {
  expect(permalinkOf(receipt)).toBe(address);
});

test.each([
  'javascript:alert(1)//https://x.example',
  'data:text/html,hi',
  'file:///notes.txt',
  '//x.example',
  'https://x.example and more',
  'https://x.example/\u202egnp',
  'https://[',
  null,
  7,
])('the receipt %j is no link', (receipt) => {
  expect(permalinkOf(receipt)).toBeUndefined();
  expect(permalinkOf({ url: receipt })).toBeUndefined();
});

test("a reply's other addresses are not its permalink", () => {
  const json = { id: 1, avatar: 'https://x.example/a.png', user: { url: 'https://x.example/ann' } };
  expect(permalinkOf(reply(json))).toBeUndefined();
});

test.each<[Value, string]>([
  [reply({ ok: true, title: 'Hello', id: 17 }), 'HTTP 201, id: 17, title: Hello'],
  [reply({ ok: true }, { headers: { 'set-cookie': ['session=1'] } }), 'HTTP 201, ok: true'],
  [reply(null, { text: '<!doctype html><p>Saved' }), 'HTTP 201'],
  [reply(null, { text: 'Saved\n' }), 'HTTP 201, Saved'],
  [printed('one\ntwo\n'), 'two'],
  [{ messageId: '<1@x>', accepted: ['a@x'], rejected: [] }, 'messageId: <1@x>'],
  [0, '0'],
  [null, ''],
])('the receipt %j reads %j', (receipt, summary) => {
  expect(summaryOf(receipt)).toBe(summary);
});
