import { compose } from '../../activities/mail/compose.ts';
import { mailServerIn, sendLetter } from '../../activities/mail/smtp.ts';
import { fingerprint } from '../../activities/value-text.ts';
import type { Variables } from '../../project/folder/variable-kinds.ts';
import type { Channel } from './channel.ts';

export interface MailSettings {
  to: string | string[];
  from?: string;
}

const MOST_CHARS = 50_000;
const SILENCE_MS = 60_000;

/** Mail only tells. Scanners follow the links in a mail, so none may act. */
export function mail({ to, from }: MailSettings, env: Variables): Channel {
  const server = mailServerIn(env);
  const options = { connectionTimeout: SILENCE_MS, socketTimeout: SILENCE_MS, ...server.options };
  return {
    name: 'email',
    destination: `${[to].flat().join(', ')}, through ${server.name}`,
    key: `email-${fingerprint(to, 8)}`,
    secrets: [server.auth?.pass ?? ''],
    fits: ({ body }) => body.length <= MOST_CHARS,
    async send({ id, title, body }, _line, signal) {
      const headers = { 'Auto-Submitted': 'auto-generated' };
      const letter = await compose({
        identity: id,
        from: from ?? server.sender,
        to,
        subject: title,
        text: body,
        headers,
      });
      await sendLetter({ ...server, options }, letter, signal);
      return undefined;
    },
  };
}
