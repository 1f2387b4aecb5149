import { Readable } from 'node:stream';
import { parseConnectionUrl } from 'nodemailer/lib/shared';
import SMTPConnection, { type SMTPConnectionSendInfo, type SMTPEnvelope } from 'nodemailer/lib/smtp-connection';
import { isLoopback } from '../../project/system/loopback.ts';
import { untilAborted } from '../../project/system/poll.ts';
import { messageOf } from '../../protocol/errors.ts';
import { StepError } from '../step-runner.ts';

export interface Letter {
  envelope: SMTPEnvelope;
  raw: Buffer;
}

export type MailServer = ReturnType<typeof mailServerIn>;

const EXAMPLE = 'smtps://user:password@smtp.example.com:465';

/** @throws StepError unless `SMTP_URL` names a server. The message never quotes it, since it holds a password. */
export function mailServerIn({ SMTP_URL: written = '', SMTP_FROM: sender }: Record<string, string | undefined>) {
  const setting = written.trim();
  if (!setting) {
    throw new StepError(`SMTP_URL is not set. Add it to the project's .env, as in ${EXAMPLE}.`, { code: 'permanent' });
  }
  const url = URL.canParse(setting) ? new URL(setting) : undefined;
  if (!url?.hostname || !/^smtps?:$/.test(url.protocol) || /@/.test(url.pathname + url.search + url.hash)) {
    const advice = 'In a password, write "/" as %2F, "?" as %3F and "#" as %23.';
    throw new StepError(`SMTP_URL must look like ${EXAMPLE}. ${advice}`, { code: 'permanent' });
  }
  const { auth, ...options } = parseConnectionUrl(setting);
  return {
    name: url.host,
    auth,
    // Whoever is on the way could else strip the offer of STARTTLS, and read the password.
    options: { requireTLS: auth !== undefined && !isLoopback(url), ...options },
    sender: sender?.trim() || (auth?.user.includes('@') ? auth.user : 'pawl@localhost'),
  };
}

/**
 * Hands one letter to the server. This takes nodemailer's connection and not its transport, to know how far it got.
 *
 * @param beforeSending Is awaited after the login, and may reject to send nothing.
 * @throws StepError with the code `unsent` if the server surely has not taken the letter, and else with a doubt.
 */
export async function sendLetter(
  server: MailServer,
  { envelope, raw }: Letter,
  signal: AbortSignal,
  beforeSending?: () => Promise<void>,
): Promise<SMTPConnectionSendInfo> {
  const connection = new SMTPConnection(server.options);
  const broken = new Promise<never>((_, reject) => connection.on('error', reject));
  const exchange = <T>(begin: (done: (error?: Error | null, result?: T) => void) => void) => {
    signal.throwIfAborted();
    const answered = new Promise<T>((resolve, reject) => {
      begin((error, result) => (error ? reject(error) : resolve(result as T)));
    });
    return untilAborted(Promise.race([broken, answered]), signal);
  };
  let hasBegun = false;
  // The connection reads this only once the server has answered DATA.
  const content = new Readable({
    read() {
      hasBegun = true;
      this.push(raw);
      this.push(null);
    },
  });

  try {
    await exchange((done) => connection.connect(done));
    if (server.auth && connection.allowsAuth) await exchange((done) => connection.login(server.auth, done));
    await beforeSending?.();
    return await exchange((done) => connection.send({ ...envelope, size: raw.length }, content, done));
  } catch (error) {
    throw error instanceof StepError ? error : failureOf(error, server, hasBegun);
  } finally {
    connection.close();
  }
}

function failureOf(cause: unknown, { name }: MailServer, hasBegun: boolean): StepError {
  const { code, responseCode: status } = cause as { code?: string; responseCode?: number };
  const why = messageOf(cause).trim().replace(/\.$/, '');
  const isRefused = code === 'EMESSAGE' && status !== undefined && status >= 400;
  if (hasBegun && !isRefused) {
    const message = `The mail was handed to ${name}, which did not say whether it took it: ${why}.`;
    return new StepError(message, { doubt: 'lost' }, { cause });
  }
  const advice = code === 'EAUTH' ? ' Check the user and the password in SMTP_URL.' : '';
  return new StepError(`No mail was sent through ${name}: ${why}.${advice}`, { code: 'unsent', status }, { cause });
}
