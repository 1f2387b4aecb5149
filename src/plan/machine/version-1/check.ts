import { ExpressionError } from '../../expressions/evaluate.ts';
import { done, type OnceStep, release, unknown } from '../once-key.ts';
import type { Ending, Move } from '../state.ts';
import { log } from '../threads.ts';
import { compute, holds, orError } from '../values.ts';

/* The check under a plan of version 1. Runs that began on 0.1.0 replay through this, so it may not change. */

/** A check looked once, after a pause. */
export function lookOnce(step: OnceStep): Move {
  const { state } = step.machine;
  const { inherited, settleMs } = step.once;
  if (!step.rules.check || state.stop === 'now') return unknown(step, '');
  const look = { enter: step.rules.check.body };
  return settleMs > 0 && !inherited ? { wait: { kind: 'timer', until: state.now + settleMs }, afterwards: look } : look;
}

export function afterOnlyLook(step: OnceStep, ending: Ending): Move {
  const { rules, once } = step;
  if ('exit' in ending && ending.exit.kind !== 'return') {
    return unknown(step, `Its check ${'message' in ending.exit ? `failed: ${ending.exit.message}` : 'was cut short.'}`);
  }
  const found = holds(step, rules.check?.found, 'check.found');
  if (found === true) {
    const receipt = orError(() => (rules.check?.receipt ? compute(step, rules.check.receipt) : null));
    if (receipt instanceof ExpressionError) return unknown(step, `Its check has no receipt: ${receipt.message}`);
    log(step, 'note', 'The check found the effect.');
    return done(step, receipt);
  }
  if (found !== false) return unknown(step, `Its check failed: ${found.message}`);
  if (holds(step, rules.check?.absent, 'check.absent') !== true) return unknown(step, 'Its check did not find it.');
  const caution = reasonNotToTryAgain(once);
  if (caution) return unknown(step, `Its check did not find it, but ${caution}.`);
  log(step, 'note', 'The check shows that it did not happen.');
  once.lastChance = true;
  return release(step, { restart: true });
}

function reasonNotToTryAgain({ inherited, lastChance, checkFlawed }: OnceStep['once']): string | undefined {
  if (inherited) return 'only the run that made the attempt may make another';
  if (lastChance) return 'this was already the second attempt';
  if (checkFlawed) return 'a step of the check failed or warned, or the tab could not be closed';
}
