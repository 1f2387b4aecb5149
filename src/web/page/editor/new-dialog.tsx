import { useState } from 'react';
import type { DefinitionText } from '../../../client/console/definition-text.ts';
import { useAct } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { go } from '../routes.ts';
import { addComponent } from './flow-edits.ts';

const TEMPLATES = [
  ['yaml', 'YAML', 'steps for browsers, models and scripts'],
  ['json', 'JSON', 'the same, as JSON'],
  ['flow', 'Flow', 'prompts and checks for you or your coding agent'],
] as const;

export function NewDialog({ onClose }: { onClose(): void }) {
  const [name, setName] = useState('');
  const [template, setTemplate] = useState<(typeof TEMPLATES)[number][0]>('yaml');
  const onDone = ({ file }: DefinitionText) => {
    onClose();
    go('edit', file);
  };
  const flow = useAct('saveFlowAs', { onDone, showsError: true });
  const native = useAct('createFile', { onDone, showsError: true });
  const run = () =>
    template === 'flow'
      ? flow.mutate({ name, text: `${JSON.stringify(addComponent({ name, components: [] }, 'dialog'), null, 2)}\n` })
      : native.mutate({ id: name, format: template });
  return (
    <Dialog
      title="New workflow"
      onClose={onClose}
      call={template === 'flow' ? flow : native}
      action={{ label: 'Create', run, disabled: !name }}
    >
      <TextField label="Name" value={name} placeholder="daily-digest" onText={setName} />
      <fieldset aria-label="Format">
        {TEMPLATES.map(([kind, title, purpose]) => (
          <label key={kind} className="choice">
            <input type="radio" name="format" checked={template === kind} onChange={() => setTemplate(kind)} />
            <span>
              {title} <span className="faint">{purpose}</span>
            </span>
          </label>
        ))}
      </fieldset>
    </Dialog>
  );
}
