import type { Mask } from '../project/folder/mask.ts';
import type { Project } from '../project/folder/project.ts';
import type { Variables } from '../project/folder/variable-kinds.ts';
import type { Temporal } from '../project/temporal/temporal.ts';
import type { Lines, Notice } from '../protocol/notices.ts';
import type { Channel } from './channels/channel.ts';
import type { OpenNotices } from './open-notices.ts';

/** What the courier's loops share, for as long as the settings stay the same. */
export interface Post {
  project: Project;
  temporal: Temporal;
  env: Variables;
  channels: Channel[];
  lines: Lines;
  notices: OpenNotices;
  mask: Mask;
  signal: AbortSignal;
}

/** Whether the channel has yet to get the notice as it now stands. */
export function isDue({ subject, told }: Notice, { key }: Channel): boolean {
  return !told[key] && (subject.kind !== 'plain' || (subject.channel ?? key) === key);
}

/** Whether its buttons are older than a standby's end. Another copy of the state may have acted on a press of those. */
export const isFromBefore = ({ tokens }: Notice, standbyEnded: number) => !!tokens && tokens.at < standbyEnded;

/** The notice with no button that counts, and due again wherever it had buttons. */
export function withoutButtons({ channels }: Post, notice: Notice): Notice {
  const onlyTells = (key: string) => channels.some((channel) => channel.key === key && !channel.answers);
  const told = Object.fromEntries(Object.entries(notice.told).filter(([key]) => onlyTells(key)));
  return { ...notice, tokens: undefined, told };
}

/** Takes the buttons off a notice's messages. They no longer count either way, so nothing waits for this. */
export function retireMessages({ channels, signal }: Post, { messages }: Notice): void {
  for (const { channel, id } of messages) {
    const { answers } = channels.find(({ key }) => key === channel) ?? {};
    answers?.retire?.(id, signal).catch(() => {});
  }
}

/** Closes a notice whose subject is settled. */
export async function closeNotice(post: Post, id: string): Promise<void> {
  await post.notices.change(id, (notice) => {
    retireMessages(post, notice);
    return null;
  });
}
