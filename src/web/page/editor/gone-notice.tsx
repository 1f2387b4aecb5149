import { useState } from 'react';
import { IDLE_MS, useRead } from '../api.ts';
import { Dialog } from '../parts/dialog.tsx';
import { go } from '../routes.ts';
import type { Drafts } from './drafts.ts';
import type { Edit } from './use-edit.ts';

/** The ways on when the open file was renamed or deleted elsewhere. */
export function GoneNotice({ drafts, edit }: { drafts: Drafts; edit: Edit }) {
  const draft = drafts.get(edit.file);
  const [dropping, setDropping] = useState(false);
  const { data: renamed } = useRead('findRenamed', { text: edit.base }, { every: IDLE_MS });

  function leave(next?: string) {
    if (draft && next) drafts.put(next, draft);
    drafts.drop(edit.file);
    go('edit', ...(next ? [next] : []));
  }

  return (
    <div className="notice warn actions spread" role="alert">
      <span className="prose">
        This file is no longer on disk. {renamed && `It may have become ${renamed}. `}Save would write it here again.
      </span>
      <div className="actions">
        {renamed && !(draft && drafts.get(renamed)) && (
          <button type="button" onClick={() => leave(renamed)}>
            {draft ? 'Move my changes there' : 'Open that'}
          </button>
        )}
        {draft && (
          <button type="button" onClick={() => setDropping(true)}>
            Drop my changes
          </button>
        )}
      </div>
      {dropping && (
        <Dialog
          title="Drop this draft"
          onClose={() => setDropping(false)}
          action={{ label: 'Drop', danger: true, run: () => leave() }}
        >
          <p>It has no file, so this cannot be undone.</p>
        </Dialog>
      )}
    </div>
  );
}
