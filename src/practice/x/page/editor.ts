import { Editor, EditorState } from 'draft-js';
import { createElement, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { element } from '../../dom.ts';
import { labels, settings, testId } from './settings.ts';

type OnInput = (text: string) => void;

/** An empty editor. As on X, the text is what Draft.js has registered, whatever the DOM shows. */
export function editor(onInput: OnInput): HTMLElement {
  if (settings.changedMarkup) {
    const textarea = element('textarea', { class: 'editor', 'aria-label': labels.editor, ...testId('composer') });
    textarea.addEventListener('input', () => onInput(textarea.value));
    return textarea;
  }
  const holder = element('div', { class: 'editor' });
  createRoot(holder).render(createElement(DraftEditor, { onInput }));
  return holder;
}

function DraftEditor({ onInput }: { onInput: OnInput }) {
  const [editorState, setEditorState] = useState(() => EditorState.createEmpty());
  return createElement(Editor, {
    editorState,
    ariaLabel: labels.editor,
    webDriverTestID: 'tweetTextarea_0',
    stripPastedStyles: true,
    onChange(next: EditorState) {
      setEditorState(next);
      onInput(next.getCurrentContent().getPlainText());
    },
  });
}
