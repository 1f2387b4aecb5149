import { Trash2 } from 'lucide-react';
import { useState } from 'react';
import { clip } from '../../../protocol/clip.ts';
import { FLOW_MODES, FLOW_PLACEHOLDER } from '../../../protocol/flow.ts';
import type { ValueMap } from '../../../protocol/value.ts';
import { DELIBERATE } from '../deliberate.ts';
import { IconButton } from '../parts/icon-button.tsx';
import { toast } from '../parts/toasts.tsx';
import type { FlowEditing } from './flow-edits.ts';
import { changeComponent, changeId, GOTOS, idOf, kindOf, numberIn, promptOf, removeComponent } from './flow-edits.ts';

/** The selected component's fields. */
export function FlowForm(editing: FlowEditing) {
  const { flow, index, editable, change } = editing;
  const component = flow.components[index];
  if (!component) return <p className="loading">It has no components yet. Add a dialog in the tree.</p>;
  const set = (fields: ValueMap, field?: string) => change(changeComponent(flow, index, fields), { field });
  const remove = () => {
    change(removeComponent(flow, index));
    toast(`Deleted the component ${idOf(component)}. Undo brings it back.`);
  };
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
          onClick={remove}
          {...DELIBERATE}
        />
      </h2>
      <fieldset className="padded scrolls" disabled={!editable} aria-label="Component">
        <div className="fields">
          <IdField id={idOf(component)} {...editing} />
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
            onChange={({ target }) => set({ prompt: target.value }, `prompt ${index}`)}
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

/** What has been typed into the Id field. It holds for as long as the Flow is the `result` of it. */
interface Typing {
  typed: string;
  /** The Flow from before the first key, so that the ids along the way to "12" leave no trace. */
  start: Pick<FlowEditing, 'flow' | 'index'>;
  result: string;
}

/** Takes effect as it is typed. On leaving the field it would reorder the list under the click that left. */
function IdField({ id, flow, index, change }: FlowEditing & { id: number }) {
  const [last, setLast] = useState<Typing>();
  const typing = last?.result === JSON.stringify(flow) ? last : undefined;
  const start = typing?.start ?? { flow, index };
  const fault = typing ? faultOf(typing.typed, start) : '';

  function type(typed: string) {
    const fits = !faultOf(typed, start);
    const changed = fits ? changeId(start.flow, start.index, Number(typed)) : start.flow;
    setLast({ typed, start, result: JSON.stringify(changed) });
    change(changed, { select: fits ? changed.components.map(idOf).indexOf(Number(typed)) : start.index, field: 'id' });
  }

  return (
    <label className="field">
      {fault || 'Id'}
      <input
        ref={(input) => input?.setCustomValidity(fault && `${fault}. Give a whole number that no other component has.`)}
        aria-label="Id"
        inputMode="numeric"
        value={typing?.typed ?? id}
        aria-invalid={fault !== ''}
        onChange={({ target }) => type(target.value)}
        onBlur={() => setLast(undefined)}
      />
    </label>
  );
}

function faultOf(typed: string, { flow, index }: Typing['start']): string {
  if (!/^\s*\d{1,9}\s*$/.test(typed)) return 'Id is no number';
  return flow.components.some((each, at) => at !== index && idOf(each) === Number(typed)) ? 'Id is taken' : '';
}
