import { addressOf } from '../activities/browser/gate/requests.ts';
import { isLoginUrl } from '../activities/login-page.ts';
import { describeTarget } from '../project/chrome/locate.ts';
import { closesBanner, type Gesture, isFill, isPress, isSecret, ownWrites } from './gesture.ts';

/** The way to a login form, and what the user did in it. */
export interface Login {
  way: Gesture[];
  form: Gesture[];
}

const MOST_LOGIN_FIELDS = 2;

/** A login comes ahead of everything else that is typed, and ends with the click after its last secret. */
export function splitLogin(gestures: Gesture[]): { login?: Login; task: Gesture[] } {
  const secretAt = gestures.findIndex(isSecret);
  const secret = gestures[secretAt];
  let end = submitAfter(gestures, secretAt);
  const submit = gestures[end];
  if (!isFill(secret) || !submit) return { task: gestures };
  const caption = 'target' in submit ? describeTarget(submit.target) : '';
  const saysLogin =
    secret.purpose === 'login-password' || isLoginUrl(secret.page) || /(log|sign).?(in|on)\b/i.test(caption);
  if (!saysLogin || !isOnlyLogin(gestures.slice(0, end), secret)) return { task: gestures };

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

/** A site also asks for the password after a save, or beside a new one. A login step may run again, and those may not. */
function isOnlyLogin(ahead: Gesture[], secret: Gesture): boolean {
  const hasActed = (gesture: Gesture) =>
    !isLoginUrl(gesture.page) &&
    !closesBanner(gesture) &&
    (gesture.page === secret.page
      ? isPress(gesture) && ownWrites(gesture).length > 0
      : isFill(gesture) || ownWrites(gesture).length > 0);
  const passwords = new Set(ahead.filter(isSecret).flatMap(({ purpose, text }) => (purpose === 'code' ? [] : text)));
  const fields = ahead.filter((gesture) => isFill(gesture) && !isSecret(gesture));
  return !ahead.some(hasActed) && passwords.size <= 1 && fields.length <= MOST_LOGIN_FIELDS;
}
