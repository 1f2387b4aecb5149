import { randomBytes } from 'node:crypto';
import { fingerprint } from '../activities/value-text.ts';
import type { Notice } from '../protocol/notices.ts';
import type { Channel } from './channels/channel.ts';
import { screen } from './masks.ts';
import { closeNotice, type Post } from './post.ts';
import { matterOf } from './subjects.ts';
import { choicesFor, LABELS, word } from './wording.ts';

/**
 * Sends a notice through one channel, and notes that. A crash between the two sends it again, and since the tokens are
 * stored first, the buttons of both copies work, and only one press counts.
 */
export async function deliver(post: Post, channel: Channel, { id, subject }: Notice): Promise<void> {
  const { notices, signal } = post;
  const { key, answers } = channel;
  const matter = await matterOf(post, subject);
  if (!matter) return closeNotice(post, id);
  const { shown, mask } = await screen(post, matter);
  const offered = choicesFor(shown);
  const objection = offered.length > 0 ? await answers?.objection(signal) : undefined;
  const notice = await notices.change(id, (notice) => {
    if (notice.tokens || offered.length === 0) return notice;
    const byChoice = Object.fromEntries(offered.map((choice) => [choice, randomBytes(18).toString('base64url')]));
    return { ...notice, tokens: { byChoice, at: Date.now() } };
  });
  if (!notice) return;

  const medium = {
    fits: channel.fits,
    hasButtons: answers !== undefined && !objection,
    takesReplies: answers?.takesReplies ?? false,
    remark: objection && 'There are no buttons here. `pawl notify test` says why.',
  };
  const { title, body, choices } = word(shown, notice.edit?.text, medium, mask);
  const buttons = choices.map((choice) => ({ label: LABELS[choice], token: notice.tokens?.byChoice[choice] ?? '' }));
  const edition = fingerprint([id, notice.tokens?.byChoice ?? null], 24);
  const messageId = await channel.send({ id: edition, title, body, buttons }, post.lines[key], signal);

  await notices.change(id, (now) => ({
    ...now,
    // An edit that came meanwhile has yet to be shown.
    told: now.tokens === notice.tokens || !answers ? { ...now.told, [key]: Date.now() } : now.told,
    messages: messageId === undefined ? now.messages : [...now.messages, { channel: key, id: messageId }],
  }));
}
