import { useState } from 'react';
import type { UnknownEffect } from '../../../client/index.ts';
import { jsonOrText } from '../../../protocol/typed-values.ts';
import { useAct, useRead } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { Prose } from '../parts/text.tsx';
import { toast } from '../parts/toasts.tsx';
import { Evidence, Log } from '../run/step-detail.tsx';

export function Unknown({ effect }: { effect: UnknownEffect }) {
  const { store, key, reason, runId, step } = effect;
  return (
    <>
      <h2>Did this happen?</h2>
      <p>
        pawl could not tell, and will not repeat it until you say. The key is <code>{key}</code> in <code>{store}</code>
        .
      </p>
      <p className="notice bad">
        <Prose text={reason} />
      </p>
      <Verdict effect={effect} />
      {runId && step && <StepEvidence runId={runId} step={step} />}
    </>
  );
}

function StepEvidence({ runId, step }: { runId: string; step: string }) {
  const { data: visit, error } = useRead('visit', { runId, step });
  if (error) return <p className="faint">The step’s evidence cannot be read: {error.message}</p>;
  return (
    <>
      {visit && <Evidence runId={runId} visit={visit} />}
      <Log runId={runId} step={step} live={false} />
    </>
  );
}

/** Settles an unknown effect. Either answer asks once more, since a wrong one loses a post or repeats it. */
export function Verdict({ effect: { store, key } }: { effect: { store: string; key: string } }) {
  const [done, setDone] = useState<boolean>();
  const [receipt, setReceipt] = useState('');
  const close = () => setDone(undefined);
  const resolve = useAct('resolve', {
    showsError: true,
    onDone() {
      close();
      toast('Settled.');
    },
  });
  const run = () => resolve.mutate({ store, key, done: !!done, receipt: receipt ? jsonOrText(receipt) : undefined });
  return (
    <div className="actions">
      <button type="button" onClick={() => setDone(true)}>
        It happened
      </button>
      <button type="button" onClick={() => setDone(false)}>
        It did not
      </button>
      {done !== undefined && (
        <Dialog
          title={done ? 'It happened' : 'It did not happen'}
          onClose={close}
          call={resolve}
          action={{ label: done ? 'Record as done' : 'Let it be done again', run }}
        >
          <pre>{key}</pre>
          <p>{done ? 'No run will do it again.' : 'The next run that comes to it will do it.'}</p>
          {done && (
            <TextField
              label="Receipt"
              value={receipt}
              placeholder="Optional: its permalink, or JSON"
              onText={setReceipt}
            />
          )}
        </Dialog>
      )}
    </div>
  );
}
