import { beforeEach, expect, test } from 'vitest';
import { fails, World, yields } from '../../../test/support/simulation.ts';

let world: World;
let site: { isIn: boolean; login: 'works' | 'is wrong' | 'fails'; expiresAt?: string };
beforeEach(() => {
  world = new World();
  site = { isIn: false, login: 'works' };
  world.respond = ({ actions: [{ open }] }, { rehearse, repeat }) => {
    if (open === 'https://site/login') {
      site.isIn = site.login === 'works' && !rehearse;
      return site.login === 'fails'
        ? fails('No such field.', repeat === 'never' ? { doubt: 'wrote' } : {})
        : yields({});
    }
    if (open === site.expiresAt) Object.assign(site, { isIn: false, expiresAt: undefined });
    return site.isIn ? yields({}) : { ...fails('It needs login.', { code: 'login' }), beforeIntent: true };
  };
});

const browser = (url: string) => `browser: [{open: "https://site/${url}"}, {click: button, commit: true}]`;
const start = (options = {}) =>
  world.start(
    `{platform: site, steps: [{each: [a, b], dedup: {store: s, key: "{{ item }}"}, steps: [{${browser('{{ item }}')}, once: true}]}]}`,
    { others: { in: `steps: [{${browser('login')}}]` }, loginSteps: 'in', ...options },
  );
const opened = () => world.acted.map(({ actions }) => actions[0].open.split('/').at(-1));

test('login steps run when a step is logged out, and again when the login expires later', () => {
  site.expiresAt = 'https://site/b';
  expect([start().finish().status, opened()]).toEqual(['success', ['login', 'a', 'login', 'b']]);
});

test.each(['is wrong', 'fails'] as const)('a login that %s is tried once, and then a person is asked', (login) => {
  site.login = login;
  const run = start().proceed();
  expect([run.inbox.map(({ kind }) => kind), opened()]).toEqual([['login'], ['login']]);
  expect(run.inbox[0].text.includes('No such field')).toBe(login === 'fails');
  site.isIn = true;
  expect(run.answer(run.inbox[0].text, { kind: 'login' }).finish().status).toBe('success');
});

test('a dry run really logs in', () => {
  expect([start({ dryRun: true }).finish().status, site.isIn]).toEqual(['success', true]);
});

test('login steps that do not exist are named', () => {
  expect(() => start({ loginSteps: 'inn' })).toThrow('logs in with "inn", but there is no such definition');
});
