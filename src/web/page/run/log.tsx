import { LIVE_MS, useRead } from '../api.ts';
import { toneOf } from '../parts/text.tsx';
import { count, timeOfDay } from '../words.ts';

/** The end of a run's log, or of one step's lines in it. */
export function Log({ runId, step, live }: { runId: string; step?: string; live: boolean }) {
  const { data } = useRead('log', { runId, step }, { every: live ? LIVE_MS * 2 : undefined });
  if (!data) return null;
  const { entries, total } = data;
  const earlier = total - entries.length;
  return (
    <>
      <h3>Log</h3>
      {total === 0 && <p className="faint">Nothing was logged.</p>}
      {earlier > 0 && (
        <p className="faint">
          For {count(earlier, 'earlier line')}, use <code>pawl logs</code> with the run’s id.
        </p>
      )}
      <ol className="log mono" start={earlier + 1}>
        {entries.map(({ time, event, step: label, text }, at) => (
          <li key={earlier + at} className={toneOf(event)}>
            <time className="faint" dateTime={time}>
              {timeOfDay(time)}
            </time>
            <span className="prose">
              {label && label !== step && <span className="faint">{label} </span>}
              <b>{event}</b> {text}
            </span>
          </li>
        ))}
      </ol>
    </>
  );
}
