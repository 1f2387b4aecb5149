import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { shellCommand } from './shell-command.ts';

test('a shell passes every word on unchanged', () => {
  const words = ['a/b#c', '#a', '', "it's", '$(echo x) `y` *', '~', 'a[0]', '🙂', '--done', "a\nb\x1b'\\1\u202e"];
  const command = shellCommand('printf', '%s\\0', ...words);
  expect(command).not.toMatch(/\p{Cc}/u);
  expect(execFileSync('bash', ['-c', command], { encoding: 'utf8' }).split('\0').slice(0, -1)).toEqual(words);
});
