import { addressOf } from '../activities/browser/gate/requests.ts';
import { isLoginUrl } from '../activities/login-page.ts';
import { describeTarget } from '../project/chrome/locate.ts';
import { type Gesture, hasSameTarget, isEntry, isFill, isPress, isSecret, type Write } from './gesture.ts';

/* Reads the user's intent out of their gestures: what was noise, what was a login, and what had an effect. */

export interface Effect {
  commit: Gesture;
  /** The request that saved it. */
  write?: Write;
  /** What the user had entered for it. */
  entries: Gesture[];
  /** No request was seen to hold what the user typed. */
  isGuess: boolean;
}

/** The gestures of one step, which has one effect at most. */
export interface Part {
  gestures: Gesture[];
  effect?: Effect;
}

export interface Outline {
  /** The way to a login form, and what the user did in it. */
  login?: { way: Gesture[]; form: Gesture[] };
  parts: Part[];
  /** What the user did after the last effect, to look at it. */
  leftOut: Gesture[];
}

const MOST_LOGIN_FIELDS = 2;

export function outline(all: Gesture[], findEffects = effectsBySending): Outline {
  const { login, task } = splitLogin(withoutNoise(all));
  const effects = findEffects(task);
  const lastCommit = effects.at(-1)?.commit;
  const onlyLooks = (gesture: Gesture) => gesture !== lastCommit && /^(open|click|press|hover)$/.test(gesture.verb);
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

/** The writes that a gesture is answerable for. */
export const ownWrites = ({ writes }: Gesture) =>
  writes.filter(({ isRoutine, carries }) => carries.length > 0 || !isRoutine);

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

function isNoise(gesture: Gesture, next: Gesture | undefined): boolean {
  const isSame = next !== undefined && hasSameTarget(gesture, next);
  if (gesture.verb === 'fill') return gesture.text === gesture.before && gesture.writes.length === 0;
  // Arrow keys pass through the options ahead of the right one.
  if (gesture.verb === 'select' || gesture.verb === 'check')
    return isSame && next.verb === gesture.verb && gesture.writes.length === 0;
  if (gesture.verb === 'unrecorded') return next?.verb === 'unrecorded' && next.what === gesture.what;
  if (gesture.verb !== 'click') return false;
  if (gesture.on === 'field') return isFill(next) || !gesture.changedPage || next?.verb !== 'click';
  const mattered = gesture.changedPage || gesture.closedOverlay || gesture.ledTo || ownWrites(gesture).length > 0;
  return gesture.on === 'idle' && !mattered && !gesture.isDouble && !(isSame && next.isDouble);
}

/** A double click on a button that sends is a habit, and must not be played as one. */
function joinClicks(first: Gesture, second: Gesture): Gesture {
  const joined = { ...second, ...first, writes: [...first.writes, ...second.writes] };
  return { ...joined, isDouble: joined.ledTo || ownWrites(joined).length > 0 ? undefined : true };
}

/** A login comes ahead of everything else that is typed, and ends with the click after its last secret. */
function splitLogin(gestures: Gesture[]): Pick<Outline, 'login'> & { task: Gesture[] } {
  const secretAt = gestures.findIndex(isSecret);
  const secret = gestures[secretAt];
  let end = submitAfter(gestures, secretAt);
  const submit = gestures[end];
  if (!isFill(secret) || !submit) return { task: gestures };
  const caption = 'target' in submit ? describeTarget(submit.target) : '';
  const saysLogin =
    secret.purpose === 'login-password' || isLoginUrl(secret.page) || /(log|sign).?(in|on)\b/i.test(caption);
  if (!saysLogin || gestures.slice(0, secretAt).filter(isFill).length > MOST_LOGIN_FIELDS) return { task: gestures };

  // A second page may ask for a code, or for the password once more.
  while (gestures.slice(end + 1, end + 2).some(isSecret) && submitAfter(gestures, end + 1) > end)
    end = submitAfter(gestures, end + 1);
  const start = gestures.findIndex(isFill);
  const rest = gestures.slice(end + 1);
  const [first] = rest;
  const way = gestures.slice(0, start);
  // A login sends the user back with parameters that hold only once.
  const asked = way.findLast((gesture) => gesture.verb === 'open');
  const url = asked && first && addressOf(asked) === addressOf({ url: first.page }) ? asked.url : first?.page;
  const reopen: Gesture[] =
    first && url && first.verb !== 'open'
      ? [{ verb: 'open', url, tab: first.tab, page: '', at: first.at, writes: [] }]
      : [];
  return { login: { way, form: gestures.slice(start, end + 1) }, task: [...reopen, ...rest] };
}

/** The position of the press that sends a secret: the first that does anything, ahead of other text. Otherwise -1. */
function submitAfter(gestures: Gesture[], secretAt: number): number {
  const isOutside = (gesture: Gesture) => gesture.verb === 'open' || (isFill(gesture) && !isSecret(gesture));
  const outsideAt = gestures.findIndex((gesture, at) => at > secretAt && isOutside(gesture));
  const presses = gestures.slice(secretAt, outsideAt < 0 ? undefined : outsideAt).filter(isPress);
  const submit = presses.find((press) => press.ledTo || ownWrites(press).length > 0) ?? presses[0];
  return submit ? gestures.indexOf(submit) : -1;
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
    effects.push({ commit: gesture, write: savingWrite(gesture), entries, isGuess: carried.length === 0 });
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

/** Whether a click only closed what the page showed by itself, and may not show again. */
export const closesBanner = (gesture: Gesture) => gesture.closedOverlay === true && gesture.isFirstOnPage === true;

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
