import { INBOX_KINDS } from '../../protocol/inbox-kinds.ts';
import type { InboxItem } from '../../protocol/run.ts';
import { shortHash } from '../short-hash.ts';
import { sendNotice } from './notices.ts';
import type { Machine } from './state.ts';
import { log, type Visit } from './threads.ts';

type Question = Pick<InboxItem, 'kind' | 'text'> & Partial<InboxItem>;

/** What the run waits for people to settle. Threads that need the same login share one item. */
export function inboxOf({ state }: Machine): InboxItem[] {
  const items = new Map<string, InboxItem>();
  for (const { waiting } of Object.values(state.threads)) {
    if (waiting?.effect.kind === 'person') items.set(waiting.effect.item.id, waiting.effect.item);
  }
  return [...items.values()];
}

/** Makes a new inbox item, and tells of it once. */
export function inboxItem(visit: Visit, unique: string, question: Question): InboxItem {
  const { machine, frame } = visit;
  const { facts, now } = machine.state;
  const id = shortHash(`${facts.chain}/${unique}`);
  const { needs, command: commandFor } = INBOX_KINDS[question.kind];
  const command = commandFor({ id, platform: question.platform, practice: Boolean(facts.realm) });
  const since = new Date(now).toISOString();
  const origin = { runId: facts.runId, workflow: machine.plan.id, step: frame.path };
  const item: InboxItem = { ...question, id, ...origin, since, command, ...(facts.realm && { practice: true }) };
  machine.state.hasActed = true;
  log(visit, 'waiting', `needs ${needs}: ${command}`);
  const error = `Step "${frame.path}" needs ${needs}: ${item.title ?? item.text}\nSettle it with: ${command}`;
  sendNotice(machine, id, { status: 'waiting', reason: item.kind, error, command });
  return item;
}
