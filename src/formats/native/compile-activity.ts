import type { DoNode, Once, Rate } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import { isIdempotentMethod } from '../../protocol/http.ts';
import { isMap, type Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import { compileBrowser } from './compile-browser.ts';
import { compileHttp } from './compile-http.ts';
import { apart, type Context, seeing } from './context.ts';
import type { NodeBody } from './node-body.ts';
import type { ActivityStep } from './schema/activity-steps.ts';
import type { OnceSettings, RateSettings } from './schema/modifiers.ts';
import {
  compileCode,
  compileDuration,
  compileName,
  compilePath,
  compileTyped,
  compileValue,
  fieldsOf,
  mapTemplate,
} from './templates.ts';

const SECOND = 1000;
const MINUTE = 60 * SECOND;

const DEFAULT_TIMEOUT_MS = {
  exec: 10 * MINUTE,
  shell: 10 * MINUTE,
  http: MINUTE,
  browser: 5 * MINUTE,
  llm: 5 * MINUTE,
  read: 30 * SECOND,
  write: 30 * SECOND,
  use: 10 * MINUTE,
};

/** What a step does, as far as its text shows. */
interface Work {
  activity: keyof typeof DEFAULT_TIMEOUT_MS;
  input: Template;
  /** It changes nothing, by its nature. */
  reads?: boolean;
  /** Doing it twice comes to the same as doing it once, by its nature. */
  repeatable?: boolean;
  commits?: boolean;
}

export function compileActivity(step: ActivityStep, place: Place, context: Context): NodeBody<DoNode> {
  const once = 'once' in step && step.once;
  const work = compileWork(step, place, context);
  const { activity, input } = work;
  const harmless = step.idempotent || step.readOnly;
  const reads = step.readOnly || (work.reads && !once);
  checkRepetition(step, work, place);
  return {
    kind: 'do',
    activity,
    input,
    timeout: fieldsOf(step, place, context)('timeout', compileDuration) ?? { value: DEFAULT_TIMEOUT_MS[activity] },
    repeat: harmless ? 'harmless' : work.reads || work.repeatable ? 'after-crash' : 'never',
    inDryRun: work.commits ? 'rehearse' : reads ? 'run' : 'skip',
    stopGraceMs: step.readOnly || (reads && activity !== 'browser') ? 0 : 10 * SECOND,
    platform: platformOf(step, place, context),
    once: once ? compileOnce(once === true ? {} : once, place.at('once'), context) : undefined,
    rate: step.rate && compileRate(step.rate, place.at('rate'), context),
  };
}

const compileScript = compileCode('Pass the value through "env", and read it in the script as "$NAME".');

function compileWork(step: ActivityStep, place: Place, context: Context): Work {
  if ('http' in step) {
    const { input, method = '' } = compileHttp(step.http, place.at('http'), context);
    const reads = method === 'GET' || method === 'HEAD';
    return { activity: 'http', input, reads, repeatable: isIdempotentMethod(method) };
  }
  if ('browser' in step) {
    return { activity: 'browser', ...compileBrowser(step.browser, Boolean(step.once), place.at('browser'), context) };
  }
  if ('llm' in step) return { activity: 'llm', input: compileValue(step.llm, place.at('llm'), context), reads: true };
  if ('use' in step) {
    context.unit.checkRegistered('steps', step.use, place.at('use'));
    const given = fieldsOf(step, place, context)('with', compileValue);
    return { activity: 'use', input: mapTemplate({ name: { value: step.use }, with: given }) };
  }
  if ('read' in step) {
    const path = compilePath(step.read.path, place.at('read', 'path'), context);
    return { activity: 'read', input: mapTemplate({ path }), reads: true };
  }
  if ('write' in step) {
    const field = fieldsOf(step.write, place.at('write'), context);
    const content = { text: field('text', compileValue), json: field('json', compileValue) };
    const input = mapTemplate({ path: field('path', compilePath), ...content, append: field('append', compileTyped) });
    // A write replaces its file whole, and an append keeps a journal.
    return { activity: 'write', input, repeatable: true };
  }
  const field = fieldsOf(step, place, context);
  const shared = {
    env: field('env', compileTyped),
    cwd: field('cwd', compileValue),
    stdin: field('stdin', compileValue),
  };
  return 'exec' in step
    ? { activity: 'exec', input: mapTemplate({ argv: compileTyped(step.exec, place.at('exec'), context), ...shared }) }
    : {
        activity: 'shell',
        input: mapTemplate({ script: compileScript(step.shell, place.at('shell'), context), ...shared }),
      };
}

function checkRepetition(step: ActivityStep, { commits }: Work, place: Place): void {
  const once = 'once' in step && step.once;
  const harmless = step.readOnly ? 'readOnly' : step.idempotent ? 'idempotent' : undefined;
  if (once && harmless) {
    const hint = `Keep "once" if repeating the step does harm, else "${harmless}".`;
    place.at(harmless).error(`"${harmless}" contradicts "once".`, hint);
  } else if (commits && step.readOnly) {
    place.at('readOnly').error('"readOnly" contradicts "commit".', 'Remove one of the two.');
  }
}

function platformOf(step: ActivityStep, place: Place, { unit }: Context): string | undefined {
  if ('platform' in step && step.platform) {
    unit.checkPlatform(step.platform, place.at('platform'));
    return step.platform;
  }
  if (!('browser' in step)) return undefined;
  if (!unit.platform && !unit.awaitsCaller) {
    const hint = 'Add "platform" to the step, its definition or a caller: a target in config/browser-targets.json.';
    place.error('This browser step has no platform.', hint);
  }
  return unit.platform;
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

/** Such an answer fails the step, and so the check, before `found` or `absent` is looked at. */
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
