import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import { telegram } from './telegram.ts';

// The emulator ignores `offset`. By Telegram's docs, an update is kept until a call names a higher one.
let updates: any[] = [];
const server = createServer(async (request, response) => {
  const { offset = 0 }: any = await json(request);
  updates = updates.filter(({ update_id }) => update_id >= offset);
  response.end(JSON.stringify({ ok: true, result: updates }));
});
await once(server.listen(0, '127.0.0.1'), 'listening');
afterAll(() => server.close().closeAllConnections());

const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const press = (id: number) => ({
  update_id: id,
  callback_query: { id: `${id}`, data: 't', message: { chat: { id: 7 } } },
});

function listen(chat = 7) {
  const { answers } = telegram({ token: '1:a', chat, url }, {});
  const heard = answers!.listen({ secret: '', heardAt: 0 }, new AbortController().signal)[Symbol.asyncIterator]();
  return async () => (await heard.next()).value;
}

test('a press stays with Telegram until it has been dealt with', async () => {
  updates = [press(500)];
  expect(await listen()()).toMatchObject({ id: '500' });
  const afterCrash = listen();
  expect(await afterCrash()).toMatchObject({ id: '500' });
  expect(await afterCrash()).toBe('caught-up');
  expect(updates).toEqual([]);

  // After a quiet week, Telegram picks the next id at random.
  updates = [press(20)];
  expect(await afterCrash()).toMatchObject({ id: '20' });
});

test('in a group only a reply is heard, and an update of an unknown shape holds up none', async () => {
  const chat = { id: -9 };
  updates = [
    { update_id: 1, message: { message_id: 1, chat, text: 'Lunch?' } },
    { update_id: 2, callback_query: { id: '2', inline_message_id: 'x' } },
    { update_id: 3, message: { message_id: 3, chat, text: 'Better', reply_to_message: { message_id: 2 } } },
  ];
  expect(await listen(-9)()).toMatchObject({ kind: 'reply', text: 'Better', toMessage: '2' });
});
