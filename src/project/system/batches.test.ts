import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Batches } from './batches.ts';

/** Batches whose calls end only when the test says so. */
function heldBatches() {
  const batches = new Batches<number, string>();
  const calls: { items: number[]; resolve(reply: string): void; reject(error: Error): void }[] = [];
  const add = (name: string, item: number) =>
    batches.add(name, item, (items) => new Promise((resolve, reject) => calls.push({ items, resolve, reject })));
  return { add, calls, sent: () => calls.map(({ items }) => items) };
}

test('items that come during a call go together after it, and other names do not wait', async () => {
  const { add, calls, sent } = heldBatches();
  const first = add('a', 1);
  await tick();
  const later = [add('a', 2), add('a', 3)];
  void add('b', 4);
  await tick();
  expect(sent()).toEqual([[1], [4]]);
  calls[0]?.resolve('one');
  await tick();
  expect(sent()).toEqual([[1], [4], [2, 3]]);
  calls[2]?.resolve('both');
  expect(await Promise.all([first, ...later])).toEqual(['one', 'both', 'both']);
});

test('a call that fails or hangs does not keep the next from going', async () => {
  const { add, calls, sent } = heldBatches();
  const failed = expect(add('a', 1)).rejects.toThrow('down');
  await tick();
  void add('a', 2);
  calls[0]?.reject(new Error('down'));
  await failed;
  await tick();
  void add('a', 3);
  await expect.poll(sent, { timeout: 20_000 }).toEqual([[1], [2], [3]]);
});
