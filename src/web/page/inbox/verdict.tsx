import { useState } from 'react';
import { jsonOrText } from '../../../protocol/typed-values.ts';
import { useAct } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { toast } from '../parts/toasts.tsx';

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
            <label className="field">
              Receipt
              <input
                value={receipt}
                placeholder="Optional: its permalink, or JSON"
                onChange={({ target }) => setReceipt(target.value)}
              />
            </label>
          )}
        </Dialog>
      )}
    </div>
  );
}
