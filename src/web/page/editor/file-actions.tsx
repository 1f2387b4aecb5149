import { Copy, Download, type LucideIcon, TextCursorInput, Trash2 } from 'lucide-react';
import { useState } from 'react';
import type { DefinitionText } from '../../../client/console/definition-text.ts';
import { FLOW_SUFFIX } from '../../../protocol/flow.ts';
import { useAct } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { IconButton } from '../parts/icon-button.tsx';
import { go } from '../routes.ts';
import { dropDraft } from './drafts.ts';
import { flowText, type WrittenFlow } from './flow-edits.ts';

interface Props {
  disk: DefinitionText;
  /** The text as edited, and the version that the edits began from. */
  text: string;
  version: string;
  flow?: WrittenFlow;
}

export function FileActions({ disk: { file, editable }, text, version, flow }: Props) {
  const fileName = file.slice(file.lastIndexOf('/') + 1);
  const flowName = fileName.slice(0, -FLOW_SUFFIX.length);
  const [dialog, setDialog] = useState<'Rename' | 'Duplicate' | 'Delete'>();
  const [name, setName] = useState('');
  const saveAs = useAct('saveFlowAs', {
    showsError: true,
    onDone(saved, { from }) {
      if (from) dropDraft(file);
      go('edit', saved.file);
    },
  });
  const remove = useAct('deleteFile', {
    showsError: true,
    onDone() {
      dropDraft(file);
      go('edit');
    },
  });

  function open(next: typeof dialog) {
    saveAs.reset();
    remove.reset();
    setName(next === 'Duplicate' ? `${flowName}-copy` : flowName);
    setDialog(next);
  }

  function download() {
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement('a'), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  const button = (label: string, Icon: LucideIcon, onClick: () => void) => (
    <IconButton label={label} Icon={Icon} title={label} onClick={onClick} />
  );
  const from = dialog === 'Rename' ? { file, version } : undefined;
  return (
    <>
      {flow && editable && button('Rename', TextCursorInput, () => open('Rename'))}
      {flow && button('Duplicate', Copy, () => open('Duplicate'))}
      {button('Download', Download, download)}
      {editable && button('Delete', Trash2, () => open('Delete'))}
      {dialog === 'Delete' && (
        <Dialog
          title={`Delete ${file}`}
          onClose={() => open(undefined)}
          call={remove}
          action={{ label: 'Delete', danger: true, run: () => remove.mutate({ file, version }) }}
        >
          <p>The file is removed. Its history and ledger keys are kept.</p>
        </Dialog>
      )}
      {dialog && dialog !== 'Delete' && (
        <Dialog
          title={`${dialog} ${flowName}`}
          onClose={() => open(undefined)}
          call={saveAs}
          action={{ label: dialog, run: () => saveAs.mutate({ name, text: flowText({ ...flow, name }), from }) }}
        >
          <TextField label="Name" value={name} onText={setName} />
          <p className="faint">It is saved as you see it, with any changes.</p>
        </Dialog>
      )}
    </>
  );
}
