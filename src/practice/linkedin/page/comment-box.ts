import { baseKeymap } from 'prosemirror-commands';
import { keymap } from 'prosemirror-keymap';
import { schema } from 'prosemirror-schema-basic';
import { EditorState } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';
import Quill from 'quill';
import { element, find, guardDraft, post, showToast } from '../../dom.ts';
import { ACTION_PATH, ACTIONS } from '../actions.ts';
import type { LABELS } from '../labels.ts';

interface Editor {
  root: HTMLElement;
  text(): string;
  clear(): void;
}

/** How a layout takes a comment. */
interface Layout {
  mount(slot: HTMLElement, changed: () => void): Editor;
  submitMarks: Record<string, string>;
  /** Yields the new comment's card, unless the comment was not taken. */
  send(comment: string, leaving: () => void): Promise<string | undefined>;
}

const OLD: Layout = {
  mount(slot, changed) {
    const quill = new Quill(slot, { formats: [] });
    quill.on('text-change', changed);
    return { root: quill.root, text: () => quill.getText().trim(), clear: () => quill.setText('') };
  },
  submitMarks: {},
  async send(comment, leaving) {
    const response = await post('/voyager/api/voyagerSocialDashNormComments', comment, leaving);
    return response.ok ? (await response.json()).html : undefined;
  },
};

const NEW: Layout = {
  mount(slot, changed) {
    const view: EditorView = new EditorView(slot, {
      state: EditorState.create({ schema, plugins: [keymap(baseKeymap)] }),
      dispatchTransaction(change) {
        view.updateState(view.state.apply(change));
        if (change.docChanged) changed();
      },
    });
    return {
      root: view.dom,
      text: () => view.state.doc.textBetween(0, view.state.doc.content.size, '\n', '\n').trim(),
      clear: () => view.dispatch(view.state.tr.delete(0, view.state.doc.content.size)),
    };
  },
  submitMarks: { componentkey: 'k7-commentButtonSectionQx2' },
  async send(comment, leaving) {
    await post(`${ACTION_PATH}?sduiid=${ACTIONS.remind}`, '{}', leaving);
    const response = await post(`${ACTION_PATH}?sduiid=${ACTIONS.comment}&parentSpanId=a/b`, comment, leaving);
    return response.ok ? JSON.parse((await response.text()).replace(/^0:/, '')).html : undefined;
  },
};

export function addCommentBox(card: HTMLElement, form: Element, labels: typeof LABELS.en): void {
  const layout = find('main').dataset.layout === 'new' ? NEW : OLD;
  // The second button of this name, which exists only while there is text.
  const submit = element('button', layout.submitMarks, labels.comment);
  const editor: Editor = layout.mount(find('.editor', form), () =>
    editor.text() ? form.append(submit) : submit.remove(),
  );
  Object.assign(editor.root, { role: 'textbox', ariaLabel: labels.editor });

  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const comment = JSON.stringify({ commentary: { text: editor.text() }, threadUrn: card.dataset.urn });
    const shown = await layout.send(comment, editor.clear);
    if (!shown) return showToast({}, labels.failed);
    editor.clear();
    find('.comments', card).insertAdjacentHTML('beforeend', shown);
  });
  guardDraft(() => editor.text() !== '');
}
