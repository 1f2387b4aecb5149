import Quill from 'quill';
import { element, find, guardDraft, post, showToast } from '../../dom.ts';
import { labels } from './labels.ts';

export function addCommentBox(card: HTMLElement, form: Element): void {
  const quill = new Quill(find('.editor', form), { formats: [] });
  Object.assign(quill.root, { role: 'textbox', ariaLabel: labels.editor });
  const text = () => quill.getText().trim();
  const clear = () => quill.setText('');

  // The second button of this name, which exists only while there is text.
  const submit = element('button', {}, labels.comment);
  quill.on('text-change', () => (text() ? form.append(submit) : submit.remove()));

  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const comment = JSON.stringify({ commentary: { text: text() }, threadUrn: card.dataset.urn });
    const response = await post('/voyager/api/voyagerSocialDashNormComments', comment, clear);
    if (!response.ok) return showToast({}, labels.failed);
    clear();
    find('.comments', card).insertAdjacentHTML('beforeend', (await response.json()).html);
  });
  guardDraft(() => text() !== '');
}
