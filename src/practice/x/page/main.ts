import { element, find } from '../../dom.ts';
import { composer } from './composer.ts';
import { settings } from './settings.ts';
import { timeline } from './timeline.ts';

find('nav').append(
  element('a', { href: '/home' }, 'Home'),
  element('a', { href: '/search?q=ai+agent&f=live' }, 'Search'),
  element('a', { href: `/${settings.handle}`, 'data-testid': 'AppTabBar_Profile_Link' }, 'Profile'),
);

const { list, load } = timeline();
const box = settings.composer ? [composer(settings.composer.replyTo, load)] : [];
// Under a thread, the reply button may lie below the fold.
find('main').append(...(settings.composer?.replyTo ? [list, ...box] : [...box, list]));
void load();
