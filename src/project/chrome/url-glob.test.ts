import { expect, test } from 'vitest';
import { matchesUrl } from './url-glob.ts';

test.each([
  ['**/login', 'https://a.test/user/login?next=/home#top', true],
  ['*/login*', 'https://a.test/i/flow/login2', true],
  ['/{login,authwall}', 'https://a.test/authwall', true],
  ['/api/*/Create', 'https://a.test/api/x/Create', true],
  ['/api/*/Create', 'https://a.test/api/x/y/Create', false],
  ['**/login', 'https://a.test/search?q=/login', false],
  ['**/api?op=create*', 'https://a.test/api?op=create&v=1', true],
  ['**/api?op=create', 'https://a.test/api?op=delete', false],
  ['**/#/login', 'https://a.test/#/login?next=1', true],
  ['https://a.test/**', 'https://a-test/', false],
])('%s against %s is %s', (glob, url, expected) => {
  expect(matchesUrl(glob, url)).toBe(expected);
});
