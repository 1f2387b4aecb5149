import {
  closesBanner,
  type Gesture,
  hasSameTarget,
  isEntry,
  isFill,
  isPress,
  ownWrites,
  type Write,
} from './gesture.ts';
import { type Login, splitLogin } from './login.ts';

/* Reads the user's intent out of their gestures: what was noise, what was a login, and what had an effect. */

export interface Effect {
  commit: Gesture;
  /** The request that saved it. */
  write?: Write;
  /** What the user had entered for it. */
  entries: Gesture[];
  /** No request was seen to hold what the user typed. */
  isUnsure: boolean;
}

/** The gestures of one step, which has one effect at most. */
export interface Part {
  gestures: Gesture[];
  effect?: Effect;
}

export interface TaskOutline {
  login?: Login;
  parts: Part[];
  /** What the user did after the last effect, to look at it. */
  leftOut: Gesture[];
}

export function outline(all: Gesture[], findEffects = effectsBySending): TaskOutline {
  const { login, task } = splitLogin(withoutFailedTries(withoutNoise(all)));
  const effects = findEffects(task);
  const lastCommit = effects.at(-1)?.commit;
  const onlyLooks = (gesture: Gesture) =>
    gesture !== lastCommit &&
    /^(open|click|press|hover)$/.test(gesture.verb) &&
    gesture.writes.every(({ isForeign }) => isForeign);
  const end = lastCommit ? task.findLastIndex((gesture) => !onlyLooks(gesture)) + 1 : task.length;

  const parts: Part[] = [];
  for (const gesture of task.slice(0, end)) {
    const open = parts.at(-1);
    const part = open && !open.effect && !gesture.leftPopup ? open : { gestures: [] };
    if (part !== open) parts.push(part);
    part.gestures.push(gesture);
    part.effect = effects.find(({ commit }) => commit === gesture);
  }
  return { login, parts, leftOut: task.slice(end) };
}

export function withoutNoise(all: Gesture[]): Gesture[] {
  const kept: Gesture[] = [];
  for (const [index, gesture] of all.entries()) {
    const [previous, next] = [kept.at(-1), all[index + 1]];
    if (gesture.verb === 'open' && previous?.verb === 'open') kept.pop();
    if (gesture.isDouble && previous?.verb === 'click') kept.splice(-1, 1, joinClicks(previous, gesture));
    else if (!isNoise(gesture, next)) kept.push(gesture);
  }
  return kept.map((gesture) =>
    gesture.openedTab && !all.some(({ tab }) => tab === gesture.openedTab)
      ? { ...gesture, openedTab: undefined }
      : gesture,
  );
}

/** A form that was turned down is corrected, and sent again. Played with the final texts, the first try would work. */
function withoutFailedTries(gestures: Gesture[]): Gesture[] {
  return gestures.filter((gesture, at) => {
    const ahead = gestures.slice(0, at);
    const typed = ahead.slice(ahead.findLastIndex((other) => other.verb === 'open' || other.ledTo) + 1).filter(isFill);
    const isSamePress = (other: Gesture) =>
      gesture.verb === 'press'
        ? other.verb === 'press' && other.key === gesture.key && ownWrites(gesture).length > 0
        : hasSameTarget(gesture, other);
    const sendsTheSame = (other: Gesture) =>
      isPress(other) &&
      isSamePress(other) &&
      typed.every((fill) => carriedBy(other).includes(fill) && other.scene?.fieldTexts.includes(fill.text));
    return !isPress(gesture) || typed.length === 0 || !gestures.slice(at + 1).some(sendsTheSame);
  });
}

function isNoise(gesture: Gesture, next: Gesture | undefined): boolean {
  const isSame = next !== undefined && hasSameTarget(gesture, next);
  if (gesture.verb === 'fill') return gesture.text === '' && gesture.before === '' && gesture.writes.length === 0;
  // Arrow keys pass through the options ahead of the right one.
  if (gesture.verb === 'select' || gesture.verb === 'check')
    return isSame && next.verb === gesture.verb && gesture.writes.length === 0;
  if (gesture.verb === 'unrecorded') return next?.verb === 'unrecorded' && next.what === gesture.what;
  if (gesture.verb !== 'click') return false;
  if (gesture.on === 'field') return next?.verb !== 'press' && !(gesture.changedPage && next?.verb === 'click');
  const mattered =
    gesture.changedPage ||
    gesture.closedOverlay ||
    gesture.ledTo ||
    gesture.openedTab ||
    gesture.acceptedDialog ||
    ownWrites(gesture).length > 0;
  return gesture.on === 'idle' && !mattered && !gesture.isDouble && !(isSame && next.isDouble);
}

/** A double click on a button that sends is a habit, and must not be played as one. */
function joinClicks(first: Gesture, second: Gesture): Gesture {
  const joined = { ...second, ...first, writes: [...first.writes, ...second.writes] };
  return { ...joined, isDouble: joined.ledTo || ownWrites(joined).length > 0 ? undefined : true };
}

const carriedBy = (gesture: Gesture) => [...new Set(gesture.writes.flatMap(({ carries }) => carries))];

function effectsBySending(gestures: Gesture[]): Effect[] {
  const effects: Effect[] = [];
  let entries: Gesture[] = [];
  for (const [index, gesture] of gestures.entries()) {
    if (isEntry(gesture)) entries.push(gesture);
    const later = gestures.slice(index + 1);
    const carried = carriedBy(gesture).filter((entry) => entries.includes(entry));
    if (ownWrites(gesture).length === 0 || gesture.verb === 'open') continue;
    const isEffect =
      carried.length > 0 ? !isInterim(gesture, carried, later) : isEffectOfItsOwn(gesture, entries, later);
    if (!isEffect) continue;
    effects.push({ commit: gesture, write: savingWrite(gesture), entries, isUnsure: carried.length === 0 });
    entries = [];
  }
  return effects;
}

/** Whether the form was still open when a later gesture sent the same, as after an autosave or a preview. */
function isInterim(gesture: Gesture, carried: Gesture[], later: Gesture[]): boolean {
  if (!isPress(gesture))
    return untilNextPage(gesture, later).some(
      (other) => ownWrites(other).length > 0 && (isPress(other) || isFill(other)),
    );
  return later.some((other) => {
    const isStillOpen =
      isPress(other) && carried.some((entry) => !isFill(entry) || other.scene?.fieldTexts.includes(entry.text));
    return isStillOpen && carried.every((entry) => carriedBy(other).includes(entry));
  });
}

/** Whether a write that holds no entry is a like or a deletion, and not a form's own chatter. */
function isEffectOfItsOwn(gesture: Gesture, entries: Gesture[], later: Gesture[]): boolean {
  const [next] = later;
  if (isFill(gesture) || (isFill(next) && next.isNew && entries.length === 0) || isDismissal(gesture, entries))
    return false;
  const sends = (other: Gesture) => isPress(other) && ownWrites(other).length > 0;
  if (entries.length === 0) return isPress(gesture) || !untilNextPage(gesture, later).some(sends);
  const isSentLater = later.some((other) => carriedBy(other).some((entry) => entries.includes(entry)));
  return !isSentLater && !untilNextPage(gesture, later).some(sends);
}

const isDismissal = (gesture: Gesture, entries: Gesture[]) => entries.length === 0 && closesBanner(gesture);

function untilNextPage(gesture: Gesture, later: Gesture[]): Gesture[] {
  const last = [gesture, ...later].findIndex((other, at) => other.ledTo || later[at]?.verb === 'open');
  return last < 0 ? later : later.slice(0, last);
}

/** Of the requests that a click set off, the last that holds the most. */
function savingWrite(gesture: Gesture): Write | undefined {
  const weight = ({ carries, method, isRoutine }: Write) =>
    carries.length - Number(method === 'DELETE' || isRoutine) / 2;
  const writes = ownWrites(gesture);
  const most = Math.max(...writes.map(weight));
  return most > 0 ? writes.findLast((write) => weight(write) === most) : writes[0];
}
