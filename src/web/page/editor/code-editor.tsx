import { acceptCompletion, type CompletionContext } from '@codemirror/autocomplete';
import { indentWithTab } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, indentService, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { presentableDiff } from '@codemirror/merge';
import { EditorState, Prec, type Text, Transaction } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import { useEffect, useRef } from 'react';
import type { Problem } from '../../../client/index.ts';
import { useRead } from '../api.ts';
import { completionsAt, type Schema } from './completions.ts';
import { indentAfter } from './yaml-indent.ts';

const colours = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warn)' },
  { tag: [tags.comment, tags.punctuation], color: 'var(--faint)' },
]);

const TYPING = /^(input$|input\.(type|complete)|delete\.(backward|forward))/;
const fromOutside = { annotations: Transaction.remote.of(true) };

const yamlIndentation = indentService.of((context, position) =>
  context.simulatedBreak === position ? indentAfter(context.lineAt(position, -1).text) : undefined,
);

/** Tab indents, except right after Escape, when it leaves. The library alone allows only two seconds for that. */
const tabKeys = [
  keymap.of([{ key: 'Tab', run: acceptCompletion }, indentWithTab]),
  EditorView.domEventObservers({
    keydown: ({ key }, view) => key === 'Tab' || key === 'Shift' || view.setTabFocusMode(key === 'Escape'),
    mousedown: (_, view) => view.setTabFocusMode(false),
  }),
];

interface Props {
  file: string;
  text: string;
  readOnly: boolean;
  /** Whether the definition's schema applies to it. */
  completes: boolean;
  /** Undefined while the text has changed since its problems were found. */
  problems?: Problem[];
  /** A line to go to. */
  spot?: { line: number };
  /** `field` is set for typing, as opposed to a paste or a command. */
  onChange(text: string, field?: string): void;
  /** Returns the text that results. */
  takeBack(way: 'undo' | 'redo'): string;
}

export function CodeEditor(props: Props) {
  const { file, text, readOnly, problems, spot } = props;
  const schema = useRead('schema', {}).data as Schema | undefined;
  const latest = useRef({ ...props, schema });
  latest.current = { ...props, schema };
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>();

  useEffect(() => {
    const syntax = /\.ya?ml$/i.test(file) ? 'yaml' : 'json';
    function autocomplete({ state, pos, explicit }: CompletionContext) {
      const { completes, schema } = latest.current;
      const found = completes && schema && completionsAt(schema, syntax, state.doc.toString(), pos);
      return found && (explicit || found.from < pos) ? { ...found, validFor: /^\w*$/ } : null;
    }
    const takeBack = (way: 'undo' | 'redo') => (view: EditorView) => {
      const changes = changesTo(view, latest.current.takeBack(way));
      const [first] = changes;
      if (first)
        view.dispatch({
          changes,
          selection: { anchor: first.from + first.insert.length },
          ...fromOutside,
          scrollIntoView: true,
        });
      return true;
    };
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest.current.text,
      extensions: [
        basicSetup,
        // The history is the file's, which the form shares. The one that comes with `basicSetup` stays empty.
        EditorState.transactionExtender.of(() => ({ annotations: Transaction.addToHistory.of(false) })),
        Prec.high([
          keymap.of([
            { key: 'Mod-z', run: takeBack('undo'), shift: takeBack('redo') },
            { key: 'Mod-y', run: takeBack('redo') },
          ]),
          EditorView.domEventHandlers({
            // The browser sends the text an undo from the search box too, once that has nothing left to undo.
            beforeinput: ({ inputType }, view) =>
              inputType.startsWith('history') &&
              (!view.hasFocus || takeBack(inputType === 'historyUndo' ? 'undo' : 'redo')(view)),
          }),
        ]),
        readOnly ? [] : tabKeys,
        syntax === 'yaml' ? [yaml(), yamlIndentation] : json(),
        syntaxHighlighting(colours),
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorState.languageData.of(() => [{ autocomplete }]),
        EditorView.contentAttributes.of({
          'aria-label': 'Definition',
          'aria-description': 'Tab indents. To leave, press Escape and then Tab.',
        }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (!docChanged || transactions.some((each) => each.annotation(Transaction.remote))) return;
          const isTyping = transactions.every((each) => TYPING.test(each.annotation(Transaction.userEvent) ?? ''));
          latest.current.onChange(state.doc.toString(), isTyping ? 'text' : undefined);
        }),
      ],
    });
    editor.dom.addEventListener('keydown', keepUndoInField);
    view.current = editor;
    return () => editor.destroy();
  }, [file, readOnly]);

  // The text comes from elsewhere when it changed on disk or in another tab, or through a button.
  useEffect(() => {
    const editor = view.current;
    if (editor && editor.state.doc.toString() !== text)
      editor.dispatch({ changes: changesTo(editor, text), ...fromOutside });
  }, [text]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !problems) return;
    const own = problems.filter((problem) => problem.file === file);
    editor.dispatch(
      setDiagnostics(
        editor.state,
        own.map((problem) => diagnosticOf(editor.state.doc, problem)),
      ),
    );
  }, [file, problems]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !spot) return;
    const anchor = lineOf(editor.state.doc, spot.line).to;
    editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
    editor.focus();
  }, [spot]);

  return <div className="code" ref={parent} />;
}

/** In the search box, undo is the browser's, and must not reach the page's shortcut for the file. */
function keepUndoInField(event: KeyboardEvent) {
  if (event.target instanceof HTMLInputElement && /^[zy]$/i.test(event.key)) event.stopPropagation();
}

/** Only what differs is replaced, so that the cursor, the scroll position and the folds stay. */
function changesTo({ state }: EditorView, text: string) {
  return presentableDiff(state.doc.toString(), text, { timeout: 200 }).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: text.slice(fromB, toB),
  }));
}

const lineOf = (doc: Text, line: number) => doc.line(Math.min(line, doc.lines));

function diagnosticOf(doc: Text, { severity, line, column, message, hint }: Problem): Diagnostic {
  const { from, to } = lineOf(doc, line);
  return { severity, from: Math.min(from + column - 1, to), to, message: hint ? `${message} ${hint}` : message };
}
