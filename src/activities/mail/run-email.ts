import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { fileFailure, resolveFile } from '../files/file-failure.ts';
import { parseInput, StepError, type StepRunner } from '../step-runner.ts';
import { compose } from './compose.ts';
import { mailServerIn, sendLetter } from './smtp.ts';

/** A message is put together in memory, and hardly any server takes one this large. */
const MOST_ATTACHED_MB = 50;

const addresses = z.union([z.string(), z.array(z.string())]).nullish();
const text = z.union([z.string(), z.number(), z.boolean()], 'Expected text').transform(String);
const body = text.nullish().transform((given) => given ?? undefined);

const emailSchema = z.object({
  to: addresses,
  cc: addresses,
  bcc: addresses,
  from: z.string().nullish(),
  replyTo: addresses,
  subject: text,
  text: body,
  html: body,
  // An expression may yield several paths, or none.
  attach: z.array(z.object({ path: addresses, within: z.string().optional() })).default([]),
});

export const runEmail: StepRunner = async (input, context) => {
  const { attach, ...mail } = parseInput(emailSchema, input);
  const server = mailServerIn(context.env);
  const paths = attach.flatMap(({ path, within }) =>
    [path ?? []].flat().map((each) => resolveFile('read', { path: each, within }, context.cwd)),
  );
  const letter = await compose({
    ...mail,
    to: mail.to,
    from: mail.from ?? server.sender,
    identity: context.once?.key ?? context.visit,
    attachments: await readAttachments(paths),
  });
  const sent = await sendLetter(server, letter, context.signal, async () => {
    await context.aboutToAct?.();
    await context.once?.intend();
  });
  const { accepted, rejected, rejectedErrors = [] } = sent;
  // The others have the mail, so the step has acted and must not be tried again.
  const warnings = rejectedErrors.map(
    ({ recipient, response }) => `The mail did not go to ${recipient}, though it went to the others: ${response}`,
  );
  return { value: { messageId: letter.messageId, accepted, rejected }, ...(warnings.length > 0 && { warnings }) };
};

async function readAttachments(paths: string[]) {
  const attachments = [];
  let bytes = 0;
  for (const path of paths) {
    try {
      bytes += (await stat(path)).size;
      if (bytes > MOST_ATTACHED_MB * 1e6) {
        const message = `With ${path}, the attachments are over ${MOST_ATTACHED_MB} MB. Send a link instead.`;
        throw new StepError(message, { code: 'permanent' });
      }
      attachments.push({ filename: basename(path), content: await readFile(path) });
    } catch (error) {
      throw fileFailure('read', path, error);
    }
  }
  return attachments;
}
