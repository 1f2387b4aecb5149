import { Plus, Upload } from 'lucide-react';
import { Fragment, useState } from 'react';
import type { ListedFile } from '../../../client/console/definition-text.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { IDLE_MS, useAct, useRead } from '../api.ts';
import { DELIBERATE } from '../deliberate.ts';
import { Pending } from '../parts/text.tsx';
import { toast } from '../parts/toasts.tsx';
import { go, linkTo } from '../routes.ts';
import { toSentFile } from '../sent-file.ts';
import { useKeys } from '../use-keys.ts';
import { addComponent, type FlowEditing, idOf, kindOf, promptOf } from './flow-edits.ts';
import { NewDialog } from './new-dialog.tsx';

const GROUPS = ['Flows', 'Definitions', 'Building blocks', 'Shipped with pawl'] as const;

function groupOf({ format, hidden, shipped }: ListedFile): (typeof GROUPS)[number] {
  if (shipped) return 'Shipped with pawl';
  if (traitsOf(format).hasComponents) return 'Flows';
  return hidden ? 'Building blocks' : 'Definitions';
}

/** A file goes by its id, unless another has that too. A draft stays in reach when its file has gone. */
function groupsOf(files: ListedFile[], unsaved: string[]) {
  const nameOf = (file: string) => file.replace(/^definitions\//, '');
  const ids = files.map(({ id }) => id);
  const named = ({ id, file }: ListedFile) => ({
    file,
    name: ids.indexOf(id) === ids.lastIndexOf(id) ? id : nameOf(file),
  });
  const orphans = unsaved.filter((file) => !files.some((listed) => listed.file === file));
  return [
    { title: 'Drafts without a file', members: orphans.map((file) => ({ file, name: nameOf(file) })) },
    ...GROUPS.map((title) => ({ title, members: files.filter((file) => groupOf(file) === title).map(named) })),
  ];
}

interface Props {
  /** The files that have a draft. */
  unsaved: string[];
  open?: string;
  editing?: FlowEditing;
}

export function Tree({ unsaved, open, editing }: Props) {
  const { data: files, error } = useRead('files', {}, { every: IDLE_MS });
  const [creating, setCreating] = useState(false);
  const groups = files ? groupsOf(files, unsaved) : [];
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
        {groups.map(({ title, members }) => (
          <Fragment key={title}>
            {members.length > 0 && <h3>{title}</h3>}
            <ul>
              {members.map(({ name, file }) => (
                <li key={file} className={file === open ? 'open' : undefined}>
                  <a href={linkTo('edit', file)} title={file} aria-current={file === open ? 'page' : undefined}>
                    <span className="clipped">{name}</span>
                    {unsaved.includes(file) && <span className="dot warn" title="Not saved" />}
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
        <div className="actions" {...DELIBERATE}>
          {(['dialog', 'logic'] as const).map((type) => (
            <button
              key={type}
              type="button"
              aria-label={`Add ${type}`}
              onClick={() => change(addComponent(flow, type), { select: length })}
            >
              <Plus /> {type}
            </button>
          ))}
        </div>
      )}
    </>
  );
}

/** Copies Flow files from elsewhere into the project. */
function ImportButton() {
  const save = useAct('importFlow', { onDone: ({ file }) => go('edit', file) });
  async function take(input: HTMLInputElement) {
    const read = (file: File) => toSentFile(file).catch(() => toast(`${file.name} cannot be read.`, 'bad'));
    // They are sent together, since each sending dismisses the refusal of the one before.
    for (const sent of await Promise.all([...(input.files ?? [])].map(read))) if (sent) save.mutate(sent);
    input.value = '';
  }
  return (
    <label className="button quiet">
      <Upload /> Import Flows
      <input className="unseen" type="file" accept=".json" multiple onChange={({ target }) => take(target)} />
    </label>
  );
}
