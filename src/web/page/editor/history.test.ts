import { expect, test } from 'vitest';
import { type History, record, type Step, sealed, takeBack } from './history.ts';

const after = (...steps: Step[]) => steps.reduce<History>(record, { undo: [], redo: [] });

test("undo and redo leave another's line, even right next to one's own", () => {
  const undone = takeBack(after({ from: 'a\n', to: 'a\nmine\n' }), 'undo', 'a\nmine\ntheirs\n');
  expect(undone.text).toBe('a\ntheirs\n');
  expect(takeBack(undone.history, 'redo', 'first\na\ntheirs\n').text).toBe('first\na\nmine\ntheirs\n');
});

test('a step whose line another has changed is refused, and the one before it still works', () => {
  const history = after({ from: 'a\n-\n5m', to: 'A\n-\n5m' }, { from: 'A\n-\n5m', to: 'A\n-\n10m' });
  const refused = takeBack(history, 'undo', 'A\n-\n20m');
  expect(refused.text).toBeUndefined();
  expect(takeBack(refused.history, 'undo', 'A\n-\n20m').text).toBe('a\n-\n20m');
});

test('typing is one step until a pause, another field, a save or a change from elsewhere', () => {
  const typed = (from: string, at: number, field = 'text') => ({ from, to: `${from}x`, typing: { field, at } });
  const begun = after(typed('', 0), typed('x', 900));
  expect(begun.undo).toMatchObject([{ from: '', to: 'xx' }]);
  const ended = [
    record(begun, typed('xx', 1900)),
    record(begun, typed('xx', 901, 'id')),
    record(sealed(begun), typed('xx', 901)),
    record(begun, typed('theirs\nxx', 901)),
  ];
  expect(ended.map(({ undo }) => undo.length)).toEqual([2, 2, 2, 2]);
});
