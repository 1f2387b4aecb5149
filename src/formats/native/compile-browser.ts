import type { Template } from '../../plan/template.ts';
import type { Value } from '../../protocol/value.ts';
import type { Place } from '../source/place.ts';
import type { Context } from './context.ts';
import { readAction } from './read-step.ts';
import type { Action } from './schema/browser-actions.ts';
import {
  compileCode,
  compileDuration,
  compilePath,
  compileTyped,
  compileUrl,
  compileValue,
  listTemplate,
  mapTemplate,
} from './templates.ts';

interface BrowserStep {
  input: Template;
  onlyLooks: boolean;
  /** The action that is the point of no return. */
  commit?: Place;
}

export function compileBrowser(written: Value[], once: boolean, place: Place, context: Context): BrowserStep {
  const actions = written.flatMap((each, index) => {
    const action = readAction(each, place.at(index));
    return action ? [{ action, place: place.at(index) }] : [];
  });
  const [commit, ...further] = actions.filter(({ action }) => action.commit);
  for (const { place } of further) {
    place.at('commit').error('This step already has a "commit".', 'Give each side effect a step of its own.');
  }
  if (once && actions.length === written.length) checkOnce(actions[0]?.action, commit?.action, place);
  return {
    input: mapTemplate({
      actions: listTemplate(actions.map((each) => compileAction(each.action, each.place, context))),
    }),
    onlyLooks: !commit && actions.every(({ action }) => onlyLooks(action)),
    commit: commit?.place.at('commit'),
  };
}

function checkOnce(first: Action | undefined, commit: Action | undefined, place: Place): void {
  if (!first || !('open' in first) || first.if !== undefined) {
    const hint = 'Begin with an "open" that has no "if", so that another attempt can start afresh.';
    place.at(0).error('A browser step with "once" must start with "open".', hint);
  }
  if (!commit) {
    place.error(
      'A browser step with "once" needs a "commit".',
      'Add "commit": true to the action that has the effect.',
    );
  } else if (commit.if !== undefined) {
    place.error('The "commit" of a step with "once" cannot be skipped.', 'Move its "if" to the step.');
  }
}

const LOOKING_VERBS = ['open', 'waitFor', 'scroll', 'extract', 'response', 'snapshot', 'screenshot'];

function onlyLooks(action: Action): boolean {
  if ('download' in action) return typeof action.download === 'string' && /^https?:\/\//.test(action.download);
  return LOOKING_VERBS.some((verb) => verb in action);
}

function compileAction({ if: condition, ...action }: Action, place: Place, context: Context): Template {
  const entries = Object.entries(action).map(([key, value]) => [key, compileKey(key, value, place.at(key), context)]);
  const use = mapTemplate(Object.fromEntries(entries));
  if (condition === undefined) return use;
  return { when: compileTyped(condition, place.at('if'), context), use, otherwise: { if: false } };
}

const compileFunction = compileCode('Pass values to the function through "args".');

function compileKey(key: string, value: unknown, place: Place, context: Context): Template {
  if (key === 'eval') return compileFunction(String(value), place, context);
  if (key === 'open' || (key === 'download' && /^https?:\/\//.test(String(value))))
    return compileUrl(value, place, context);
  if (key === 'saveTo' || key === 'screenshot') return compilePath(String(value), place, context);
  if (key === 'files') return listTemplate([value].flat().map((path) => compilePath(String(path), place, context)));
  if (key === 'timeout') return compileDuration(value as string | number, place, context);
  return (key === 'max' || key === 'fields' ? compileTyped : compileValue)(value, place, context);
}
