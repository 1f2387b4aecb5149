import { useEffect, useState } from 'react';
import type { DefinitionText } from '../../../client/console/definition-text.ts';
import type { Graph } from '../../../client/index.ts';
import { traitsOf } from '../../../protocol/format-traits.ts';
import { isOutage, useAct, useRead } from '../api.ts';
import { GraphView } from '../graph/graph-view.tsx';
import { StartDialog } from '../home/controls.tsx';
import { Problems, Prose } from '../parts/text.tsx';
import { toast } from '../parts/toasts.tsx';
import { MOD, useKeys } from '../use-keys.ts';
import { CodeEditor } from './code-editor.tsx';
import { drafts, dropDraft, editDraft, noteSaved } from './drafts.ts';
import { FileActions } from './file-actions.tsx';
import { type FlowEditing, idOf } from './flow-edits.ts';
import { FlowForm } from './flow-form.tsx';

const PAUSE_MS = 300;

interface Props {
  /** The file as it was last read. */
  disk: DefinitionText;
  readError: Error | null;
  editing?: FlowEditing;
}

export function OpenFile({ disk, readError, editing }: Props) {
  const { file, editable } = disk;
  const draft = drafts.useValue()[file];
  const { text, version } = draft ?? disk;
  const { check, graph, current } = useCheck(file, text);
  const [asText, setAsText] = useState(!editing);
  const [starting, setStarting] = useState(false);
  const [spot, setSpot] = useState<{ line: number; node: string }>();

  const saving = useAct('saveFile', {
    onDone(saved) {
      noteSaved(saved);
      toast(`Saved ${file}.`);
    },
  });
  const save = () => draft && !saving.isPending && saving.mutate({ file, text, version });
  useKeys({ 'Mod+s': save });

  const form = asText ? undefined : editing;
  const selected = form?.flow.components[form.index];
  // A Flow's nodes are titled by their component's id.
  const nodeOfComponent = selected && graph?.nodes.find(({ label }) => Number.parseInt(label, 10) === idOf(selected));
  return (
    <div className="open-file">
      <div className="heading">
        <h1>
          {file} {draft && <span className="badge warn">not saved</span>}
          {!editable && <span className="tag">read-only: it lies outside the project</span>}
        </h1>
        <div className="actions">
          {editing && (
            <button type="button" className="quiet" onClick={() => setAsText(!asText)}>
              {asText ? 'Form' : 'JSON'}
            </button>
          )}
          <FileActions disk={disk} text={text} version={version} flow={editing?.flow} />
          <button
            type="button"
            disabled={!!draft || !check}
            title={draft && 'Save it first'}
            onClick={() => setStarting(true)}
          >
            Run
          </button>
          <button type="button" className="primary" disabled={!draft || saving.isPending} onClick={save}>
            Save <kbd>{MOD}+S</kbd>
          </button>
        </div>
      </div>
      {readError && !isOutage(readError) && (
        <p className="notice bad">
          <Prose text={readError.message} /> Download what you see here to keep it.
        </p>
      )}
      {version !== disk.version && !saving.isPending && (
        <div className="notice warn actions spread" role="alert">
          This file changed on disk after you began to edit, so your text will not be saved over it. Download keeps it.
          <button type="button" onClick={() => dropDraft(file)}>
            Drop my changes
          </button>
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
                onChange={(typed) => editDraft(disk, typed)}
              />
            )}
          </section>
          <section className="card verdict" aria-live="polite">
            {check?.problems.length ? (
              <Problems problems={check.problems} />
            ) : (
              <p className="faint">{check ? `No problems${editing ? ', and no cycles' : ''}.` : 'Checking…'}</p>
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
      {starting && check && <StartDialog id={check.id} manner="real" shown={disk} onClose={() => setStarting(false)} />}
    </div>
  );
}

/** Checks the text whenever typing pauses. `graph` is the last one that there was. */
function useCheck(file: string, text: string) {
  const [paused, setPaused] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setPaused(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);
  const { data: check, isPlaceholderData } = useRead('checkText', { file, text: paused }, { smooth: true });
  const [graph, setGraph] = useState<Graph>();
  if (check?.graph && check.graph !== graph) setGraph(check.graph);
  return { check, graph, current: paused === text && !isPlaceholderData };
}
