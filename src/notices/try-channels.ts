import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Diagnosis } from '../client/admin/doctor.ts';
import { isNotifyFileTaken, notifyFile } from '../project/catalog/notify-file.ts';
import { environmentOf, withDotEnv } from '../project/folder/dot-env.ts';
import type { Project } from '../project/folder/project.ts';
import { type Variables, variablesIn } from '../project/folder/variable-kinds.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { noticeGuides } from '../protocol/notice-guides.ts';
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

/** The project's channels, with the secrets to hide. @throws PawlError if `config/notify.json` cannot be used. */
async function openAll(project: Project) {
  if (isNotifyFileTaken(project)) {
    const cause = 'config/notify.json is the config of your workflow "notify", so it cannot set up notices.';
    throw new PawlError('refused', `${cause} Give that workflow another id.`);
  }
  const settings = existsSync(notifyFile(project)) ? readSettings(project) : {};
  const kept = withDotEnv(project, {});
  const env = { ...variablesIn(process.env), ...kept };
  const channels = await openChannels(settings, env);
  const warnings = variablesNamedIn(settings)
    .filter((name) => name in env && !(name in kept))
    .map((name) => `${name} comes from this shell, which a restart forgets. Put it in the project's .env.`);
  return { settings, env, channels, warnings, mask: projectMask(env, channels) };
}

/** For the console: where each channel leads, or what is wrong with it. It sends nothing, and tells no secret. */
export async function listChannels(project: Project) {
  const { channels, warnings, mask } = await openAll(project);
  const listed = channels.map(({ name, destination, fault }) => ({
    name,
    destination: mask(destination),
    fault: fault && mask(fault),
  }));
  return { channels: listed, warnings };
}

/**
 * Sends a notice through each channel, or `only` through that one, at once and without a server.
 * @throws PawlError with the steps to take, if there is no channel.
 */
export async function tryChannels(project: Project, only?: string) {
  const { settings, env, channels: all, warnings, mask } = await openAll(project);
  if (all.length === 0) throw new PawlError('environment', firstSteps());
  const channels = all.filter(({ name }) => name === (only ?? name));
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
  if (chats.length === 0) return 'It has no "chat" yet. Send your bot any message in Telegram, and test again.';
  const choices = chats.map(({ id, name }) => `"chat": ${id} for ${JSON.stringify(name)}`).join(', or ');
  return `It has no "chat" yet. Add yours under "telegram" in config/notify.json: ${choices}.`;
}

function firstSteps(): string {
  const guides = noticeGuides().map(({ title, steps }) => {
    const lines = steps.map(({ say, write }, at) => `  ${at + 1}. ${write ? `${say.padEnd(30)} ${write}` : say}`);
    return [`${title}:`, ...lines].join('\n');
  });
  return ['No channel is set up yet. Choose one, and then run `pawl notify test` again.', ...guides].join('\n\n');
}
