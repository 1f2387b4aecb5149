import type { DoNode, Rate } from '../../plan/plan.ts';
import type { Place } from '../source/place.ts';
import { ACTIVITY_STEPS, type ActivityStep, type ActivityStepKind, type CompiledStep } from './activity-steps.ts';
import { compileOnce } from './compile-once.ts';
import { type Context, type NodeBody, platformOf } from './context.ts';
import type { RateSettings } from './schema/modifiers.ts';
import { compileDuration, compileName, compileTyped, fieldsOf } from './templates.ts';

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
  const node: NodeBody<DoNode> = {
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
  };
  return {
    ...node,
    once: once ? compileOnce(once === true ? {} : once, node, place.at('once'), context) : undefined,
    targets: own.spots?.length
      ? { path: [...place.path, activity], spots: own.spots, readOnly: step.readOnly || undefined }
      : undefined,
    clicksAround: (activity === 'browser' && step.readOnly && !own.reads) || undefined,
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
