import { useState } from 'react';
import { useAct } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';

/** `pawl init`, for a project that has begun as a bare folder. */
export function InitButton() {
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  const init = useAct('init', { onDone: close, showsError: true });
  return (
    <>
      <button type="button" onClick={() => setAsking(true)}>
        Set up the project
      </button>
      {asking && (
        <Dialog
          title="Set up the project"
          onClose={close}
          call={init}
          action={{ label: 'Set up', run: () => init.mutate({}) }}
        >
          <p>
            As <code>pawl init</code> does, this adds the shipped workflows, the list of browser profiles and a few
            lines of <code>.gitignore</code>. It overwrites nothing, and runs nothing.
          </p>
        </Dialog>
      )}
    </>
  );
}
