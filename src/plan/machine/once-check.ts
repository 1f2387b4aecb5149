import { clip } from '../../protocol/clip.ts';
import type { KeyRef } from '../../protocol/key-ref.ts';
import { CHECK_STORE, type FirstLook, type KeyEntry } from '../../protocol/ledger.ts';
import type { ProofFinding } from '../../protocol/proof.ts';
import { isMap, type Value, type ValueMap } from '../../protocol/value.ts';
import { formatDuration } from '../duration.ts';
import { showEnvMarks } from '../env-refs.ts';
import { ExpressionError } from '../expressions/evaluate.ts';
import type { Check } from '../plan.ts';
import { shortHash } from '../short-hash.ts';
import { fingerprintOf } from './memory.ts';
import type { Ending, Move, Verdict } from './state.ts';
import { leavePage, log, type OnceStep, warn } from './threads.ts';
import { namingItem } from './unknown-effects.ts';
import { compute, computeFlag, orError, runValue, visibleSteps } from './values.ts';
import { afterOnlyLook, lookOnce } from './version-1/check.ts';

/*
 * A `once` step's check, which is believed only as far as it has earned it. It runs at three moments:
 *
 * 1. Ahead of the effect, so that an older post with the same words is not taken for this one.
 * 2. In doubt, again and again until it finds the effect or `settle` has passed.
 * 3. Now and then after a confirmed effect. A check that misses what surely happened cannot prove anything absent.
 */

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 10_000;
/** How much longer the looking may go on once the run has been told to stop. */
const AFTER_STOP_MS = 10_000;
const AUDIT_EVERY_MS = 86_400_000;
const SOUGHT_CHARS = 40;

/** What one look came to. `seen` is a digest of all that the steps yielded. */
type Finding =
  | { kind: 'failed'; why: string }
  | { kind: 'found'; receipt: Value; receiptDigest: string }
  | { kind: 'missing'; absent: boolean; seen?: string };

export function firstLook(step: OnceStep, check: Check): Move {
  step.once.phase = 'first-look';
  return look(step, check, null);
}

export function noteFirstLook(step: OnceStep, check: Check, ending: Ending): void {
  const { once } = step;
  const finding = findingOf(step, check, ending);
  const hasLooked = !hasFailed(ending) && once.look?.flaw !== 'failed';
  if (check.usesSelf === 'to-judge' && hasLooked) once.firstSteps = visibleSteps(step);
  // A check that looks where `self` points has nowhere to look yet, and cannot come upon an older effect there.
  const isBlind = check.usesSelf === 'to-look' && finding.kind === 'failed';
  once.before = isBlind ? {} : baselineOf(finding, check);
  if (once.before === 'failed' && !once.firstSteps) log(step, 'note', 'Its check failed, and will settle nothing.');
}

/** The step cannot tell whether it acted. Its tab is closed first, or it might yet send after the check has looked. */
export function beginDoubt(step: OnceStep, doubt: string): Move | Verdict {
  const { platform } = step.node;
  log(step, 'note', `It is unclear whether the step acted. ${doubt.split('\n')[0]}`);
  step.once.phase = 'check';
  step.once.doubt = namingItem(step, doubt);
  return platform === undefined ? lookInDoubt(step) : { wait: { kind: 'close-tab', platform } };
}

export function tabClosed(step: OnceStep, closed: boolean): Move | Verdict {
  if (!closed) Object.assign(step.once, { checkFlawed: true, caution: 'its tab could not be closed' });
  return lookInDoubt(step);
}

/** An earlier run left the key unknown. This one may look, but not act. */
export function inheritDoubt(
  step: OnceStep,
  { reason, before, self }: KeyEntry & { state: 'unknown' },
): Move | Verdict {
  const caution = 'only the run that made the attempt may make another';
  Object.assign(step.once, { phase: 'check', doubt: reason, inherited: true, before, caution });
  if (step.rules.check?.usesSelf) step.thread.scope.names.self = self ?? null;
  return lookInDoubt(step);
}

function lookInDoubt(step: OnceStep): Move | Verdict {
  const { machine, once, rules } = step;
  const { check } = rules;
  if (machine.plan.version === 1) return lookOnce(step);
  if (!check || machine.state.stop === 'now') return unknown('');
  if (once.firstSteps) once.before = baselineOf(judge(step, check, { steps: once.firstSteps }), check);
  if (once.before === 'failed' || (rules.proof && !once.before?.sighting)) {
    return unknown(`Its ${nounFor(step)} settles nothing, as it could not look ahead of the step.`);
  }
  if ((once.before?.check ?? check.digest) !== check.digest || (once.before?.sighting && !rules.proof)) {
    return unknown(
      'Its check settles nothing: it was edited after the step acted, and might take an older effect for this one.',
    );
  }
  if (once.before?.found !== undefined && !check.receipt) {
    return unknown(
      'Its check settles nothing: "found" held ahead of the step, and it has no "receipt" to tell a new effect by.',
    );
  }
  once.looking = lookingFor(step, once.inherited ? 0 : once.settleMs);
  return look(step, check);
}

export function lookedInDoubt(step: OnceStep, check: Check, ending: Ending): Move | Verdict {
  const { machine, once } = step;
  if (machine.plan.version === 1) return afterOnlyLook(step, ending);
  const noun = nounFor(step);
  const before = typeof once.before === 'object' ? once.before : {};
  const finding = findingOf(step, check, ending);
  if (finding.kind === 'found' && finding.receiptDigest !== before.found) {
    log(step, 'note', `The ${noun} found the effect.`);
    return { verdict: 'found', receipt: finding.receipt };
  }
  once.caution ??= objectionToAbsent(finding, before.seen);
  const again = lookAfterPause(step, check);
  if (again) return again;

  if (finding.kind === 'failed') return unknown(`Its ${noun} ${finding.why}`);
  if (finding.kind === 'found') return unknown('Its check found only what was there ahead of the step.');
  if (!finding.absent) return unknown(`Its ${noun} did not find it.${whereProofLooked(step)}`);
  const caution = once.caution ?? (once.lastChance && 'this was already the second attempt');
  if (caution) return unknown(`Its ${noun} did not find it, but ${caution}.`);
  return { wait: { kind: 'peek', refs: [auditKey(step, check)] } };
}

function objectionToAbsent(finding: Finding, seenBefore: string | undefined): string | undefined {
  if (finding.kind !== 'missing' || !finding.absent) return '"absent" did not hold at every look';
  if (finding.seen === undefined || seenBefore === undefined) return 'a step of the check failed or warned';
  return finding.seen === seenBefore ? undefined : 'it saw something that it had not seen ahead of the step';
}

/** `absent` has held throughout. That allows a second attempt, unless this check has missed an effect before. */
export function tryAgainIfTrusted(step: OnceStep, audited: KeyEntry | undefined): Move | Verdict {
  const { machine, frame, once } = step;
  const noun = nounFor(step);
  if (audited?.state === 'rejected') {
    return unknown(
      `Its ${noun} did not find it, but has also missed an effect that surely happened. Mend the ${noun}.`,
    );
  }
  const span = formatDuration(once.settleMs);
  warn(machine, `Step "${frame.path}" got a second attempt, as its ${noun} saw no sign of the first in ${span}.`);
  return { verdict: 'absent' };
}

/** After a confirmed effect: asks the ledger when the check was last tested, unless there is no check to test. */
export function beginAudit(step: OnceStep, receipt: Value, self: Value): Move | undefined {
  const { machine, rules, once } = step;
  if (!rules.check || machine.plan.version === 1 || machine.state.stop) return undefined;
  Object.assign(once, { phase: 'audit', confirmed: { receipt, page: { url: (isMap(self) && self.url) || null } } });
  return { wait: { kind: 'peek', refs: [auditKey(step, rules.check)] } };
}

export function auditIfDue(step: OnceStep, check: Check, audited: KeyEntry | undefined): Move {
  const { now } = step.machine.state;
  const isDue = audited?.state === 'done' ? now - audited.at > AUDIT_EVERY_MS : audited?.state !== 'rejected';
  if (!isDue) return { value: step.once.confirmed?.receipt ?? null };
  log(step, 'note', `Testing its ${nounFor(step)} on this effect.`);
  step.once.looking = lookingFor(step, step.once.settleMs);
  return look(step, check);
}

export function audited(step: OnceStep, check: Check, ending: Ending): Move {
  const { machine, frame, once, node } = step;
  const finding = findingOf(step, check, ending);
  const again = finding.kind === 'missing' && !machine.state.stop && lookAfterPause(step, check);
  if (again) return again;
  const afterwards = { value: once.confirmed?.receipt ?? null };
  if (node.platform !== undefined) leavePage(step, node.platform, once.confirmed?.page ?? null);
  if (machine.state.stop) return afterwards;
  const noun = nounFor(step);
  if (finding.kind === 'failed') {
    warn(machine, `Step "${frame.path}" acted, but its ${noun} ${finding.why.split('\n', 1)}`);
    return afterwards;
  }
  if (finding.kind === 'missing') {
    const advice = `Mend the ${noun}.${check.absent ? ' Until it is edited, it allows no second attempt.' : ''}`;
    warn(
      machine,
      `Step "${frame.path}" surely acted, but its ${noun} did not find that.${whereProofLooked(step)} ${advice}`,
    );
  }
  const change = { kind: 'audit', found: finding.kind === 'found' } as const;
  return { wait: { kind: 'key', ref: auditKey(step, check), change }, afterwards };
}

function auditKey({ machine: { plan, state } }: OnceStep, { digest }: Check): KeyRef {
  return { kind: 'once', store: CHECK_STORE, key: `${state.facts.realm ?? ''}${plan.id}/${digest}` };
}

function look(step: OnceStep, check: Check, self?: Value): Move {
  const { thread, once } = step;
  if (check.usesSelf && self !== undefined) thread.scope.names.self = self;
  if (once.proof && typeof once.before === 'object') {
    thread.scope.names.self = { ...once.proof, before: once.before.sighting ?? null, key: { ...once.ref } };
  }
  once.look = { seen: [] };
  return { enter: check.body };
}

function lookingFor({ machine: { state } }: OnceStep, ms: number) {
  return { began: state.now, until: state.now + ms, pauseMs: FIRST_PAUSE_MS };
}

/** The move that looks again after a pause; undefined once the time is up. */
function lookAfterPause(step: OnceStep, check: Check): Move | undefined {
  const { now, stop } = step.machine.state;
  const { looking } = step.once;
  if (!looking || stop === 'now') return undefined;
  if (stop) {
    looking.until = Math.min(looking.until, now + AFTER_STOP_MS);
    step.once.caution ??= 'the run was stopped';
  }
  // A slow look tells how the site was when it began, so the last one must begin once the time is up.
  if (looking.began >= looking.until) return undefined;
  const until = Math.max(now, Math.min(looking.until, now + looking.pauseMs));
  looking.began = until;
  looking.pauseMs = Math.min(2 * looking.pauseMs, LONGEST_PAUSE_MS);
  return { wait: { kind: 'timer', until, forCheck: true }, afterwards: look(step, check) };
}

const hasFailed = (ending: Ending) => 'exit' in ending && ending.exit.kind !== 'return';

function findingOf(step: OnceStep, check: Check, ending: Ending): Finding {
  if ('exit' in ending && hasFailed(ending)) {
    return { kind: 'failed', why: 'message' in ending.exit ? `failed: ${ending.exit.message}` : 'was cut short.' };
  }
  if (step.rules.proof && 'value' in ending) {
    const { found, url, seen } = ending.value as ProofFinding;
    return found
      ? { kind: 'found', receipt: { url }, receiptDigest: url }
      : { kind: 'missing', absent: check.absent !== undefined, seen };
  }
  const finding = judge(step, check);
  if (finding.kind !== 'missing' || step.once.look?.flaw !== 'failed') return finding;
  return { kind: 'failed', why: 'did not find it, but one of its steps failed.' };
}

function judge(step: OnceStep, { found, absent, receipt }: Check, names: ValueMap = {}): Finding {
  const finding = orError((): Finding => {
    if (!computeFlag(step, found, 'check.found', names)) {
      const { seen = [], flaw } = step.once.look ?? {};
      const isAbsent = absent !== undefined && orError(() => computeFlag(step, absent, 'check.absent', names)) === true;
      return { kind: 'missing', absent: isAbsent, seen: flaw ? undefined : shortHash(seen.toSorted().join()) };
    }
    // The run's own values would make every run's receipt a new one.
    const run = { ...runValue(step.machine), id: '', startedAt: new Date(0).toISOString(), usage: null };
    const own = receipt ? compute(step, receipt, names) : null;
    // A receipt that picks its effect by the run's id cannot be had without it.
    const steady = orError(() => (receipt ? compute(step, receipt, { ...names, run }) : null));
    const receiptDigest = fingerprintOf(step.machine, steady instanceof ExpressionError ? own : steady);
    return { kind: 'found', receipt: own, receiptDigest };
  });
  return finding instanceof ExpressionError ? { kind: 'failed', why: `failed: ${finding.message}` } : finding;
}

function baselineOf(finding: Finding, { digest: check }: Check): FirstLook {
  if (finding.kind === 'failed') return 'failed';
  return finding.kind === 'found' ? { check, found: finding.receiptDigest } : { check, seen: finding.seen };
}

const nounFor = ({ rules }: OnceStep) => (rules.proof ? 'proof' : 'check');

/** A proof's usual fault is a page that shows none of the step's texts, so its messages say what it looked for. */
function whereProofLooked({ machine, once: { proof, before } }: OnceStep): string {
  if (!proof || typeof before !== 'object') return '';
  const texts = before.sighting?.sought.map(({ words }) => `"${clip(words, SOUGHT_CHARS)}"`);
  const missing = before.sighting?.wasMissing ? ', which answered 404 ahead of the step' : '';
  return ` It looked for ${texts?.join(' or ')} at ${showEnvMarks(proof.url, machine.plan.env)}${missing}.`;
}

const unknown = (why: string): Verdict => ({ verdict: 'unknown', why });
