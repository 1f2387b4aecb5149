import { z } from 'zod';
import { formatProblem, isError } from '../formats/problem.ts';
import { parseSource } from '../formats/source/parse-source.ts';
import type { OneTarget } from '../project/chrome/locate.ts';
import { isAuthored } from '../project/chrome/page-reader/stable-selectors.ts';
import { readText } from '../project/system/read-text.ts';
import { messageOf, PawlError } from '../protocol/errors.ts';
import { type Act, type Gesture, isEntry, isPress, withoutLogin } from './gesture.ts';
import { type Effect, outline, type TaskOutline } from './outline.ts';
import { purposeByName } from './purposes.ts';
import { Recording } from './recording.ts';

const stepSchema = z.object({
  type: z.string(),
  target: z.string().default('main'),
  url: z.string().optional(),
  value: z.string().optional(),
  key: z.string().optional(),
  button: z.string().optional(),
  /** Alternatives. One that is a list leads through shadow roots. */
  selectors: z.array(z.union([z.string().transform((one) => [one]), z.array(z.string())])).default([]),
  assertedEvents: z.array(z.object({ url: z.string().optional() })).default([]),
});
type Step = z.output<typeof stepSchema>;
const flowSchema = z.object({ steps: z.array(stepSchema) });

const MODIFIER = /^(Control|Meta|Alt|Shift)$/;
/** A run scrolls and waits by itself. */
const NEEDLESS = /^(setViewport|scroll|waitForElement|keyUp|close|emulateNetworkConditions)$/;

/** Reads a recording of Chrome's DevTools Recorder. It has no requests, so its effects are guesses. */
export function outlineOfDevTools(path: string): TaskOutline & { secrets: string[] } {
  const recording = new Recording();
  const held = new Set<string>();
  const steps = readSteps(path);
  for (const [index, step] of steps.entries()) {
    if (step.type === 'keyUp') held.delete(step.key ?? '');
    if (step.type === 'keyDown' && MODIFIER.test(step.key ?? '')) held.add(step.key ?? '');
    const act = actOf(step, steps.slice(index + 1), held, recording.gestures);
    const tab = step.target === 'main' ? 'main' : 'popup';
    if (act && tab === 'popup' && recording.last?.tab === 'main') recording.notePopup(tab, step.target);
    if (act) recording.add(act, tab, index);
    if (step.type === 'doubleClick') recording.reconsider('double');
    const url = step.assertedEvents[0]?.url || (step.type === 'navigate' && step.url);
    if (url) recording.noteAddress(tab, url, true);
  }
  if (recording.gestures[0]?.verb !== 'open') {
    throw new PawlError(
      'usage',
      `${path} does not begin by opening a web page. Record it again, from the page's start.`,
    );
  }
  return { ...outline(recording.gestures, guessEffects), secrets: [...recording.secrets.values()] };
}

function readSteps(path: string): Step[] {
  const advice = 'In the Recorder panel of Chrome\'s DevTools, choose Export, and then "JSON".';
  let text: string;
  try {
    text = readText(path);
  } catch (cause) {
    throw new PawlError('usage', `Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
  const { value, problems } = parseSource(`${path.replace(/\.json$/i, '')}.json`, text);
  const problem = problems.find(isError);
  if (problem) throw new PawlError('usage', `${formatProblem({ ...problem, file: path })}\n${advice}`);
  const flow = flowSchema.safeParse(value);
  if (flow.success) return flow.data.steps;
  throw new PawlError(
    'usage',
    `${path} is no recording of Chrome's DevTools. ${advice}\n${z.prettifyError(flow.error)}`,
  );
}

function actOf(step: Step, later: Step[], held: Set<string>, earlier: Gesture[]): Act | undefined {
  const { type, url = '', key = '', value = '' } = step;
  if (NEEDLESS.test(type)) return undefined;
  if (type === 'navigate')
    return /^https?:/.test(url) && URL.canParse(url)
      ? { verb: 'open', url: withoutLogin(new URL(url).href) }
      : undefined;
  if (type === 'keyDown') {
    const isCommand = key === 'Enter' || key === 'Escape' || (key === 's' && (held.has('Control') || held.has('Meta')));
    return isCommand && !held.has('Shift') ? { verb: 'press', key: [...held, key].join('+') } : undefined;
  }
  const isField = type === 'change' || later.some((other) => other.type === 'change' && nameOf(other) === nameOf(step));
  const target = targetOf(step, isField);
  if (!target || step.button === 'secondary') return { verb: 'unrecorded', what: `DevTools' step "${type}"` };
  if (type === 'hover') return { verb: 'hover', target };
  if (type !== 'change') return { verb: 'click', target, on: isField ? 'field' : 'other' };
  if (step.selectors.flat().some((one) => /(^|[\s/>])select\b[^\s/>]*$/.test(one))) {
    return { verb: 'select', target, options: [{ label: value, value }] };
  }
  // DevTools notes a field's whole text after each pause, and again after the next click into it.
  const former = earlier.findLast((gesture) => gesture.verb !== 'click' || gesture.on !== 'field');
  const spell =
    former?.verb === 'fill' && former.spell.endsWith(nameOf(step)) ? former.spell : `${earlier.length} ${nameOf(step)}`;
  const label = ariaOf(step)?.name ?? /[\w-]+(?=\W*$)/.exec(String(target))?.[0] ?? '';
  const purpose = purposeByName(`${label}\n${step.selectors.flat().join('\n')}`) ?? 'line';
  return { verb: 'fill', target, spell, field: nameOf(step), text: value, before: '', label, purpose };
}

const nameOf = ({ selectors }: Step) =>
  JSON.stringify(selectors.find(([one = '']) => !/^(aria|text)\//.test(one)) ?? selectors[0]);

function ariaOf({ selectors }: Step) {
  const [, name, role] =
    /^aria\/(.+?)(?:\[role="(\w+)"\])?$/s.exec(selectors.find(([one]) => one?.startsWith('aria/'))?.[0] ?? '') ?? [];
  return name?.trim() && !name.startsWith('[') ? { name: name.trim(), role } : undefined;
}

/** DevTools gives a name without its role, and CSS with positions. A name that CSS confirms as a button is the best. */
function targetOf(step: Step, isField: boolean): OneTarget | undefined {
  const aria = ariaOf(step);
  if (aria?.role) return { role: aria.role, name: aria.name };
  const css = step.selectors.find(([one = '']) => !/^(aria|text|xpath|pierce)\//.test(one))?.join(' ');
  const testId = css && /^\[data-testid=['"]([^'"]+)['"]\]$/.exec(css)?.[1];
  if (testId) return { testId };
  const tag = /(?:^|[\s>])(a|button)(?:[.#:[][^\s>]*)?$/.exec(css ?? '')?.[1];
  if (aria && tag) return { role: tag === 'a' ? 'link' : 'button', name: aria.name };
  if (css?.startsWith('#') && isAuthored(css.slice(1))) return css;
  if (aria && isField) return { role: 'textbox', name: aria.name };
  const text = step.selectors.find(([one]) => one?.startsWith('text/'))?.[0]?.slice('text/'.length);
  return text && !isField ? { text: aria?.name.startsWith(text) ? aria.name : text } : css;
}

/** What follows typed text and leads to another page is taken for its sending, or else the last click. */
function guessEffects(gestures: Gesture[]): Effect[] {
  const effects: Effect[] = [];
  let entries: Gesture[] = [];
  for (const gesture of gestures) {
    if (isEntry(gesture)) entries.push(gesture);
    if (entries.length === 0 || !isPress(gesture) || !(gesture.ledTo || gesture === gestures.findLast(isPress)))
      continue;
    effects.push({ commit: gesture, entries, isUnsure: true });
    entries = [];
  }
  return effects;
}
