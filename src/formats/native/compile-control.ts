import type { BranchNode, EachItem, JumpNode, WaitNode } from '../../plan/plan.ts';
import type { Template } from '../../plan/template.ts';
import type { Place } from '../source/place.ts';
import { didYouMean, quote } from '../wording.ts';
import { apart, type Context, type NodeBody, platformOf, seeing } from './context.ts';
import type { ControlStep } from './schema/control-steps.ts';
import { BUILT_IN_NAMES, isKeyword } from './scope.ts';
import { compileDuration, compileName, compileTyped, compileValue, fieldsOf } from './templates.ts';

type Kind<Key extends string> = Extract<ControlStep, Record<Key, unknown>>;

export function compileControl(step: ControlStep, place: Place, context: Context): NodeBody {
  const body = compileKind(step, place, context);
  // A wait keeps its own timeout, whose expiry has a meaning of its own.
  if (body.kind === 'wait' || !('timeout' in step)) return body;
  return Object.assign(body, { timeout: fieldsOf(step, place, context)('timeout', compileDuration) });
}

function compileKind(step: ControlStep, place: Place, context: Context): NodeBody {
  if ('set' in step) return { kind: 'assign', values: compileTyped(step.set, place.at('set'), context) };
  if ('each' in step) return { kind: 'spawn', over: compileEach(step, place, context) };
  if ('switch' in step) return { kind: 'branch', cases: compileCases(step.switch, place.at('switch'), context) };
  if ('goto' in step) return compileGoto(step.goto, place.at('goto'), context);
  if ('fail' in step) return { kind: 'exit', how: 'fail', value: compileValue(step.fail, place.at('fail'), context) };
  if ('return' in step) {
    return { kind: 'exit', how: 'return', value: compileValue(step.return, place.at('return'), context) };
  }
  if ('parallel' in step) {
    const inBranch = { ...context, jumpTargets: [] };
    const branches = Object.entries(step.parallel).map(
      ([name, steps]) => [name, context.compileSteps(steps, place.at('parallel', name), inBranch)] as const,
    );
    return { kind: 'spawn', over: { branches: Object.fromEntries(branches) } };
  }
  if ('call' in step) {
    const procedure = context.unit.link(step.call, platformOf(step.platform, place, context), place.at('call'));
    return { kind: 'call', procedure, with: fieldsOf(step, place, context)('with', compileTyped) };
  }
  return { kind: 'wait', for: compileWait(step, place, context) };
}

function compileEach(step: Kind<'each'>, place: Place, context: Context): EachItem {
  const { as = 'item', dedup } = step;
  if (BUILT_IN_NAMES.includes(as) || isKeyword(as)) {
    place.at('as').error(`${quote(as)} already has a meaning in expressions.`, 'Choose another name for the item.');
  }
  const field = fieldsOf(step, place, context);
  const names = { [as]: null, index: null };
  return {
    items: field('each', compileTyped),
    as,
    limit: field('limit', compileTyped),
    concurrency: field('concurrency', compileTyped),
    dedup: dedup && {
      store: compileName(dedup.store, place.at('dedup', 'store'), context),
      key: compileItemKey(dedup.key, as, place.at('dedup', 'key'), seeing(context, names)),
      remember: fieldsOf(dedup, place.at('dedup'), context)('remember', compileDuration),
      skipsFirstRun: dedup.firstRun === 'skip' || undefined,
    },
    body: context.compileSteps(step.steps, place.at('steps'), apart(context, names)),
  };
}

function compileItemKey(written: string | number, as: string, place: Place, context: Context): Template {
  if (!new RegExp(String.raw`\{\{.*\b(${as}|index)\b`, 's').test(String(written))) {
    place.error(
      'This key is the same for every item, so all but one would be passed over.',
      `Write it as "{{ ${as}.id }}" or the like.`,
    );
  }
  return compileName(written, place, context);
}

function compileCases(cases: Kind<'switch'>['switch'], place: Place, context: Context): BranchNode['cases'] {
  const compiled = cases.map((each, index) => ({
    when: fieldsOf(each, place.at(index), context)('if', compileTyped),
    body: context.compileSteps(each.steps, place.at(index, 'steps'), context),
  }));
  const defaults = compiled.filter(({ when }) => !when);
  for (const extra of defaults.slice(1)) {
    place.at(compiled.indexOf(extra)).error('This is a second case without "if".', 'Give it an "if", or remove it.');
  }
  // The default applies only when no case is true, wherever it is written.
  return [...compiled.filter(({ when }) => when), ...defaults];
}

function compileGoto(id: string, place: Place, { unit, jumpTargets }: Context): NodeBody<JumpNode> {
  const jump: NodeBody<JumpNode> = { kind: 'jump', to: -1, leaves: 0 };
  unit.afterwards.push(() => {
    jump.leaves = jumpTargets.findIndex((list) => list.has(id));
    jump.to = jumpTargets[jump.leaves]?.get(id) ?? -1;
    if (jump.leaves >= 0) return;
    if (unit.stepIds.has(id)) {
      const hint = 'It can reach a step in its own list or an enclosing one, but never across each, parallel or check.';
      place.error(`"goto" cannot reach the step ${quote(id)} from here.`, hint);
    } else {
      place.error(`No step has the id ${quote(id)}.`, didYouMean(id, [...unit.stepIds]) ?? 'Give the step that "id".');
    }
  });
  return jump;
}

function compileWait(
  step: Kind<'wait'> | Kind<'approve'> | Kind<'ask'>,
  place: Place,
  context: Context,
): WaitNode['for'] {
  const outer = fieldsOf(step, place, context)('timeout', compileDuration);
  if ('approve' in step) {
    const field = fieldsOf(step.approve, place.at('approve'), context);
    const timeout = field('timeout', compileDuration) ?? outer;
    const [title, about] = [field('title', compileValue), field('about', compileValue)];
    return { kind: 'approve', text: field('text', compileValue), title, about, timeout };
  }
  if ('ask' in step) {
    const field = fieldsOf(step.ask, place.at('ask'), context);
    const timeout = field('timeout', compileDuration) ?? outer;
    return { kind: 'ask', text: field('prompt', compileValue), schema: field('schema', compileTyped), timeout };
  }
  if (typeof step.wait === 'object') {
    const field = fieldsOf(step.wait, place.at('wait'), context);
    return { kind: 'signal', name: field('signal', compileName), timeout: field('timeout', compileDuration) ?? outer };
  }
  if (outer) place.at('timeout').error('A wait for a duration takes no "timeout".', 'Remove it.');
  return { kind: 'time', duration: compileDuration(step.wait, place.at('wait'), context) };
}
