import { expect, test } from 'vitest';
import { masker } from '../../project/folder/mask.ts';
import { mailServerIn } from './smtp.ts';

test('a password leaves the machine only over TLS', () => {
  const needsTls = (SMTP_URL: string) => mailServerIn({ SMTP_URL }).options.requireTLS;
  expect(needsTls('smtp://me:pw@mail.example.com:587')).toBe(true);
  expect(needsTls('smtp://me:pw@mail.example.com:587?requireTLS=false')).toBe(false);
  expect(needsTls('smtp://me:pw@127.0.0.1:1025')).toBe(false);
  expect(needsTls('smtp://mail.example.com')).toBe(false);
});

test('takes a login as people type it, and masks its password', () => {
  const env = { SMTP_URL: 'smtps://me@example.com:abcd efgh%2F@x@mail.example.com' };
  expect(mailServerIn(env)).toMatchObject({
    auth: { user: 'me@example.com', pass: 'abcd efgh/@x' },
    sender: 'me@example.com',
  });
  const SMTP_URL = 'smtps://me@example.com:hunter2@mail.example.com';
  expect(masker({ SMTP_URL }, {}, [])(SMTP_URL)).toBe('smtps://me@example.com:***@mail.example.com');
});

test.each([
  'mail.example.com',
  'https://mail.example.com',
  'smtp://me:hunter#2@mail.example.com',
  'smtp://me:12/hunter@mail.example.com',
])('refuses %s without quoting it', (SMTP_URL) => {
  expect(() => mailServerIn({ SMTP_URL })).toThrow(/^SMTP_URL must look like (?!.*hunter)/);
});
