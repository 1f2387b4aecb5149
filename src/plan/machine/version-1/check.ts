import { ExpressionError } from '../../expressions/evaluate.ts';
import type { Ending, Move, Verdict } from '../state.ts';
import { log, type OnceStep } from '../threads.ts';
import { compute, holds, orError } from '../values.ts';

/* The check under a plan of version 1. Runs that began on 0.1.0 replay through this, so it may not change. */

/** A check looked once, after a pause. */
export function lookOnce(step: OnceStep): Move | Verdict {
  const { state } = step.machine;
  const { inherited, settleMs } = step.once;
  if (!step.rules.check || state.stop === 'now') return unknown('');
  const look = { enter: step.rules.check.body };
  return settleMs > 0 && !inherited ? { wait: { kind: 'timer', until: state.now + settleMs }, afterwards: look } : look;
}

export function afterOnlyLook(step: OnceStep, ending: Ending): Move | Verdict {
  const { rules, once } = step;
  if ('exit' in ending && ending.exit.kind !== 'return') {
    return unknown(`Its check ${'message' in ending.exit ? `failed: ${ending.exit.message}` : 'was cut short.'}`);
  }
  const found = holds(step, rules.check?.found, 'check.found');
  if (found === true) {
    const receipt = orError(() => (rules.check?.receipt ? compute(step, rules.check.receipt) : null));
    if (receipt instanceof ExpressionError) return unknown(`Its check has no receipt: ${receipt.message}`);
    log(step, 'note', 'The check found the effect.');
    return { verdict: 'found', receipt };
  }
  if (found !== false) return unknown(`Its check failed: ${found.message}`);
  if (holds(step, rules.check?.absent, 'check.absent') !== true) return unknown('Its check did not find it.');
  const caution = reasonNotToTryAgain(once);
  if (caution) return unknown(`Its check did not find it, but ${caution}.`);
  log(step, 'note', 'The check shows that it did not happen.');
  return { verdict: 'absent' };
}

function reasonNotToTryAgain({ inherited, lastChance, checkFlawed }: OnceStep['once']): string | undefined {
  if (inherited) return 'only the run that made the attempt may make another';
  if (lastChance) return 'this was already the second attempt';
  if (checkFlawed) return 'a step of the check failed or warned, or the tab could not be closed';
}

const unknown = (why: string): Verdict => ({ verdict: 'unknown', why });
