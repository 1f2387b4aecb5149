import type { ReactNode } from 'react';
import type { DaemonState, ScheduleChange } from '../../../client/index.ts';
import type { DeclaredTrigger } from '../../../client/triggers/workflow-triggers.ts';
import type { ListedWorkflow } from '../../overview.ts';
import { Prose, When } from '../parts/text.tsx';
import { linkTo } from '../routes.ts';
import { count } from '../words.ts';

export const TITLES = { schedule: 'Schedule', webhook: 'Webhook', files: 'Files' };

const TONES = { active: 'good', paused: 'warn', stopped: 'warn' };
const FAILED_AT_FIRST = 5;
const TIME_FORMAT = {
  weekday: 'short',
  year: 'numeric',
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  second: '2-digit',
  timeZoneName: 'short',
} as const;

function Row({ title, badge, children }: { title: string; badge: [word: string, tone: string]; children: ReactNode }) {
  return (
    <li aria-label={title}>
      <div>
        <span className="name">{title}</span> <span className={`badge ${badge[1]}`}>{badge[0]}</span>
      </div>
      <div>{children}</div>
    </li>
  );
}

export function TriggerRow({ trigger: { kind, applied, change } }: { trigger: DeclaredTrigger }) {
  const difference = differenceOf(change);
  const note = difference && (
    <p className="notice whole warn">
      <Prose text={difference} />
    </p>
  );
  if (!applied) {
    return (
      <Row title={TITLES[kind]} badge={['not applied', 'calm']}>
        {change.to && <p className="prose">{change.to}</p>}
        {note}
      </Row>
    );
  }
  const { state, when, meaning, url, next, timing, fired, skipped, problem } = applied;
  return (
    <Row title={TITLES[kind]} badge={[state, TONES[state]]}>
      <p className="prose">{when}</p>
      {url && (
        <p>
          POST to <code className="copyable">{url}</code>
        </p>
      )}
      {next.length > 0 && <NextTimes times={next} timeZone={timing.timezone} />}
      <p className="faint">
        {state !== 'active' && `${meaning} `}It has started {count(fired, 'run')}
        {skipped > 0 && `, and skipped ${count(skipped, 'time')}`}.
      </p>
      {problem && (
        <p className="notice whole bad">
          <Prose text={problem} />
        </p>
      )}
      {note}
    </Row>
  );
}

/** How the file differs from what is applied. */
function differenceOf({ change, to, reason, broken }: ScheduleChange): string | undefined {
  if (change === 'created') return 'Its file asks for this, but it starts nothing until you apply it.';
  if (change === 'updated') return `Its file now says “${to}”, which counts once you apply it.`;
  if (change === 'removed') return `${reason} This stays in force until you apply that.`;
  return broken ? undefined : reason;
}

/** In the schedule's own zone, where it has one. */
function NextTimes({ times, timeZone }: { times: string[]; timeZone?: string }) {
  const format = new Intl.DateTimeFormat(undefined, { ...TIME_FORMAT, timeZone });
  return (
    <ol aria-label="Next times">
      {times.map((time, index) => (
        <li key={time}>
          {index === 0 ? 'Next on' : 'Then'} {format.format(Date.parse(time))}{' '}
          <span className="faint">
            <When time={time} />
          </span>
        </li>
      ))}
    </ol>
  );
}

export function DaemonRow({ daemon: { intervalMs, cycles, runId, nextRunAt } }: { daemon: DaemonState }) {
  return (
    <Row title="Daemon" badge={['active', 'good']}>
      <p>
        It starts a run {count(intervalMs / 60_000, 'minute')} after the last has ended.{' '}
        {runId && <a href={linkTo('run', runId)}>One is under way.</a>}
      </p>
      {nextRunAt && <NextTimes times={[nextRunAt]} />}
      <p className="faint">It has done {count(cycles, 'cycle')}. A daemon cannot be paused, and Stop ends it.</p>
    </Row>
  );
}

export function EventRows({ workflow: { queue, failedEvents } }: { workflow: ListedWorkflow }) {
  const latest = failedEvents?.toReversed() ?? [];
  return (
    <>
      {queue && (
        <Row title="Queue" badge={[count(queue.length, 'event'), 'warn']}>
          <p>
            Queued runs begin in order, as soon as the workflow may run.{' '}
            {queue.next && <a href={linkTo('run', queue.next)}>Show the first</a>}
          </p>
        </Row>
      )}
      {latest.length > 0 && (
        <Row title="Failed" badge={[count(latest.length, 'event'), 'bad']}>
          <p>To go on with an event whose run went wrong, open that run and retry it.</p>
          <RunLinks runIds={latest.slice(0, FAILED_AT_FIRST)} />
          {latest.length > FAILED_AT_FIRST && (
            <details>
              <summary>{latest.length - FAILED_AT_FIRST} more</summary>
              <RunLinks runIds={latest.slice(FAILED_AT_FIRST)} />
            </details>
          )}
        </Row>
      )}
    </>
  );
}

function RunLinks({ runIds }: { runIds: string[] }) {
  return (
    <ul>
      {runIds.map((runId) => (
        <li key={runId} className="clipped">
          <a href={linkTo('run', runId)}>{runId}</a>
        </li>
      ))}
    </ul>
  );
}
