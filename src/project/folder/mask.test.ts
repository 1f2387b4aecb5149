import { expect, test } from 'vitest';
import { masker, maskValue } from './mask.ts';

test.each([
  ['KEYWORD', 'ai', 'referenced', false],
  ['MAX_TOKENS', '100', 'referenced', false],
  ['API_KEY', 'abc', 'referenced', true],
  ['apikey_2', 'abc', 'referenced', true],
  ['API_KEY', '1234567', 'ambient', false],
  ['KEYWORD', '12345678', 'ambient', true],
  ['TOPIC', '12345678', 'referenced', false],
  ['SMTP_PASS', '12345678', 'ambient', true],
  ['GITHUB_PAT', '12345678', 'ambient', true],
  ['SLACK_WEBHOOK_URL', 'https://chat.example/T1/x9', 'referenced', true],
  ['AUTHOR', '12345678', 'referenced', false],
  ['PYTHON_PATH', '12345678', 'ambient', false],
  ['PIN', '12', 'listed', true],
  ['OPENAI_API_KEY', 'x', 'listed', false],
])('%s=%s, %s, is masked: %s', (name, value, how, masked) => {
  const mask = masker(
    { [name]: value },
    how === 'referenced' ? { mark: { name } } : {},
    how === 'listed' ? [name] : [],
  );
  expect(mask(`<${value}>`)).toBe(masked ? '<***>' : `<${value}>`);
});

test('a secret is masked as a URL, JSON or a page spells it', () => {
  const secret = `it's "a/b" & <é>`;
  const url = new URL(`http://host/${secret}?${secret}`);
  const spellings = [
    url.pathname.slice(1),
    url.search.slice(1),
    String.raw`it's \"a\/b\" & <é>`,
    'it&#39;s &quot;a/b&quot; &amp; &lt;é&gt;',
  ];
  expect(spellings.map(masker({ A_KEY: secret }, {}, []))).toEqual(['***', '***', '***', '***']);
});

test('a secret is masked as a number and as a key, but a weak one renames no field', () => {
  const mask = masker({ PIN: '4821', ONE: '1', A_TOKEN: 'tok-93f1c2', DB_PASSWORD: 'password' }, {}, ['PIN', 'ONE']);
  const value = { pin: 4821, exitCode: 1, password: null, 'tok-93f1c2': [14821] };
  expect(maskValue(value, mask)).toEqual({ pin: '***', exitCode: 1, password: null, '***': [14821] });
});

test('a password is masked in an address and in a Basic header, and the same word elsewhere is not', () => {
  const mask = masker({ DATABASE_URL: 'postgres://app:postgres@db/shop', A_TOKEN: 'tok-93f1c2' }, {}, []);
  expect(mask('No postgres at postgres://app:postgres@db/shop')).toBe('No postgres at postgres://app:***@db/shop');
  const headers = ['ada:tok-93f1c2', 'app:postgres', 'guest:guest'].map((login) => `Basic ${btoa(login)}`);
  expect(headers.map(mask)).toEqual(['Basic ***', 'Basic ***', headers[2]]);
});
