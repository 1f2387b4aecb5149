import { Plus, Upload } from 'lucide-react';
import { Fragment, useState } from 'react';
import type { DefinitionText, ListedFile } from '../../../client/console/definition-text.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { IDLE_MS, useAct, useRead } from '../api.ts';
import { Dialog, TextField } from '../parts/dialog.tsx';
import { Pending } from '../parts/text.tsx';
import { go, linkTo } from '../routes.ts';
import { useKeys } from '../use-keys.ts';
import { drafts } from './drafts.ts';
import { addComponent, type FlowEditing, flowText, idOf, kindOf, promptOf } from './flow-edits.ts';

const GROUPS = ['Flows', 'Definitions', 'Building blocks', 'Shipped with pawl'] as const;

function groupOf({ format, hidden, shipped }: ListedFile): (typeof GROUPS)[number] {
  if (shipped) return 'Shipped with pawl';
  if (traitsOf(format).hasComponents) return 'Flows';
  return hidden ? 'Building blocks' : 'Definitions';
}

export function Tree({ open, editing }: { open?: string; editing?: FlowEditing }) {
  const { data: files, error } = useRead('files', {}, { every: IDLE_MS });
  const [creating, setCreating] = useState(false);
  const unsaved = drafts.useValue();
  const groups = GROUPS.map((title) => [title, files?.filter((file) => groupOf(file) === title)] as const);
  return (
    <nav className="card" aria-label="Files">
      <div className="card-title">
        <a className="button quiet file-picker" href={linkTo('edit')}>
          All files
        </a>
        <button type="button" onClick={() => setCreating(true)}>
          <Plus /> New
        </button>
        <ImportButton />
      </div>
      <div className="tree scrolls">
        {!files && <Pending error={error} />}
        {groups.map(([title, group = []]) => (
          <Fragment key={title}>
            {group.length > 0 && <h3>{title}</h3>}
            <ul>
              {group.map(({ id, file }) => (
                <li key={file} className={file === open ? 'open' : undefined}>
                  <a href={linkTo('edit', file)} title={file} aria-current={file === open ? 'page' : undefined}>
                    <span className="clipped">{id}</span>
                    {unsaved[file] && <span className="dot warn" title="Not saved" />}
                  </a>
                  {file === open && editing && <Components {...editing} />}
                </li>
              ))}
            </ul>
          </Fragment>
        ))}
      </div>
      {creating && <NewDialog onClose={() => setCreating(false)} />}
    </nav>
  );
}

function Components({ flow, index, editable, select, change }: FlowEditing) {
  const { length } = flow.components;
  useKeys({ j: () => select(Math.min(index + 1, length - 1)), k: () => select(Math.max(index - 1, 0)) });
  return (
    <>
      <ul aria-label="Components">
        {flow.components.map((component, at) => (
          <li key={at}>
            <button type="button" aria-current={at === index} onClick={() => select(at)}>
              <span className="mono">{idOf(component)}</span>
              <span className="faint">{kindOf(component)}</span>
              <span className="clipped">{promptOf(component).slice(0, 80)}</span>
            </button>
          </li>
        ))}
      </ul>
      {editable && (
        <div className="actions">
          {(['dialog', 'logic'] as const).map((type) => (
            <button
              key={type}
              type="button"
              aria-label={`Add ${type}`}
              onClick={() => change(addComponent(flow, type), length)}
            >
              <Plus /> {type}
            </button>
          ))}
        </div>
      )}
    </>
  );
}

const TEMPLATES = [
  ['yaml', 'YAML', 'steps for browsers, models and scripts'],
  ['json', 'JSON', 'the same, as JSON'],
  ['flow', 'Flow', 'prompts and checks for you or your coding agent'],
] as const;

function NewDialog({ onClose }: { onClose(): void }) {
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
      ? flow.mutate({ name, text: flowText(addComponent({ name, components: [] }, 'dialog')) })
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

/** Copies Flow files from elsewhere into the project. */
function ImportButton() {
  const save = useAct('saveFlowAs', { onDone: ({ file }) => go('edit', file) });
  async function take(input: HTMLInputElement) {
    for (const file of [...(input.files ?? [])]) {
      save.mutate({ name: file.name.replace(/(\.Flow)?\.json$/i, ''), text: await file.text() });
    }
    input.value = '';
  }
  return (
    <label className="button quiet">
      <Upload /> Import Flows
      <input className="unseen" type="file" accept=".json" multiple onChange={({ target }) => take(target)} />
    </label>
  );
}
