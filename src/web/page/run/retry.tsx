import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import type { RunDetails } from '../../../client/console/run-details.ts';
import { LIVE_MS, useAct, useRead } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { Outlook } from '../parts/outlook.tsx';
import { go } from '../routes.ts';

/** The retry button. There is none for a run that is open or has been retried, nor for a dry run. */
export function Retry({ run: { runId, record, dryRun, retriedAs }, from }: { run: RunDetails; from?: string }) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      {record && !dryRun && !retriedAs && (
        <button type="button" onClick={() => setAsking(true)}>
          <RotateCw /> {from ? 'Retry from here' : 'Retry'}
        </button>
      )}
      {asking && <RetryDialog runId={runId} from={from} onClose={() => setAsking(false)} />}
    </>
  );
}

function RetryDialog({ runId, from, onClose }: { runId: string; from?: string; onClose(): void }) {
  const retry = useAct('retry', { showsError: true, onDone: (started) => go('run', started.runId) });
  const { data: forecast, error } = useRead(
    'retryForecast',
    { runId, from },
    { every: () => retry.isIdle && LIVE_MS, afresh: true },
  );
  const disabled = !forecast || !!error || forecast.refusal !== undefined;
  return (
    <Dialog
      title={from ? `Retry from ${from}` : 'Retry this run'}
      onClose={onClose}
      call={retry}
      action={{ label: 'Start', disabled, run: () => retry.mutate({ runId, from }) }}
    >
      <Outlook forecast={forecast} error={error} />
    </Dialog>
  );
}
