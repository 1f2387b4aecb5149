import { Fragment } from 'react';
import type { RunDetails } from '../../../client/console/run-details.ts';
import { useRead } from '../api.ts';
import { ValueText } from '../parts/text.tsx';
import { Log } from './log.tsx';

/** What the run was given and what it yielded, and its log. */
export function WholeRun({ run: { runId, record, progress } }: { run: RunDetails }) {
  const { data: start } = useRead('runStart', { runId });
  const settings = Object.entries(start?.config ?? {});
  return (
    <section className="card detail" aria-label="The run">
      <h2 className="card-title">The whole run</h2>
      <div className="padded scrolls">
        {settings.length > 0 && (
          <>
            <h3>Config</h3>
            <dl className="facts settings">
              {settings.map(([name, value]) => (
                <Fragment key={name}>
                  <dt className="faint">{name}</dt>
                  <dd className="prose">{typeof value === 'string' && value !== '' ? value : JSON.stringify(value)}</dd>
                </Fragment>
              ))}
            </dl>
          </>
        )}
        {start && start.input !== null && (
          <>
            <h3>Input</h3>
            <ValueText value={start.input} />
          </>
        )}
        {record && record.output !== null && (
          <>
            <h3>Output</h3>
            <ValueText value={record.output} />
          </>
        )}
        <Log runId={runId} live={progress !== undefined} />
      </div>
    </section>
  );
}
