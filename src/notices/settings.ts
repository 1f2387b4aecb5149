import { z } from 'zod';
import { resolveEnv } from '../activities/step/resolve-env.ts';
import { checkShape } from '../formats/check-shape.ts';
import { EnvMarks } from '../formats/env-marks.ts';
import { formatProblem, isError } from '../formats/problem.ts';
import { Place } from '../formats/source/place.ts';
import { MASK } from '../plan/settings.ts';
import { notifyFile } from '../project/catalog/notify-file.ts';
import { readSource } from '../project/catalog/read-source.ts';
import type { Project } from '../project/folder/project.ts';
import type { Variables } from '../project/folder/variable-kinds.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { isMap, mapStrings, type Value } from '../protocol/value.ts';
import type { Channel } from './channels/channel.ts';
import { ntfy } from './channels/ntfy.ts';
import { telegram } from './channels/telegram.ts';

const text = z.string();

const ntfySchema = z.strictObject({
  url: text.describe("The topic's address, such as https://ntfy.sh/${NTFY_TOPIC}."),
  token: text.optional().describe('An access token, if the server wants one.'),
});

const telegramSchema = z.strictObject({
  token: text.describe("The bot's token, such as ${TELEGRAM_TOKEN}."),
  chat: z
    .union([z.int(), text], 'a number')
    .optional()
    .describe('The number of the chat. `pawl notify test` finds it.'),
  url: text.optional().describe('The Bot API server. Default: https://api.telegram.org.'),
});

const emailSchema = z.strictObject({
  to: z.union([text, z.array(text).min(1)], 'an address or a list of them').describe('Who gets the notices.'),
  from: text.optional().describe('The sender. Default: SMTP_FROM, else the user in SMTP_URL.'),
});

const settingsSchema = z.strictObject({ ntfy: ntfySchema, telegram: telegramSchema, email: emailSchema }).partial();
const fileSchema = settingsSchema.extend({ $schema: text.optional() });

export const settingsJsonSchema = () => z.toJSONSchema(fileSchema, { target: 'draft-7' });

/** `config/notify.json` as it is written, with `${NAME}` not yet filled in. */
export type Settings = z.infer<typeof settingsSchema>;
type ChannelName = keyof Settings;

/** @throws PawlError `usage` with each fault of the file. */
export function readSettings(project: Project): Settings {
  const source = readSource(project, notifyFile(project));
  const problems = [...source.problems, ...source.repeatedKeys];
  const place = new Place(source, (problem) => problems.push(problem));
  const { value } = source;
  // A message quotes the value that it is about, and any text here may be a token or a secret topic.
  const masked = mapStrings(value ?? null, () => MASK);
  if (isMap(masked)) checkShape(fileSchema, masked, place, { subject: 'this file' });
  if (value && !isMap(value)) place.error('This file must hold a map.', 'Write {"ntfy": {"url": "…"}}.');
  const errors = problems.filter(isError);
  if (errors.length > 0) throw new PawlError('usage', errors.map(formatProblem).join('\n'));
  const { $schema: _, ...channels } = (value || {}) as z.infer<typeof fileSchema>;
  return channels;
}

/** @throws if a variable is not set. */
export function filledIn<Written extends Value>(written: Written, env: Variables): Written {
  const marks = new EnvMarks();
  const marked = mapStrings(written, (each) => marks.mark(each));
  return mapStrings(resolveEnv(marked, marks.refs, env), (each) => each.trim()) as Written;
}

export function variablesNamedIn(settings: Settings): string[] {
  const marks = new EnvMarks();
  mapStrings(settings, (each) => marks.mark(each));
  return [...Object.values(marks.refs).map(({ name }) => name), ...(settings.email ? ['SMTP_URL', 'SMTP_FROM'] : [])];
}

const OPENERS: {
  [Name in ChannelName]-?: (settings: NonNullable<Settings[Name]>, env: Variables) => Channel | Promise<Channel>;
} = {
  ntfy,
  telegram,
  email: async (settings, env) => (await import('./channels/mail.ts')).mail(settings, env),
};

/** A channel that is set up wrongly is one that is down: its notices wait, and the others go on. */
export function openChannels(settings: Settings, env: Variables): Promise<(Channel & { fault?: string })[]> {
  const opening = Object.entries(settings).map(async ([name, written]) => {
    try {
      return await OPENERS[name as ChannelName](filledIn(written, env) as never, env);
    } catch (error) {
      const send = () => Promise.reject(error);
      return { name, destination: '', key: name, secrets: [], fits: () => true, send, fault: messageOf(error) };
    }
  });
  return Promise.all(opening);
}
