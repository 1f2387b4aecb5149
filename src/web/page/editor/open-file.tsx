import { Redo2, Undo2 } from 'lucide-react';
import { useState } from 'react';
import type { DefinitionText } from '../../../client/console/definition-text.ts';
import type { Graph } from '../../../client/index.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { IDLE_MS, isNotFound, useAct, useRead } from '../api.ts';
import { GraphView } from '../graph/graph-view.tsx';
import { StartDialog } from '../home/start-dialog.tsx';
import { IconButton } from '../parts/icon-button.tsx';
import { Problems, Prose } from '../parts/text.tsx';
import { toast } from '../parts/toasts.tsx';
import { MOD, useKeys } from '../use-keys.ts';
import { usePaused } from '../use-paused.ts';
import { CodeEditor } from './code-editor.tsx';
import type { Drafts } from './drafts.ts';
import { FileActions } from './file-actions.tsx';
import { type FlowEditing, idOf } from './flow-edits.ts';
import { FlowForm } from './flow-form.tsx';
import { GoneNotice } from './gone-notice.tsx';
import { MergeDialog } from './merge-dialog.tsx';
import type { Edit } from './use-edit.ts';

interface Props {
  drafts: Drafts;
  edit: Edit;
  readError: Error | null;
  editing?: FlowEditing;
  takeBack: Edit['takeBack'];
}

export function OpenFile({ drafts, edit, readError, editing, takeBack }: Props) {
  const { file, text, disk, editable, unsaved } = edit;
  const { check, error: checkError, graph, current } = useCheck(file, text);
  const [asText, setAsText] = useState(!editing);
  // A Flow that the form could not show must not turn into a form in the middle of its mending.
  if (!editing && !asText) setAsText(true);
  // Each dialog stays with the version that it was opened for.
  const [starting, setStarting] = useState<{ id: string; shown: DefinitionText }>();
  const [comparing, setComparing] = useState<DefinitionText>();
  if (comparing && !edit.conflict) setComparing(undefined);
  const [spot, setSpot] = useState<{ line: number; node: string }>();

  const saving = useAct('saveFile', {
    onDone(saved) {
      edit.noteSaved(saved);
      toast(`Saved ${file}.`);
    },
  });
  async function save() {
    const field = document.activeElement;
    if (!unsaved || (field instanceof HTMLInputElement && !field.reportValidity())) return;
    const now = (await edit.reread()) ?? disk;
    const base = drafts.get(file)?.base ?? text;
    if (now && now.text !== base && now.text !== text) setComparing(now);
    else saving.mutate({ file, text, version: now?.version ?? null });
  }
  const [undo, redo] = [() => takeBack('undo'), () => takeBack('redo')];
  useKeys({ 'Mod+s': save, 'Mod+z': undo, 'Mod+Shift+z': redo, 'Mod+y': redo });

  // The disk can be read with the user's own save on it before that save has been answered.
  const conflict = saving.isPending && saving.variables.text === edit.conflict?.text ? undefined : edit.conflict;
  const obstacle = unsaved ? 'Save it first' : check?.runnable === false ? 'Mend its problems first' : undefined;
  const form = asText ? undefined : editing;
  const selected = form?.flow.components[form.index];
  // A Flow's nodes are titled by their component's id.
  const nodeOfComponent = selected && graph?.nodes.find(({ label }) => Number.parseInt(label, 10) === idOf(selected));
  return (
    <div className="open-file">
      <div className="heading">
        <h1>
          {file} {unsaved && <span className="badge warn">not saved</span>}
          {!editable && <span className="tag">read-only: it lies outside the project</span>}
        </h1>
        <div className="actions">
          {editing && (
            <button type="button" className="quiet" onClick={() => setAsText(!asText)}>
              {asText ? 'Form' : 'JSON'}
            </button>
          )}
          <IconButton label="Undo" title={`Undo (${MOD}+Z)`} Icon={Undo2} disabled={!edit.can.undo} onClick={undo} />
          <IconButton
            label="Redo"
            title={`Redo (${MOD}+Shift+Z)`}
            Icon={Redo2}
            disabled={!edit.can.redo}
            onClick={redo}
          />
          <FileActions edit={edit} isFlow={!!editing} />
          <button
            type="button"
            disabled={!!obstacle || !current}
            title={obstacle}
            onClick={() => check && disk && setStarting({ id: check.id, shown: disk })}
          >
            Run
          </button>
          <button type="button" className="primary" disabled={!unsaved} onClick={save}>
            Save <kbd>{MOD}+S</kbd>
          </button>
        </div>
      </div>
      {isNotFound(readError) && <GoneNotice drafts={drafts} edit={edit} />}
      {readError && !isNotFound(readError) && (
        <p className="notice bad">
          <Prose text={readError.message} /> What you see here may be out of date.
        </p>
      )}
      {conflict && (
        <div className="notice warn actions spread" role="alert">
          This file changed on disk after you began to edit.
          <div className="actions">
            <button type="button" onClick={() => setComparing(conflict)}>
              Compare and merge
            </button>
            <button type="button" onClick={edit.drop}>
              Drop my changes
            </button>
          </div>
        </div>
      )}
      <div className="editor-panes">
        <div className="editor-main">
          <section className="card">
            {form ? (
              <FlowForm {...form} />
            ) : (
              <CodeEditor
                file={file}
                text={text}
                readOnly={!editable}
                completes={traitsOf(check?.format).followsSchema ?? false}
                problems={current ? check?.problems : undefined}
                spot={spot}
                onChange={edit.change}
                takeBack={takeBack}
              />
            )}
          </section>
          <section className="card findings" aria-live="polite">
            {check?.problems.length ? (
              <Problems problems={check.problems} />
            ) : (
              <p className="faint">
                {check ? (
                  `No problems${editing ? ', and no cycles' : ''}.`
                ) : (
                  <Prose text={checkError?.message ?? 'Checking…'} />
                )}
              </p>
            )}
          </section>
        </div>
        <section className={`card ${check?.graph ? '' : 'stale'}`} aria-label="Graph">
          {graph ? (
            <GraphView
              graph={graph}
              selected={form ? nodeOfComponent?.id : spot?.node}
              onSelect={({ id, label, source }) => {
                const index =
                  form?.flow.components.findIndex((each) => idOf(each) === Number.parseInt(label, 10)) ?? -1;
                if (index >= 0) form?.select(index);
                else if (source) setSpot({ line: source.line, node: id });
              }}
            />
          ) : (
            <p className="loading">{check && 'The graph appears once the errors are mended.'}</p>
          )}
        </section>
      </div>
      {starting && <StartDialog {...starting} manner="real" onClose={() => setStarting(undefined)} />}
      {comparing && (
        <MergeDialog key={text} edit={edit} theirs={comparing.text} onClose={() => setComparing(undefined)} />
      )}
    </div>
  );
}

/** Checks the text whenever typing pauses, and now and then, since other files bear on it. `graph` is the last one that there was. */
function useCheck(file: string, text: string) {
  const paused = usePaused(text);
  const {
    data: check,
    error,
    isPlaceholderData,
  } = useRead('checkText', { file, text: paused }, { smooth: true, every: IDLE_MS });
  const [graph, setGraph] = useState<Graph>();
  if (check?.graph && check.graph !== graph) setGraph(check.graph);
  return { check, error, graph, current: !!check && paused === text && !isPlaceholderData };
}
