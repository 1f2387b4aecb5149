import type { Wait } from './effects.ts';
import { inboxItem, inboxOf } from './inbox.ts';
import type { Ending, Move } from './state.ts';
import { isAside, isLoggingIn, log, nextId, type Visit } from './threads.ts';

/*
 * A step that finds its target logged out has the target's login steps run, and starts over. If it is logged out
 * still, a person is asked: a wrong password that was tried for every item would get the account locked.
 */

/** @param need Says how it showed that the target is logged out. */
export function logIn(visit: Visit, platform: string | undefined, need: string): Move {
  const { machine, thread, frame } = visit;
  const { plan, state } = machine;
  if (isLoggingIn(machine, thread)) return { exit: { kind: 'error', message: need, permanent: true } };
  const steps = platform === undefined || state.facts.realm !== undefined ? undefined : plan.logins?.[platform];
  if (platform === undefined || steps === undefined || state.triedLogins?.includes(platform)) {
    return askPerson(visit, platform, need);
  }
  state.triedLogins = [...(state.triedLogins ?? []), platform];
  frame.loggingIn = { platform, need };
  log(visit, 'note', `"${platform}" is logged out, so its login steps are run.`);
  return { enter: steps };
}

export function afterLoginSteps(visit: Visit, ending: Ending): Move {
  const { platform, need } = visit.frame.loggingIn ?? {};
  visit.frame.loggingIn = undefined;
  if ('value' in ending) return { restart: true };
  if (!('message' in ending.exit)) return ending;
  return askPerson(visit, platform, `${need}\nIts login steps failed. ${ending.exit.message}`);
}

/** A step has worked on the platform, so a login that expires later in the run is mended again. */
export function noteLoggedIn({ machine, thread }: Visit, platform: string | undefined): void {
  const { state } = machine;
  if (!state.triedLogins || isAside(machine, thread)) return;
  state.triedLogins = state.triedLogins.filter((tried) => tried !== platform);
}

const askPerson = (visit: Visit, platform: string | undefined, text: string): Move => ({
  wait: loginWait(visit, platform, text),
  afterwards: { restart: true },
});

export function loginWait(visit: Visit, platform: string | undefined, text: string): Wait {
  const item =
    inboxOf(visit.machine).find((item) => item.kind === 'login' && item.platform === platform) ??
    inboxItem(visit, nextId(visit.thread), { kind: 'login', title: `Log in to ${platform}`, text, platform });
  return { kind: 'person', item };
}
