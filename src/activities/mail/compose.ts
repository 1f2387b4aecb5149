import { createHash } from 'node:crypto';
import addressparser, { type MailboxAddress } from 'nodemailer/lib/addressparser';
import MailComposer from 'nodemailer/lib/mail-composer';
import { clip } from '../../protocol/clip.ts';
import { StepError } from '../step-runner.ts';
import type { Letter } from './smtp.ts';

type Addresses = string | string[] | null | undefined;

export interface Mail {
  /** Tells this mail from any other. Two attempts with one identity have one Message-ID. */
  identity: string;
  from: string;
  to: Addresses;
  cc?: Addresses;
  bcc?: Addresses;
  replyTo?: Addresses;
  subject: string;
  text?: string;
  html?: string;
  attachments?: { filename: string; content: Buffer }[];
  headers?: Record<string, string>;
}

/** @throws StepError for an address that is none. */
export async function compose({ identity, ...mail }: Mail): Promise<Letter & { messageId: string }> {
  const [from, ...otherSenders] = mailboxes('from', mail.from);
  const to = mailboxes('to', mail.to);
  if (!from || otherSenders.length > 0) throw invalid('"from" must be one address.');
  if (to.length === 0) throw invalid('"to" has no address.');
  // Mail programs drop a message whose id they have seen, and another project may use the same key.
  const digest = createHash('sha256').update(JSON.stringify([identity, from.address, to]));
  const domain = /@([a-z\d.-]+)$/i.exec(from.address)?.[1] ?? 'localhost';
  const messageId = `<${digest.digest('hex').slice(0, 32)}@${domain}>`;
  const message = new MailComposer({
    ...mail,
    from,
    to,
    cc: mailboxes('cc', mail.cc),
    bcc: mailboxes('bcc', mail.bcc),
    replyTo: mailboxes('replyTo', mail.replyTo),
    subject: mail.subject.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').trim(),
    messageId,
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();
  return { envelope: message.getEnvelope(), raw: await message.build(), messageId };
}

/** What follows a line break or stands in a group would become a recipient that nobody chose, so neither is taken. */
function mailboxes(field: string, given: Addresses): MailboxAddress[] {
  return [given ?? []].flat().flatMap((written) => {
    const text = written.trim();
    const shown = JSON.stringify(clip(text, 100));
    if (/[\p{Cc}\u2028\u2029]/u.test(text)) {
      throw invalid(`"${field}" has a line break or a control character: ${shown}. Give several addresses as a list.`);
    }
    return addressparser(text).map((entry) => {
      if (entry.group === undefined && /^[^\s@]+@[^\s@]+$/.test(entry.address)) return entry;
      throw invalid(`"${field}" is not an address: ${shown}. Write ann@example.com, or "Ann" <ann@example.com>.`);
    });
  });
}

const invalid = (cause: string) => new StepError(`No mail was sent. ${cause}`, { code: 'permanent' });
