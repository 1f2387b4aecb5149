import { Editor, EditorState } from 'draft-js';
import { createElement, useState } from 'react';
import { createRoot } from 'react-dom/client';
import twitterText from 'twitter-text';
import { element, guardDraft, post, showToast } from '../../dom.ts';
import type { CreateTweetReply } from '../page-data.ts';
import { labels, settings, testId } from './settings.ts';

interface Draft {
  text: string;
  mediaId?: string;
  uploading?: boolean;
}

export function composer(replyTo: string | undefined, onSent: () => void): HTMLElement {
  let draft: Draft = { text: '' };
  const editorSlot = element('div');
  const attachmentSlot = element('div');
  const buttonSlot = element('span');
  const fileInput = element('input', { type: 'file', hidden: '', ...testId('fileInput') });

  /** Makes a new button for each change, so that a handle on the old one goes stale. */
  function update(change: Partial<Draft>) {
    const changed = Object.entries(change).some(([name, value]) => draft[name as keyof Draft] !== value);
    if (!changed && buttonSlot.firstChild) return;
    draft = { ...draft, ...change };
    const button = element('button', testId('tweetButtonInline'), replyTo ? labels.reply : labels.post);
    button.disabled = draft.uploading === true || !twitterText.parseTweet(draft.text).valid;
    button.addEventListener('click', send);
    buttonSlot.replaceChildren(button);
  }

  function clear() {
    editorSlot.replaceChildren(editor((text) => update({ text })));
    attachmentSlot.replaceChildren();
    update({ text: '', mediaId: undefined });
  }

  async function upload(file: File) {
    const progress = element('div', { role: 'progressbar' }, 'Uploading…');
    const preview = element('img', { src: URL.createObjectURL(file), alt: 'Preview' });
    attachmentSlot.replaceChildren(element('div', testId('attachments'), preview, progress));
    update({ uploading: true });
    const { id, error } = await (await post('/i/media', file, clear)).json();
    progress.remove();
    update({ uploading: false, mediaId: id });
    if (!error) return;
    attachmentSlot.replaceChildren();
    showToast(testId('toast'), error);
  }

  async function send() {
    const variables = {
      tweet_text: draft.text,
      media_id: draft.mediaId,
      reply: replyTo && { in_reply_to_tweet_id: replyTo },
    };
    const response = await post('/i/api/graphql/a1b2c3/CreateTweet', JSON.stringify({ variables }), clear);
    const { data, errors }: CreateTweetReply = await response.json();
    const id = data?.create_tweet?.tweet_results.result.rest_id;
    if (!id) return showToast(testId('toast'), errors?.[0]?.message ?? labels.failed);
    clear();
    showToast(
      testId('toast'),
      `${labels.sent} `,
      element('a', { href: `/${settings.handle}/status/${id}` }, labels.view),
    );
    onSent();
  }

  fileInput.addEventListener('change', () => {
    const file = fileInput.files?.[0];
    if (file) void upload(file);
  });
  guardDraft(() => draft.text !== '');
  clear();
  return element('div', { class: 'card' }, editorSlot, attachmentSlot, fileInput, buttonSlot);
}

type OnInput = (text: string) => void;

/** An empty editor. As on X, the text is what Draft.js has registered, whatever the DOM shows. */
function editor(onInput: OnInput): HTMLElement {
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
