import { settleDoubt } from '../client/doubts/doubts.ts';
import { settleItem, tryText } from '../client/inbox/inbox.ts';
import { Session } from '../client/session.ts';
import { wentOnAt } from '../project/folder/state-identity.ts';
import { isDisconnection, isOutage } from '../project/temporal/outage.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { INBOX_KINDS, takesAnswer } from '../protocol/inbox-kinds.ts';
import { isSameSecret } from '../protocol/is-same-secret.ts';
import { displayKey } from '../protocol/key-ref.ts';
import type { Choice, Notice } from '../protocol/notices.ts';
import { afterResolving } from '../protocol/resolution-words.ts';
import { answerValue } from '../protocol/typed-values.ts';
import type { Channel, Deed } from './channels/channel.ts';
import { screen } from './masks.ts';
import { closeNotice, isFromBefore, type Post, retireMessages, withoutButtons } from './post.ts';
import { type Matter, matterOf } from './subjects.ts';
import { gistOf } from './wording.ts';

/** It must also be true of a press that counted, and comes again after a crash. */
const DEAD_BUTTON =
  'That button does nothing now. It has been used, its text has been edited, or what it was for no longer waits.';
const STRAY_REPLY = 'That did nothing. To edit a draft or answer a question, reply to a notice that still waits.';

/**
 * Does what a person asked for, and yields what to tell them, if anything. Calls must come one at a time. After a crash
 * the same deed may come again, and then changes nothing.
 */
export async function takeAnswer(post: Post, channel: Channel, deed: Deed): Promise<string | undefined> {
  const session = new Session(post.project, { borrowed: post.temporal });
  try {
    return await (deed.kind === 'press' ? pressed(post, session, deed.token) : replied(post, session, channel, deed));
  } catch (error) {
    if (isOutage(error) || isDisconnection(error) || post.signal.aborted) throw error;
    // Any other fault is this answer's own, and must not hold up those behind it.
    return error instanceof PawlError ? error.message : `That may not have counted: ${messageOf(error)}`;
  }
}

function choiceOf({ tokens }: Notice, token: string): Choice | undefined {
  return Object.entries(tokens?.byChoice ?? {}).find(([, own]) => isSameSecret(token, own))?.[0] as Choice | undefined;
}

async function pressed(post: Post, session: Session, token: string): Promise<string> {
  const standbyEnded = wentOnAt(post.project);
  const notice = await post.notices.find((each) => !!choiceOf(each, token) && !isFromBefore(each, standbyEnded));
  const choice = notice && choiceOf(notice, token);
  const matter = notice && (await matterOf(post, notice.subject));
  let outcome: string;
  if (notice && matter?.kind === 'effect') {
    const { ref } = matter.entry;
    const done = choice === 'done';
    const { shown, mask } = await screen(post, matter);
    const resolved = await settleDoubt(session, ref.store, displayKey(ref), { done });
    const key = shown === matter ? mask(resolved.key) : 'The key';
    outcome = `${key} is ${done ? 'done' : 'not done'}. ${afterResolving(resolved)}`;
  } else if (notice && matter?.kind === 'item') {
    const { item } = matter;
    const answer = choice === 'approve' ? { kind: choice, text: notice.edit?.text } : { kind: 'reject' as const };
    outcome = await wordConfirmation(post, notice, matter, choice === 'approve' ? 'Approved' : 'Rejected');
    try {
      await settleItem(session, item, answer);
    } catch (error) {
      if (!(error instanceof PawlError && error.code === 'usage')) throw error;
      return screenFault(post, matter, error.message);
    }
  } else {
    return DEAD_BUTTON;
  }
  await closeNotice(post, notice.id);
  return outcome;
}

/** Call this while the run still waits, since its secrets can be masked only as long as it has its shell. */
async function wordConfirmation(
  post: Post,
  { edit }: Notice,
  matter: Extract<Matter, { kind: 'item' }>,
  verb: string,
): Promise<string> {
  const { shown, mask } = await screen(post, matter);
  const said = `${verb}: step "${matter.item.step}" of ${matter.item.runId}`;
  return shown === matter ? `${said} (${gistOf(matter.item, edit?.text, mask)}).` : `${said}.`;
}

/** The error that a text would lead to may quote any of its run's values. */
async function screenFault(post: Post, matter: Matter, fault: string): Promise<string> {
  const { shown, mask } = await screen(post, matter);
  return shown === matter ? mask(fault) : 'That was not taken, as the run would fail on it. See why at the computer.';
}

async function replied(post: Post, session: Session, { key }: Channel, reply: Extract<Deed, { kind: 'reply' }>) {
  const { text, toMessage, token = '' } = reply;
  const notice = await post.notices.find(
    (each) => each.messages.some(({ channel, id }) => channel === key && id === toMessage) || !!choiceOf(each, token),
  );
  const matter = notice && (await matterOf(post, notice.subject));
  if (!notice || matter?.kind !== 'item') return STRAY_REPLY;
  const { item } = matter;
  if (takesAnswer(item, 'answer')) {
    const confirmation = await wordConfirmation(post, notice, matter, 'Answered');
    await settleItem(session, item, { kind: 'answer', value: answerValue(text, item) });
    await closeNotice(post, notice.id);
    return confirmation;
  }
  if (!INBOX_KINDS[item.kind].takesEdit) return `That did nothing, as this takes no text. Use \`${item.command}\`.`;
  // A reply may be a slip, or a remark such as "no". So it approves nothing, and comes back with buttons of its own.
  const by = `${key}/${reply.id}`;
  if (notice.edit?.by === by) return undefined;
  const fault = await tryText(session, item, text);
  if (fault) return screenFault(post, matter, `That edit was not taken, as the run would fail on it: ${fault}`);
  retireMessages(post, notice);
  await post.notices.change(notice.id, (now) => ({ ...withoutButtons(post, now), edit: { text, by } }));
  return undefined;
}
