import { find } from '../../dom.ts';
import type { PageSettings } from '../page-data.ts';

export const settings: PageSettings = JSON.parse(find('#app').dataset.settings ?? '');

/** The `markup` switch stands for a new client, which names its parts differently. */
export const testId = (name: string) => ({ 'data-testid': settings.changedMarkup ? `next-${name}` : name });

export const labels = {
  en: {
    editor: 'Post text',
    post: 'Post',
    reply: 'Reply',
    replies: 'Replies',
    sent: 'Your post was sent.',
    view: 'View',
    failed: 'Something went wrong. Try reloading.',
    empty: 'No results',
  },
  de: {
    editor: 'Text posten',
    post: 'Posten',
    reply: 'Antworten',
    replies: 'Antworten',
    sent: 'Dein Post wurde gesendet.',
    view: 'Anzeigen',
    failed: 'Etwas ist schiefgelaufen. Versuche, neu zu laden.',
    empty: 'Keine Ergebnisse',
  },
}[settings.language];
