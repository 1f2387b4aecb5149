import type { InboxItem } from '../../protocol/run.ts';
import { shellCommand } from '../../protocol/shell-command.ts';
import type { Value } from '../../protocol/value.ts';
import { formatDuration } from '../duration.ts';
import type { WaitNode } from '../plan.ts';
import type { Template } from '../template.ts';
import { recall, remember } from './answers.ts';
import { keepDraft, takeDraft } from './drafts.ts';
import type { Reply } from './effects.ts';
import { inboxItem } from './inbox.ts';
import { earlierEdit, reuse } from './reuse.ts';
import type { Event, Move } from './state.ts';
import { enclosingClaim, hasItemSent, isAfresh, log, markLeftOut, nextId, type Visit } from './threads.ts';
import { compute, computeDuration, computeName, computeText } from './values.ts';

type Question = Extract<WaitNode['for'], { kind: 'approve' | 'ask' }>;

export function waitStep(visit: Visit, { for: awaited }: WaitNode, event: Event): Move {
  if (event.kind === 'block-ended') return event.ending;
  if (event.kind === 'reply') return replied(visit, awaited, event.reply);
  if (awaited.kind === 'approve' || awaited.kind === 'ask') return ask(visit, awaited);

  const { state } = visit.machine;
  if (awaited.kind === 'time') {
    const ms = computeDuration(visit, awaited.duration, 'wait');
    if (state.facts.dryRun) return leaveOut(visit, `would wait ${formatDuration(ms)}`);
    const waited = reuse(visit, formatDuration(ms));
    if (waited) return waited;
    log(visit, 'waiting', `for ${formatDuration(ms)}`);
    return { wait: { kind: 'timer', until: state.now + ms } };
  }
  const name = computeName(visit, awaited.name, 'signal');
  if (state.facts.dryRun) return leaveOut(visit, `would wait for the signal "${name}"`);
  const received = reuse(visit, { signal: name });
  if (received) return received;
  const early = state.signals.findIndex((signal) => signal.name === name);
  if (early >= 0) return { value: state.signals.splice(early, 1)[0]?.payload ?? null };
  log(visit, 'waiting', `for the signal "${name}": ${shellCommand('pawl', 'signal', state.facts.runId, name)}`);
  return { wait: { kind: 'signal', name, until: expiry(visit, awaited.timeout) } };
}

/** In a dry run, says what a step would have done and goes on without its value. */
export function leaveOut(visit: Visit, what: string, value: Value = null): Move {
  if (value === null) visit.machine.state.leftOut = true;
  markLeftOut(visit);
  log(visit, 'skipped', `dry run: ${what}`);
  return { value };
}

function expiry(visit: Visit, timeout: Template | undefined): number | undefined {
  return timeout && visit.machine.state.now + computeDuration(visit, timeout, 'timeout');
}

function ask(visit: Visit, question: Question): Move {
  const text = computeText(visit, question.text);
  if (visit.machine.state.facts.dryRun) {
    if (question.kind === 'ask') return leaveOut(visit, `would ask: ${text}`);
    return leaveOut(visit, `would ask for approval of: ${text}`, { approved: true, text });
  }
  const earlier = recall(visit, text);
  if (earlier) return earlier;
  const until = expiry(visit, question.timeout ?? patienceOf(visit, question));
  const details: Partial<InboxItem> =
    question.kind === 'approve'
      ? {
          title: withCaution(visit, question.title && computeText(visit, question.title)),
          about: question.about && computeText(visit, question.about),
          details: question.details,
        }
      : { schema: question.schema && compute(visit, question.schema), files: filesOf(visit, question.files) };
  const input = { [question.kind]: text, about: details.about ?? null, schema: details.schema ?? null };
  visit.frame.input = input;
  const approved = question.kind === 'approve' ? approvedBefore(visit, text, details.about) : undefined;
  const reused = approved?.isKept ? approved.move : reuse(visit, input);
  if (reused && 'value' in reused) remember(visit, text, reused.value);
  if (reused) return reused;
  if (approved) details.title = [details.title, approved.note].filter(Boolean).join('\n');
  if (until !== undefined) details.expiresAt = new Date(until).toISOString();
  const item = inboxItem(visit, nextId(visit.thread), {
    kind: question.kind,
    text: approved?.edit ?? text,
    ...details,
  });
  return { wait: { kind: 'person', item, until } };
}

/** What to show if the approval must be given again. If the item has kept a draft, that alone decides whether it must. */
function approvedBefore(
  visit: Visit,
  text: string,
  about?: string,
): { isKept: boolean; move?: Move; edit?: string; note: string } | undefined {
  const draft = takeDraft(visit, { text, about });
  const edit = draft ? (draft.edited ? draft.text : undefined) : earlierEdit(visit);
  if (!draft && edit === undefined) return undefined;
  const move = draft && draft.objection === undefined ? { value: { approved: true, text: draft.text } } : undefined;
  const why = draft && `This was approved before, but ${draft.objection}.`;
  const proposal = edit !== undefined && `It is shown as it was edited. The step now proposes: ${text}`;
  return { isKept: draft !== undefined, move, edit, note: [why, proposal].filter(Boolean).join(' ') };
}

function patienceOf(visit: Visit, question: Question): Template | undefined {
  const patience = question.kind === 'ask' ? question.patience : undefined;
  return patience && compute(visit, patience) !== null ? patience : undefined;
}

function filesOf(visit: Visit, files: Template | undefined): InboxItem['files'] {
  return ((files && compute(visit, files)) ?? undefined) as InboxItem['files'];
}

const CAUTIONS = {
  acted: 'An earlier run has already acted on this item. What it did is not done again, whatever you answer.',
  'may-have-acted': 'An earlier run may already have acted on this item: see `pawl status`.',
};

function withCaution(visit: Visit, title: string | undefined): string | undefined {
  const hasSent = hasItemSent(visit) && !isAfresh(visit);
  const earlier = enclosingClaim(visit.machine, visit.thread)?.earlier ?? (hasSent && 'acted');
  return earlier ? [title, CAUTIONS[earlier]].filter(Boolean).join('\n') : title;
}

function replied(visit: Visit, awaited: WaitNode['for'], reply: Reply): Move {
  if (awaited.kind === 'time') return { value: null };
  if (reply.kind === 'signal') return { value: reply.payload };
  if (awaited.kind === 'signal') return { exit: { kind: 'error', message: 'The signal did not come in time.' } };

  if (reply.kind === 'time-up' && awaited.kind === 'ask' && awaited.patience) {
    log(visit, 'skipped', 'not answered in time');
    return { value: null };
  }
  const step = `Step "${visit.frame.path}"`;
  if (reply.kind !== 'person' || reply.answer.kind === 'reject') {
    const forGood = reply.kind === 'person';
    log(visit, 'skipped', forGood ? 'rejected' : 'not answered in time');
    return {
      exit: { kind: 'rejected', message: `${step} was ${forGood ? 'rejected' : 'not answered in time'}.`, forGood },
    };
  }
  const { answer, asked } = reply;
  const edited = answer.kind === 'approve' ? answer.text : undefined;
  const value = answer.kind === 'answer' ? answer.value : { approved: true, text: edited ?? asked };
  log(visit, 'finished', answer.kind === 'answer' ? 'answered' : 'approved');
  // The inbox may have shown an earlier edit in place of the step's own text.
  const { approve: written = asked, about } = visit.frame.input as { approve?: string; about: string | null };
  if (answer.kind === 'approve') keepDraft(visit, { text: written, about: about ?? undefined }, edited ?? asked);
  remember(visit, written, value);
  return { value };
}
