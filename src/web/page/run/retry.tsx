import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import type { RunDetails } from '../../../client/console/run-details.ts';
import { useAct } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { go } from '../routes.ts';

/** The retry button. There is none for a run that is open, or for a dry run, which leaves nothing to go on from. */
export function Retry({ run: { runId, record, dryRun }, from }: { run: RunDetails; from?: string }) {
  const [asking, setAsking] = useState(false);
  const retry = useAct('retry', { showsError: true, onDone: (started) => go('run', started.runId) });
  if (!record || dryRun) return null;
  return (
    <>
      <button type="button" onClick={() => setAsking(true)}>
        <RotateCw /> {from ? 'Retry from here' : 'Retry'}
      </button>
      {asking && (
        <Dialog
          title={from ? `Retry from ${from}` : 'Retry this run'}
          onClose={() => setAsking(false)}
          call={retry}
          action={{ label: 'Start', run: () => retry.mutate({ runId, from }) }}
        >
          <p>
            A new run follows the definition as it is now. It reuses what had finished{from && ' ahead of this step'},
            and repeats no <code>once</code> effect.
          </p>
        </Dialog>
      )}
    </>
  );
}
