import { useState } from 'react';
import { FLOW_SUFFIX } from '../../../protocol/flow.ts';
import { IDLE_MS, useRead } from '../api.ts';
import { Empty, Pending } from '../parts/text.tsx';
import { drafts, editDraft } from './drafts.ts';
import { type FlowEditing, flowText, parseFlow } from './flow-edits.ts';
import { OpenFile } from './open-file.tsx';
import { Tree } from './tree.tsx';

export function Editor({ file }: { file?: string }) {
  return <div className="editor">{file === undefined ? <NoFile /> : <WithFile file={file} />}</div>;
}

function NoFile() {
  return (
    <>
      <Tree />
      <Empty title="Pick a workflow, or make a new one">
        A Flow opens as a form, and any other definition as text with completion. Both are checked as you type.
      </Empty>
    </>
  );
}

function WithFile({ file }: { file: string }) {
  const { data: disk, error } = useRead('readFile', { file }, { every: IDLE_MS });
  const [selection, setSelection] = useState({ file, index: 0 });
  const draft = drafts.useValue()[file];
  const text = draft?.text ?? disk?.text ?? '';
  const flow = file.toLowerCase().endsWith(FLOW_SUFFIX.toLowerCase()) ? parseFlow(text) : undefined;
  const index = Math.min(
    selection.file === file ? selection.index : 0,
    Math.max(0, (flow?.components.length ?? 0) - 1),
  );
  const editing: FlowEditing | undefined = flow &&
    disk && {
      flow,
      index,
      editable: disk.editable,
      select: (index) => setSelection({ file, index }),
      change(changed, select = index) {
        editDraft(disk, flowText(changed));
        setSelection({ file, index: select });
      },
    };
  return (
    <>
      <Tree open={file} editing={editing} />
      {disk ? <OpenFile key={file} disk={disk} readError={error} editing={editing} /> : <Pending error={error} />}
    </>
  );
}
