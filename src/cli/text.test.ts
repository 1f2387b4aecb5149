import { expect, test } from 'vitest';
import { oneLine, plain, table } from './text.ts';

test('plain leaves nothing that a terminal would obey', () => {
  expect(plain('\x1b[2J\x1b]0;title\x07a\x1b[31mb\r\x08\u202e\x90\tc\n🙂')).toBe('ab\tc\n🙂');
});

test('oneLine does not split a character', () => {
  expect(oneLine('🙂🙂\n🙂🙂', 3)).toBe('🙂🙂…');
});

test('colour does not count towards the width of a column', () => {
  const rows = [
    ['\x1b[31mab\x1b[39m', 'x'],
    ['abcd', 'y'],
  ];
  expect(plain(table(rows))).toBe('ab    x\nabcd  y');
});
