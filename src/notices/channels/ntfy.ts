import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { fingerprint } from '../../activities/value-text.ts';
import type { Variables } from '../../project/folder/variable-kinds.ts';
import { orUndefined } from '../../protocol/errors.ts';
import { type Channel, HOUR_MS } from './channel.ts';
import { type Call, jsonFrom, linesFrom, Refused } from './service.ts';

export interface NtfySettings {
  url: string;
  token?: string;
}

const REPLY_PREFIX = 'pawl-reply-';
/** ntfy takes 4,096 bytes, but on the way to a phone it cuts the whole message, buttons and all, to 4,000 of JSON. */
const MOST_BYTES = 3200;
/** ntfy sends a sign of life every 45 s. */
const STREAM_SILENCE_MS = 150_000;

const eventSchema = z.object({ id: z.string(), event: z.string(), message: z.string().default('') });

/** A name that people make up seldom changes between letters and digits, or to upper case. */
export function looksRandom(topic: string): boolean {
  const changes = topic.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g) ?? [];
  return topic.replace(/[-_]/g, '').length >= 16 && changes.length >= 4;
}

/** Publishes to a topic. A button publishes its token to a second topic, which pawl reads. */
export function ntfy({ url: written, token }: NtfySettings, env: Variables): Channel {
  const url = URL.canParse(written) ? new URL(written) : undefined;
  const [, folder, topic] = /^(.*)\/([\w-]{1,64})\/?$/.exec(url?.pathname ?? '') ?? [];
  if (!url || !topic || !/^https?:$/.test(url.protocol) || url.search || url.username) {
    throw new Error('Its "url" must be that of a topic, such as https://ntfy.sh/TOPIC. A login goes in "token".');
  }
  const server = url.origin + folder;
  const headers: Call['headers'] = token ? { authorization: `Bearer ${token}` } : {};
  const replyUrl = (secret: string) => `${server}/${REPLY_PREFIX}${secret}`;
  const isAllowed = (call: Omit<Call, 'env'>) =>
    jsonFrom({ ...call, env }).then(
      () => true,
      (error) => (isDenial(error) ? false : Promise.reject(error)),
    );
  let hasWorkingButtons = false;

  async function publish(fields: object, signal: AbortSignal): Promise<undefined> {
    const reply = await jsonFrom({ url: `${server}/`, env, signal, headers, json: { topic, ...fields } }).catch(
      (error) => Promise.reject(isDenial(error) ? new Error(`${error.message} Check its "token".`) : error),
    );
    // A hotel's login page answers 200 too.
    if (!eventSchema.safeParse(reply).success) throw new Error(`${url?.host} did not answer as ntfy does.`);
  }

  return {
    name: 'ntfy',
    destination: `a topic on ${url.host}`,
    key: `ntfy-${fingerprint([server, topic], 8)}`,
    secrets: [token ?? '', looksRandom(topic) ? topic : ''],
    fits: ({ title, body }) =>
      Buffer.byteLength(JSON.stringify(title + body).replace(/[<>&]/g, '\\u0000')) <= MOST_BYTES,
    send({ id, title, body, buttons }, line, signal) {
      const actions = buttons.map(({ label, token }) => ({
        action: 'http',
        label,
        url: replyUrl(line?.secret ?? ''),
        method: 'POST',
        body: token,
        clear: true,
      }));
      // On a phone, a message replaces the one with the same sequence id.
      return publish({ title, message: body, actions, sequence_id: id }, signal);
    },
    answers: {
      keptMs: 12 * HOUR_MS,
      takesReplies: false,
      async objection(signal) {
        if (hasWorkingButtons) return undefined;
        // A token alone proves nothing, since most servers let anybody read a topic that was not reserved.
        if (!looksRandom(topic) && (await isAllowed({ url: `${server}/${topic}/auth`, signal }))) {
          return 'Anybody who guesses this topic could press its buttons. Give it a long random name, or let only your token read it.';
        }
        const trial = replyUrl(randomBytes(16).toString('hex'));
        hasWorkingButtons =
          (await isAllowed({ url: trial, signal, headers: { cache: 'no' }, json: 'trial' })) &&
          (await isAllowed({ url: `${trial}/auth`, signal, headers }));
        if (hasWorkingButtons) return undefined;
        return `A button carries no login, and this server wants one. Run there: ntfy access everyone '${REPLY_PREFIX}*' read-write`;
      },
      async *listen({ secret, cursor = 'all' }, signal) {
        let since = cursor;
        // A stream does not say where its stored messages end, so those are fetched first.
        for (const poll of [1, 0]) {
          const address = `${replyUrl(secret)}/json?poll=${poll}&since=${since}`;
          for await (const line of linesFrom({ url: address, env, signal, headers, silenceMs: STREAM_SILENCE_MS })) {
            const heard = eventSchema.safeParse(orUndefined(() => JSON.parse(line))).data;
            if (!heard) throw new Error(`${url.host} did not answer as ntfy does.`);
            if (heard.event === 'keepalive') yield 'caught-up';
            if (heard.event !== 'message') continue;
            since = heard.id;
            yield { kind: 'press', id: heard.id, token: heard.message, cursor: heard.id };
          }
          if (poll) yield 'caught-up';
        }
      },
      acknowledge: (_, outcome, signal) => publish({ title: 'pawl', message: outcome }, signal),
    },
  };
}

const isDenial = (error: unknown) => error instanceof Refused && [401, 403].includes(error.status);
