import { isDeepStrictEqual } from 'node:util';
import type { Target } from '../../../formats/native/schema/evaluated.ts';
import { entryAt } from '../../../formats/source/replace-entry.ts';
import { alternativesOf, type OneTarget } from '../../../project/chrome/locate.ts';
import type { TargetSpot } from '../../../protocol/repair.ts';
import type { Value } from '../../../protocol/value.ts';
import { fingerprint } from '../../value-text.ts';
import { type Action, traits } from '../action.ts';

/** A target of the running step. */
export interface Spot {
  place: TargetSpot;
  action: Action;
  /** As it was evaluated. */
  target: Value;
  /** What it is remembered under: its value, and how often the step has had that before. */
  key: string;
}

/** Yields a function that gives each target of a step its `Spot.key`, if it is called for them in order. */
export function spotKeys(): (way: string[], target: Value) => string {
  const counts = new Map<string, number>();
  return (way, target) => {
    const name = fingerprint([way, target], 12);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${name}-${counts.get(name)}`;
  };
}

export function spotsIn(actions: Action[], places: TargetSpot[]): Spot[] {
  const keyOf = spotKeys();
  return places.flatMap((place) => {
    const action = actions.find(({ position }) => position === place.action);
    const target = entryAt(action as Value | undefined, place.key);
    return action && target !== undefined ? [{ place, action, target, key: keyOf(place.key, target) }] : [];
  });
}

const awaitsAbsence = (action: Action) => action.verb === 'waitFor' && action.state === 'hidden';

/** A miss is an answer to these actions, and no fault. */
export const mayMiss = (action: Action) =>
  action.optional === true || awaitsAbsence(action) || (action.verb === 'waitFor' && action.login === true);

/** The spot, and the later ones that mean the same element: on the same page, or in a wait for it to go. */
export function twinsOf(spot: Spot, spots: Spot[], actions: Action[]): Spot[] {
  const { position } = spot.action;
  const movesOn = (action: Action) => action.verb === 'open' || traits(action).effect === 'acts';
  const last = actions.find((action) => action.position >= position && movesOn(action))?.position ?? Infinity;
  const isTwin = ({ place, action, target }: Spot) =>
    isDeepStrictEqual([target, place.key[0] === 'fields'], [spot.target, spot.place.key[0] === 'fields']) &&
    action.position > position &&
    (action.position <= last || awaitsAbsence(action));
  return [spot, ...spots.filter(isTwin)];
}

export function withTarget(action: Action, [name = '', field]: string[], target: Value): Action {
  const value = field === undefined ? target : { ...(action as Action<'extract'>).fields, [field]: target };
  return { ...action, [name]: value };
}

/** The other alternatives of a list may be other states of the page, so they stay. */
export const inPlaceOf = (old: Value, target: OneTarget) =>
  (Array.isArray(old) ? [target, ...alternativesOf(old as Target)] : target) as Value;
