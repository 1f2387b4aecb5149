import { Pause, Play } from 'lucide-react';
import { useState } from 'react';
import type { ListedWorkflow } from '../../overview.ts';
import { LIVE_MS, useRead } from '../api.ts';
import { Pending } from '../parts/text.tsx';
import { concerned, TriggerDialog, type Verb } from './trigger-dialog.tsx';
import { DaemonRow, EventRows, TriggerRow } from './trigger-rows.tsx';

/** What starts a workflow's runs by itself. */
export function Triggers({ workflow }: { workflow: ListedWorkflow }) {
  const { id, daemon, queue, failedEvents } = workflow;
  const { data: triggers, error } = useRead('triggers', { id }, { every: LIVE_MS * 2 });
  const [verb, setVerb] = useState<Verb>();
  if (!triggers) return error && <Pending error={error} />;
  if (triggers.length === 0 && !daemon && !queue && !failedEvents) {
    return (
      <p className="faint">
        Nothing starts it by itself. For that, give its file a <code>schedule</code> or an <code>on</code>, and apply it
        here.
      </p>
    );
  }
  const fault = triggers.find(({ change }) => change.broken)?.change.reason;
  const offers = (each: Verb) => concerned(each, triggers).length > 0;
  return (
    <section className="card" aria-label="Schedule and triggers">
      <div className="card-title">
        <h2 className="grow">Schedule and triggers</h2>
        {offers('pause') && (
          <button type="button" onClick={() => setVerb('pause')}>
            <Pause /> Pause
          </button>
        )}
        {offers('resume') && (
          <button type="button" onClick={() => setVerb('resume')}>
            <Play /> Resume
          </button>
        )}
        {offers('apply') && (
          <button type="button" className="primary" onClick={() => setVerb('apply')}>
            Apply
          </button>
        )}
      </div>
      {fault && <p className="notice whole bad inset prose">Nothing can be applied until this is mended: {fault}</p>}
      <ul className="rows triggers">
        {triggers.map((trigger) => (
          <TriggerRow key={trigger.kind} trigger={trigger} />
        ))}
        {daemon && <DaemonRow daemon={daemon} />}
        <EventRows workflow={workflow} />
      </ul>
      {verb && <TriggerDialog verb={verb} workflow={workflow} triggers={triggers} onClose={() => setVerb(undefined)} />}
    </section>
  );
}
