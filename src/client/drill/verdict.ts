import { placeOf } from '../../plan/places.ts';
import type { KillPoint, PassedPoint } from '../../project/folder/drill-files.ts';
import type { RunRecord } from '../../protocol/run.ts';

/** What was seen of one run of a drill. */
export interface Observed {
  record: RunRecord;
  trace: PassedPoint[];
  /** The keys that were left unknown, each as `<store> <key>`. */
  unknownKeys: string[];
  /** How many posts and comments the practice sites hold; null in a real drill. */
  posts: number | null;
}

export interface DrillTrial {
  killedAt: KillPoint;
  /** False if the run took another way this time, and never came to that point. */
  killed: boolean;
  status: RunRecord['status'];
  reason?: RunRecord['reason'];
  /** Steps whose work was done again. `harmless` ones only read, write a file, or are `idempotent` and made no post. */
  ranTwice: { step: string; harmless: boolean }[];
  unknownKeys: string[];
  posts: number | null;
  /** What went wrong; none if the workflow stood the crash. */
  problems: string[];
  /** What would have let the run go on without a person. */
  advice: string[];
}

/** Every boundary of a step, and every moment within a side effect, that an undisturbed run came to. */
export function killPointsOf(trace: PassedPoint[]): KillPoint[] {
  const points = trace.filter(({ moment, effect }) => moment === 'before' || effect !== 'none');
  return [...new Map(points.map(({ step, moment }) => [`${moment} ${step}`, { step, moment }])).values()];
}

const ADVICE = {
  plain: 'Give it "once", or "idempotent" if repeating it is harmless.',
  idempotent: 'That made another post, so it is not "idempotent". Give it "once" instead.',
  check: 'Its check missed the first effect. Mend its "absent", or raise "settle".',
  proof: 'Its proof missed the first effect. Mend its "url" or "text", or raise "absentAfter".',
};

/** Compares a run whose worker was killed with the undisturbed one. */
export function judge(calm: Observed, seen: Observed, killedAt: KillPoint, killed: boolean): DrillTrial {
  const { status, reason, error } = seen.record;
  const completions = (trace: PassedPoint[]) => trace.filter(({ moment, failed }) => moment === 'after' && !failed);
  const done = completions(seen.trace);
  const again = done.filter((point, index) => done.findIndex(({ step }) => step === point.step) < index);
  const gainedPosts = seen.posts !== null && calm.posts !== null && seen.posts > calm.posts;
  const repeats = [...new Map(again.map(({ step, effect }) => [step, effect]))].map(([step, effect]) => {
    const looker = lookerOf(seen, step);
    const harmless = effect === 'none' || (effect === 'repeatable' && !gainedPosts);
    return { step, harmless, advice: ADVICE[looker ?? (effect === 'repeatable' ? 'idempotent' : 'plain')] };
  });
  const ranTwice = repeats.map(({ step, harmless }) => ({ step, harmless }));

  const problems = repeats
    .filter(({ harmless }) => !harmless)
    .map(({ step, advice }) => `Step "${step}" acted twice. ${advice}`);
  const inDoubt = reason === 'unknown-effect';
  const hasActed = done.some(({ step }) => step === killedAt.step);
  const looker = lookerOf(seen, killedAt.step);
  if (looker && hasActed && inDoubt) {
    const cause = error?.split('\n')[1] ?? '';
    problems.push(
      `Step "${killedAt.step}" acted, but its ${looker} did not show that. Mend the ${looker}. ${cause}`.trim(),
    );
  }
  if (looker && !hasActed && killedAt.moment === 'intent' && status === 'success') {
    problems.push(`Step "${killedAt.step}" never acted, but its ${looker} said so. Have it look for this very effect.`);
  }
  const advice = inDoubt && !looker ? [adviceOnDoubt(seen, killedAt.step)] : [];
  if (status !== 'success' && !inDoubt) problems.push(`The run ended ${status}. ${error ?? ''}`.trim());
  if (seen.posts !== null && calm.posts !== null && (inDoubt ? seen.posts > calm.posts : seen.posts !== calm.posts)) {
    problems.push(`The practice sites hold ${seen.posts} posts, against ${calm.posts} without a crash.`);
  }
  if (!killed) problems.push('The run took another way this time, so this point was not drilled.');
  return {
    killedAt,
    killed,
    status,
    reason,
    ranTwice,
    unknownKeys: seen.unknownKeys,
    posts: seen.posts,
    problems,
    advice,
  };
}

const guardOf = ({ trace }: Observed, step: string) => trace.find((point) => point.step === step)?.guard;

function lookerOf(seen: Observed, step: string) {
  const guard = guardOf(seen, step);
  return guard === 'nothing' ? undefined : guard;
}

/** An unknown effect of a step that has no way to look is honest, and so no problem, but it takes a person. */
function adviceOnDoubt(seen: Observed, step: string): string {
  const lack = guardOf(seen, step)
    ? 'has "once" but nothing to look with. Add "proof" to it'
    : 'has no "once". If repeating it is harmless, mark it "idempotent". If not, add "once": {"proof": URL}';
  return `A crash in "${placeOf(step)}" takes a person to settle, since the step ${lack}, with a page that shows its effect.`;
}
