import { Trash2 } from 'lucide-react';
import { useState } from 'react';
import { clip } from '../../../protocol/clip.ts';
import { FLOW_MODES, FLOW_PLACEHOLDER } from '../../../protocol/flow.ts';
import type { ValueMap } from '../../../protocol/value.ts';
import { IconButton } from '../parts/icon-button.tsx';
import type { FlowEditing } from './flow-edits.ts';
import { changeComponent, changeId, GOTOS, idOf, kindOf, numberIn, promptOf, removeComponent } from './flow-edits.ts';

/** The selected component's fields. */
export function FlowForm(editing: FlowEditing) {
  const { flow, index, editable, change } = editing;
  const component = flow.components[index];
  if (!component) return <p className="loading">It has no components yet. Add a dialog in the tree.</p>;
  const set = (fields: ValueMap) => change(changeComponent(flow, index, fields));
  const isLogic = component.type === 'logic';
  const ids = flow.components.map(idOf);
  return (
    <>
      <h2 className="card-title">
        <span className="grow">
          {isLogic ? 'Logic' : 'Dialog'} {idOf(component)}{' '}
          <span className="faint">
            {isLogic ? 'asks true or false, and jumps' : 'gives a task, and goes on in order'}
          </span>
        </span>
        <IconButton
          label="Delete this component"
          Icon={Trash2}
          title="Delete this component"
          disabled={!editable}
          onClick={() => change(removeComponent(flow, index))}
        />
      </h2>
      <fieldset className="padded scrolls" disabled={!editable} aria-label="Component">
        <div className="fields">
          <IdField key={`${index} ${idOf(component)}`} id={idOf(component)} {...editing} />
          {!isLogic && (
            <label className="field">
              Mode
              <select value={kindOf(component)} onChange={({ target }) => set({ mode: target.value })}>
                {[...new Set([...FLOW_MODES, kindOf(component)])].map((mode) => (
                  <option key={mode}>{mode}</option>
                ))}
              </select>
            </label>
          )}
        </div>
        <label className="field">
          <span>
            {isLogic ? 'Question' : 'Prompt'}, in which <code>{FLOW_PLACEHOLDER}</code> stands for the run’s input
          </span>
          <textarea
            rows={isLogic ? 5 : 10}
            dir="auto"
            value={promptOf(component)}
            onChange={({ target }) => set({ prompt: target.value })}
          />
        </label>
        {isLogic && (
          <div className="fields even">
            {GOTOS.map((key) => {
              const to = numberIn(component, key);
              return (
                <label key={key} className="field">
                  {key === 'goto_true' ? 'If true, go to' : 'If false, go to'}
                  <select value={to} onChange={({ target }) => set({ [key]: Number(target.value) })}>
                    {!ids.includes(to) && <option value={to}>{to}, which does not exist</option>}
                    {[...new Map(flow.components.map((each) => [idOf(each), each]))].map(([id, each]) => (
                      <option key={id} value={id}>
                        {id} {kindOf(each)}: {clip(promptOf(each), 40)}
                      </option>
                    ))}
                  </select>
                </label>
              );
            })}
          </div>
        )}
      </fieldset>
    </>
  );
}

/** Takes effect on Enter or on leaving it, since the ids along the way to "12" may be other components'. */
function IdField({ id, flow, index, change }: FlowEditing & { id: number }) {
  const [typed, setTyped] = useState(String(id));
  const wanted = /^\d{1,9}$/.test(typed) ? Number(typed) : undefined;
  const taken = wanted !== id && flow.components.some((each) => idOf(each) === wanted);

  function commit() {
    if (wanted === undefined || taken || wanted === id) return setTyped(String(id));
    const changed = changeId(flow, index, wanted);
    change(changed, changed.components.map(idOf).indexOf(wanted));
  }

  return (
    <label className="field">
      {taken ? 'Id: that one is taken' : 'Id'}
      <input
        aria-label="Id"
        inputMode="numeric"
        value={typed}
        aria-invalid={wanted === undefined || taken}
        onChange={({ target }) => setTyped(target.value)}
        onBlur={commit}
        onKeyDown={({ key }) => key === 'Enter' && commit()}
      />
    </label>
  );
}
