import type { DoNode, Once } from '../../plan/plan.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import { compileProof } from './compile-proof.ts';
import { apart, type Context, type NodeBody, seeing } from './context.ts';
import type { OnceSettings } from './schema/modifiers.ts';
import { compileDuration, compileName, compileTyped, compileValue, fieldsOf } from './templates.ts';

const SETTLE_MS = 60_000;

export function compileOnce(once: OnceSettings, step: NodeBody<DoNode>, place: Place, context: Context): Once {
  if (once.receipt !== undefined && once.check && once.check.receipt === undefined) {
    const hint = 'Give the check a "receipt" of the same shape.';
    place.at('check').warn('If this check finds the effect, the step yields null and not its "receipt".', hint);
  }
  const field = fieldsOf(once, place, context);
  const overSelf = fieldsOf(once, place, seeing(context, { self: null }));
  const proved = once.proof === undefined ? undefined : compileProof(once.proof, step, place.at('proof'), context);
  return {
    store: field('store', compileName),
    key: field('key', compileName),
    confirmed: overSelf('confirmed', compileTyped),
    refused: overSelf('refused', compileTyped),
    receipt: overSelf('receipt', compileValue),
    settle: field('settle', compileDuration) ?? proved?.proof.absentAfter ?? { value: SETTLE_MS },
    check: once.check && compileCheck(once.check, place.at('check'), apart(context, { self: null })),
    ...proved,
  };
}

type CheckSettings = NonNullable<OnceSettings['check']>;

function compileCheck(check: CheckSettings, place: Place, context: Context): Once['check'] {
  const field = fieldsOf(check, place, context);
  wantExpectedStatus(check, place);
  return {
    body: context.compileSteps(check.steps, place.at('steps'), context),
    found: field('found', compileTyped),
    absent: field('absent', compileTyped),
    receipt: field('receipt', compileValue),
  };
}

/** `steps.<id>.status`, compared so that only an answer other than a 2xx can make it true. */
const FAILING_STATUS = /\bsteps\.(\w+)\.status\s*(?:(?:==|>=?)\s*([3-5]\d\d)|!=\s*200)\b/g;

/** Warns of a check that tests for a status such as 404 without `expect`: that status would fail the check first. */
function wantExpectedStatus(check: CheckSettings, place: Place): void {
  for (const key of ['found', 'absent'] as const) {
    for (const [, id, status = '404'] of String(check[key]).matchAll(FAILING_STATUS)) {
      const step = (check.steps as Value[]).find((step) => isMap(step) && step.id === id);
      if (!isMap(step) || !isMap(step.http) || step.http.expect !== undefined) continue;
      place
        .at(key)
        .warn(
          `A ${status} fails the step "${id}", and so the check, before "${key}" can see it.`,
          `Add "expect": {"status": [200, ${status}]} to that step's "http".`,
        );
    }
  }
}
