import { Plus } from 'lucide-react';
import { Fragment, useState } from 'react';
import type { DefinitionFile } from '../../../client/console/definition-text.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { IDLE_MS, useRead } from '../api.ts';
import { Pending } from '../parts/empty.tsx';
import { linkTo } from '../routes.ts';
import { useKeys } from '../use-keys.ts';
import { drafts } from './drafts.ts';
import type { FlowEditing } from './flow-edits.ts';
import { addComponent, idOf, kindOf, promptOf } from './flow-edits.ts';
import { ImportButton, NewDialog } from './new-file.tsx';

const GROUPS = ['Flows', 'Definitions', 'Building blocks', 'Shipped with pawl'] as const;

function groupOf({ format, hidden, shipped }: DefinitionFile): (typeof GROUPS)[number] {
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
