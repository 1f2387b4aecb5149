import { expect, test } from 'vitest';
import { isOnSite } from './login-state.ts';

test.each([
  ['shop.co.uk', 'news.co.uk', false],
  ['shop.co.uk', 'www.shop.co.uk', true],
  ['ada.github.io', 'bob.github.io', false],
  ['login.accounts.example.com', 'example.com', true],
  ['127.0.0.1:1', '127.0.0.1:2', false],
  ['wiki', 'wiki', true],
])('a login at %s covers %s: %s', (home, visited, covers) => {
  expect(isOnSite({ url: `https://${home}/login` }, `https://${visited}/`)).toBe(covers);
});
