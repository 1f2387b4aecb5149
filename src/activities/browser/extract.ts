import type { Target } from '../../formats/native/schema/evaluated.ts';
import { inPage, type Matches } from '../../project/chrome/in-page.ts';
import { ignoreNavigation, locateNow } from '../../project/chrome/locate.ts';
import { StepError } from '../step-runner.ts';
import type { Action } from './action.ts';
import { isEnabled, UnmetWaitError } from './find-element.ts';
import { type Row, readRows } from './read-rows.ts';
import type { RunningAction } from './running-action.ts';
import { scrollAround } from './scroll.ts';
import { watchTraffic } from './traffic.ts';

/** The most rows to gather without `max`, since a feed may have no end. */
const DEFAULT_MAX = 1000;
const MAX_BARREN_ROUNDS = 10;
/** With no request under way, how long the page may take to show more. No event says that a list has ended. */
const QUIET_MS = { scrolled: 250, atEnd: 1000, forControl: 300, clicked: 2000 };

type Traffic = ReturnType<typeof watchTraffic>;

export async function extract(running: RunningAction, action: Action<'extract'>): Promise<Row[]> {
  const rows = await gatherRows(running, action);
  const { min = 0 } = action;
  if (rows.length >= min) return rows;
  throw new UnmetWaitError(`It found ${rows.length} of at least ${min} rows.`);
}

async function gatherRows(running: RunningAction, action: Action<'extract'>): Promise<Row[]> {
  const { extract: target, fields = { text: '' }, more, uniqueBy } = action;
  if (uniqueBy !== undefined && !Object.hasOwn(fields, uniqueBy)) {
    const names = Object.keys(fields).join(', ');
    throw new StepError(`uniqueBy is "${uniqueBy}", but the fields are ${names}.`, { code: 'permanent' });
  }
  const look = async () => {
    await running.page.waitForLoadState('domcontentloaded', running.limits);
    return readRows(running.page, target, fields).catch(ignoreNavigation);
  };
  const least = Math.min(action.min ?? 0, more ? 1 : Number.POSITIVE_INFINITY);
  const hasEnough = async () => {
    const now = await look();
    return now && now.rows.length >= least && now;
  };
  let screen = (await running.poll(hasEnough)) ?? (await look());
  if (!screen) throw new Error(`The page was still navigating after ${running.allowed}.`);
  await running.targets?.rows(screen);
  if (!more && uniqueBy === undefined) return screen.rows.slice(0, action.max);

  const gathered = new Map<string, Row>();
  const gather = (rows: Row[]) => {
    for (const row of rows) {
      const key = JSON.stringify((uniqueBy === undefined ? null : row[uniqueBy]) ?? row);
      if (!gathered.has(key)) gathered.set(key, row);
    }
  };
  gather(screen.rows);
  if (!more) return [...gathered.values()].slice(0, action.max);

  const max = action.max ?? DEFAULT_MAX;
  const traffic = watchTraffic(running);
  for (let barren = 0, round = 1; gathered.size < max && barren < MAX_BARREN_ROUNDS; round++) {
    running.renew();
    traffic.restart();
    const moved: boolean =
      more === 'scroll' ? await scrollAround(screen.matches, 'past') : await clickMore(running, more, traffic);
    // The last page never has the control, so only the first tells whether it is gone.
    if (!moved && more !== 'scroll' && round === 1) await running.targets?.noMore();
    if (!moved && more !== 'scroll') break;
    const quietMs = more !== 'scroll' ? QUIET_MS.clicked : moved ? QUIET_MS.scrolled : QUIET_MS.atEnd;
    const before: string = JSON.stringify(screen.rows);
    const next: Awaited<ReturnType<typeof look>> | 'quiet' = await running.poll(async () => {
      const quiet = traffic.quietFor(quietMs);
      const now = await look();
      traffic.throwOnErrorPage();
      return now?.rows.length && JSON.stringify(now.rows) !== before ? now : quiet && 'quiet';
    });
    if (!next) {
      const stall = `The page was still loading after ${running.allowed}, with ${gathered.size} rows gathered.`;
      // A feed may keep a connection open for ever, but a next page has to arrive.
      if (more !== 'scroll') throw new Error(stall);
      running.warnings.push(`${stall} There may be more.`);
      break;
    }
    if (next === 'quiet' && !(more === 'scroll' && moved)) break;
    const sizeBefore = gathered.size;
    if (next !== 'quiet') screen = next;
    gather(screen.rows);
    barren = gathered.size > sizeBefore ? 0 : barren + 1;
    if (barren === 0) traffic.noteProgress();
  }
  const refusal = gathered.size < max && traffic.refusal();
  if (refusal) {
    const message = `The list was cut short after ${gathered.size} rows: ${refusal.message}`;
    throw new StepError(message, { status: refusal.status });
  }
  if (action.max === undefined && gathered.size >= max)
    running.warnings.push(`Stopped at ${max} rows. Set max for more.`);
  return [...gathered.values()].slice(0, max);
}

/** Clicks the control that loads more rows. False if it is gone or disabled, as on the last page. */
async function clickMore(running: RunningAction, more: Target, traffic: Traffic): Promise<boolean> {
  const control = await running.poll(async () => {
    const quiet = traffic.quietFor(QUIET_MS.forControl);
    const found = await locateNow(running.page, more, { visible: true });
    if (found && (await isEnabled(found)) && !(await looksDisabled(found))) return found;
    return quiet && 'none';
  });
  if (!control || control === 'none') return false;
  await running.targets?.found(more, control);
  traffic.restart();
  await control.first.click(running.limits);
  return true;
}

/** Many pagers disable their last link by a class alone. */
const looksDisabled = (control: Matches) =>
  inPage(control, ([match]) => match?.matches('.disabled, .disabled > *'), null).catch(ignoreNavigation);
