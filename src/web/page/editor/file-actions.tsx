import { Copy, Download, type LucideIcon, TextCursorInput, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { FLOW_SUFFIX } from '../../../protocol/flow.ts';
import { LIVE_MS, useAct, useRead } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { IconButton } from '../parts/icon-button.tsx';
import { Outlook } from '../parts/outlook.tsx';
import { go } from '../routes.ts';
import { withName } from './flow-text.ts';
import type { Edit } from './use-edit.ts';

export function FileActions({ edit, isFlow }: { edit: Edit; isFlow: boolean }) {
  const { file, text, disk, conflict } = edit;
  // A change on disk that the user has not taken in must be neither renamed over nor deleted.
  const seen = disk?.editable && !conflict ? { file, version: disk.version } : undefined;
  const fileName = file.slice(file.lastIndexOf('/') + 1);
  const flowName = fileName.slice(0, -FLOW_SUFFIX.length);
  const [dialog, setDialog] = useState<'Rename' | 'Duplicate' | 'Delete'>();
  const [name, setName] = useState('');
  const saveAs = useAct('saveFlowAs', {
    showsError: true,
    onDone(saved, { from }) {
      if (from) edit.drop();
      go('edit', saved.file);
    },
  });

  function open(next: typeof dialog) {
    saveAs.reset();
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
  const from = dialog === 'Rename' ? seen : undefined;
  return (
    <>
      {isFlow && seen && button('Rename', TextCursorInput, () => open('Rename'))}
      {isFlow && button('Duplicate', Copy, () => open('Duplicate'))}
      {button('Download', Download, download)}
      {seen && button('Delete', Trash2, () => open('Delete'))}
      {dialog === 'Delete' && <DeleteDialog edit={edit} seen={seen} onClose={() => open(undefined)} />}
      {dialog && dialog !== 'Delete' && (
        <Dialog
          title={`${dialog} ${flowName}`}
          onClose={() => open(undefined)}
          call={saveAs}
          action={{
            label: dialog,
            disabled: dialog === 'Rename' && !seen,
            run: () => saveAs.mutate({ name, text: withName(text, name), from }),
          }}
        >
          <TextField label="Name" value={name} onText={setName} />
          <p className="faint">It is saved as you see it, with any changes.</p>
        </Dialog>
      )}
    </>
  );
}

interface DeleteProps {
  edit: Edit;
  seen?: { file: string; version: string };
  onClose(): void;
}

function DeleteDialog({ edit, seen, onClose }: DeleteProps) {
  const { file } = edit;
  const { data: forecast, error } = useRead('deleteForecast', { file }, { every: LIVE_MS, afresh: true });
  const remove = useAct('deleteFile', {
    showsError: true,
    onDone() {
      edit.drop();
      go('edit');
    },
  });
  const disabled = !seen || !forecast || forecast.refusal !== undefined;
  return (
    <Dialog
      title={`Delete ${file}`}
      onClose={onClose}
      call={remove}
      action={{ label: 'Delete', danger: true, disabled, run: () => seen && remove.mutate(seen) }}
    >
      <Outlook forecast={forecast} error={error} />
      {edit.unsaved && !disabled && <p>Your unsaved changes go with it.</p>}
    </Dialog>
  );
}
