import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Diagnosis } from '../client/admin/doctor.ts';
import { isNotifyFileTaken, notifyFile } from '../project/catalog/notify-file.ts';
import { environmentOf, withDotEnv } from '../project/folder/dot-env.ts';
import type { Project } from '../project/folder/project.ts';
import { type Variables, variablesIn } from '../project/folder/variable-kinds.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import type { Channel } from './channels/channel.ts';
import { recentChats, type TelegramSettings } from './channels/telegram.ts';
import { projectMask } from './masks.ts';
import { filledIn, openChannels, readSettings, variablesNamedIn } from './settings.ts';

export interface ChannelTrial {
  channel: string;
  sent: boolean;
  /** Whether a draft can be approved through it. */
  buttons: boolean;
  /** What is wrong, and the next step. */
  problem?: string;
}

const PATIENCE_MS = 60_000;

/**
 * Sends a notice through each channel, at once and without a server.
 * @throws PawlError with the steps to take, if there is no channel.
 */
export async function tryChannels(project: Project): Promise<{ channels: ChannelTrial[]; warnings: string[] }> {
  if (isNotifyFileTaken(project)) {
    const cause = 'config/notify.json is the config of your workflow "notify", so it cannot set up notices.';
    throw new PawlError('refused', `${cause} Give that workflow another id.`);
  }
  const settings = existsSync(notifyFile(project)) ? readSettings(project) : {};
  if (Object.keys(settings).length === 0) throw new PawlError('environment', firstSteps());
  const kept = withDotEnv(project, {});
  const env = { ...variablesIn(process.env), ...kept };
  const channels = await openChannels(settings, env);
  const mask = projectMask(env, channels);
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const trials = channels.map(async (channel): Promise<ChannelTrial> => {
    try {
      const { telegram } = settings;
      const lacksChat = channel.name === 'telegram' && telegram && !telegram.chat;
      if (lacksChat) throw new Error(await adviceOnChat(filledIn(telegram, env), env, signal));
      return await tryChannel(project, channel, signal);
    } catch (error) {
      return { channel: channel.name, sent: false, buttons: false, problem: mask(messageOf(error)) };
    }
  });
  const warnings = variablesNamedIn(settings)
    .filter((name) => name in env && !(name in kept))
    .map((name) => `${name} comes from this shell, which a restart forgets. Put it in the project's .env.`);
  return { channels: await Promise.all(trials), warnings };
}

/** For `pawl doctor`: what is wrong with each channel's settings. It sends nothing. */
export async function examineChannels(project: Project): Promise<Diagnosis[]> {
  if (isNotifyFileTaken(project)) return [];
  try {
    const channels = await openChannels(readSettings(project), environmentOf(project));
    return channels.map(({ name, fault }) => ({
      name: `notices by ${name}`,
      status: fault ? 'critical' : 'ok',
      detail: fault ?? 'set up; `pawl notify test` tries it',
    }));
  } catch (error) {
    return [{ name: 'notices', status: 'critical', detail: messageOf(error) }];
  }
}

async function tryChannel({ root }: Project, channel: Channel, signal: AbortSignal): Promise<ChannelTrial> {
  const body = `Notices of the project "${basename(root)}" will arrive here.`;
  await channel.send(
    { id: randomBytes(12).toString('hex'), title: 'pawl: a test', body, buttons: [] },
    undefined,
    signal,
  );
  const problem = await channel.answers?.objection(signal).catch(messageOf);
  return { channel: channel.name, sent: true, buttons: channel.answers !== undefined && !problem, problem };
}

async function adviceOnChat(settings: TelegramSettings, env: Variables, signal: AbortSignal): Promise<string> {
  const chats = await recentChats(settings, env, signal);
  if (chats.length === 0) return 'It has no "chat" yet. Send your bot any message in Telegram, and run this again.';
  const choices = chats.map(({ id, name }) => `"chat": ${id} for ${JSON.stringify(name)}`).join(', or ');
  return `It has no "chat" yet. Add yours under "telegram" in config/notify.json: ${choices}.`;
}

const firstSteps = () => `No channel is set up yet. Choose one, and then run \`pawl notify test\` again.

ntfy, which needs no account:
  1. Add this line to .env:         NTFY_TOPIC=pawl-${randomBytes(16).toString('hex')}
  2. Write config/notify.json:      {"ntfy": {"url": "https://ntfy.sh/\${NTFY_TOPIC}"}}
  3. Install the ntfy app, and subscribe to that topic. Keep its name to yourself.

Telegram, where a reply can also edit a draft:
  1. Send /newbot to @BotFather, and add the token that you get to .env as TELEGRAM_TOKEN.
  2. Write config/notify.json:      {"telegram": {"token": "\${TELEGRAM_TOKEN}"}}
  3. Send your new bot any message. The next test tells you the number of your chat.

Mail, which has no buttons:
  1. Add a line like this to .env:  SMTP_URL=smtps://user:password@smtp.example.com:465
  2. Write config/notify.json:      {"email": {"to": "me@example.com"}}`;
