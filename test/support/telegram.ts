import { TelegramServer } from 'telegram-test-api/lib/telegramServer.js';
import { freePort } from './chrome.ts';
import { startFront } from './front.ts';

export interface BotMessage {
  id: number;
  chat: number;
  text: string;
  /** Each button's data, by its label. */
  buttons: Record<string, string>;
}

export type Telegram = Awaited<ReturnType<typeof startTelegram>>;

/** The `telegram-test-api` emulator, behind a `front` that can lose its answers. Telegram has no server to run. */
export async function startTelegram() {
  const port = await freePort();
  const server = new TelegramServer({ port, host: '127.0.0.1', storeTimeout: 3600 });
  await server.start();
  const front = await startFront(port);
  const token = '123456:practice-only-bot-token';
  const chat = 4711;
  const person = (chatId: number) => server.getClient(token, { chatId, userId: chatId, firstName: 'Ann' });

  return {
    url: front.url,
    front,
    token,
    chat,
    messages: (): BotMessage[] =>
      server.storage.botMessages.map(({ messageId, message }: any) => ({
        id: messageId,
        chat: message.chat_id,
        text: message.text,
        buttons: Object.fromEntries(
          (message.reply_markup?.inline_keyboard.flat() ?? []).map((button: any) => [
            button.text,
            button.callback_data,
          ]),
        ),
      })),
    press: (data: string, from = chat) => person(from).sendCallback(person(from).makeCallbackQuery(data)),
    /** Writes to the bot, in reply to a message if one is given. */
    write(text: string, to?: BotMessage, from = chat) {
      const original = server.storage.botMessages.find(({ messageId }) => messageId === to?.id)?.message;
      const more: any = to ? { reply_to_message: { ...original, message_id: to.id } } : {};
      return person(from).sendMessage(person(from).makeMessage(text, more));
    },
    close: () => Promise.all([front.close(), server.stop()]),
  };
}
