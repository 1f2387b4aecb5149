import type { CompletionContext } from '@codemirror/autocomplete';
import { json } from '@codemirror/lang-json';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { EditorState, type Text } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { basicSetup } from 'codemirror';
import { useEffect, useRef } from 'react';
import type { Problem } from '../../../client/index.ts';
import { useRead } from '../api.ts';
import { completionsAt, type Schema } from './completions.ts';

const colours = HighlightStyle.define([
  { tag: [tags.propertyName, tags.definition(tags.propertyName)], color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--warn)' },
  { tag: [tags.comment, tags.punctuation], color: 'var(--faint)' },
]);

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
  onChange(text: string): void;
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
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: latest.current.text,
      extensions: [
        basicSetup,
        syntax === 'yaml' ? yaml() : json(),
        syntaxHighlighting(colours),
        EditorView.lineWrapping,
        EditorState.readOnly.of(readOnly),
        EditorState.languageData.of(() => [{ autocomplete }]),
        EditorView.contentAttributes.of({ 'aria-label': 'Definition' }),
        EditorView.updateListener.of(
          ({ docChanged, state }) => docChanged && latest.current.onChange(state.doc.toString()),
        ),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [file, readOnly]);

  // The text comes from elsewhere when the file changed on disk, or a draft was dropped.
  useEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== text) view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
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

const lineOf = (doc: Text, line: number) => doc.line(Math.min(line, doc.lines));

function diagnosticOf(doc: Text, { severity, line, column, message, hint }: Problem): Diagnostic {
  const { from, to } = lineOf(doc, line);
  return { severity, from: Math.min(from + column - 1, to), to, message: hint ? `${message} ${hint}` : message };
}
