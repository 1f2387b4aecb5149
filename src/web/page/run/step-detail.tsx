import { X } from 'lucide-react';
import type { RunDetails } from '../../../client/console/run-details.ts';
import type { StepVisit } from '../../../client/index.ts';
import { LIVE_MS, useRead } from '../api.ts';
import { IconButton } from '../parts/icon-button.tsx';
import { Pictures, Screenshot } from '../parts/pictures.tsx';
import { Badge, Pending, Prose, toneOf, ValueText } from '../parts/text.tsx';
import { useKeys } from '../use-keys.ts';
import { cost, span, timeOfDay } from '../words.ts';
import { Log } from './log.tsx';
import { Retry } from './retry.tsx';

/** A visit to a step; without `index`, the last one. */
export interface Picked {
  step: string;
  index?: number;
}

export function StepDetail({ run, picked, onClose }: { run: RunDetails; picked: Picked; onClose(): void }) {
  const { runId, progress } = run;
  const { data: visit, error } = useRead('visit', { runId, ...picked }, { every: progress && LIVE_MS, smooth: true });
  useKeys({ Escape: onClose });
  return (
    <section className="card detail sheet" aria-label="The step">
      <h2 className="card-title">
        <span className="mono prose grow">{visit?.step ?? picked.step}</span>
        {visit && <Badge word={visit.state} />}
        <IconButton label="Close the step" Icon={X} onClick={onClose} />
      </h2>
      <div className="padded scrolls" key={visit?.index}>
        {visit === undefined && <Pending error={error} />}
        {visit && (
          <>
            <div className="actions spread">
              <span className="faint">{factsOf(visit).join(' · ')}</span>
              <Retry run={run} from={visit.step} />
            </div>
            {visit.error && (
              <p className={`notice ${toneOf(visit.state)}`}>
                <Prose text={visit.error} />
              </p>
            )}
            <Pictures runId={runId} step={visit.step} live={progress !== undefined} />
            <Evidence runId={runId} visit={visit} />
          </>
        )}
        <Log runId={runId} step={picked.step} live={progress !== undefined} />
      </div>
    </section>
  );
}

function factsOf({ kind, startedAt, finishedAt, attempt, usage }: StepVisit) {
  return [
    kind,
    timeOfDay(startedAt),
    finishedAt && span(Date.parse(finishedAt) - Date.parse(startedAt)),
    attempt > 1 && `attempt ${attempt}`,
    usage && cost(usage),
  ].filter(Boolean);
}

/** What a step saw, was given and yielded. */
function Evidence({ runId, visit }: { runId: string; visit: StepVisit }) {
  const { screenshot, input, value, abridged } = visit;
  return (
    <>
      {screenshot && <h3>Screenshot</h3>}
      {screenshot && <Screenshot runId={runId} visit={visit} />}
      {input !== undefined && <h3>Input</h3>}
      {input !== undefined && <ValueText value={input} />}
      {value !== undefined && <h3>Value</h3>}
      {value !== undefined && <ValueText value={value} />}
      {abridged && <p className="faint">Long values are cut short here. The run had them whole.</p>}
    </>
  );
}
