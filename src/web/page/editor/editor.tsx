import { useState } from 'react';
import { FLOW_SUFFIX } from '../../../protocol/flow.ts';
import { useRead } from '../api.ts';
import { Empty, Pending } from '../parts/text.tsx';
import { type Drafts, useDrafts } from './drafts.ts';
import { changedComponent, type FlowEditing, idOf, type WrittenFlow } from './flow-edits.ts';
import { parseFlow, writeFlow } from './flow-text.ts';
import { OpenFile } from './open-file.tsx';
import { Tree } from './tree.tsx';
import { type Edit, useEdit } from './use-edit.ts';

export function Editor({ file }: { file?: string }) {
  const { data: projectKey, error } = useRead('draftsKey', {});
  const drafts = useDrafts(projectKey ?? '');
  if (!projectKey) return <Pending error={error} />;
  return (
    <div className="editor">
      {file === undefined ? <NoFile drafts={drafts} /> : <WithFile drafts={drafts} file={file} />}
    </div>
  );
}

function NoFile({ drafts }: { drafts: Drafts }) {
  return (
    <>
      <Tree unsaved={drafts.files} />
      <Empty title="Pick a workflow, or make a new one">
        A Flow opens as a form, and any other definition as text with completion. Both are checked as you type.
      </Empty>
    </>
  );
}

function WithFile({ drafts, file }: { drafts: Drafts; file: string }) {
  const { edit, error } = useEdit(drafts, file);
  const { editing, takeBack } = useFlow(file, edit);
  return (
    <>
      <Tree unsaved={drafts.files} open={file} editing={editing} />
      {edit ? (
        <OpenFile key={file} drafts={drafts} edit={edit} readError={error} editing={editing} takeBack={takeBack} />
      ) : (
        <Pending error={error} />
      )}
    </>
  );
}

/** The file as a Flow, if the form can show it, with an undo that selects the component which it changed. */
function useFlow(file: string, edit: Edit | undefined) {
  const [selection, setSelection] = useState<{ file: string; index: number; id?: number }>();
  const flow = edit && file.toLowerCase().endsWith(FLOW_SUFFIX.toLowerCase()) ? parseFlow(edit.text) : undefined;
  const selectIn = ({ components }: WrittenFlow, index: number) =>
    setSelection({ file, index, id: components.map(idOf)[index] });

  // The selection follows its id, since a change from elsewhere may put another component in its place.
  const ids = flow?.components.map(idOf) ?? [];
  const { index: place, id = -1 } = selection?.file === file ? selection : { index: 0, id: 0 };
  const index = ids[place] !== id && ids.includes(id) ? ids.indexOf(id) : Math.max(0, Math.min(place, ids.length - 1));

  const editing: FlowEditing | undefined = flow &&
    edit && {
      flow,
      index,
      editable: edit.editable,
      select: (index) => selectIn(flow, index),
      change(changed, { select = index, field } = {}) {
        edit.change(writeFlow(edit.text, changed), field);
        selectIn(changed, select);
      },
    };

  function takeBack(way: 'undo' | 'redo'): string {
    const text = edit?.takeBack(way) ?? '';
    const after = flow && parseFlow(text);
    const changed = flow && after ? changedComponent(flow, after) : -1;
    if (after && changed >= 0) selectIn(after, changed);
    return text;
  }
  return { editing, takeBack };
}
