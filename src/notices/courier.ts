import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Locks } from '../activities/locks.ts';
import { wantsNotices } from '../project/catalog/notify-file.ts';
import { withDotEnv } from '../project/folder/dot-env.ts';
import type { Project } from '../project/folder/project.ts';
import { wentOnAt } from '../project/folder/state-identity.ts';
import { isProxy, type Variables, variablesIn } from '../project/folder/variable-kinds.ts';
import { ask } from '../project/supervisor/socket.ts';
import { untilAborted } from '../project/system/poll.ts';
import { changeLines, noticeIdFor } from '../project/temporal/notices.ts';
import { connectTo, locateServer, type Temporal } from '../project/temporal/temporal.ts';
import { clip } from '../protocol/clip.ts';
import type { Line, Lines, Subject } from '../protocol/notices.ts';
import type { Answers, Channel, Deed } from './channels/channel.ts';
import { deliver } from './deliver.ts';
import { projectMask } from './masks.ts';
import { OpenNotices } from './open-notices.ts';
import { closeNotice, isDue, isFromBefore, type Post, withoutButtons } from './post.ts';
import { repeat } from './repeat.ts';
import { openChannels, readSettings, type Settings, variablesNamedIn } from './settings.ts';
import { type Found, matterOf, unknownEffects, waitingItems } from './subjects.ts';
import { takeAnswer } from './take-answer.ts';

const LOOK_MS = 2000;
const EFFECTS_LOOK_MS = 5000;
/** How old a line's `heardAt` may get. Each change of it is a write to Temporal. */
const HEARD_EVERY_MS = 30 * 60_000;
const OUTCOME_CHARS = 600;

let latest: AbortController | undefined;

/** Carries the project's notices out and the answers back, until it is `cancelled`. One courier works at a time. */
export function carryNotices(project: Project, cancelled: AbortSignal): Promise<void> {
  // After a suspend, Temporal starts the next attempt before this worker has heard that the last one is over.
  latest?.abort();
  const own = new AbortController();
  const { signal } = own;
  latest = own;
  if (cancelled.aborted) own.abort();
  cancelled.addEventListener('abort', () => own.abort());
  return repeat({ failing: 'No notice can be sent', pauseMs: LOOK_MS, longestPauseMs: LOOK_MS, signal }, async () => {
    if (!wantsNotices(project)) return;
    const settings = readSettings(project);
    // A file that is being saved is empty for a moment, and without channels the news that waits would be dropped.
    if (Object.keys(settings).length === 0) {
      await sleep(LOOK_MS, undefined, { signal });
      if (Object.keys(readSettings(project)).length > 0) return;
    }
    // This code is bundled apart from the worker's, and the two copies of Temporal's client do not mix.
    const temporal = await connectTo(project, await locateServer(project));
    const shift = new AbortController();
    const end = () => shift.abort();
    setMaxListeners(0, shift.signal);
    signal.addEventListener('abort', end);
    try {
      signal.throwIfAborted();
      await workShift(project, temporal, settings, shift.signal);
    } finally {
      signal.removeEventListener('abort', end);
      end();
      await temporal.close();
    }
  });
}

/** Resolves once the settings, or the variables that they name, have changed. */
async function workShift(project: Project, temporal: Temporal, settings: Settings, signal: AbortSignal) {
  const askForLoan = async () => (await ask(project, 'getLaunch', { runId: '' }))?.lent;
  let lent = await askForLoan();
  // As for a schedule's run, `.env` comes ahead of what `pawl up` has lent.
  const environment = (): Variables => ({ ...variablesIn(process.env), ...lent, ...withDotEnv(project, {}) });
  const env = environment();
  const channels = await openChannels(settings, env);
  const lines = await openLines(temporal, channels);
  const notices = new OpenNotices(temporal);
  const post: Post = { project, temporal, env, channels, lines, notices, mask: projectMask(env, channels), signal };
  await takeStock(post);
  signal.throwIfAborted();

  const loop = (failing: string, pauseMs: number, work: () => Promise<unknown>, isPaced?: true) =>
    void repeat({ failing, pauseMs, isPaced, signal, mask: post.mask }, work);
  const lookForItems = async () => {
    await takeStock(post);
    await keepUp(post, 'item', await waitingItems(project, temporal));
  };
  loop('Notices cannot read the inbox', LOOK_MS, lookForItems, true);
  const lookForEffects = async () => keepUp(post, 'effect', await unknownEffects(temporal));
  loop('Notices cannot read the ledger', EFFECTS_LOOK_MS, lookForEffects, true);
  const turns = new Locks();
  for (const channel of channels) {
    const { name, answers } = channel;
    const triedAt = new Map<string, number>();
    loop(`Notices wait for ${name}`, 0, () => sendNext(post, channel, triedAt));
    if (answers) loop(`No answer can be read from ${name}`, LOOK_MS, () => listen(post, channel, answers, turns));
  }

  const named = variablesNamedIn(settings);
  const inUse = (all: Variables) => variablesIn(all, (name) => named.includes(name) || isProxy(name));
  const began = JSON.stringify([settings, inUse(env)]);
  do {
    await sleep(LOOK_MS, undefined, { signal });
    // To the supervisor every question is a sign of use, which must not keep an idle pawl up.
    if (notices.all.length > 0) lent ??= await askForLoan();
    post.env = environment();
    post.mask = projectMask(post.env, channels);
  } while (wantsNotices(project) && JSON.stringify([readSettings(project), inUse(post.env)]) === began);
}

async function openLines(temporal: Temporal, channels: Channel[]): Promise<Lines> {
  const known = await changeLines(temporal, {});
  const fresh = channels
    .filter(({ key, answers }) => answers && !known[key])
    .map(({ key }): [string, Line] => [key, { secret: randomBytes(16).toString('hex'), heardAt: Date.now() }]);
  return fresh.length > 0 ? changeLines(temporal, Object.fromEntries(fresh)) : known;
}

/** Loads the open notices, and closes the news that every channel has. */
async function takeStock(post: Post): Promise<void> {
  const { project, notices, channels } = post;
  await notices.refresh();
  const standbyEnded = wentOnAt(project);
  for (const { id } of notices.all) {
    await notices.change(id, (notice) => {
      if (notice.subject.kind === 'plain' && !channels.some((channel) => isDue(notice, channel))) return null;
      return isFromBefore(notice, standbyEnded) ? withoutButtons(post, notice) : notice;
    });
  }
}

/** Opens a notice for each subject of this kind that has none, and closes those whose subject is settled. */
async function keepUp(post: Post, kind: Subject['kind'], found: Found): Promise<void> {
  for (const [id, subject] of found) await post.notices.open(id, subject);
  for (const { id, subject } of post.notices.all) {
    if (subject.kind !== kind || found.has(id)) continue;
    if (!(await matterOf(post, subject))) await closeNotice(post, id);
  }
}

/** Sends the oldest notice that is due. One that has failed goes to the back, in case the fault is its own. */
async function sendNext(post: Post, channel: Channel, triedAt: Map<string, number>): Promise<void> {
  const due = post.notices.all.filter((notice) => isDue(notice, channel));
  const [next] = due.sort((a, b) => (triedAt.get(a.id) ?? 0) - (triedAt.get(b.id) ?? 0));
  if (!next) {
    triedAt.clear();
    return post.notices.changed(post.signal);
  }
  triedAt.set(next.id, Date.now());
  await deliver(post, channel, next);
}

async function listen(post: Post, channel: Channel, answers: Answers, turns: Locks): Promise<void> {
  const { temporal, lines, signal } = post;
  let line = lines[channel.key];
  if (!line) return;
  const keep = async (next: Line) => {
    signal.throwIfAborted();
    lines[channel.key] = next;
    await changeLines(temporal, { [channel.key]: next });
    return next;
  };
  for await (const heard of answers.listen(line, signal)) {
    if (heard !== 'caught-up') {
      const outcome = await turns.hold('answers', () => untilAborted(takeAnswer(post, channel, heard), signal));
      if (outcome) await tellOutcome(post, channel, heard, outcome);
      if (heard.cursor) line = await keep({ ...line, cursor: heard.cursor });
    } else if (Date.now() - line.heardAt > HEARD_EVERY_MS) {
      const forgottenUpTo = Date.now() - answers.keptMs;
      if (line.heardAt < forgottenUpTo) await sendAgain(post, channel, forgottenUpTo);
      line = await keep({ ...line, heardAt: Date.now() });
    }
  }
}

/** If the channel does not take it now, the outcome waits as a notice does, and holds up no later answer. */
async function tellOutcome(post: Post, { key, answers }: Channel, deed: Deed, outcome: string): Promise<void> {
  const text = clip(post.mask(outcome), OUTCOME_CHARS);
  try {
    await answers?.acknowledge(deed, text, post.signal);
  } catch {
    const id = noticeIdFor(`outcome/${key}/${deed.id}`);
    await post.notices.open(id, { kind: 'plain', channel: key, title: 'pawl', text });
  }
}

/** The service may have dropped an answer to what was sent before that time, so the person is asked again. */
async function sendAgain({ notices }: Post, { key }: Channel, before: number): Promise<void> {
  for (const { id } of notices.all.filter(({ subject }) => subject.kind !== 'plain')) {
    await notices.change(id, (notice) => {
      const { [key]: toldAt = before, ...told } = notice.told;
      return toldAt < before ? { ...notice, told } : notice;
    });
  }
}
