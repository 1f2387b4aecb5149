import { useState } from 'react';
import { useAct } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';

/** Stops a workflow, or one run. */
export function StopDialog({ target, onClose }: { target: { id: string } | { runId: string }; onClose(): void }) {
  const [now, setNow] = useState(false);
  const stop = useAct('stop', { onDone: onClose, showsError: true });
  return (
    <Dialog
      title={'id' in target ? `Stop ${target.id}` : 'Stop this run'}
      onClose={onClose}
      call={stop}
      action={{ label: 'Stop', danger: true, run: () => stop.mutate({ target, now }) }}
    >
      <p>
        {'id' in target
          ? 'Its runs end at their next checkpoint. It starts no more, on its schedule either, until you reset it.'
          : 'It ends at its next checkpoint. The workflow can still start others.'}
      </p>
      <label className="choice">
        <input type="checkbox" checked={now} onChange={({ target }) => setNow(target.checked)} />
        <span>
          Now <span className="faint">kills running steps, so a side effect may end unknown</span>
        </span>
      </label>
    </Dialog>
  );
}
