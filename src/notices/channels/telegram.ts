import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { fingerprint } from '../../activities/value-text.ts';
import type { Variables } from '../../project/folder/variable-kinds.ts';
import { type Channel, type Deed, HOUR_MS } from './channel.ts';
import { jsonFrom, Refused } from './service.ts';

export interface TelegramSettings {
  token: string;
  chat?: string | number;
  /** The Bot API's server. */
  url?: string;
}

const MOST_CHARS = 4096;
const POLL_SECONDS = 25;
/** For a server that answers a long poll at once. */
const SHORTEST_POLL_MS = 500;

const keyboardSchema = z.object({ inline_keyboard: z.array(z.array(z.object({ callback_data: z.string() }))) });

const messageSchema = z.object({
  message_id: z.number().optional(),
  chat: z.object({ id: z.number(), title: z.string().optional(), first_name: z.string().optional() }),
  text: z.string().optional(),
  reply_to_message: z
    .object({ message_id: z.number(), reply_markup: keyboardSchema.optional().catch(undefined) })
    .optional(),
});

const updateSchema = z.object({
  update_id: z.number(),
  message: messageSchema.optional().catch(undefined),
  callback_query: z.object({ id: z.string(), data: z.string(), message: messageSchema }).optional().catch(undefined),
});

const ADVICE: Record<number, string> = {
  400: 'Check its "chat", and that you have written to the bot.',
  401: 'Check its "token".',
  403: 'Write to the bot, or unblock it.',
  404: 'Check its "token".',
  409: 'Something else uses this bot. Give each project a bot of its own.',
};

function botApi({ token, url = 'https://api.telegram.org' }: TelegramSettings, env: Variables) {
  if (!/^[\w:-]+$/.test(token)) throw new Error('Its "token" must be the one from @BotFather, such as 123456:ABC-def.');
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) throw new Error('Its "url" must be an http(s) address.');
  return async <T>(method: string, json: object, result: z.ZodType<T>, signal: AbortSignal): Promise<T> => {
    const address = `${url.replace(/\/$/, '')}/bot${token}/${method}`;
    const reply = await jsonFrom({ url: address, env, signal, json, silenceMs: 2000 * POLL_SECONDS }).catch((error) => {
      const advice = error instanceof Refused && ADVICE[error.status];
      throw advice ? new Error(`${error.message} ${advice}`) : error;
    });
    const parsed = z.object({ ok: z.literal(true), result }).safeParse(reply);
    if (!parsed.success) throw new Error(`${new URL(url).host} did not answer as Telegram does.`);
    return parsed.data.result;
  };
}

/** The chats that have written to the bot in the last day, for a person to find their own among. */
export async function recentChats(settings: TelegramSettings, env: Variables, signal: AbortSignal) {
  const updates = await botApi(settings, env)('getUpdates', {}, z.array(updateSchema), signal);
  const chats = updates.flatMap(({ message }) => message?.chat ?? []);
  return [...new Map(chats.map(({ id, title, first_name }) => [id, { id, name: title ?? first_name ?? '' }])).values()];
}

/** A bot that writes to one chat, and hears that chat alone. */
export function telegram(settings: TelegramSettings, env: Variables): Channel {
  const call = botApi(settings, env);
  if (!/^-?\d+$/.test(String(settings.chat))) {
    throw new Error('Its "chat" must be the number of your chat. Leave it out, and `pawl notify test` finds that.');
  }
  const chat = Number(settings.chat);
  const [bot = '', secret = ''] = settings.token.split(':');

  // There is no parse mode, so that a draft is shown as it is, and no preview, which would open its links.
  const say = (text: string, more: object, signal: AbortSignal) =>
    call(
      'sendMessage',
      { chat_id: chat, text, link_preview_options: { is_disabled: true }, ...more },
      z.object({ message_id: z.number() }),
      signal,
    );

  function deedIn({ message, callback_query: press }: z.infer<typeof updateSchema>): Deed | undefined {
    if (press?.message.chat.id === chat) return { kind: 'press', id: press.id, token: press.data };
    // In a group, people also talk among themselves.
    if (message?.chat.id !== chat || !message.text || (chat < 0 && !message.reply_to_message)) return undefined;
    if (!message.reply_to_message && message.text.startsWith('/')) return undefined;
    const toMessage = message.reply_to_message?.message_id.toString();
    const token = message.reply_to_message?.reply_markup?.inline_keyboard[0]?.[0]?.callback_data;
    return { kind: 'reply', id: String(message.message_id), text: message.text, toMessage, token };
  }

  return {
    name: 'telegram',
    destination: `the chat ${chat}`,
    key: `telegram-${fingerprint([bot, chat], 8)}`,
    secrets: [settings.token, secret],
    fits: ({ title, body }) => `${title}\n\n${body}`.length <= MOST_CHARS,
    async send({ title, body, buttons }, _line, signal) {
      const row = buttons.map(({ label, token }) => ({ text: label, callback_data: token }));
      const markup = row.length > 0 ? { reply_markup: { inline_keyboard: [row] } } : {};
      return String((await say(`${title}\n\n${body}`, markup, signal)).message_id);
    },
    answers: {
      keptMs: 24 * HOUR_MS,
      takesReplies: true,
      objection: async () => undefined,
      // Telegram itself keeps the cursor: it drops an update once a call names a later offset. Such an offset is used
      // only once, because after a quiet week the ids start anew, and may be lower.
      async *listen(_line, signal) {
        for (let offset: number | undefined, timeout = 0; ; timeout = POLL_SECONDS) {
          const nextAt = Date.now() + SHORTEST_POLL_MS;
          const request = { offset, timeout, allowed_updates: ['message', 'callback_query'] };
          const updates = await call('getUpdates', request, z.array(updateSchema), signal);
          for (const update of updates) yield* [deedIn(update) ?? []].flat();
          const last = updates.at(-1);
          offset = last && last.update_id + 1;
          if (last) continue;
          yield 'caught-up';
          await sleep(Math.max(0, nextAt - Date.now()), undefined, { signal });
        }
      },
      async acknowledge({ kind, id }, outcome, signal) {
        // This ends the button's spinner. Telegram refuses it for a press that is no longer fresh.
        if (kind === 'press')
          await call('answerCallbackQuery', { callback_query_id: id }, z.unknown(), signal).catch(() => {});
        await say(outcome, { disable_notification: true }, signal);
      },
      async retire(messageId, signal) {
        const request = { chat_id: chat, message_id: Number(messageId), reply_markup: { inline_keyboard: [] } };
        await call('editMessageReplyMarkup', request, z.unknown(), signal);
      },
    },
  };
}
