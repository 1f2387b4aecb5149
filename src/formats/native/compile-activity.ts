import type { DoNode, Once, Rate } from '../../plan/plan.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import { ACTIVITY_STEPS, type ActivityStep, type ActivityStepKind, type CompiledStep } from './activity-steps.ts';
import { apart, type Context, type NodeBody, platformOf, seeing } from './context.ts';
import type { OnceSettings, RateSettings } from './schema/modifiers.ts';
import { compileDuration, compileName, compileTyped, compileValue, fieldsOf } from './templates.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** Adds to a kind's own input what all steps that touch the world have: a timeout, `once`, `rate` and a platform. */
export function compileActivity(
  activity: ActivityStepKind,
  step: ActivityStep,
  place: Place,
  context: Context,
): NodeBody<DoNode> {
  const once = 'once' in step && step.once;
  const platform = 'platform' in step ? step.platform : undefined;
  const { compile, minutes } = ACTIVITY_STEPS[activity];
  const own = compile(step as never, place, context);
  const harmless = step.idempotent || step.readOnly;
  const reads = step.readOnly || (own.reads && !once);
  checkRepetition(step, own, place);
  return {
    kind: 'do',
    activity,
    input: own.input,
    timeout: fieldsOf(step, place, context)('timeout', compileDuration) ?? { value: minutes * MINUTE },
    repeat: harmless ? 'harmless' : own.reads || own.repeatable ? 'after-crash' : 'never',
    inDryRun: own.commits ? 'rehearse' : reads ? 'run' : 'skip',
    stopGraceMs: step.readOnly || (reads && activity !== 'browser') ? 0 : 10 * SECOND,
    platform:
      activity === 'browser'
        ? platformOf(platform, place, context, 'This browser step has no platform.')
        : platform && platformOf(platform, place, context),
    once: once ? compileOnce(once === true ? {} : once, place.at('once'), context) : undefined,
    rate: step.rate && compileRate(step.rate, place.at('rate'), context),
  };
}

function checkRepetition(step: ActivityStep, { commits }: CompiledStep, place: Place): void {
  const once = 'once' in step && step.once;
  const harmless = step.readOnly ? 'readOnly' : step.idempotent ? 'idempotent' : undefined;
  if (once && harmless) {
    const hint = `Keep "once" if repeating the step does harm, else "${harmless}".`;
    place.at(harmless).error(`"${harmless}" contradicts "once".`, hint);
  } else if (commits && step.readOnly) {
    place.at('readOnly').error('"readOnly" contradicts "commit".', 'Remove one of the two.');
  }
}

function compileOnce(once: OnceSettings, place: Place, context: Context): Once {
  if (once.receipt !== undefined && once.check && once.check.receipt === undefined) {
    const hint = 'Give the check a "receipt" of the same shape.';
    place.at('check').warn('If this check finds the effect, the step yields null and not its "receipt".', hint);
  }
  const field = fieldsOf(once, place, context);
  const overSelf = fieldsOf(once, place, seeing(context, { self: null }));
  return {
    store: field('store', compileName),
    key: field('key', compileName),
    confirmed: overSelf('confirmed', compileTyped),
    refused: overSelf('refused', compileTyped),
    receipt: overSelf('receipt', compileValue),
    settle: field('settle', compileDuration) ?? { value: MINUTE },
    check: once.check && compileCheck(once.check, place.at('check'), apart(context, { self: null })),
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

function compileRate(rate: RateSettings, place: Place, context: Context): Rate {
  const field = fieldsOf(rate, place, context);
  return {
    name: field('name', compileName),
    max: field('max', compileTyped),
    per: field('per', compileDuration),
    gap: field('gap', compileDuration),
    maxWait: field('maxWait', compileDuration) ?? { value: MINUTE },
  };
}
